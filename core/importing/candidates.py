"""Selection of the best reading of a file, or of the question that its candidates leave open.

The detectors only propose. A reading is used only if the validator has no failure about it.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from daypart.core.errors import DaypartError
from daypart.core.importing import size_limits
from daypart.core.importing.detection.alternative_columns import (
    find_alternative,
    list_alternative_columns,
)
from daypart.core.importing.detection.structures import extract_table, list_structures
from daypart.core.importing.detection.unused_columns import list_unexplained_limits
from daypart.core.importing.file_layout import (
    ALLOWED_ROLES,
    REQUIRED_ROLES,
    AmbiguousLayoutError,
    FileLayout,
    LayoutChoice,
    Structure,
)
from daypart.core.importing.parsers.header_synonyms import NO_MATCH, get_match_level
from daypart.core.importing.questions import (
    build_column_question,
    build_failure_question,
    build_limit_question,
    create_column_choice,
)
from daypart.core.importing.reading import Reading, ReadingSource, read_table

_MAX_ALTERNATIVES = 4
_MAX_REVISIONS = 3
_MIN_COMPETING_SCORE = 0.3
"""Below this score, the likeliest structure gives the more useful question."""
_PLACEHOLDER_ANSWERS = {
    "week": date(2001, 1, 1),
    "date_order": "dmy",
    "decimal": ".",
    "stray_dates": "skip",
    "sheets": "channels",
}
"""Answers that let a reading with an open question be scored against the others."""
_SUSPECT_ROLES_BY_CHECK = {
    "rows": ("title", "start", "date"),
    "timeline": ("channel", "date"),
}


def select_reading(source: ReadingSource, layout: FileLayout) -> Reading:
    """Return the reading with the highest score, with `error` set unless it can be used.

    Structures are tried in order of likelihood, up to the first that explains the whole file.
    Raise DaypartError if no structure yields a table.
    """
    ranked: list[tuple[float, Reading]] = []
    first_error = None
    for structure in list_structures(source.workbook, source.sheets, layout):
        try:
            table = extract_table(source.workbook, source.sheets, structure, layout)
        except AmbiguousLayoutError as error:
            if scored := _score_unanswered_structure(source, structure, layout, error):
                ranked.append(scored)
        except DaypartError as error:
            first_error = first_error or error
        else:
            if table is None:
                continue
            size_limits.check_count(len(table.headings), size_limits.MAX_COLUMNS, "columns")
            reading = read_table(source, table, layout)
            ranked.append((_score_with_placeholders(source, reading, layout), reading))
        if ranked and ranked[-1][0] == 1:
            break
    else:
        # Only now, so that another column cannot make up for the wrong structure.
        revisions = [_revise_roles(source, reading, layout) for _, reading in ranked]
        ranked = [
            entry if revision is entry[1] else (revision.score, revision)
            for entry, revision in zip(ranked, revisions, strict=True)
        ]
    score, best = max(ranked, key=lambda entry: entry[0], default=(0, None))
    if ranked and score < _MIN_COMPETING_SCORE:
        score, best = ranked[0]
    if best is None or (first_error and score < 1):
        raise first_error or DaypartError(f"it has no {layout.structure} of programmes.")
    return best if best.error else _add_question(source, best, layout)


def _answer_with_placeholder(layout: FileLayout, error: DaypartError | None) -> FileLayout | None:
    """Return `layout` with an arbitrary answer to `error`, or None if there is no new one."""
    if not isinstance(error, AmbiguousLayoutError) or error.setting not in _PLACEHOLDER_ANSWERS:
        return None
    answer = LayoutChoice("", {error.setting: _PLACEHOLDER_ANSWERS[error.setting]})
    return None if getattr(layout, error.setting) else layout.apply_choice(answer)


def _score_with_placeholders(source: ReadingSource, reading: Reading, layout: FileLayout) -> float:
    while answered := _answer_with_placeholder(layout, reading.error):
        layout, reading = answered, read_table(source, reading.table, answered)
    return reading.score


def _score_unanswered_structure(
    source: ReadingSource, structure: Structure, layout: FileLayout, error: AmbiguousLayoutError
) -> tuple[float, Reading] | None:
    """Score a structure whose detector raised `error`. Its reading has no rows."""
    answered, latest_error = layout, error
    while next_layout := _answer_with_placeholder(answered, latest_error):
        answered = next_layout
        try:
            table = extract_table(source.workbook, source.sheets, structure, answered)
        except AmbiguousLayoutError as next_error:
            latest_error = next_error
        else:
            if table is None:
                return None
            reading = read_table(source, table, answered)
            resolved = replace(layout, kind=reading.layout.kind, columns=reading.layout.columns)
            score = _score_with_placeholders(source, reading, answered)
            return score, Reading(table, resolved, error=error)
    raise error


def _revise_roles(source: ReadingSource, reading: Reading, layout: FileLayout) -> Reading:
    """Return `reading` with each doubted role moved, if exactly one other column does better."""
    notes: list[str] = []
    for _ in range(_MAX_REVISIONS):
        improvements = [
            (choice, variant)
            for choice, variant in _iter_variants(source, reading, layout, is_unattended=True)
            if variant.score > reading.score and not _repeats_failure(variant, reading)
        ]
        best_score = max((variant.score for _, variant in improvements), default=0)
        best = [entry for entry in improvements if entry[1].score > 0.9 * best_score]
        best = [entry for entry in best if _is_named_by_heading(entry[0])] or best
        if len(best) != 1:
            break
        choice, reading = best[0]
        layout = layout.apply_choice(choice)
        notes.append(f"The file reads best this way: {choice.label}.")
    if notes and reading.parsed_file:
        parsed_file = replace(reading.parsed_file, notes=(*reading.parsed_file.notes, *notes))
        return replace(reading, parsed_file=parsed_file)
    return reading


def _repeats_failure(variant: Reading, reading: Reading) -> bool:
    """Return whether `variant` still fails the check that `reading` fails worst."""
    worst = [(failure.check, failure.role) for failure in reading.failures[:1]]
    return any((failure.check, failure.role) in worst for failure in variant.failures)


def _is_named_by_heading(choice: LayoutChoice) -> bool:
    return all(get_match_level(*column) < NO_MATCH for column in choice.changes["columns"].items())


def _iter_variants(
    source: ReadingSource, reading: Reading, layout: FileLayout, *, is_unattended: bool
) -> Iterator[tuple[LayoutChoice, Reading]]:
    """Yield the readings that give a suspect role to another column.

    If `is_unattended`, omit those that overrule a heading on indirect evidence.
    """
    kind = reading.layout.kind
    if kind not in ("history", "schedule") or reading.table.roles:
        return
    missing_roles = [role for role in REQUIRED_ROLES[kind] if not reading.get_heading(role)]
    failure = reading.failures[0] if reading.failures else None
    indirect_roles = _SUSPECT_ROLES_BY_CHECK.get(failure.check or "", ()) if failure else ()
    roles = [failure.role] if failure and failure.role else indirect_roles
    for role in ["title"] if missing_roles == ["title"] else roles:
        current = reading.get_heading(role)
        if role not in ALLOWED_ROLES[kind] or current in layout.columns:
            continue
        # Any column of labels, such as genres, would untangle a timeline if taken for channels,
        # and a second column of times is another time zone.
        is_headed = role in ("channel", "start") or (
            role in indirect_roles and get_match_level(current, role) < NO_MATCH
        )
        headings = (
            heading
            for heading in list_alternative_columns(reading.table, reading.layout.columns, role)
            if heading not in layout.columns
            and not (is_unattended and is_headed and get_match_level(heading, role) == NO_MATCH)
        )
        choices = [create_column_choice(name, role) for name in islice(headings, _MAX_ALTERNATIVES)]
        if role in ("rating", "start") and not layout.kind and role not in indirect_roles:
            choices = [create_column_choice(current, "")]
        for choice in choices:
            yield choice, read_table(source, reading.table, layout.apply_choice(choice))


def _add_question(source: ReadingSource, reading: Reading, layout: FileLayout) -> Reading:
    """Return `reading` with the first question that the user must answer, if any."""
    table, roles = reading.table, reading.layout.columns
    if reading.failures:
        variants = _iter_variants(source, reading, layout, is_unattended=False)
        choices = [choice for choice, variant in variants if variant.score > reading.score]
        return replace(reading, error=build_failure_question(reading, choices))
    if reading.layout.kind == "catalogue":
        limits = list_unexplained_limits(table, roles, dismissed=layout.columns)
        if not limits:
            return reading
        # An undecided column must not look dismissed when the user edits another.
        undecided = {limit.heading for limit in limits}
        decided = {heading: role for heading, role in roles.items() if heading not in undecided}
        resolved = replace(reading.layout, columns=decided)
        return replace(reading, layout=resolved, error=build_limit_question(limits[0], roles))
    for role in (
        ("date", "start", "title")
        if not table.roles and reading.layout.kind in ("history", "schedule")
        else ()
    ):
        heading = reading.get_heading(role)
        if (
            heading
            and heading not in layout.columns
            and (alternative := find_alternative(table, roles, heading))
        ):
            variant = read_table(source, table, reading.layout.assign_role(alternative, role))
            if variant.score == 1 and _differs_materially(variant, reading):
                return replace(
                    reading, error=build_column_question(table, role, [heading, alternative])
                )
    return reading


def _differs_materially(variant: Reading, reading: Reading) -> bool:
    """Return whether most airings of `variant` are not in `reading`, apart from letter case."""
    first, second = (
        {
            (start, title.casefold())
            for start, title in zip(rows["start"], rows["title"], strict=True)
        }
        for rows in (
            candidate.get_parsed_file().rows.head(1000) for candidate in (variant, reading)
        )
    )
    return 2 * len(first & second) < len(first)
