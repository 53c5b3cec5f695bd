"""Every option, declared once for Python, the command line and TOML files.

Nothing here imports NumPy or pandas, so that `watercast --help` is quick.
"""
