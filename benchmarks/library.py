"""Benchmarks of the four Library analyses against their baselines.

Acquisitions trains on JustWatch titles before 2021, without scores, TMDb popularity or seasons. Its
purchase lists select from two years of MovieLens films, using only the earlier log. Search is
scored on withheld genres and on audience overlap. Audience holds out the last 20% of each MovieLens
viewer's ratings. Growth is untested on real data: it is backtested on the demo's simulated catch-up
log, from day 3 to day 30, training on earlier titles only.
"""

from collections.abc import Iterator
from datetime import date
from functools import partial

import pandas as pd

from benchmarks import library_acquisitions, library_audience, library_search
from benchmarks.library_data import DATA_DIRECTORY, load_movielens
from benchmarks.measurement import Measurement, time_call
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.library.audience.growth_forecast import forecast_growth
from daypart.core.library.audience.growth_models import GrowthModel

_PUBLISHED_GAINS = {"S-H": 0.59, "ML": 0.27, "MRBF": 0.21}


def benchmark_growth() -> Iterator[Measurement]:
    log = build_demo_project(today=date(2027, 1, 4)).get_table("viewing")
    forecast = forecast_growth(log)
    model_scores = {score.model: score for score in forecast.model_scores}
    for family, published in _PUBLISHED_GAINS.items():
        plain = model_scores[GrowthModel(family, False)]
        enhanced = model_scores[GrowthModel(family, True)]
        yield Measurement(
            f"Enhanced {family} on {forecast.test_title_count} simulated titles: "
            "relative squared error; cumulative missed requests",
            f"{enhanced.error:.4f}; {enhanced.cumulative_absolute_error[-1]:,.0f}",
            f"{family} {plain.error:.4f}; {plain.cumulative_absolute_error[-1]:,.0f}",
        )
        yield Measurement(
            f"Enhanced {family}'s gain in error (simulated)",
            f"{1 - enhanced.error / plain.error:z.0%}",
            f"{published:.0%} published, on BBC iPlayer",
        )
    yield Measurement("The growth model in use (simulated)", str(forecast.best_model))
    copies = [log.assign(viewer=log["viewer"] + f"/{copy}") for copy in range(10)]
    logs = log.iloc[: len(log) // 4], log, pd.concat(copies)
    yield Measurement(
        f"Backtesting growth on {' / '.join(f'{len(sample):,}' for sample in logs)} requests",
        " / ".join(f"{time_call(partial(forecast_growth, sample))[1]:.1f} s" for sample in logs),
    )


def run_benchmark() -> Iterator[Measurement]:
    if DATA_DIRECTORY.is_dir():
        yield from library_acquisitions.benchmark_popularity()
        yield from library_acquisitions.benchmark_reach()
        yield from library_search.benchmark_withheld_genres()
        yield library_search.benchmark_audience_overlap()
        yield from library_search.benchmark_speed()
        yield library_search.benchmark_sentiment()
        yield from library_audience.benchmark_accuracy(load_movielens()[1])
        yield library_audience.benchmark_small_groups()
        yield library_audience.benchmark_speed()
    yield from benchmark_growth()
