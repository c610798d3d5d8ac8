"""The dialog for the user's own estimate of the selected airings, ours or a competitor's."""

import math
from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QButtonGroup, QDoubleSpinBox, QLineEdit, QRadioButton, QWidget

from daypart.core.errors import DaypartError
from daypart.core.schedule.estimates import EstimateKind
from daypart.core.services.estimated_ratings import EstimateTarget, set_estimates
from daypart.core.text import format_count
from daypart.core.view_models.estimate_text import search_past_airings
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.table import SortableTable, TableColumn

if TYPE_CHECKING:
    from daypart.ui.grid.edit_controller import GridEditController

_MAX_RATING, _MAX_PERCENT = 1e10, 10_000


class EstimateDialog(FormDialog):
    def __init__(
        self, app_state: AppState, parent: QWidget, targets: Sequence[EstimateTarget]
    ) -> None:
        first, channel = targets[0], app_state.project.channel
        self._app_state, self._targets, self._existing = app_state, targets, first.estimate
        self._model_rating = fmean(target.model_rating for target in targets)
        subject = (
            f"{first.airing.listed_title} on {first.channel}, {first.airing.start:%a %d %b %H:%M}"
            if len(targets) == 1
            else f"Each of {format_count(len(targets), 'airing')} on {first.channel}"
        )
        super().__init__(
            parent,
            "Your Estimate",
            f"{subject}. Your figure replaces the model's, and carries through to the programmes "
            "around it and opposite it.",
        )
        self.setMinimumWidth(52 * self.fontMetrics().height())
        self.rating_input = QDoubleSpinBox(decimals=channel.decimals, maximum=_MAX_RATING)
        self.rating_input.setGroupSeparatorShown(True)
        self.rating_input.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.rating_input.setSuffix(f" {channel.unit}".rstrip())
        self.percent_input = QDoubleSpinBox(
            decimals=0, minimum=-100, maximum=_MAX_PERCENT, singleStep=5, suffix=" %"
        )
        self.search_input = QLineEdit(placeholderText="Search the titles of every channel")
        self.past_table = SortableTable(
            "Past airings, strongest first",
            [
                TableColumn("Title", attrgetter("title"), stretch=True),
                TableColumn("Channel", attrgetter("channel")),
                TableColumn("Aired", attrgetter("start"), "{:%a %d %b %Y %H:%M}".format),
                TableColumn("Min", attrgetter("minutes"), "{:.0f}".format),
                TableColumn("Rating", attrgetter("rating"), channel.format_rating),
            ],
        )
        self.past_table.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.past_table.setMinimumHeight(13 * self.fontMetrics().height())
        self.note_input = QLineEdit(placeholderText="Why you expect it")
        self.result_label = create_label(wrap=True, bold=True)
        self.kind_buttons: dict[EstimateKind, QRadioButton] = {}
        self._button_group = QButtonGroup(self)
        self._add_choice("rating", "A &rating of", self.rating_input)
        self._add_choice("percent", "The model's, &changed by", self.percent_input)
        self._add_choice("like", "&Like a past airing", self.search_input)
        self.form_layout.addRow(self.past_table)
        if any(target.estimate for target in targets):
            self._add_choice("none", "No &estimate", create_label("Use the model's", muted=True))
        self.form_layout.addRow("&Note", self.note_input)
        self.form_layout.addRow(self.result_label)
        self._load_inputs()

        self._button_group.buttonClicked.connect(self._update_result)
        self.rating_input.valueChanged.connect(lambda: self._select_kind("rating"))
        self.percent_input.valueChanged.connect(lambda: self._select_kind("percent"))
        self.past_table.selectionModel().selectionChanged.connect(lambda: self._select_kind("like"))
        self.search_input.textChanged.connect(self._search_history)
        self.open_form("Set Estimate", self._submit_estimate)
        self.rating_input.setFocus()
        self.rating_input.selectAll()

    def _add_choice(self, kind: EstimateKind, text: str, widget: QWidget) -> None:
        self.kind_buttons[kind] = button = QRadioButton(text)
        widget.setAccessibleName(text.replace("&", ""))
        self._button_group.addButton(button)
        self.form_layout.addRow(button, widget)

    def _load_inputs(self) -> None:
        existing, rating = self._existing, self._model_rating
        if existing:
            rating = existing.compute_rating(rating)
            self.percent_input.setValue(existing.value if existing.kind == "percent" else 0)
            self.note_input.setText(existing.note)
        self.rating_input.setValue(0 if math.isnan(rating) else rating)
        self._select_kind(existing.kind if existing else "rating")
        self._search_history("")

    def _search_history(self, query: str) -> None:
        self.past_table.set_rows(search_past_airings(self._app_state.project.history, query))
        self._update_result()

    def _select_kind(self, kind: EstimateKind) -> None:
        self.kind_buttons[kind].setChecked(True)
        self._update_result()

    def _read_choice(self) -> tuple[EstimateKind, float, str]:
        """Return the kind, the value and the past airing's description. The value may be NaN."""
        kind = next(k for k, button in self.kind_buttons.items() if button.isChecked())
        if kind != "like":
            spin_box = self.percent_input if kind == "percent" else self.rating_input
            return kind, spin_box.value(), ""
        if selected := self.past_table.get_selected_rows():
            return kind, selected[0].rating, selected[0].description
        if self._existing and self._existing.kind == "like":
            return kind, self._existing.value, self._existing.like
        return kind, math.nan, ""

    def _update_result(self) -> None:
        format_rating = self._app_state.project.channel.format_rating
        kind, value, like = self._read_choice()
        rating = self._model_rating * (1 + value / 100) if kind == "percent" else value
        own_text = f"Yours: {format_rating(rating)}{f', like {like}' * bool(like)}. "
        model_text = f"The model: {format_rating(self._model_rating)}."
        self.result_label.setText(own_text * (kind != "none") + model_text)

    def _submit_estimate(self) -> None:
        kind, value, like = self._read_choice()
        if math.isnan(value):
            raise DaypartError("Pick a past airing from the list.")
        note = self.note_input.text().strip()
        project = set_estimates(self._app_state.project, self._targets, kind, value, note, like)
        self._app_state.apply_edit(
            "Remove an estimate" if kind == "none" else "Set an estimate", project
        )


def open_estimate_dialog(controller: GridEditController) -> None:
    view = controller.view
    if competitor := view.model.columns[view.active_column_index].competitor:
        slot = view.cursor_slot
        targets = competitor.list_estimate_targets(slot.airings if slot else ())
    else:
        targets = view.app_state.week_forecast.list_estimate_targets(controller.selected_airings)
    if not targets:
        raise DaypartError("Select a programme that has not aired yet.")
    EstimateDialog(view.app_state, view, targets)
