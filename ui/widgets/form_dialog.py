"""A modal form dialog with builder methods for common inputs."""

from collections.abc import Callable, Collection
from datetime import date, timedelta

from PySide6.QtCore import QDate, Qt, QTime
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QDateEdit,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QSpinBox,
    QTimeEdit,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import DAY_NAMES, MINUTES_PER_DAY
from daypart.core.schedule.plan import Plan
from daypart.ui.widgets.controls import create_button_box, create_label


def to_qdate(day: date) -> QDate:
    return QDate(day.year, day.month, day.day)


def read_date(date_edit: QDateEdit) -> date:
    day = date_edit.date()
    return date(day.year(), day.month(), day.day())


class FormDialog(QDialog):
    """A form that stays open and shows the message when its submit handler raises
    `DaypartError`.
    """

    def __init__(self, parent: QWidget, title: str, description: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(28 * self.fontMetrics().height())
        self.form_layout = QFormLayout(self)
        self.form_layout.addRow(create_label(description, wrap=True, muted=True))
        self.error_label = create_label(wrap=True, bold=True)

    def open_form(self, submit_text: str, on_submit: Callable[[], object]) -> None:
        self._on_submit = on_submit
        self.form_layout.addRow(self.error_label)
        self.error_label.hide()
        self.form_layout.addRow(create_button_box(self, submit_text))
        self.open()

    def accept(self) -> None:
        try:
            self._on_submit()
        except DaypartError as error:
            self.error_label.setText(str(error))
            self.error_label.show()
            self.fit_height(self.height())
        else:
            super().accept()

    def fit_height(self, min_height: int = 0) -> None:
        """Resize to the height that the visible rows need, wrapped labels included."""
        self.form_layout.activate()
        height = self.form_layout.totalHeightForWidth(self.width())
        self.resize(self.width(), max(height, min_height))

    def add_spin_box(
        self, label_text: str, minimum: int, maximum: int, value: int, suffix: str = ""
    ) -> QSpinBox:
        spin_box = QSpinBox(minimum=minimum, maximum=maximum, value=value, suffix=suffix)
        self.form_layout.addRow(label_text, spin_box)
        return spin_box

    def add_duration_input(self, minutes: int, step: int) -> QSpinBox:
        spin_box = self.add_spin_box("&Length", 1, MINUTES_PER_DAY, minutes, " min")
        spin_box.setSingleStep(step)
        return spin_box

    def add_week_count_input(self, label_text: str, plan: Plan, first_day: date) -> QSpinBox:
        """Add an input for a number of weeks from `first_day`, limited by the end of `plan`."""
        return self.add_spin_box(
            label_text, 1, max((plan.last_day - first_day).days // 7 + 1, 1), 1, " week(s)"
        )

    def add_date_input(self, label_text: str, day: date, plan: Plan) -> QDateEdit:
        """Add an input for a day of `plan`."""
        date_edit = QDateEdit()
        date_edit.setCalendarPopup(True)
        date_edit.setDisplayFormat("ddd d MMM yyyy")
        date_edit.setDateRange(to_qdate(plan.first_day), to_qdate(plan.last_day))
        date_edit.setDate(to_qdate(day))
        self.form_layout.addRow(label_text, date_edit)
        return date_edit

    def add_time_input(self, minute: int) -> Callable[[], int]:
        """Add a start time input. Return a getter for its value in minutes after midnight."""
        time_edit = QTimeEdit(QTime(minute // 60 % 24, minute % 60))
        time_edit.setDisplayFormat("HH:mm")
        time_edit.setWrapping(True)
        self.form_layout.addRow("&Start", time_edit)
        return lambda: time_edit.time().hour() * 60 + time_edit.time().minute()

    def add_combo_box(
        self, label_text: str, items: Collection[str], *, editable: bool = False
    ) -> QComboBox:
        combo_box = QComboBox(editable=editable)
        combo_box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        combo_box.addItems(list(items))
        if completer := combo_box.completer():
            combo_box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.form_layout.addRow(label_text, combo_box)
        return combo_box

    def add_check_box(self, text: str, checked: bool = False) -> QCheckBox:
        check_box = QCheckBox(text)
        check_box.setChecked(checked)
        self.form_layout.addRow("", check_box)
        return check_box

    def add_weekday_check_boxes(
        self, week_start: date, checked_weekdays: Collection[int]
    ) -> Callable[[], set[int]]:
        """Add a check box per weekday. Return a getter for the checked weekday numbers."""
        row, check_boxes = QHBoxLayout(), {}
        for weekday in ((week_start + timedelta(n)).weekday() for n in range(7)):
            check_boxes[weekday] = check_box = QCheckBox(DAY_NAMES[weekday][:3])
            check_box.setChecked(weekday in checked_weekdays)
            row.addWidget(check_box)
        self.form_layout.addRow("On", row)
        return lambda: {
            weekday for weekday, check_box in check_boxes.items() if check_box.isChecked()
        }
