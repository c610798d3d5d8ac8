"""Simulated film and serial channels with known true ratings, for the season planner."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from daypart.core.importing.reader import read_file
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import Licence

FIRST_DAY = date(2027, 1, 4)
FILM_HOURS = (18, 20, 22)
_HISTORY_DAYS = 7 * 30
_STRIP_HOURS = (18, 19, 20, 21)
_REPEAT_DELAY_HOURS = 16
"""Each strip is repeated the next day, from 10:00."""
_GENRE_FACTORS = {"Drama": 1.0, "Comedy": 1.1, "Crime": 1.05, "Romance": 0.9}
_HOUR_RATINGS = {10: 20, 11: 25, 12: 35, 13: 30, 18: 70, 19: 110, 20: 160, 21: 130, 22: 90}
_WEEKDAY_FACTORS = (0.95, 0.9, 0.9, 0.95, 1.05, 1.2, 1.15)


@dataclass(frozen=True)
class SimulatedChannel:
    project: Project
    appeals: dict[str, float]

    def compute_true_rating(self, name: str, start: datetime) -> float:
        return self.appeals.get(name, 0.0) * compute_slot_rating(start)


def compute_slot_rating(start: datetime) -> float:
    return _HOUR_RATINGS[start.hour] * _WEEKDAY_FACTORS[start.weekday()]


def get_start(day_index: int, hour: int) -> datetime:
    return datetime.combine(FIRST_DAY, time()) + timedelta(days=day_index, hours=hour)


class _Simulation:
    """A title's appeal follows its score and genre, apart from 5% that no data reveal."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.appeals: dict[str, float] = {}
        self.rows: list[tuple[object, ...]] = []

    def create_title(self, minutes: int, licence: Licence, episodes: int | None = None) -> Title:
        random = self.random
        name = "".join(random.choice(list("abcdefghiklmnoprstuvw"), 12)).capitalize()
        genre = str(random.choice(list(_GENRE_FACTORS)))
        score = round(float(np.clip(random.normal(6.5, 1), 3, 9.5)), 1)
        self.appeals[name] = _GENRE_FACTORS[genre] * np.exp(
            random.normal(0.2 * (score - 6.5), 0.05)
        )
        return Title(name, minutes, genre, score, episodes, licences=(licence,))

    def create_licence(self, runs: int, day_count: int) -> Licence:
        """40% of the licences expire inside the horizon."""
        is_expiring = self.random.random() < 0.4
        days_left = int(self.random.integers(7, day_count)) if is_expiring else day_count + 365
        last_day = FIRST_DAY + timedelta(days_left)
        return Licence(available_to=last_day, runs=runs, cost=1000.0)

    def record_airing(
        self, title: Title, start: datetime, minutes: int, episode: int | None = None
    ) -> None:
        rating = self.appeals[title.name] * compute_slot_rating(start)
        rating *= np.exp(self.random.normal(0, 0.08))
        slot = f"{start:%Y-%m-%d}", f"{start:%H:%M}", minutes
        content = title.name, episode, int(start.hour > 13), title.genre, title.score
        self.rows.append((*slot, *content, round(rating, 1)))

    def build_channel(self, titles: list[Title]) -> SimulatedChannel:
        columns = [
            "date",
            "start",
            "minutes",
            "title",
            "episode",
            "premiere",
            "genre",
            "score",
            "rating",
        ]
        table = pd.DataFrame(self.rows, columns=columns).astype({"episode": "Int64"})
        table = table[table["date"] < FIRST_DAY.isoformat()].sort_values(["date", "start"])
        with TemporaryDirectory() as directory:
            table.to_csv(path := Path(directory) / "simulated.csv", index=False)
            batches = read_file(path, kind="history").encode_batches()
        project = merge_imported_data(Project(), batches=batches, titles=titles, channel_name="One")
        return SimulatedChannel(project, self.appeals)


def simulate_film_channel(
    seed: int, film_count: int = 330, day_count: int = 91
) -> SimulatedChannel:
    """Three two-hour slots a day, and films with one run each."""
    simulation = _Simulation(seed)
    for day_index in range(-_HISTORY_DAYS, 0):
        for hour in FILM_HOURS:
            film = simulation.create_title(110, Licence())
            simulation.record_airing(film, get_start(day_index, hour), 120)
    lengths = simulation.random.integers(92, 119, film_count).tolist()
    return simulation.build_channel(
        [simulation.create_title(n, simulation.create_licence(1, day_count)) for n in lengths]
    )


def simulate_serial_channel(seed: int) -> SimulatedChannel:
    """Four daily strips with next-day repeats, and 40 series with two runs of each episode."""
    simulation, titles = _Simulation(seed), []

    def draw_episode_count() -> int:
        return int(simulation.random.integers(10, 31))

    for hour in _STRIP_HOURS:
        day_index = -_HISTORY_DAYS
        while day_index < 0:
            series = simulation.create_title(52, Licence(), episode_count := draw_episode_count())
            for episode in range(1, episode_count + 1):
                for delay in (0, _REPEAT_DELAY_HOURS):
                    simulation.record_airing(
                        series, get_start(day_index, hour + delay), 60, episode
                    )
                day_index += 1
        titles.append(series)
    titles += [
        simulation.create_title(52, simulation.create_licence(2, 91), draw_episode_count())
        for _ in range(40)
    ]
    return simulation.build_channel(titles)
