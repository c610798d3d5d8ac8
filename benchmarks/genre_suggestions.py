"""How often the suggested genre is right, on VRT 1's titles with their published genres hidden.

Titles come in order of airtime, as in the dialog. The first 10 are given their true genre, and each
later one is predicted from those before it. The classifier's smoothing was chosen on these titles.
"""

from collections import Counter
from collections.abc import Iterator

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.importing.reader import read_file
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.services.genre_assignment import GenreQueue

_GIVEN_COUNT = 10


def run_benchmark() -> Iterator[Measurement]:
    if not (path := SHARED_DIRECTORY / "data" / "ratings" / "flanders.csv").is_file():
        return
    history = read_file(path).table
    history = history[history["channel"] == "VRT 1"]
    labelled = history[history["genre"] != ""]
    truth = dict(zip(labelled["title"], labelled["genre"], strict=True))
    batch = encode_batch("history", path.name, history.assign(genre=""))
    queue = GenreQueue(merge_imported_data(Project(), batches=[batch]))
    positions = {row.name: n for n, row in enumerate(queue.list_rows({})) if row.name in truth}
    assigned: dict[str, str] = {}
    suggested_count = right_count = majority_count = 0
    for name, position in positions.items():
        suggestion = queue.list_rows(assigned)[position].suggestion
        if suggestion and len(assigned) >= _GIVEN_COUNT:
            suggested_count += 1
            right_count += suggestion == truth[name]
            majority_count += Counter(assigned.values()).most_common(1)[0][0] == truth[name]
        assigned[name] = truth[name]
    yield Measurement(
        f"Right, of {suggested_count} suggestions for {len(positions) - _GIVEN_COUNT} titles",
        f"{right_count / suggested_count:.0%}",
        f"the most common genre so far: {majority_count / suggested_count:.0%}",
    )
