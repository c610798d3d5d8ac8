"""Runs the planner in the background, and holds its proposal while the user reviews it."""

from collections.abc import Iterable, Set
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from daypart.core.errors import DaypartError
from daypart.core.job import Progress
from daypart.core.planning.proposal import Proposal
from daypart.core.project.licence_edits import allow_reruns, count_offered_reruns
from daypart.core.project.project import Project
from daypart.core.schedule.plan import Plan
from daypart.core.services.planning import PlanningRequest, create_proposal
from daypart.core.services.proposal_review import ProposalReview
from daypart.core.text import format_count
from daypart.ui.state.forecaster_controller import TUNING_JOB
from daypart.ui.state.topics import Topic

if TYPE_CHECKING:
    from daypart.ui.state.app_state import AppState

_PLANNING_JOB = "Planning"
_PARTIAL_PREVIEW_MS = 100
"""Of the plans that the job reports within this time, only the last is previewed."""


class PlanningController(QObject):
    started = Signal()
    progressed = Signal(object)
    """Emitted with each `Progress` of the planning job."""
    changed = Signal()
    """Emitted when `is_busy`, `review` or `accepted_indices` may have changed."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._app_state, self._jobs = app_state, app_state.jobs
        self.review: ProposalReview | None = None
        self.is_waiting_for_tuning = False
        self.unchecked_indices: frozenset[int] = frozenset()
        """The changes that the user has excluded from the preview and from acceptance."""
        self._request: PlanningRequest | None = None
        self._is_review_visible = False
        self.preview_plan: Plan | None = None
        self._project = app_state.project
        self._partial_result: tuple[Project, Plan] | None = None
        self._partial_preview_timer = QTimer(self, singleShot=True, interval=_PARTIAL_PREVIEW_MS)
        self._partial_preview_timer.timeout.connect(self._preview_partial_result)
        app_state.changed.connect(self._on_state_changed)
        self._jobs.changed.connect(self._on_jobs_changed)

    @property
    def is_busy(self) -> bool:
        return self.is_waiting_for_tuning or self._jobs.is_running(_PLANNING_JOB)

    @property
    def accepted_indices(self) -> frozenset[int] | None:
        """The changes that are in the plan. None if there is no proposal, or it is stale."""
        return self.review.get_accepted_indices(self._app_state.project) if self.review else None

    @property
    def checked_indices(self) -> frozenset[int]:
        """The changes that can still be accepted, except `unchecked_indices`."""
        if self.review is None or (accepted := self.accepted_indices) is None:
            return frozenset()
        all_indices = frozenset(range(len(self.review.proposal.changes)))
        return all_indices - accepted - self.unchecked_indices

    @property
    def has_pending_changes(self) -> bool:
        """Whether the user can see checked changes that are not yet accepted."""
        return self._is_review_visible and bool(self.checked_indices)

    def start_planning(self, request: PlanningRequest) -> None:
        """Start the planning job, after tuning if the forecaster is missing or being tuned."""
        project, forecaster = self._app_state.project, self._app_state.forecaster
        if not project.get_batches("history"):
            self._app_state.report_error(
                DaypartError("There is nothing to plan yet. Import past ratings first.")
            )
            return
        self._request, self.review, self._partial_result = request, None, None
        self._set_preview(None)
        self.started.emit()
        self.is_waiting_for_tuning = forecaster is None or self._jobs.is_running(TUNING_JOB)
        if not self.is_waiting_for_tuning:
            self._jobs.start_job(
                _PLANNING_JOB,
                create_proposal,
                project,
                forecaster,
                request,
                on_done=partial(self._on_proposal, project),
                on_progress=partial(self._on_progress, project),
                on_end=self._on_planning_ended,
            )
        elif not self._jobs.listed_jobs:
            self._app_state.forecaster_controller.start_tuning()
        self._emit_changed()

    def repeat_planning(self) -> None:
        if self._request:
            self.start_planning(self._request)

    def count_offered_reruns(self) -> int:
        """Count the titles that could rerun, if a proposal was made with no catalogue."""
        return count_offered_reruns(self._app_state.project) if self.review else 0

    def plan_with_reruns(self) -> None:
        """Allow reruns of the whole history, as one undo step, and plan again."""
        self._app_state.background_edits.submit_edit(
            "Allow Reruns", allow_reruns, self.repeat_planning
        )

    def stop_planning(self) -> None:
        """Stop waiting for tuning, or make the planner return its best proposal so far."""
        self.is_waiting_for_tuning = False
        self._jobs.stop_job(_PLANNING_JOB)
        if not self.is_busy:
            self._emit_changed()

    def discard_proposal(self) -> None:
        self.review = None
        self._emit_changed()

    def set_review_visible(self, is_visible: bool) -> None:
        self._is_review_visible = is_visible
        if not is_visible:
            self._set_preview(None)

    def set_unchecked_indices(self, change_indices: Iterable[int]) -> None:
        self.unchecked_indices = frozenset(change_indices)
        self._preview_checked_changes()

    def navigate_to_change(self, change_index: int) -> None:
        if self.review:
            start = self.review.proposal.changes[change_index].start
            self._app_state.selection.navigate_to_time(start)
            self._preview_checked_changes()

    def accept_changes(self, change_indices: Set[int]) -> None:
        """Apply `change_indices` and their prerequisites as one undo step."""
        review, old_indices = self.review, self.accepted_indices
        if review is None or old_indices is None:
            return
        new_indices = review.include_prerequisites(old_indices | change_indices)
        self._app_state.apply_edit(
            f"Accept {format_count(len(new_indices - old_indices), 'proposed change')}",
            review.accept_changes(self._app_state.project, new_indices),
        )
        is_partial = len(new_indices) < len(review.proposal.changes)
        if is_partial and (violations := review.find_new_violations(new_indices)):
            self._app_state.show_status(
                f"Without the other changes, a rule is broken. {violations[0].text}."
            )

    def _on_jobs_changed(self) -> None:
        if self.is_waiting_for_tuning and not self._jobs.active_jobs:
            # A job's `on_done` runs after the job leaves `active_jobs`, so defer until it has run.
            QTimer.singleShot(0, self, self._resume_after_tuning)

    def _resume_after_tuning(self) -> None:
        if self.is_waiting_for_tuning and not self._jobs.active_jobs:
            self.is_waiting_for_tuning = False
            if self._app_state.forecaster:
                self.repeat_planning()
            self._emit_changed()

    def _on_progress(self, project: Project, progress: Progress) -> None:
        self.progressed.emit(progress)
        if isinstance(progress.partial_result, Plan):
            self._partial_result = project, progress.partial_result
            if not self._partial_preview_timer.isActive():
                self._partial_preview_timer.start()

    def _preview_partial_result(self) -> None:
        if self._partial_result and self._jobs.is_running(_PLANNING_JOB):
            project, plan = self._partial_result
            if self._app_state.project is project:
                self._set_preview(plan)
        self._partial_result = None

    def _on_planning_ended(self) -> None:
        self.changed.emit()
        # A proposal replaces the partial preview at once, so ending that first would be wasted.
        QTimer.singleShot(0, self, self._end_unused_preview)

    def _on_proposal(self, project: Project, proposal: Proposal) -> None:
        self.review, self.unchecked_indices = ProposalReview(project, proposal), frozenset()
        self._emit_changed()
        self._preview_checked_changes()

    def _on_state_changed(self, topics: frozenset[Topic]) -> None:
        previous_project, self._project = self._project, self._app_state.project
        if self.review is None:
            return
        if Topic.FILE in topics and self.accepted_indices is None:
            self.discard_proposal()
        elif self._project is not previous_project:
            self._set_preview(None)
            self._emit_changed()

    def _emit_changed(self) -> None:
        self._end_unused_preview()
        self.changed.emit()

    def _end_unused_preview(self) -> None:
        if self.review is None and not self.is_busy:
            self._set_preview(None)

    def _preview_checked_changes(self) -> None:
        accepted, checked = self.accepted_indices, self.checked_indices
        if self.review and accepted is not None and checked:
            self._set_preview(self.review.build_plan(accepted | checked))
        else:
            self._set_preview(None)

    def _set_preview(self, plan: Plan | None) -> None:
        # Do not end a preview that another view started.
        if plan is not None or self.preview_plan is not None:
            self.preview_plan = plan
            self._app_state.preview_changed.emit(plan)
