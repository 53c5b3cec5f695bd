"""CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from watercast.errors import InputError
from watercast.io import limits
from watercast.io.log import Finding, Log, quoted
from watercast.io.sources.cells import Body, count_lines, evident_types
from watercast.io.sources.text import as_utf8, find_separator, lines, tabbed
from watercast.io.tables.header import RDB_FORMAT, Header, Row, find_header, kind, top_rows
from watercast.io.tables.table import Column, Table
from watercast.options.reading import ReadOptions

_RDB_BLOCK = re.compile(rf"^agency_cd\t.*\n{RDB_FORMAT}\t".encode(), re.MULTILINE)
_TOP = 1_000_000  # bytes in which a habit of the file will have shown


def read_delimited(content: bytes, source: str, options: ReadOptions, log: Log) -> list[Table]:
    """The table in a text file; a USGS download has one for each site."""
    content = as_utf8(content, source, options.encoding)
    sites = list(_RDB_BLOCK.finditer(content)) if b"agency_cd\t" in content[:_TOP] else []
    try:
        if len(sites) < 2:
            return [_table(content, source, options, log, 0)]
        # A site's block ends where the comments about the next one start.
        ends = [content.find(b"\n#", a.end(), b.start()) + 1 or b.start() for a, b in pairwise(sites)]
        spans = pairwise([0, *ends, len(content)])
        tables = (_table(content[a:b], source, options, log, content.count(b"\n", 0, a)) for a, b in spans)
        return [replace(table, ids=("site_no",)) for table in tables if len(table.rows)]
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{source} is not a table: a cell runs on and on.\nLook for a quote that is never closed."
        ) from error


def _table(content: bytes, source: str, options: ReadOptions, log: Log, lines_before: int) -> Table:
    separator = delimiter = find_separator(content)
    if separator == " ":
        content, delimiter = tabbed(content), "\t"
    elif f'{separator} "'.encode() in content[:_TOP]:  # a quote counts only at the very start of a cell
        content = re.sub(f'("[^"]*")|(?<=[{separator}]) +(?=")'.encode(), rb"\1", content)
    top = top_rows(csv.reader(lines(content), delimiter=delimiter))
    header = find_header(top, source, own := Log())
    log.findings += [replace(finding, rows=finding.rows + lines_before) for finding in own.findings]
    first = [row for row in top[header.body :] if any(row)]
    if not first:
        return Table(
            source, tuple(Column(name, pa.nulls(0, pa.string())) for name in header.names), np.arange(0)
        )
    usual, width = Counter(map(len, first)).most_common(1)[0][0], len(header.names)
    limits.check(source, count_lines(content) * max(usual, width), limits.VALUES, "cells")
    reader = csv.reader(lines(content), delimiter=delimiter)
    list(islice(reader, header.body))
    start = len("".join(islice(lines(content), reader.line_num)).encode())
    body = Body(pa.py_buffer(content)[start:], delimiter, content.find(b'"', start) >= 0, usual, width)
    arrays, ragged = body.read(evident_types(first, header, options))
    rows = np.arange(lines_before + header.body + 1, lines_before + header.body + 1 + len(arrays[0]))
    if body.quoted:
        _check_quotes([array for array in arrays if array.type == pa.string()], rows, delimiter, source)
    _check_widths(arrays, ragged, rows, header, separator, source, log)
    columns = map(Column, header.names, arrays, [None] * len(arrays), header.units)
    return Table(source, tuple(columns), rows, header.preamble, separator, header.periods)


def _check_quotes(arrays: list[pa.Array], rows: np.ndarray, delimiter: str, source: str) -> None:
    """Refuse a cell that has swallowed the rows after it."""
    swallowed = rf"[\r\n][^\r\n]*(?:\d\s*[{delimiter}]|[{delimiter}]\s*\d)"
    for array in arrays:
        for at in pc.indices_nonzero(pc.match_substring_regex(array, swallowed)).to_pylist()[:100]:
            line = re.split(r"[\r\n]+", array[at].as_py())[1]
            if any(kind(cell.strip(' "')) in ("date", "year") for cell in line.split(delimiter)):
                raise InputError(
                    f"{source}, row {rows[at]}: a quote opens a cell that runs on over the next rows.\n"
                    "Close or remove the quote."
                )


def _check_widths(
    arrays: list[pa.Array],
    ragged: dict[int, Row],
    rows: np.ndarray,
    header: Header,
    separator: str,
    source: str,
    log: Log,
) -> None:
    """Refuse rows of data whose cells may have slid under the wrong names; report harmless surplus."""
    width = len(header.names)
    surplus = {at: [cell.strip() for cell in row[width:] if cell.strip()] for at, row in ragged.items()}
    for array in arrays[width:]:
        for at in pc.indices_nonzero(pc.match_substring_regex(array, r"\S")).to_pylist():
            surplus.setdefault(at, []).append(array[at].as_py().strip())
    for at in sorted(surplus):
        slid = any(kind(cell) in ("number", "year") for cell in surplus[at])
        slid |= separator == " " and len(ragged.get(at, header.names)) < width  # a blank leaves no trace
        if slid and (
            header.time >= width
            or kind(str(arrays[header.time][at].as_py() or "").strip()) not in ("text", "empty")
        ):
            raise InputError(
                f"{source}, row {rows[at]}: its cells do not line up with the {width} names of the header "
                f"({quoted(header.names)}).\n"
                "Name every column, and quote any cell that contains the separator."
            )
    extra = sorted(at for at, cells in surplus.items() if cells)
    texts = [surplus[at][0] for at in extra]
    log.add(Finding(source, "with text beyond the last column, which was ignored", rows[extra], "", texts))
