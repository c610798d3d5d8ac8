"""Detection of column roles and the file kind: by heading where the cells agree with it, else by
cell content.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.importing.detection.raw_table import RawTable
from daypart.core.importing.file_layout import (
    ALLOWED_ROLES,
    REPEATABLE_ROLES,
    REQUIRED_ROLES,
    ROLE_LABELS,
    FileKind,
    FileLayout,
)
from daypart.core.importing.formats.cells import Cell, format_cell, quote_cell
from daypart.core.importing.parsers.dates import parse_date_components
from daypart.core.importing.parsers.episode_numbers import parse_episode, parse_season
from daypart.core.importing.parsers.header_synonyms import (
    EXACT_MATCH,
    PARTIAL_MATCH,
    WEAK_MATCH,
    get_match_level,
    is_audience_heading,
    match_header_roles,
    normalise_header,
    split_data_type,
)
from daypart.core.importing.parsers.numbers import is_missing, is_number, parse_flag, parse_numbers
from daypart.core.importing.parsers.times import (
    compute_time_fraction,
    looks_like_time,
    parse_duration,
    parse_times,
)
from daypart.core.importing.parsers.title_markers import (
    AGE_RATING_SYSTEMS,
    is_certificate,
    parse_status,
)

_SAMPLE_SIZE = 120
_MAX_DATA_TYPE_LABELS = 4
_MEASURE_ROLES = ("rating", "viewers", "share")
_SHARE_RANK = _MEASURE_ROLES.index("share")
_MIN_FRACTION_SHARE = 0.25
_ENOUGH_DISTINCT_TITLES = 8
_MIN_SLOT_SECONDS = 5 * 60
_MAX_BAND_SECONDS = 15 * 60
_KIND_DETECTION_ROLES = (*ALLOWED_ROLES["history"], "viewer", "text")


@dataclass(frozen=True)
class ColumnSample:
    """An evenly spaced sample of a column's non-empty cells."""

    heading: str
    cells: list[Cell]
    fill_fraction: float
    """The fraction of the table's rows in which the column is not empty."""

    def compute_fraction(self, predicate: Callable[[Cell], object]) -> float:
        return sum(bool(predicate(cell)) for cell in self.cells) / max(len(self.cells), 1)

    @cached_property
    def date_fraction(self) -> float:
        if self.compute_fraction(lambda cell: re.search(r"\d", format_cell(cell))) < 0.5:
            return 0
        return float(
            np.mean(
                [
                    bool(components and components.numbers)
                    for components in parse_date_components(self.cells)
                ]
            )
        )

    @property
    def has_weekdays(self) -> bool:
        if len(distinct_cells := list(set(self.cells))) > 7 or not self.is_textual:
            return False
        return all(day and day.weekday is not None for day in parse_date_components(distinct_cells))

    @cached_property
    def time_fraction(self) -> float:
        return float(np.isfinite(parse_times(self.cells).seconds).mean()) if self.cells else 0

    @cached_property
    def numbers(self) -> FloatArray:
        return parse_numbers([cell for cell in self.cells if is_number(cell)], ".")

    @property
    def is_numeric(self) -> bool:
        return 2 * len(self.numbers) >= len(self.cells) > 0

    @property
    def has_fractions(self) -> bool:
        return self.is_numeric and bool((self.numbers % 1 != 0).mean() > _MIN_FRACTION_SHARE)

    @property
    def is_textual(self) -> bool:
        text_fraction = self.compute_fraction(
            lambda cell: not is_number(cell) and not looks_like_time(cell)
        )
        return text_fraction > 0.6 and self.date_fraction < 0.5

    @property
    def has_age_ratings(self) -> bool:
        """Whether the column holds age classifications rather than audience ratings."""
        heading_roles = {role for role, _ in match_header_roles(self.heading)}
        decimal_fraction = self.compute_fraction(
            lambda cell: re.search(r"\d[.,]\d", format_cell(cell))
        )
        if decimal_fraction or (heading_roles and "certificate" not in heading_roles):
            return False
        distinct_numbers = set(self.numbers.tolist())
        has_enough_values = (
            len(self.cells) > (2 if len(distinct_numbers) > 1 else 5)
            and max(distinct_numbers, default=0) >= 12
        )
        matches_system = any(distinct_numbers <= system for system in AGE_RATING_SYSTEMS)
        return matches_system and (has_enough_values or self.compute_fraction(is_certificate) > 0)

    @cached_property
    def has_data_types(self) -> bool:
        """Whether the cells label each row as overnight or consolidated."""
        labels = {format_cell(cell) for cell in self.cells}
        return (
            len(labels) <= _MAX_DATA_TYPE_LABELS
            and all(split_data_type(label, include_vague=True)[0] for label in labels)
            and any(split_data_type(label)[0] for label in labels)
            and not _matches_role(self.heading, "title")
        )

    def accepts_role(self, role: str) -> bool:
        match role:
            case "date":
                return self.date_fraction >= 0.5
            case "start" | "end":
                return self.time_fraction >= 0.3
            case "available_from" | "available_to" | "counted_from":
                return self.compute_fraction(looks_like_time) < 0.5 or self.date_fraction >= 0.5
            case "minutes":
                return (
                    self.compute_fraction(
                        lambda cell: is_number(cell) or not math.isnan(parse_duration(cell))
                    )
                    >= 0.5
                )
            case "rating" | "score":
                return self.is_numeric and not self.has_age_ratings
            case "season":
                return self.compute_fraction(lambda cell: not math.isnan(parse_season(cell))) >= 0.5
            case "episode_title":
                flag_fraction = self.compute_fraction(lambda cell: not math.isnan(parse_flag(cell)))
                return self.is_textual and flag_fraction < 0.5
            case "episode" | "episode_to":
                return (
                    self.compute_fraction(lambda cell: not math.isnan(parse_episode(cell))) >= 0.5
                )
            case "premiere" | "repeat" | "finale":
                return (
                    self.compute_fraction(lambda cell: not math.isnan(parse_status(role, cell)))
                    >= 0.5
                )
            case "buzz" | "break_factor" | "year" | "popularity" | "estimate":
                return self.is_numeric
            case "total_viewing":
                return self.is_numeric
            case "genre" | "audience" | "region":
                return bool(self.cells) and not self.is_numeric
        return bool(self.cells)


