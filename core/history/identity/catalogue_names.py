"""Unique names for catalogue rows: one per programme, however it is spelt."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.possible_matches import get_kind, has_season
from daypart.core.schedule.title_spelling import (
    are_similar_lengths,
    compute_title_key,
    has_ellipsis,
    split_qualifier,
)


def assign_row_names(
    existing: Sequence[Title],
    incoming: Sequence[Title],
    user_aliases: Mapping[str, str],
    separated: Collection[str],
) -> tuple[list[str], list[str]]:
    """Return the names of the `existing` and the `incoming` catalogue rows.

    Spellings of one programme get one name. Programmes that share a name get a qualifier.
    """
    rows = [*existing, *incoming]
    targets = {compute_title_key(name): name for name in user_aliases.values()}
    targets |= {compute_title_key(old): new for old, new in user_aliases.items()}
    names = [row.name for row in rows]
    names_by_key = {compute_title_key(name): name for name in sorted(names)}
    qualified_keys = defaultdict[str, dict[str, str]](dict)
    for name in (*names, *user_aliases):
        base_name, qualifier = split_qualifier(name)
        if qualifier:
            qualified_keys[compute_title_key(base_name)][qualifier] = compute_title_key(name)
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        if row.name in separated:
            continue
        key = compute_title_key(row.name)
        if key in qualified_keys:
            key = next(filter(None, map(qualified_keys[key].get, _list_qualifiers(row))), key)
        groups[compute_title_key(targets[key]) if key in targets else key].append(index)
    for key, indices in groups.items():
        name = (
            targets.get(key)
            or choose_spelling(names[i] for i in indices if compute_title_key(names[i]) == key)
            or names_by_key[key]
        )
        clusters = _cluster_rows(rows, indices, len(existing))
        qualifiers = _choose_qualifiers([[rows[i] for i in cluster] for cluster in clusters])
        for cluster, qualifier in zip(clusters, qualifiers, strict=True):
            for index in cluster:
                names[index] = f"{name} ({qualifier})" if qualifier else name
    return names[: len(existing)], names[len(existing) :]


def choose_spelling(spellings: Iterable[str], counts: Mapping[str, int] | None = None) -> str:
    """Return the best spelling: complete, in mixed case, accented, and then the most frequent."""
    return min(
        spellings,
        key=lambda name: (
            has_ellipsis(name),
            name.isupper() or name.islower(),
            not any(letter.isalpha() and not letter.isascii() for letter in name),
            -counts.get(name, 0) if counts else 0,
            name != " ".join(name.split()),
            name,
        ),
        default="",
    )


def _list_qualifiers(title: Title) -> tuple[str, str, str]:
    return str(title.year or ""), get_kind(title), f"{title.minutes} min"


def _cluster_rows(
    rows: Sequence[Title], indices: list[int], existing_count: int
) -> list[list[int]]:
    """Partition the same-name rows `indices` into programmes."""

    def has_conflict(first: int, second: int) -> bool:
        # Between imports, a different length alone is a correction.
        compare_lengths = (first < existing_count) == (second < existing_count)
        return _are_different_programmes(rows[first], rows[second], compare_lengths=compare_lengths)

    if not any(has_conflict(*pair) for pair in combinations(indices, 2)):
        return [indices]
    clusters: list[list[int]] = []
    for index in sorted(indices, key=lambda i: _list_qualifiers(rows[i]), reverse=True):
        compatible = [c for c in clusters if not any(has_conflict(index, other) for other in c)]
        if compatible:
            minutes = rows[index].minutes
            min(compatible, key=lambda c: abs(rows[c[0]].minutes - minutes)).append(index)
        else:
            clusters.append([index])
    return clusters


def _are_different_programmes(first: Title, second: Title, *, compare_lengths: bool) -> bool:
    if has_season(first) and has_season(second):
        return False
    has_similar_length = are_similar_lengths(first.minutes, second.minutes)
    is_seasonal = has_season(first) or has_season(second)
    if first.year and second.year and abs(first.year - second.year) > 1 and not is_seasonal:
        return True
    return not has_similar_length and (
        compare_lengths or {get_kind(first), get_kind(second)} == {"film", "series"}
    )


def _choose_qualifiers(clusters: list[list[Title]]) -> list[str]:
    """Return each programme's year, kind or length: the first that all have and that is unique."""
    if len(clusters) == 1:
        return [""]
    options = [
        [max(values) for values in zip(*map(_list_qualifiers, cluster), strict=True)]
        for cluster in clusters
    ]
    for qualifiers in zip(*options, strict=True):
        if all(qualifiers) and len(set(qualifiers)) == len(clusters):
            return list(qualifiers)
    return [", ".join(filter(None, qualifiers)) for qualifiers in options]
