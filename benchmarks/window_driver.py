"""Runs scripted commands in the main window by their visible labels, and times each one.

A script line is a sequence of commands separated by " > ":

| Command | Effect |
| --- | --- |
| `Label` | Activates the tab, button or action whose text starts with `Label` |
| `Name=value` | Chooses or enters `value` in the input called `Name`; `#2` is the third item |
| `Name#1,2` | Selects those rows of the table or list called `Name` |
| `@3 20:15` | Selects the airing at that time on that day of the displayed week, from 0 |
| `drop path` | Drops a file on the window. A relative path is in the projects directory |
| `OK`, `Esc` | Accepts or closes the topmost dialog |
| `Cancel` | Ends when the status bar lists no job |
| `wait` | Waits for tuning, which otherwise continues in the background |

A leading `?` makes a command optional. After a trailing `&`, its job is not waited for.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop, QItemSelectionModel, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QMenu,
    QSpinBox,
    QTabBar,
    QWidget,
)

from daypart.core.storage.app_directories import get_projects_directory
from daypart.ui.shell.main_window import MainWindow
from daypart.ui.state.forecaster_controller import TUNING_JOB

_TICK_MS = 2
_SETTLE_TICK_COUNT = 3
_MAX_DEBOUNCE_MS = 400
_BACKGROUND_SECONDS = 0.3

type _Action = Callable[[], object]


@dataclass(frozen=True)
class CommandTiming:
    name: str
    seconds: float
    """The time until the command's jobs and deferred updates have finished and are painted."""
    stall_seconds: float
    """The longest interval between two ticks of the timer, including the command's own handler."""
    stall_cpu_seconds: float
    """The most CPU time that this process used between two ticks. Other load affects it less."""
    has_job: bool


class WindowDriver:
    def __init__(self, window: MainWindow) -> None:
        self._window, self._app_state = window, window.app_state
        self._errors: list[str] = []
        self._app_state.error_reported.connect(self._errors.append)

    def run_line(self, line: str) -> Iterator[CommandTiming]:
        """Raise `RuntimeError` if a required command is unavailable or reports an error."""
        commands = line.split(" > ")
        for index, command in enumerate(commands):
            if action := self._find_action(command.removeprefix("?").removesuffix(" &")):
                name = _format_command_name(commands[: index + 1])
                yield self._time_action(name, action, command)
            elif not command.startswith("?"):
                self._errors.append("it is not available")
            if self._errors:
                raise RuntimeError(f"{command!r} in {line!r} failed: {self._errors.pop()}")

    def _time_action(self, name: str, action: _Action, command: str) -> CommandTiming:
        loop, timer = QEventLoop(), QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        ticks = [(time.perf_counter(), time.process_time())]
        idle_tick_count, has_job = 0, False

        def record_tick() -> None:
            nonlocal idle_tick_count, has_job
            ticks.append((time.perf_counter(), time.process_time()))
            has_job |= bool(self._app_state.jobs.listed_jobs)
            is_busy = self._is_busy(command, ticks[-1][0] - ticks[0][0])
            idle_tick_count = 0 if is_busy else idle_tick_count + 1
            if idle_tick_count == _SETTLE_TICK_COUNT:
                loop.quit()

        timer.timeout.connect(record_tick)
        QTimer.singleShot(0, action)
        timer.start()
        loop.exec()
        timer.stop()
        stall, cpu_stall = np.diff(ticks, axis=0).max(axis=0)
        return CommandTiming(name, ticks[-1][0] - ticks[0][0], stall, cpu_stall, has_job)

    def _is_busy(self, command: str, elapsed_seconds: float) -> bool:
        jobs = self._app_state.jobs
        if command.endswith("&"):
            return elapsed_seconds < _BACKGROUND_SECONDS
        if command.endswith("Cancel"):
            return bool(jobs.listed_jobs)
        if jobs.active_jobs.keys() - (set() if command == "wait" else {TUNING_JOB}):
            return True
        return any(
            timer.isActive() and timer.interval() <= _MAX_DEBOUNCE_MS
            for timer in self._window.findChildren(QTimer)
        )

    def _find_action(self, command: str) -> _Action | None:
        modeless_dialog = next(iter(_list_visible(self._window, QDialog)), None)
        dialog = QApplication.activeModalWidget() or modeless_dialog
        scope = dialog or self._window
        if command == "wait":
            return lambda: None
        if command in ("OK", "Esc"):
            if not isinstance(dialog, QDialog):
                return None
            return _find_accept_action(dialog) if command == "OK" else dialog.reject
        if command.startswith("drop "):
            path = get_projects_directory() / command.removeprefix("drop ")
            return partial(self._window.open_dropped_files, [path])
        if command.startswith("@"):
            day_index, clock_time = command[1:].split()
            selection = self._app_state.selection
            start = datetime.fromisoformat(f"{selection.week} {clock_time}")
            return partial(selection.navigate_to_time, start + timedelta(int(day_index)))
        if "=" in command:
            return _find_input_action(scope, *command.split("=", 1))
        if "#" in command:
            return _find_selection_action(scope, *command.split("#"))
        return next(_iterate_labelled_actions(scope, command), None)


