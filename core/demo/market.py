"""The simulated television market: programmes, schedules and audience model."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.demo.audience_model import CLOCK, AudienceSimulator
from daypart.core.demo.config import load_demo_config
from daypart.core.demo.programme_factory import ProgrammeFactory, SimulatedProgramme
from daypart.core.demo.schedule_generator import generate_schedule
from daypart.core.schedule.plan import HORIZON_WEEKS

_SPARE_SERIES_COUNT = 2
"""Number of unscheduled original series to create per pool."""


@dataclass(frozen=True, eq=False)
class SimulatedMarket:
    first_unrated_day: date
    """Always a Monday."""
    programmes: dict[str, SimulatedProgramme]
    past_schedules: list[pd.DataFrame]
    future_schedules: list[pd.DataFrame]
    """One table per channel, split at `first_unrated_day`. The demo's own channel is first."""
    audience: AudienceSimulator


def simulate_market(seed: int, weeks: int, today: date | None) -> SimulatedMarket:
    """Simulate `weeks` weeks before the week of `today`, and the planning horizon after them."""
    first_unrated_day = CLOCK.get_week_start(today or date.today())
    random = Random(seed)
    factory = ProgrammeFactory(random)
    first_day = first_unrated_day - timedelta(weeks=weeks)
    last_day = first_unrated_day + timedelta(weeks=HORIZON_WEEKS + 1, days=-1)
    schedules = [
        generate_schedule(channel, first_day, first_unrated_day, last_day, factory, random)
        for channel in load_demo_config().channels
    ]
    for key, pool in load_demo_config().pools.items():
        for _ in range(0 if pool.size else _SPARE_SERIES_COUNT):
            factory.create_programme(key, load_demo_config().channels[0].name)
    cutoff = CLOCK.get_day_span(first_unrated_day)[0]
    return SimulatedMarket(
        first_unrated_day,
        factory.programmes,
        [schedule[schedule["start"] < cutoff] for schedule in schedules],
        [schedule[schedule["start"] >= cutoff] for schedule in schedules],
        AudienceSimulator(factory.programmes, pd.concat(schedules), first_day),
    )


def compute_film_fatigue(
    table: pd.DataFrame, previous_starts: pd.Series[pd.Timestamp]
) -> FloatArray:
    """Return each row's appeal multiplier.

    A repeated film loses up to 45%, and recovers with a time constant of 45 days.
    """
    days = (table["start"] - previous_starts).dt.days.to_numpy(float)
    is_film_repeat = (table["genre"] == "Film").to_numpy() & (days >= 0)
    return np.where(is_film_repeat, 1 - 0.45 * np.exp(-np.abs(days) / 45), 1)


def get_previous_starts(table: pd.DataFrame) -> pd.Series[pd.Timestamp]:
    """Return the start of the previous airing of each row's title.

    `table` must be in time order.
    """
    return table.groupby("title")["start"].shift()
