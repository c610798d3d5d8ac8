"""Merging of imported titles and their licences into the catalogue."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.seasons import (
    SERIES_FIELDS,
    get_season_lengths,
    has_stated_episodes_left,
    set_season_length,
    state_next_episode,
    update_series,
)

UNLISTED_HOLD = "the latest catalogue does not list it"
_RUN_COUNT_FIELDS = ("runs", "counted_from", "runs_used", "counting")


def merge_title_updates(project: Project, titles: Iterable[Title]) -> dict[str, Title]:
    """Return the new or changed titles. Blank and typed fields keep their existing values."""
    incoming: dict[str, Title] = {}
    for title in titles:
        title = state_next_episode(replace(title, name=project.aliases.get(title.name, title.name)))
        if earlier := incoming.get(title.name):
            if title.season != earlier.season and has_stated_episodes_left(earlier):
                # Each season's row may state a next episode. The first unfinished season's applies.
                title = replace(title, stated_episode=None)
            licences = tuple(dict.fromkeys(earlier.licences + title.licences))
            title = replace(_update_title(earlier, title), licences=licences)
        incoming[title.name] = title
    merged = {
        name: _update_title(old, title) if (old := project.catalogue.get(name)) else title
        for name, title in incoming.items()
    }
    return {name: title for name, title in merged.items() if title != project.catalogue.get(name)}


def _update_title(old: Title, new: Title) -> Title:
    updates = {k: v for k, v in _get_updates(old, new).items() if k not in SERIES_FIELDS}
    if not new.minutes:
        updates.pop("minutes", None)
    if old.source == "catalogue" or new.source == "history":
        updates.pop("source", None)
    if old.source == "catalogue" and new.source == "candidate":
        # The terms of an offer grant no rights.
        updates["licences"] = old.licences
    elif new.licences:
        updates["licences"] = _merge_licences(old.licences, new.licences)
    elif new.source == "catalogue":
        updates["licences"] = tuple(
            replace(licence, hold="") if licence.hold == UNLISTED_HOLD else licence
            for licence in old.licences
        )
    return _update_untyped_series(replace(old, **updates), new)


def _update_untyped_series(old: Title, new: Title) -> Title:
    if "next_episode" in old.typed_fields:
        new = replace(new, next_episode=None, stated_episode=None)
    title = update_series(old, new)
    if "seasons" in old.typed_fields:
        for season, length in get_season_lengths(old).items():
            title = set_season_length(title, season, length)
    if not {"episodes", "continuing"}.isdisjoint(old.typed_fields):
        title = set_season_length(title, old.season, old.episodes)
    return title


def _get_updates[T: (Title, Licence)](old: T, new: T) -> dict[str, Any]:
    """Return the values of `new` that are not blank, for the fields not typed in `old`."""
    values = {field.name: getattr(new, field.name) for field in fields(new)}
    return {
        name: value
        for name, value in values.items()
        if name not in old.typed_fields and value is not False and value not in (None, "", ())
    }


def _merge_licences(old: Sequence[Licence], new: Sequence[Licence]) -> tuple[Licence, ...]:
    """Return `new`, each updating the licence of `old` that it revises.

    Of the rest of `old`, the licences that the user typed and those of other seasons are kept.
    """
    unmatched, merged = list(old), []
    for licence in new:
        if revised := _find_revised_licence(licence, unmatched):
            unmatched.remove(revised)
            licence = _update_licence(revised, licence)
        merged.append(licence)
    kept = (
        licence
        for licence in unmatched
        if licence.typed_fields or not any(other.covers_season(licence.season) for other in new)
    )
    return (*merged, *kept)


def _update_licence(old: Licence, new: Licence) -> Licence:
    updates = {k: v for k, v in _get_updates(old, new).items() if k not in _RUN_COUNT_FIELDS}
    # The same count with no date is the same fact, so it keeps the date that it was given.
    is_repeated = new.runs == old.runs and (new.counted_from, new.runs_used) == (None, None)
    if new.runs is not None and "runs" not in old.typed_fields:
        count_fields = ("counting",) if is_repeated else _RUN_COUNT_FIELDS
        updates |= {name: getattr(new, name) for name in count_fields}
    updates["hold"] = new.hold
    return replace(old, **{k: v for k, v in updates.items() if k not in old.typed_fields})


def _find_revised_licence(new: Licence, licences: Sequence[Licence]) -> Licence | None:
    """Return the one of `licences` most like `new`, of those that share a season and a day."""
    overlapping = [
        old
        for old in licences
        if old.covers_season(new.season) and old.overlaps_days(new.available_from, new.available_to)
    ]
    return max(
        overlapping,
        key=lambda old: sum(getattr(old, f.name) == getattr(new, f.name) for f in fields(new)),
        default=None,
    )
