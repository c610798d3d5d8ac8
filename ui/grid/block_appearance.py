"""The text, colours and icons of a slot's block, and the grid's tooltips."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from daypart.core.project.draft_review import needs_review
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import format_clock_time
from daypart.core.schedule.edits.series import is_repeat
from daypart.core.schedule.edits.specials import is_special
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.genre_colours import get_hue_index
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing
from daypart.core.schedule.seasons import is_run_finale
from daypart.core.schedule.timetable import TimetableSlot, format_weekday
from daypart.core.view_models.aired_text import format_share, list_figure_lines
from daypart.core.view_models.amendment_table import describe_published_airing
from daypart.core.view_models.estimate_text import describe_estimate
from daypart.core.view_models.slot_description import list_slot_lines
from daypart.ui.grid.block_renderer import BlockAppearance
from daypart.ui.grid.grid_model import GridColumn, GridModel
from daypart.ui.widgets import theme


class BlockState(NamedTuple):
    """All that a block takes from the plan's airings, their projection and the catalogue."""

    slot: TimetableSlot
    airing_ids: list[int]
    is_aired: bool
    is_competitor: bool = False
    title: Title | None = None
    genre: str = ""
    rating_text: str = ""
    heat_level: float | None = None
    """None unless the blocks are coloured by rating."""
    is_estimated: bool = False
    has_problem: bool = False
    is_proposed: bool = False
    is_amended: bool = False


def get_block_state(
    model: GridModel, grid_column: GridColumn, slot: TimetableSlot, by_rating: bool
) -> BlockState:
    ids = [airing.id for airing in slot.airings]
    if grid_column.is_aired:
        return BlockState(slot, ids, is_aired=True)
    project, is_own = model.week_forecast.project, grid_column.competitor is None
    rating = model.compute_mean_rating(grid_column, (slot,))
    is_rated = not math.isnan(rating)
    return BlockState(
        slot,
        ids,
        False,
        not is_own,
        project.catalogue.get(slot.typical_airing.title),
        _get_genre(model, grid_column, slot),
        project.channel.format_rating(rating) if is_rated else "",
        (rating / model.rating_scale_max if is_rated else 0) if by_rating else None,
        not (grid_column.competitor or model.week_forecast).estimated_ids.isdisjoint(ids),
        is_own and not model.problems_by_airing.keys().isdisjoint(ids),
        is_own and not model.proposed_ids.isdisjoint(ids),
        is_own and not model.changes_by_airing.keys().isdisjoint(ids),
    )


def build_block_appearance(
    model: GridModel, state: BlockState, genres: Sequence[str]
) -> BlockAppearance:
    """`GridLayer` keeps the result while `state` is equal, so whatever an edit of other airings
    can change must be read from `state`.
    """
    slot, is_own = state.slot, not state.is_competitor
    if state.is_aired:
        return _build_aired_appearance(model, slot)
    colours, airing = theme.get_current_theme(), slot.typical_airing
    colour_index = get_hue_index(airing.title, state.genre, genres)
    fill, edge = _get_block_colours(colours, colour_index, faded=state.is_competitor)
    if airing.is_unannounced:
        fill, edge = theme.blend_colours(colours.base, colours.muted, 0.13).name(), colours.muted
    if state.heat_level is not None:
        fill = edge = theme.get_heat_colour(state.heat_level).name()
    is_doubtful = is_own and needs_review(model.week_forecast.project, airing)
    icons = (
        ("alert-decagram", colours.warning, state.is_amended),
        ("account-edit", colours.accent, state.is_estimated),
        ("alert", colours.bad, state.has_problem and bool(airing.listed_title)),
        ("help-circle-outline", colours.warning, is_doubtful),
        ("pencil", colours.accent, state.is_proposed),
        ("lock", colours.text, any(a.locked for a in slot.airings)),
        ("star", colours.text, is_special(airing)),
        ("flag-checkered", colours.text, is_own and _has_finale(model, slot)),
        ("repeat", colours.muted, bool(airing.title) and airing.lag is not None),
        ("not-equal-variant", colours.warning, is_own and bool(slot.differences)),
    )
    if state.is_proposed:
        outline_colour = colours.accent
    elif state.has_problem:
        outline_colour = colours.bad
    else:
        outline_colour = "" if airing.listed_title else colours.muted
    return BlockAppearance(
        airing.label,
        f"{airing.start:%H:%M}",
        _format_episodes(model, slot),
        state.rating_text,
        fill if airing.listed_title else colours.base,
        edge,
        tuple((name, colour) for name, colour, is_visible in icons if is_visible),
        outline_colour,
        "; ".join(_format_differences(slot)) if is_own else "",
        is_amended=state.is_amended,
        is_vacant=not airing.listed_title,
        episode_title=_get_episode_title(slot),
    )


