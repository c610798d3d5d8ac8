from collections import Counter
from itertools import pairwise
from math import inf

import pytest
from random_channels import FakeRatingModel, apply_changes, create_random_problem, plan_and_apply
from reference_checker import ReferenceChecker

from daypart.core.planning.model import formulation
from daypart.core.project.project import Project
from daypart.core.services.proposal_review import ProposalReview


@pytest.mark.parametrize("seed", range(200))
def test_proposal_passes_reference_checker(seed, monkeypatch):
    # The week must be legal at any optimality tolerance.
    monkeypatch.setattr(formulation, "_GAP_TOLERANCES", ((inf, 0.5 if seed % 20 else 0.01),))
    problem, weeks = create_random_problem(seed), 1 + (seed % 10 == 0)
    rating_model = FakeRatingModel(relative_error=0.05 * (seed % 3), lead_in=0.1 * (seed % 2))
    proposal, plan = plan_and_apply(problem, rating_model, weeks)
    checker = ReferenceChecker(problem)
    before, after = checker.find_violations(problem.plan), checker.find_violations(plan)

    assert checker.find_forbidden_changes(plan, weeks) == []
    assert [
        (r, a) for r, a in after if checker.get_week_index(a) < weeks and not checker.is_pinned(a)
    ] == []
    # Compare counts: which airing exceeds a limit can change when an earlier one is removed.
    assert not Counter((r, a.title) for r, a in after) - Counter((r, a.title) for r, a in before)
    for week in range(weeks):
        for rule in checker.find_weekly_violations(plan, week):
            assert any(rule in conflict for conflict in proposal.conflicts)
    for week in range(weeks, 3):
        if checker.find_weekly_violations(plan, week) and not checker.find_weekly_violations(
            problem.plan, week
        ):
            assert any("so plan on from there" in warning for warning in proposal.warnings)
    for change_index in range(len(proposal.changes))[-3:]:
        required_indices = sorted(
            ProposalReview(Project(), proposal).include_prerequisites([change_index])
        )
        airings = apply_changes(problem, [proposal.changes[n] for n in required_indices]).airings
        assert all(airing.end <= next_airing.start for airing, next_airing in pairwise(airings))
