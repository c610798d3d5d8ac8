from itertools import pairwise

import numpy as np
import pytest

from daypart.core.fuzzy.editing.matrix_cells import list_matrix_cells
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.knowledge_base import create_untuned_knowledge_base
from daypart.core.fuzzy.parameter_layout import MATRICES
from daypart.core.fuzzy.rules.class_scales import create_action_scale, create_level_scale
from daypart.core.fuzzy.rules.extraction import extract_rule_base
from daypart.core.fuzzy.rules.rule_base import (
    DEMAND,
    RATING,
    RULE_INPUTS,
    RuleInputs,
    build_rule_inputs,
)
from daypart.core.schedule.clock import BroadcastClock

DEFAULT_SETTINGS = ExpertSettings()


@pytest.fixture(scope="module")
def rule_base(knowledge_base, small_project):
    return extract_rule_base(knowledge_base, DEFAULT_SETTINGS, small_project.dataset.own_history)


def assert_one_rule_fires_for_any_input(rule_base):
    random, count = np.random.default_rng(0), 2000
    values = {"Days": random.integers(0, 2, count) * 1.0, "Time": random.uniform(0, 1800, count)}
    for quantity, scale in rule_base.scales.items():
        samples = random.uniform(scale.bounds[0] - 1, scale.bounds[-1] + 1, count)
        values[quantity] = np.where(
            random.random(count) < 0.2, random.choice(scale.bounds, count), samples
        )
    inputs = RuleInputs(random.integers(len(rule_base.genres), size=count), values)
    for variable in RULE_INPUTS:
        firing_counts = sum(
            rule_base.match_rule(rule, inputs)
            for rule in rule_base.rules
            if rule.variable == variable
        )
        assert (firing_counts == 1).all(), variable


def test_exactly_one_rule_of_each_variable_fires_for_any_input(rule_base):
    assert_one_rule_fires_for_any_input(rule_base)


@pytest.mark.parametrize("entry", [0.0, 1.0, "m"])
@pytest.mark.parametrize("weekend", [(), (4, 5)])
def test_constant_matrices_give_rules_that_cover_every_input(entry, weekend):
    knowledge_base = create_untuned_knowledge_base(
        BroadcastClock(weekend=frozenset(weekend), day_start=150), DEFAULT_SETTINGS
    )
    keys = [
        matrix_cell.parameter.key
        for matrix_cell in list_matrix_cells(knowledge_base, DEFAULT_SETTINGS, MATRICES)
    ]
    assert_one_rule_fires_for_any_input(
        extract_rule_base(knowledge_base, DEFAULT_SETTINGS.add_pins(dict.fromkeys(keys, entry)))
    )


def test_support_counts_each_airing_once_for_each_variable(rule_base, small_project):
    for variable in RULE_INPUTS:
        support = sum(rule.support for rule in rule_base.rules if rule.variable == variable)
        assert support == len(small_project.dataset.own_history)


def test_rules_agree_with_the_forward_model_and_interval_fitting_does_not_reduce_agreement(
    rule_base, knowledge_base, small_project
):
    for agreement in rule_base.agreement.values():
        assert agreement.exact >= max(agreement.untuned, 0.65)
        assert agreement.within_one_class > 0.9
    own_airings = small_project.dataset.own_history
    inputs = build_rule_inputs(knowledge_base, DEFAULT_SETTINGS, own_airings)
    inference = knowledge_base.infer_schedule(own_airings)
    for variable, values in ((DEMAND, inference.demand), (RATING, inference.estimate)):
        rule_classes = sum(
            rule.output_class * rule_base.match_rule(rule, inputs)
            for rule in rule_base.rules
            if rule.variable == variable
        )
        assert (
            np.mean(np.abs(rule_classes - rule_base.scales[variable].classify_values(values)) <= 1)
            > 0.85
        )


@pytest.mark.parametrize("weekend", [False, True])
def test_the_slots_tile_the_broadcast_day(rule_base, weekend):
    slots = rule_base.split_day_by_demand(weekend)
    assert (slots[0][0], slots[-1][1]) == (360, 1800)
    assert len(slots) > 3
    assert all(before[1] == after[0] for before, after in pairwise(slots))


def test_the_rules_follow_the_experts_pins(rule_base, knowledge_base):
    series = knowledge_base.genres.index("Series")
    cells = [
        matrix_cell.parameter
        for matrix_cell in list_matrix_cells(knowledge_base, DEFAULT_SETTINGS, ["H1"], series)
    ]
    low_demand_settings = DEFAULT_SETTINGS.add_pins(
        {cell.key: 0.0 for cell in cells if cell.column == "I"}
    )
    before, after = (
        rules.find_demand_rule("Series", False, 20 * 60)
        for rules in (rule_base, extract_rule_base(knowledge_base, low_demand_settings))
    )
    assert after.output_class < before.output_class


def test_classes_have_the_papers_bounds_and_names():
    assert create_level_scale(0, 20).bounds == pytest.approx((0, 3, 6, 9, 11, 13, 17, 20))
    assert create_level_scale(0, 20).format_class_range(3, 9) == "mD–wD"
    actions = create_action_scale(10)
    assert [actions.names[n] for n in actions.classify_values([-11, 0, 2, 11])] == [
        "shD",
        "N",
        "wI",
        "shI",
    ]
