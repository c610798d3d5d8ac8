"""The editor for the channel's times of day, which are the rows of matrix H1."""

from collections.abc import Callable

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QLineEdit, QTimeEdit, QWidget

from daypart.core.fuzzy.editing import genre_time_edits
from daypart.core.fuzzy.expert_settings import MAX_TIMES_OF_DAY, ExpertSettings, TimeOfDay
from daypart.core.schedule.clock import format_clock_time
from daypart.ui.knowledge.controller import KnowledgeBaseController
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_FORM_HINT = "Tuning looks for its peak around this hour. Each has a row of its own in H1."


class TimeOfDayPanel(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state, self._controller = app_state, KnowledgeBaseController(app_state)
        self.add_button = create_button("A&dd…", self._add_time, "plus")
        self.change_button = create_button("Chan&ge…", self._change_time)
        self.remove_button = create_button("&Remove", self._remove_time)
        columns = (
            TableColumn("Time of day", lambda time: time.name, stretch=True),
            TableColumn("Around", self._get_broadcast_minute, format_clock_time),
        )
        self.table = SingleSelectionTable("Times of day", lambda time: time.name, columns=columns)
        self.table.doubleClicked.connect(self._change_time)
        toolbar = create_hbox(
            create_label("Times of day", bold=True),
            None,
            self.add_button,
            self.change_button,
            self.remove_button,
        )
        set_content_widget(self, create_vbox(toolbar, self.table, stretch=self.table), 0)
        app_state.subscribe(self, {Topic.EXPERT_SETTINGS, Topic.CHANNEL}, self._refresh_times)

    def _get_broadcast_minute(self, time: TimeOfDay) -> int:
        return self._app_state.project.channel.clock.wrap_minute(round(time.hour * 60))

    def _refresh_times(self) -> None:
        times = self._controller.expert_settings.times
        self.table.set_rows(sorted(times, key=self._get_broadcast_minute))
        self.add_button.setEnabled(len(times) < MAX_TIMES_OF_DAY)
        self.remove_button.setEnabled(len(times) > genre_time_edits.MIN_TIMES_OF_DAY)

    def _open_form(
        self, verb: str, old: TimeOfDay, edit: Callable[[str, float], ExpertSettings]
    ) -> None:
        form = FormDialog(self, f"{verb} Time of Day", _FORM_HINT)
        name_input = QLineEdit(old.name, maxLength=genre_time_edits.MAX_NAME_LENGTH)
        time_input = QTimeEdit(QTime(*divmod(round(old.hour * 60), 60)))
        time_input.setDisplayFormat("HH:mm")
        time_input.setWrapping(True)
        form.form_layout.addRow("&Name", name_input)
        form.form_layout.addRow("&Around", time_input)

        def apply_form() -> None:
            hour = time_input.time().hour() + time_input.time().minute() / 60
            self._controller.apply_settings(f"{verb} Time of Day", edit(name_input.text(), hour))

        form.open_form(verb, apply_form)

    def _add_time(self) -> None:
        controller = self._controller
        self._open_form(
            "Add",
            TimeOfDay("", 23),
            lambda *new: genre_time_edits.add_time_of_day(controller.expert_settings, *new),
        )

    def _change_time(self) -> None:
        controller = self._controller
        if old := self.table.current_row:
            self._open_form(
                "Change",
                old,
                lambda *new: genre_time_edits.change_time_of_day(
                    controller.expert_settings, old, *new
                ),
            )

    def _remove_time(self) -> None:
        if old := self.table.current_row:
            self._controller.apply_settings(
                f"Remove {old.name}",
                genre_time_edits.remove_time_of_day(self._controller.expert_settings, old),
            )
