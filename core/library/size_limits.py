"""Input size limits of the Library analyses, and cancellable iteration."""

from collections.abc import Iterable, Iterator

from daypart.core.errors import DaypartError
from daypart.core.job import JobContext

MAX_COUNTS = {"titles": 100_000, "titles on offer": 10_000, "views": 5_000_000, "reviews": 200_000}


def check_size(count: int, kind: str) -> None:
    if count > MAX_COUNTS[kind]:
        raise DaypartError(
            f"The Library takes up to {MAX_COUNTS[kind]:,} {kind}, and this is {count:,}."
        )


def iterate_cancellable[T](items: Iterable[T], job: JobContext) -> Iterator[T]:
    """Yield `items`, checking `job` for cancellation every 200 items."""
    for index, item in enumerate(items):
        if index % 200 == 0:
            job.raise_if_cancelled()
        yield item
