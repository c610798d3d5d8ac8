"""The menu bar, and the actions that it shares with the tool bar."""

__lazy_modules__ = [
    "daypart.ui.catalogue.genre_dialog",
    "daypart.ui.catalogue.title_review_dialog",
    "daypart.ui.importing.actions",
    "daypart.ui.planning.actions",
    "daypart.ui.exporting.actions",
    "daypart.ui.exporting.report_dialog",
    "daypart.ui.scenarios.archived_edits_dialog",
    "daypart.ui.shell.backup_dialog",
    "daypart.ui.shell.calendar_dialog",
    "daypart.ui.shell.channel_dialog",
    "daypart.ui.shell.manual_dialog",
]

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu

from daypart.core.storage.app_directories import get_log_path
from daypart.ui.catalogue.genre_dialog import open_genre_dialog
from daypart.ui.catalogue.title_review_dialog import open_title_review
from daypart.ui.exporting.actions import (
    open_export_dialog,
    open_print_preview,
    open_publish_dialog,
    open_versions_dialog,
)
from daypart.ui.exporting.report_dialog import open_report_dialog
from daypart.ui.importing.actions import import_files, start_redraft
from daypart.ui.planning.actions import open_planning_options, open_rules_dialog
from daypart.ui.scenarios.archived_edits_dialog import open_archived_edits_dialog
from daypart.ui.shell import project_actions
from daypart.ui.shell.backup_dialog import open_backup_dialog
from daypart.ui.shell.calendar_dialog import CalendarDialog
from daypart.ui.shell.channel_dialog import open_channel_dialog
from daypart.ui.shell.manual_dialog import show_about, show_manual
from daypart.ui.shell.tabs import TABS
from daypart.ui.state.settings import get_settings, list_recent_projects
from daypart.ui.widgets.controls import create_action, escape_mnemonics

if TYPE_CHECKING:
    from daypart.ui.shell.main_window import MainWindow

Key = QKeySequence.StandardKey


