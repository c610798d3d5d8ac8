from dataclasses import replace

import numpy as np
import pytest
from history_builders import MONDAY, import_rows, make_datetime, make_history_row

from daypart.core.forecast.training import train_forecaster
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.plan import Airing
from daypart.core.services.demand_balance import compute_demand_balance
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.view_models.slot_advice import build_slot_advice

OWN_TITLES = {"Villa": ("Reality", 6.0), "Island": ("Reality", 3.0), "Saga": ("Series", 1.5)}


@pytest.fixture(scope="module")
def market():
    """Three competitors air series in prime time, and the own channel does best with reality."""
    rng, rows = np.random.default_rng(0), []
    for day in range(42):
        for hour, level in (("14:00", 0.3), ("20:00", 1.0)):
            title = str(rng.choice(list(OWN_TITLES)))
            genre, rating = OWN_TITLES[title]
            rating *= level * rng.lognormal(0, 0.05)
            rows.append(make_history_row(day, hour, 60, title, rating=rating, genre=genre))
        rows += [
            make_history_row(day, "20:00", 60, name, rating=5.0, genre="Series", channel=name)
            for name in ("Two", "Three", "Four")
        ]
    project = import_rows(rows, channel_name="One")
    assert (get_first_full_week(project) - MONDAY).days == 42
    return project, train_forecaster(project.dataset, project.expert_settings)


def plan_single_airing(market, title):
    project, forecaster = market
    airing = Airing(make_datetime(45, "20:00"), 60, title)
    plan = replace(project.plan, airings=()).replace_airings(put=[airing])
    return create_week_forecast(project.replace_plan(plan), forecaster, airing.start.date())


def get_advice(market, title):
    week = plan_single_airing(market, title)
    return build_slot_advice(week, week.airings[0], [])


def test_a_genre_in_more_demand_is_not_advised_where_it_is_projected_to_lose(market):
    knowledge_base = market[1].knowledge_base
    demand = knowledge_base.predict_demand(np.array([make_datetime(45, "20:30")], "datetime64[s]"))
    assert knowledge_base.genres[demand.argmax()] == "Series"
    advice = get_advice(market, "Villa")
    assert (advice.text, advice.gain) == ("Keep this title.", 0)
    assert "demand" not in advice.rationale
    assert "stronger" not in advice.rationale


def test_balance_demand_does_not_prioritise_a_genre_that_is_projected_to_lose(market):
    week = plan_single_airing(market, "Villa")
    ((timetable, *_),) = compute_demand_balance(week.project, week.forecaster, [week.week])
    (balance,) = timetable.slots
    assert (balance.priority.name, balance.unmet_demand) == ("Reality", 0)
    assert balance.advised_change is None
    assert "Series" not in balance.explanation


def test_advice_to_go_stronger_quotes_the_projected_gain_of_its_examples(market):
    project, _ = market
    advice = get_advice(market, "Island")
    before, after = (plan_single_airing(market, name).mean_rating for name in ("Island", "Villa"))
    assert advice.text.startswith("Go stronger")
    assert project.channel.format_rating(advice.gain, signed=True) in advice.text
    assert "Villa" in advice.rationale
    assert advice.gain == pytest.approx(after - before, rel=0.25)
