"""Edits to the catalogue, and the merging of two spellings of a title."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from daypart.core.errors import DaypartError
from daypart.core.history.competitor_edits import CompetitorEdit
from daypart.core.history.edit_archive import EditArchive
from daypart.core.project.confirmed_slot import ConfirmedSlot
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Catalogue, Season, StatedEpisode, Title
from daypart.core.schedule.edits.strand_edits import parse_strand_labels
from daypart.core.schedule.episode_numbering import renumber_edited_runs
from daypart.core.schedule.estimates import AiringEstimate
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.seasons import (
    get_season_lengths,
    merge_series,
    replace_seasons,
    set_seasons,
)
from daypart.core.schedule.strands import UNANNOUNCED_SUFFIX
from daypart.core.schedule.title_spelling import compute_title_key

_RIGHTS_ORDER = ("catalogue", "candidate", "history")


def add_title(project: Project, title: Title) -> Project:
    _check_name_is_free(project, title.name)
    values = {field.name: getattr(title, field.name) for field in fields(Title)}
    del values["typed_fields"]
    return project.replace_catalogue(
        {**project.catalogue, title.name: _mark_typed(_validate_title(title), values)}
    )


def edit_titles(project: Project, names: Iterable[str], changes: Mapping[str, Any]) -> Project:
    """Apply the field values in `changes` to the titles `names`.

    A new `name` also renames their airings.
    """
    values = {key: value for key, value in changes.items() if key != "name"}
    if values.get("continuing") or values.get("episodes"):
        values = {"continuing": False, "episodes": None} | values
    edited = {
        name: _mark_typed(_validate_title(_change_title(project, name, values)), values)
        for name in names
    }
    if values.get("next_episode") or values.get("season"):
        project = project.edit_channels(partial(_set_next_episodes, edited))
    project = project.replace_catalogue({**project.catalogue, **edited})
    if "name" in changes:
        (old,) = edited
        if changes["name"] != old:
            _check_name_is_free(project, changes["name"], owner=old)
            project = merge_titles(project, [old], changes["name"])
    return project


def set_season(project: Project, name: str, season: Season) -> Project:
    """Add or replace `season` of title `name`. Episodes with no season number become season 1."""
    if (title := project.catalogue[name]).is_numbered and title.season is None:
        project = edit_titles(project, [name], {"season": 1})
    lengths = get_season_lengths(project.catalogue[name])
    seasons = tuple(map(Season._make, (lengths | dict([season])).items()))
    return edit_titles(project, [name], {"seasons": seasons})


def remove_season(project: Project, name: str, number: int) -> Project:
    lengths = get_season_lengths(project.catalogue[name])
    seasons = tuple(Season(*entry) for entry in lengths.items() if entry[0] != number)
    return edit_titles(project, [name], {"seasons": seasons})


def remove_titles(project: Project, names: Collection[str]) -> Project:
    """Remove titles from the catalogue, keeping their ratings.

    Raise `DaypartError` if one is scheduled or queued.
    """
    removed_names = set(names)
    for own in project.own_channels:
        scenarios_by_title = own.find_scheduled_titles()
        if name := min(removed_names.intersection(scenarios_by_title), default=""):
            channel_text = f" on {own.channel.name}" if project.other_channels else ""
            raise DaypartError(
                f"“{name}” is scheduled in “{scenarios_by_title[name]}”{channel_text}. "
                "Take it off first."
            )
    return project.replace_catalogue(
        {n: t for n, t in project.catalogue.items() if n not in removed_names}
    )


def merge_titles(project: Project, names: Iterable[str], into: str) -> Project:
    """Make `names` aliases of `into`, in the history, in every plan and in later imports."""
    renamed = {name: into for name in names if name != into}
    earlier = {old: renamed.get(new, new) for old, new in project.aliases.items() if old != into}
    joins = project.title_joins.rename_titles(renamed)
    return rename_titles(replace(project, aliases=earlier | renamed, title_joins=joins), renamed)


def rename_titles(project: Project, renamed: Mapping[str, str]) -> Project:
    """Apply `renamed` to the catalogue and every plan, combining titles that get the same name."""
    renamed = {old: new for old, new in renamed.items() if old != new}
    if not renamed:
        return project
    catalogue = {name: title for name, title in project.catalogue.items() if name not in renamed}
    groups = defaultdict[str, list[Title]](list)
    for old, new in renamed.items():
        if old in project.catalogue:
            groups[new].append(project.catalogue[old])
    for name, titles in groups.items():
        catalogue[name] = _combine_titles(
            name, [catalogue[name], *titles] if name in catalogue else titles
        )
    project = replace(
        project,
        competitor_edits=_rename_in_records(project.competitor_edits, renamed),
        estimates=_rename_in_records(project.estimates, renamed),
    )
    return project.edit_channels(partial(_rename_in_channel, renamed)).replace_catalogue(catalogue)


def find_title_names(project: Project, spellings: Collection[str]) -> dict[str, str]:
    """Map each of `spellings` that is a variant of a catalogue title to that title's name."""
    if not spellings:
        return {}
    names = {**project.aliases, **{name: name for name in project.catalogue}}
    names_by_key = {compute_title_key(spelling): name for spelling, name in names.items()}
    matches = {s: names.get(s) or names_by_key.get(compute_title_key(s), "") for s in spellings}
    return {spelling: name for spelling, name in matches.items() if name in project.catalogue}


