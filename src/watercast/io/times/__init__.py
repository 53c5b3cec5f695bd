"""From cells to instants: dates, times of day and zones."""
