"""The regular week: disturbances and changes, strands, recurrence, evidence and adaptation."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from random import Random

import pandas as pd
import pytest
from history_builders import MONDAY, import_rows, make_datetime, make_history_row

from daypart.core.history.carry_forward import carry_forward
from daypart.core.history.draft.timeline import build_timeline
from daypart.core.history.draft.vote import PRIOR_WEIGHTS, fit_vote_weights
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.recurrence import LAST_OF_MONTH, WEEKLY, Recurrence
from daypart.core.schedule.strands import Strand

CHANNEL = Channel("One", step=5)


def create_evenings(week_count, get_title=lambda day: "Quiz", minutes=60, **fields):
    """News at 19:00, `get_title(day)` at 20:00, and a talk show after it."""
    rows = []
    for day in range(7 * week_count):
        rows += [
            make_history_row(day, "19:00", 60, "News"),
            make_history_row(day, "20:00", minutes, get_title(day), **fields),
            make_history_row(day, "{}:{:02}".format(*divmod(1200 + minutes, 60)), 60, "Talk"),
        ]
    return rows


def create_table(rows):
    table = coerce_to_schema("history", pd.DataFrame(rows))
    return table.sort_values("start", kind="stable")


def draft_plan(rows):
    return carry_forward(create_table(rows), coerce_to_schema("schedule"), CHANNEL, {})[0]


def get_airing(plan, day, clock_time="20:00"):
    (airing,) = (a for a in plan.airings if a.start == make_datetime(day, clock_time))
    return airing


def get_slot(plan, day):
    return plan.slots[get_airing(plan, day).slot]


def test_one_overrun_does_not_move_the_usual_times():
    rows = create_evenings(6)
    rows[-3]["minutes"] = 85
    for row in rows[-2:]:
        row["start"] += timedelta(minutes=25)
    assert {(a.start.minute, a.minutes) for a in draft_plan(rows).airings} == {(0, 60)}


def test_extended_news_does_not_cut_the_strand_after_it():
    rows = create_evenings(8, lambda day: f"Film {day}", 90)
    rows[-3]["minutes"] = 100
    rows[-2] |= {"start": make_datetime(55, "20:40"), "minutes": 50}
    assert get_airing(draft_plan(rows), 62).label == "Sunday 20:00 film, to be announced"


def test_series_shown_in_one_night_is_not_a_launch():
    rows = create_evenings(6)[:-3]
    rows += [make_history_row(41, f"{19 + n}:00", 60, "Binge", n + 1) for n in range(3)]
    assert {a.title for a in draft_plan(rows).airings} == {"News", "Quiz", "Talk"}


def test_special_in_last_week_is_outvoted_and_counted_in_the_evidence():
    plan = draft_plan(create_evenings(10, lambda day: "Special" if day == 64 else "Quiz"))
    assert get_airing(plan, 71).title == "Quiz"
    assert get_slot(plan, 71).format_evidence() == "7 of the last 8 Tuesdays"
    assert not get_slot(plan, 71).evidence.is_doubtful


def test_weekly_launch_takes_the_slot_with_its_predecessor_as_runner_up():
    plan = draft_plan(create_evenings(12, lambda day: "New" if day in (64, 71, 78) else "Quiz"))
    evidence = get_slot(plan, 85).evidence
    assert (evidence.title, evidence.match_count) == ("New", 3)
    assert (evidence.runner_up, evidence.runner_up_count) == ("Quiz", 5)
    assert evidence.is_doubtful


def test_strip_that_changed_midweek_changes_on_every_day():
    plan = draft_plan(create_evenings(8, lambda day: "New" if day >= 50 else "Quiz"))
    assert {get_airing(plan, day).title for day in range(56, 63)} == {"New"}


def test_weekday_strip_does_not_spread_to_a_day_that_shared_a_disturbance():
    def get_title(day):
        if 49 <= day < 70:
            return "Coverage"
        return f"Feature {day}" if day % 7 == 6 else "Quiz"

    plan = draft_plan(create_evenings(11, get_title))
    assert get_airing(plan, 82).title == "Quiz"
    assert get_airing(plan, 83).title != "Quiz"


def test_tournament_is_not_carried_forward():
    rows = create_evenings(8)
    for row in rows[-42:]:
        if row["title"] == "Quiz":
            row |= {"title": "Cup", "genre": "Sport"}
    assert {a.title for a in draft_plan(rows).airings} == {"News", "Quiz", "Talk"}


@pytest.mark.parametrize(("start", "minutes"), [("19:00", 60), ("19:00", 30), ("19:30", 15)])
def test_regional_opt_out_does_not_cut_the_main_programme(start, minutes):
    opt_outs = [make_history_row(day, start, minutes, "North", rating=0.1) for day in range(21)]
    news = get_airing(draft_plan(opt_outs + create_evenings(3)), 21, "19:00")
    assert (news.title, news.minutes) == ("News", 60)


@pytest.mark.parametrize(("genre", "expected_kind"), [("", "film"), ("Crime", "Crime")])
def test_rotating_slot_is_a_strand_even_if_a_title_was_repeated(genre, expected_kind):
    def get_title(day):
        return "Film 28" if day == 49 else f"Film {day}"

    plan = draft_plan(create_evenings(8, get_title, 90, genre=genre))
    name = f"Monday 20:00 {expected_kind.lower()}"
    assert {get_airing(plan, day).label for day in (56, 140)} == {f"{name}, to be announced"}
    assert plan.strands[name] == Strand(name, 90, expected_kind, draft_key="Monday 20:00")
    assert get_slot(plan, 56).evidence.runner_up == "Film 28"


@pytest.mark.parametrize(
    "recurrence",
    [
        Recurrence(2, MONDAY),
        Recurrence(3, MONDAY + timedelta(7)),
        Recurrence(month_ordinal=2),
        Recurrence(month_ordinal=LAST_OF_MONTH),
    ],
)
def test_recurrence_is_inferred(recurrence):
    def get_title(day):
        is_included = day % 7 == 1 and recurrence.includes_day(MONDAY + timedelta(day))
        return "Council" if is_included else "Quiz"

    plan, tuesdays = draft_plan(create_evenings(24, get_title)), range(169, 259, 7)
    assert [get_airing(plan, day).title for day in tuesdays] == list(map(get_title, tuesdays))
    slot = get_slot(plan, next(day for day in tuesdays if get_title(day) == "Council"))
    assert slot.recurrence.format_pattern(1) == recurrence.format_pattern(1)


def test_seasonal_programme_returns_with_a_date_range():
    def get_title(day):
        return "Summer" if day % 7 == 0 and 10 <= day // 7 % 52 < 30 else "Quiz"

    plan = draft_plan(create_evenings(3 * 52 + 5, get_title))
    first_monday, last_monday = 7 * (3 * 52 + 5), 7 * (3 * 52 + 17)
    assert get_airing(plan, first_monday).title == "Quiz"
    slot = get_slot(plan, last_monday)
    assert slot.evidence.title == "Summer"
    assert abs((slot.recurrence.first_day - MONDAY).days // 7 - (3 * 52 + 10)) <= 3
    assert "time of year" in slot.format_evidence()
    assert get_slot(plan, first_monday + 1).recurrence == WEEKLY


def test_vote_favours_recent_weeks_on_a_channel_that_changes_often():
    def fit_recent_weight(get_title):
        rows = [
            make_history_row(day, f"{hour}:00", 60, get_title(day, hour))
            for day in range(7 * 30)
            for hour in range(10, 22)
        ]
        weights = fit_vote_weights(build_timeline(create_table(rows), CHANNEL.clock))
        weight = dict(zip(PRIOR_WEIGHTS, weights, strict=True))
        return weight["half_life_3_days"] - weight["half_life_20_weeks"]

    random = Random(1)
    changing = fit_recent_weight(lambda day, hour: f"{hour} {(day + 5 * hour) // 42}")
    disturbed = fit_recent_weight(
        lambda day, hour: f"{hour} {day if random.random() < 0.2 else ''}"
    )
    assert changing > 0 > disturbed


@pytest.mark.parametrize("seed", range(4))
def test_irregular_evenings_are_drafted_without_gaps(seed):
    random, rows = Random(seed), []
    for day in range(56):
        start = make_datetime(day, "17:00")
        while start < make_datetime(day, "23:30"):
            minutes, title = random.choice([5, 28, 44, 90]), f"Title {random.randrange(12)}"
            rows.append(make_history_row(day, "17:00", minutes, title) | {"start": start})
            start += timedelta(minutes=minutes + random.randrange(4))
    plan = draft_plan(rows)
    for day in range(56, 147):
        airings = plan.get_airings_between(make_datetime(day, "12:00"), make_datetime(day, "23:00"))
        assert airings[0].start <= make_datetime(day, "18:00")
        assert airings[-1].end >= make_datetime(day, "23:00")
        assert all(first.end == second.start for first, second in pairwise(airings))
    assert all(a.slot in plan.slots and (a.title or a.strand in plan.strands) for a in plan.airings)


def test_strand_edits_survive_the_next_import():
    rows = create_evenings(7, lambda day: f"Film {day}" if day % 7 == 0 else "Quiz", 90)
    project = import_rows(rows[:-21])
    strand = replace(project.plan.strands["Monday 20:00 film"], name="Premiere", budget=500)
    plan = project.plan.replace_strand("Monday 20:00 film", strand)
    plan = plan.replace_airings(put=[get_airing(plan, 56).replace_title("Heist")])
    plan = import_rows(rows[-21:], project.replace_plan(plan)).plan
    assert plan.strands == {"Premiere": strand}
    assert [get_airing(plan, day).label for day in (56, 133)] == [
        "Heist",
        "Premiere, to be announced",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        {"interval_weeks": 0},
        {"interval_weeks": 2},
        {"month_ordinal": 5},
        {"first_day": MONDAY, "last_day": MONDAY - timedelta(1)},
    ],
)
def test_invalid_recurrence_names_the_parameter(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        Recurrence(**arguments)
