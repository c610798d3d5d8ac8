"""The table that maps a file's columns to roles, with sample cells from each column."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem

from daypart.core.importing.file_layout import ALLOWED_ROLES, REQUIRED_ROLES, ROLE_LABELS, FileKind
from daypart.core.importing.preview import ImportPreview
from daypart.ui.widgets.controls import escape_tooltip


def list_role_options(kind: FileKind | None) -> dict[str, str]:
    """Return the label of each role that a column of a `kind` file can have."""
    roles = REQUIRED_ROLES[kind] + ALLOWED_ROLES[kind] if kind else ()
    return {"": "Not used"} | {role: ROLE_LABELS[role] for role in roles}


class OptionComboBox(QComboBox):
    def __init__(self, accessible_name: str, options: dict[str, str]) -> None:
        """`options` maps each value to its display text."""
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(25)
        self.set_options(options)

    def set_options(self, options: dict[str, str]) -> None:
        self.clear()
        for value, text in options.items():
            self.addItem(text, value)

    def select_value(self, value: str) -> None:
        self.setCurrentIndex(max(self.findData(value), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the parent view must not change the selection.
        event.ignore()


class ColumnMappingTable(QTableWidget):
    role_changed = Signal(str, str)
    """Emitted with the column heading and its new role."""

    def __init__(self) -> None:
        super().__init__(0, 3)
        self.setAccessibleName("The file's columns")
        self.setHorizontalHeaderLabels(["Column", "Holds", "Read as"])
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(0, 120)
        self.setColumnWidth(2, 140)
        self.role_boxes: dict[str, OptionComboBox] = {}
        self._kind: FileKind | None = None

    def show_preview(self, preview: ImportPreview) -> None:
        kind = preview.resolved_layout.kind
        if (kind, list(preview.examples)) != (self._kind, list(self.role_boxes)):
            self._kind, self.role_boxes = kind, {}
            self.setRowCount(0)
            self.setRowCount(len(preview.examples))
            options = list_role_options(kind)
            for row, heading in enumerate(preview.examples):
                role_box = self.role_boxes[heading] = OptionComboBox(f"Read {heading} as", options)
                role_box.activated.connect(partial(self._on_role_selected, heading))
                self.setCellWidget(row, 2, role_box)
        for row, (heading, examples) in enumerate(preview.examples.items()):
            for column_index, text in enumerate((heading, examples)):
                item = QTableWidgetItem(text)
                item.setToolTip(escape_tooltip(text))
                self.setItem(row, column_index, item)
            self.role_boxes[heading].select_value(preview.resolved_layout.columns.get(heading, ""))

    def _on_role_selected(self, heading: str, _: int) -> None:
        self.role_changed.emit(heading, self.role_boxes[heading].currentData())
