"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from watercast.errors import InputError
from watercast.io import limits
from watercast.io.log import Finding, Log, quoted
from watercast.io.sources.separators import find_separator, lines
from watercast.io.tables.header import RDB_FORMAT, Header, Row, find_header, kind, top_rows
from watercast.io.tables.table import Column, Table

# Left to choose among all code pages, the detector takes Latin-1 for cp775 and the like. Lower ranks win:
# valid UTF-8 is no accident, and CP949's additions to EUC-KR make a syllable of Latin-1's "°C".
_ENCODINGS = {"utf_8": 0, "utf_16": 1, "utf_16_le": 1, "cp1252": 1, "latin_1": 1, "euc_kr": 1, "cp949": 2}
_RDB_BLOCK = re.compile(rf"^agency_cd\t.*\n{RDB_FORMAT}\t", re.MULTILINE)


def read_delimited(content: bytes, source: str, encoding: str | None, log: Log) -> list[Table]:
    """The table in a text file; a USGS download has one for each site."""
    text = _decode(content, source, encoding).removeprefix("\ufeff").replace("\0", "")
    try:
        if "agency_cd\t" in text[:1_000_000] and len(blocks := list(_RDB_BLOCK.finditer(text))) > 1:
            ends = [text.find("\n#", block.end()) + 1 or len(text) for block in blocks]
            ends = [min(end, block.start()) for end, block in zip(ends, blocks[1:], strict=False)]
            spans = zip([0, *ends], [*ends, len(text)], strict=True)
            sites = [_table(text[a:b], source, log, text.count("\n", 0, a)) for a, b in spans]
            return [replace(site, ids=("site_no",)) for site in sites]
        return [_table(text, source, log, 0)]
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{source} is not a table: a cell runs on and on.\nLook for a quote that is never closed."
        ) from error


def _decode(content: bytes, source: str, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return content.decode(encoding)
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{source} cannot be read as {encoding} ({error}).\nCorrect --encoding."
            ) from error
    if not (fits := from_bytes(content, cp_isolation=list(_ENCODINGS))):
        raise InputError(
            f"{source} is not text in a usual encoding, a workbook or Parquet.\n"
            "Save it as CSV in UTF-8, or name its encoding with --encoding."
        )
    return str(min(fits, key=lambda fit: min(_ENCODINGS.get(name, 0) for name in fit.could_be_from_charset)))


def _table(text: str, source: str, log: Log, lines_before: int) -> Table:
    separator = delimiter = find_separator(text)
    if separator == " ":
        text, delimiter = _tabbed(text), "\t"
    elif f'{separator} "' in text[:1_000_000]:  # a quote counts only at the very start of a cell
        text = re.sub(f'("[^"]*")|(?<=[{separator}]) +(?=")', r"\1", text)
    top = top_rows(csv.reader(lines(text), delimiter=delimiter))
    own = Log()
    header = find_header(top, source, own)
    log.findings += [replace(finding, rows=finding.rows + lines_before) for finding in own.findings]
    reader = csv.reader(lines(text), delimiter=delimiter)
    list(islice(reader, header.body))
    start = len("".join(islice(lines(text), reader.line_num)).encode())
    usual = Counter(len(row) for row in top[header.body :] if any(row)).most_common(1)
    if not usual:
        empty = tuple(Column(name, pa.nulls(0, pa.string())) for name in header.names)
        return Table(source, empty, np.arange(0))
    content = text.encode()
    size = max(content.count(b"\n"), content.count(b"\r")) * max(usual[0][0], len(header.names))
    limits.check(source, size, limits.VALUES, "cells")
    arrays, ragged = _cells(pa.py_buffer(content)[start:], delimiter, usual[0][0], len(header.names))
    rows = np.arange(len(arrays[0])) + lines_before + header.body + 1
    if b'"' in content:
        _check_quotes(arrays, rows, delimiter, source)
    _check_widths(arrays, ragged, rows, header, separator, source, log)
    columns = map(Column, header.names, arrays, [None] * len(arrays), header.units)
    return Table(source, tuple(columns), rows, header.preamble, separator, header.periods)


def _tabbed(text: str) -> str:
    """Text aligned with spaces, as tab-separated. A date keeps its time if one name heads both."""
    trimmed = re.sub(r"(?m)^ +| +(?=\r?$)", "", text)
    splits = (" +", r"(?<! ) +(?!\d\d?:\d\d| )", " {2,}")
    top = list(islice(lines(trimmed), 100))

    def agreement(split: str) -> int:
        return max(Counter(n for line in top if (n := len(re.findall(split, line)))).values(), default=0)

    return re.sub(max(splits, key=agreement), "\t", trimmed)


def _cells(body: pa.Buffer, delimiter: str, usual: int, width: int) -> tuple[list[pa.Array], dict[int, Row]]:
    """At least `width` columns of text, and by position the rows that do not have the `usual` length."""
    ragged: dict[int, str] = {}

    def keep(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = list(map(str, range(usual)))
    table = arrow_csv.read_csv(
        pa.BufferReader(body),
        # Arrow numbers the ragged rows only when it reads on one thread.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        arrow_csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=keep
        ),
        arrow_csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    arrays = [column.combine_chunks() for column in table.columns]
    arrays += [pa.nulls(table.num_rows, pa.string())] * (width - usual)
    if not ragged:
        return arrays, {}
    rows = {
        i: next(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), [])
        for i, text in ragged.items()
    }
    is_ragged = np.zeros(table.num_rows + len(rows), bool)
    is_ragged[list(rows)] = True
    order = np.argsort(np.argsort(is_ragged, kind="stable"))
    extra = [[row[i] or None if i < len(row) else None for row in rows.values()] for i in range(len(arrays))]
    joined = (
        pa.concat_arrays([a, pa.array(cells, pa.string())]) for a, cells in zip(arrays, extra, strict=True)
    )
    return [array.take(order) for array in joined], rows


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
        if slid and kind((arrays[header.time][at].as_py() or "").strip()) not in ("text", "empty"):
            raise InputError(
                f"{source}, row {rows[at]}: its cells do not line up with the {width} names of the header "
                f"({quoted(header.names)}).\n"
                "Name every column, and quote any cell that contains the separator."
            )
    extra = sorted(at for at, cells in surplus.items() if cells)
    texts = [surplus[at][0] for at in extra]
    log.add(Finding(source, "with text beyond the last column, which was ignored", rows[extra], "", texts))
