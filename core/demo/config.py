"""The demo's configuration, decoded from `resources/demo.toml`."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import msgspec

from daypart.core.schedule.clock import DAY_NAMES

_DAY_ABBREVIATIONS = [name[:3] for name in DAY_NAMES]


@dataclass(frozen=True)
class HourlyProfile:
    weekday: tuple[float, ...]
    weekend: tuple[float, ...]


@dataclass(frozen=True)
class GenreProfile(HourlyProfile):
    break_dropout: float


@dataclass(frozen=True)
class ProgrammePool:
    kind: str
    genre: str
    minutes: int
    appeal: float
    cost: float
    patterns: tuple[str, ...]
    words: tuple[str, ...] = ()
    episodes: tuple[int, int] | None = None
    size: int = 0
    earliest_start: str = ""


@dataclass(frozen=True)
class DemoChannelConfig:
    name: str
    loyalty: float
    slots: tuple[tuple[str, str, str], ...]
    regulars: dict[str, tuple[str, int, float, float]]
    cup_match_day: str = ""


@dataclass(frozen=True)
class DemoConfig:
    zone: str
    country: str
    place_names: tuple[str, ...]
    hours: tuple[float, ...]
    viewing: HourlyProfile
    genres: dict[str, GenreProfile]
    pools: dict[str, ProgrammePool]
    channels: tuple[DemoChannelConfig, ...]


@cache
def load_demo_config() -> DemoConfig:
    return msgspec.toml.decode(
        (files("daypart.resources") / "demo.toml").read_bytes(), type=DemoConfig
    )


def parse_weekday_range(days: str) -> range:
    """Convert `days`, such as `Mon-Fri` or `Sat`, to weekday numbers (Monday is 0)."""
    return range(_DAY_ABBREVIATIONS.index(days[:3]), _DAY_ABBREVIATIONS.index(days[-3:]) + 1)


def parse_minute_of_day(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])
