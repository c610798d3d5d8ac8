"""The dialog that lists the titles allowed to replace an airing, most similar first."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from daypart.core.planning.alternatives import SlotAlternative
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.planning import find_slot_alternatives
from daypart.core.text import format_count
from daypart.ui.library.search_page import TitleSearchPanel
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button_box, create_label
from daypart.ui.widgets.layouts import create_vbox, set_content_widget
from daypart.ui.widgets.table import TableColumn


def open_replacement_dialog(app_state: AppState, parent: QWidget, airing: Airing) -> None:
    start_text = format_broadcast_time(airing.start, app_state.project.channel.clock)
    slot_text = f"{start_text}, {airing.minutes} minutes"
    if airing.locked:
        app_state.error_reported.emit(f"{airing.label} is locked. Unlock it to replace it.")
    elif app_state.forecaster is None:
        app_state.error_reported.emit("Finding a replacement needs a model tuned on past ratings.")
    elif legal_alternatives := find_slot_alternatives(app_state.week_forecast, airing):
        ReplacementDialog(app_state, parent, airing, slot_text, legal_alternatives).open()
    else:
        app_state.error_reported.emit(
            f"No licensed title may take this slot ({slot_text}): each is ruled out by its "
            "length, its rights or the rules. Library ▸ Acquisitions shows what is on offer."
        )


class ReplacementDialog(QDialog):
    def __init__(
        self,
        app_state: AppState,
        parent: QWidget,
        airing: Airing,
        slot_text: str,
        legal_alternatives: list[SlotAlternative],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Find a Replacement")
        self.finished.connect(self.deleteLater)
        self._app_state, self._airing = app_state, airing
        self._alternatives_by_title = by_name = {
            alternative.title: alternative for alternative in legal_alternatives
        }
        format_rating = app_state.project.channel.format_rating
        columns = [
            TableColumn("Projected", lambda hit: by_name[hit.title].projected, format_rating),
            TableColumn(
                "Change",
                lambda hit: by_name[hit.title].gain,
                lambda gain: format_rating(gain, signed=True),
            ),
        ]
        self.search_panel = TitleSearchPanel(app_state, columns)
        self.search_panel.reference_name = airing.title
        self.search_panel.allowed_titles = list(by_name)
        self.buttons = create_button_box(self, "Replace")
        self._update_ok_button("")
        self.search_panel.selection_changed.connect(self._update_ok_button)
        self.search_panel.table.doubleClicked.connect(self.accept)
        advice = create_label(
            f"{airing.label}, {slot_text}. Its length, the rights and the rules leave "
            f"{format_count(len(legal_alternatives), 'title')}.",
            wrap=True,
            muted=True,
        )
        set_content_widget(
            self, create_vbox(advice, self.search_panel, self.buttons, stretch=self.search_panel)
        )
        self.resize(1080, 560)

    def _update_ok_button(self, name: str) -> None:
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(bool(name))

    def accept(self) -> None:
        if name := self.search_panel.selected_name:
            app_state = self._app_state
            undo_label = f"Replace {self._airing.label} with {name}"
            app_state.apply_plan_edit(
                undo_label, self._alternatives_by_title[name].apply_to(app_state.project.plan)
            )
            app_state.show_status(f"{undo_label}.")
            super().accept()
