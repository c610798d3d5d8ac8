"""Seeded random edits of a plan, for tests that compare an incremental result with a full one."""

from dataclasses import replace

from daypart.core.schedule.clock import MINUTE


def edit_randomly(rng, plan, airings):
    """Return `plan` with one of `airings` deleted, retitled, moved, shortened, locked or made a
    repeat. Its episodes are not renumbered.
    """
    airing, other = rng.sample(airings, 2)
    edited = rng.choice(
        [
            [],
            [airing.replace_title(other.title)],
            [replace(airing, start=other.start + 5 * MINUTE)],
            [replace(airing, minutes=max(airing.minutes // 2, 1))],
            [replace(airing, locked=not airing.locked)],
            [replace(airing, run=other.run, lag=0)],
        ]
    )
    return plan.replace_airings(put=edited, remove=[airing.id])
