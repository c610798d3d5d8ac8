"""Simulate a ratings panel's measurements of the market."""

from datetime import timedelta

import numpy as np
import pandas as pd

from daypart.core.demo.audience_model import CLOCK, GENRES, compute_break_factor
from daypart.core.demo.market import SimulatedMarket, compute_film_fatigue, get_previous_starts

_PANEL_SIZE = 12000
"""Number of panel members, which determines the sampling error."""
_BREAK_INTERVAL_MINUTES, _BREAK_MINUTES = 30, 4
_BREAK_WEEKS = 8
BREAK_MINUTES_PER_HOUR = _BREAK_MINUTES * 60 / _BREAK_INTERVAL_MINUTES


def simulate_ratings(market: SimulatedMarket, rng: np.random.Generator) -> pd.DataFrame:
    """Return all channels' history: the expected ratings with weather, buzz and sampling noise."""
    expected = np.concatenate(
        [
            market.audience.compute_ratings(
                schedule,
                channel_index,
                compute_film_fatigue(schedule, get_previous_starts(schedule)),
                with_lead_ins=True,
            )
            for channel_index, schedule in enumerate(market.past_schedules)
        ]
    )
    history = pd.concat(market.past_schedules, ignore_index=True)
    starts = history["start"].to_numpy("datetime64[m]")
    day = (CLOCK.get_broadcast_days(starts) - CLOCK.get_broadcast_days(starts).min()).astype(int)
    weather = rng.normal(0, 0.035, day.max() + 1)[day]

    title, names = pd.factorize(history["title"])
    programmes = [market.programmes[name] for name in names]
    has_buzz = np.array(
        [programme.is_original and programme.genre != "News" for programme in programmes]
    )[title]
    title_week, weeks = pd.factorize(title * (day.max() + 1) + day // 7)
    log_buzz = np.where(has_buzz, rng.normal(0, 0.3, len(weeks))[title_week], 0)
    searches = (
        1000
        * np.array([programme.appeal for programme in programmes])[title] ** 2
        * np.exp(log_buzz)
    )

    noise_factor = np.exp(weather + 0.2 * log_buzz + rng.normal(0, 0.05, len(history)))
    viewer_counts = rng.binomial(_PANEL_SIZE, expected * noise_factor / noise_factor.mean() / 100)
    midpoints = starts + (history["minutes"].to_numpy() / 2).astype("timedelta64[m]")
    retention = compute_break_factor(
        midpoints, pd.Index(GENRES).get_indexer(pd.Index(history["genre"]))
    )
    final_episode = np.array([programme.episodes for programme in programmes], float)[title]
    return history.assign(
        rating=(100 * viewer_counts / _PANEL_SIZE).round(2),
        break_factor=np.minimum(retention + rng.normal(0, 0.025, len(history)), 1).round(3),
        buzz=np.where(has_buzz, searches.round(), np.nan),
        finale=np.where(np.isnan(final_episode), np.nan, history["episode"] == final_episode),
    ).sort_values("start", kind="stable", ignore_index=True)


def simulate_breaks(channel_history: pd.DataFrame) -> pd.DataFrame:
    """Return one rated ad break per half hour for the last `_BREAK_WEEKS` weeks of
    `channel_history`.
    """
    recent = channel_history[
        channel_history["start"] > channel_history["start"].max() - timedelta(weeks=_BREAK_WEEKS)
    ]
    rows: pd.DataFrame = recent.loc[
        recent.index.repeat((recent["minutes"] // _BREAK_INTERVAL_MINUTES).astype(int))
    ]
    offset_minutes = (
        rows.groupby(level=0).cumcount() * _BREAK_INTERVAL_MINUTES
        + (_BREAK_INTERVAL_MINUTES - _BREAK_MINUTES) // 2
    )
    return rows.assign(
        start=rows["start"] + pd.to_timedelta(offset_minutes, "min"),
        minutes=_BREAK_MINUTES,
        rating=(rows["rating"] * rows["break_factor"] * 0.95).round(2),
    )
