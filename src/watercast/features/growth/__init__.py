"""How long growth lasts, learned from a series and its panel. `outlook` is the way in."""
