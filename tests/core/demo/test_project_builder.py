import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from daypart.core.demo.ground_truth import build_ground_truth
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.services.week_forecast import create_week_forecast

TODAY = date(2027, 1, 4)


@pytest.fixture(scope="module")
def demo():
    return build_demo_project(today=TODAY)


@pytest.fixture(scope="module")
def ground_truth():
    return build_ground_truth(today=TODAY)


def get_week_forecast(project, week_offset=0):
    return create_week_forecast(
        project, None, get_first_full_week(project) + timedelta(weeks=week_offset)
    )


def test_demo_is_deterministic_per_seed(small_project):
    assert build_demo_project(weeks=12, today=TODAY + timedelta(3)) == small_project
    assert build_demo_project(1, weeks=12, today=TODAY).imports != small_project.imports


def test_demo_has_two_years_of_four_channels_labelled_simulated(demo):
    starts = demo.history["start"]
    assert demo.history["channel"].nunique() == 4
    assert (starts.max() - starts.min()).days == 104 * 7 - 1
    assert demo.channel.simulated
    assert all(batch.name.startswith("Simulated") for batch in demo.batches.values())


def test_demo_has_realistic_rating_patterns_and_catalogue(demo):
    channel_history = demo.dataset.own_history
    by_hour, by_month = (
        channel_history.groupby(part)["rating"].mean()
        for part in (channel_history["start"].dt.hour, channel_history["start"].dt.month)
    )
    assert by_hour[20] > 3 * by_hour[9]
    assert by_month[1] > 1.15 * by_month[7]
    soap = (
        channel_history[channel_history["title"] == "Tanners’ Wharf"]
        .groupby("premiere")["rating"]
        .mean()
    )
    assert soap[1] > 2 * soap[0]
    assert {"News", "Series", "Film", "Sport"} <= set(channel_history["genre"])
    assert not demo.get_table("breaks").empty
    films = [t for t in demo.catalogue.values() if t.genre == "Film" and t.source == "catalogue"]
    assert len(films) > 100
    assert all(film.cost and film.licences[0].available_to and film.has_run_limit for film in films)


@pytest.mark.parametrize("today", [TODAY, date(2027, 3, 24), date(2028, 7, 30), date(2029, 12, 25)])
def test_only_problem_on_any_date_is_missing_serial_successor(today):
    project = build_demo_project(weeks=12, today=today)
    assert get_week_forecast(project).problems == []
    assert {problem.kind for problem in get_week_forecast(project, 1).problems} == {"successor"}
    assert any(airing.locked and airing.live for airing in get_week_forecast(project).airings)


def test_history_is_unbiased_sample_of_ground_truth(demo, ground_truth):
    channel_history = demo.dataset.own_history
    channel_history = channel_history[channel_history["genre"] != "Film"]
    ratio = (
        channel_history["rating"]
        / ground_truth.compute_schedule_ratings(demo.dataset.own_history)[
            demo.dataset.own_history["genre"] != "Film"
        ]
    )
    assert ratio.mean() == pytest.approx(1, abs=0.01)
    assert 0.05 < ratio.std() < 0.15


def test_ground_truth_applies_lead_in_regardless_of_row_order(demo, ground_truth):
    table = get_week_forecast(demo).table
    (serial,) = np.flatnonzero(table["start"] == pd.Timestamp("2027-01-04 20:00"))
    weaker = table.copy()
    weaker.loc[serial, "title"] = "Pyjama Club"
    before = ground_truth.compute_schedule_ratings(table)
    after = ground_truth.compute_schedule_ratings(weaker)
    assert np.flatnonzero(after < before).tolist() == [serial, serial + 1]
    assert ground_truth.compute_schedule_ratings(table[::-1]) == pytest.approx(before[::-1])
    assert ground_truth.compute_mean_rating(weaker) < ground_truth.compute_mean_rating(table)


def test_product_code_does_not_import_ground_truth(pytestconfig):
    sources = (
        f for top in ("app", "core", "ui") for f in (pytestconfig.rootpath / top).rglob("*.py")
    )
    pattern = re.compile(r"demo\.ground_truth|import .*\bground_truth")
    assert not [file for file in sources if pattern.search(file.read_text(encoding="utf-8"))]
