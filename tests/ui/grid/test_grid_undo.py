"""Any sequence of edits undoes to the exact start and redoes to the exact end."""

import random
from datetime import timedelta
from itertools import pairwise

import pytest
from evening_channel import create_evening_project
from history_builders import MONDAY
from PySide6.QtWidgets import QApplication, QDialog
from ui_driver import CTRL, NO_MODIFIER, SHIFT, activate_window, press_keys, type_text

from daypart.core.storage.project_file import open_project_copy

TYPED_TITLES = ["Orchard", "Comedy", "Harbour", "חדשות", "=1+1"]
KEY_SEQUENCES = [
    *("Del", "Ctrl+L", "Ctrl+J", "Ctrl+Shift+F", "Ctrl+Shift+X", "Ctrl+C Right Ctrl+V"),
    *("Ctrl+X Down Ctrl+V", "Ctrl+Down Return", "Ctrl+Up S Return", "Ctrl+Right C Return"),
    *("Ctrl+Shift+Down Down Return", "Alt+Up Return", "Shift+Right Shift+Down Ctrl+Left Return"),
]
ACTION_TEXTS = [
    "Strip",
    "Successor",
    "Spec",
    "Copy Day",
    "Copy Wee",
    "as Te",
    "Apply",
    "Regular",
    "Times",
]


def perform_random_edit(grid, rng):
    def choose_position():
        column_index = rng.choice(grid.view.model.editable_indices)
        return column_index, f"{rng.randint(18, 22)}:{rng.choice(['00', '20', '40', '57'])}"

    grid.pane.settings.update_settings(view=rng.choice(["week", "week", "timetable"]))
    if rng.random() < 0.2:
        grid.app_state.selection.show_week(MONDAY + timedelta(weeks=rng.randrange(5)))
    grid.click_cell(*choose_position())
    kind = rng.randrange(6)
    if kind == 0:
        grid.drag_and_drop(
            choose_position(), choose_position(), rng.choice([NO_MODIFIER, CTRL, SHIFT])
        )
    elif kind == 1:
        type_text(rng.choice(TYPED_TITLES))
        press_keys("Return")
    elif kind == 2:
        action_text = rng.choice(ACTION_TEXTS)
        next(a for a in grid.pane.edit_actions.actions if action_text in a.text()).trigger()
    else:
        grid.click_cell(*choose_position(), rng.choice([NO_MODIFIER, CTRL]))
        for key in rng.choice(KEY_SEQUENCES).split():
            press_keys(key)
    accept_open_prompts(grid, rng)


def accept_open_prompts(grid, rng):
    """Accept any menu or dialog that the edit opened."""
    if QApplication.activePopupWidget():
        press_keys(rng.choice("RP"))
    for form in grid.pane.findChildren(QDialog):
        if form.isVisible():
            activate_window(form)
            type_text("Match" * ("Special" in form.windowTitle()))
            form.accept()
            form.close()
    if popup := QApplication.activePopupWidget():
        popup.close()
    activate_window(grid.pane)
    grid.view.setFocus()


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_undo_to_the_start_and_redo_to_the_end(open_grid, seed):
    grid, rng = open_grid(create_evening_project()), random.Random(seed)
    app_state = grid.app_state
    states = [app_state.project]

    def record_state(topics):
        if app_state.project is not states[-1]:
            states.append(app_state.project)

    app_state.changed.connect(record_state)
    for _ in range(40):
        perform_random_edit(grid, rng)
    app_state.changed.disconnect(record_state)
    assert len(states) > 12
    for before, after in pairwise(states):
        airings = after.plan.airings
        assert all(previous.end <= following.start for previous, following in pairwise(airings))
        assert len({airing.id for airing in airings}) == len(airings)
        locks = {(a.id, a.start, a.minutes) for a in before.plan.airings if a.locked and not a.live}
        assert locks <= {(a.id, a.start, a.minutes) for a in airings}

    for state in reversed(states[:-1]):
        assert grid.undo_name
        app_state.undo_edit()
        assert app_state.project == state
    assert not grid.undo_name
    assert read_saved_project(app_state) == states[0]
    for state in states[1:]:
        app_state.redo_edit()
        assert app_state.project == state
    assert read_saved_project(app_state) == states[-1]


def read_saved_project(app_state):
    with open_project_copy(app_state.workspace.path) as file:
        return file.load_project()
