"""The vote for a title at a minute of a future day, with weights fitted to the channel's past.

The vote is linear in the features below, and estimates the probability that the title is on air.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daypart.core.history.draft.timeline import (
    EVENT,
    WEEKS_PER_YEAR,
    FloatArray,
    IntArray,
    Timeline,
)
from daypart.core.schedule.clock import MINUTES_PER_DAY

PRIOR_WEIGHTS = {
    "half_life_3_days": 0.1,
    "half_life_2_weeks": 0.3,
    "half_life_6_weeks": 0.2,
    "half_life_20_weeks": 0.15,
    "last_two_weeks": 0.1,
    "new_holder": 0.3,
    "strip_gain": 0.6,
    "strip_loss": 0.65,
    "other_days": 0.05,
    "on_air": 0.15,
    "off_air": -0.15,
    "numbered": 0.4,
    "season_share": 0.3,
    "season_gain": 0.2,
    "season_switch": 0.7,
}
"""The features, with the weights that apply until the channel's own past outweighs them."""
_HALF_LIVES_WEEKS = np.array([3 / 7, 2, 6, 20])
_STRIP_HALF_LIFE_DAYS = 3
_STRIP_WEEKS, _STRIP_WEEK_DECAY = 6, 0.55
_MIN_EXCLUSIVE_WEEKS = 2
"""A title that another day had in this many weeks, and the queried weekday in none, gains no vote
from that day.
"""
_SEASON_WEEK_OFFSETS = np.arange(-2, 3)
_PAST_YEAR_WEIGHTS = np.array([1.0, 0.7, 0.5, 0.35])
_OTHER_DAYS_HALF_LIFE_DAYS = 4
_HOLDER_WEEKS = 3
"""A title that has had a minute for this many weeks running is a change, not a disturbance."""
_OFF_AIR_DAYS = 7
_UNRATED_WEIGHT = 0.1
"""An unrated minute is weak evidence against a title, because rating files have gaps."""

_BACKTEST_ORIGIN_COUNT = 13
_HORIZON_WEIGHTS = np.array([2.0, 1.0, 0.5, 0.5])
"""The weight of the error in each week after an origin."""
_MAX_ORIGIN_STEP_WEEKS = 4
_MIN_BACKTEST_HISTORY_DAYS = 21
_SAMPLE_STEP_MINUTES = 20
_SAMPLED_SOURCE_COUNT = 8
_PRIOR_STRENGTH = 2000.0
"""The ridge penalty on a weight's distance from its prior, in sampled minutes."""


class VoteQuery(NamedTuple):
    """Titles at minutes of one weekday, to be judged on the days before `origin`."""

    origin: int
    day: int
    """Any day on that weekday."""
    minutes: IntArray
    codes: IntArray


def compute_votes(
    timeline: Timeline, weights: FloatArray, query: VoteQuery, target_days: IntArray
) -> FloatArray:
    """Return the vote for each element of `query` on each of `target_days`, from 0 to 1."""
    recent_features = _compute_recent_features(timeline, query)
    season_features = _compute_season_features(timeline, query, target_days)
    split = len(recent_features)
    votes = weights[:split] @ recent_features + np.tensordot(weights[split:], season_features, 1)
    clipped: FloatArray = np.clip(votes, 0, 1)
    return clipped


