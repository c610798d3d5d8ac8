"""A plan as a timeline: a row per recurring slot, and a bar per series, strand or hole in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Literal

from daypart.core.project.project import Project
from daypart.core.project.weeks import list_planned_weeks
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, BroadcastClock, format_clock_time
from daypart.core.schedule.edits.launches import find_launch_ids
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.edits.specials import is_special
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.genre_colours import get_hue_index, list_genres
from daypart.core.schedule.holidays import get_holidays
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.seasons import is_finale
from daypart.core.schedule.series_length import has_estimated_end
from daypart.core.schedule.time_format import format_weekdays
from daypart.core.text import format_date

BarKind = Literal["series", "programme", "strand", "special", "hole"]
"""A `strand` has no title yet. A `hole` is an open slot, a missing successor or unfilled time."""

_MIN_REGULAR_SHARE = 0.4
"""The share of the weeks in which a start time must occur to get a row before the others."""
_MIN_MAIN_MINUTES = 20

type _WeeklyTime = tuple[int, int]
"""A day of the week, counted from the channel's first, and a broadcast minute."""
type _DatedAirings = dict[int, Airing]
"""Airings by day index, counted from the start of the timeline."""


@dataclass(frozen=True, slots=True)
class SeasonBar:
    kind: BarKind
    first_cell: int
    end_cell: int
    """The bar covers the cells of its row in [`first_cell`, `end_cell`)."""
    airings: tuple[Airing, ...]
    """Empty for unfilled time."""
    hue_index: int = 0
    is_launch: bool = False
    is_finale: bool = False
    is_estimate: bool = False
    """Whether the series ends after an estimated number of episodes."""
    has_unknown_length: bool = False
    """Whether the series runs on only because its last episode is unknown."""
    is_cut_short: bool = False
    """Whether the series loses its slots before its last episode."""
    licence_end: date | None = None
    """The last day of the title's licences, if it is within the plan."""

    @property
    def label(self) -> str:
        if not self.airings:
            return "Nothing scheduled"
        return self.airings[0].strand if self.kind == "strand" else self.airings[0].label

    @property
    def needs_successor(self) -> bool:
        return self.kind == "hole" and bool(self.airings and self.airings[0].run)

    @property
    def detail(self) -> str:
        """The episodes, or the state of a strand."""
        if self.kind in ("strand", "hole"):
            return "to be announced" * (self.kind == "strand")
        parts = (
            format_episode_label(self.airings),
            "estimated length" * self.is_estimate,
            "length unknown" * self.has_unknown_length,
        )
        return ", ".join(filter(None, parts))


