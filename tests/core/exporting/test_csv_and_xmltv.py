import csv
from datetime import date, datetime
from itertools import pairwise
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from licensed_titles import create_title
from lxml import etree
from planned_projects import (
    MARKUP_TITLES,
    UNUSUAL_TITLES,
    WEEK,
    create_airing,
    create_planned_project,
    create_unusual_titles_project,
)

from daypart.core.exporting.csv_encoding import encode_csv
from daypart.core.exporting.csv_export import render_csv
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.xmltv_export import render_xmltv
from daypart.core.importing.reader import read_file
from daypart.core.project.weeks import get_first_full_week
from daypart.ui.exporting.export_job import export_weeks


def export_csv_rows(project, *, csv_style="verbatim", forecaster=None, week=WEEK, weeks=1):
    content = render_csv(ExportData(project, forecaster, week, weeks, csv_style=csv_style))
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def export_xmltv_programmes(project, week=WEEK):
    return ElementTree.fromstring(render_xmltv(ExportData(project, None, week))).findall(
        "programme"
    )


def parse_programme_times(programme):
    return [datetime.strptime(programme.get(end), "%Y%m%d%H%M%S %z") for end in ("start", "stop")]


def test_csv_has_plan_columns_and_prediction_intervals(small_project, small_forecaster):
    week = get_first_full_week(small_project)
    rows = export_csv_rows(small_project, forecaster=small_forecaster, week=week)
    assert ",".join(rows[0]).startswith("channel,date,start,minutes,title,genre,projected,low,high")
    assert len(rows) == len(
        small_project.plan.get_airings_between(*small_project.channel.clock.get_day_span(week, 7))
    )
    assert all(0 <= float(r["low"]) <= float(r["projected"]) <= float(r["high"]) for r in rows)


def test_airing_after_midnight_uses_broadcast_week_and_calendar_date():
    project = create_planned_project(
        [
            create_airing(0, "20:00", 60, "A"),
            create_airing(7, "03:15", 60, "B"),
            create_airing(7, "06:00", 5, "C"),
        ]
    )
    rows = [(row["date"], row["start"], row["title"]) for row in export_csv_rows(project)]
    assert rows == [("2027-01-11", "20:00", "A"), ("2027-01-18", "03:15", "B")]
    assert [row["title"] for row in export_csv_rows(project, weeks=2)] == ["A", "B", "C"]


def test_an_open_slot_is_not_listed():
    project = create_planned_project(
        [create_airing(0, "20:00", 60, ""), create_airing(0, "21:00", 60, "A")]
    )
    assert [row["title"] for row in export_csv_rows(project)] == ["A"]
    assert [programme.findtext("title") for programme in export_xmltv_programmes(project)] == ["A"]


def test_verbatim_csv_does_not_escape_titles():
    assert (
        tuple(row["title"] for row in export_csv_rows(create_unusual_titles_project()))
        == UNUSUAL_TITLES + MARKUP_TITLES
    )


def test_spreadsheet_csv_escapes_formulas():
    rows = export_csv_rows(create_unusual_titles_project(), csv_style="spreadsheet")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert {"'=1+1", "''=x", "Tom & Jerry's"} <= {row["title"] for row in rows}


@pytest.mark.parametrize("suffix", [".csv", ".xml", ".xlsx"])
def test_titles_survive_a_round_trip(tmp_path, suffix):
    project = create_unusual_titles_project()
    export_weeks(path := tmp_path / f"week{suffix}", project, None, WEEK)
    table = read_file(path, clock=project.channel.clock).table
    assert tuple(table["title"]) == UNUSUAL_TITLES + MARKUP_TITLES
    assert set(table["channel"]) == {project.channel.name}
    assert list(table["start"]) == [airing.start for airing in project.plan.airings]
    assert set(table["minutes"]) == {60}


def test_xmltv_validates_against_the_dtd(tmp_path, shared_directory, small_project):
    dtd = etree.DTD(shared_directory / "data" / "xmltv" / "xmltv.dtd")
    for project, week in (
        (small_project, get_first_full_week(small_project)),
        (create_unusual_titles_project(), WEEK),
    ):
        export_weeks(path := tmp_path / "guide.xml", project, None, week, 2)
        guide = etree.parse(path)
        dtd.assertValid(guide)
    guide.find("programme").remove(guide.find("programme/title"))
    assert not dtd.validate(guide)


@pytest.mark.parametrize(("week", "offset"), [(WEEK, "+0200"), (date(2027, 7, 5), "+0300")])
def test_xmltv_times_have_the_utc_offset(week, offset):
    (news,) = export_xmltv_programmes(
        create_planned_project([create_airing(0, "19:00", 30, "News", week)], zone="Europe/Kyiv"),
        week,
    )
    assert news.get("start") == f"{week:%Y%m%d}190000 {offset}"


@pytest.mark.parametrize(("week", "hours"), [(date(2027, 3, 22), 23), (date(2027, 10, 25), 25)])
def test_daylight_saving_change_keeps_programmes_contiguous(week, hours):
    day = [
        create_airing(5 + n // 24, f"{n % 24:02}:00", 60, f"Hour {n}", week) for n in range(6, 30)
    ]
    spans = [
        parse_programme_times(p)
        for p in export_xmltv_programmes(
            create_planned_project([*day, create_airing(6, "19:00", 30, "News", week)]), week
        )
    ]
    *saturday, news = spans
    assert len(saturday) == 24
    assert all(early[1] == late[0] for early, late in pairwise(saturday))
    assert (saturday[-1][1] - saturday[0][0]).total_seconds() == hours * 3600
    assert f"{news[0]:%H:%M}" == "19:00"


def test_overlapping_programme_ends_at_the_next_start():
    early, late = export_xmltv_programmes(
        create_planned_project(
            [create_airing(0, "20:00", 90, "A"), create_airing(0, "21:00", 60, "B")]
        )
    )
    assert early.get("stop") == late.get("start")


def test_xmltv_has_zero_based_episodes_and_no_costs():
    series = create_title("Harbour", 50, episodes=24, next_episode=10, cost=98765, cast="A B, C D")
    (programme,) = export_xmltv_programmes(
        create_planned_project([create_airing(0, "20:00", 60, "Harbour", premiere=True)], series)
    )
    assert [number.text for number in programme.findall("episode-num")] == [".9/24.", "E10"]
    assert [actor.text for actor in programme.iter("actor")] == ["A B", "C D"]
    assert programme.find("premiere") is not None
    assert b"98765" not in ElementTree.tostring(programme)


@settings(max_examples=25)
@given(st.text(min_size=1))
def test_any_title_gives_well_formed_xml(title):
    (programme,) = export_xmltv_programmes(
        create_planned_project([create_airing(0, "20:00", 60, title)], name=title)
    )
    assert programme.findtext("title") == title or not title.isprintable()


def test_escaping_covers_headings_and_leaves_numbers_and_the_input_unchanged():
    rows = pd.DataFrame({"=Heading": ["-1.5", "=A1", None], "gain": [-2.5, 1, 0]})
    assert encode_csv(rows, "escaped") == b"'=Heading,gain\n-1.5,-2.5\n'=A1,1.0\n,0.0\n"
    assert rows.iloc[1, 0] == "=A1"
