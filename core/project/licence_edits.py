"""Edits to a title's rights: its licences, holds and reruns."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from datetime import date
from typing import Any

from daypart.core.errors import DaypartError
from daypart.core.history.rerun_suitability import find_news_and_events
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import UNRESTRICTED, Licence


def add_licence(project: Project, name: str, licence: Licence) -> Project:
    """Add `licence` to title `name`. A title that had only aired becomes licensed."""
    return add_licence_to_titles(project, [name], licence)


def add_licence_to_titles(project: Project, names: Iterable[str], licence: Licence) -> Project:
    terms = {
        field.name: value
        for field in fields(Licence)
        if (value := getattr(licence, field.name)) != getattr(UNRESTRICTED, field.name)
    }
    titles = []
    for title in (project.catalogue[name] for name in names):
        licences = (*title.licences, _apply_changes(title.name, UNRESTRICTED, terms))
        source = "catalogue" if title.source == "history" else title.source
        titles.append(replace(title, licences=licences, source=source))
    return _replace_titles(project, titles)


def edit_all_licences(
    project: Project, names: Iterable[str], changes: Mapping[str, Any]
) -> Project:
    """Apply the field values in `changes` to every licence of the titles `names`."""
    titles = []
    for title in (project.catalogue[name] for name in names):
        licences = tuple(_apply_changes(title.name, old, changes) for old in title.licences)
        titles.append(replace(title, licences=licences))
    return _replace_titles(project, titles)


def edit_licence(project: Project, name: str, index: int, changes: Mapping[str, Any]) -> Project:
    """Apply the field values in `changes` to the licence at `index` of title `name`."""
    licences = list(project.catalogue[name].licences)
    licences[index] = _apply_changes(name, licences[index], changes)
    return _replace_titles(project, [replace(project.catalogue[name], licences=tuple(licences))])


def remove_licence(project: Project, name: str, index: int) -> Project:
    """Remove a licence. A title that loses its last one has no rights, rather than no limits."""
    title = project.catalogue[name]
    title = replace(title, licences=title.licences[:index] + title.licences[index + 1 :])
    if title.source == "catalogue" and not title.licences:
        title = replace(title, source="history", allows_reruns=False)
    return _replace_titles(project, [title])


def set_hold(project: Project, names: Iterable[str], reason: str) -> Project:
    """Put every licence of the titles `names` on hold for `reason`."""
    titles = (project.catalogue[name] for name in names)
    return _replace_titles(
        project,
        (
            replace(t, licences=tuple(replace(old, hold=old.hold or reason) for old in t.terms))
            for t in titles
        ),
    )


def release_hold(project: Project, names: Iterable[str]) -> Project:
    """Clear the holds of the titles `names`, so that their licences apply as they stand."""
    held_titles = (title for name in names if (title := project.catalogue[name]).hold)
    return _replace_titles(
        project,
        (
            replace(
                title,
                licences=tuple(
                    _apply_changes(title.name, old, {"hold": ""}) for old in title.licences
                ),
            )
            for title in held_titles
        ),
    )


def list_rerun_candidates(project: Project) -> list[str]:
    """Return the titles that "Allow reruns" for the whole history would change."""
    dataset = project.dataset
    aired_names: set[str] = project.cache.view_models.get_or_compute(
        "rerun candidates",
        lambda: set(dataset.own_history["title"].unique()) - find_news_and_events(dataset),
        identical=(dataset.history, dataset.catalogue, dataset.channel),
    )
    return [
        name
        for name, title in project.catalogue.items()
        if name in aired_names
        and (title.source == "history" or (title.source == "catalogue" and title.is_numbered))
        and not title.allows_reruns
    ]


def count_offered_reruns(project: Project) -> int:
    """Count the titles that could rerun, or return 0 if the project has a catalogue of its own."""
    has_catalogue = any(title.source == "catalogue" for title in project.catalogue.values())
    return 0 if has_catalogue else len(list_rerun_candidates(project))


def allow_reruns(project: Project, names: Iterable[str] | None = None) -> Project:
    """Let the titles `names` air again, within any licences that they have.

    None means every title in the channel's history, except news and events.
    """
    names = list_rerun_candidates(project) if names is None else names
    return _replace_titles(
        project, (replace(project.catalogue[name], allows_reruns=True) for name in names)
    )


def _apply_changes(name: str, licence: Licence, changes: Mapping[str, Any]) -> Licence:
    changed_keys = {key for key, value in changes.items() if value != getattr(licence, key)}
    # A released hold must not shield the licence from a later one.
    released_keys = {"hold"} if changes.get("hold") == "" else set()
    typed_fields = tuple(sorted({*licence.typed_fields, *changed_keys} - released_keys))
    licence = replace(licence, **{**changes, "typed_fields": typed_fields})
    if (licence.available_to or date.max) < (licence.available_from or date.min):
        raise DaypartError(f"The rights of “{name}” would end before they begin.")
    return licence


def _replace_titles(project: Project, titles: Iterable[Title]) -> Project:
    return project.replace_catalogue(project.catalogue | {title.name: title for title in titles})
