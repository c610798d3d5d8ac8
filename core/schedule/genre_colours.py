"""Programme colours, shared by the window and the exports."""

import zlib
from collections.abc import Sequence

from daypart.core.schedule.catalogue import Catalogue

HUES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#6650c0", "#44aa99", "#882255", "#c9b400", "#777777"),
)
"""From Okabe and Ito's and Paul Tol's colour-blind-safe sets. No title hashes to the last, grey."""


def list_genres(catalogue: Catalogue) -> list[str]:
    return sorted({title.genre for title in catalogue.values()} - {""})


def get_hue_index(title: str, genre: str, genres: Sequence[str]) -> int:
    """Return an index into `HUES`: by the position of `genre` in `genres`, else by a hash of
    `title`.
    """
    if genre in genres:
        return genres.index(genre) % len(HUES)
    return zlib.crc32(title.encode()) % (len(HUES) - 1)
