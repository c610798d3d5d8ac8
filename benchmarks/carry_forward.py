"""Accuracy of the baseline week against what ELTA aired.

For each Monday of 2024 from February on, the earlier ratings are imported and the baseline week is
compared with the real one, airing by airing. The carry-forward rules were developed on this
channel, so these figures are not a held-out test.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import time, timedelta

import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.history.airings import table_to_airings
from daypart.core.importing.reader import read_file
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.plan import Airing

WEEK = timedelta(7)


def _find_block_starts(airings: list[Airing]) -> dict[Airing, time]:
    """Map each airing to the start time of its block of consecutive airings with the same title."""
    blocks: dict[Airing, time] = {}
    for previous, airing in zip([None, *airings], airings, strict=False):
        follows = previous and previous.title == airing.title and previous.end == airing.start
        blocks[airing] = blocks[previous] if previous and follows else airing.start.time()
    return blocks


def run_benchmark() -> Iterator[Measurement]:
    if not (path := SHARED_DIRECTORY / "data" / "ratings" / "taiwan.csv").is_file():
        return
    history = read_file(path).table
    aired = {airing.start: airing for airing in table_to_airings(history)}
    counts: Counter[str] = Counter()
    for monday in pd.date_range("2024-02-05", "2024-12-23", freq="7D"):
        past = encode_batch("history", path.name, history[history["start"] < monday])
        baseline = {a.start: a for a in merge_imported_data(Project(), batches=[past]).plan.airings}
        last_week = [a for a in aired.values() if monday - WEEK <= a.start < monday]
        block_starts = _find_block_starts(last_week)
        weekly_counts = Counter((a.title, block) for a, block in block_starts.items())
        for actual in (a for a in aired.values() if monday <= a.start < monday + WEEK):
            counts["airings"] += 1
            for name, predicted in (
                ("ours", baseline.get(actual.start)),
                ("peer", aired.get(actual.start - WEEK)),
            ):
                if predicted and predicted.title == actual.title:
                    counts[f"{name} title"] += 1
                    if actual.episode and predicted.episode:
                        step = (
                            weekly_counts[predicted.title, block_starts[predicted]]
                            if name == "peer"
                            else 0
                        )
                        counts[f"{name} numbered"] += 1
                        counts[f"{name} episode"] += predicted.episode + step == actual.episode

    def format_share(part: str, whole: str) -> str:
        return f"{counts[part] / counts[whole]:.1%}"

    yield Measurement(
        f"Title right, of {counts['airings']:,} airings",
        format_share("ours title", "airings"),
        f"last week again: {format_share('peer title', 'airings')}",
    )
    yield Measurement(
        "Episode right, where the title is",
        format_share("ours episode", "ours numbered"),
        f"a counter per time block: {format_share('peer episode', 'peer numbered')}",
    )
