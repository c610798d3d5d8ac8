"""Encoding of a table as CSV, for every command and dialog that writes one."""

import re
from typing import TYPE_CHECKING, Literal

from daypart.core.formula_escaping import escape_formula

if TYPE_CHECKING:
    import pandas as pd

CsvStyle = Literal["spreadsheet", "escaped", "verbatim"]
"""`spreadsheet` has a byte order mark and CRLF. Only `verbatim` leaves formulas unescaped."""

_NEGATIVE_NUMBER = re.compile(r"-(?:0|[1-9]\d*)(?:[.,]\d+)?(?:e[+-]\d+)?", re.ASCII)


def encode_csv(rows: pd.DataFrame, style: CsvStyle, float_format: str | None = None) -> bytes:
    """Return `rows` as UTF-8 CSV in `style`. Escaping covers the headings and all text cells."""
    if style != "verbatim":
        rows = rows.rename(columns=_escape_cell)
        for index, (_, column) in enumerate(list(rows.items())):
            if column.dtype.kind == "O":
                escaped = {
                    cell: text
                    for cell in set(column.tolist())
                    if isinstance(cell, str) and (text := _escape_cell(cell)) != cell
                }
                if escaped:
                    rows.isetitem(index, column.map(escaped).fillna(column).to_numpy())
    is_for_spreadsheet = style == "spreadsheet"
    text = rows.to_csv(
        index=False,
        float_format=float_format,
        lineterminator="\r\n" if is_for_spreadsheet else "\n",
    )
    return text.encode("utf-8-sig" if is_for_spreadsheet else "utf-8")


def _escape_cell(cell: object) -> object:
    """Escape `cell` if it is text, unless it is a number that was formatted or passed through."""
    is_text = isinstance(cell, str) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return escape_formula(str(cell)) if is_text else cell
