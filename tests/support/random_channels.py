"""Seeded random planning problems with every rule type, some violated, and a fake rating model."""

import zlib
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from random import Random

import numpy as np
from licensed_titles import create_title
from reference_checker import CERTIFICATE_AGES

from daypart.core.planning.planner import plan_week
from daypart.core.planning.problem import PlanningProblem, PlanningScope
from daypart.core.planning.proposal import apply_edits
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.planning.season.planner import plan_season
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.rules import (
    Daypart,
    Junction,
    PlanningRules,
    Quota,
    TimeWindow,
    TitleRule,
    Watershed,
)

MONDAY = date(2027, 1, 11)
GENRES = ("Drama", "Comedy", "Film", "Nature")


@dataclass
class FakeRatingModel:
    """Rating = the title's base rating, times a factor per title and hour if `varies_by_hour`."""

    base_ratings: dict = field(default_factory=dict)
    varies_by_hour: bool = True
    relative_error: float = 0.0
    lead_in: float = 0.0

    def get_rating(self, title, start):
        def hash_to_fraction(*keys):
            return zlib.crc32(repr(keys).encode()) / 2**32

        base_rating = self.base_ratings.get(title, 1 + 4 * hash_to_fraction(title))
        return base_rating * (
            0.5 + hash_to_fraction(title, start.weekday(), start.hour) if self.varies_by_hour else 1
        )

    def predict_placements(self, table):
        rows = zip(table["title"].tolist(), table["start"].to_numpy().tolist(), strict=True)
        ratings = np.array([self.get_rating(*row) if row[0] else np.nan for row in rows])
        return ratings, self.relative_error * ratings

    def predict_schedule(self, table):
        independent_ratings = self.predict_placements(table)[0]
        starts = table["start"].to_numpy()
        follows = np.diff(starts) == table["minutes"].to_numpy()[:-1].astype("timedelta64[m]")
        return (
            independent_ratings
            * np.append(1, np.where(follows, independent_ratings[:-1] / 3, 1)) ** self.lead_in
        )

    def predict_break_factors(self, table):
        return np.full(len(table), 0.9)


def make_datetime(day, minute, week=MONDAY):
    return datetime.combine(week + timedelta(day), time()) + timedelta(minutes=minute)


def create_problem(
    airings, titles, rules=None, runs=None, *, hours=(1200, 1320), days=range(7), **options
):
    """Return a problem for the week of `MONDAY`, measured only in `hours` on `days`."""
    catalogue = {title.name: title for title in titles}
    measured = tuple((day * 1440 + hours[0], day * 1440 + hours[1]) for day in days)
    last = MONDAY + timedelta(7 * options.pop("weeks", 1) - 1)
    plan = renumber_episodes(
        Plan(MONDAY, last, (), runs or {}).replace_airings(put=airings), catalogue
    )
    channel = Channel("One", measured=measured)
    return PlanningProblem(
        plan, MONDAY, channel, catalogue, rules or PlanningRules(max_change=100), **options
    )


def apply_changes(problem, changes):
    return renumber_episodes(
        apply_edits(problem.plan, (change.edit for change in changes)), problem.catalogue
    )


def plan_and_apply(problem, rating_model=None, weeks=1):
    """Return the proposal, and the plan with all of its changes applied."""
    rating_model = rating_model or FakeRatingModel()
    proposal = (
        plan_week(problem, rating_model)
        if weeks == 1
        else plan_season(SeasonProblem(problem, weeks), rating_model)
    )
    return proposal, apply_changes(problem, proposal.changes)


def create_random_problem(seed):
    random = Random(seed)
    week_start = random.choice([0, 0, 6])
    week = MONDAY - timedelta(-week_start % 7)
    weekend = frozenset({4, 5} if week_start else {5, 6})
    clock = BroadcastClock("UTC", random.choice([240, 360]), week_start, weekend)
    start_minute = random.choice([1080, 1200, 1260])
    end_minute = start_minute + random.choice([240, 300])
    measured = [(day * 1440 + start_minute, day * 1440 + end_minute) for day in range(7)]
    channel = Channel("One", clock, random.choice([15, 30, 30, 30]), tuple(measured))
    titles = {title.name: title for title in _generate_titles(random, week, start_minute)}
    certificate_random = Random(f"certificates {seed}")
    for name in certificate_random.sample(sorted(titles), seed % 4 * 2):
        certificate = certificate_random.choice(list(CERTIFICATE_AGES))
        titles[name] = replace(titles[name], certificate=certificate)
    airings, runs = _generate_airings(random, titles, week, clock, start_minute, end_minute)
    plan = renumber_episodes(
        Plan(week, week + timedelta(20), (), runs).replace_airings(put=airings), titles
    )
    scope = random.choice(
        [PlanningScope()] * 6
        + [
            PlanningScope(gaps_only=True),
            PlanningScope((clock.get_day_span(week + timedelta(2), 3),)),
        ]
    )
    first = plan.get_airings_between(*clock.get_day_span(week, 7))
    week_cost = sum(titles[airing.title].cost or 0 for airing in first if airing.title)
    return PlanningProblem(
        plan,
        week,
        channel,
        titles,
        _generate_rules(random, titles, start_minute, week_cost),
        scope=scope,
    )


