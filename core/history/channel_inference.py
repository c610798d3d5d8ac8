"""Inference of a channel's day start, week start, weekend and step from its history."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.errors import DaypartError
from daypart.core.history.shares import is_total_viewing
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import BroadcastClock

_LOOKBACK = pd.Timedelta(weeks=12)
_CANDIDATE_STEPS = (60, 30, 15, 10)
_DEFAULT_START_HOUR = 6
_WEEKEND_PRIORS = {(5, 6): 0.05, (4, 5): 0.0, (3, 4): -0.05}
"""Score bonus for each candidate weekend: Saturday-Sunday, Friday-Saturday, Thursday-Friday."""


@memoise_per_table
def list_channels(history: pd.DataFrame) -> list[str]:
    """Return the monitored channels, most watched first."""
    viewing = (history["rating"] * history["minutes"].fillna(1)).groupby(history["channel"]).sum()
    names = list(viewing.sort_values(ascending=False, kind="stable").index)
    return [name for name in names if not is_total_viewing(name)] or names


def infer_channel(history: pd.DataFrame, name: str = "") -> Channel:
    """Infer the settings of channel `name`, or of the most watched.

    `history` may be a schedule table.
    """
    rated = history if "rating" in history else history.assign(rating=1.0)
    names = list_channels(rated)
    name = _match_channel_name(name, names)
    own_history = rated[rated["channel"] == name]
    recent = own_history[own_history["start"] > own_history["start"].max() - _LOOKBACK]
    similarity = _compute_day_similarity(_sample_hourly_titles(recent))
    weekend = _infer_weekend(similarity)
    clock = BroadcastClock(weekend=frozenset(weekend), week_start=(weekend[1] + 1) % 7)
    clock = replace(clock, day_start=60 * _infer_day_start_hour(own_history, recent, similarity))
    minutes = clock.get_broadcast_minutes(recent["start"])
    step = next((step for step in _CANDIDATE_STEPS if np.mean(minutes % step == 0) >= 0.97), 5)
    return Channel(name, clock, step, decimals=choose_decimals(recent["rating"].mean()))


def choose_decimals(mean: float) -> int:
    """Return enough decimals to show a change of a few per cent in a rating of `mean`."""
    return min(max(math.ceil(1.5 - math.log10(mean)), 0), 6) if mean > 0 else 2


def _match_channel_name(name: str, names: list[str]) -> str:
    if not names:
        raise DaypartError("There are no ratings to learn from.")
    if not name or name in names:
        return name or names[0]
    matches = [
        candidate for candidate in names if candidate.casefold().split() == name.casefold().split()
    ]
    if len(matches) != 1:
        listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
        raise DaypartError(f"The history has no channel called {name}. It has: {listed}.")
    return matches[0]


def _sample_hourly_titles(own_history: pd.DataFrame) -> NDArray[np.int64]:
    """Return title codes at half past each hour, shaped (week, calendar weekday, hour); -1 if
    nothing is on.
    """
    starts = own_history["start"].to_numpy("datetime64[m]")
    calendar = BroadcastClock(day_start=0)
    first, last = calendar.get_week_starts(np.array([starts.min(), starts.max()]))
    sample_times = np.arange(
        first + np.timedelta64(30, "m"), last + np.timedelta64(7, "D"), np.timedelta64(60, "m")
    )
    order = np.argsort(starts, kind="stable")
    row_indices = order[np.searchsorted(starts[order], sample_times, side="right") - 1]
    offsets = (sample_times - starts[row_indices]).astype(np.int64)
    covered = (offsets >= 0) & (offsets < own_history["minutes"].fillna(60).to_numpy()[row_indices])
    return np.where(covered, pd.factorize(own_history["title"])[0][row_indices], -1).reshape(
        -1, 7, 24
    )


def _compute_day_similarity(titles: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return, per weekday pair and hour, the fraction of weeks with the same title; 0 if
    unobserved.
    """
    a, b = titles[:, :, None, :], titles[:, None, :, :]
    both_observed = (a >= 0) & (b >= 0)
    shares: NDArray[np.float64] = ((a == b) & both_observed).sum(0) / np.maximum(
        both_observed.sum(0), 1
    )
    return shares


def _compute_strip_contrast(similarity: NDArray[np.float64], weekend: tuple[int, int]) -> float:
    """Return the mean similarity among working days minus that between working days and
    `weekend`.
    """
    others = [day for day in range(7) if day not in weekend]
    among = similarity[np.ix_(others, others)][~np.eye(5, dtype=bool)]
    return float(among.mean() - similarity[np.ix_(others, weekend)].mean())


def _infer_weekend(similarity: NDArray[np.float64]) -> tuple[int, int]:
    daytime = similarity[:, :, 8:].mean(2)
    return max(
        _WEEKEND_PRIORS,
        key=lambda days: _compute_strip_contrast(daytime, days) + _WEEKEND_PRIORS[days],
    )


def _infer_day_start_hour(
    own_history: pd.DataFrame, recent: pd.DataFrame, similarity: NDArray[np.float64]
) -> int:
    """Return the day's start hour. Before it, weekend programmes appear one calendar day late."""
    weekend = _infer_weekend(similarity)
    shifted_weekend = ((weekend[0] + 1) % 7, (weekend[1] + 1) % 7)
    belongs_to_yesterday = np.array(
        [
            _compute_strip_contrast(similarity[:, :, hour], shifted_weekend)
            - _compute_strip_contrast(similarity[:, :, hour], weekend)
            for hour in range(8)
        ]
    )
    starts = recent["start"].dt
    days = starts.normalize().nunique()
    start_frequency = np.bincount(starts.hour[starts.minute == 0], minlength=24) / days
    first = own_history["start"].min()
    last = (
        (own_history["start"] + pd.to_timedelta(own_history["minutes"].fillna(0), "min"))
        .max()
        .round("10min")
    )

    def score_hour(hour: int) -> float:
        # A ratings file that does not begin or end at midnight usually does so at the day start.
        boundary_count = sum(
            hour > 0 and (edge.hour, edge.minute) == (hour, 0) for edge in (first, last)
        )
        fit = belongs_to_yesterday[:hour].sum() - belongs_to_yesterday[hour:].sum()
        return float(fit) + 0.5 * boundary_count**2 + (0.25 if hour == _DEFAULT_START_HOUR else 0.0)

    return max(
        (h for h in range(8) if start_frequency[h] >= 0.8 or h == _DEFAULT_START_HOUR),
        key=score_hour,
    )
