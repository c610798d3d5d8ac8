"""Tests for `daypart report`."""

import csv
import re
from collections import defaultdict
from datetime import date, datetime, timedelta
from statistics import fmean

import pandas as pd
import pytest
from history_builders import make_evening_history, make_history_row
from python_calamine import CalamineWorkbook

from daypart.app.cli import main
from daypart.core.importing.canonical_csv import format_canonical_table

MINUTE = timedelta(minutes=1)


@pytest.fixture
def run_report(tmp_path):
    rows = [*make_evening_history(35), make_history_row(34, "21:00", 30, "=1+1", rating=2.0)]
    history_path = tmp_path / "ratings.csv"
    format_canonical_table(pd.DataFrame(rows)).to_csv(history_path, index=False)
    return lambda name, *options: main(
        ["report", "--history", str(history_path), *options, "--out", str(tmp_path / name)]
    )


def test_the_default_is_the_latest_week_and_day_selects_overnights(run_report, tmp_path):
    assert (run_report("week.csv"), run_report("day.csv", "--day")) == (0, 0)
    week, day = (pd.read_csv(tmp_path / name) for name in ("week.csv", "day.csv"))
    assert " ".join(week.columns[:9]) == (
        "channel date start minutes title rating share slot_average index"
    )
    assert (week["date"].min(), week["date"].max()) == ("2026-11-30", "2026-12-06")
    assert day["title"].tolist() == ["News", "Quiz", "'=1+1"]
    assert day["index"].fillna(-1).tolist() == [100, 100, -1]


@pytest.mark.parametrize("options", [("--day",), ("--week", "2026-11-02")])
def test_the_pdf_is_one_page(run_report, tmp_path, qapp, options):
    assert run_report("report.pdf", *options) == 0
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) == 1


def test_the_workbook_has_the_page_and_every_airing(run_report, tmp_path):
    assert run_report("report.xlsx", "--day") == 0
    with CalamineWorkbook.from_path(tmp_path / "report.xlsx") as workbook:
        page, airings = (
            workbook.get_sheet_by_name(n, load_merged_cells=False).to_python()
            for n in ("Report", "Airings")
        )
    (prime_time,) = (row for row in page if row[1] == "Prime time")
    assert prime_time[2:4] == pytest.approx([(5 * 60 + 3 * 60 + 2 * 30) / 150, 100])
    assert [row[4] for row in airings] == ["title", "News", "Quiz", "=1+1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("report.xml",), "must end in .xlsx, .pdf or .csv"),
        (("ratings.csv",), "is one of the inputs"),
        (("report.csv", "--day", "Monday"), "--day must be a date"),
        (("report.csv", "--week", "2020-01-01"), "run from 2 Nov 2026 to 6 Dec 2026"),
    ],
)
def test_invalid_arguments_are_explained(run_report, capsys, arguments, message):
    assert run_report(*arguments) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "channel", "week"),
    [
        ("germany", "ZDF", date(2026, 10, 5)),
        ("taiwan", "ELTA", date(2024, 12, 16)),
        ("flanders", "VRT 1", date(2025, 8, 11)),
    ],
)
def test_real_figures_agree_with_a_plain_calculation(
    shared_directory, tmp_path, name, channel, week
):
    source_path = shared_directory / "data" / "ratings" / f"{name}.csv"
    with source_path.open(encoding="utf-8") as file:
        reader = csv.DictReader(file)
        first_date, last_date = str(week - timedelta(35)), str(week + timedelta(8))
        rows = [row for row in reader if first_date <= row["date"] <= last_date]
    history_path, report_path = tmp_path / "ratings.csv", tmp_path / "report.csv"
    pd.DataFrame(rows).to_csv(history_path, index=False)
    options = ["--channel", channel, "--week", str(week), "--out", str(report_path)]
    assert main(["report", "--history", str(history_path), *options]) == 0

    minute_ratings, shares = {}, defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["date"], row["start"])):
        if row["channel"] == channel:
            start = datetime.fromisoformat(f"{row['date']} {row['start']}")
            shares[start].append(float(row.get("share") or -1))
            for minute in range(int(row["minutes"])):
                minute_ratings[start + minute * MINUTE] = float(row["rating"])
    report = pd.read_csv(report_path).fillna(dict.fromkeys(("share", "slot_average", "index"), -1))
    assert len(report) > 50
    for row in report.to_dict("records"):
        start = datetime.fromisoformat(f"{row['date']} {row['start']}")
        times = [
            start + minute * MINUTE - timedelta(weeks=lag)
            for lag in range(1, 5)
            for minute in range(row["minutes"])
        ]
        average = fmean([minute_ratings[time] for time in times if time in minute_ratings] or [-1])
        index = 100 * row["rating"] / average if average > 0 else -1
        assert (row["slot_average"], row["index"]) == pytest.approx((average, index), abs=1e-5)
        assert row["share"] in shares[start]
