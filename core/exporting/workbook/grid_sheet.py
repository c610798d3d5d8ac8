"""A Grid sheet: one week as coloured merged cells, scaled to print on one page."""

import math

import numpy as np

from daypart.core.exporting.page_layout import (
    BORDER_COLOUR,
    CHANGED_COLOUR,
    DETAIL_FONT_SIZE,
    MUTED_COLOUR,
    TEXT_COLOUR,
    TIME_COLUMN_WIDTH,
    TITLE_FONT_SIZE,
    WARNING_COLOUR,
    PageBlock,
    PageLayout,
)
from daypart.core.exporting.round_trip_metadata import GRID_CORNER
from daypart.core.exporting.workbook.sheet_writer import (
    GRIDLINE_COLOUR,
    HEADER_STYLE,
    CellStyle,
    SheetWriter,
    WorkbookWriter,
    convert_minute_to_time,
)

_BLOCK_STYLE: CellStyle = {
    "num_format": "@",
    "font_size": TITLE_FONT_SIZE,
    "text_wrap": True,
    "align": "center",
    "border": 1,
    "border_color": BORDER_COLOUR,
}
_OPEN_SLOT_STYLE: CellStyle = {
    "font_color": WARNING_COLOUR,
    "italic": True,
    "border": 3,
    "border_color": WARNING_COLOUR,
}
_MILESTONE_STYLE: CellStyle = {"border": 5, "border_color": TEXT_COLOUR}
_MIN_LABEL_HEIGHT = 9.5
_POINTS_PER_PIXEL = 0.75


def write_grid_sheet(writer: WorkbookWriter, page: PageLayout) -> None:
    widths = [TIME_COLUMN_WIDTH, *[page.column_width] * 7]
    sheet = SheetWriter(writer, f"Grid {page.week}", widths, landscape=page.landscape)
    sheet.worksheet.fit_to_pages(1, 1)
    sheet.write_heading(page.heading, page.subheading)
    _write_day_headers(sheet, page)
    first_row = sheet.next_row
    sheet.worksheet.freeze_panes(first_row, 1)
    _write_time_column(sheet, page)
    for block in page.blocks:
        _write_block(sheet, block, first_row)
    for column, row in page.vacated_cells:
        sheet.write_cell(first_row + row, column + 1, "", {"bg_color": CHANGED_COLOUR})
    for index, (genre, fill) in enumerate(page.legend):
        swatch_style: CellStyle = {
            "bg_color": fill,
            "font_size": DETAIL_FONT_SIZE,
            "align": "center",
        }
        sheet.write_cell(
            sheet.next_row + index // 7, 1 + index % 7, genre, swatch_style | {"shrink": True}
        )
    sheet.next_row += math.ceil(len(page.legend) / 7)
    sheet.set_print_area()


def _write_day_headers(sheet: SheetWriter, page: PageLayout) -> None:
    if page.holidays:
        for column, day in enumerate(page.days, 1):
            note_style: CellStyle = {
                "font_size": DETAIL_FONT_SIZE,
                "italic": True,
                "align": "center",
            }
            sheet.write_cell(
                sheet.next_row, column, page.holidays.get(day, ""), note_style | {"shrink": True}
            )
        sheet.next_row += 1
    sheet.write_cell(
        sheet.next_row,
        0,
        GRID_CORNER,
        HEADER_STYLE | {"align": "center", "font_size": DETAIL_FONT_SIZE},
    )
    for column, day in enumerate(page.days, 1):
        style = HEADER_STYLE | {"num_format": "ddd d mmm", "align": "center"}
        if day in page.weekend:
            style["bg_color"] = MUTED_COLOUR
        sheet.write_cell(sheet.next_row, column, day, style)
    sheet.set_row_height(sheet.next_row, 20)
    sheet.next_row += 1


def _write_time_column(sheet: SheetWriter, page: PageLayout) -> None:
    """Write every row's start time. It is white on white in rows too short to display it."""
    # Rows have whole pixels. Rounding their edges keeps each block's height.
    edges = np.round(np.cumsum([0, *page.row_heights, 16]) / _POINTS_PER_PIXEL) * _POINTS_PER_PIXEL
    for minute, height in zip(page.times, np.diff(edges).tolist(), strict=True):
        style: CellStyle = {"font_size": DETAIL_FONT_SIZE, "valign": "top", "align": "center"}
        style["num_format"] = "hh:mm"
        if height < _MIN_LABEL_HEIGHT:
            style["font_color"] = "#ffffff"
        if minute % 60 == 0:
            style |= {"bold": True, "top": 1, "top_color": GRIDLINE_COLOUR}
        sheet.write_cell(sheet.next_row, 0, convert_minute_to_time(minute), style)
        sheet.set_row_height(sheet.next_row, height)
        sheet.next_row += 1


def _write_block(sheet: SheetWriter, block: PageBlock, first_row: int) -> None:
    top, bottom, column = first_row + block.top, first_row + block.bottom - 1, block.column + 1
    style = _BLOCK_STYLE | ({"bg_color": block.fill} if block.fill else _OPEN_SLOT_STYLE)
    if block.is_milestone:
        style |= _MILESTONE_STYLE
    title_style: CellStyle = {"font_size": TITLE_FONT_SIZE, "bold": True}
    if not block.fill:
        title_style["font_color"] = WARNING_COLOUR
    sheet.merge_cells(top, column, bottom, column, style)
    get_format = sheet.writer.get_format
    sheet.worksheet.write_rich_string(
        top,
        column,
        get_format(title_style),
        block.title,
        get_format({"font_size": DETAIL_FONT_SIZE, "font_color": TEXT_COLOUR}),
        block.separator + block.detail,
        get_format(style),
    )
