"""Reading a file with one detector disabled, to show that the validator stops what goes wrong.

`python tests/support/disabled_detectors.py FILE...` prints the outcomes for every detector.
"""

import sys
from collections import Counter
from unittest.mock import patch

import numpy as np

from daypart.core.errors import DaypartError
from daypart.core.importing.detection import list_layout
from daypart.core.importing.parsers.header_synonyms import match_header_roles
from daypart.core.importing.reader import read_file

_find_header = list_layout._find_header

STUBS = {
    "grids": ("detection.structures.read_grids", lambda *_: None),
    "lists side by side": ("detection.structures.split_sheets", lambda *_: None),
    "header rows": ("detection.list_layout._find_header", lambda *_: ()),
    "second header row": ("detection.list_layout._find_header", lambda *a: _find_header(*a)[:1]),
    "similar sheets": ("detection.list_layout._has_similar_headings", lambda *_: False),
    "roles by heading": ("parsers.header_synonyms._build_phrase_index", dict),
    "roles by content": ("detection.column_roles._assign_roles_by_content", lambda *_: []),
    "day headings": ("records.row_days._read_day_headings", lambda *_: None),
    "sheet overlap": ("records.airings.resolve_sheet_overlap", lambda *_: (None, None)),
    "midnight": ("records.timestamps.infer_day_offsets", lambda _, days, __: np.zeros_like(days)),
    "stray dates": ("records.timestamps.resolve_stray_dates", lambda _, days, __: days),
}
"""By detector: the function to replace, and a replacement that detects nothing."""


def read_airing_keys(path):
    """Return the file's kind and its airings. A sole channel's name does not count."""
    parsed_file = read_file(path)
    keys = parsed_file.rows.reindex(columns=["channel", "start", "title", "rating"])
    keys = keys.drop(columns="channel") if keys["channel"].nunique() == 1 else keys
    return parsed_file.kind, Counter(keys.astype(str).fillna("").itertuples(index=False))


def read_without_detector(path, detector, expected):
    """Return "exact", "refused" or "misread". `expected` is the result of `read_airing_keys`."""
    target, stub = STUBS[detector]
    with patch(f"daypart.core.importing.{target}", stub):
        match_header_roles.cache_clear()
        try:
            return "exact" if read_airing_keys(path) == expected else "misread"
        except DaypartError:
            return "refused"
        finally:
            match_header_roles.cache_clear()


if __name__ == "__main__":
    outcomes = Counter()
    for file_path in sys.argv[1:]:
        reference = read_airing_keys(file_path)
        for name in STUBS:
            outcomes[outcome := read_without_detector(file_path, name, reference)] += 1
            if outcome == "misread":
                print(f"{file_path} is misread without {name}")
    print(outcomes)
