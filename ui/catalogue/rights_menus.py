"""The Catalogue tab's menus for reruns, licences and holds, which act on the selected titles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.project.licence_edits import (
    allow_reruns,
    list_rerun_candidates,
    release_hold,
    set_hold,
)
from daypart.core.schedule.catalogue import Title
from daypart.core.text import format_count
from daypart.ui.catalogue.licence_dialogs import open_add_licence_dialog, open_change_terms_dialog
from daypart.ui.catalogue.title_dialogs import format_title_names
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.form_dialog import FormDialog


class RightsMenus(QObject):
    def __init__(
        self, app_state: AppState, parent: QWidget, get_titles: Callable[[], list[Title]]
    ) -> None:
        """`get_titles` returns the selected titles."""
        super().__init__(parent)
        self._app_state, self._parent, self._get_titles = app_state, parent, get_titles
        self.reruns_menu = menu = QMenu("Allow Reruns", parent)
        self._allow_action = menu.addAction("Of the Selected Titles", self.allow_selected_reruns)
        self._allow_all_action = menu.addAction("", self._allow_all_reruns)
        menu.addSeparator()
        self._withdraw_action = menu.addAction("Withdraw for the Selected Titles", self._withdraw)
        menu.aboutToShow.connect(self._update_reruns_menu)
        self.licences_menu = menu = QMenu("Licences", parent)
        menu.addAction("Add Licence…", partial(self._open_dialog, open_add_licence_dialog))
        self._change_action = menu.addAction(
            "Change Terms…", partial(self._open_dialog, open_change_terms_dialog)
        )
        menu.addSeparator()
        menu.addAction("Put on Hold…", self._open_hold_dialog)
        self._release_action = menu.addAction("Release Hold", self.release_selected_holds)
        menu.aboutToShow.connect(self._update_licences_menu)

    def allow_selected_reruns(self) -> None:
        titles = self._get_titles()
        project = allow_reruns(self._app_state.project, [title.name for title in titles])
        self._app_state.apply_edit(f"Allow reruns of {format_title_names(titles)}", project)

    def release_selected_holds(self) -> None:
        titles = self._get_titles()
        project = release_hold(self._app_state.project, [title.name for title in titles])
        self._app_state.apply_edit(f"Release {format_title_names(titles)}", project)

    def _update_reruns_menu(self) -> None:
        titles, count = self._get_titles(), len(list_rerun_candidates(self._app_state.project))
        self._allow_action.setEnabled(any(not title.allows_reruns for title in titles))
        self._withdraw_action.setEnabled(any(title.allows_reruns for title in titles))
        self._allow_all_action.setEnabled(count > 0)
        self._allow_all_action.setText(
            f"Of the Whole History, Except News and Events ({format_count(count, 'title')})"
        )

    def _update_licences_menu(self) -> None:
        self._change_action.setEnabled(any(title.licences for title in self._get_titles()))
        self._release_action.setEnabled(any(title.hold for title in self._get_titles()))

    def _allow_all_reruns(self) -> None:
        self._app_state.background_edits.submit_edit("Allow Reruns", allow_reruns)

    def _withdraw(self) -> None:
        titles = self._get_titles()
        names = [title.name for title in titles]
        project = edit_titles(self._app_state.project, names, {"allows_reruns": False})
        self._app_state.apply_edit(f"Withdraw reruns of {format_title_names(titles)}", project)

    def _open_dialog(self, open_dialog: Callable[[AppState, QWidget, list[Title]], None]) -> None:
        open_dialog(self._app_state, self._parent, self._get_titles())

    def _open_hold_dialog(self) -> None:
        titles = self._get_titles()
        subject = format_title_names(titles)
        description = f"\u2068{subject}\u2069 will not be proposed, and is flagged where planned."
        form = FormDialog(self._parent, "Put on Hold", description)
        reason_input = QLineEdit(placeholderText="the contract is in dispute")
        form.form_layout.addRow("&Reason", reason_input)

        def submit_hold() -> None:
            if not (reason := reason_input.text().strip()):
                raise DaypartError("A hold needs a reason.")
            project = set_hold(self._app_state.project, [title.name for title in titles], reason)
            self._app_state.apply_edit(f"Put {subject} on hold", project)

        form.open_form("Put on Hold", submit_hold)
