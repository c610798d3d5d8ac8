"""XlsxWriter wrappers that apply the workbook's styles and write each value with its own type."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, time
from io import BytesIO
from numbers import Real
from typing import Any

from xlsxwriter import Workbook

from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.page_layout import (
    FONT_FAMILY,
    MUTED_COLOUR,
    TEXT_COLOUR,
    estimate_line_count,
)
from daypart.core.schedule.channel import Channel

CellStyle = dict[str, object]

GRIDLINE_COLOUR = "#c5ccd6"
HEADER_STYLE: CellStyle = {
    "bold": True,
    "font_color": "#ffffff",
    "bg_color": TEXT_COLOUR,
    "text_wrap": True,
}
NOTE_STYLE: CellStyle = {"font_color": MUTED_COLOUR, "font_size": 9}
TEXT: CellStyle = {"num_format": "@", "text_wrap": True, "align": "left", "indent": 1}
"""The "@" number format also keeps a value that the user types into the cell as text."""
SMALL_TEXT: CellStyle = TEXT | {"font_size": 9}
DATE: CellStyle = {"num_format": "ddd d mmm yyyy"}
TIME: CellStyle = {"num_format": "hh:mm"}
CENTRED_TIME: CellStyle = TIME | {"align": "center"}
INTEGER: CellStyle = {"num_format": "#,##0"}
ONE_DECIMAL: CellStyle = {"num_format": "0.0"}
TWO_DECIMALS: CellStyle = {"num_format": "0.00"}
PERCENT: CellStyle = {"num_format": "0%"}

_A4_PAPER_CODE = 9
_MAX_ROW_HEIGHT = 409
_LINE_HEIGHT = 13


@dataclass(frozen=True)
class SheetColumn:
    """The header and cell style of a table column."""

    name: str
    style: CellStyle


def convert_minute_to_time(minute: int) -> time:
    return time(minute // 60 % 24, minute % 60)


def create_workbook(content: BytesIO) -> Any:
    options = {
        "in_memory": True,
        "default_format_properties": {"font_name": FONT_FAMILY, "font_size": 10},
    }
    return Workbook(content, options)


class WorkbookStyles:
    """A workbook with its cache of cell formats."""

    def __init__(self, workbook: Any, channel: Channel) -> None:
        self.workbook, self._channel = workbook, channel
        self._formats: dict[tuple[tuple[str, object], ...], Any] = {}

    def get_rating_style(self, *, signed: bool = False, extra_decimals: int = 0) -> CellStyle:
        """Return a number format with the channel's rating precision plus `extra_decimals`."""
        digits = f"#,##0.{'0' * (self._channel.decimals + extra_decimals)}".rstrip(".")
        return {"num_format": f"+{digits};-{digits};{digits}" if signed else digits}

    def get_format(self, style: CellStyle) -> Any:
        key = tuple(sorted(style.items()))
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format({"valign": "vcenter", **style})
        return self._formats[key]


class WorkbookWriter(WorkbookStyles):
    """A workbook of the plan in `export_data`."""

    def __init__(self, workbook: Any, export_data: ExportData) -> None:
        super().__init__(workbook, export_data.channel)
        self.export_data = export_data


