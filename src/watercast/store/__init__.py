"""One SQLite file with the settings, readings, issued forecasts and alerts. docs/store.md has the format."""
