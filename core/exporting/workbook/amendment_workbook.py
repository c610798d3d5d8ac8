"""An amendment as a workbook: a row per airing that differs, with its old and new values."""

from io import BytesIO

from daypart.core.exporting.amendment_document import (
    COLUMN_HEADINGS,
    COLUMN_WIDTHS,
    AmendmentDocument,
)
from daypart.core.exporting.page_layout import BORDER_COLOUR, CHANGED_COLOUR
from daypart.core.exporting.workbook.sheet_writer import (
    SMALL_TEXT,
    TEXT,
    CellStyle,
    SheetColumn,
    SheetWriter,
    WorkbookStyles,
    create_workbook,
)

_DAY_STYLE = SMALL_TEXT | {"num_format": "ddd d mmm", "bold": True}
_NEW_VALUE_STYLE = SMALL_TEXT | {"bg_color": CHANGED_COLOUR, "bold": True}


def render_amendment_workbook(document: AmendmentDocument) -> bytes:
    content = BytesIO()
    styles = WorkbookStyles(create_workbook(content), document.channel)
    sheet = SheetWriter(styles, "Amendment", COLUMN_WIDTHS, landscape=True)
    sheet.write_heading(document.heading, document.subheading)
    header_row = sheet.next_row
    sheet.write_header([SheetColumn(heading, TEXT) for heading in COLUMN_HEADINGS])
    previous_day = None
    for row in document.rows:
        cell_styles = [
            _NEW_VALUE_STYLE if row.is_new_value(column) and text else SMALL_TEXT
            for column, text in enumerate(row.cells)
        ]
        border: CellStyle = (
            {"top": 2, "top_color": BORDER_COLOUR} if row.day != previous_day else {}
        )
        sheet.write_row([row.day, *row.cells], [s | border for s in (_DAY_STYLE, *cell_styles)])
        previous_day = row.day
    sheet.worksheet.freeze_panes(header_row + 1, 0)
    sheet.worksheet.repeat_rows(0, header_row)
    sheet.worksheet.autofilter(header_row, 0, sheet.next_row - 1, len(COLUMN_HEADINGS) - 1)
    sheet.set_print_area()
    styles.workbook.set_properties({"title": document.heading})
    styles.workbook.close()
    return content.getvalue()
