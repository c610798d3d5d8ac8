"""Whether the titles that Opportunities flagged stayed weak, using only the ratings of the time."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.reports.airing_groups import group_together
from daypart.core.reports.opportunities import (
    EVIDENCE_DAYS,
    find_opportunities,
    list_current_titles,
)
from daypart.core.reports.ratings_index import (
    ChannelRatings,
    Period,
    get_ratings_index,
    get_year_period,
)
from daypart.core.reports.replacements import RANGE_Z
from daypart.core.reports.slot_model import get_slot_model
from daypart.core.reports.slots import find_slot_positions

_MIN_HISTORY_DAYS = 112
_MAX_CHECKED_ORIGINS = 26


def list_origins(rated: Period, step_days: int = EVIDENCE_DAYS) -> list[date]:
    """Return days, latest first, with 16 weeks of ratings before them and four weeks after."""
    ages = range(EVIDENCE_DAYS, rated.day_count - _MIN_HISTORY_DAYS + 1, step_days)
    return [rated.last_day - timedelta(age) for age in ages]


def check_opportunities(project: Project, *, job: JobContext = SILENT_JOB) -> pd.DataFrame:
    """Backtest the channel's last two years. Raise `DaypartError` if its history is too short."""
    ratings = get_ratings_index(project).get_channel(project.channel.name)
    origins = list_origins(ratings.period) if ratings.period else []
    if not origins:
        raise DaypartError("Checking the findings needs at least 20 weeks of ratings.")
    return backtest_opportunities(ratings, origins[:_MAX_CHECKED_ORIGINS], job=job)


def backtest_opportunities(
    ratings: ChannelRatings, origins: Sequence[date], *, job: JobContext = SILENT_JOB
) -> pd.DataFrame:
    """Return a row per origin and current title that aired again in its slot within four weeks.

    `kind` is the name of its finding, or empty. `performance` is its rating in those four weeks
    over the slot's level, and `is_in_range` whether that lies in the title's 80% range.
    """
    rows = []
    for number, origin in enumerate(origins):
        job.raise_if_cancelled()
        job.report_progress(number / len(origins))
        following = Period(origin + timedelta(1), origin + timedelta(EVIDENCE_DAYS))
        past = _select_year(ratings, origin)
        later_model = get_slot_model(ratings, get_year_period(following.last_day))
        kinds = {finding.current: finding.kind.name for finding in find_opportunities(past)}
        for current in list_current_titles(past):
            positions = np.intersect1d(
                find_slot_positions(ratings, current.slot, following),
                ratings.find_title_positions(current.title),
            )
            if len(positions):
                actual = later_model.compare_with_level(group_together(ratings, positions))[0]
                error = abs(actual - current.performance.expected) / current.performance.spread
                rows.append((origin, kinds.get(current, ""), actual, error <= RANGE_Z))
    return pd.DataFrame(rows, columns=["origin", "kind", "performance", "is_in_range"]).dropna()


def _select_year(ratings: ChannelRatings, last_day: date) -> ChannelRatings:
    rows = ratings.rows.take(ratings.find_period_positions(get_year_period(last_day)))
    return ChannelRatings(ratings.name, rows, ratings.clock)
