"""Progress reporting and cancellation for long computations."""

from collections.abc import Callable
from dataclasses import dataclass

from daypart.core.errors import DaypartError, JobCancelledError


@dataclass(frozen=True)
class Progress:
    fraction: float
    text: str = ""
    partial_result: object = None
    """An intermediate result to display, such as the loss or the best plan so far."""


@dataclass(frozen=True)
class JobContext:
    """Passed to long functions as the keyword `job`. They poll it a few times a second."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    is_cancelled: Callable[[], bool] = lambda: False

    def report_progress(
        self, fraction: float, text: str = "", partial_result: object = None
    ) -> None:
        self.on_progress(Progress(fraction, text, partial_result))

    def raise_if_cancelled(self) -> None:
        """Raise `JobCancelledError` if cancelled.

        To return a partial result, poll `is_cancelled` instead.
        """
        if self.is_cancelled():
            raise JobCancelledError

    def create_subjob(self, start: float, end: float) -> JobContext:
        """Return a context for one stage, mapping its progress from [0, 1] to [`start`, `end`]."""
        return JobContext(
            lambda progress: self.report_progress(
                start + (end - start) * progress.fraction, progress.text, progress.partial_result
            ),
            self.is_cancelled,
        )


SILENT_JOB = JobContext()


@dataclass(frozen=True, slots=True)
class MissingData:
    """The result of a query that could not run. `text` says which data the project needs."""

    text: str


def run_query[T](
    query: Callable[..., T], *inputs: object, job: JobContext = SILENT_JOB
) -> T | MissingData:
    """Return `query(*inputs, job=job)`, or `MissingData` if it raises a `DaypartError`."""
    try:
        return query(*inputs, job=job)
    except DaypartError as error:
        return MissingData(str(error))
