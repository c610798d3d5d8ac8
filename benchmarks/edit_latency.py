"""Edits of the grid, off screen at 1366×768, on the tuned plans of ZDF (germany.csv) and the demo.

Random programmes are edited by keyboard, and each edit is undone. An edit is timed from its last
key until the grid and charts are painted, saving included. An estimate or a licence is timed from
the submission of its form. The inspector, the counts and the summary follow in a later frame, which
is timed separately.
"""

import os
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.measurement import SHARED_DIRECTORY, Measurement, run_in_subprocess
from daypart.app.gui import DaypartApplication
from daypart.app.responsiveness import shorten_pauses
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.forecast.training import train_forecaster
from daypart.core.importing.reader import read_file
from daypart.core.project import publishing
from daypart.core.project.horizon_edits import set_horizon
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.licence_edits import add_licence
from daypart.core.project.project import Project
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.plan import MAX_HORIZON_WEEKS, Airing
from daypart.core.services.estimated_ratings import set_estimates
from daypart.core.view_models.cache_warming import warm_later_caches
from daypart.core.workspace import Workspace
from daypart.ui.grid.view import GridView
from daypart.ui.grid.view_settings import COMPETITORS_VIEW, WEEK_VIEW
from daypart.ui.shell.main_window import MainWindow
from daypart.ui.state.app_state import AppState
from daypart.ui.state.job_runner import JobRunner

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_CTRL = Modifier.ControlModifier
_RATINGS_PATH = SHARED_DIRECTORY / "data" / "ratings" / "germany.csv"
_EDIT_COUNT = 120
_OTHER_EDIT_COUNT = 8
_LARGE_ROW_COUNT = 500_000
"""A longer history gets half the edits, to limit the benchmark's duration."""
_PUBLISHED_WEEK_COUNT = 4
_PAUSE_MS = 20
_DRAG_STEP = "drag step with its callout"
_LATER_FRAME = "inspector, counts and summary, 50 ms later"

type Durations = dict[str, list[tuple[float, float]]]
"""Wall-clock and CPU milliseconds, by kind of edit."""


def run_benchmark() -> Iterator[Measurement]:
    yield from run_in_subprocess(_measure_projects)


