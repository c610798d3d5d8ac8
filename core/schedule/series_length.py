"""Estimated lengths of series whose last episode is unknown."""

from dataclasses import replace
from statistics import median_high

from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.plan import Plan, Run, SeriesEpisode
from daypart.core.schedule.seasons import get_season_lengths, get_start_position

_MIN_COMPARABLE_SERIES = 3
_MIN_DEFAULT_EPISODES = 6
_MAX_MINUTES_RATIO = 1.25


def estimate_episode_count(title: Title, catalogue: Catalogue) -> int:
    """Return the likely number of the last episode in the current season of `title`.

    It is the median of the known lengths that reach its next episode: those of its other seasons,
    or else of the series with a similar running time. With none, it is taken to be half over.
    """
    reached = title.next_episode or 1
    if own := [n for n in get_season_lengths(title).values() if n and n >= reached]:
        return median_high(own)
    comparable = [
        other.episodes
        for other in catalogue.values()
        if other.episodes
        and other.episodes >= max(reached, 2)
        and max(other.minutes, title.minutes)
        <= _MAX_MINUTES_RATIO * min(other.minutes, title.minutes)
    ]
    if len(comparable) >= _MIN_COMPARABLE_SERIES:
        return median_high(comparable)
    return max(2 * reached, _MIN_DEFAULT_EPISODES)


def has_estimated_end(run: Run, title: Title) -> bool:
    """Return whether `run` ends the series `title` after an estimated number of episodes."""
    end = run.get_end(title.name)
    return end is not None and title.get_episode_count(end.season) is None


def end_series_by_estimate(plan: Plan, run_key: str, catalogue: Catalogue) -> Plan:
    """Give the last series of a run an estimated end, if it is finite and its length is unknown.

    Call `renumber_episodes` afterwards.
    """
    run = plan.runs[run_key]
    title = catalogue.get(run.series[-1])
    if title is None or title.continuing or run.get_end(title.name):
        return plan
    season, episode = run.position if len(run.series) == 1 else get_start_position(title)
    season = title.season if season is None else season
    while title.get_episode_count(season) is not None:
        if season in (None, run.last_season) or (season or 0) + 1 not in get_season_lengths(title):
            return plan
        season, episode = (season or 0) + 1, 1
    episode_count = estimate_episode_count(replace(title, next_episode=episode), catalogue)
    ends = (*run.ends, SeriesEpisode(title.name, episode_count, season))
    return replace(plan, runs=plan.runs | {run_key: replace(run, ends=ends)})