def detect_roles(table: RawTable, layout: FileLayout) -> tuple[FileKind, dict[str, str], list[str]]:
    """Return the file kind, the role of each column, and notes on inferred roles.

    Rating columns are ordered by priority: the first becomes the target audience of a new project.
    """
    samples = [sample_column(table, index) for index in range(len(table.headings))]
    user_roles = {name: role for name, role in layout.columns.items() if name in table.headings}
    explicit_roles = {
        heading: role for heading, role in table.roles.items() if role not in user_roles.values()
    } | user_roles
    unassigned = (
        []
        if table.roles
        else [
            column_sample
            for column_sample in samples
            if column_sample.heading not in explicit_roles
        ]
    )
    unassigned = _drop_projected_share(unassigned)
    kind = layout.kind
    if kind is None:
        listing_roles = _assign_roles(unassigned, explicit_roles, _KIND_DETECTION_ROLES, None)[0]
        is_rights_list = _is_rights_list(table, unassigned, explicit_roles, listing_roles)
        kind = "catalogue" if is_rights_list else _detect_file_kind(table, samples, listing_roles)
    allowed_roles = ALLOWED_ROLES[kind]
    roles, notes = _assign_roles(
        unassigned,
        {heading: role for heading, role in explicit_roles.items() if role in allowed_roles},
        allowed_roles,
        kind,
    )
    start_headings = [heading for heading, role in roles.items() if role == "start"]
    time_samples = [
        sample
        for sample in samples
        if sample.heading.startswith("Start ") or _matches_role(sample.heading, "start")
    ]
    if (
        start_headings
        and start_headings[0] not in user_roles
        and sum(sample.accepts_role("start") for sample in time_samples) > 1
    ):
        notes.append(f"Of several columns of times, {quote_cell(start_headings[0])} was used.")
    for sample in (
        unassigned if kind in ("history", "schedule") and layout.kind != "schedule" else ()
    ):
        has_rating_heading = any(
            _matches_role(sample.heading, measure) for measure in _MEASURE_ROLES
        )
        if has_rating_heading and sample.cells and sample.heading not in roles:
            content_description = "age ratings" if sample.has_age_ratings else "too few numbers"
            notes.append(
                f"{quote_cell(sample.heading)} holds {content_description}, "
                "so it is not used as a rating."
            )
    return kind, roles | {heading: "" for heading in table.headings if heading not in roles}, notes


