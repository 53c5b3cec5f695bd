"""Models with a water balance, for rivers and sewers."""
