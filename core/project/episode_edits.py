"""Edits of the season, episodes and episode title of planned airings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import mode
from typing import Literal

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import add_title, edit_titles
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits import series
from daypart.core.schedule.edits.placement import require_unlocked
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing, EpisodePosition
from daypart.core.schedule.seasons import get_season_lengths, name_episodes

Numbering = Literal["automatic", "fixed", "onward", "special"]
"""`fixed` numbers one airing, outside its run. `onward` also numbers the rest of the run."""


@dataclass(frozen=True)
class EpisodeSettings:
    numbering: Numbering
    season: int | None
    episode: int | None
    episodes_per_slot: int
    episode_title: str

    @staticmethod
    def from_airing(airing: Airing) -> EpisodeSettings:
        is_fixed = airing.episode is not None and not airing.run
        numbering: Numbering = "fixed" if is_fixed else "automatic"
        if airing.season == SPECIALS_SEASON:
            numbering = "special"
        return EpisodeSettings(
            numbering,
            airing.season or None,
            airing.episode,
            airing.episodes_per_slot if airing.run else airing.episode_count,
            airing.episode_title,
        )


def edit_episodes(project: Project, ids: Collection[int], settings: EpisodeSettings) -> Project:
    """Apply the `settings` that differ from those of the first of the airings `ids`.

    Only `episodes_per_slot` applies to the others.
    """
    airings = project.plan.find_airings(ids)
    require_unlocked(airings)
    old = EpisodeSettings.from_airing(airings[0])
    if settings.episodes_per_slot != old.episodes_per_slot:
        resized = [series.set_episodes_per_slot(a, settings.episodes_per_slot) for a in airings]
        project = project.replace_plan(project.plan.replace_airings(put=resized))
    first_ids = {airings[0].id}
    if (settings.numbering, settings.season, settings.episode) != (
        old.numbering,
        old.season,
        old.episode,
    ):
        project = _renumber_airing(project, project.plan.find_airings(first_ids)[0], settings)
    if settings.episode_title != old.episode_title:
        (airing,) = project.plan.find_airings(first_ids)
        airing = replace(airing, episode_title=settings.episode_title)
        project = project.replace_catalogue(name_episodes(project.catalogue, [airing]))
        project = project.replace_plan(project.plan.replace_airings(put=[airing]))
    return project


def add_successor_series(project: Project, run_key: str, name: str, episode_count: int) -> Project:
    """Add a new series to the catalogue, with the episode length of the run that it will follow.

    Like a title that is typed into the grid it gets no licence, so the planner never places it.
    """
    minutes = mode(
        a.minutes // a.episodes_per_slot for a in project.plan.airings if a.run == run_key
    )
    return add_title(project, Title(name, minutes, episodes=episode_count, source="history"))


def set_last_episode(
    project: Project, name: str, season: int | None, episode: int | None
) -> Project:
    """Set the length of `season`, or of the current one if None. No `episode` means no end."""
    title = project.catalogue[name]
    if season in (None, title.season) or title.season is None:
        return edit_titles(project, [name], {"episodes": episode, "continuing": episode is None})
    lengths = get_season_lengths(title) | {season: episode}
    return edit_titles(project, [name], {"seasons": lengths.items()})


def _renumber_airing(project: Project, airing: Airing, settings: EpisodeSettings) -> Project:
    season, episode = settings.season, settings.episode
    match settings.numbering:
        case "automatic":
            airing = series.set_episode(airing, None) if not airing.run else airing
        case "special":
            airing = series.set_episode(airing, None, SPECIALS_SEASON)
        case _ if episode is None:
            raise DaypartError("Give the episode's number.")
        case "fixed":
            airing = series.set_episode(airing, episode, season)
        case "onward":
            position = EpisodePosition(season, episode or 1)
            return project.replace_plan(series.renumber_from(project.plan, airing, position))
    return project.replace_plan(project.plan.replace_airings(put=[airing]))
