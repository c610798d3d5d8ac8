"""A pyqtgraph plot widget styled by the current theme."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent

from daypart.ui.widgets import theme

pg.setConfigOptions(antialias=True)


class ThemedPlot(pg.PlotWidget):  # type: ignore[misc]
    """The background and axes follow the theme. Owners redraw the curves on `Topic.THEME`."""

    def __init__(
        self, accessible_name: str, bottom: str = "", left: str = "", **options: Any
    ) -> None:
        """`bottom` and `left` are the axis labels."""
        super().__init__(enableMenu=False, **options)
        self.setAccessibleName(accessible_name)
        self.setMouseEnabled(x=False, y=False)
        self.hideButtons()
        self.showGrid(x=False, y=True, alpha=0.15)
        self.label_axes(bottom, left)
        self._apply_theme()

    def label_axes(self, bottom: str = "", left: str = "") -> None:
        for side, text in (("bottom", bottom), ("left", left)):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(html.escape(text) or None)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.__dict__.get("plotItem"):
            self._apply_theme()

    def _apply_theme(self) -> None:
        colours = theme.get_current_theme()
        self.setBackground(colours.base)
        for side in ("bottom", "left"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)
