"""Forecasts as EPANET demands: a whole network that draws them, or patterns to add to one."""
