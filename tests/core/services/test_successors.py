from dataclasses import replace
from datetime import date

import pytest
from evening_channel import create_evening_project
from licensed_titles import create_title

from daypart.core.services.planning import create_proposal
from daypart.core.services.proposal_review import ProposalReview
from daypart.core.services.successors import (
    apply_successor,
    create_fill_all_request,
    list_successor_options,
)


@pytest.fixture
def project(small_project):
    """The evening channel, whose serial leaves 12 slots open, with three series to follow it."""
    evening = create_evening_project(name=small_project.channel.name)
    titles = [
        create_title("Short", 50, "Drama", episodes=5, cost=10),
        create_title("Expired", 50, "Drama", episodes=5, available_to=date(2000, 1, 1)),
    ]
    catalogue = evening.catalogue | {title.name: title for title in titles}
    return replace(evening, catalogue=catalogue)


def list_serial_titles(plan):
    return [airing.title for airing in plan.airings if airing.run == "serial"]


def test_options_are_legal_ranked_and_describe_their_whole_run(project, small_forecaster):
    options = list_successor_options(project, small_forecaster, "serial")
    by_title = {option.title: option for option in options}
    assert by_title.keys() == {"Orchard", "Short"}
    assert options[0].rating >= options[1].rating > 0
    short = by_title["Short"]
    assert (short.episode_count, short.cost, (short.last_day - short.first_day).days) == (5, 50, 6)
    assert by_title["Orchard"].last_day > project.plan.last_day
    assert list_serial_titles(apply_successor(project, short).plan).count("Short") == 5


def test_fill_all_fills_every_successor_slot_and_changes_no_title(project, small_forecaster):
    proposal = create_proposal(project, small_forecaster, create_fill_all_request(project))
    plan = ProposalReview(project, proposal).build_plan(range(len(proposal.changes)))
    assert all(list_serial_titles(plan))
    assert [a for a in plan.airings if not a.run] == [a for a in project.plan.airings if not a.run]
