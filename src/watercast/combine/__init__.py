"""One forecast from many, and its intervals."""
