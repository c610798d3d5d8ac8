"""A table of the totals of two scenarios and their difference."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from daypart.core.planning.revenue import has_prices
from daypart.core.project.project import Project
from daypart.core.services.scenario_comparison import ScenarioTotals
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label

_IMPROVEMENT_SIGN = {
    "rating": 1,
    "cost": -1,
    "revenue": 1,
    "profit": 1,
    "filled_minutes": 1,
    "problem_count": -1,
}
"""For each `ScenarioTotals` metric: 1 if higher is better, -1 if lower is."""


def format_amount(value: float, *, signed: bool = False) -> str:
    return "–" if value != value else f"{value:{'+' if signed else ''}z,.0f}"


def _format_hours(minutes: float, *, signed: bool = False) -> str:
    return f"{minutes / 60:{'+' if signed else ''}z,.1f}"


class TotalsTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.money_metrics: list[str] = []
        """The subset of "cost" and "revenue" for which the project has data."""
        self._row_labels = [create_label(), create_label(), create_label("Difference", bold=True)]
        self.cells: dict[str, list[QLabel]] = {}
        """Labels by metric: heading, first scenario, second scenario and difference."""
        self.note = create_label(wrap=True, muted=True, scale=0.9)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(22)
        grid.setColumnStretch(0, 1)
        for row, row_label in enumerate(self._row_labels, 1):
            row_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            row_label.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
            grid.addWidget(row_label, row, 0)
        for column, metric in enumerate(_IMPROVEMENT_SIGN, 1):
            self.cells[metric] = [
                create_label(muted=True),
                create_label(),
                create_label(),
                create_label(bold=True),
            ]
            for row, cell in enumerate(self.cells[metric]):
                grid.addWidget(cell, row, column, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(self.note, 4, 0, 1, -1)

    def show_totals(
        self, project: Project, names: Sequence[str], *scenario_totals: ScenarioTotals
    ) -> None:
        channel, colours = project.channel, theme.get_current_theme()
        has_costs = any(title.cost for title in project.catalogue.values())
        priced = has_prices(project.rules)
        self.money_metrics = ["cost"] * has_costs + ["revenue"] * priced
        # Use one more decimal: a few changed slots move a weekly mean by less than the channel's
        # precision.
        precise_channel = replace(channel, decimals=channel.decimals + 1)
        metric_formats: dict[str, tuple[str, Callable[..., str], bool]] = {
            "rating": (
                f"Projected rating {channel.unit}".strip(),
                precise_channel.format_rating,
                True,
            ),
            "cost": ("Cost", format_amount, has_costs),
            "revenue": ("Projected revenue", format_amount, priced),
            "profit": ("Projected profit", format_amount, has_costs and priced),
            "filled_minutes": ("Hours filled", _format_hours, True),
            "problem_count": ("Problems", format_amount, True),
        }
        for cell, name in zip(self._row_labels, names, strict=False):
            cell.setText(name)
        for metric, (heading, format_value, available) in metric_formats.items():
            first, second = (
                getattr(totals, metric) if available else math.nan for totals in scenario_totals
            )
            change = format_value(second - first, signed=True)
            cell_texts = heading, format_value(first), format_value(second), change
            for cell, cell_text in zip(self.cells[metric], cell_texts, strict=True):
                cell.setText(cell_text)
            change_colour = (
                colours.good if (second - first) * _IMPROVEMENT_SIGN[metric] > 0 else colours.bad
            )
            colour = change_colour if change.strip("+-–0.,") else colours.muted
            self.cells[metric][-1].setStyleSheet(f"color: {colour}")
        notes = (
            "Ratings are compared over the minutes that both scenarios fill.",
            "For cost, give titles a cost per run in the Catalogue tab." * (not has_costs),
            "For revenue, give the dayparts a price in the planning rules." * (not priced),
        )
        self.note.setText(" ".join(filter(None, notes)))
