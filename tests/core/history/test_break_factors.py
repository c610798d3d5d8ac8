from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from history_builders import import_rows, make_datetime, make_history_row

from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.tuning.fit import tune_knowledge_base
from daypart.core.history.break_factors import compute_break_factors
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.importing.reader import read_file
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project


def measure_evening_factors(spots, imported_factor=np.nan, channel="One"):
    """Measure a 20:00 film and 21:00 news, whose rating falls from 100 by 1 a minute."""
    project = import_rows(
        [
            make_history_row(0, "20:00", 60, "Film", break_factor=imported_factor),
            make_history_row(0, "21:00", 30, "News"),
        ]
    )
    minutes = [
        (make_datetime(0, "20:00") + timedelta(minutes=n), 100.0 - n, channel) for n in range(90)
    ]
    breaks = [(make_datetime(0, time), length, channel) for time, length in spots]
    dataset = ChannelDataset(
        project.channel,
        project.history,
        breaks=coerce_to_schema(
            "breaks", pd.DataFrame(breaks, columns=["start", "minutes", "channel"])
        ),
        minutes=coerce_to_schema(
            "minutes", pd.DataFrame(minutes, columns=["start", "rating", "channel"])
        ),
    )
    return compute_break_factors(dataset, dataset.history).tolist()


@pytest.mark.parametrize("channel", ["One", ""])
def test_the_factor_is_the_minute_after_over_the_minute_before(channel):
    assert measure_evening_factors([("20:21", 4)], channel=channel) == pytest.approx(
        [75 / 80, np.nan], nan_ok=True
    )


def test_adjacent_spots_are_merged_into_one_break():
    assert measure_evening_factors([("20:21", 1), ("20:22", 3)])[0] == pytest.approx(75 / 80)


@pytest.mark.parametrize("spots", [[("20:21", 1)], [("20:58", 4)], [("23:00", 4)], []])
def test_short_junction_and_unrated_breaks_give_nan(spots):
    assert np.isnan(measure_evening_factors(spots)).all()


def test_imported_factor_takes_priority_and_other_channels_breaks_are_ignored():
    assert measure_evening_factors([("20:21", 4)], imported_factor=0.5)[0] == 0.5
    assert np.isnan(measure_evening_factors([("20:21", 4)], channel="Two")).all()


def test_real_minute_ratings_give_measured_break_factors(shared_directory):
    files = (
        shared_directory / "data" / "exports" / f"israel-{n}.xlsx"
        for n in ("programmes", "minutes")
    )
    batches = [batch for file in files for batch in read_file(file).encode_batches()]
    dataset = merge_imported_data(Project(), batches=batches).dataset
    factors = compute_break_factors(dataset, dataset.own_history)
    assert np.isfinite(factors).sum() > 300
    assert np.nanmedian(factors) == pytest.approx(0.95, abs=0.03)
    knowledge_base = tune_knowledge_base(dataset, ExpertSettings(), rounds=16)
    assert knowledge_base.measured_break_factor
    assert np.median(
        knowledge_base.infer_schedule(dataset.own_history).break_factor
    ) == pytest.approx(0.95, abs=0.03)
