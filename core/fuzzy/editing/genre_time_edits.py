"""Edits of the model's genres and times of day.

Renaming also updates the keys of pins and ranges.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.expert_settings import (
    MAX_GENRES,
    MAX_TIMES_OF_DAY,
    ExpertSettings,
    TimeOfDay,
    get_genre_key,
)
from daypart.core.fuzzy.parameter_layout import ParameterKey

MAX_NAME_LENGTH = 40
MIN_TIMES_OF_DAY = 2


def add_genre(expert_settings: ExpertSettings, genres: Sequence[str], name: str) -> ExpertSettings:
    """Add a genre called `name`. `genres` lists the model's current genres."""
    name = _validate_name(name, genres, "genre")
    if name in expert_settings.renamed_genres:
        raise _create_alias_error(expert_settings, name)
    if len(genres) >= MAX_GENRES:
        raise DaypartError(f"The model holds at most {MAX_GENRES} genres. Merge two first.")
    return replace(expert_settings, added_genres=(*expert_settings.added_genres, name))


def rename_genre(
    expert_settings: ExpertSettings, genres: Sequence[str], old: str, name: str
) -> ExpertSettings:
    name = _validate_name(name, [genre for genre in genres if genre != old], "genre")
    if expert_settings.renamed_genres.get(name, old) != old:
        raise _create_alias_error(expert_settings, name)
    rekeyed = _transform_keys(
        expert_settings,
        lambda cell: cell._replace(genre=name) if cell.genre == get_genre_key(old) else cell,
    )
    return _record_rename(rekeyed, [old], name)


def merge_genres(
    expert_settings: ExpertSettings, names: Collection[str], target: str
) -> ExpertSettings:
    """Merge `names` into `target`, and keep only the pins and ranges of `target`."""
    merged_names = [name for name in names if name != target]
    return _record_rename(
        _transform_keys(
            expert_settings,
            lambda cell: None if cell.genre in map(get_genre_key, merged_names) else cell,
        ),
        merged_names,
        target,
    )


def restore_genre(expert_settings: ExpertSettings, name: str) -> ExpertSettings:
    """Undo every merge and rename into `name`, and remove it from `added_genres`."""
    renamed = {old: new for old, new in expert_settings.renamed_genres.items() if new != name}
    added = tuple(genre for genre in expert_settings.added_genres if genre != name)
    return replace(expert_settings, renamed_genres=renamed, added_genres=added)


def add_time_of_day(expert_settings: ExpertSettings, name: str, hour: float) -> ExpertSettings:
    if len(expert_settings.times) >= MAX_TIMES_OF_DAY:
        raise DaypartError(f"A day has at most {MAX_TIMES_OF_DAY} times of day.")
    return replace(
        expert_settings,
        times=(*expert_settings.times, _create_time_of_day(name, hour, expert_settings.times)),
    )


def change_time_of_day(
    expert_settings: ExpertSettings, old: TimeOfDay, name: str, hour: float
) -> ExpertSettings:
    """Rename or move `old`.

    Changing the hour unpins the curve's centre, which would otherwise not move.
    """
    new = _create_time_of_day(name, hour, [time for time in expert_settings.times if time != old])
    if new.hour != old.hour:
        expert_settings = expert_settings.remove_pins(
            [ParameterKey("hour", "", old.name, "centre").key]
        )
    rekeyed = _transform_keys(
        expert_settings,
        lambda cell: cell._replace(row=new.name) if _belongs_to_time(cell, old) else cell,
    )
    return replace(
        rekeyed, times=tuple(new if time == old else time for time in expert_settings.times)
    )


def remove_time_of_day(expert_settings: ExpertSettings, old: TimeOfDay) -> ExpertSettings:
    if len(expert_settings.times) <= MIN_TIMES_OF_DAY:
        raise DaypartError(f"A day needs at least {MIN_TIMES_OF_DAY} times of day.")
    rekeyed = _transform_keys(
        expert_settings, lambda cell: None if _belongs_to_time(cell, old) else cell
    )
    return replace(rekeyed, times=tuple(time for time in expert_settings.times if time != old))


def normalise_name(text: str) -> str:
    """Strip `text`, and collapse each run of whitespace to one space."""
    return " ".join(text.split())


def _belongs_to_time(cell: ParameterKey, time: TimeOfDay) -> bool:
    return cell.part in ("hour", "H1") and cell.row == time.name


def _create_time_of_day(name: str, hour: float, others: Sequence[TimeOfDay]) -> TimeOfDay:
    new = TimeOfDay(_validate_name(name, [time.name for time in others], "time of day"), hour % 24)
    if duplicate := next((time for time in others if time.hour == new.hour), None):
        raise DaypartError(f"“{duplicate.name}” already has that hour.")
    return new


def _validate_name(text: str, existing_names: Collection[str], kind: str) -> str:
    name = normalise_name(text)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise DaypartError(f"A {kind} needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    if name.casefold() in map(str.casefold, existing_names):
        raise DaypartError(f"There is already a {kind} called “{name}”.")
    return name


def _create_alias_error(expert_settings: ExpertSettings, name: str) -> DaypartError:
    return DaypartError(
        f"“{name}” now goes by “{expert_settings.resolve_genre(name)}”. Restore that first."
    )


def _record_rename(
    expert_settings: ExpertSettings, old_names: Collection[str], name: str
) -> ExpertSettings:
    earlier = {
        source: name if target in old_names else target
        for source, target in expert_settings.renamed_genres.items()
    }
    renamed = earlier | dict.fromkeys(old_names, name)
    added = dict.fromkeys(
        name if genre in old_names else genre for genre in expert_settings.added_genres
    )
    return replace(
        expert_settings,
        renamed_genres={old: new for old, new in renamed.items() if old != new},
        added_genres=tuple(added),
    )


def _transform_keys(
    expert_settings: ExpertSettings, transform: Callable[[ParameterKey], ParameterKey | None]
) -> ExpertSettings:
    def rekey_entries[T](entries: dict[str, T]) -> dict[str, T]:
        return {
            cell.key: value
            for key, value in entries.items()
            if (cell := transform(ParameterKey.parse_key(key)))
        }

    return replace(
        expert_settings,
        pins=rekey_entries(expert_settings.pins),
        ranges=rekey_entries(expert_settings.ranges),
    )
