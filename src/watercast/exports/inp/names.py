"""IDs in an input file: those that we make up, and those that a user types."""

import contextlib
import hashlib
import locale
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from watercast.core.errors import InputError, suggestion
from watercast.io.log import printable

LONGEST_ID = 31  # in EPANET
_PREFIX = "wc_"  # keeps our IDs apart from the file's own
_DIGEST_LENGTH = 12


def own_ids(names: Sequence[str]) -> list[str]:
    """Legal IDs that differ in more than case, and do not depend on the order of the names."""
    plain = (unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode() for name in names)
    stems = [_PREFIX + re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_") for text in plain]
    uses = Counter(stem.lower() for stem in stems)
    return [
        stem
        if uses[stem.lower()] == 1 and len(_PREFIX) < len(stem) <= LONGEST_ID
        else _with_digest(stem, name)
        for name, stem in zip(names, stems, strict=True)
    ]


def check_id(name: str, program: str, option: str, longest: int) -> None:
    """Refuse a `name`, given to `option`, that `program` would not read as one ID."""
    if (
        len(name.encode(errors="replace")) > longest
        or re.search(r'^\[|[\s;"]', name)
        or not name.isprintable()
    ):
        raise InputError(
            f'"{printable(name)}" is not an ID in {program}, which has up to {longest} characters and no '
            "spaces, semicolons or quotes.",
            "Copy it from the .inp file.",
            option=option,
        )


def find_id(name: str, ids: Collection[str], holder: str, option: str) -> str:
    """The one of `ids` that a user calls `name`. Letter case counts only where it must.

    `holder` says where the IDs are, for the error if there is none.
    """
    spellings = [name]
    for encoding in (locale.getencoding(), "cp1252"):  # on Windows, both programs save in the local code page
        with contextlib.suppress(UnicodeEncodeError):
            spellings.append(name.encode(encoding).decode(errors="surrogateescape"))
    if exact := [spelling for spelling in spellings if spelling in ids]:
        return exact[0]
    alike = [known for known in ids if known.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    raise InputError(f'{holder} has no "{name}".', suggestion(name, map(printable, ids)), option=option)


def _with_digest(stem: str, name: str) -> str:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
    return f"{stem[: LONGEST_ID - _DIGEST_LENGTH - 1]}-{digest}"
