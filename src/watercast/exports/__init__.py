"""What other tools take from a forecast: totals, peaks, chances and demand patterns."""
