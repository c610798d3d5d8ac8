"""Expert settings stored in a project: pinned parameters, prior ranges, genres and times of day."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from daypart.core.errors import DaypartError

STRENGTH_RANGES = {
    "w": (0.0, 1 / 3),
    "w-m": (0.0, 2 / 3),
    "m": (1 / 3, 2 / 3),
    "m-sh": (1 / 3, 1.0),
    "sh": (2 / 3, 1.0),
}
"""The strength range of each linguistic label. Weak, moderate and sharp are thirds of [0, 1]."""

ALL_GENRES, UNKNOWN_GENRE, OTHER_GENRE = "All programmes", "Genre unknown", "Other"
"""Names of the model's row for titles without a genre: `ALL_GENRES` if no title has one, and
`OTHER_GENRE` if the row also holds minor genres.
"""

MAX_GENRES = 12
MAX_TIMES_OF_DAY = 8

PinValue = str | float
"""A label in `STRENGTH_RANGES`, or a number."""


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    name: str
    hour: float
    """The clock hour near which tuning places the peak of its membership function."""


DEFAULT_TIMES_OF_DAY = (
    TimeOfDay("Morning", 8.0),
    TimeOfDay("Midday", 12.5),
    TimeOfDay("Afternoon", 16.0),
    TimeOfDay("Early evening", 19.0),
    TimeOfDay("Evening", 21.5),
    TimeOfDay("Night", 2.0),
)


@dataclass(frozen=True, slots=True)
class ExpertSettings:
    pins: dict[str, PinValue] = field(default_factory=dict)
    """Overrides by `ParameterKey.key`, applied after tuning.

    Tuning ignores them, so it cannot adjust other parameters to cancel one.
    """
    ranges: dict[str, str] = field(default_factory=dict)
    """Labels, by `ParameterKey.key`, that replace the paper's initial value and prior range."""
    times: tuple[TimeOfDay, ...] = DEFAULT_TIMES_OF_DAY
    added_genres: tuple[str, ...] = ()
    renamed_genres: dict[str, str] = field(default_factory=dict)
    """Maps imported genre names to model genre names. Genres that map to one name are merged."""

    def resolve_genre(self, name: str) -> str:
        return self.renamed_genres.get(name, name)

    def add_pins(self, pins: Mapping[str, PinValue]) -> ExpertSettings:
        return replace(self, pins={**self.pins, **pins})

    def remove_pins(self, keys: Collection[str]) -> ExpertSettings:
        return replace(self, pins={key: pin for key, pin in self.pins.items() if key not in keys})

    def reset_parameters(self, keys: Collection[str]) -> ExpertSettings:
        """Remove the pins and ranges of `keys`, which restores the paper's ranges."""
        ranges = {key: label for key, label in self.ranges.items() if key not in keys}
        return replace(self.remove_pins(keys), ranges=ranges)

    def reset_parts(self, parts: Collection[str]) -> ExpertSettings:
        """Reset every parameter of the matrices or curves in `parts`, in every genre."""
        return self.reset_parameters(
            {key for key in self.pins | self.ranges if key.split("\t")[0] in parts}
        )

    def set_ranges(self, labels: Mapping[str, str]) -> ExpertSettings:
        """Unpin the keys of `labels`, and use the labels as their prior ranges."""
        return replace(self.remove_pins(labels), ranges={**self.ranges, **labels})


def get_genre_key(genre: str) -> str:
    """Return the genre name used in keys.

    The row for titles without a genre has one key, so its pins survive when genres are added.
    """
    return OTHER_GENRE if genre in (ALL_GENRES, UNKNOWN_GENRE) else genre


def get_strength(pin: PinValue) -> float:
    """Return the numeric value of `pin`. A label gives the midpoint of its range."""
    return sum(STRENGTH_RANGES[pin]) / 2 if isinstance(pin, str) else pin


def find_nearest_label(value: float) -> str:
    return min(STRENGTH_RANGES, key=lambda label: abs(get_strength(label) - value))


def parse_pin_value(text: str) -> PinValue:
    label = "".join(text.lower().replace("–", "-").split())
    if label in STRENGTH_RANGES:
        return label
    error = DaypartError(f"“{text}” is not w, w-m, m, m-sh, sh or a number from 0 to 1.")
    try:
        value = float(label.replace(",", "."))
    except ValueError:
        raise error from None
    if not 0 <= value <= 1:
        raise error
    return value
