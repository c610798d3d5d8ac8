"""Plans with several licences, seasons, certificates and two channels, against a second checker."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import product
from math import inf
from random import Random

import pytest
from random_channels import MONDAY, create_problem, make_datetime, plan_and_apply

from daypart.core.planning.model import formulation
from daypart.core.schedule.catalogue import Season, Title
from daypart.core.schedule.licence_ledger import Transmission
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.rules import PlanningRules, TitleRule


def generate_licence(random, is_series):
    return Licence(
        season=random.choice([None, 1, 2]) if is_series else None,
        available_from=MONDAY + timedelta(random.choice([-9, -9, 2])),
        available_to=MONDAY + timedelta(random.choice([2, 3, 30, 30])),
        runs=random.choice([None, 0, 1, 2, 3]),
        counting=random.choice(["episode", "airing"]),
        earliest=random.choice([None, None, 1260]),
        channels=random.choice([(), (), ("One",), ("Two",)]),
        hold="in doubt" * (random.random() < 0.05),
    )


def generate_title(random, index):
    is_series = index < 3
    return Title(
        f"Title {index}",
        55,
        licences=tuple(generate_licence(random, is_series) for _ in range(random.randint(1, 3))),
        certificate=random.choice(["", "", "18"]),
        **{"season": 1, "episodes": 3, "other_seasons": (Season(2, 3),)} if is_series else {},
    )


def generate_other_channel_airing(random, title):
    day = random.randint(-5, 9)
    position = (1, random.randint(1, 3)) if title.episodes else (None, None)
    start = make_datetime(day, 1380)
    return Transmission(start, 60, "Two", start.date(), *position, is_planned=day >= 0)


def count_unlicensed(title, uses):
    """Return the fewest of `uses` left without a run, over every assignment to the licences."""
    options = [
        [None]
        + [
            index
            for index, licence in enumerate(title.licences)
            if licence.season in (None, season)
            and licence.available_from <= start.date() <= licence.available_to
            and channel in (licence.channels or [channel])
            and start.hour * 60 >= (licence.earliest or 0)
        ]
        for start, channel, season, _ in uses
    ]

    def is_within_runs(assignment):
        counts = Counter(
            (index, use[2:] if title.licences[index].counting == "episode" else None)
            for index, use in zip(assignment, uses, strict=True)
            if index is not None and title.licences[index].runs is not None
        )
        return all(count <= title.licences[index].runs for (index, _), count in counts.items())

    assignments = sorted(product(*options), key=lambda assignment: assignment.count(None))
    return next(filter(is_within_runs, assignments)).count(None)


@pytest.mark.parametrize("first_seed", range(0, 200, 20))
def test_planned_airings_are_licensed(first_seed, monkeypatch):
    monkeypatch.setattr(formulation, "_GAP_TOLERANCES", ((inf, 0.5),))
    airing_count = 0
    for seed in range(first_seed, first_seed + 20):
        random = Random(seed)
        titles = [generate_title(random, index) for index in range(6)]
        others = {title.name: [generate_other_channel_airing(random, title)] for title in titles}
        rules = PlanningRules(max_change=100, titles={"Title 5": TitleRule(per_week=3)})
        problem = create_problem([], titles, rules, days=range(5))
        _, plan = plan_and_apply(replace(problem, transmissions=others))
        airing_count += len(plan.airings)
        for title in titles:
            airings = [airing for airing in plan.airings if airing.title == title.name]
            existing = [(t.start, t.channel, t.season, t.episode) for t in others[title.name]]
            planned = [(a.start, "One", a.season, a.episode) for a in airings]
            assert count_unlicensed(title, existing + planned) == count_unlicensed(
                title, existing
            ), seed
            for airing in airings:
                assert not title.certificate or airing.start.hour >= 21, seed
                held = [lic for lic in title.licences if lic.season in (None, airing.season)]
                assert not any(licence.hold for licence in held), seed
    assert airing_count > 20
