"""What a series is like: its structure and its time scales."""