def _build_aired_appearance(model: GridModel, slot: TimetableSlot) -> BlockAppearance:
    airing, figures = slot.typical_airing, model.aired_week.compute_figures(slot.airings)
    fill = theme.get_index_colour(figures.slot_index)
    return BlockAppearance(
        airing.title,
        f"{airing.start:%H:%M}",
        format_share(figures.share) or format_episode_label([airing]),
        model.week_forecast.project.channel.format_rating(figures.rating),
        fill.name(),
        theme.blend_colours(fill, theme.get_current_theme().text, 0.25).name(),
        differences="; ".join(_format_differences(slot)),
        episode_title=_get_episode_title(slot),
    )


def _format_aired_tooltip(model: GridModel, grid_column: GridColumn, slot: TimetableSlot) -> str:
    channel, airing = model.week_forecast.project.channel, slot.typical_airing
    figures = model.aired_week.compute_figures(slot.airings)
    lines = [
        airing.title,
        _format_slot_times(grid_column, airing),
        " · ".join(filter(None, (format_episode_label([airing]), _get_episode_title(slot)))),
        f"Rating {channel.format_rating(figures.rating)}",
        *list_figure_lines(figures, channel),
        *_format_differences(slot),
    ]
    return "\n".join(filter(None, lines))


def _format_slot_times(grid_column: GridColumn, airing: Airing) -> str:
    return f"{grid_column.heading}, {airing.start:%H:%M}–{airing.end:%H:%M}, {airing.minutes} min"


@cache
def _get_block_colours(colours: theme.Theme, colour_index: int, *, faded: bool) -> tuple[str, str]:
    fill, edge = (
        theme.blend_colours(colours.base, colour, 0.45 if faded else 1).name()
        for colour in (theme.get_tint_colour(colour_index), theme.get_hue_colour(colour_index))
    )
    return fill, edge


def format_header_tooltip(model: GridModel, column_index: int) -> str:
    grid_column, mean_text = model.columns[column_index], model.mean_rating_texts[column_index]
    rating_label = (
        "Mean rating" if grid_column.competitor or grid_column.is_aired else "Projected mean"
    )
    return "\n".join(
        filter(
            None,
            (grid_column.heading, grid_column.note, mean_text and f"{rating_label}: {mean_text}"),
        )
    )


def format_cell_tooltip(
    model: GridModel, column_index: int, minute: int, slot: TimetableSlot | None
) -> str:
    """Describe the slot or empty time at `minute`, for a tooltip or a screen reader."""
    grid_column = model.columns[column_index]
    if slot and grid_column.is_aired:
        return _format_aired_tooltip(model, grid_column, slot)
    if slot:
        return _format_slot_tooltip(model, grid_column, slot)
    description = "Not known" if grid_column.competitor else "Empty. Type a title or drag one here."
    if grid_column.is_aired:
        description = "No rating was imported for this time."
    if any(start <= minute < end for start, end in grid_column.unmeasured_ranges):
        description = (
            "The ratings do not cover this time. It counts as occupied, and is never planned."
        )
    return f"{grid_column.heading}, {format_clock_time(minute)}\n{description}"


