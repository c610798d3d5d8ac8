"""Keys that Qt or the keyboard treats differently on macOS."""

import sys

import pytest
import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget
from ui_driver import activate_window, press_keys

from daypart.ui.widgets.controls import create_action
from daypart.ui.widgets.item_view_keys import ItemViewKeyFilter, install_item_view_keys


class KeyIgnoringList(QListWidget):
    def keyPressEvent(self, event):
        event.ignore()


@pytest.fixture
def view(qtbot, qapp, monkeypatch):
    if needs_filter := sys.platform != "darwin":
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "darwin")
            install_item_view_keys(qapp)
    qtbot.addWidget(view := KeyIgnoringList())
    view.addItems(["News", "Film"])
    view.setCurrentRow(1)
    view.show()
    activate_window(view)
    view.setFocus()
    yield view
    if needs_filter:
        shiboken6.delete(qapp.findChild(ItemViewKeyFilter))


def test_enter_activates_a_row_and_f2_edits_an_editable_one(view):
    activated_titles = []
    view.itemActivated.connect(lambda item: activated_titles.append(item.text()))
    press_keys("F2", "Return")
    assert (activated_titles, view.state()) == (["Film"], view.State.NoState)
    view.item(1).setFlags(view.item(1).flags() | Qt.ItemFlag.ItemIsEditable)
    press_keys("Return", "F2")
    assert (activated_titles, view.state()) == (["Film"], view.State.EditingState)


def test_backspace_triggers_a_delete_action(view):
    calls = []
    view.addAction(create_action(view, "Remove", lambda: calls.append(1), "Del"))
    press_keys("Backspace", "Del")
    assert len(calls) == 2
