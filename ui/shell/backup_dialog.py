"""File ▸ Restore Backup: the list of backups, and restoring the selected one."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from daypart.core.project.project import Project
from daypart.core.project.value_sharing import share_equal_values
from daypart.core.storage.app_directories import build_project_path, get_projects_directory
from daypart.core.storage.backups import list_backups, load_backup
from daypart.core.workspace import Workspace
from daypart.ui.state.app_state import AppState
from daypart.ui.state.workspace_opening import start_opening_workspace
from daypart.ui.widgets.controls import create_button_box, create_label
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_COLUMNS = (
    TableColumn("Project", lambda backup: backup.project_name, stretch=True),
    TableColumn("Saved", lambda backup: backup.created, "{:%a %d %b %Y, %H:%M}".format),
    TableColumn("Occasion", lambda backup: backup.reason.capitalize()),
)


class BackupDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Restore Backup")
        self._app_state = app_state
        self._own_backups = list_backups(app_state.workspace.path)
        self._buttons = create_button_box(self, "Restore")
        self.effect_label = create_label(wrap=True, muted=True)
        self.table = SingleSelectionTable(
            "Backups", lambda backup: backup.path, self._update_effect, _COLUMNS
        )
        self.table.set_rows(list(dict.fromkeys([*self._own_backups, *list_backups()])))
        self.table.doubleClicked.connect(self.accept)
        layout = QVBoxLayout(self)
        for widget in (self.table, self.effect_label, self._buttons):
            layout.addWidget(widget)
        self.resize(600, 400)

    def accept(self) -> None:
        app_state, backup = self._app_state, self.table.current_row
        if backup in self._own_backups:
            # A new backup's rotation may delete `backup`, so a retry must not read it again.
            load_once = cache(partial(load_backup, backup))
            app_state.background_edits.submit_edit(
                "Restore Backup", partial(_load_own_backup, app_state.workspace, load_once)
            )
        else:
            path = build_project_path(get_projects_directory(), f"{backup.project_name} (restored)")
            start_opening_workspace(
                app_state,
                lambda: Workspace.create_file(path, load_backup(backup)),
                partial(app_state.show_status, f"The backup was restored as {path}"),
            )
        super().accept()

    def _update_effect(self) -> None:
        backup = self.table.current_row
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(backup is not None)
        if backup is None:
            text = "There are no backups yet. One is made before every import, and as you work."
        elif backup in self._own_backups:
            text = "The open project goes back to this state. You can undo that."
        else:
            text = "This backup opens as a new project. No existing file is changed."
        self.effect_label.setText(text)


def open_backup_dialog(app_state: AppState, parent: QWidget) -> None:
    BackupDialog(app_state, parent).open()


def _load_own_backup(
    workspace: Workspace, load_project: Callable[[], Project], current_project: Project
) -> Project:
    project = share_equal_values(load_project(), current_project)
    workspace.create_backup("before restore")
    return project