def _drop_projected_share(samples: list[ColumnSample]) -> list[ColumnSample]:
    """Omit a share beside projected ratings and no measured ones, as in an exported plan."""
    is_plan = any(sample.heading.casefold() == "projected" for sample in samples) and not any(
        _matches_role(sample.heading, role) for sample in samples for role in ("rating", "viewers")
    )
    return [s for s in samples if not (is_plan and _matches_role(s.heading, "share"))]


def _matches_role(heading: str, role: str) -> bool:
    return bool(matches := match_header_roles(heading)) and matches[0][0] == role


def sample_column(table: RawTable, index: int) -> ColumnSample:
    codes = table.codes[:, index]
    codes = codes[codes != 0]
    sampled_codes = codes[np.linspace(0, len(codes) - 1, min(len(codes), _SAMPLE_SIZE)).astype(int)]
    cells = [table.dictionary.cells[code] for code in sampled_codes.tolist()]
    return ColumnSample(
        table.headings[index],
        [cell for cell in cells if not is_missing(cell)] or cells,
        len(codes) / max(len(table), 1),
    )


def _assign_roles(
    unassigned: list[ColumnSample],
    explicit_roles: dict[str, str],
    allowed_roles: tuple[str, ...],
    kind: FileKind | None,
) -> tuple[dict[str, str], list[str]]:
    roles = dict(explicit_roles)
    if "data_type" in allowed_roles and "data_type" not in roles.values():
        roles |= {s.heading: "data_type" for s in [s for s in unassigned if s.has_data_types][:1]}
    candidates = []
    for index, sample in enumerate(unassigned):
        matches = match_header_roles(sample.heading)
        for rank, (role, match_level) in enumerate(matches):
            if (
                role in ("other", "certificate")
                and role not in allowed_roles
                and match_level < WEAK_MATCH
            ):
                if not _is_bare_rating(sample.heading):
                    break
            elif (
                rank == 0
                or matches[0][1] != EXACT_MATCH
                or matches[0][0] in (*_MEASURE_ROLES, "start", "end")
            ):
                candidates.append((_rank_match(sample, role, match_level), rank, index, role))
    measure_ranks: dict[str, tuple[int, int]] = {}
    for _, _, index, role in sorted(entry for entry in candidates if entry[0] < math.inf):
        sample, target_role = unassigned[index], "rating" if role in _MEASURE_ROLES else role
        if role == "episode" and not sample.accepts_role(role):
            target_role = "episode_title"
        elif role == "title" and _is_season_column(sample):
            target_role = "season"
        elif role == "total_viewing" and kind == "minutes":
            # Minute ratings have a column per channel, and total viewing is read as one of them.
            role = target_role = "rating"
        is_assigned = target_role not in REPEATABLE_ROLES and target_role in roles.values()
        if (
            sample.heading in roles
            or is_assigned
            or target_role not in allowed_roles
            or not sample.accepts_role(target_role)
        ):
            continue
        roles[sample.heading] = target_role
        if target_role == "rating":
            measure_ranks[sample.heading] = _MEASURE_ROLES.index(role), index
    share_headings = [
        heading for heading, (rank, _) in measure_ranks.items() if rank == _SHARE_RANK
    ]
    if "share" in allowed_roles and 0 < len(share_headings) < [*roles.values()].count("rating"):
        # Share serves as the rating only in a file that has no other measure.
        roles |= dict.fromkeys(share_headings, "share")
    notes = _assign_roles_by_content(unassigned, roles, allowed_roles, kind)
    ranked = sorted(
        roles,
        key=lambda heading: measure_ranks.get(
            heading, (0, -1) if heading in explicit_roles else (3, 0)
        ),
    )
    return {heading: roles[heading] for heading in ranked}, notes


