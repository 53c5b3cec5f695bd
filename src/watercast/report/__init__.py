"""Figures and the HTML page. A verb's result composes a `Report` from topics; see docs/report.md."""