def respell_plan(project: Project, plan: Plan) -> Plan:
    """Return `plan` with the catalogue's names for titles that were typed in other spellings."""
    unknown_names = {airing.title for airing in plan.airings} - project.catalogue.keys() - {""}
    renamed = find_title_names(project, unknown_names)
    return _rename_in_plan(plan, renamed) if renamed else plan


def _rename_in_channel(renamed: Mapping[str, str], project: Project) -> Project:
    templates = {
        name: replace(template, airings=_rename_in_airings(template.airings, renamed))
        for name, template in project.templates.items()
    }
    return replace(
        project,
        templates=templates,
        publications={
            key: replace(publication, airings=_rename_in_airings(publication.airings, renamed))
            for key, publication in project.publications.items()
        },
        confirmed_slots=_rename_in_records(project.confirmed_slots, renamed),
        rules=replace(project.rules, titles=_rename_keys(project.rules.titles, renamed)),
        edit_archives={
            name: _rename_in_archive(archive, renamed)
            for name, archive in project.edit_archives.items()
        },
        baseline=_rename_in_plan(project.baseline, renamed),
        scenarios={
            name: _rename_in_plan(plan, renamed) for name, plan in project.scenarios.items()
        },
    )


def _rename_in_records[Record: (ConfirmedSlot, CompetitorEdit, AiringEstimate)](
    records: tuple[Record, ...], renamed: Mapping[str, str]
) -> tuple[Record, ...]:
    return tuple(replace(r, title=renamed.get(r.title, r.title)) for r in records)


def _check_name_is_free(project: Project, name: str, owner: str = "") -> None:
    if not name.strip():
        raise DaypartError("A title needs a name.")
    if name in project.catalogue:
        raise DaypartError(f"“{name}” is already in the catalogue. To make them one, use Merge.")
    existing_name = project.aliases.get(name) or find_title_names(project, [name]).get(name, owner)
    if existing_name != owner:
        raise DaypartError(f"“{name}” is a spelling of “{existing_name}”.")


def _change_title(project: Project, name: str, values: Mapping[str, Any]) -> Title:
    """Apply `values`, in which `seasons` replaces all the seasons and `season` selects one."""
    if name not in project.catalogue:
        raise DaypartError(f"“{name}” is no longer in the catalogue. It was renamed or removed.")
    title, values = project.catalogue[name], dict(values)
    if "seasons" in values:
        title = set_seasons(title, values.pop("seasons"))
    if values.get("season") not in (None, title.season):
        lengths = get_season_lengths(title) or {values["season"]: title.episodes}
        values.setdefault("next_episode", title.next_episode if title.season is None else 1)
        title = replace_seasons(title, lengths, values["season"])
    elif "season" in values and values["season"] is None and title.other_seasons:
        raise DaypartError(f"“{name}” has several seasons, so one must be the current season.")
    title = replace(title, **values)
    # The next episode of a series on air is an edit of its runs, and is rebased with them.
    runs = (run for own in project.own_channels for run in own.baseline.runs.values())
    if values.get("next_episode") and not any(run.series[0] == name for run in runs):
        starts = project.dataset.own_history["start"]
        as_of = starts.max().to_pydatetime() if len(starts) else None
        stated_episode = StatedEpisode(title.season, values["next_episode"], as_of)
        title = replace(title, stated_episode=stated_episode)
    return title


def _mark_typed(title: Title, values: Mapping[str, Any]) -> Title:
    """Protect the fields in `values` from imports. A cleared field is no longer protected."""
    typed_fields = {*title.typed_fields, *values} - {"source", "licences"}
    typed_fields -= {
        key for key, value in values.items() if value is False or value in (None, "", ())
    }
    return replace(title, typed_fields=tuple(sorted(typed_fields)))


def _validate_title(title: Title) -> Title:
    if title.continuing and title.episodes:
        raise DaypartError(f"“{title.name}” cannot both have a last episode and have no end.")
    return title


