"""A plot of forecast and actual ratings by week or by hour."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt

from daypart.core.forecast.evaluation.metrics import DAYPART_MODEL, SLOT_AVERAGE_MODEL
from daypart.ui.widgets import theme
from daypart.ui.widgets.plot import ThemedPlot

_TICK_WIDTH = 60


class AccuracyPlot(ThemedPlot):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._tick_labels: Mapping[float, str] = {}
        self.getViewBox().sigResized.connect(self._update_ticks)
        self.setMinimumSize(220, 130)

    def plot_means(self, means: pd.DataFrame, tick_labels: Mapping[float, str], unit: str) -> None:
        """Plot `means`, which has an integer index. Lines are broken at gaps in the index."""
        self.clear()
        self.label_axes(left=unit)
        self._tick_labels = tick_labels
        self._update_ticks()
        if means.empty:
            return
        colours, positions = theme.get_current_theme(), means.index.to_numpy(float)
        is_connected = np.append(np.diff(positions) == 1, False)
        if "low" in means:
            fill = theme.blend_colours(colours.base, colours.accent, 0.22)
            bounds = {"y0": means["low"].to_numpy(), "y1": means["high"].to_numpy()}
            self.addItem(
                pg.BarGraphItem(x=positions, width=0.3, brush=fill, pen=pg.mkPen(None), **bounds)
            )
        for column, colour, dashed in (
            (SLOT_AVERAGE_MODEL, colours.warning, True),
            (DAYPART_MODEL, colours.accent, False),
            ("rating", colours.text, False),
        ):
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            self.plot(
                positions,
                means[column].to_numpy(),
                connect=is_connected,
                pen=pg.mkPen(colour, width=1.2 if dashed else 2, style=style),
                symbol="o",
                symbolSize=3 if dashed else 5,
                symbolBrush=colour,
                symbolPen=None,
            )
        values = means.to_numpy()
        self.setXRange(positions.min() - 0.6, positions.max() + 0.6, padding=0)
        self.setYRange(values.min() if "low" in means else 0, values.max(), padding=0.06)

    def _update_ticks(self) -> None:
        span = max(self._tick_labels, default=0) - min(self._tick_labels, default=0) + 1
        tick_step = int(span * _TICK_WIDTH / max(self.getViewBox().width(), 1)) + 1
        first = min(self._tick_labels, default=0)
        ticks = [
            (position, text)
            for position, text in self._tick_labels.items()
            if (position - first) % tick_step == 0
        ]
        self.getAxis("bottom").setTicks([ticks])


def format_legend_html() -> str:
    """Return the legend as rich text. It contains no user input, so nothing is escaped."""
    colours = theme.get_current_theme()
    entries = (
        (colours.text, "━", "Actual"),
        (colours.accent, "━", "Projected"),
        (theme.blend_colours(colours.base, colours.accent, 0.3).name(), "█", "80% range"),
        (colours.warning, "- -", "Slot average"),
    )
    return "&emsp;".join(
        f"<b style='color:{colour}'>{symbol}</b>&nbsp;{name}" for colour, symbol, name in entries
    )
