"""Invariants of all tabs."""

from collections import Counter

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QHeaderView, QWidget

from daypart.core.project.project import Project
from daypart.ui.shell.tabs import TABS


class WindowRecorder(QObject):
    """Records the class name of every top-level window that is shown."""

    def __init__(self):
        super().__init__()
        self.class_names = []

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget) and watched.isWindow():
            self.class_names.append(type(watched).__name__)
        return False


@pytest.mark.parametrize("empty", [False, True])
def test_every_tab_opens_on_a_small_screen_without_a_stray_window(
    qapp, open_window, create_app_state, app_state, empty
):
    recorder = WindowRecorder()
    qapp.installEventFilter(recorder)
    window = open_window(create_app_state(Project()) if empty else app_state)
    for name in TABS:
        window.tabs.show_page(name)
        qapp.processEvents()
        assert (name, window.width(), window.height()) == (name, 1366, 740)
    qapp.removeEventFilter(recorder)
    assert recorder.class_names == ["MainWindow"]


def test_tab_shortcuts_do_not_conflict_with_window_shortcuts(window):
    for name in list(TABS)[1:]:
        tab_actions = set(window.tabs.show_page(name).findChildren(QAction))
        window_actions = {
            action
            for menu in window.menuBar().actions()
            for action in menu.menu().actions()
            if action.shortcutContext().name == "WindowShortcut"
        }
        shortcut_counts = Counter(
            key
            for actions in (tab_actions, window_actions)
            for key in {key.toString() for action in actions for key in action.shortcuts()}
        )
        assert [(name, key) for key, count in shortcut_counts.items() if key and count > 1] == []


def test_every_item_view_has_an_accessible_name(window):
    for name in TABS:
        window.tabs.show_page(name)
    unnamed_views = [
        f"{type(view).__name__} in {type(view.parent()).__name__}"
        for view in window.findChildren(QAbstractItemView)
        if not isinstance(view, QHeaderView)
        and not isinstance(view.parent().parent(), QComboBox)
        and not view.accessibleName()
    ]
    assert unnamed_views == []
