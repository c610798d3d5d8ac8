"""Numbering of a file name that is already in use."""

import os.path
from itertools import chain, count
from pathlib import Path


def find_unused_path(path: Path, number_format: str = " ({})") -> Path:
    """Return `path` or, if it exists, the first unused one with 2, 3… in `number_format` added."""
    numbered_paths = (path.with_stem(path.stem + number_format.format(n)) for n in count(2))
    return next(p for p in chain([path], numbered_paths) if not os.path.lexists(p))
