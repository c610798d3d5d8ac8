from dataclasses import replace
from datetime import date, datetime, timedelta

import pandas as pd
import pytest

from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.competitors import build_competitor_grids, list_competitors
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.schedule.channel import Channel

MONDAY = datetime(2027, 1, 4)
FORECAST_WEEK = date(2027, 2, 1)


def create_dataset(listed=()):
    rows = []
    for week in range(4):
        day = MONDAY + timedelta(weeks=week)
        evening = ("Cup final", 30.0) if week == 3 else ("Quiz", 4.0 + week)
        rows += [
            ("Ours", day + timedelta(hours=20), 60, "Drama", 9.0),
            ("Small", day + timedelta(hours=20), 60, "Talk", 1.0),
            ("Big", day + timedelta(hours=20), 60, *evening),
            ("Big", day + timedelta(hours=25), 60, "Quiz", 0.5),
        ]
    columns = ["channel", "start", "minutes", "title"]
    return ChannelDataset(
        Channel("Ours"),
        coerce_to_schema("history", pd.DataFrame(rows, columns=[*columns, "rating"])),
        listings=coerce_to_schema("schedule", pd.DataFrame(list(listed), columns=columns)),
    )


def test_competitors_are_ranked_by_viewing_and_exclude_our_channel():
    listed = [("Listed only", datetime(2027, 2, 1, 20), 60, "Film")]
    assert list_competitors(create_dataset(listed)) == ["Big", "Small", "Listed only"]


def test_imputed_grid_skips_one_off_and_keeps_night_in_its_broadcast_day():
    grid = build_competitor_grids(create_dataset(), FORECAST_WEEK, names=["Big"])
    assert grid[["start", "title", "rating", "basis"]].to_numpy().tolist() == [
        [datetime(2027, 2, 1, 20), "Quiz", 5.0, "usual"],
        [datetime(2027, 2, 2, 1), "Quiz", 0.5, "usual"],
    ]


def test_listing_overrides_imputed_day_and_new_title_gets_hourly_mean():
    grid = build_competitor_grids(
        create_dataset([("Small", datetime(2027, 2, 1, 20), 90, "Film")]), FORECAST_WEEK
    )
    small = grid[grid["channel"] == "Small"]
    assert small[["title", "rating", "basis"]].to_numpy().tolist() == [["Film", 1.0, "listed"]]


def test_a_monitored_day_shows_what_aired_rather_than_what_was_listed():
    listed = [("Big", datetime(2027, 1, 25, 20), 60, "Quiz")]
    grid = build_competitor_grids(create_dataset(listed), date(2027, 1, 25), 1, ["Big"])
    assert grid["title"].tolist() == ["Cup final", "Quiz"]
    assert grid["rating"].tolist() == pytest.approx([30.0, 0.5])
    assert set(grid["basis"]) == {"aired"}


def test_a_project_without_history_has_no_competitors():
    empty = ChannelDataset(Channel("Ours"), coerce_to_schema("history"))
    assert list_competitors(empty) == []
    assert build_competitor_grids(empty, FORECAST_WEEK).empty
    assert build_competitor_grids(empty, FORECAST_WEEK, names=["Big"]).empty


def test_match_shown_once_is_not_in_the_usual_grid():
    dataset = create_dataset()
    history = dataset.history
    last_week = history[history["start"] >= MONDAY + timedelta(weeks=3)].replace(
        {"minutes": {60: 120}}
    )
    grid = build_competitor_grids(replace(dataset, history=last_week), FORECAST_WEEK, names=["Big"])
    assert grid["title"].iloc[0] == "Monday 20:00 film, to be announced"
