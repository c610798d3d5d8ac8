"""The job runner. It runs long computations in worker processes and delivers results to callbacks
on the UI thread.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from daypart.core.errors import JobCancelledError
from daypart.core.job import JobContext, Progress
from daypart.core.worker_process import JobFunction, WorkerProcess

_MAX_IDLE_WORKERS = 2
_NO_PROGRESS = Progress(0.0)
_START_DELAY_MS = 20
"""A job's thread waits for a timer, so that it does not take the GIL from the window's repaint."""
_DELIVERY_RETRY_MS = 20
_KILL_TIMEOUT_MS = 2000
"""The time that a discarded job has to return, and so keep its warm worker from being killed."""


@dataclass(eq=False)
class JobHandle:
    """The callbacks and current state of one running job."""

    label: str
    on_done: Callable[[Any], object]
    on_progress: Callable[[Progress], object] | None
    on_end: Callable[[], object] | None
    is_listed: bool
    may_deliver: Callable[[], bool]
    progress: Progress = _NO_PROGRESS
    stop_requested: bool = False
    worker: WorkerProcess | None = None

    def request_stop(self) -> None:
        self.stop_requested = True
        if self.worker:
            self.worker.set_cancel_flag(True)


class JobRunner(QObject):
    changed = Signal()
    """Emitted when a job starts, reports progress or ends."""
    failed = Signal(object)
    _progress_received = Signal(object, object)
    _outcome_received = Signal(object, object)

    def __init__(self, *, inline: bool = False) -> None:
        """If `inline` is true, `start_job` runs each job synchronously."""
        super().__init__()
        self.active_jobs: dict[str, JobHandle] = {}
        self.is_inline = inline
        self._idle_workers: list[WorkerProcess] = []
        self._threads: dict[JobHandle, threading.Thread] = {}
        self._progress_received.connect(self._on_progress)
        self._outcome_received.connect(self._on_outcome)

    @property
    def listed_jobs(self) -> list[JobHandle]:
        return [handle for handle in self.active_jobs.values() if handle.is_listed]

    def prestart_worker(self) -> None:
        """Start an idle worker process, so that the next job does not wait for process start-up."""
        if not self.is_inline and not self._idle_workers:
            self._idle_workers.append(WorkerProcess())

    def start_job(
        self,
        label: str,
        function: JobFunction,
        *args: object,
        on_done: Callable[[Any], object],
        on_progress: Callable[[Progress], object] | None = None,
        on_end: Callable[[], object] | None = None,
        in_process: bool = False,
        is_listed: bool = True,
        may_deliver: Callable[[], bool] = lambda: True,
        delay_ms: int = _START_DELAY_MS,
        **kwargs: object,
    ) -> None:
        """Start `function(*args, job=..., **kwargs)`, discarding any running job with the same
        `label`.

        `on_done` receives the result, including the best result so far of a stopped job. `on_end`
        is called before it, whether the job finished, failed, was stopped or was discarded. If
        `in_process` is true, the job runs in a thread of this process; use that only to load
        objects that the UI itself needs. If `is_listed` is false, the status bar does not show it.
        A job that has finished stays active until `may_deliver` returns true. The job is
        active at once, and begins to run after `delay_ms`.
        """
        self.discard_job(label)
        handle = JobHandle(label, on_done, on_progress, on_end, is_listed, may_deliver)
        self.active_jobs[label] = handle
        self.changed.emit()
        launch = partial(self._launch_job, handle, partial(function, *args, **kwargs), in_process)
        if self.is_inline:
            launch()
        else:
            QTimer.singleShot(delay_ms, self, launch)

    def is_running(self, label: str) -> bool:
        return label in self.active_jobs

    def stop_job(self, label: str) -> None:
        """Ask the job for its best result so far. If it has reported no progress, discard it."""
        if handle := self.active_jobs.get(label):
            if handle.progress is _NO_PROGRESS:
                self.discard_job(label)
            else:
                handle.request_stop()
                self.changed.emit()

    def discard_job(self, label: str) -> None:
        """End the job at once, without a result."""
        if handle := self.active_jobs.pop(label, None):
            handle.request_stop()
            QTimer.singleShot(_KILL_TIMEOUT_MS, self, partial(self._kill_if_running, handle))
            self._notify_ended(handle)

    def discard_all_jobs(self) -> None:
        for label in list(self.active_jobs):
            self.discard_job(label)

    def close(self) -> None:
        self.discard_all_jobs()
        for worker in (*self._idle_workers, *(handle.worker for handle in self._threads)):
            if worker:
                worker.kill_process()
        for thread in self._threads.values():
            thread.join()
        self._idle_workers.clear()
        self._threads.clear()

    def _launch_job(self, handle: JobHandle, function: JobFunction, in_process: bool) -> None:
        if handle.stop_requested:
            return
        listener = partial(self._progress_received.emit, handle)
        call = partial(function, job=JobContext(listener, lambda: handle.stop_requested))
        if self.is_inline:
            self._execute_job(handle, call)
            return
        if not in_process:
            self.prestart_worker()
            handle.worker = self._idle_workers.pop()
            handle.worker.set_cancel_flag(False)
            call = partial(handle.worker.run_job, function, listener)
        self._threads[handle] = threading.Thread(
            target=self._execute_job, args=(handle, call), daemon=True
        )
        self._threads[handle].start()

    def _kill_if_running(self, handle: JobHandle) -> None:
        if handle.worker and handle in self._threads:
            handle.worker.kill_process(wait_for_exit=False)
            self.prestart_worker()

    def _execute_job(self, handle: JobHandle, call: Callable[[], object]) -> None:
        try:
            outcome = call()
        except Exception as error:
            outcome = error
        # Boxed in a tuple, because Qt would convert a bare list or dict.
        self._outcome_received.emit(handle, (outcome,))

    def _on_progress(self, handle: JobHandle, progress: Progress) -> None:
        if self.active_jobs.get(handle.label) is handle:
            handle.progress = progress
            self.changed.emit()
            if handle.on_progress:
                handle.on_progress(progress)

    def _on_outcome(self, handle: JobHandle, boxed_outcome: tuple[object]) -> None:
        if self._threads.pop(handle, None) and handle.worker:
            if handle.worker.is_alive and len(self._idle_workers) < _MAX_IDLE_WORKERS:
                self._idle_workers.append(handle.worker)
            else:
                handle.worker.kill_process(wait_for_exit=False)
        if self.active_jobs.get(handle.label) is not handle:
            return
        if not handle.may_deliver():
            retry = partial(self._on_outcome, handle, boxed_outcome)
            QTimer.singleShot(_DELIVERY_RETRY_MS, self, retry)
            return
        self._notify_ended(self.active_jobs.pop(handle.label))
        (outcome,) = boxed_outcome
        if not isinstance(outcome, Exception):
            handle.on_done(outcome)
        elif not isinstance(outcome, JobCancelledError):
            self.failed.emit(outcome)

    def _notify_ended(self, handle: JobHandle) -> None:
        self.changed.emit()
        if handle.on_end:
            handle.on_end()
