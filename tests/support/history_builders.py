"""Builders for small synthetic ratings histories, and for projects that contain them."""

from datetime import date, datetime, time, timedelta

import pandas as pd

from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project

MONDAY = date(2026, 11, 2)


def make_datetime(day, clock_time):
    """Return the datetime at `clock_time`, `day` days after `MONDAY`."""
    return datetime.combine(MONDAY + timedelta(day), time.fromisoformat(clock_time))


def make_history_row(
    day, clock_time, minutes, title, episode=None, rating=1.0, channel="One", **extra_columns
):
    start = make_datetime(day, clock_time)
    columns = {"title": title, "episode": episode, "rating": rating}
    return {"channel": channel, "start": start, "minutes": minutes, **columns, **extra_columns}


def make_evening_history(day_count, first_day=0, weekend=(5, 6)):
    """Return rows for daily news, a weekday serial with a next-morning repeat, and a weekend
    quiz.
    """
    rows, episode = [], 0
    for day in range(first_day + day_count):
        day_rows = [make_history_row(day, "19:00", 60, "News", rating=5.0)]
        if day % 7 in weekend:
            day_rows.append(make_history_row(day, "20:00", 60, "Quiz", rating=3.0))
        else:
            if episode:
                day_rows.insert(0, make_history_row(day, "10:00", 60, "Harbour", episode, 0.5))
            episode += 1
            day_rows.append(make_history_row(day, "20:00", 60, "Harbour", episode, 4.0))
        if day >= first_day:
            rows += day_rows
    return rows


def import_rows(rows, project=None, kind="history", **options):
    batch = encode_batch(kind, f"{kind}.csv", pd.DataFrame(rows))
    return merge_imported_data(project or Project(), batches=[batch], **options)


def list_day_airings(project, day, plan=None):
    """Return (clock time, label, episode) for each planned airing on broadcast day `day`."""
    span = project.channel.clock.get_day_span(MONDAY + timedelta(day))
    airings = (plan or project.plan).get_airings_between(*span)
    return [(f"{airing.start:%H:%M}", airing.label, airing.episode) for airing in airings]