def _format_command_name(commands: list[str]) -> str:
    """Return the last commands, without their markers and directories."""
    return re.sub(r"[?…]| &|(?<=drop ).*?(?=[^/]*\.csv)", "", " > ".join(commands[-3:]))


def _list_visible[T: QWidget](scope: QWidget, widget_class: type[T]) -> list[T]:
    return [w for w in scope.findChildren(widget_class) if w.isVisible() and w.isEnabled()]


def _find_accept_action(dialog: QDialog) -> _Action | None:
    boxes = dialog.findChildren(QDialogButtonBox)
    ok_button = boxes[0].button(QDialogButtonBox.StandardButton.Ok) if boxes else None
    return None if ok_button and not ok_button.isEnabled() else dialog.accept


def _iterate_labelled_actions(scope: QWidget, label: str) -> Iterator[_Action]:
    """Yield exact matches before prefixes; within each, tabs, then buttons, then actions."""
    candidates: list[tuple[str, _Action]] = [
        (bar.tabText(index), partial(bar.setCurrentIndex, index))
        for bar in sorted(_list_visible(scope, QTabBar), key=lambda bar: -bar.count())
        for index in range(bar.count())
    ]
    candidates += [
        (button.text(), button.click) for button in _list_visible(scope, QAbstractButton)
    ]
    for action in scope.findChildren(QAction):
        if action.isEnabled():
            menu = action.menu()
            trigger = menu.aboutToShow.emit if isinstance(menu, QMenu) else action.trigger
            candidates.append((action.text(), trigger))
    for matches in (str.__eq__, str.startswith):
        yield from (run for text, run in candidates if matches(text.replace("&", ""), label))


def _find_input_action(scope: QWidget, name: str, value: str) -> _Action | None:
    for box in _list_visible(scope, QComboBox):
        if box.accessibleName().startswith(name):
            is_index = value.startswith("#")
            index = int(value[1:]) if is_index else box.findText(value, Qt.MatchFlag.MatchContains)
            return partial(_choose_item, box, index) if 0 <= index < box.count() else None
    for spin_box in _list_visible(scope, QSpinBox):
        if spin_box.accessibleName() == name:
            return partial(spin_box.setValue, int(value))
    for line_edit in _list_visible(scope, QLineEdit):
        if name in (line_edit.accessibleName(), line_edit.objectName()):
            return partial(line_edit.setText, value)
    return None


def _choose_item(box: QComboBox, index: int) -> None:
    box.setCurrentIndex(index)
    box.activated.emit(index)


def _find_selection_action(scope: QWidget, name: str, rows: str) -> _Action | None:
    row_indices = list(map(int, rows.split(",")))
    for view in _list_visible(scope, QAbstractItemView):
        if view.accessibleName().startswith(name) and max(row_indices) < view.model().rowCount():
            return partial(_select_rows, view, row_indices)
    return None


def _select_rows(view: QAbstractItemView, row_indices: list[int]) -> None:
    flags = QItemSelectionModel.SelectionFlag
    view.clearSelection()
    for row_index in row_indices:
        index = view.model().index(row_index, 0)
        view.selectionModel().setCurrentIndex(index, flags.Select | flags.Rows)
