"""Forecasts as SWMM inflows: a whole model that takes them in, or sections to add to one."""
