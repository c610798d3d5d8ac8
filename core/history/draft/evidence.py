"""The evidence for each drafted slot, with its runner-up."""

from collections.abc import Sequence
from dataclasses import replace

from daypart.core.history.draft.candidates import MIN_CANDIDATE_VOTE, Candidate
from daypart.core.history.draft.strand_inference import SOURCE_WEEKS, StrandSlot
from daypart.core.history.draft.timeline import MAX_SOURCE_WEEKS, Timeline
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.recurring_slots import SlotEvidence
from daypart.core.schedule.strands import ANY_KIND

_MIN_RUNNER_UP_OVERLAP = 0.5
"""The fraction of the slot that a runner-up covers."""
_MIN_STRIP_DAYS = 2
_MIN_SEASONAL_GAIN = 0.02
_SEASONAL_NOTE = "It has had this slot at this time of year before"


def build_title_evidence(
    timeline: Timeline, candidate: Candidate, alternatives: Sequence[Candidate], week: int
) -> SlotEvidence:
    """Return the evidence for `candidate` in `week`. `alternatives` share its weekday."""
    has_aired = candidate.has_aired[:SOURCE_WEEKS]
    match_count, day_count, note = int(has_aired.sum()), len(has_aired), ""
    if candidate.pattern:
        _, match_count, day_count = candidate.pattern
    elif 2 * match_count <= day_count:
        days_ago = timeline.day_count - timeline.days[candidate.rows]
        if candidate.votes[week] - candidate.votes[0] > _MIN_SEASONAL_GAIN:
            note = _SEASONAL_NOTE
        elif (latest_count := int((days_ago <= 7).sum())) >= _MIN_STRIP_DAYS:
            note = f"In this slot on {latest_count} of the last 7 days"
        elif match_count and has_aired[:match_count].all():
            note = "New in this slot"
        elif (days_ago > 7 * MAX_SOURCE_WEEKS).sum() > 1:
            note = _SEASONAL_NOTE
    evidence = SlotEvidence(
        timeline.titles[candidate.code],
        match_count,
        day_count,
        round(float(candidate.peak_votes[week]), 2),
        note=note,
    )
    alternatives = [
        alternative for alternative in alternatives if alternative.code != candidate.code
    ]
    return _add_runner_up(evidence, timeline, alternatives, (candidate.start, candidate.end), week)


def build_strand_evidence(
    timeline: Timeline, slot: StrandSlot, alternatives: Sequence[Candidate], week: int
) -> SlotEvidence:
    """Return the evidence for a strand, whose confidence is the vote that no one title has."""
    titles = "1 title" if slot.title_count == 1 else f"{slot.title_count} different titles"
    note = titles if slot.kind == ANY_KIND else f"{slot.kind.capitalize()}, {titles}"
    evidence = SlotEvidence("", slot.match_count, slot.day_count, 1.0, note=note)
    start = slot.start % MINUTES_PER_DAY
    evidence = _add_runner_up(
        evidence, timeline, alternatives, (start, start + slot.end - slot.start), week
    )
    return replace(evidence, confidence=round(1 - evidence.runner_up_confidence, 2))


def _add_runner_up(
    evidence: SlotEvidence,
    timeline: Timeline,
    alternatives: Sequence[Candidate],
    interval: tuple[int, int],
    week: int,
) -> SlotEvidence:
    start, end = interval
    min_overlap = _MIN_RUNNER_UP_OVERLAP * (end - start)
    overlapping = (
        alternative
        for alternative in alternatives
        if alternative.start < end
        and start < alternative.end
        and min(end, alternative.end) - max(start, alternative.start) >= min_overlap
    )
    best = max(overlapping, key=lambda alternative: alternative.votes[week], default=None)
    if best is None or best.votes[week] < MIN_CANDIDATE_VOTE:
        return evidence
    return replace(
        evidence,
        runner_up=timeline.titles[best.code],
        runner_up_count=int(best.has_aired[:SOURCE_WEEKS].sum()),
        runner_up_confidence=round(float(best.votes[week]), 2),
    )