@dataclass(frozen=True, slots=True)
class SeasonRow:
    """One slot on some days of the week, or back-to-back slots of one run.

    It has a cell for each of its `times` in every week.
    """

    first_week: date
    times: tuple[_WeeklyTime, ...]
    """In order."""
    bars: tuple[SeasonBar, ...] = ()
    is_minor: bool = False
    """Whether it holds only short items, or only repeats of another row's episodes."""

    @property
    def minute(self) -> int:
        return self.times[0][1]

    @property
    def cells_per_week(self) -> int:
        return len(self.times)

    @property
    def airings(self) -> list[Airing]:
        return [airing for bar in self.bars for airing in bar.airings]

    @property
    def days_label(self) -> str:
        """The weekdays, and the number of slots a day if there are several."""
        week = [self.first_week + timedelta(offset) for offset in range(7)]
        days = sorted({week[offset] for offset, _ in self.times})
        groups = groupby(enumerate(days), lambda pair: pair[1].toordinal() - pair[0])
        parts = [format_weekdays([day for _, day in group]) for _, group in groups]
        text = "Daily" if len(days) == 7 else ", ".join(parts)
        if len(days) == 6 and len(parts) > 1:
            text = f"All but {format_weekdays([day for day in week if day not in days])}"
        slot_count = len(self.times) // len(days)
        return text + f" ×{slot_count}" * (slot_count > 1)

    @property
    def label(self) -> str:
        return f"{format_clock_time(self.minute)} {self.days_label}"

    def get_day(self, cell: int) -> date:
        week_index, index = divmod(cell, len(self.times))
        return self.first_week + timedelta(7 * week_index + self.times[index][0])

    def get_start(self, cell: int) -> datetime:
        return BroadcastClock.to_datetime(self.get_day(cell), self.times[cell % len(self.times)][1])

    def get_first_cell_of_day(self, cell: int) -> int:
        index = cell % len(self.times)
        return cell - index + self.times.index((self.times[index][0], self.minute))

    def get_position(self, cell: int) -> float:
        """Return the left edge of `cell`, in weeks from the start of the timeline."""
        return cell / len(self.times)

    def find_bar(self, cell: int) -> SeasonBar | None:
        return next((bar for bar in self.bars if bar.first_cell <= cell < bar.end_cell), None)

    def list_week_airings(self, week_index: int) -> list[Airing]:
        start = self.get_start(week_index * len(self.times)) - timedelta(hours=6)
        return [airing for airing in self.airings if start <= airing.start < start + timedelta(7)]

    def describe_bar(self, bar: SeasonBar) -> str:
        first, last = (format_date(self.get_day(n)) for n in (bar.first_cell, bar.end_cell - 1))
        lines = [
            ", ".join(filter(None, (bar.label, bar.detail))),
            f"{self.label}, {first}" + f" to {last}" * (first != last),
            f"Launches on {first}" * bar.is_launch,
            f"{'Estimated finale' if bar.is_estimate else 'Finale'} on {last}" * bar.is_finale,
            "It loses its slots before its last episode" * bar.is_cut_short,
            f"Its licence ends on {format_date(bar.licence_end)}" if bar.licence_end else "",
            "Right-click to set its length" * (bar.is_estimate or bar.has_unknown_length),
            "Double-click to choose a successor" * bar.needs_successor,
            "Double-click to open the week, then Enter to choose a title" * (bar.kind == "strand"),
        ]
        return "\n".join(filter(None, lines))


