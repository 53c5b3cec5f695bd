"""Files and frames in, as a `Panel`; tables out, as files."""

from watercast.io.csv_format import csv_text
from watercast.io.reading import Reading, read
from watercast.io.writing import write_files

__all__ = ["Reading", "csv_text", "read", "write_files"]
