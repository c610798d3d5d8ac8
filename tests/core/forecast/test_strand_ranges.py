import numpy as np
import pandas as pd
import pytest
from history_builders import make_datetime, make_history_row

from daypart.core.forecast.strand_ranges import blend_strand_ranges, compute_row_quantiles
from daypart.core.schedule.plan import Airing


@pytest.mark.parametrize(("week_count", "expected"), [(21, [5.5, 15.0]), (12, [9.0, 12.0])])
def test_a_strands_range_is_averaged_with_its_slots_percentiles(week_count, expected):
    history = pd.DataFrame(
        make_history_row(7 * week, "20:00", 60, f"Film {week}", rating=float(week))
        for week in range(week_count)
    )
    start = make_datetime(7 * 30, "20:00")
    airings = [
        Airing(start, 60, "", strand="Cinema"),
        Airing(start, 60, "Comedy", strand="Cinema"),
        Airing(make_datetime(7 * 30, "22:00"), 60, "", strand="Unrated"),
    ]
    projection = {"projected": np.full(3, 10.0), "low": np.full(3, 9.0), "high": np.full(3, 12.0)}
    blended = pd.DataFrame(blend_strand_ranges(projection, airings, history))
    assert blended[["low", "high"]].to_numpy().tolist() == [expected, [9, 12], [9, 12]]


def test_row_quantiles_match_numpy():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 12))
    values[:, 1:][rng.random((50, 11)) < np.linspace(0, 1, 50)[:, None]] = np.nan
    expected = np.nanquantile(values, [0.1, 0.9], axis=1)
    np.testing.assert_allclose(compute_row_quantiles(values, [0.1, 0.9]), expected)