def _rank_match(sample: ColumnSample, role: str, match_level: int) -> float:
    """Return `match_level`, worsened if the column cannot serve most rows or is named otherwise."""
    if role == "start" and any(
        _matches_role(sample.heading, other) for other in ("minutes", "end")
    ):
        return math.inf
    is_sparse = role in ("title", "minutes") and sample.fill_fraction < 0.5
    return match_level + 1.5 * is_sparse


def _is_rights_list(
    table: RawTable,
    unassigned: list[ColumnSample],
    explicit_roles: dict[str, str],
    listing_roles: dict[str, str],
) -> bool:
    """Return whether the columns give titles' windows or runs, and not times at which they air."""
    roles = _assign_roles(unassigned, explicit_roles, ALLOWED_ROLES["catalogue"], None)[0]
    heading_by_role = {role: heading for heading, role in roles.items()}
    if "title" not in heading_by_role or (
        "rating" in listing_roles.values() and "available_to" not in heading_by_role
    ):
        return False
    start = next((heading for heading, role in listing_roles.items() if role == "start"), "")
    if {"available_from", "available_to"} <= heading_by_role.keys():
        first_days, last_days = (
            parse_date_components([column[row] for row in range(min(len(table), _SAMPLE_SIZE))])
            for column in map(
                table.get_column,
                (heading_by_role["available_from"], heading_by_role["available_to"]),
            )
        )
        is_long = [
            bool(first and last and (first.numbers, first.year) != (last.numbers, last.year))
            for first, last in zip(first_days, last_days, strict=True)
        ]
        if start == heading_by_role["available_from"]:
            return 2 * sum(is_long) > len(is_long)
    has_limits = not heading_by_role.keys().isdisjoint(("available_to", "runs_left"))
    has_limits &= any(
        get_match_level(heading_by_role[role], role) < WEAK_MATCH
        for role in ("available_to", "runs_left")
        if role in heading_by_role
    )
    return has_limits and (not start or (not _matches_role(start, "start") and start in roles))


def _is_season_column(sample: ColumnSample) -> bool:
    """Return whether the column is headed "Series" in the British sense, and holds numbers."""
    return normalise_header(sample.heading) == "series" and sample.accepts_role("season")


def _is_bare_rating(heading: str) -> bool:
    return ("rating", EXACT_MATCH) in match_header_roles(heading)


def _assign_roles_by_content(
    unassigned: list[ColumnSample],
    roles: dict[str, str],
    allowed_roles: tuple[str, ...],
    kind: FileKind | None,
) -> list[str]:
    """Add to `roles` those that no heading matches, based on cell content. Return notes on them."""
    notes = []

    def list_unrecognised() -> list[ColumnSample]:
        recognised_headings = {
            sample.heading
            for sample in unassigned
            if any(
                match_level <= PARTIAL_MATCH
                for _, match_level in match_header_roles(sample.heading)
            )
        }
        return [
            sample
            for sample in unassigned
            if sample.cells
            and sample.heading not in roles
            and sample.heading not in recognised_headings
        ]

    def assign_first(role: str, candidates: list[ColumnSample]) -> None:
        if candidates and role in allowed_roles and role not in roles.values():
            roles[candidates[0].heading] = role
            notes.append(
                f"{quote_cell(candidates[0].heading)} was taken for {ROLE_LABELS[role]}, "
                "by its cells."
            )

    if "start" in allowed_roles and "start" not in roles.values():
        assign_first(
            "start",
            [
                sample
                for sample in list_unrecognised()
                if compute_time_fraction(sample.cells) >= 0.5
            ],
        )
        for sample in unassigned:
            has_time_of_day = (
                roles.get(sample.heading) == "date"
                and sample.compute_fraction(looks_like_time) >= 0.5
            )
            if has_time_of_day and "start" not in roles.values():
                roles[sample.heading] = "start"
    if "start" not in roles.values() and kind not in ("catalogue", "reviews"):
        return notes
    assign_first("date", [sample for sample in list_unrecognised() if sample.date_fraction >= 0.8])
    if "date" not in roles.values():
        assign_first("date", [s for s in unassigned if s.heading not in roles and s.has_weekdays])
    if kind != "breaks" and "title" not in roles.values():
        text_samples = [sample for sample in list_unrecognised() if sample.is_textual]
        assign_first("title", _rank_title_columns(text_samples))
    if "rating" not in allowed_roles:
        return notes
    numeric_samples = [
        sample
        for sample in list_unrecognised()
        if sample.accepts_role("rating")
        and not _is_row_counter(sample)
        and compute_time_fraction(sample.cells) < 0.9
    ]
    fractional_samples = [sample for sample in numeric_samples if sample.has_fractions]
    if kind == "minutes" or "title" not in roles.values():
        roles |= {sample.heading: "rating" for sample in numeric_samples if kind != "breaks"}
    elif "rating" in roles.values():
        roles |= {
            sample.heading: "rating"
            for sample in fractional_samples
            if not sample.heading.startswith("Column ")
        }
    else:
        is_only_candidate = (
            kind is not None and "rating" in REQUIRED_ROLES[kind] and len(numeric_samples) == 1
        )
        assign_first("rating", numeric_samples if is_only_candidate else fractional_samples)
    return notes


