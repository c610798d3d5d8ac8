"""The analysis recovers the effects that were built into a synthetic market."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from history_builders import MONDAY, import_rows, list_day_airings, make_datetime, make_history_row
from rated_market import DAY_COUNT, SERIALS, create_market_project, make_market_rows

from daypart.core.errors import DaypartError
from daypart.core.forecast.snapshot import ForecastSnapshot, SnapshotAiring
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.reports.audience_profile import build_audience_profile
from daypart.core.reports.competition import rank_competitors, rank_counter_programming
from daypart.core.reports.new_ratings import find_new_days
from daypart.core.reports.opportunities import FindingKind, find_opportunities
from daypart.core.reports.opportunity_backtest import backtest_opportunities
from daypart.core.reports.opportunity_scenario import try_opportunity
from daypart.core.reports.overnights import build_overnights, estimate_ratings
from daypart.core.reports.ratings_index import Period, RatingsIndex, get_ratings_index
from daypart.core.reports.slot_model import get_slot_model
from daypart.core.reports.slots import WeeklySlot
from daypart.core.reports.title_performance import Verdict, build_title_report, list_title_slots
from daypart.core.schedule.clock import BroadcastClock

LAST_DAY = MONDAY + timedelta(DAY_COUNT - 1)
WEEKDAYS = (0, 1, 2, 3, 4)


def index_rows(rows):
    return RatingsIndex(coerce_to_schema("history", pd.DataFrame(rows)), BroadcastClock())


def get_day(row):
    return (row["start"].date() - MONDAY).days


def scale_rows(rows, get_factor):
    return [row | {"rating": row["rating"] * get_factor(row)} for row in rows]


def report_title(rows, title):
    return build_title_report(list_title_slots(index_rows(rows).get_channel("One"), title)[0])


def find_findings(rows):
    findings = find_opportunities(index_rows(rows).get_channel("One"))
    return {finding.current.title: finding for finding in findings}


def test_a_weak_serial_is_dropped_and_a_typical_one_renewed():
    weak, typical = (report_title(make_market_rows(), title) for title in ("Quarry", "Meadow"))
    assert (weak.verdict, typical.verdict) == (Verdict.DROP, Verdict.RENEW)
    assert weak.title_slot.slot == WeeklySlot(WEEKDAYS, 1200, 60)
    assert (weak.predecessor, weak.predecessor_rating) == ("Summit", pytest.approx(9.8, 0.02))
    assert weak.retention == pytest.approx(100 * 7.5 / 12, 0.02)
    assert weak.level * weak.replacement.typical == pytest.approx(10, 0.08)
    assert weak.trend.direction == 0


def test_a_fall_that_the_whole_channel_shares_is_not_a_trend_or_a_finding():
    rows = make_market_rows(SERIALS | {"Quarry": 10})
    summer = scale_rows(rows, lambda row: 1 - max(get_day(row) - 130, 0) / 170)
    trend = report_title(summer, "Quarry").trend
    assert trend.change < -0.2 and trend.direction == 0
    assert "Quarry" not in find_findings(summer)


def test_a_title_that_alone_loses_viewers_is_fading():
    rows = scale_rows(
        make_market_rows(SERIALS | {"Quarry": 10}),
        lambda row: 1 - (get_day(row) - 136) / 120 * (row["title"] == "Quarry"),
    )
    assert report_title(rows, "Quarry").trend.direction == -1
    assert find_findings(rows)["Quarry"].kind is FindingKind.FADING


def test_a_shortfall_that_follows_the_lead_in_is_put_down_to_it():
    generator, rows = np.random.default_rng(0), make_market_rows()
    for row in rows:
        if row["channel"] == "One" and row["start"].hour == 20:
            row["rating"] *= generator.uniform(0.85, 1.15)
            lead_in = row["rating"] / 10 if get_day(row) % 7 < 5 else 1
        elif row["channel"] == "One" and row["start"].hour == 21:
            row.update(title="Quiz", rating=5 * lead_in**0.6)
        elif row["title"] == "Late News":
            row["rating"] *= lead_in**0.36
    finding = find_findings(rows)["Quiz"]
    assert (finding.kind, finding.target_title) == (FindingKind.WEAK_LEAD_IN, "Quarry")


@pytest.mark.parametrize("elasticity", [0, 0.5])
def test_the_lead_in_elasticity_is_recovered_despite_the_weather(elasticity):
    generator, rows = np.random.default_rng(0), []
    for day in range(140):
        weather, ratio = generator.lognormal(0, 0.1), 1
        for hour in range(7, 24):
            ratio = ratio**elasticity * generator.lognormal(0, 0.1)
            rows.append(
                make_history_row(day, f"{hour:02}:00", 60, str(hour), None, weather * ratio)
            )
    ratings = index_rows(rows).get_channel("One")
    estimate = get_slot_model(ratings, ratings.period).lead_in_elasticity
    assert estimate == pytest.approx(elasticity, abs=0.2)


def test_a_title_that_did_better_in_a_former_slot_is_moved_back():
    rows = make_market_rows()
    for row in rows:
        if row["title"] == "Daytime 17" and get_day(row) < 40 and get_day(row) % 7 < 5:
            row.update(title="Quarry", rating=10.0)
    assert report_title(rows, "Quarry").verdict is Verdict.MOVE
    finding = find_findings(rows)["Quarry"]
    assert finding.kind is FindingKind.BETTER_ELSEWHERE
    assert finding.other_slot == WeeklySlot(WEEKDAYS, 1020, 60)


def test_a_fixture_is_not_replaced_by_the_events_that_pre_empt_it():
    rows = scale_rows(
        make_market_rows(), lambda row: 0.8 if row["title"] == "News" and get_day(row) > 150 else 1
    )
    for number, row in enumerate(row for row in rows if row["title"] == "News"):
        if number % 4 == 0:
            row.update(title="Live Sport", rating=15.0, minutes=(20, 60, 35)[number % 3])
    assert report_title(rows, "News").replacement is None
    assert "News" not in find_findings(rows)


def test_seasons_are_split_by_number_or_else_by_a_long_break():
    def count_airings(seasons):
        rows = [
            make_history_row(day, "20:00", 60, "Quiz", season=season)
            for day, season in zip((0, 7, 14, 21, 140, 147), seasons, strict=True)
        ]
        return [len(season) for season in report_title(rows, "Quiz").seasons]

    assert count_airings([None] * 6) == [4, 2]
    assert count_airings([1, None, 2, 2, 2, 2]) == [2, 4]


def test_a_competitor_costs_what_it_takes_and_a_permanent_one_cannot_be_measured():
    index = get_ratings_index(create_market_project())
    own = index.get_channel("One")
    table = rank_competitors(own, index.get_competitors("One"), own.period)
    (match,) = table[table["title"] == "Big Match"].to_dict("records")
    assert match["effect"] == pytest.approx(-0.2 * 4.55, 0.25)
    assert table[table["title"] == "Rival Soap"]["effect"].isna().all()
    ours = rank_counter_programming(own, match["title_slot"], own.period)
    assert list(ours["title"]) == ["Quiz", "Garden"]
    assert list(ours["rating"]) == pytest.approx([4, 3.2], 0.02)


def test_estimates_and_backtested_findings_use_no_later_ratings():
    rows, origin = make_market_rows(), LAST_DAY - timedelta(28)
    altered = scale_rows(
        rows, lambda row: 3 if row["start"].date() > origin and row["title"] == "Quarry" else 1
    )
    original, changed = (index_rows(each).get_channel("One") for each in (rows, altered))
    week = Period(origin + timedelta(1), origin + timedelta(7))
    np.testing.assert_array_equal(estimate_ratings(original, week), estimate_ratings(changed, week))
    before, after = (backtest_opportunities(each, [origin]) for each in (original, changed))
    assert list(before["kind"]) == list(after["kind"])
    assert before.query("kind == 'WEAK'")["performance"].max() < 1
    assert after.query("kind == 'WEAK'")["performance"].max() > 1


def test_a_saved_projection_is_used_for_its_own_title_only():
    project, start = create_market_project(), make_datetime(DAY_COUNT - 1, "19:05")
    planned = (
        SnapshotAiring(start, 55, "News", 99, 90, 110),
        SnapshotAiring(start + timedelta(minutes=55), 60, "Cancelled", 77, 70, 80),
    )
    snapshot = ForecastSnapshot(project.scenario, LAST_DAY - timedelta(6), "", planned, "One")
    project = replace(project, forecast_snapshots={"week": snapshot})
    airings = build_overnights(project, Period(LAST_DAY, LAST_DAY)).airings.set_index("title")
    assert airings.loc["News", "projected"] == 99
    assert airings.loc["Film", "projected"] == pytest.approx(6, 0.05)


def test_trying_a_finding_changes_only_its_unlocked_airings_in_a_new_scenario():
    project = create_market_project()
    finding = find_opportunities(get_ratings_index(project).get_channel("One"))[0]
    assert (finding.current.title, finding.candidates["title"].iloc[0]) == ("Quarry", "Meadow")
    assert finding.low < finding.gain == pytest.approx(2, abs=0.6)
    first, second, *_ = targets = [a for a in project.plan.airings if a.title == "Quarry"]
    project = project.replace_plan(project.plan.replace_airings(put=[replace(first, locked=True)]))
    trial, changed = try_opportunity(project, finding, "Meadow")
    assert changed == second and trial.scenarios[project.scenario] == project.plan
    differences = set(trial.plan.airings) - set(project.plan.airings)
    assert {(a.start, a.title) for a in differences} == {(a.start, "Meadow") for a in targets[1:]}
    with pytest.raises(DaypartError, match="Quarry has no unlocked airing at Mon–Fri 20:00"):
        try_opportunity(trial, finding, "")


@pytest.mark.parametrize("replacement", ["Meadow", ""])
def test_repeats_follow_the_replacement_of_their_first_run(replacement):
    rows, episodes = make_market_rows(), Counter()
    for row in [row for row in rows if row["title"] in SERIALS]:
        episodes[row["title"]] += 1
        row["episode"] = episodes[row["title"]]
        rows.append(row | {"start": row["start"] + timedelta(hours=3), "rating": 1.0})
    project = import_rows(rows, channel_name="One")
    finding = find_opportunities(get_ratings_index(project).get_channel("One"))[0]
    trial, _ = try_opportunity(project, finding, replacement)
    airings = list_day_airings(trial, DAY_COUNT + 1)
    expected = ("Meadow", 2) if replacement else ("Open", None)
    assert [airing[1:] for airing in airings if airing[0] in ("20:00", "23:00")] == [expected] * 2


def test_the_audience_profile_compares_a_title_with_its_channel():
    ratings = {"Adults": (4, 4), "Young": (1, 4)}
    rows = [
        make_history_row(0, clock_time, minutes, title, rating=ratings[name][number], audience=name)
        for name in ratings
        for number, (clock_time, minutes, title) in enumerate(
            [("19:00", 60, "News"), ("20:00", 30, "Pop")]
        )
    ]
    project = import_rows(rows)
    own = get_ratings_index(project).get_channel("One")
    profile = build_audience_profile(project, own, own.find_title_positions("Pop"))
    assert profile.to_numpy().tolist() == [["Adults", 4, 4, 100], ["Young", 4, 2, 200]]


def test_new_days_are_those_after_the_last_rating():
    before = import_rows(make_market_rows(day_count=3))
    after = import_rows(make_market_rows(day_count=5), before)
    assert find_new_days(before, after) == Period(MONDAY + timedelta(3), MONDAY + timedelta(4))
    assert find_new_days(after, import_rows(make_market_rows(day_count=2), after)) is None
