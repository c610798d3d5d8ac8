"""Checks that parsed rows look like broadcasts: their timeline, channels, titles and ratings."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.importing.formats.cells import quote_cell
from daypart.core.importing.parsers.dates import parse_date_components
from daypart.core.importing.parsers.times import looks_like_time, split_leading_time
from daypart.core.importing.validation.check_failure import CheckFailure
from daypart.core.importing.validation.sheet_sample import CellType, SheetSample, is_title_like
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.text import format_date

_MAX_SAMPLE_ROWS = 20_000
_TITLE_SAMPLE_SIZE = 300
_MIN_ROWS = 8
_MIN_GAP_DAYS = 28
_MAX_CLASH_FRACTION = 0.2
_MAX_LENGTH_MINUTES = 240
_MAX_SYNOPSIS_WORDS = 9
_FLAG_OR_NUMBER = re.compile(
    r"live|hd|sd|new|repeat|yes|no|true|false|[a-z]|(?:ep|episode|s)?[ .#]*\d+|[a-z]*\d{4,}\w*",
    re.I,
)
_PERIOD_NAME = re.compile(r"(?:week|wk|w|kw|day|sheet|page|tabelle|feuil|hoja|blad)\W*\d+", re.I)


def check_timeline(rows: pd.DataFrame) -> Iterator[CheckFailure]:
    """Yield a failure if one channel has two programmes at once for much of the time."""
    rows = rows.head(_MAX_SAMPLE_ROWS)
    if len(rows) < _MIN_ROWS:
        return
    keys = [rows[name] for name in ("channel", "audience") if name in rows]
    keys += [rows[name].isna() for name in ("overnight", "consolidated") if name in rows]
    streams = np.asarray(rows.groupby(keys).ngroup(), np.int64)
    minutes = rows["start"].to_numpy("datetime64[m]").astype(np.int64)
    # Separate the streams on one axis, by whole days.
    positions = streams * 10**5 * MINUTES_PER_DAY + minutes
    order = np.argsort(positions, kind="stable")
    gaps, lengths = np.diff(positions[order]), rows["minutes"].to_numpy()[order[:-1]]
    is_clash = gaps == 0
    is_overlap = lengths > 1.5 * gaps + 5
    fraction = float(is_clash.mean())
    if is_overlap.mean() > 2 * _MAX_CLASH_FRACTION:
        is_clash, fraction = is_overlap, float(is_overlap.mean())
    if fraction > _MAX_CLASH_FRACTION:
        first, second = (rows.iloc[order[is_clash.argmax() + offset]] for offset in (0, 1))
        yield CheckFailure(
            f"{fraction:.0%} of the programmes would be on air together with another, such as "
            f"{quote_cell(first['title'])} and {quote_cell(second['title'])} on "
            f"{format_date(second['start'])} at {second['start']:%H:%M}. "
            "A column of dates or channels may be missing.",
            min(2 * fraction, 1),
            check="timeline",
        )
    elif (row := _find_backward_night(positions, streams)) is not None:
        yield CheckFailure(
            f"{quote_cell(rows['title'].iloc[row])} would start on "
            f"{format_date(rows['start'].iloc[row])} at {rows['start'].iloc[row]:%H:%M}, most of a "
            "day before the programme above it, and so it is on other days.",
            0.3,
            check="timeline",
        )
    elif (np.isnan(lengths) | is_overlap).mean() > _MAX_CLASH_FRACTION and (
        fraction := _compute_revisited_fraction(positions, streams)
    ) > _MAX_CLASH_FRACTION:
        yield CheckFailure(
            "it goes through the same hours more than once, as if it held several channels or "
            "days that it does not name.",
            fraction,
            check="timeline",
        )


def check_day_gaps(rows: pd.DataFrame) -> Iterator[CheckFailure]:
    """Yield a failure if a daily listing has a day or two far from all the others."""
    days = np.unique(rows["start"].to_numpy("datetime64[D]"))
    cluster_ids = np.cumsum(np.diff(days, prepend=days[0]) >= np.timedelta64(_MIN_GAP_DAYS, "D"))
    is_isolated = np.bincount(cluster_ids)[cluster_ids] <= 2
    if 0 < is_isolated.mean() < 0.2:
        yield CheckFailure(
            f"{format_date(pd.Timestamp(days[is_isolated.argmax()]))} is far from its other days.",
            float(is_isolated.mean()),
            check="days",
        )


def check_starts(rows: pd.DataFrame) -> Iterator[CheckFailure]:
    """Yield a failure if the start times look like lengths."""
    starts = rows["start"].head(_MAX_SAMPLE_ROWS)
    minutes = starts.dt.hour * 60 + starts.dt.minute
    if len(rows) > 2 and minutes.max() < _MAX_LENGTH_MINUTES:
        yield CheckFailure(
            f"every start would be at {starts[minutes.idxmax()]:%H:%M} or earlier, like a length.",
            1,
            role="start",
        )


def check_channels(rows: pd.DataFrame) -> Iterator[CheckFailure]:
    names = pd.unique(rows["channel"].head(_MAX_SAMPLE_ROWS)).tolist()
    if len(names) < 2:
        return
    period_count = sum(
        bool(_PERIOD_NAME.fullmatch(name) or (day and day.is_date_only))
        for name, day in zip(names, parse_date_components(names), strict=True)
    )
    if 2 * period_count > len(names) or len(names) > max(0.5 * len(rows), 20):
        yield CheckFailure(
            f"it would have {len(names):,} channels, such as {quote_cell(names[0])} and "
            f"{quote_cell(names[1])}.",
            0.5,
            check="channels",
        )


def check_titles(
    rows: pd.DataFrame, samples: Sequence[SheetSample], *, has_heading: bool
) -> Iterator[CheckFailure]:
    """Yield a failure if the titles look like something else.

    If `has_heading`, the file calls them titles, and only their form is checked.
    """
    titles = rows["title"].iloc[:: len(rows) // _TITLE_SAMPLE_SIZE + 1].tolist()
    defects = {
        "begin with a time": [bool(split_leading_time(title)) for title in titles],
        "be times": [looks_like_time(title) for title in titles],
    }
    if not has_heading:
        defects["be sentences"] = [len(title.split()) > _MAX_SYNOPSIS_WORDS for title in titles]
        defects["be flags, codes or numbers"] = [
            not is_title_like(title) or bool(_FLAG_OR_NUMBER.fullmatch(title)) for title in titles
        ]
        days = parse_date_components(titles)
        defects["be days"] = [bool(day and day.is_date_only) for day in days]
        is_monotonous = len(titles) >= _MIN_ROWS and 3 * len(set(titles)) <= min(
            _count_unused_texts(samples), 12
        )
        defects["hardly vary, where another column does"] = [is_monotonous] * len(titles)
    for description, is_defective in defects.items():
        if len(titles) > 2 and (fraction := float(np.mean(is_defective))) > 0.5:
            example = titles[is_defective.index(True)]
            yield CheckFailure(
                f"the titles would {description}, such as {quote_cell(example)}.",
                fraction,
                role="title",
            )
            return


def check_ratings(
    rows: pd.DataFrame, samples: Sequence[SheetSample], *, has_heading: bool
) -> Iterator[CheckFailure]:
    """Yield a failure if most rows have no rating, or if unheaded ratings look like counters."""
    rated_count, unrated_count = (
        sum(int(sample.match_role(role).any(axis=1).sum()) for sample in samples)
        for role in ("rating", "unrated")
    )
    fraction = unrated_count / max(rated_count + unrated_count, 1)
    ratings = rows["rating"].head(_MAX_SAMPLE_ROWS).dropna()
    if unrated_count >= _MIN_ROWS and fraction > (0.9 if has_heading else 0.25):
        yield CheckFailure(
            f"{fraction:.0%} of the programmes would be left out for having no rating.",
            fraction,
            role="rating",
        )
    elif not has_heading and len(ratings) >= _MIN_ROWS:
        is_count = (ratings % 1 == 0).mean() > 0.7 and ratings.max() < 100
        is_per_title = ratings.groupby(rows["title"]).nunique().max() == 1 and (
            2 * rows["title"].nunique() <= len(rows)
        )
        if (is_count and 3 * ratings.nunique() < len(ratings)) or is_per_title:
            examples = ", ".join(f"{rating:g}" for rating in ratings.unique()[:3])
            yield CheckFailure(
                f"the ratings would be numbers such as {examples}, which hardly vary.",
                0.5,
                role="rating",
            )


def _count_unused_texts(samples: Sequence[SheetSample]) -> int:
    """Return the largest number of distinct unused texts in a column that most records fill."""
    return max(
        (
            len(np.unique(sample.codes[is_text & sample.record_mask, column]))
            for sample in samples
            if sample.record_mask.any()
            for column, is_text in enumerate(sample.match_type(CellType.TEXT).T)
            if is_text[sample.record_mask].mean() > 0.8
        ),
        default=0,
    )


def _find_backward_night(positions: IntArray, streams: IntArray) -> int | None:
    """Return a row at which a chronological list steps back by most of a day, if it often does."""
    order = np.argsort(streams, kind="stable")
    steps = np.diff(positions[order])
    is_backward = (steps < -14 * 60) & (steps > -MINUTES_PER_DAY)
    is_chronological = ((steps > 0) & (steps < 10 * 60)).mean() > 0.6
    day_count = len(np.unique(positions // MINUTES_PER_DAY))
    # The step after the misdated rows is longer by the day that was lost.
    is_frequent = min(is_backward.sum(), (steps > 20 * 60).sum()) > max(1, 0.3 * day_count)
    return int(order[is_backward.argmax() + 1]) if is_chronological and is_frequent else None


def _compute_revisited_fraction(positions: IntArray, streams: IntArray) -> float:
    """Return the fraction of time that more than one chronological run of rows covers.

    `positions` are minutes, in file order. Return 0 for rows that are not in order of time.
    """
    positions = positions[np.argsort(streams, kind="stable")]
    steps = np.diff(positions)
    if ((steps > 0) & (steps < 10 * 60)).mean() < 0.7:
        return 0
    run_ids = np.cumsum(np.append(0, steps < -120))
    spans = (
        pd.Series(positions).groupby([run_ids, positions // MINUTES_PER_DAY]).agg(["min", "max"])
    ).sort_values("min")
    first, last = spans["min"].to_numpy(), spans["max"].to_numpy()
    overlaps = np.minimum(np.maximum.accumulate(last)[:-1], last[1:]) - first[1:]
    return float(overlaps.clip(0).sum() / max((last - first).sum(), 1))
