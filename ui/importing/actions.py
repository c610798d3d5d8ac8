"""The entry points for importing files, and for applying imported ratings to published weeks."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from daypart.core.importing.formats.format_detection import IMPORT_SUFFIXES
from daypart.core.project.baseline import redraft_published_weeks
from daypart.core.project.project import Project
from daypart.core.project.publishing import find_unpublished_changes
from daypart.core.storage.app_directories import get_projects_directory
from daypart.core.text import format_count
from daypart.ui.importing.background_edit import ImportEdit
from daypart.ui.importing.dialog import ImportDialog
from daypart.ui.state.app_state import AppState
from daypart.ui.state.settings import get_settings

_DIRECTORY_SETTING = "import/folder"
_FILE_FILTER = (
    f"Workbooks, CSV and XMLTV ({' '.join(f'*{one}' for one in IMPORT_SUFFIXES)});;All files (*)"
)


def import_files(
    app_state: AppState,
    parent: QWidget,
    paths: Sequence[Path] | None = None,
    *,
    on_offer: bool = False,
) -> ImportDialog | None:
    """Open the import dialog on `paths`, or prompt for files if it is None.

    With `on_offer`, read them as catalogues of acquisition candidates.
    """
    if paths is None:
        app_state.jobs.prestart_worker()
        directory = str(get_settings().value(_DIRECTORY_SETTING, str(get_projects_directory())))
        paths = list(
            map(Path, QFileDialog.getOpenFileNames(parent, "Import", directory, _FILE_FILTER)[0])
        )
    if not paths:
        return None
    get_settings().setValue(_DIRECTORY_SETTING, str(paths[0].parent))
    dialog = ImportDialog(app_state, parent, paths, on_offer=on_offer)
    dialog.open()
    return dialog


def start_redraft(app_state: AppState) -> None:
    def report_changes(before: Project, after: Project) -> None:
        changes = format_count(len(find_unpublished_changes(after).changes), "change")
        app_state.show_status(
            f"Redrafted: {changes} to publish. Undo brings the published weeks back."
        )

    ImportEdit(
        app_state,
        "Redrafting",
        "Redraft Published Weeks",
        redraft_published_weeks,
        on_done=report_changes,
    ).start_jobs()