def _generate_titles(random, week, start_minute):
    def sample_optional(probability, value):
        return value if random.random() < probability else None

    yield Title("News", 30, "News", source="history")
    yield Title("Cup Final", 120, "Sport", source="history")
    yield Title("On Sale", 60, "Drama", source="candidate")
    for n in range(random.randint(14, 26)):
        series = n < 7
        episodes = random.choice([4, 8, 13, 40, 60]) if series else None
        earliest = sample_optional(0.2, (start_minute + random.choice([60, 120])) % 1440)
        yield create_title(
            f"{'Series' if series else 'Single'} {n}",
            random.choice([25, 30, 50] if series else [25, 30, 52, 60, 85, 110]),
            random.choice(GENRES),
            episodes=episodes,
            next_episode=random.randint(1, episodes) if series else None,
            available_from=sample_optional(0.12, week + timedelta(random.randint(-3, 9))),
            available_to=sample_optional(0.15, week + timedelta(random.randint(-1, 16))),
            runs=sample_optional(0.15 if series else 0.6, random.randint(0, 12 if series else 3)),
            counting="airing",
            earliest=earliest,
            latest=None if earliest is None else 330,
            cost=random.choice([0, 100, 250, 900]),
        )


def _generate_airings(random, titles, week, clock, start_minute, end_minute):
    """Return (airings, runs): news, two strips, a repeat strip, then singles, events and gaps."""
    days = [n for n in range(21) if not clock.is_weekend(week + timedelta(n))]
    airings = [
        Airing(make_datetime(day, start_minute, week), 30, "News", premiere=True)
        for day in range(21)
    ]
    runs, minute = {}, start_minute + 30
    for name in ("Series 0", "Series 1"):
        runs[name] = Run((name,), titles[name].next_episode, True)
        length = -(-titles[name].minutes // 30) * 30
        airings += [
            Airing(make_datetime(day, minute, week), length, name, run=name) for day in days
        ]
        minute += length
    singles_end = end_minute
    if random.random() < 0.6:
        singles_end -= (length := airings[21].minutes)
        airings += [
            Airing(make_datetime(d, singles_end, week), length, "", run="Series 0", lag=0)
            for d in days
        ]
    singles = [name for name in titles if name.startswith("Single")] + ["Cup Final", "On Sale"]
    for day in range(7):
        start, end = (minute, singles_end) if day in days else (start_minute + 30, end_minute)
        while start < end:
            name = random.choice(singles)
            length = min(-(-titles[name].minutes // 30) * 30, end - start)
            if random.random() < 0.75:
                flags = {"locked": random.random() < 0.1, "live": name == "Cup Final"}
                title = name if random.random() < 0.9 else ""
                airings.append(Airing(make_datetime(day, start, week), length, title, **flags))
            start += length
    locked_index = random.randrange(4 * len(airings))
    return [
        replace(a, locked=True) if n == locked_index else a for n, a in enumerate(airings)
    ], runs


def _generate_rules(random, titles, start_minute, week_cost):
    def sample_rule(probability, rule):
        return (rule,) if random.random() < probability else ()

    def sample_genre():
        return random.choice(GENRES)

    early = TimeWindow(start_minute, (start_minute + 120) % 1440)
    late = TimeWindow((start_minute + 120) % 1440, 330)
    limits = [
        TitleRule(per_week=random.randint(0, 4)),
        TitleRule(per_week=7, per_day=1),
        TitleRule(hours=late),
        TitleRule(random.choice(["fixed", "on air", "free"])),
    ]
    return PlanningRules(
        objective=random.choice(["rating", "rating", "profit"]),
        max_change=random.choice([0, 10, 25, 50, 100]),
        budget=round(week_cost * random.uniform(0.8, 1.5)) if random.random() < 0.5 else None,
        repeat_gap=random.choice([0, 0, 30, 90]),
        rest_days=random.choice([0, 7, 28]),
        dayparts=(Daypart("Early", early, 20), Daypart("Late", late, 12)),
        quotas=sample_rule(0.4, Quota(sample_genre(), "", min_percent=random.choice([5, 10, 20])))
        + sample_rule(
            0.4,
            Quota(
                sample_genre(),
                random.choice(["Early", "Late"]),
                max_percent=random.choice([20, 40]),
            ),
        ),
        watersheds=sample_rule(0.3, Watershed(sample_genre(), late)),
        junctions=sample_rule(0.4, Junction(late.start, frozenset(random.sample(range(7), 4)))),
        titles={name: random.choice(limits) for name in random.sample(sorted(titles), 4)},
    )
