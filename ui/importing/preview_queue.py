"""Previews the files of one import in the background, one at a time."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.preview import ImportPreview, preview_file
from daypart.ui.state.app_state import AppState

_PREVIEW_JOB = "Reading"


class PreviewQueue(QObject):
    changed = Signal()

    def __init__(
        self,
        app_state: AppState,
        parent: QObject,
        paths: Sequence[Path],
        requested_layout: FileLayout | None,
    ) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self.paths = list(dict.fromkeys(paths))
        self.previews: dict[Path, ImportPreview] = {}
        self._pending_layouts = dict.fromkeys(self.paths, requested_layout)
        self._corrected_paths: set[Path] = set()
        self._current_path: Path | None = None
        self._schedule_next()

    def is_pending(self, path: Path | None = None) -> bool:
        """Return whether `path`, or any file if it is None, is queued or being read."""
        pending_paths = {*self._pending_layouts, self._current_path} - {None}
        return path in pending_paths if path else bool(pending_paths)

    @property
    def ready_previews(self) -> list[ImportPreview]:
        previews = map(self.previews.get, self.paths)
        return [preview for preview in previews if preview and preview.payload]

    def set_layout(self, path: Path, layout: FileLayout) -> None:
        """Apply `layout` to `path` and to uncorrected files with the same signature."""
        self._corrected_paths.add(path)
        signature = self.previews[path].signature
        matching_layouts = {
            other_path: layout.clear_file_specific_fields()
            for other_path, preview in self.previews.items()
            if signature
            and preview.signature == signature
            and other_path not in self._corrected_paths
        }
        # The first operand puts `path` at the front of the queue; the last sets its layout.
        self._pending_layouts = (
            {path: layout} | self._pending_layouts | matching_layouts | {path: layout}
        )
        if self._current_path == path:
            self._app_state.jobs.discard_job(_PREVIEW_JOB)
        self._schedule_next()
        self.changed.emit()

    def cancel_all(self) -> None:
        self._pending_layouts.clear()
        self._app_state.jobs.discard_job(_PREVIEW_JOB)

    def _schedule_next(self) -> None:
        QTimer.singleShot(0, self, self._start_next)

    def _start_next(self) -> None:
        if self._current_path is None and self._pending_layouts:
            path = self._current_path = next(iter(self._pending_layouts))
            requested_layout = self._pending_layouts.pop(path)
            self._app_state.jobs.start_job(
                _PREVIEW_JOB,
                preview_file,
                path,
                self._app_state.project,
                requested_layout,
                on_done=partial(self.previews.__setitem__, path),
                on_end=partial(self._on_job_ended, path, requested_layout or FileLayout()),
            )
        self.changed.emit()

    def _on_job_ended(self, path: Path, requested_layout: FileLayout) -> None:
        # A failed job delivers no result, so replace the old preview to keep it from being
        # imported.
        if path not in self._pending_layouts:
            self.previews[path] = ImportPreview(
                path, requested_layout, requested_layout, error_message=f"{path.name} was not read."
            )
        self._current_path = None
        self._schedule_next()
