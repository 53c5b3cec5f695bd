"""The apostrophe that stops a spreadsheet from running text as a formula (OWASP, "CSV injection")."""

import re

# Text that already has such apostrophes gets one more, so that `unguard` is the exact inverse.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")


def guard(text: str) -> str:
    """`text`, safe to open in a spreadsheet."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
