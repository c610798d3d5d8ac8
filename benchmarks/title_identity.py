"""Automatic title joins on `germany.csv`, and their CPU time.

The larger input is ten copies of the file, each with its own channels and its own titles. The time
excludes reading the file.
"""

import time
from collections import Counter
from collections.abc import Iterator
from string import ascii_uppercase

import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.importing.reader import read_file
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.project import Project
from daypart.core.project.title_identity_edits import reconcile_titles


def run_benchmark() -> Iterator[Measurement]:
    if not (path := SHARED_DIRECTORY / "data" / "ratings" / "germany.csv").is_file():
        return
    history = read_file(path).table
    copies = pd.concat(
        history.assign(channel=letter + history["channel"], title=letter + history["title"])
        for letter in ascii_uppercase[:10]
    )
    for table in (history, copies):
        batch = encode_batch("history", path.name, table)
        project = Project(batches={batch.digest: batch}, imports=(batch.digest,))
        project.get_unjoined_table("history")
        start_time = time.process_time()
        project, _ = reconcile_titles(project)
        seconds = time.process_time() - start_time
        counts = Counter(project.title_joins.reasons.values())
        yield Measurement(
            f"{len(table):,} rows, {table['title'].nunique():,} spellings",
            f"{counts.total():,} joined in {seconds:.2f} s",
            ", ".join(f"{reason}: {count:,}" for reason, count in counts.most_common()),
        )