def _format_slot_tooltip(model: GridModel, grid_column: GridColumn, slot: TimetableSlot) -> str:
    project, airing = model.week_forecast.project, slot.typical_airing
    catalogue_title = project.catalogue.get(airing.title)
    attributes = (
        _get_genre(model, grid_column, slot),
        _format_episodes(model, slot),
        "finale" * _has_finale(model, slot),
        "length unknown"
        * bool(
            catalogue_title and catalogue_title.has_unknown_length and not grid_column.competitor
        ),
        "repeat" * is_repeat(airing),
        "special" * is_special(airing),
        "locked" * airing.locked,
    )
    lines = [
        airing.label,
        _get_episode_title(slot),
        _format_slot_times(grid_column, airing),
        " · ".join(filter(None, attributes)),
    ]
    if not math.isnan(rating := model.compute_mean_rating(grid_column, [slot])):
        rating_label = f"Rating ({grid_column.note})" if grid_column.competitor else "Projected"
        lines.append(f"{rating_label}: {project.channel.format_rating(rating)}")
    targets = (grid_column.competitor or model.week_forecast).list_estimate_targets(slot.airings)
    lines += dict.fromkeys(
        describe_estimate(target.estimate, target.model_rating, project.channel)
        for target in targets
        if target.estimate
    )
    if airing.run in project.plan.runs:
        series = project.plan.runs[airing.run].series
        if not airing.title:
            lines.append(f"{series[-1]} has ended. Press Enter or double-click to queue a series.")
        elif airing.title in series[:-1]:
            lines.append("Followed by " + ", then ".join(series[series.index(airing.title) + 1 :]))
    lines += _format_differences(slot)
    if not grid_column.competitor:
        lines += dict.fromkeys(
            describe_published_airing(change, project.channel.clock)
            for a in slot.airings
            if (change := model.changes_by_airing.get(a.id))
        )
        lines += list_slot_lines(project, airing)
        problems = (
            p.text for a in slot.airings if a.title for p in model.problems_by_airing.get(a.id, ())
        )
        lines += dict.fromkeys(f"⚠ {text}" for text in problems)
    return "\n".join(filter(None, lines))


def _get_genre(model: GridModel, grid_column: GridColumn, slot: TimetableSlot) -> str:
    if grid_column.competitor:
        return grid_column.competitor.genres[slot.typical_airing.id]
    catalogue_title = model.week_forecast.project.catalogue.get(slot.typical_airing.title)
    return catalogue_title.genre if catalogue_title else ""


def _list_typical_title_airings(slot: TimetableSlot) -> list[Airing]:
    return [airing for airing in slot.airings if airing.title == slot.typical_airing.title]


def _format_episodes(model: GridModel, slot: TimetableSlot) -> str:
    airings = _list_typical_title_airings(slot)
    text = format_episode_label(airings)
    title = model.week_forecast.project.catalogue.get(slot.typical_airing.title)
    numbered = [a for a in airings if a.episode is not None and a.season != SPECIALS_SEASON]
    if title and numbered:
        episode_count = title.get_episode_count(numbered[-1].season)
        if episode_count or (title.is_numbered and not title.continuing):
            return f"{text}/{episode_count or '?'}"
    return text


def _get_episode_title(slot: TimetableSlot) -> str:
    """Return the episode title, unless the slot's days have different ones."""
    names = {airing.episode_title for airing in _list_typical_title_airings(slot)}
    return names.pop() if len(names) == 1 else ""


def _has_finale(model: GridModel, slot: TimetableSlot) -> bool:
    catalogue = model.week_forecast.project.catalogue
    return any(is_run_finale(a, catalogue) for a in _list_typical_title_airings(slot))


def _format_differences(slot: TimetableSlot) -> list[str]:
    """Return one line per deviation from the typical airing, prefixed with its days."""
    day_names_by_text: dict[str, list[str]] = {}
    for day, airings in slot.differences:
        labels = [
            a.label
            if (f"{a.start:%H:%M}", a.minutes)
            == (format_clock_time(slot.minute), slot.typical_airing.minutes)
            else f"{a.label} {a.start:%H:%M}–{a.end:%H:%M}"
            for a in airings
        ]
        day_names_by_text.setdefault(", ".join(labels) or "nothing", []).append(format_weekday(day))
    return [f"{' '.join(day_names)}: {text}" for text, day_names in day_names_by_text.items()]