class SeasonTimeline:
    """The current plan of `project`. Each property is computed on first access."""

    def __init__(self, project: Project) -> None:
        self.project, self._plan, self._clock = project, project.plan, project.channel.clock
        self.weeks = list_planned_weeks(project)
        self._genres = list_genres(project.catalogue)

    @cached_property
    def months(self) -> list[tuple[date, date]]:
        """The first and last planned day of each calendar month."""
        first, last = max(self._plan.first_day, self.weeks[0]), self._plan.last_day
        days = (first + timedelta(n) for n in range((last - first).days + 1))
        groups = (list(group) for _, group in groupby(days, lambda day: day.month))
        return [(group[0], group[-1]) for group in groups]

    @cached_property
    def holidays(self) -> dict[date, str]:
        return get_holidays(self.project.channel, self._plan.first_day, self._plan.last_day)

    @cached_property
    def rows(self) -> list[SeasonRow]:
        """In order of start time. Every airing is in exactly one bar."""
        rows = []
        for airings_by_time in self._group_airings():
            row = SeasonRow(self.weeks[0], tuple(sorted(airings_by_time)))
            airings = [a for dated in airings_by_time.values() for a in dated.values()]
            is_minor = all(a.minutes < _MIN_MAIN_MINUTES for a in airings) or (
                any(a.lag is not None for a in airings)
                and all(
                    a.lag is not None or not a.listed_title or (a.premiere is False and not a.run)
                    for a in airings
                )
            )
            start = row.get_start(0)
            drafted = self.project.baseline.get_airings_between(start, start + MINUTE)
            bars = _mark_unnumbered_launches(list(self._build_bars(row, airings_by_time)), drafted)
            rows.append(replace(row, bars=bars, is_minor=is_minor))
        return sorted(rows, key=lambda row: (row.minute, row.times))

    def get_position(self, day: date) -> float:
        """Return the start of `day`, in weeks from the start of the timeline."""
        return (day - self.weeks[0]).days / 7

    @cached_property
    def _launch_ids(self) -> set[int]:
        return find_launch_ids(self._plan)

    @cached_property
    def _last_episode_ids(self) -> set[int]:
        """The last airing of each series in each run."""
        return {*{(a.run, a.title): a.id for a in self._plan.airings if a.lag is None}.values()}

    def _group_airings(self) -> Iterator[dict[_WeeklyTime, _DatedAirings]]:
        """Yield each row's airings by time. Days that share a time and a programme are a row."""
        origin, day_start = self._clock.get_day_span(self.weeks[0])[0], self._clock.day_start
        by_time: dict[_WeeklyTime, _DatedAirings] = defaultdict(dict)
        duplicates = []
        for airing in self._plan.airings:
            day_index, minute = divmod((airing.start - origin) // MINUTE, MINUTES_PER_DAY)
            time = day_index % 7, day_start + minute
            if by_time[time].setdefault(day_index, airing) is not airing:
                duplicates.append({time: {day_index: airing}})
        _merge_irregular_times(by_time, _MIN_REGULAR_SHARE * len(self.weeks))
        strips: dict[object, list[_WeeklyTime]] = defaultdict(list)
        for time, airings in by_time.items():
            identities = (
                a.run or a.strand or a.title for a in airings.values() if not is_special(a)
            )
            # The earliest programme, so that later edits do not regroup the rows.
            strips[time[1], next(filter(None, identities), "")].append(time)
        for times in _join_blocks(_join_strips(list(strips.values()), by_time), by_time):
            yield {time: by_time[time] for time in times}
        yield from duplicates

    def _build_bars(
        self, row: SeasonRow, by_time: dict[_WeeklyTime, _DatedAirings]
    ) -> Iterator[SeasonBar]:
        cells: list[tuple[object, int, Airing | None]] = []
        launch_ids, launch_count = self._launch_ids, 0
        columns = [(by_time[time], time[0]) for time in row.times]
        slots = (
            airings.get(week_offset + offset)
            for week_offset in range(0, 7 * len(self.weeks), 7)
            for airings, offset in columns
        )
        for cell, airing in enumerate(slots):
            if airing is None:
                cells.append(("gap" if self._is_unfilled(row, cell) else None, cell, None))
                continue
            launch_count += airing.id in launch_ids
            name = airing.title or airing.strand
            key = name, airing.run, airing.season, is_special(airing), launch_count
            cells.append((key, cell, airing))
        for group_key, group in groupby(cells, itemgetter(0)):
            if group_key is not None:
                entries = list(group)
                members = tuple(airing for _, _, airing in entries if airing)
                yield self._create_bar(entries[0][1], entries[-1][1] + 1, members)

    def _is_unfilled(self, row: SeasonRow, cell: int) -> bool:
        day, start = row.get_day(cell), row.get_start(cell)
        return (
            self._plan.first_day <= day <= self._plan.last_day
            and not get_overlapping_airings(self._plan, start, start + _MIN_MAIN_MINUTES * MINUTE)
            and any(
                low <= start < high for low, high in self.project.channel.get_measured_spans(day)
            )
        )

    def _create_bar(self, first_cell: int, end_cell: int, airings: tuple[Airing, ...]) -> SeasonBar:
        if not airings or not airings[0].title:
            is_strand = bool(airings) and airings[0].is_unannounced
            return SeasonBar("strand" if is_strand else "hole", first_cell, end_cell, airings)
        first, last, catalogue = airings[0], airings[-1], self.project.catalogue
        title, run = catalogue.get(first.title), self._plan.runs.get(first.run)
        kind: BarKind = "special" if is_special(first) else "series" if run else "programme"
        hue_index = get_hue_index(first.title, title.genre if title else "", self._genres)
        if title is None:
            return SeasonBar(kind, first_cell, end_cell, airings, hue_index)
        is_estimate = run is not None and has_estimated_end(run, title)
        end = run.get_end(title.name) if run and is_estimate else None
        reaches_end = end in last.series_episodes if end else is_finale(last, catalogue)
        licence_ends = [licence.available_to or date.max for licence in title.terms]
        return SeasonBar(
            kind,
            first_cell,
            end_cell,
            airings,
            hue_index,
            is_launch=first.id in self._launch_ids,
            is_finale=bool(reaches_end) and last.lag is None,
            is_estimate=is_estimate,
            has_unknown_length=run is not None and not is_estimate and title.has_unknown_length,
            is_cut_short=run is not None and reaches_end is False and self._loses_slots(last),
            licence_end=max(licence_ends) if max(licence_ends) <= self._plan.last_day else None,
        )

    def _loses_slots(self, airing: Airing) -> bool:
        """Return whether `airing` is its series' last, and another launches in its slots."""
        later = self._plan.get_airings_between(airing.end, airing.start + timedelta(7, 60))
        return airing.id in self._last_episode_ids and any(
            other.id in self._launch_ids and other.start.time() == airing.start.time()
            for other in later
        )


def _merge_irregular_times(by_time: dict[_WeeklyTime, _DatedAirings], min_count: float) -> None:
    """Move each airing at a rare time to the nearest vacant regular time that it overlaps."""
    regular = defaultdict[int, list[int]](list)
    for (offset, minute), airings in by_time.items():
        if len(airings) >= min_count:
            regular[offset].append(minute)
    for (offset, minute), airings in list(by_time.items()):
        if minute in regular[offset]:
            continue
        for day_index, airing in list(airings.items()):
            vacant = [
                other
                for other in regular[offset]
                if -_MIN_MAIN_MINUTES < other - minute < airing.minutes
                and day_index not in by_time[offset, other]
            ]
            if vacant:
                nearest = min((abs(other - minute), other) for other in vacant)[1]
                by_time[offset, nearest][day_index] = airings.pop(day_index)
        if not airings:
            del by_time[offset, minute]


def _join_strips(
    strips: Sequence[list[_WeeklyTime]], by_time: dict[_WeeklyTime, _DatedAirings]
) -> list[list[_WeeklyTime]]:
    """Join the `strips` with one start time whose commonest run is the same.

    A strip whose series changes in its first week has two earliest programmes.
    """
    joined: dict[object, list[_WeeklyTime]] = defaultdict(list)
    for index, times in enumerate(strips):
        runs = Counter(airing.run for time in times for airing in by_time[time].values())
        joined[times[0][1], runs.most_common(1)[0][0] or index] += times
    return list(joined.values())


def _join_blocks(
    strips: Sequence[list[_WeeklyTime]], by_time: dict[_WeeklyTime, _DatedAirings]
) -> list[list[_WeeklyTime]]:
    """Join the `strips` in which one run airs back to back on the same days."""
    blocks: list[list[_WeeklyTime]] = []
    blocks_by_end: dict[object, list[_WeeklyTime]] = {}
    for times in sorted(strips, key=lambda times: times[0][1]):
        offsets, minute = frozenset(offset for offset, _ in times), times[0][1]
        slots = {
            (a.run, a.lag is None, a.minutes)
            for time in times
            for a in by_time[time].values()
            if a.run
        }
        keys = [(offsets, minute, run, is_advancing) for run, is_advancing, _ in sorted(slots)]
        block = next((blocks_by_end[key] for key in keys if key in blocks_by_end), [])
        if not block:
            blocks.append(block)
        block += times
        for run, is_advancing, minutes in slots:
            blocks_by_end[offsets, minute + minutes, run, is_advancing] = block
    return blocks


def _mark_unnumbered_launches(
    bars: Sequence[SeasonBar], drafted: Sequence[Airing]
) -> tuple[SeasonBar, ...]:
    """Mark where a programme with no episode numbers starts to air regularly in a row.

    `drafted` has the draft's airing in the row's first cell. It is on air, even if replaced there.
    """
    marked = []
    seen_labels = {bar.label for bar in bars[:1]} | {airing.label for airing in drafted}
    for bar in bars:
        is_new = bar.kind == "programme" and len(bar.airings) > 1 and bar.label not in seen_labels
        marked.append(replace(bar, is_launch=True) if is_new else bar)
        seen_labels.add(bar.label)
    return tuple(marked)