def _run_event_loop(duration_ms: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(duration_ms, loop.quit)
    loop.exec()


def _time_frame(action: Callable[[], object], view: GridView) -> tuple[float, float]:
    """Return the wall-clock and CPU milliseconds from `action` until the window is repainted."""
    start_time, start_cpu_time = time.perf_counter(), time.thread_time()
    action()
    QApplication.processEvents()
    QApplication.processEvents()
    while not view.layer.is_complete:
        QApplication.processEvents()
    return 1000 * (time.perf_counter() - start_time), 1000 * (time.thread_time() - start_cpu_time)


class EditSession:
    """Each edit method makes one edit of a random airing, and times it."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._app_state = window, window.app_state
        self._pane, self._view = window.grid.pane, window.grid.pane.view
        self._rng = random.Random(0)
        self._durations: Durations = defaultdict(list)
        self.later_durations: list[tuple[float, float]] = []
        self._view.settings.update_settings(overlap="replace")
        window.activateWindow()

    def time_basic_edits(self, edit_count: int) -> Durations:
        return self._time_edits((self._delete, self._move, self._retitle, self._lock), edit_count)

    def time_other_edits(self, edit_count: int) -> Durations:
        """Time `edit_count` steps of each of the other kinds."""
        durations: Durations = {}
        for edit in (
            self._resize,
            self._paste,
            self._retitle_following,
            self._set_estimate,
            self._add_licence,
            self._step_week,
        ):
            durations |= self._time_edits([edit], edit_count, times_undo=False)
        return durations

    def time_competitor_edits(self, edit_count: int) -> Durations:
        """Each of these also starts an update of the model in the worker process."""
        self._view.settings.update_settings(view=COMPETITORS_VIEW)
        durations = self._time_edits([self._retitle_competitor], edit_count, times_undo=False)
        self._view.settings.update_settings(view=WEEK_VIEW)
        return durations

    def _time_edits(
        self, edits: Sequence[Callable[[], object]], edit_count: int, *, times_undo: bool = True
    ) -> Durations:
        app_state, self._durations = self._app_state, defaultdict(list)
        project = app_state.project
        # An attempt is not timed if it changes nothing.
        for edit in islice(cycle(edits), 3 * edit_count):
            if sum(map(len, self._durations.values())) >= edit_count:
                break
            self._view.setFocus()
            app_state.selection.navigate_to_time(self._choose_airing().start)
            edit()
            while app_state.project is not project:
                if times_undo:
                    self._time_key("undo", Key.Key_Z, _CTRL)
                else:
                    app_state.undo_edit()
        return self._durations

    def _choose_airing(self) -> Airing:
        return self._rng.choice([a for a in self._app_state.week_forecast.airings if a.title])

    def _time_action(self, kind: str, action: Callable[[], object]) -> None:
        """Record the duration of `action`, unless it changes nothing."""

        def get_state() -> tuple[object, ...]:
            drag_state = view.drag_state if is_drag_step else None
            return id(app_state.project), app_state.selection.week, drag_state

        app_state, view = self._app_state, self._view
        app_state.refresh_deferred_views()
        # On a busy machine one long pause can end before the layouts have settled.
        for _ in range(_PAUSE_MS // 5):
            _run_event_loop(5)
        is_drag_step = kind == _DRAG_STEP
        state, durations = get_state(), _time_frame(action, view)
        if get_state() != state:
            self._durations[kind].append(durations)
            self.later_durations.append(_time_frame(app_state.refresh_deferred_views, view))

    def _time_key(self, kind: str, key: Key, modifier: Modifier = Modifier.NoModifier) -> None:
        self._time_action(kind, partial(self._press_key, key, modifier))

    def _press_key(self, key: Key, modifier: Modifier = Modifier.NoModifier) -> None:
        QTest.keyClick(QApplication.focusWidget() or self._view, key, modifier)

    def _type_title(self) -> None:
        QTest.keyClick(self._view, "x")
        self._pane.controller.title_editor.setText(self._choose_airing().title)

    def _delete(self) -> None:
        self._time_key("delete", Key.Key_Delete)

    def _move(self) -> None:
        self._press_key(Key.Key_Down, _CTRL)
        self._time_key("move", Key.Key_Return)

    def _retitle(self) -> None:
        self._type_title()
        self._time_key("retitle", Key.Key_Return)

    def _lock(self) -> None:
        self._time_key("lock", Key.Key_L, _CTRL)

    def _resize(self) -> None:
        self._press_key(Key.Key_Down, _CTRL | Modifier.ShiftModifier)
        self._time_key(_DRAG_STEP, Key.Key_Down)
        self._time_key("resize", Key.Key_Return)

    def _paste(self) -> None:
        self._press_key(Key.Key_C, _CTRL)
        self._app_state.selection.navigate_to_time(self._choose_airing().start)
        self._time_key("paste", Key.Key_V, _CTRL)

    def _retitle_following(self) -> None:
        self._type_title()
        self._press_key(Key.Key_Return)
        self._time_key("this and following", Key.Key_F3)

    def _set_estimate(self) -> None:
        app_state = self._app_state
        targets = app_state.week_forecast.list_estimate_targets(app_state.selection.airings)
        self._time_action(
            "estimate",
            lambda: app_state.apply_edit(
                "Set an estimate", set_estimates(app_state.project, targets, "percent", 20)
            ),
        )

    def _add_licence(self) -> None:
        app_state, title = self._app_state, self._choose_airing().title
        self._time_action(
            "licence",
            lambda: app_state.apply_edit(
                "Add a licence", add_licence(app_state.project, title, Licence(runs=3))
            ),
        )

    def _retitle_competitor(self) -> None:
        self._press_key(Key.Key_F7)
        self._type_title()
        self._time_key("competitor's title", Key.Key_Return)

    def _step_week(self) -> None:
        """Time the step to a week that has not been shown, and return."""
        selection, step_count = self._app_state.selection, len(self._durations["next week"])
        week = selection.week
        selection.show_week(week + timedelta(weeks=step_count))
        self._time_action("next week", self._window.tool_bar.next_week_action.trigger)
        selection.show_week(week)


def _iterate_projects() -> Iterator[tuple[str, Project]]:
    """Yield the demo, ZDF, and ZDF with nine more copies of every channel."""
    yield "Demo", build_demo_project()
    if not _RATINGS_PATH.is_file():
        return
    table = read_file(_RATINGS_PATH, kind="history").table
    for copy_count in (1, 10):
        copies = [table.assign(channel=table["channel"] + f" {n}") for n in range(1, copy_count)]
        batch = encode_batch("history", _RATINGS_PATH.name, pd.concat([table, *copies]))
        project = merge_imported_data(Project(), batches=[batch], channel_name="ZDF")
        yield f"ZDF, {batch.row_count:,} rows", project


def _measure_projects() -> list[Measurement]:
    measurements = []
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(DAYPART_HOME=home, QT_QPA_PLATFORM="offscreen")
        application = DaypartApplication()
        for index, (label, project) in enumerate(_iterate_projects()):
            workspace = Workspace.create_file(Path(home, f"{index}.daypart"), project)
            forecaster = train_forecaster(project.dataset, project.expert_settings)
            app_state = AppState(workspace, JobRunner(), forecaster)
            window = MainWindow(app_state)
            window.resize(1366, 768)
            window.show()
            # The first selection imports the planner's modules in a thread.
            app_state.selection.select_airings([app_state.week_forecast.airings[0].id])
            _run_event_loop(1000)
            # As the application does after start-up.
            warm_later_caches(project)
            shorten_pauses(application)
            edit_count = (
                _EDIT_COUNT // 2 if len(project.history) > _LARGE_ROW_COUNT else _EDIT_COUNT
            )
            for kind, pairs in time_all_edits(window, edit_count).items():
                (wall_50, cpu_50), (wall_95, cpu_95) = np.percentile(pairs, [50, 95], axis=0)
                measurements.append(
                    Measurement(
                        f"{label}: {kind}: median, 95th percentile",
                        f"{wall_50:.0f}, {wall_95:.0f} ms (CPU: {cpu_50:.0f}, {cpu_95:.0f})",
                        "goal: 33 ms",
                    )
                )
            window.close()
            app_state.jobs.close()
        application.quit()
    return measurements


def time_all_edits(window: MainWindow, edit_count: int) -> Durations:
    app_state, session = window.app_state, EditSession(window)
    durations = session.time_basic_edits(edit_count)
    durations["all five"] = _join_durations(durations)
    durations[_LATER_FRAME] = list(session.later_durations)
    durations |= session.time_other_edits(_OTHER_EDIT_COUNT)

    project = set_horizon(app_state.project, MAX_HORIZON_WEEKS)
    span = publishing.get_week_span(project, app_state.selection.week, _PUBLISHED_WEEK_COUNT)
    publication = publishing.create_publication(project, span, datetime.now())
    app_state.apply_edit(
        "Publish", publishing.add_publication(project, publication, project.channel.name)
    )
    durations[f"all five, {MAX_HORIZON_WEEKS} weeks planned, {_PUBLISHED_WEEK_COUNT} published"] = (
        _join_durations(session.time_basic_edits(edit_count // 3))
    )
    app_state.undo_edit()
    return durations | session.time_competitor_edits(_OTHER_EDIT_COUNT)


def _join_durations(durations: Durations) -> list[tuple[float, float]]:
    return [pair for pairs in durations.values() for pair in pairs]
