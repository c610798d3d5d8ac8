"""The List sheet, and the hidden metadata sheet that an edited workbook is compared with."""

from collections.abc import Sequence

import msgspec

from daypart.core.exporting.csv_export import build_list_table
from daypart.core.exporting.page_layout import PageLayout
from daypart.core.exporting.round_trip_metadata import (
    LIST_SHEET,
    METADATA_SHEET,
    ExportedAiring,
    WorkbookHeader,
)
from daypart.core.exporting.workbook.sheet_writer import (
    DATE,
    TEXT,
    TIME,
    CellStyle,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
)

_COLUMN_WIDTHS = (100, 100, 52, 68, 230, 100, 76, 56, 56, 68, 76, 52, 68, 68, 88, 200, 76, 76)
_LEFT_ALIGNED: CellStyle = {"align": "left", "indent": 1}


def write_list_sheet(writer: WorkbookWriter) -> None:
    rows = build_list_table(writer.export_data)
    # The column is there even if it is empty, so that estimates can be typed in.
    rows = rows.assign(estimate=rows.get("estimate"))
    sheet = SheetWriter(writer, LIST_SHEET, _COLUMN_WIDTHS[: rows.shape[1]], landscape=True)
    sheet.write_table(_build_columns(writer, rows.columns.tolist()), rows.itertuples(index=False))
    sheet.worksheet.freeze_panes(1, 0)
    sheet.worksheet.repeat_rows(0)
    sheet.worksheet.autofilter(0, 0, len(rows), rows.shape[1] - 1)
    # All the columns would print too small to read.
    sheet.set_print_area(rows.columns.tolist().index("premiere") + 1)


def write_metadata_sheet(writer: WorkbookWriter, pages: Sequence[PageLayout]) -> None:
    export_data = writer.export_data
    genres = dict(zip(export_data.table["id"], export_data.table["genre"], strict=True))
    header = WorkbookHeader(
        export_data.channel.name, export_data.clock, tuple(page.week for page in pages)
    )
    entries = [
        ExportedAiring(
            block.airing,
            genres[block.airing.id],
            page.times[block.top],
            page.times[block.bottom],
            block.text,
        )
        for page in pages
        for block in page.blocks
        if export_data.clock.get_broadcast_day(block.airing.start) == page.days[block.column]
    ]
    sheet = SheetWriter(writer, METADATA_SHEET, ())
    for row, record in enumerate([header, *entries]):
        sheet.write_cell(row, 0, msgspec.json.encode(record).decode(), {})
    sheet.worksheet.hide()


def _build_columns(writer: WorkbookWriter, names: Sequence[str]) -> list[SheetColumn]:
    # Left-align every column, because the filter buttons would cover right-aligned headers.
    styles: dict[str, CellStyle] = {"date": DATE, "start": TIME, "share": {"num_format": "0.0"}}
    styles |= {name: {} for name in ("minutes", "season", "episode", "episode_to")}
    styles |= dict.fromkeys(("projected", "low", "high", "estimate"), writer.get_rating_style())
    return [
        SheetColumn(name.replace("_", " ").capitalize(), styles.get(name, TEXT) | _LEFT_ALIGNED)
        for name in names
    ]
