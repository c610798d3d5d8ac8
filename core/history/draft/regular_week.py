"""The regular week, and its expansion into a plan. See `docs/method/draft.md`."""

from datetime import date
from functools import partial

import pandas as pd

from daypart.core.history.draft.candidates import Candidate, list_candidates
from daypart.core.history.draft.current_runs import CurrentRuns
from daypart.core.history.draft.evidence import build_strand_evidence, build_title_evidence
from daypart.core.history.draft.opt_outs import drop_opt_outs
from daypart.core.history.draft.plan_builder import PlanBuilder
from daypart.core.history.draft.selection import select_weeks
from daypart.core.history.draft.slot_snapping import WeekSlot, snap_slots
from daypart.core.history.draft.strand_inference import StrandDetector, StrandSlot
from daypart.core.history.draft.timeline import build_timeline
from daypart.core.history.draft.vote import fit_vote_weights
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.recurrence import WEEKLY

type _Content = Candidate | StrandSlot


class RegularWeek:
    """What a channel's history says that it usually airs."""

    def __init__(
        self,
        own_history: pd.DataFrame,
        channel: Channel,
        catalogue: Catalogue,
        existing_runs: dict[str, Run],
    ) -> None:
        """`own_history` is non-empty and in time order. New run keys avoid `existing_runs`."""
        self._channel = channel
        own_history = drop_opt_outs(own_history)
        timeline = build_timeline(own_history, channel.clock)
        self._weights = fit_vote_weights(timeline)
        self._current_runs = CurrentRuns(timeline, own_history, catalogue, existing_runs)
        self._timeline = self._current_runs.relabel_timeline()
        self._strand_detector = StrandDetector(self._timeline, own_history)
        self.first_day = timeline.get_date(timeline.day_count)
        """The day after the last complete day."""

    def draft_plan(self, last_day: date) -> Plan:
        """Return the draft from `first_day` to `last_day`, with no ids and no episode numbers."""
        timeline, day_count = self._timeline, (last_day - self.first_day).days + 1
        week_count = max(-(-day_count // 7), 1)
        templates: dict[Candidate, Airing] = {}
        candidates_by_day: list[list[Candidate]] = []
        for day in range(timeline.day_count, timeline.day_count + 7):
            candidates = list_candidates(timeline, self._weights, day, week_count)
            candidates = self._current_runs.drop_outdated_lengths(candidates)
            for candidate in candidates:
                if template := self._current_runs.find_template(candidate.rows):
                    templates[candidate] = template
            candidates_by_day.append([c for c in candidates if c in templates])

        builder = PlanBuilder(self._channel.clock, self.first_day, last_day)
        for week, selected in enumerate(select_weeks(list(templates), week_count)):
            for start, end, _, content, _ in self._lay_out_week(selected):
                if isinstance(content, Candidate):
                    alternatives = candidates_by_day[content.day - timeline.day_count]
                    get_evidence = partial(
                        build_title_evidence, timeline, content, alternatives, week
                    )
                    recurrence = content.pattern.recurrence if content.pattern else WEEKLY
                    builder.add_airing(
                        week, (start, end), templates[content], recurrence, get_evidence
                    )
                else:
                    alternatives = candidates_by_day[content.start // MINUTES_PER_DAY]
                    get_evidence = partial(
                        build_strand_evidence, timeline, content, alternatives, week
                    )
                    builder.add_airing(week, (start, end), content.kind, WEEKLY, get_evidence)
        return builder.build_plan(self._current_runs.runs)

    def _lay_out_week(self, selected: list[Candidate]) -> list[WeekSlot[_Content]]:
        """Return `selected` and the strands between them, at their nominal times."""
        slots: list[WeekSlot[_Content]] = []
        for candidate in selected:
            offset = (candidate.day - self._timeline.day_count) * MINUTES_PER_DAY
            title = self._timeline.titles[candidate.code]
            slots.append(
                WeekSlot(
                    offset + candidate.start,
                    offset + candidate.end,
                    title,
                    candidate,
                    candidate.start_spread,
                )
            )
        strands = self._strand_detector.find_strands([(slot.start, slot.end) for slot in slots])
        slots += [WeekSlot(strand.start, strand.end, "", strand) for strand in strands]
        day_start = self._channel.clock.day_start
        slots = [
            slot._replace(start=slot.start + day_start, end=slot.end + day_start) for slot in slots
        ]
        return snap_slots(slots, self._channel.step)
