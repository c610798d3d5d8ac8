"""Generate each simulated channel's schedule."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

import numpy as np
import pandas as pd

from daypart.core.demo.config import (
    DemoChannelConfig,
    load_demo_config,
    parse_minute_of_day,
    parse_weekday_range,
)
from daypart.core.demo.programme_factory import ProgrammeFactory, SimulatedProgramme
from daypart.core.history.table_schemas import coerce_to_schema

SERIAL_FINALE_OFFSET = timedelta(9)
"""Offset from the first unrated Monday to the Wednesday on which the daily serial ends."""

_CUP_MATCH_MINUTES = range(20 * 60, 22 * 60)
_MIN_SERIAL_EPISODES = 25
_INITIAL_SOAP_EPISODE = 1200

SimulatedAiring = tuple[SimulatedProgramme, int | None, bool]
"""The programme, its episode number and its premiere flag."""


@dataclass
class _Slot:
    days: range
    start: int
    source: str
    programme: SimulatedProgramme | None = None
    episode: int = 0


def generate_schedule(
    channel: DemoChannelConfig,
    first_day: date,
    first_unrated_day: date,
    last_day: date,
    factory: ProgrammeFactory,
    random: Random,
) -> pd.DataFrame:
    """Return the channel's schedule table from `first_day` to `last_day`, inclusive."""
    scheduler = _RotationScheduler(channel, first_unrated_day, factory, random)
    rows = [
        (
            offset * 1440 + start,
            programme.minutes,
            programme.name,
            episode,
            premiere,
            programme.genre,
        )
        for offset in range((last_day - first_day).days + 1)
        for start, (programme, episode, premiere) in scheduler.schedule_day(
            first_day + timedelta(offset)
        )
    ]
    frame = pd.DataFrame(
        rows, columns=["start", "minutes", "title", "episode", "premiere", "genre"]
    )
    frame["start"] = np.datetime64(first_day, "m") + frame["start"].to_numpy().astype(
        "timedelta64[m]"
    )
    return coerce_to_schema("schedule", frame.assign(channel=channel.name))


class _RotationScheduler:
    """Fills a fixed weekly pattern of slots by rotation, independently of ratings."""

    def __init__(
        self,
        channel: DemoChannelConfig,
        first_unrated_day: date,
        factory: ProgrammeFactory,
        random: Random,
    ) -> None:
        self._channel = channel
        self._first_unrated_day = first_unrated_day
        self._factory = factory
        self._random = random
        slots = [
            _Slot(parse_weekday_range(days), parse_minute_of_day(start), source)
            for days, start, source in channel.slots
        ]
        slots.sort(key=lambda slot: slot.start)
        self._slots = [[slot for slot in slots if day in slot.days] for day in range(7)]
        self._repeat_sources = {
            f"repeat {s.start // 60:02}:{s.start % 60:02}": s for s in self._slots[0]
        }
        self._rotation_queues = {
            key: [factory.create_programme(key, channel.name) for _ in range(pool.size)]
            for key, pool in load_demo_config().pools.items()
            if any(slot.source == key for slot in slots)
        }
        for name, (genre, minutes, appeal, cost) in channel.regulars.items():
            appeal *= random.lognormvariate(0, 0.06)
            factory.register_programme(
                SimulatedProgramme(name, channel.name, genre, genre, minutes, appeal, cost)
            )
        # Start each series mid-run, so that the first repeat slot has an episode to repeat.
        for slot in slots:
            if (
                slot.source in self._rotation_queues
                and load_demo_config().pools[slot.source].episodes
            ):
                slot.programme = self._take_next_programme(slot.source)
                slot.episode = random.randrange(1, slot.programme.episodes or 0)
            elif slot.source in channel.regulars:
                slot.programme = factory.programmes[slot.source]
                slot.episode = _INITIAL_SOAP_EPISODE if slot.programme.genre == "Series" else 0

    def schedule_day(self, day: date) -> list[tuple[int, SimulatedAiring]]:
        slots = self._slots[day.weekday()]
        if not self._has_cup_match(day):
            return [(slot.start, self._fill_slot(slot, day)) for slot in slots]
        airings = [
            (s.start, self._fill_slot(s, day)) for s in slots if s.start not in _CUP_MATCH_MINUTES
        ]
        airings.append(
            (
                _CUP_MATCH_MINUTES.start,
                (self._factory.create_cup_match(self._channel.name), None, True),
            )
        )
        return sorted(airings, key=lambda airing: airing[0])

    def _has_cup_match(self, day: date) -> bool:
        match_day = self._channel.cup_match_day
        if (
            not match_day
            or day.weekday() not in parse_weekday_range(match_day)
            or day.month in (6, 7)
        ):
            return False
        return ((day - self._first_unrated_day).days // 7 + 2 * day.weekday()) % 9 == 0

    def _fill_slot(self, slot: _Slot, day: date) -> SimulatedAiring:
        if source := self._repeat_sources.get(slot.source):
            assert source.programme
            return source.programme, source.episode, False
        if slot.programme is None:
            film = self._take_next_programme(slot.source)
            self._rotation_queues[slot.source].append(film)
            return film, None, False
        if not slot.episode:
            return slot.programme, None, True
        if slot.episode == slot.programme.episodes:
            if not slot.programme.is_original:
                self._rotation_queues[slot.source].append(slot.programme)
            slot.programme, slot.episode = self._take_next_programme(slot.source), 0
        slot.episode += 1
        if slot.source == "serial" and self._channel is load_demo_config().channels[0]:
            self._align_serial_finale(slot, day)
        return slot.programme, slot.episode, slot.programme.is_original

    def _take_next_programme(self, pool: str) -> SimulatedProgramme:
        """Dequeue one of the least recently aired programmes in `pool`, or create one if it is
        empty.
        """
        queue = self._rotation_queues[pool]
        if not queue:
            return self._factory.create_programme(pool, self._channel.name)
        return queue.pop(self._random.randrange(max(len(queue) // 3, 1)))

    def _align_serial_finale(self, slot: _Slot, day: date) -> None:
        """Set the episode count of the serial that is airing when the ratings end, so that it
        finishes at `SERIAL_FINALE_OFFSET`.
        """
        finale = self._first_unrated_day + SERIAL_FINALE_OFFSET
        assert slot.programme and slot.programme.episodes
        if day < self._first_unrated_day:
            final_episode = slot.episode + int(np.busday_count(day, finale))
            if final_episode - slot.programme.episodes < _MIN_SERIAL_EPISODES:
                slot.programme.episodes = final_episode