def fit_vote_weights(timeline: Timeline) -> FloatArray:
    """Return the weights that best predict the channel's later weeks from its earlier ones.

    They minimise the squared error over up to a year of origins, plus a ridge penalty towards
    `PRIOR_WEIGHTS`.
    """
    prior = np.array(list(PRIOR_WEIGHTS.values()))
    gram, moments = _PRIOR_STRENGTH * np.eye(len(prior)), _PRIOR_STRENGTH * prior
    week_count = (timeline.day_count - _MIN_BACKTEST_HISTORY_DAYS) // 7
    step = min(max(week_count // _BACKTEST_ORIGIN_COUNT, 1), _MAX_ORIGIN_STEP_WEEKS)
    for index, weeks_back in enumerate(range(1, week_count + 1, step)[:_BACKTEST_ORIGIN_COUNT]):
        origin = timeline.day_count - 7 * weeks_back
        for day in range(origin, origin + 7):
            if (query := _sample_query(timeline, origin, day, index)) is None:
                continue
            days = day + 7 * np.arange(len(_HORIZON_WEIGHTS))
            days = timeline.select_complete_days(days, timeline.day_count)
            recent = _compute_recent_features(timeline, query)
            season = _compute_season_features(timeline, query, days)
            aired = timeline.grid[days[:, None], query.minutes]
            features = np.concatenate([recent[:, None].repeat(len(days), 1), season])
            features = features[:, aired >= 0]
            horizon_weights = _HORIZON_WEIGHTS[(days - day) // 7].repeat((aired >= 0).sum(1))
            gram += features * horizon_weights @ features.T
            moments += features * horizon_weights @ (aired == query.codes)[aired >= 0]
    return np.linalg.solve(gram, moments).astype(np.float64)


def list_season_days(timeline: Timeline, days: IntArray, origin: int) -> IntArray:
    """Return the complete days within two weeks of a year before `days`, latest first."""
    weeks = _SEASON_WEEK_OFFSETS - WEEKS_PER_YEAR
    return timeline.select_complete_days(np.unique(days[:, None] + 7 * weeks)[::-1], origin)


def _sample_query(timeline: Timeline, origin: int, day: int, phase: int) -> VoteQuery | None:
    """Return the titles that could be drafted at evenly spaced minutes of `day`."""
    source_days = timeline.list_source_days(day, origin)[:_SAMPLED_SOURCE_COUNT]
    if not len(source_days):
        return None
    latest_days = timeline.select_complete_days(origin - np.arange(1, 7), origin)
    season_days = list_season_days(timeline, np.array([day + 7]), origin)
    minutes = np.arange(7 * phase % _SAMPLE_STEP_MINUTES, MINUTES_PER_DAY, _SAMPLE_STEP_MINUTES)
    days = np.concatenate([source_days, latest_days, season_days])
    codes = timeline.grid[days[:, None], minutes].astype(np.int64)
    keys, counts = np.unique((codes * MINUTES_PER_DAY + minutes)[codes >= 0], return_counts=True)
    # As in the draft, an unnumbered title that held a minute only once is not a candidate.
    rows = timeline.row_grid[days[0], keys % MINUTES_PER_DAY]
    is_launch = timeline.is_numbered[rows] & (timeline.codes[rows] == keys // MINUTES_PER_DAY)
    keys = keys[(counts > 1) | is_launch]
    return VoteQuery(origin, day, keys % MINUTES_PER_DAY, keys // MINUTES_PER_DAY)


def _compute_recent_features(timeline: Timeline, query: VoteQuery) -> FloatArray:
    """Return the features that do not depend on the target day, shaped (feature, element)."""
    days = timeline.list_source_days(query.day, query.origin)
    aired = timeline.grid[days[:, None], query.minutes]
    is_match = aired == query.codes
    decay = 0.5 ** (np.arange(len(days)) / _HALF_LIVES_WEEKS[:, None]) * timeline.day_weights[days]
    shares = decay @ is_match / np.maximum(decay @ _weigh_minutes(aired), 1e-30)

    has_holder = (aired[0] >= 0) & (aired[:_HOLDER_WEEKS] == aired[0]).all(0)
    strip_share, strip_strength = _compute_strip_share(timeline, query)
    strip_gain = strip_strength * np.maximum(strip_share - shares[1], 0)
    strip_loss = strip_strength * np.minimum(strip_share - shares[1], 0)
    latest_days = timeline.select_complete_days(query.origin - 1 - np.arange(14), query.origin)
    day_decay = 0.5 ** ((query.origin - latest_days) / _OTHER_DAYS_HALF_LIFE_DAYS)
    is_latest_match = timeline.grid[latest_days[:, None], query.minutes] == query.codes
    latest_rows = np.searchsorted(timeline.days, [query.origin - _OFF_AIR_DAYS, query.origin])
    is_on_air = np.zeros(len(timeline.titles) - EVENT, bool)
    is_on_air[timeline.codes[slice(*latest_rows)]] = True
    is_off_air = ~is_on_air[query.codes] & (aired[0] != EVENT)
    is_numbered = timeline.is_numbered[timeline.row_grid[days[0], query.minutes]]
    features: FloatArray = np.vstack(
        [
            shares,
            is_match[:2].all(0),
            has_holder * (is_match[0] - shares[2]),
            strip_gain * strip_share,
            strip_loss * (1 - strip_share),
            day_decay @ is_latest_match / max(day_decay.sum(), 1e-9),
            ~is_off_air * shares[2],
            is_off_air * shares[1],
            (is_numbered & is_match[0])
            * (1 - shares[1])
            * (1 - strip_strength * (1 - strip_share)),
        ]
    )
    return features


def _weigh_minutes(aired: NDArray[np.int32]) -> FloatArray:
    """Return the weight of each title code as evidence against other titles."""
    return np.where(aired >= 0, 1.0, np.where(aired == EVENT, 0.0, _UNRATED_WEIGHT))


def _compute_strip_share(timeline: Timeline, query: VoteQuery) -> tuple[FloatArray, FloatArray]:
    """Return a title's share of the last seven days, and how far its slot is a strip, from 0 to 1.

    Each day counts by how often it has had the same title as the day of the queried weekday.
    """
    days = query.origin - np.arange(1, 8)
    latest_day = days[(query.origin - 1 - query.day) % 7]
    offsets = 7 * np.arange(1, min(_STRIP_WEEKS, days[-1] // 7) + 1)
    days = timeline.select_complete_days(days, query.origin)
    if not (len(days) and len(offsets)):
        return np.zeros(len(query.codes)), np.zeros(len(query.codes))
    grid = timeline.grid
    earlier = grid[(latest_day - offsets)[:, None], query.minutes]
    other_earlier = grid[(days[:, None] - offsets)[:, :, None], query.minutes]
    is_same = other_earlier == earlier
    aired = grid[days[:, None], query.minutes]
    week_weights = _STRIP_WEEK_DECAY ** np.arange(len(offsets))[:, None] * (earlier >= 0)
    similarity = (is_same * week_weights).sum(1) / np.maximum(week_weights.sum(0), 1)
    exclusive_counts = ((other_earlier == query.codes) & (earlier != EVENT)).sum(1)
    exclusive_counts *= (earlier != query.codes).all(0)
    is_other_strip = (exclusive_counts >= _MIN_EXCLUSIVE_WEEKS) & (aired == query.codes)
    weights = similarity * _weigh_minutes(aired) * ~is_other_strip
    decay = 0.5 ** ((query.origin - 1 - days) / _STRIP_HALF_LIFE_DAYS) * timeline.day_weights[days]
    share = decay @ (weights * (aired == query.codes)) / np.maximum(decay @ weights, 1e-9)
    return share, np.minimum(weights[days != latest_day].sum(0) / 2, 1)


def _compute_season_features(
    timeline: Timeline, query: VoteQuery, target_days: IntArray
) -> FloatArray:
    """Return a title's share of the weeks around each target day in earlier years, its gain on
    the weeks before the origin in those years, and the cube of that change, which isolates a
    complete switch. The shape is (3, target day, element).
    """
    reference_day = query.origin - 1 - (query.origin - 1 - query.day) % 7 - 14
    years = np.arange(1, min(len(_PAST_YEAR_WEIGHTS), query.origin // (7 * WEEKS_PER_YEAR)) + 1)
    offsets = 7 * (_SEASON_WEEK_OFFSETS - WEEKS_PER_YEAR * years[:, None]).ravel()
    days = np.append(reference_day, target_days)[:, None] + offsets
    is_known = (days >= 0) & (days < query.origin)
    days = np.where(is_known, days, 0)
    weights = _PAST_YEAR_WEIGHTS[years - 1].repeat(len(_SEASON_WEEK_OFFSETS))
    weights = weights * is_known * timeline.is_complete[days] * timeline.day_weights[days]
    unique_days, columns = np.unique(days, return_inverse=True)
    weight_matrix = np.zeros((len(days), len(unique_days)))
    np.add.at(weight_matrix, (np.arange(len(days))[:, None], columns), weights)
    aired = timeline.grid[unique_days[:, None], query.minutes]
    totals = weight_matrix @ _weigh_minutes(aired)
    shares = weight_matrix @ (aired == query.codes) / np.maximum(totals, 1e-9)
    change = (shares[1:] - shares[0]) * (totals[1:] > 0) * (totals[0] > 0)
    reliability = totals[1:] / (totals[1:] + len(_SEASON_WEEK_OFFSETS))
    return np.stack([shares[1:], np.maximum(change, 0), change**3 * reliability])
