"""Simulated programmes and their true appeal, which is hidden from the forecasting models."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from math import lcm
from random import Random

from daypart.core.demo.config import ProgrammePool, load_demo_config


@dataclass
class SimulatedProgramme:
    name: str
    channel: str
    kind: str
    genre: str
    minutes: int
    """Slot duration, including breaks."""
    appeal: float
    """Multiplier on the attraction of its genre. 1 is average."""
    cost: float
    episodes: int | None = None
    is_original: bool = True
    """True for an original production, whose repeats rate lower. False for a library title."""
    pool: str = ""
    """Key of its pool. Empty for a regular programme or an event."""


class ProgrammeFactory:
    """Creates programmes with names that are unique across all channels."""

    def __init__(self, random: Random) -> None:
        self.programmes: dict[str, SimulatedProgramme] = {}
        self._random = random
        self._names = {key: _generate_names(pool) for key, pool in load_demo_config().pools.items()}

    def register_programme(self, programme: SimulatedProgramme) -> SimulatedProgramme:
        self.programmes[programme.name] = programme
        return programme

    def create_programme(self, pool_key: str, channel: str) -> SimulatedProgramme:
        pool = load_demo_config().pools[pool_key]
        appeal_factor = self._random.lognormvariate(0, 0.3 if pool.size else 0.2)
        # Cost is only loosely correlated with appeal, so some titles are underpriced.
        cost = round(pool.cost * appeal_factor**0.7 * self._random.lognormvariate(0, 0.2), -1)
        episodes = self._random.randint(*pool.episodes) if pool.episodes else None
        name, appeal = next(self._names[pool_key]), pool.appeal * appeal_factor
        return self.register_programme(
            SimulatedProgramme(
                name,
                channel,
                pool.kind,
                pool.genre,
                pool.minutes,
                appeal,
                cost,
                episodes,
                not pool.size,
                pool_key,
            )
        )

    def create_cup_match(self, channel: str) -> SimulatedProgramme:
        """Create a one-off live football match."""
        name = ""
        while not name or name in self.programmes:
            name = "Cup Football: {} v {}".format(
                *self._random.sample(load_demo_config().place_names, 2)
            )
            name += " (replay)" if name in self.programmes else ""
        appeal = 2 * self._random.lognormvariate(0, 0.2)
        return self.register_programme(
            SimulatedProgramme(name, channel, "Live football", "Sport", 120, appeal, 90000)
        )


def _generate_names(pool: ProgrammePool) -> Iterator[str]:
    """Yield every combination of word and pattern, with consecutive names sharing neither.

    Then yield numbered sequels.
    """
    words, patterns = pool.words or load_demo_config().place_names, pool.patterns
    cycle = lcm(len(words), len(patterns))
    # Pools that share the place names start at different offsets.
    offset = len(pool.kind) * 5
    for sequel_number in count(1):
        for n in range(len(words) * len(patterns)):
            word = words[(offset + n) % len(words)]
            name = patterns[(n + n // cycle) % len(patterns)].format(word)
            yield name if sequel_number == 1 else f"{name} {sequel_number}"
