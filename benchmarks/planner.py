"""All on the simulated demo channel, with seeds that nothing was tuned on.

For speed, its news, prime-time series and locked airings stay, and the rest of the week is to be
filled from a made-up catalogue with rights, hours and runs, under a budget, three quotas,
watersheds, junctions and a change cap. Each size has three catalogues, and its times include
valuing the placements with the real forecast. HiGHS gets the same model, and stops at 0.5% or
after 120 s.

For quality, the demo's own draft is planned under its own rules, and judged by the simulation's
true ratings. "Knowing the truth" is the same planner given those. The greedy fill takes each
slot's best legal alternative, in order of projected gain, up to the same change cap, however
small the gain. Balance demand has no change cap.
"""

from collections.abc import Iterator

from benchmarks import planner_quality, planner_speed
from benchmarks.measurement import Measurement


def run_benchmark() -> Iterator[Measurement]:
    yield from planner_speed.measure_speed()
    yield from planner_quality.measure_quality()
