"""A form for the `FileLayout` fields that describe a file, except `kind` and `columns`."""

from datetime import date
from functools import partial

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDateEdit,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from daypart.core.importing.formats.delimited import ENCODING_LABELS
from daypart.core.importing.preview import ImportPreview
from daypart.ui.importing.column_mapping import OptionComboBox
from daypart.ui.widgets.controls import create_label

_AUTO_DETECT_OPTION = {"": "As the file shows"}
_COMBO_FIELDS = {
    "sheet": ("Sheet", {}),
    "structure": (
        "Arranged as",
        {
            "list": "One list",
            "side_by_side": "Lists side by side",
            "grid": "A grid of days and times",
        },
    ),
    "sheets": (
        "Sheets for the same days",
        {"channels": "Are separate channels", "together": "Make up one channel"},
    ),
    "date_order": (
        "Date order",
        {
            "dmy": "Day first: 31/12/24",
            "mdy": "Month first: 12/31/24",
            "ymd": "Year first: 24/12/31",
        },
    ),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "dates": (
        "01:00 under Monday",
        {"calendar": "Is early on Monday", "broadcast": "Is in the night after Monday"},
    ),
    "encoding": ("Text encoding", ENCODING_LABELS),
}
_TEXT_FIELDS = {
    "channel": ("Channel", "As the file names it, or yours"),
    "break_title": ("Ad breaks are called", "The usual names"),
}
_CHECKBOX_FIELDS = {
    "marks": "Take episode numbers and premiere marks out of titles",
    "local_times": "Take times as written, whatever their offset from UTC",
}


class LayoutForm(QWidget):
    field_changed = Signal(str, object)
    """Emitted with the name of a `FileLayout` field and its new value."""

    def __init__(self) -> None:
        super().__init__()
        self._form = form = QFormLayout(self)
        self.combo_boxes = {
            name: OptionComboBox(text, _AUTO_DETECT_OPTION | options)
            for name, (text, options) in _COMBO_FIELDS.items()
        }
        for name, combo_box in self.combo_boxes.items():
            combo_box.activated.connect(partial(self._on_option_selected, name))
            form.addRow(create_label(_COMBO_FIELDS[name][0]), combo_box)
        self.header_row = QSpinBox(minimum=-1, maximum=9999)
        self.header_row.setSpecialValueText(_AUTO_DETECT_OPTION[""])
        self.header_row.setKeyboardTracking(False)
        self.header_row.setToolTip("0 says that the file has no headings.")
        self.header_row.valueChanged.connect(
            lambda row: self.field_changed.emit("header_row", None if row < 0 else row)
        )
        form.insertRow(3, "Headings are in row", self.header_row)
        self.first_day_checkbox = QCheckBox()
        self.first_day_checkbox.setAccessibleName("Give the file's first day")
        self.first_day_edit = QDateEdit()
        self.first_day_edit.setCalendarPopup(True)
        self.first_day_edit.setDisplayFormat("ddd d MMM yyyy")
        self.first_day_edit.setKeyboardTracking(False)
        self.first_day_edit.setAccessibleName("First day")
        self.first_day_edit.setToolTip(
            "For a file that gives only weekdays, or leaves out the year."
        )
        self.first_day_checkbox.clicked.connect(self._emit_first_day)
        self.first_day_edit.dateChanged.connect(self._on_date_changed)
        self._first_day_row = QHBoxLayout()
        self._first_day_row.addWidget(self.first_day_checkbox)
        self._first_day_row.addWidget(self.first_day_edit, 1)
        form.insertRow(5, create_label("First day"), self._first_day_row)
        self.line_edits = {
            name: QLineEdit(placeholderText=hint) for name, (_, hint) in _TEXT_FIELDS.items()
        }
        for name, line_edit in self.line_edits.items():
            line_edit.editingFinished.connect(partial(self._on_text_edited, name))
            form.addRow(_TEXT_FIELDS[name][0], line_edit)
        self.checkboxes = {name: QCheckBox(text) for name, text in _CHECKBOX_FIELDS.items()}
        for name, checkbox in self.checkboxes.items():
            checkbox.clicked.connect(partial(self._on_checkbox_clicked, name))
            form.addRow(checkbox)

    def show_preview(self, preview: ImportPreview, default_first_day: date) -> None:
        """Display the requested layout.

        The label of the field that would resolve an ambiguity is bold.
        """
        requested_layout = preview.requested_layout
        self.blockSignals(True)
        self.combo_boxes["sheet"].set_options(
            {"": "All that belong together"} | {n: n for n in preview.sheet_names}
        )
        self.combo_boxes["sheet"].setEnabled(len(preview.sheet_names) > 1)
        self.combo_boxes["encoding"].setEnabled(not preview.sheet_names)
        for name, combo_box in self.combo_boxes.items():
            combo_box.select_value(getattr(requested_layout, name))
        self.header_row.setValue(
            -1 if requested_layout.header_row is None else requested_layout.header_row
        )
        day = requested_layout.week or default_first_day
        self.first_day_edit.setDate(QDate(day.year, day.month, day.day))
        self.first_day_checkbox.setChecked(requested_layout.week is not None)
        for name, line_edit in self.line_edits.items():
            if not line_edit.isModified():
                line_edit.setText(getattr(requested_layout, name))
        for name, checkbox in self.checkboxes.items():
            checkbox.setChecked(getattr(requested_layout, name))
        self.blockSignals(False)
        captions = {name: self._form.labelForField(box) for name, box in self.combo_boxes.items()}
        captions["week"] = self._form.labelForField(self._first_day_row)
        for name, caption in captions.items():
            caption.setStyleSheet("font-weight: bold" if name == preview.ambiguous_setting else "")

    def _on_option_selected(self, name: str, _: int) -> None:
        self.field_changed.emit(name, self.combo_boxes[name].currentData())

    def _on_text_edited(self, name: str) -> None:
        if (line_edit := self.line_edits[name]).isModified():
            line_edit.setModified(False)
            self.field_changed.emit(name, line_edit.text().strip())

    def _on_checkbox_clicked(self, name: str, _: bool = False) -> None:
        self.field_changed.emit(name, self.checkboxes[name].isChecked())

    def _on_date_changed(self) -> None:
        self.first_day_checkbox.setChecked(True)
        self._emit_first_day()

    def _emit_first_day(self) -> None:
        self.field_changed.emit(
            "week",
            self.first_day_edit.date().toPython() if self.first_day_checkbox.isChecked() else None,
        )
