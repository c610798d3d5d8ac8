"""`daypart plan`."""

from itertools import pairwise

import pandas as pd
import pytest
from history_builders import make_evening_history

from daypart.app.cli import main
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.importing.canonical_csv import format_canonical_table


@pytest.fixture
def run_plan(tmp_path):
    format_canonical_table(
        coerce_to_schema("history", pd.DataFrame(make_evening_history(28)))
    ).to_csv(tmp_path / "h.csv", index=False)

    def run_command(*options, history=tmp_path / "h.csv"):
        output_path = tmp_path / "week.csv"
        exit_code = main(["plan", "--history", str(history), "--out", str(output_path), *options])
        assert (exit_code == 0) == output_path.exists()
        return pd.read_csv(output_path) if output_path.exists() else None

    return run_command


def test_week_beyond_the_first_quarter_is_planned(run_plan):
    first_day = pd.Timestamp(run_plan()["date"].min())
    late_day = f"{first_day + pd.Timedelta(weeks=51):%Y-%m-%d}"
    assert run_plan("--week", late_day)["date"].min() == late_day


def test_consecutive_weeks_continue_strip_within_requested_hours(run_plan):
    weeks = run_plan("--weeks", "2", "--day", "19:00-21:00")
    assert set(weeks["start"]) == {"19:00", "20:00"}
    assert weeks.loc[weeks["title"] == "Harbour", "episode"].tolist() == list(range(21, 31))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--weeks 53", "--weeks must be from 1 to 52"),
        ("--week 2020-01-06", "cannot be planned"),
        ("--week soon", "--week must be a date"),
        ("--day evening", "--day must be hours"),
        ("--max-change 101", "--max-change must be from 0 to 100"),
        ("--channel Two", "Two"),
    ],
)
def test_invalid_option_is_named_in_error(run_plan, capsys, options, cause):
    assert run_plan(*options.split()) is None
    assert cause in capsys.readouterr().err


def test_real_channel_week_keeps_news_and_has_no_overlaps(run_plan, shared_directory):
    week = run_plan(
        "--channel", "VRT 1", history=shared_directory / "data" / "ratings" / "flanders.csv"
    )
    assert week.loc[week["title"] == "HET 7 UUR-JOURNAAL", "start"].tolist() == ["19:00"] * 7
    starts = pd.to_datetime(week["date"] + " " + week["start"])
    spans = zip(starts, starts + pd.to_timedelta(week["minutes"], "min"), strict=True)
    assert all(previous[1] <= following[0] for previous, following in pairwise(spans))
