import pytest
from random_channels import FakeRatingModel, create_random_problem
from reference_checker import ReferenceChecker

from daypart.core.planning.alternatives import AlternativeRanker


@pytest.mark.parametrize("first_seed", range(0, 30, 10))
def test_no_alternative_worsens_weekly_rule(first_seed):
    checked_count = 0
    for seed in range(first_seed, first_seed + 10):
        problem = create_random_problem(seed)
        checker, ranker = ReferenceChecker(problem), AlternativeRanker(problem)
        old_excess = checker.find_weekly_violations(problem.plan)
        for slot in [airing for airing in problem.airings if not airing.run][::2]:
            for alternative in ranker.rank_alternatives(slot, FakeRatingModel()):
                new_excess = checker.find_weekly_violations(alternative.apply_to(problem.plan))
                assert all(excess <= old_excess.get(rule, 0) for rule, excess in new_excess.items())
                checked_count += 1
    assert checked_count > 20