class SheetWriter[Writer: WorkbookStyles = WorkbookWriter]:
    """Writes a worksheet from top to bottom, starting at `next_row`. Sizes are in points."""

    def __init__(
        self, writer: Writer, name: str, widths: Sequence[float], *, landscape: bool = False
    ):
        self.writer, self.name, self.column_widths, self.next_row = writer, name, widths, 0
        self._page_breaks: list[int] = []
        self.worksheet = writer.workbook.add_worksheet(name)
        for column, width in enumerate(widths):
            self.worksheet.set_column_pixels(column, column, round(width * 4 / 3))
        self.worksheet.hide_gridlines(2)
        self.worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self.worksheet.set_paper(_A4_PAPER_CODE)
        self.worksheet.set_margins(0.35, 0.35, 0.35, 0.5)
        self.worksheet.set_footer("&L&8&A&R&8&P / &N", {"margin": 0.25})
        self.worksheet.center_horizontally()
        self.worksheet.fit_to_pages(1, 0)
        if landscape:
            self.worksheet.set_landscape()

    def write_cell(self, row: int, column: int, value: object, style: CellStyle) -> None:
        cell_format = self.writer.get_format(style)
        if isinstance(value, str) and value.startswith("<r>"):
            # XlsxWriter treats this prefix as rich-text markup unless the string is split.
            self.worksheet.write_rich_string(
                row, column, value[0], cell_format, value[1:], cell_format
            )
        elif isinstance(value, str) and value:
            self.worksheet.write_string(row, column, value, cell_format)
        elif isinstance(value, date | time):
            self.worksheet.write_datetime(row, column, value, cell_format)
        elif isinstance(value, Real) and math.isfinite(value):
            self.worksheet.write_number(row, column, value, cell_format)
        else:
            self.worksheet.write_blank(row, column, None, cell_format)

    def merge_cells(self, top: int, left: int, bottom: int, right: int, style: CellStyle) -> None:
        if (top, left) != (bottom, right):
            self.worksheet.merge_range(top, left, bottom, right, "", self.writer.get_format(style))

    def set_row_height(self, row: int, points: float) -> None:
        self.worksheet.set_row(row, min(points, _MAX_ROW_HEIGHT))

    def write_line(self, text: str, style: CellStyle, height: float = 0) -> None:
        """Write `text` in a row merged across all columns. A `height` of 0 fits the text."""
        style = {**style, "text_wrap": True, "align": "left", "reading_order": 1}
        self.merge_cells(self.next_row, 0, self.next_row, len(self.column_widths) - 1, style)
        self.write_cell(self.next_row, 0, text, style)
        self.set_row_height(
            self.next_row,
            height or 3 + _LINE_HEIGHT * estimate_line_count(text, 9, sum(self.column_widths)),
        )
        self.next_row += 1

    def write_heading(self, text: str, note: str) -> None:
        self.write_line(text, {"bold": True, "font_size": 15, "font_color": TEXT_COLOUR}, 26)
        self.write_line(note, {**NOTE_STYLE, "valign": "top"})

    def set_print_area(self, column_count: int | None = None) -> None:
        """Print the rows written so far, in the first `column_count` columns or all of them."""
        last_column = (column_count or len(self.column_widths)) - 1
        self.worksheet.print_area(0, 0, self.next_row - 1, last_column)

    def end_page(self) -> None:
        """Start the next section, if there is one, on a new page."""
        self._page_breaks.append(self.next_row)
        self.worksheet.set_h_pagebreaks(self._page_breaks[:-1])

    def write_section(self, text: str, note: str = "") -> None:
        self.write_line(
            text, {"bold": True, "font_size": 12, "font_color": TEXT_COLOUR, "valign": "bottom"}, 30
        )
        if note:
            self.write_line(note, NOTE_STYLE)

    def write_table(self, columns: Sequence[SheetColumn], rows: Iterable[Sequence[object]]) -> None:
        self.write_header(columns)
        for values in rows:
            self.write_row(values, [column.style for column in columns])

    def write_header(self, columns: Sequence[SheetColumn]) -> None:
        alignments: list[CellStyle] = [
            {"align": column.style.get("align", "right"), "indent": column.style.get("indent", 0)}
            for column in columns
        ]
        self.write_row(
            [column.name for column in columns],
            [HEADER_STYLE | alignment for alignment in alignments],
        )

    def write_row(self, values: Sequence[object], styles: Sequence[CellStyle]) -> None:
        max_line_count = 1
        for column, (value, style) in enumerate(zip(values, styles, strict=True)):
            self.write_cell(
                self.next_row,
                column,
                value,
                {"bottom": 1, "bottom_color": GRIDLINE_COLOUR, **style},
            )
            if isinstance(value, str) and style.get("text_wrap"):
                max_line_count = max(
                    max_line_count, estimate_line_count(value, 9.5, self.column_widths[column] - 8)
                )
        self.set_row_height(self.next_row, 4 + _LINE_HEIGHT * max_line_count)
        self.next_row += 1
