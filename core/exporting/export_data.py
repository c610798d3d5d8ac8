"""The input to every export writer: the exported weeks with their forecasts."""

from collections.abc import Collection
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.exporting.csv_encoding import CsvStyle
from daypart.core.exporting.workbook.sheet_choice import ALL_SHEETS
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.planning.proposal import Proposal
from daypart.core.project.project import Project
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.edits.launches import find_launch_ids
from daypart.core.schedule.seasons import is_run_finale
from daypart.core.schedule.timetable import format_weekday
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.text import format_count, format_date

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster

UNTUNED_MESSAGE = "The channel has not been tuned, so there are no projected ratings."

_FORECAST_COLUMNS = ["projected", "low", "high", "share", "demand", "supply", "break_factor"]


class ExportData:
    """`week_count` weeks of the current plan, starting at `week`. Empty weeks are omitted.

    `proposal` is the proposal that produced the plan, for the workbook's Changes sheet. `sheets`
    holds keys of `OPTIONAL_SHEETS`.
    """

    def __init__(
        self,
        project: Project,
        forecaster: Forecaster | None,
        week: date,
        week_count: int = 1,
        proposal: Proposal | None = None,
        *,
        csv_style: CsvStyle = "spreadsheet",
        sheets: Collection[str] = ALL_SHEETS,
    ) -> None:
        self.csv_style, self.sheets = csv_style, sheets
        self.project, self.forecaster, self.proposal = project, forecaster, proposal
        self.channel, self.clock = project.channel, project.channel.clock
        forecasts = (
            create_week_forecast(project, forecaster, week + timedelta(weeks=n))
            for n in range(week_count)
        )
        self.week_forecasts = [forecast for forecast in forecasts if forecast.airings]
        self.airings = [airing for forecast in self.week_forecasts for airing in forecast.airings]
        if not self.airings:
            first_day = format_date(self.clock.get_week_start(week))
            raise DaypartError(
                f"Nothing is scheduled in the week of {first_day}, so there is nothing to send."
            )

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per airing, including open slots.

        Forecast columns are NaN without a forecaster.
        """
        table = build_schedule_table(self.airings, self.channel.name, self.project.catalogue)
        projections = [
            forecast.projection[_FORECAST_COLUMNS]
            for forecast in self.week_forecasts
            if forecast.projection is not None
        ]
        table[_FORECAST_COLUMNS] = pd.concat(projections).to_numpy() if projections else np.nan
        estimates = (f.estimated_schedule.estimated_table["estimate"] for f in self.week_forecasts)
        return table.assign(
            estimate=np.concatenate(list(estimates)),
            id=[airing.id for airing in self.airings],
            live=[airing.live for airing in self.airings],
            locked=[airing.locked for airing in self.airings],
        )

    @cached_property
    def projected_by_id(self) -> dict[int, float]:
        """Projected rating by airing id, for the airings that have one."""
        rated = self.table.dropna(subset="projected")
        return dict(zip(rated["id"], rated["projected"], strict=True))

    @cached_property
    def milestones(self) -> dict[int, str]:
        """`Launch` or `Finale` by airing id. A repeat slot has neither."""
        catalogue, launch_ids = self.project.catalogue, find_launch_ids(self.project.plan)
        return {
            airing.id: "Launch" if airing.id in launch_ids else "Finale"
            for airing in self.airings
            if airing.id in launch_ids or is_run_finale(airing, catalogue)
        }

    @property
    def warnings(self) -> list[str]:
        """Messages to show before exporting: unfilled slots, broken rules, or no forecaster."""
        problems = [problem for forecast in self.week_forecasts for problem in forecast.problems]
        counts = {
            "unfilled slot": sum(problem.kind in ("gap", "successor") for problem in problems),
            "broken rule": sum(problem.breaks_rule for problem in problems),
        }
        count_text = " and ".join(
            format_count(count, noun) for noun, count in counts.items() if count
        )
        warnings = [f"The plan still has {count_text}."] if count_text else []
        return warnings + [UNTUNED_MESSAGE] * (self.forecaster is None)

    @property
    def missing_data_notes(self) -> list[str]:
        """Notes on where the fuzzy model uses expert estimates because data is missing."""
        if self.forecaster is None:
            return [UNTUNED_MESSAGE]
        knowledge, notes = self.forecaster.knowledge_base, []
        if not knowledge.measured_demand:
            notes.append("Demand is a guess: there are too few past ratings.")
        elif not knowledge.observed_demand.is_by_genre:
            notes.append("Too little airtime has a genre, so demand is for all programmes.")
        if not knowledge.measured_break_factor:
            notes.append("The break-factor is a guess: no ad breaks were measured.")
        return notes

    def format_heading(self, subject: str) -> str:
        return format_channel_heading(subject, self.channel)

    @property
    def date_range_text(self) -> str:
        return format_date_range(self.week_forecasts[0].week, self.week_forecasts[-1].week)

    @property
    def rating_label(self) -> str:
        return (
            f"Projected rating ({self.channel.unit})" if self.channel.unit else "Projected rating"
        )


def format_channel_heading(subject: str, channel: Channel) -> str:
    """Append the channel name to `subject`.

    It comes last so that a right-to-left name cannot reorder the rest.
    """
    name = channel.name + " (simulated)" * channel.simulated
    return f"{subject} · {name}" if name else subject


def format_short_date(day: date) -> str:
    """Format `day` as `Mon 4 Jan`."""
    return f"{format_weekday(day)} {day.day} {day:%b}"


def format_date_range(first_week: date, last_week: date) -> str:
    """Format the weeks as `4–10 Jan 2027`, repeating the month and year only if they differ."""
    last_day = last_week + timedelta(6)
    if first_week.year != last_day.year:
        return f"{format_date(first_week)} – {format_date(last_day)}"
    if first_week.month != last_day.month:
        return f"{first_week.day} {first_week:%b} – {format_date(last_day)}"
    return f"{first_week.day}–{format_date(last_day)}"
