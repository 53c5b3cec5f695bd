"""Each figure, defined once as a plain Plotly dictionary: Plotly's own objects are slow to build."""