class MainMenus:
    def __init__(self, window: MainWindow) -> None:
        self._window, app_state = window, window.app_state
        bind_action = partial(create_action, window)
        self.import_action = bind_action(
            "&Import…", lambda: import_files(app_state, window), "Ctrl+I", "tray-arrow-down"
        )
        self.tune_action = bind_action(
            "&Tune", app_state.forecaster_controller.start_tuning, "Ctrl+T", "tune-variant"
        )
        self.plan_action = bind_action("&Plan", window.start_planning, "F5", "auto-fix")
        self.export_action = bind_action(
            "&Export…", lambda: open_export_dialog(app_state, window), "Ctrl+E", "tray-arrow-up"
        )
        self.publish_action = bind_action(
            "Pub&lish…", lambda: open_publish_dialog(app_state, window), "Ctrl+Shift+P", "send"
        )
        self.versions_action = bind_action(
            "&Versions and Amendments…", lambda: open_versions_dialog(app_state, window)
        )
        self.redraft_action = bind_action(
            "Redraft Published &Weeks", lambda: start_redraft(app_state)
        )
        self.workflow_actions = [
            self.import_action,
            self.tune_action,
            self.plan_action,
            self.export_action,
            self.publish_action,
        ]
        for workflow_action, description in zip(
            self.workflow_actions,
            (
                "Add ratings, a schedule or a catalogue",
                "Fit the model to the channel's history",
                "Propose a better week, or on the Season tab a better season",
                "Write the week to Excel, PDF, CSV or XMLTV",
                "Send weeks out as a numbered version, and track what changes afterwards",
            ),
            strict=True,
        ):
            workflow_action.setIconText(workflow_action.text().replace("&", "").strip("…"))
            workflow_action.setToolTip(f"{description} ({workflow_action.shortcut().toString()})")
        self.undo_action = bind_action("&Undo", self._undo_edit, Key.Undo, "undo")
        self.redo_action = bind_action("&Redo", app_state.redo_edit, Key.Redo, "redo")
        self.redo_action.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        app_state.changed.connect(self._update_actions)
        self._update_actions()

    def populate_menu_bar(self) -> None:
        window, app_state = self._window, self._window.app_state
        bind_action = partial(create_action, window)
        window.tool_bar.unpublished_action.triggered.connect(self.versions_action.trigger)
        window.import_changes.redraft_requested.connect(self.redraft_action.trigger)
        recent_menu = QMenu("Open &Recent", window)
        recent_menu.aboutToShow.connect(partial(self._populate_recent_menu, recent_menu))
        self._add_menu(
            "&File",
            bind_action(
                "&New Project…",
                lambda: project_actions.prompt_new_project(app_state, window),
                Key.New,
            ),
            bind_action(
                "&Open Project…",
                lambda: project_actions.prompt_open_project(app_state, window),
                Key.Open,
            ),
            recent_menu.menuAction(),
            bind_action("Open &Demo Channel", lambda: project_actions.open_demo(app_state)),
            bind_action(
                "&Save",
                lambda: app_state.show_status("Saved. Every edit is saved as you make it."),
                Key.Save,
            ),
            bind_action(
                "Save &As…",
                lambda: project_actions.prompt_save_as(app_state, window),
                "Ctrl+Shift+S",
            ),
            bind_action("Restore &Backup…", lambda: open_backup_dialog(app_state, window)),
            None,
            self.import_action,
            self.export_action,
            self.publish_action,
            self.versions_action,
            self.redraft_action,
            bind_action(
                "Ratings Repor&t…", lambda: open_report_dialog(app_state, window), "Ctrl+Shift+E"
            ),
            bind_action(
                "&Print…", lambda: open_print_preview(app_state, window), Key.Print, "printer"
            ),
            None,
            bind_action("&Quit", window.close, "Ctrl+Q"),
        )
        self._add_menu(
            "&Edit",
            self.undo_action,
            self.redo_action,
            None,
            *window.grid.pane.edit_actions.edit_menu_actions,
            None,
            bind_action("Give Genres…", lambda: open_genre_dialog(app_state, window)),
            bind_action("Review &Titles…", lambda: open_title_review(app_state, window)),
            bind_action("Archi&ved Edits…", lambda: open_archived_edits_dialog(app_state, window)),
        )
        self._add_menu("&Schedule", *window.grid.pane.edit_actions.schedule_menu_actions)
        tab_actions = [
            bind_action(name, partial(window.tabs.show_page, name), f"Alt+{number}")
            for number, name in enumerate(TABS, 1)
        ]
        week_actions = window.tool_bar.previous_week_action, window.tool_bar.next_week_action
        self._add_menu(
            "&View",
            *tab_actions,
            None,
            *week_actions,
            window.tool_bar.date_picker.open_action,
            None,
            *window.grid.get_view_actions(),
            window.proposal_dock.toggleViewAction(),
            None,
            self._create_theme_menu().menuAction(),
        )
        self._add_menu(
            "&Channel",
            self.tune_action,
            self.plan_action,
            bind_action(
                "Plan &With Options…", lambda: open_planning_options(app_state, window), "Shift+F5"
            ),
            None,
            *window.tool_bar.scenario_selector.scenario_actions,
            None,
            bind_action("R&ules…", lambda: open_rules_dialog(app_state, window), "Ctrl+Shift+R"),
            bind_action("&Holidays and Periods…", lambda: CalendarDialog(app_state, window)),
            bind_action("&Settings…", lambda: open_channel_dialog(app_state, window), "Ctrl+,"),
            window.tool_bar.remove_channel_action,
        )
        self._add_menu(
            "&Help",
            bind_action("&Manual", lambda: show_manual(app_state, window), "F1"),
            bind_action(
                "Show &Log", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(get_log_path()))
            ),
            bind_action("&About Daypart", lambda: show_about(app_state, window)),
        )

    def _add_menu(self, title: str, *actions: QAction | None) -> None:
        menu = self._window.menuBar().addMenu(title)
        for menu_action in actions:
            menu.addAction(menu_action) if menu_action else menu.addSeparator()

    def _undo_edit(self) -> None:
        """Undo, and replace any status message about the edit."""
        app_state = self._window.app_state
        project, label = app_state.project, app_state.workspace.undo_label
        app_state.undo_edit()
        if app_state.project is not project:
            app_state.show_status(f"Undone: {label}")

    def _update_actions(self) -> None:
        workspace = self._window.app_state.workspace
        self.redraft_action.setEnabled(workspace.project.has_published_days)
        for menu_action, verb, edit_label in (
            (self.undo_action, "&Undo", workspace.undo_label),
            (self.redo_action, "&Redo", workspace.redo_label),
        ):
            menu_action.setEnabled(bool(edit_label))
            menu_action.setText(f"{verb} {escape_mnemonics(edit_label)}".strip())

    def _populate_recent_menu(self, menu: QMenu) -> None:
        menu.clear()
        for path in list_recent_projects():
            open_recent = partial(project_actions.open_project, self._window.app_state, path)
            menu.addAction(create_action(menu, escape_mnemonics(str(path)), open_recent))

    def _create_theme_menu(self) -> QMenu:
        menu = QMenu("&Theme", self._window)
        group = QActionGroup(menu)
        for name in ("System", "Light", "Dark"):
            theme_action = group.addAction(
                create_action(menu, name, partial(self._window.set_theme, name))
            )
            theme_action.setCheckable(True)
            theme_action.setChecked(name == get_settings().value("theme", "System"))
        menu.addActions(group.actions())
        return menu
