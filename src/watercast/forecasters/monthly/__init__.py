"""Models of weekly, monthly and quarterly data, whose season is the year."""
