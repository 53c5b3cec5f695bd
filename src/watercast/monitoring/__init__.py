"""Bursts, leaks and meter faults, found from the readings up to each time."""
