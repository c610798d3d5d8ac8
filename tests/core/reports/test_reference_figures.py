"""Every average, share and index against a plain calculation, minute by minute."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from math import nan
from operator import itemgetter

import pandas as pd
import pytest
from history_builders import MONDAY, make_history_row
from hypothesis import given, settings
from hypothesis import strategies as st

from daypart.core.project.import_batch import encode_batch
from daypart.core.project.project import Project
from daypart.core.reports.competition import rank_competitors
from daypart.core.reports.overnights import build_overnights
from daypart.core.reports.rankings import RankingFilter, rank_airings, rank_titles
from daypart.core.reports.ratings_index import Period, get_ratings_index
from daypart.core.reports.slot_comparison import build_heat_map, rank_slots
from daypart.core.reports.title_performance import build_title_report, list_title_slots
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.rules import DEFAULT_DAYPARTS, TimeWindow

DAY, WEEK = 1440, 7 * 1440
DAY_START = 360
ORIGIN = datetime(2020, 1, 6)


def to_minute(local_time):
    return (local_time - ORIGIN) // timedelta(minutes=1)


def list_minutes(row):
    return range(to_minute(row["start"]), to_minute(row["start"]) + int(row["minutes"]))


def compute_ratio(pairs, scale=1):
    """Return the ratio of the sums of the (numerator, denominator) pairs that are known."""
    known = [(top, bottom) for top, bottom in pairs if top == top and bottom == bottom]
    total = sum(bottom for _, bottom in known)
    return scale * sum(top for top, _ in known) / total if total else nan


class ReferenceRatings:
    def __init__(self, rows):
        self.rows = sorted(rows, key=lambda row: row["start"])
        self.by_minute = {minute: row for row in self.rows for minute in list_minutes(row)}

    def find_rows(self, minutes):
        return [self.by_minute[minute] for minute in minutes if minute in self.by_minute]

    def compute_mean(self, minutes):
        return compute_ratio((row["rating"], 1) for row in self.find_rows(minutes))

    def compute_share(self, minutes):
        rows = [row for row in self.find_rows(minutes) if row.get("share", nan) > 0]
        return compute_ratio((row["rating"], row["rating"] / row["share"]) for row in rows)

    def compute_slot_average(self, minutes):
        return self.compute_mean(m - weeks * WEEK for m in minutes for weeks in (1, 2, 3, 4))


def approximate(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-9, nan_ok=True)


def check_week(frame, channel, monday):
    batch = encode_batch("history", "ratings.csv", frame)
    project = Project(Channel(channel), batches={batch.digest: batch}, imports=(batch.digest,))
    rows_by_channel = defaultdict(list)
    for row in frame.to_dict("records"):
        rows_by_channel[row["channel"]].append(row | {"start": row["start"].to_pydatetime()})
    references = {name: ReferenceRatings(rows) for name, rows in rows_by_channel.items()}
    period = Period(monday, monday + timedelta(6))
    first = to_minute(datetime.combine(monday, time())) + DAY_START
    week = range(first, first + WEEK)
    rows = [row for row in references[channel].rows if to_minute(row["start"]) in week]
    overnights = build_overnights(project, period)
    check_airings(overnights.airings, rows, references, channel)
    check_dayparts(overnights.dayparts, week, references)
    ratings = get_ratings_index(project).get_channel(channel)
    check_slots(ratings, period, first, references[channel])
    check_rankings(ratings, period, rows, references[channel])
    check_competition(get_ratings_index(project), channel, period, references)
    check_title(ratings, max(rows, key=itemgetter("rating"))["title"], references[channel])
    return len(rows)


def check_airings(airings, rows, references, channel):
    own = references[channel]
    for actual, row in zip(airings.to_dict("records"), rows, strict=True):
        minutes = list_minutes(row)
        slot_average = own.compute_slot_average(minutes)
        competitor_ratings = [
            other.compute_mean(minutes)
            for other in references.values()
            if other is not own and 2 * len(other.find_rows(minutes)) >= len(minutes)
        ]
        expected = {
            "slot_average": slot_average,
            "index": compute_ratio([(row["rating"], slot_average)], 100),
            "last_week": own.compute_mean(minute - WEEK for minute in minutes),
            "last_year": own.compute_mean(minute - 52 * WEEK for minute in minutes),
            "competitor_rating": max(competitor_ratings, default=nan),
        }
        assert {name: actual[name] for name in expected} == approximate(expected)
        if abs(row["rating"] - expected["competitor_rating"]) > 1e-6:
            assert (actual["winner"] == channel) == (row["rating"] > max(competitor_ratings))
        assert bool(actual["winner"]) == bool(competitor_ratings)


def check_dayparts(dayparts, week, references):
    hours = {part.name: part.hours for part in DEFAULT_DAYPARTS} | {"All day": TimeWindow()}
    actual = {(row["channel"], row["daypart"]): row for row in dayparts.to_dict("records")}
    for name, window in hours.items():
        minutes = [minute for minute in week if (minute - window.start) % DAY < window.length]
        minute_set = set(minutes)
        for channel, reference in references.items():
            if len(reference.find_rows(minutes)) < 10:
                assert (channel, name) not in actual
                continue
            pieces = defaultdict(list)
            for number, row in enumerate(reference.rows):
                if week.start - DAY <= to_minute(row["start"]) < week.stop:
                    for minute in minute_set.intersection(list_minutes(row)):
                        pieces[
                            number, (minute - DAY_START) // DAY, (minute - window.start) // DAY
                        ].append(minute)
            pairs = (
                (
                    len(piece) * reference.rows[key[0]]["rating"],
                    len(piece) * reference.compute_slot_average(piece),
                )
                for key, piece in pieces.items()
            )
            expected = [
                reference.compute_mean(minutes),
                reference.compute_share(minutes),
                compute_ratio(pairs, 100),
            ]
            assert [
                actual[channel, name][key] for key in ("rating", "share", "index")
            ] == approximate(expected)


def check_slots(ratings, period, first, reference):
    heat_map = build_heat_map(ratings, period)
    for weekday in range(7):
        hours = [
            range(first + weekday * DAY + 60 * n, first + weekday * DAY + 60 * n + 60)
            for n in range(24)
        ]
        assert list(heat_map.ratings[:, weekday]) == approximate(
            [*map(reference.compute_mean, hours)]
        )
        assert list(heat_map.shares[:, weekday]) == approximate(
            [*map(reference.compute_share, hours)]
        )
    for row in rank_slots(ratings, period, TimeWindow(1140, 1380)).to_dict("records"):
        slot = row["slot"]
        days = [
            range(first - DAY_START + n * DAY + slot.minute, first - DAY_START + n * DAY + slot.end)
            for n in range(7)
        ]
        rating = reference.compute_mean(days.pop(slot.weekdays[0]))
        others = reference.compute_mean(minute for day in days for minute in day)
        expected = [rating, others, compute_ratio([(rating, others)], 100)]
        assert [row["rating"], row["other_days"], row["index"]] == approximate(expected)


def check_rankings(ratings, period, rows, reference):
    rows = [row for row in rows if row["minutes"] >= 10]
    top = rank_airings([ratings], RankingFilter(period), {})
    assert list(top["rating"]) == sorted((row["rating"] for row in rows), reverse=True)[:200]
    titles = rank_titles([ratings], RankingFilter(period), {})
    assert set(titles["title"]) == {row["title"] for row in rows}
    for actual in titles.to_dict("records"):
        own = [row for row in rows if row["title"] == actual["title"]]
        viewing = [row["rating"] * row["minutes"] for row in own]
        totals = [
            v / row["share"] if row.get("share", nan) > 0 else nan
            for v, row in zip(viewing, own, strict=True)
        ]
        averages = [
            row["minutes"] * reference.compute_slot_average(list_minutes(row)) for row in own
        ]
        expected = [
            sum(viewing) / sum(row["minutes"] for row in own),
            compute_ratio(zip(viewing, totals, strict=True)),
            compute_ratio(zip(viewing, averages, strict=True), 100),
        ]
        assert [actual["rating"], actual["share"], actual["index"]] == approximate(expected)


def check_competition(index, channel, period, references):
    if competitors := index.get_competitors(channel):
        table = rank_competitors(index.get_channel(channel), competitors, period)
        for actual in table.to_dict("records"):
            rows = [references[actual["channel"]].rows[n] for n in actual["title_slot"].positions]
            assert {row["title"] for row in rows} == {actual["title"]}
            theirs = compute_ratio((row["rating"] * row["minutes"], row["minutes"]) for row in rows)
            ours = references[channel].compute_mean(m for row in rows for m in list_minutes(row))
            assert [actual["rating"], actual["own_rating"]] == approximate([theirs, ours])


def check_title(ratings, title, reference):
    report = build_title_report(list_title_slots(ratings, title)[0])
    for actual, positions in zip(
        report.season_table.to_dict("records"), report.seasons, strict=True
    ):
        rows = [reference.rows[n] for n in positions]
        assert {row["title"] for row in rows} == {title}
        expected = compute_ratio((row["rating"] * row["minutes"], row["minutes"]) for row in rows)
        assert actual["rating"] == approximate(expected)


@pytest.mark.parametrize(
    ("name", "channel", "monday"),
    [
        # The four weeks before this one have missing days.
        ("germany", "ZDF", date(2026, 8, 24)),
        ("taiwan", "ELTA", date(2024, 12, 16)),
        ("flanders", "VRT 1", date(2025, 3, 10)),
    ],
)
def test_figures_match_the_reference_on_real_ratings(shared_directory, name, channel, monday):
    frame = pd.read_csv(shared_directory / "data" / "ratings" / f"{name}.csv")
    frame["start"] = pd.to_datetime(frame["date"] + " " + frame["start"])
    ages = (pd.Timestamp(monday) - frame["start"]).dt.days
    frame = frame[ages.between(-9, 29) | ages.between(355, 365)]
    columns = frame.columns.intersection(
        ["channel", "start", "minutes", "title", "rating", "share"]
    )
    assert check_week(frame[columns].drop_duplicates(["channel", "start"]), channel, monday) > 50


AIRINGS = st.tuples(
    st.sampled_from([0, 7, 14, 21, 28, 28, 34]),
    st.sampled_from(["05:30", "19:00", "19:20", "22:45"]),
    st.sampled_from(["One", "Two"]),
)
MEASURES = st.tuples(st.integers(1, 150), st.integers(0, 9), st.sampled_from([nan, 0, 5, 20]))


@settings(max_examples=6)
@given(st.dictionaries(AIRINGS, MEASURES, min_size=8, max_size=30))
def test_figures_match_the_reference_with_gaps_overlaps_and_zeros(airings):
    airings = {(28, "19:00", "One"): (30, 1, 5)} | airings
    rows = [
        make_history_row(
            day, clock_time, minutes, f"Title {rating % 3}", None, rating, channel, share=share
        )
        for (day, clock_time, channel), (minutes, rating, share) in airings.items()
    ]
    assert check_week(pd.DataFrame(rows), "One", MONDAY + timedelta(28))
