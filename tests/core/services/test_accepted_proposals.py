from dataclasses import replace
from datetime import timedelta

import pytest
from licensed_titles import create_title
from random_channels import (
    MONDAY,
    FakeRatingModel,
    create_problem,
    create_random_problem,
    make_datetime,
)

from daypart.core.planning.planner import plan_weeks
from daypart.core.project.channel_schedule import FIRST_SCENARIO
from daypart.core.project.project import Project
from daypart.core.project.scenario_edits import duplicate_scenario, rename_scenario, switch_scenario
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing
from daypart.core.services.accepted_proposals import list_accepted_proposals
from daypart.core.services.proposal_review import ProposalReview


def create_project(problem):
    return Project(
        problem.channel,
        catalogue=problem.catalogue,
        scenarios={FIRST_SCENARIO: problem.plan},
        rules=problem.rules,
    )


def accept_all(project, problem, week_count=1):
    proposal = plan_weeks(replace(problem, plan=project.plan), FakeRatingModel(), week_count)
    review = ProposalReview(project, proposal)
    return review.accept_changes(project, range(len(proposal.changes))), proposal


def list_reasons(*proposals):
    return [(c.start, c.description, c.reason, c.gain) for p in proposals for c in p.changes]


def list_stored_reasons(project):
    return list_reasons(*list_accepted_proposals(project))


@pytest.fixture
def problem():
    """Two weeks, each with two open hours."""
    titles = [Title(f"Film {n}", 60) for n in range(4)]
    return create_problem([], titles, hours=(1200, 1260), days=[0, 1], weeks=2)


@pytest.mark.parametrize("seed", range(20))
def test_every_accepted_change_is_listed(seed):
    problem = create_random_problem(seed)
    project, proposal = accept_all(create_project(problem), problem, 1 + (seed % 5 == 0))
    assert list_stored_reasons(project) == list_reasons(proposal)


def test_accepting_in_steps_keeps_one_record_and_restores_gap(problem):
    project = create_project(problem)
    proposal = plan_weeks(problem, FakeRatingModel())
    review = ProposalReview(project, proposal)
    project = review.accept_changes(project, [1])
    (partial,) = list_accepted_proposals(project)
    assert (list_reasons(partial), partial.gap) == (list_reasons(proposal)[1:], None)
    (complete,) = list_accepted_proposals(review.accept_changes(project, [0, 1]))
    assert complete.optimality_text == proposal.optimality_text != ""
    assert complete.summary == proposal.summary


def test_later_proposal_keeps_earlier_reasons(problem):
    project, first = accept_all(create_project(problem), problem)
    project, second = accept_all(project, replace(problem, week=MONDAY + timedelta(7)))
    assert len(list_accepted_proposals(project)) == 2
    assert list_stored_reasons(project) == list_reasons(first, second)


def test_overwritten_change_is_not_listed(problem):
    project, proposal = accept_all(create_project(problem), problem)
    edited = project.plan.replace_airings(put=[project.plan.airings[0].replace_title("Special")])
    assert list_stored_reasons(project.replace_plan(edited)) == list_reasons(proposal)[1:]


def test_removal_is_listed_until_airing_is_restored():
    expired = create_title("Film", 60, available_to=MONDAY - timedelta(1))
    problem = create_problem([Airing(make_datetime(0, 1200), 60, "Film")], [expired], days=[0])
    project, proposal = accept_all(create_project(problem), problem)
    assert proposal.changes[0].description.startswith("Take off Film")
    assert list_stored_reasons(project) == list_reasons(proposal)
    assert not list_accepted_proposals(project.replace_plan(problem.plan))


def test_reasons_survive_new_ids_renamed_titles_and_later_first_day(problem):
    project, proposal = accept_all(create_project(problem), problem)
    airing = project.plan.airings[1]
    plan = replace(
        project.plan,
        first_day=MONDAY + timedelta(1),
        airings=(replace(airing, id=99, title="Renamed"),),
    )
    project = replace(project.replace_plan(plan), aliases={airing.title: "Renamed"})
    assert list_stored_reasons(project) == list_reasons(proposal)[1:]


def test_each_scenario_lists_only_its_own_changes_once(problem):
    project, proposal = accept_all(duplicate_scenario(create_project(problem), "B"), problem)
    copy = rename_scenario(duplicate_scenario(project, "C"), "D")
    assert list_stored_reasons(copy) == list_reasons(proposal)
    project = switch_scenario(project, FIRST_SCENARIO)
    assert not list_accepted_proposals(project)
    assert list_stored_reasons(accept_all(project, problem)[0]) == list_reasons(proposal)
