"""From records to a regular grid: its step and extent, resampling, totalisers, covariates and exclusions."""
