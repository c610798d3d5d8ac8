"""The successor picker: the series that could follow a run, ranked by projected rating."""

# The planner's modules are slow to import, and the first screen does not need them.
__lazy_modules__ = ["daypart.core.services.successors"]

from operator import attrgetter

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.project.episode_edits import add_successor_series, set_last_episode
from daypart.core.project.licence_edits import allow_reruns, list_rerun_candidates
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits import series
from daypart.core.schedule.seasons import get_season_lengths
from daypart.core.schedule.series_length import end_series_by_estimate
from daypart.core.services.successors import (
    SuccessorOption,
    apply_successor,
    list_successor_options,
)
from daypart.core.text import format_count, format_date, format_integer
from daypart.core.view_models.title_fields import MAX_EPISODES
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn


class SuccessorDialog(FormDialog):
    """Any series can be typed. The table has those that can legally air to their end."""

    def __init__(self, app_state: AppState, parent: QWidget, run_key: str) -> None:
        project = app_state.project
        run = project.plan.runs[run_key]
        super().__init__(
            parent,
            "Queue a Successor",
            f"It takes over these slots after the last episode of {', then '.join(run.series)}.",
        )
        self._app_state, self._run_key = app_state, run_key
        self._last_series = project.catalogue.get(run.series[-1], Title(run.series[-1], 0))
        self._seasons = series.list_handover_seasons(run, self._last_series)
        self._names = [
            title.name for title in series.rank_successors(project.plan, run_key, project.catalogue)
        ]
        self._options: dict[str, SuccessorOption] = {}
        self.series_input = self.add_combo_box("&Series", self._names, editable=True)
        self.episode_count_input = self.add_spin_box("Episodes, if it is &new", 0, MAX_EPISODES, 0)
        self.episode_count_input.setSpecialValueText("not given")
        self.series_input.currentTextChanged.connect(self._update_episode_count_input)
        self._season_input: QComboBox | None = None
        self._last_episode_input: QSpinBox | None = None
        self._add_handover_inputs()
        self.table = SingleSelectionTable(
            "Possible successors",
            attrgetter("title"),
            self._select_option,
            _create_columns(project),
        )
        line_height = self.fontMetrics().height()
        self.table.setMinimumHeight(16 * line_height)
        self.setMinimumWidth(56 * line_height)
        self.table.doubleClicked.connect(self.accept)
        self.note_label = create_label(wrap=True, muted=True)
        self.reruns_button = create_button("Allow &Reruns", self._allow_reruns)
        self.reruns_button.setAutoDefault(False)
        for widget in (self.table, self.note_label, self.reruns_button):
            self.form_layout.addRow(widget)
        self.open_form("Queue", self._queue_successor)
        self._rank_options()

    def _add_handover_inputs(self) -> None:
        title, seasons = self._last_series, self._seasons
        if len(seasons) > 1:
            self._season_input = self.add_combo_box("&After", [f"Season {n}" for n in seasons])
            self._season_input.setCurrentIndex(len(seasons) - 1)
        if get_season_lengths(title).get(seasons[-1] or 0, title.episodes) is None:
            subject = "Current series" if seasons[-1] is None else f"Season {seasons[-1]}"
            spin_box = self.add_spin_box(f"{subject} &ends with episode", 0, MAX_EPISODES, 0)
            project = self._app_state.project
            plan = end_series_by_estimate(project.plan, self._run_key, project.catalogue)
            end = plan.runs[self._run_key].get_end(title.name)
            spin_box.setSpecialValueText(
                f"not known, estimated at {end.episode}" if end else "not known"
            )
            self._last_episode_input = spin_box

    def _rank_options(self) -> None:
        project, forecaster = self._app_state.project, self._app_state.forecaster
        options = list_successor_options(project, forecaster, self._run_key) if forecaster else []
        self._options = {option.title: option for option in options}
        self.table.set_rows(options)
        self.table.setVisible(bool(options))
        for index, column in enumerate(_create_columns(project)):
            self.table.setColumnHidden(index, not any(map(column.get_value, options)))
        rerun_count = 0 if options else len(list_rerun_candidates(project))
        self.reruns_button.setText(f"Allow &reruns of {format_count(rerun_count, 'title')}")
        self.reruns_button.setVisible(forecaster is not None and rerun_count > 0)
        if options:
            note = "Ranked by projected rating over the whole run, the slot's own kind first."
        elif forecaster is None:
            note = "Once the channel is tuned, the series are ranked by projected rating."
        elif rerun_count and not any(title.is_licensed for title in project.catalogue.values()):
            note = (
                "Ratings alone give no right to air a series again. Allow reruns to have the past "
                "series ranked for this slot. Or type the name of any series, new or old."
            )
            self.series_input.setCurrentText("")
        else:
            note = (
                "There is nothing to rank: no licensed series can air here to its end, or "
                f"{self._last_series.name} runs to the end of the plan."
            )
        self.note_label.setText(note)
        self._select_option()
        self._update_episode_count_input()
        self.fit_height()

    def _is_new_name(self, name: str) -> bool:
        return bool(name) and name not in self._app_state.project.catalogue

    def _update_episode_count_input(self) -> None:
        is_new = self._is_new_name(self.series_input.currentText().strip())
        self.episode_count_input.setEnabled(is_new)

    def _select_option(self) -> None:
        if option := self.table.current_row:
            self.series_input.setCurrentText(option.title)
        if line_edit := self.series_input.lineEdit():
            line_edit.selectAll()

    def _allow_reruns(self) -> None:
        self._app_state.apply_edit("Allow Reruns", allow_reruns(self._app_state.project))
        self._rank_options()

    def _queue_successor(self) -> None:
        name, project = self.series_input.currentText().strip(), self._app_state.project
        key, seasons, previous_name = self._run_key, self._seasons, self._last_series.name
        if self._is_new_name(name):
            if not (episode_count := self.episode_count_input.value()):
                raise DaypartError(f"{name} is a new series. Give its number of episodes.")
            project = add_successor_series(project, key, name, episode_count)
        elif name not in self._names and name not in self._options:
            raise DaypartError(
                f"The catalogue has no series called {name}." if name else "Choose a series."
            )
        if self._last_episode_input and (last_episode := self._last_episode_input.value()):
            project = set_last_episode(project, previous_name, seasons[-1], last_episode)
        plan = project.plan
        if self._season_input and self._season_input.currentIndex() < len(seasons) - 1:
            plan = series.set_last_season(plan, key, seasons[self._season_input.currentIndex()])
        if name in self._options and project is self._app_state.project and plan is project.plan:
            project = apply_successor(project, self._options[name])
        else:
            plan = end_series_by_estimate(plan, key, project.catalogue)
            plan = series.add_successor(plan, key, name, project.catalogue)
            project = apply_plan_edit(project, plan)
        self._app_state.apply_edit(f"Queue {name} after {previous_name}", project)


def _create_columns(project: Project) -> list[TableColumn[SuccessorOption]]:
    return [
        TableColumn("Series", attrgetter("title"), stretch=True),
        TableColumn("Projected", attrgetter("rating"), project.channel.format_rating),
        TableColumn("Episodes", attrgetter("episode_count")),
        TableColumn("Ends", attrgetter("last_day"), format_date),
        TableColumn("Last aired", attrgetter("last_aired"), format_date),
        TableColumn("Cost", lambda option: option.cost or None, format_integer),
        TableColumn("Rights until", attrgetter("rights_end"), format_date),
        TableColumn("Note", _format_note),
    ]


def _format_note(option: SuccessorOption) -> str:
    notes = "estimated length" * option.is_estimate, "another kind" * (not option.is_same_kind)
    return ", ".join(filter(None, notes))
