"""How often a flagged title is still below its slot's level in the next four weeks.

Findings are made from the ratings up to each origin alone: every four weeks on ZDF and Das Erste,
and every week on ELTA, whose origins therefore overlap. A title counts if it airs in that slot
again. The level for the outcome is fitted afresh, four weeks on. Overnights' estimate is scored on
the last 26 weeks, each from the ratings before it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.importing.reader import read_file
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.reports.opportunity_backtest import backtest_opportunities, list_origins
from daypart.core.reports.overnights import estimate_ratings
from daypart.core.reports.ratings_index import ChannelRatings, Period, get_ratings_index
from daypart.core.view_models.ratings_text import FINDING_NAMES

_STEP_DAYS_BY_FILE = {"germany": 28, "taiwan": 7}


def run_benchmark() -> Iterator[Measurement]:
    for name, step_days in _STEP_DAYS_BY_FILE.items():
        if (path := SHARED_DIRECTORY / "data" / "ratings" / f"{name}.csv").is_file():
            batches = read_file(path, kind="history").encode_batches()
            index = get_ratings_index(merge_imported_data(Project(), batches=batches))
            for ratings in map(index.get_channel, index.channel_names):
                yield from _measure_findings(ratings, step_days)
                yield _measure_estimates(ratings)


def _measure_findings(ratings: ChannelRatings, step_days: int) -> Iterator[Measurement]:
    results = backtest_opportunities(ratings, list_origins(ratings.period, step_days))
    is_below = results["performance"] < 1
    for kind, name in FINDING_NAMES.items():
        selected = is_below[results["kind"] == kind.name]
        yield Measurement(
            f"{ratings.name}: {name}",
            f"{selected.mean():.0%} of {len(selected)}" if len(selected) else "none found",
            f"all titles: {is_below.mean():.0%} of {len(results):,}",
        )
    coverage = results.loc[results["kind"] != "", "is_in_range"].mean()
    yield Measurement(f"{ratings.name}: flagged titles inside their 80% range", f"{coverage:.0%}")


def _measure_estimates(ratings: ChannelRatings) -> Measurement:
    weeks = (Period.from_last_day(ratings.period.last_day, 7).shift_days(-7 * n) for n in range(26))
    airings = pd.concat(
        ratings.get_period_airings(week).assign(estimate=estimate_ratings(ratings, week))
        for week in weeks
    ).dropna(subset=["estimate", "slot_average"])
    estimate, slot_average = (
        np.average(abs(airings[column] - airings["rating"]), weights=airings["minutes"])
        for column in ("estimate", "slot_average")
    )
    name = f"{ratings.name}: mean error of Overnights' estimate"
    return Measurement(name, f"{estimate:.3g}", f"slot average: {slot_average:.3g}")
