"""The SQLite store of a forecast that is issued again and again."""
