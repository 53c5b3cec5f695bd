"""What the exports for EPANET and for SWMM share. Their .inp files have the same syntax."""
