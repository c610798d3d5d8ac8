"""The grid's display settings. They are stored in QSettings, not in the project."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from daypart.ui.state.settings import get_settings

WEEK_VIEW, TIMETABLE_VIEW, COMPETITORS_VIEW = "week", "timetable", "versus"
ZOOM_LEVELS = (14, 20, 28, 36, 48, 64, 90, 130, 190, 280)
"""Pixels per hour."""


@dataclass(frozen=True, slots=True)
class GridSettings:
    view: str = WEEK_VIEW
    step: int = 0
    """Snap step in minutes. 0 uses the channel's step."""
    zoom: int = 48
    by_rating: bool = False
    overlap: str = "ask"
    competitor: str = ""
    """Name of the competitor to show beside each editable column, or empty for none."""


class GridSettingsStore(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        store = get_settings()
        saved_values: dict[str, Any] = {
            name: store.value(_get_key(name), default, type(default))
            for name, default in asdict(GridSettings()).items()
        }
        self.current = GridSettings(**saved_values)

    def update_settings(self, **changes: Any) -> None:
        self.current = replace(self.current, **changes)
        for name, value in changes.items():
            get_settings().setValue(_get_key(name), value)
        self.changed.emit()

    def step_zoom(self, direction: int) -> None:
        """Go to the next zoom level in (`direction` 1) or out (-1), if there is one."""
        next_levels = [
            zoom for zoom in ZOOM_LEVELS[::direction] if (zoom - self.current.zoom) * direction > 0
        ]
        if next_levels:
            self.update_settings(zoom=next_levels[0])


def _get_key(field_name: str) -> str:
    """Return the QSettings key under which a field of `GridSettings` is stored."""
    return "grid/rival" if field_name == "competitor" else f"grid/{field_name}"
