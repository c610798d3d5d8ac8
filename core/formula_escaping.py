"""Escaping of text that a spreadsheet would evaluate as a formula, for CSV and the clipboard."""

import re

_FORMULA_PREFIX = re.compile(r"'*[=+\-@\t\r]")
"""Leading apostrophes match too, so that text which looks escaped survives a round trip."""


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it."""
    return f"'{text}" if _FORMULA_PREFIX.match(text) else text


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that `escape_formula` adds. Any other `text` is unchanged."""
    return text[1:] if text.startswith("'") and _FORMULA_PREFIX.match(text) else text
