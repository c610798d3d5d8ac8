"""Views of an import log: its remarks and its skipped rows."""

from operator import attrgetter

from PySide6.QtWidgets import QPlainTextEdit

from daypart.ui.widgets.table import SortableTable, TableColumn

_VISIBLE_LINE_COUNT = 4


class ImportRemarksView(QPlainTextEdit):
    """A read-only text box that scrolls beyond `_VISIBLE_LINE_COUNT` lines."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("Notes on the file")
        self.setTabChangesFocus(True)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * _VISIBLE_LINE_COUNT + 12)

    def show_lines(self, lines: tuple[str, ...]) -> None:
        self.setPlainText("\n".join(lines))
        self.setVisible(bool(lines))


def create_skipped_rows_table() -> SortableTable:
    return SortableTable(
        "Rows left out",
        [
            TableColumn("Where", attrgetter("place")),
            TableColumn("Why", attrgetter("reason")),
            TableColumn("What it holds", attrgetter("cells"), stretch=True),
        ],
    )
