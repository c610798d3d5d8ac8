import random
from dataclasses import replace

import msgspec
import pytest

from daypart.core.storage.records import create_plan_encoder


def test_successive_plans_are_encoded_exactly_as_without_reuse(small_project):
    encoder, plan, rng = create_plan_encoder(), small_project.plan, random.Random(0)
    for index in range(10):
        edited, removed = rng.sample(plan.airings, 2)
        plan = plan.replace_airings(put=[edited.replace_title(f"T{index}")], remove=[removed.id])
        key = rng.choice(list(plan.slots))
        plan = replace(plan, slots=plan.slots | {key: replace(plan.slots[key], weekday=index % 7)})
        assert encoder.encode_plan(plan) == msgspec.msgpack.encode(plan)


def test_an_airing_that_cannot_be_decoded_is_rejected_every_time(small_project):
    encoder, plan = create_plan_encoder(), small_project.plan
    encoder.encode_plan(plan)
    invalid_plan = plan.replace_airings(put=[replace(plan.airings[0], minutes=2.5)])
    for _ in range(2):
        with pytest.raises(msgspec.ValidationError, match="minutes"):
            encoder.encode_plan(invalid_plan)
