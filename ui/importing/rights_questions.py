"""The questions about rights that the import dialog asks for a catalogue."""

from datetime import date

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QComboBox, QDateEdit, QGridLayout, QWidget

from daypart.core.project.catalogue_review import CatalogueReview
from daypart.ui.widgets.controls import create_label

_HOLD_INDEX, _DATED_INDEX = 0, 1


class RightsQuestions(QWidget):
    answered = Signal()

    def __init__(self, default_day: date) -> None:
        super().__init__()
        self._review = CatalogueReview()
        self.unlisted_label = create_label(wrap=True, bold=True)
        self.unlisted_choice = QComboBox(placeholderText="Choose…")
        self.unlisted_choice.addItems(["Put them on hold", "Keep them: this file only adds titles"])
        self.unlisted_choice.setAccessibleName("Titles that the file does not list")
        self.runs_label = create_label(wrap=True)
        self.runs_choice = QComboBox()
        self.runs_choice.addItems(["Runs are each licence's total", "Runs are those left on"])
        self.runs_choice.setAccessibleName("What the run counts refer to")
        self.day_input = QDateEdit(QDate(default_day.year, default_day.month, default_day.day))
        self.day_input.setCalendarPopup(True)
        self.day_input.setDisplayFormat("d MMM yyyy")
        self.day_input.setAccessibleName("Date of the run counts")
        self.overruled_label = create_label(wrap=True)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setColumnStretch(0, 1)
        layout.addWidget(self.unlisted_label, 0, 0)
        layout.addWidget(self.unlisted_choice, 0, 1, 1, 2)
        layout.addWidget(self.runs_label, 1, 0)
        layout.addWidget(self.runs_choice, 1, 1)
        layout.addWidget(self.day_input, 1, 2)
        layout.addWidget(self.overruled_label, 2, 0, 1, 3)
        self.unlisted_choice.currentIndexChanged.connect(self.answered)
        self.runs_choice.currentIndexChanged.connect(self._update_widgets)
        self._update_widgets()

    @property
    def is_complete(self) -> bool:
        return not self._review.unlisted or self.unlisted_choice.currentIndex() >= 0

    @property
    def holds_unlisted(self) -> bool:
        return self.unlisted_choice.currentIndex() == _HOLD_INDEX

    @property
    def counted_from(self) -> date | None:
        day, is_dated = self.day_input.date(), self.runs_choice.currentIndex() == _DATED_INDEX
        return date(day.year(), day.month(), day.day()) if is_dated else None

    def show_review(self, review: CatalogueReview) -> None:
        self._review = review
        self._update_widgets()

    def _update_widgets(self) -> None:
        review, is_dated = self._review, self.counted_from is not None
        self.unlisted_label.setText(review.unlisted_text)
        self.unlisted_label.setToolTip(", ".join(review.unlisted))
        self.runs_label.setText(
            "Airings from that day on are deducted from the run counts."
            if is_dated
            else review.deduction_text or "The run counts have no date."
        )
        self.overruled_label.setText(review.overruled_text)
        self.day_input.setEnabled(is_dated)
        for widget in (self.unlisted_label, self.unlisted_choice):
            widget.setVisible(bool(review.unlisted))
        for run_widget in (self.runs_label, self.runs_choice, self.day_input):
            run_widget.setVisible(review.has_undated_runs)
        self.overruled_label.setVisible(bool(review.overruled_titles))
