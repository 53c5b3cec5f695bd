"""Inputs for the models, built from a `History`."""