def _combine_titles(name: str, spellings: list[Title]) -> Title:
    """Merge `spellings` into one title, taking the first non-blank value of each field, licensed
    titles first.
    """
    spellings = sorted(spellings, key=lambda title: _RIGHTS_ORDER.index(title.source))
    values: dict[str, Any] = {}
    for field in fields(Title):
        candidates = [getattr(title, field.name) for title in spellings]
        values[field.name] = next((v for v in candidates if v not in (None, "")), candidates[0])
    for key in ("licences", "typed_fields"):
        # The terms of an offer grant no rights to a title that is licensed.
        peers = (title for title in spellings if title.source == spellings[0].source)
        values[key] = tuple(dict.fromkeys(item for title in peers for item in getattr(title, key)))
    values["distinct_from"] = tuple(sorted({k for t in spellings for k in t.distinct_from}))
    values["allows_reruns"] = any(title.allows_reruns for title in spellings)
    return merge_series(replace(Title(**values), name=name), spellings)


def _set_next_episodes(edited: Catalogue, project: Project) -> Project:
    scenarios = {
        name: _apply_next_episodes(plan, edited, project.catalogue)
        for name, plan in project.scenarios.items()
    }
    return replace(project, scenarios=scenarios)


def _apply_next_episodes(plan: Plan, edited: Catalogue, before: Catalogue) -> Plan:
    """Set each edited series' run to its new `next_episode`.

    Of several runs, only those at the old value change.
    """
    runs = dict(plan.runs)
    run_counts = Counter(run.series[0] for run in runs.values())
    for key, run in plan.runs.items():
        name = run.series[0]
        if name not in edited:
            continue
        old, new = before[name], edited[name]
        is_current = run.next_episode == old.next_episode and run.season in (None, old.season)
        if run_counts[name] == 1 or is_current:
            # A run of an earlier season stays in it, unless the season was edited too.
            season = run.season if new.season == old.season else new.season
            runs[key] = replace(
                run, season=season, next_episode=new.next_episode or run.next_episode
            )
    return replace(plan, runs=runs)


def _rename_in_plan(plan: Plan, renamed: Mapping[str, str]) -> Plan:
    runs = {key: _rename_in_run(run, renamed) for key, run in plan.runs.items()}
    return replace(plan, airings=_rename_in_airings(plan.airings, renamed), runs=runs)


def _rename_in_archive(archive: EditArchive, renamed: Mapping[str, str]) -> EditArchive:
    return EditArchive(
        tuple(replace(e, airing=_rename_in_airing(e.airing, renamed)) for e in archive.airings),
        tuple(replace(e, run=_rename_in_run(e.run, renamed)) for e in archive.runs),
    )


def _rename_in_run(run: Run, renamed: Mapping[str, str]) -> Run:
    series = tuple(renamed.get(name, name) for name in run.series)
    aired, ends = (
        tuple(e._replace(title=renamed.get(e.title, e.title)) for e in episodes)
        for episodes in (run.aired, run.ends)
    )
    return replace(run, series=series, aired=aired, ends=ends)


def _rename_in_airings(airings: Iterable[Airing], renamed: Mapping[str, str]) -> tuple[Airing, ...]:
    return tuple(_rename_in_airing(airing, renamed) for airing in airings)


def _rename_in_airing(airing: Airing, renamed: Mapping[str, str]) -> Airing:
    return replace(airing, title=renamed[airing.title]) if airing.title in renamed else airing


def _rename_keys[T](settings: Mapping[str, T], renamed: Mapping[str, str]) -> dict[str, T]:
    """Rename the keys of `settings`. The target title's existing value takes precedence."""
    inherited = {renamed[name]: value for name, value in settings.items() if name in renamed}
    return inherited | {name: value for name, value in settings.items() if name not in renamed}


def apply_plan_edit(project: Project, plan: Plan) -> Project:
    """Replace the current plan with `plan`, adding its unknown titles to the catalogue."""
    names = {airing.title for airing in plan.airings} - {""}
    if any(name not in project.catalogue or name.endswith(UNANNOUNCED_SUFFIX) for name in names):
        plan = respell_plan(project, parse_strand_labels(plan))
        # Source `history` grants no rights, so the planner never proposes a mistyped title.
        new_titles = {
            airing.title: Title(airing.title, airing.minutes, source="history")
            for airing in plan.airings
            if airing.title and airing.title not in project.catalogue
        }
        if new_titles:
            project = replace(project, catalogue=project.catalogue | new_titles)
    numbered = renumber_edited_runs(plan, project.plan, project.catalogue)
    return replace(project, scenarios=project.scenarios | {project.scenario: numbered})
