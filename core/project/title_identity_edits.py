"""Matching of a project's titles after an import, and the user's answers about matches."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from daypart.core.history.identity.catalogue_names import assign_row_names
from daypart.core.history.identity.certain_matches import match_titles
from daypart.core.history.identity.spelling_usage import USAGE_COLUMNS, summarise_spellings
from daypart.core.history.identity.title_joins import TitleJoins, apply_title_joins
from daypart.core.history.table_schemas import AIRING_KEYS
from daypart.core.project.baseline import rebuild_baseline
from daypart.core.project.catalogue_edits import merge_titles, rename_titles
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.title_spelling import compute_title_key


def reconcile_titles(
    project: Project, incoming_titles: Sequence[Title] = ()
) -> tuple[Project, list[Title]]:
    """Recompute the automatic joins from the enabled imports, and rename titles to match.

    Also return `incoming_titles`, catalogue rows that are about to be merged, under their names in
    the project. The caller rebuilds the baseline.
    """
    renamed_rows, incoming_titles = _assign_names(project, incoming_titles)
    project = rename_titles(project, renamed_rows)
    stated_titles = _get_stated_titles(project.catalogue)
    stated_titles |= {t.name: t for t in incoming_titles if t.source != "history"}
    aliases, joins = _match_project_titles(project, stated_titles)
    renamed = {}
    for name, title in project.catalogue.items():
        if title.source == "history":
            is_shared = name in joins.homonyms
            renamed[name] = (
                joins.select_homonym(name, title.minutes) if is_shared else aliases.get(name, name)
            )
    if (aliases, joins) != (project.aliases, project.title_joins):
        project = replace(project, aliases=aliases, title_joins=joins)
    return rename_titles(project, renamed), [
        replace(title, name=aliases[title.name]) if title.name in aliases else title
        for title in incoming_titles
    ]


def name_catalogue_rows(project: Project, titles: Sequence[Title]) -> list[Title]:
    """Return the catalogue rows `titles` under the names that importing them would use."""
    return _assign_names(project, titles)[1]


def join_table_titles(project: Project, table: pd.DataFrame) -> pd.DataFrame:
    """Return the schedule `table`, which is not imported, with the project's title names."""
    history_spellings = project.get_merged_table("history").list_distinct_values("title")
    known_spellings = sorted({*history_spellings, *project.catalogue, *project.aliases})
    by_key = {compute_title_key(spelling): spelling for spelling in known_spellings}
    exact_spellings = {*known_spellings, ""}
    respelt = {
        name: name if name in exact_spellings else by_key.get(compute_title_key(name), name)
        for name in table["title"].unique()
    }
    table = table.assign(title=table["title"].map(respelt))
    table = apply_title_joins(table, project.aliases, project.title_joins)
    is_new = ~table["title"].isin({*exact_spellings, *project.aliases.values()})
    if not is_new.any():
        return table
    stated_titles = _get_stated_titles(project.catalogue)
    aliases, joins = _match_project_titles(project, stated_titles, table[is_new])
    # A new spelling can become its group's name, but the model knows the group by its current name.
    current_names = {
        aliases.get(name, name): project.aliases.get(name, name) for name in known_spellings
    }
    new_aliases = {
        name: current_names.get(group := aliases.get(name, name), group)
        for name in table["title"][is_new].unique()
    }
    return apply_title_joins(table, new_aliases, TitleJoins(episode_titles=joins.episode_titles))


def confirm_matches(project: Project, pairs: Iterable[tuple[str, str]]) -> Project:
    """Join each (spelling, title) of `pairs`, now and in later imports."""
    merged_names = set()
    for spelling, name in pairs:
        name = name if name in project.catalogue else project.aliases[name]
        # A spelling that is offered for several titles joins the first only.
        if spelling not in merged_names and spelling != name:
            project = merge_titles(project, [spelling], name)
            merged_names.add(spelling)
    return rebuild_baseline(reconcile_titles(project)[0])


def reject_matches(project: Project, pairs: Iterable[tuple[str, str]]) -> Project:
    """Record that each (spelling, title) of `pairs` is two programmes."""
    catalogue = dict(project.catalogue)
    for spelling, name in pairs:
        keys = {*catalogue[spelling].distinct_from, compute_title_key(name)}
        catalogue[spelling] = replace(catalogue[spelling], distinct_from=tuple(sorted(keys)))
    return replace(project, catalogue=catalogue)


def separate_spellings(project: Project, spellings: Sequence[str]) -> Project:
    """Undo the joins of `spellings`, and exclude them from automatic joins."""
    pairs = [(spelling, project.aliases[spelling]) for spelling in spellings]
    separated = tuple(sorted({*project.title_joins.separated, *spellings}))
    project = replace(
        project,
        aliases={old: new for old, new in project.aliases.items() if old not in spellings},
        title_joins=replace(project.title_joins, separated=separated),
    )
    project = rebuild_baseline(reconcile_titles(project)[0])
    return reject_matches(project, [pair for pair in pairs if pair[0] in project.catalogue])


def _assign_names(project: Project, titles: Sequence[Title]) -> tuple[dict[str, str], list[Title]]:
    """Return the new names of the project's catalogue rows, and `titles` under theirs."""
    existing = _get_stated_titles(project.catalogue)
    rows = [title for title in titles if title.source != "history"]
    existing_names, row_names = assign_row_names(
        list(existing.values()), rows, _get_user_aliases(project), project.title_joins.separated
    )
    named_rows = [
        row if row.name == name else replace(row, name=name)
        for row, name in zip(rows, row_names, strict=True)
    ]
    inferred_titles = [title for title in titles if title.source == "history"]
    return dict(zip(existing, existing_names, strict=True)), named_rows + inferred_titles


def _match_project_titles(
    project: Project, stated_titles: Catalogue, *extra_tables: pd.DataFrame
) -> tuple[dict[str, str], TitleJoins]:
    """Return all aliases, the user's included, and the details of the automatic ones."""
    merged_tables = [project.get_merged_table(kind) for kind in ("history", "schedule")]
    tables = [merged.decode_columns(USAGE_COLUMNS, merged.airing_mask) for merged in merged_tables]
    other_spellings = {*project.catalogue, *project.aliases}
    for kind in ("viewing", "reviews"):
        other_spellings.update(project.get_merged_table(kind).list_distinct_values("title"))
    user_aliases = _get_user_aliases(project)
    aliases, joins = match_titles(
        summarise_spellings(
            tables + [table.drop_duplicates(AIRING_KEYS) for table in extra_tables]
        ),
        other_spellings,
        stated_titles,
        user_aliases,
        project.title_joins.separated,
    )
    return aliases | user_aliases, joins


def _get_stated_titles(catalogue: Catalogue) -> dict[str, Title]:
    return {name: title for name, title in catalogue.items() if title.source != "history"}


def _get_user_aliases(project: Project) -> dict[str, str]:
    automatic = project.title_joins.reasons
    return {old: new for old, new in project.aliases.items() if old not in automatic}
