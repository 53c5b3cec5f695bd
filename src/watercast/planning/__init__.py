"""What a plan adds to a forecast: stated assumptions, chances of exceeding capacity, and its reasoning."""
