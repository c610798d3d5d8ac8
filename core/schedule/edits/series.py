"""Edits of series: successors, repeats and fixed episode numbers."""

from collections.abc import Sequence
from dataclasses import replace

from daypart.core.errors import DaypartError
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.edits.placement import require_unlocked
from daypart.core.schedule.episode_numbering import create_run_key, queue_successor
from daypart.core.schedule.plan import MAX_EPISODES_PER_SLOT, Airing, EpisodePosition, Plan, Run
from daypart.core.schedule.seasons import get_season_lengths, get_start_position, list_known_seasons


def rank_successors(plan: Plan, run: str, catalogue: Catalogue) -> list[Title]:
    """Return the series that could follow `run`: unscheduled, licensed and similar in length and
    genre first.
    """
    last = catalogue.get(plan.runs[run].series[-1], Title("", 0))
    scheduled_names = {name for other in plan.runs.values() for name in other.series}
    series = [t for t in catalogue.values() if t.is_numbered and t.source != "candidate"]
    return sorted(
        series,
        key=lambda t: (
            t.name in scheduled_names,
            t.source != "catalogue",
            abs(t.minutes - last.minutes) > last.minutes / 4,
            t.genre != last.genre,
            -(t.score or 0),
        ),
    )


def list_handover_seasons(run: Run, title: Title) -> list[int | None]:
    """Return the seasons of `title`, the last series of `run`, that a successor can follow."""
    if len(run.series) > 1:
        return list_known_seasons(title, get_start_position(title).season)[-1:]
    seasons = list_known_seasons(title, run.season)
    return [run.last_season] if run.last_season in seasons else seasons


def add_successor(plan: Plan, run: str, title: str, catalogue: Catalogue) -> Plan:
    """Append `title` to `run`. A series that is already in the run starts again.

    Raise `DaypartError` if the preceding series has no episode count.
    """
    last = plan.runs[run].series[-1]
    entry = catalogue.get(last, Title(last, 0))
    season = list_handover_seasons(plan.runs[run], entry)[-1]
    has_length = get_season_lengths(entry).get(season or 0, entry.episodes)
    if not (has_length or plan.runs[run].get_end(last)):
        raise DaypartError(f"{last} has no last episode yet, so nothing can follow it.")
    return queue_successor(plan, run, title)


def remove_last_successor(plan: Plan, run: str) -> Plan:
    """Remove the last queued series from `run`, unless it is the only one."""
    series = plan.runs[run].series
    last_season = plan.runs[run].last_season if len(series) > 2 else None
    ends = tuple(end for end in plan.runs[run].ends if end.title in series[:-1] and len(series) > 2)
    shortened = replace(
        plan.runs[run], series=series[:-1] or series, last_season=last_season, ends=ends
    )
    return replace(plan, runs={**plan.runs, run: shortened})


def set_last_season(plan: Plan, run: str, season: int | None) -> Plan:
    """End the first series of `run` after `season`. None lets it run through all its seasons."""
    return replace(plan, runs={**plan.runs, run: replace(plan.runs[run], last_season=season)})


def renumber_from(plan: Plan, airing: Airing, position: EpisodePosition) -> Plan:
    """Give `airing` the episode at `position`, and number the rest of its run on from there."""
    require_unlocked([airing])
    if airing.run not in plan.runs or airing.lag is not None:
        raise DaypartError("Only an airing that advances a series can number the later ones.")
    run = plan.runs[airing.run]
    earlier = [a for a in plan.airings if a.run == airing.run and a.start < airing.start]
    shown = [episode for a in earlier if a.lag is None for episode in a.series_episodes]
    title = airing.title or run.series[-1]
    if not shown and title == run.series[0]:
        return replace(plan, runs={**plan.runs, airing.run: run.replace_position(position)})
    index, key = run.series.index(title), create_run_key(title, plan.runs)
    runs = {
        airing.run: replace(run, series=run.series[: index + 1]),
        key: Run(
            run.series[index:],
            position.episode,
            run.premiere,
            (*run.aired, *shown),
            position.season,
            ends=run.ends,
        ),
    }
    later = [a for a in plan.airings if a.run == airing.run and a.start >= airing.start]
    plan = replace(plan, runs=plan.runs | runs)
    return plan.replace_airings(put=[replace(a, run=key) for a in later])


def set_episodes_per_slot(airing: Airing, episode_count: int) -> Airing:
    """Make the slot hold `episode_count` episodes. The rest of its run moves up or back."""
    if not 1 <= episode_count <= MAX_EPISODES_PER_SLOT:
        raise DaypartError(
            f"A slot holds 1 to {MAX_EPISODES_PER_SLOT} episodes, not {episode_count}."
        )
    return airing.replace_episode_count(episode_count)


def mark_repeat(plan: Plan, airings: Sequence[Airing], repeat: bool) -> Plan:
    """Mark `airings` as repeats of their run's latest episode, or as advancing the run."""
    require_unlocked(airings)
    lag = 0 if repeat else None
    marked = [replace(a, premiere=not repeat, lag=lag if a.run else None) for a in airings]
    return plan.replace_airings(put=marked)


def set_episode(airing: Airing, episode: int | None, season: int | None = None) -> Airing:
    """Fix the episode number and detach the airing from its run.

    None restores automatic numbering, unless `season` is `SPECIALS_SEASON`.
    """
    detached = replace(airing, season=season, episode=episode, episode_title="", run="", lag=None)
    if episode is None:
        return detached.clear_episode()
    return detached.replace_episode_count(airing.episodes_per_slot)


def is_repeat(airing: Airing) -> bool:
    return airing.lag is not None or airing.premiere is False
