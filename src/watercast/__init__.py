"""Forecasts of water demand, sewer inflow and river flow from the files you already have."""
