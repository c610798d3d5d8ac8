from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.edits.airing_edits import set_locked
from daypart.core.schedule.licences import Licence
from daypart.core.services.demand_balance import apply_offer, compute_demand_balance
from daypart.core.services.week_forecast import create_week_forecast


def compute_slot_balances(project, small_forecaster):
    (timetables,) = compute_demand_balance(
        project, small_forecaster, [get_first_full_week(project)]
    )
    assert [days.name for days in timetables] == ["Weekday", "Weekend"]
    return [balance for days in timetables for balance in days.slots]


@pytest.fixture(scope="module")
def slot_balances(small_project, small_forecaster):
    return compute_slot_balances(small_project, small_forecaster)


def get_new_titles(balances):
    """Return the titles, not yet in their slot, of every offer and alternative."""
    offers = (offer for balance in balances for offer in balance.changed_offers)
    return {name for offer in offers for name in offer.titles}


def filter_changed_slots(balances):
    return [balance for balance in balances if balance.offer and not balance.offer.is_current]


def test_the_priority_genre_has_most_demand_and_unmet_demand_is_its_shortfall(slot_balances):
    assert any(balance.unmet_demand for balance in slot_balances)
    for balance in slot_balances:
        priority, offer = balance.priority, balance.offer
        assert all(genre.demand <= priority.demand for genre in balance.unserved_genres)
        assert all(genre.gain > 0 for genre in balance.unserved_genres)
        if balance.unmet_demand:
            offered_score = offer.score if offer and offer.genre == priority.name else 0
            assert balance.unmet_demand == priority.demand - offered_score
            assert balance.unmet_gain > (offer.gain if offer else 0)


def test_every_offer_raises_the_projection_of_its_slot(
    slot_balances, small_project, small_forecaster
):
    def project_slot(project, slot):
        week = create_week_forecast(project, small_forecaster, get_first_full_week(project))
        starts = [airing.start for airing in slot.airings]
        return week.projection["projected"][week.table["start"].isin(starts)].fillna(0).mean()

    assert all(offer.gain > 0 for balance in slot_balances for offer in balance.changed_offers)
    for balance in filter_changed_slots(slot_balances):
        after = apply_offer(small_project, balance, balance.offer)
        assert project_slot(after, balance.slot) > project_slot(small_project, balance.slot)


def test_new_offers_are_unique_catalogue_titles_that_fit_their_slot(slot_balances, small_project):
    offered = [
        (name, balance.slot)
        for balance in filter_changed_slots(slot_balances)
        for name in balance.offer.titles
    ]
    assert len({name for name, _ in offered}) == len(offered) > 3
    for name, slot in offered:
        title = small_project.catalogue[name]
        assert (title.source, title.minutes <= slot.minutes) == ("catalogue", True)
    assert (
        np.median(
            [
                abs(balance.offer.score - balance.priority.target_score)
                for balance in filter_changed_slots(slot_balances)
            ]
        )
        < 0.75
    )


def test_applying_an_offer_fills_its_slot_on_every_day_without_new_problems(
    slot_balances, small_project
):
    balance = filter_changed_slots(slot_balances)[0]
    after = apply_offer(small_project, balance, balance.offer)
    ids = {airing.id for airing in balance.slot.airings}
    assert {airing.title for airing in after.plan.find_airings(ids)} == set(balance.offer.titles)
    week = get_first_full_week(after)
    assert len(create_week_forecast(after, None, week).problems) <= len(
        create_week_forecast(small_project, None, week).problems
    )


def test_a_locked_slot_keeps_its_programme(slot_balances, small_project, small_forecaster):
    slot = filter_changed_slots(slot_balances)[0].slot
    locked = small_project.replace_plan(set_locked(small_project.plan, slot.airings, True))
    locked_balance = compute_slot_balances(locked, small_forecaster)[
        slot_balances.index(filter_changed_slots(slot_balances)[0])
    ]
    assert (locked_balance.offer.is_current, locked_balance.offer.titles) == (
        True,
        (slot.typical_airing.title,),
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"source": "history"},
        {"licences": (Licence(runs=0),)},
        {"licences": (Licence(available_to=date(2000, 1, 1)),)},
    ],
    ids=["not in the catalogue", "no runs left", "licence expired"],
)
def test_titles_without_rights_are_never_offered(
    slot_balances, small_project, small_forecaster, changes
):
    offered_titles = get_new_titles(slot_balances)
    assert len(offered_titles) > 3
    catalogue = {
        name: replace(title, **changes) if name in offered_titles else title
        for name, title in small_project.catalogue.items()
    }
    balances = compute_slot_balances(replace(small_project, catalogue=catalogue), small_forecaster)
    assert len(balances) == len(slot_balances)
    replacement_titles = get_new_titles(balances)
    assert replacement_titles
    assert replacement_titles.isdisjoint(offered_titles)


def test_without_a_catalogue_every_slot_offers_only_its_current_programme(
    slot_balances, small_project, small_forecaster
):
    catalogue = {
        name: replace(title, source="history") for name, title in small_project.catalogue.items()
    }
    balances = compute_slot_balances(replace(small_project, catalogue=catalogue), small_forecaster)
    assert len(balances) == len(slot_balances) > 0
    for balance in balances:
        assert balance.offer.titles == (balance.slot.typical_airing.title,)
        assert not balance.alternatives
