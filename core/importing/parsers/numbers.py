"""Locale-independent parsing of numbers and booleans."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.importing.file_layout import AmbiguousLayoutError, DecimalMark
from daypart.core.importing.formats.cells import Cell, normalise_cell, quote_cell

_NUMBER = re.compile(
    r"[$€£¥₪]? ?([-+]?[.,]?\d[\d.,' ’]*?(?:e[-+]?\d+)?) ?"
    r"(k|m|tsd\.?|mio\.?|mln\.?|%|[$€£¥₪]|eur|usd|gbp|min[a-z]*\.?|мин\.?|分鐘?|分钟|['′])?"
)
_PATTERN_BY_DECIMAL_MARK = {
    ".": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:e[-+]?\d+)?"),
}
_BELOW_THRESHOLD_SIGNS = ("<", "≤", "＜")
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_SUFFIX_MULTIPLIERS = {"k": 1e3, "tsd": 1e3, "m": 1e6, "mio": 1e6, "mln": 1e6}
_MISSING_VALUES = {
    "",
    "-",
    "--",
    "–",
    "—",
    "*",
    ".",
    "n/a",
    "na",
    "n.a.",
    "nan",
    "null",
    "none",
}

_YES = "yes y true t 1 x ✓ ja j oui si sí sì sim tak da ano igen kyllä evet да так ναι כן نعم 是"
_NO = "no false f 0 nee nein non não nie ne nej nei nem ei hayır нет ні όχι לא لا 否"
_FLAG_VALUES = dict.fromkeys(map(normalise_cell, _YES.split()), 1.0) | dict.fromkeys(
    map(normalise_cell, _NO.split()), 0.0
)


def is_missing(cell: Cell) -> bool:
    return normalise_cell(cell) in _MISSING_VALUES


def is_number(cell: Cell) -> bool:
    return any(not math.isnan(value) for value in _parse_with_both_marks(cell))


def parse_numbers(
    cells: Sequence[Cell], mark: DecimalMark = "", *, is_integer: bool = False
) -> FloatArray:
    """Parse a column of numbers. Invalid cells become NaN.

    `<0.1` is half of 0.1, or invalid if `is_integer`.
    One unambiguous cell, such as `12,5` or `1.234.567`, determines the decimal mark of the column.
    """
    point, comma = np.array([_parse_with_both_marks(cell) for cell in cells]).reshape(-1, 2).T
    if is_integer:
        is_bound = [str(cell).startswith(_BELOW_THRESHOLD_SIGNS) for cell in cells]
        point[is_bound] = comma[is_bound] = np.nan
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    is_ambiguous = np.abs(point - comma) > 0
    prefer_comma = bool(only_comma.any())
    is_mark_unknown = bool(is_ambiguous.any()) and prefer_comma == bool(only_point.any())
    if is_mark_unknown and is_integer:
        return np.asarray(np.fmax(point, comma))
    if is_mark_unknown and not mark:
        first_index = int(is_ambiguous.argmax())
        low, high = sorted((point[first_index], comma[first_index]))
        raise AmbiguousLayoutError(
            f"{quote_cell(cells[first_index])} can be {low:g} or {high:g}. "
            "Choose the decimal mark.",
            "decimal",
        )
    use_comma = mark == "," if is_mark_unknown else prefer_comma
    return np.asarray(np.where(only_comma | (is_ambiguous & use_comma), comma, point))


def detect_decimal_mark(cells: Iterable[Cell]) -> DecimalMark:
    """Return the decimal mark of the unambiguous `cells`, or "" if there are none or they
    disagree.
    """
    failures = {
        (math.isnan(point), math.isnan(comma))
        for point, comma in map(_parse_with_both_marks, cells)
    }
    point, comma = (False, True) in failures, (True, False) in failures
    return "" if point == comma else "." if point else ","


def parse_flag(cell: Cell) -> float:
    word = normalise_cell(cell).rstrip(".")
    return _FLAG_VALUES.get(word, 0.0 if word == "n" else math.nan)


def _parse_with_both_marks(cell: Cell) -> tuple[float, float]:
    """Return `cell` parsed with a decimal point and with a decimal comma, each NaN if invalid."""
    if not isinstance(cell, str):
        return (cell, cell) if math.isfinite(cell) else (math.nan, math.nan)
    if cell.startswith(_BELOW_THRESHOLD_SIGNS) and len(cell) < 40:
        point, comma = _parse_with_both_marks(cell[1:].lstrip("= "))
        return point / 2, comma / 2
    match = _NUMBER.fullmatch(normalise_cell(cell).replace("−", "-")) if len(cell) < 40 else None
    if not match:
        return math.nan, math.nan
    digits = _THOUSANDS_SPACE.sub("", match[1])
    multiplier = _SUFFIX_MULTIPLIERS.get((match[2] or "").rstrip("."), 1)
    return _parse_digits(digits, ".", ",") * multiplier, _parse_digits(
        digits, ",", "."
    ) * multiplier


def _parse_digits(digits: str, mark: str, thousands_separator: str) -> float:
    if not _PATTERN_BY_DECIMAL_MARK[mark].fullmatch(digits):
        return math.nan
    value = float(digits.replace(thousands_separator, "").replace(mark, "."))
    return value if math.isfinite(value) else math.nan