def _rank_title_columns(samples: list[ColumnSample]) -> list[ColumnSample]:
    """Return `samples` with the likeliest titles first.

    Titles are shorter than synopses, fill their column, vary more than channels or genres, and
    stand to the left of episode names.
    """
    max_count = max((len(set(sample.cells)) for sample in samples), default=0)
    return sorted(
        samples,
        key=lambda sample: (
            sample.compute_fraction(lambda cell: len(format_cell(cell)) > 70) >= 0.2,
            sample.fill_fraction < 0.5,
            -min(len(set(sample.cells)), _ENOUGH_DISTINCT_TITLES, max_count),
        ),
    )


def _is_row_counter(sample: ColumnSample) -> bool:
    is_increasing = not sample.has_fractions and bool((np.diff(sample.numbers) > 0).all())
    return is_increasing and len(sample.numbers) > 2 and not is_audience_heading(sample.heading)


def _detect_file_kind(
    table: RawTable, samples: list[ColumnSample], roles: dict[str, str]
) -> FileKind:
    sample_by_role = {
        roles[column_sample.heading]: column_sample
        for column_sample in reversed(samples)
        if roles.get(column_sample.heading)
    }
    programme_kind: FileKind = "history" if "rating" in sample_by_role else "schedule"
    if "viewer" in sample_by_role and "text" not in sample_by_role:
        return "viewing"
    if "start" not in sample_by_role:
        if "text" in sample_by_role and "minutes" not in sample_by_role:
            return "reviews"
        # Beside titles and lengths, a date is an air date only if its heading says no more.
        has_air_date = "date" in sample_by_role and (
            "minutes" not in sample_by_role
            or "rating" in sample_by_role
            or get_match_level(sample_by_role["date"].heading, "date") == EXACT_MATCH
        )
        has_time_column = has_air_date or any(
            _matches_role(sample.heading, "start") for sample in samples
        )
        return programme_kind if has_time_column or "title" not in sample_by_role else "catalogue"
    # A title column inferred from content alone may be only a remarks column.
    has_title = "title" in sample_by_role
    if has_title and (table.roles or _matches_role(sample_by_role["title"].heading, "title")):
        return programme_kind
    seconds = parse_times(
        table.get_column(sample_by_role["start"].heading).cells[:_SAMPLE_SIZE]
    ).seconds
    steps = np.diff(np.unique(seconds[np.isfinite(seconds)]))
    is_regular = len(steps) > 0 and (steps == np.median(steps)).mean() > 0.8
    max_step = _MIN_SLOT_SECONDS if has_title else _MAX_BAND_SECONDS
    if "rating" in sample_by_role and is_regular and np.median(steps) <= max_step:
        return "minutes"
    if duration_sample := sample_by_role.get("minutes"):
        median_duration = (
            np.median(duration_sample.numbers) if duration_sample.is_numeric else math.nan
        )
        is_short = (
            duration_sample.compute_fraction(lambda cell: parse_duration(cell) <= 10) > 0.8
            or 0.5 <= median_duration <= 5
        )
        if is_short or (not has_title and (median_duration <= 12 or median_duration > 120)):
            return "breaks"
    if "end" in sample_by_role and not (has_title or is_regular or "rating" in sample_by_role):
        return "breaks"
    return programme_kind
