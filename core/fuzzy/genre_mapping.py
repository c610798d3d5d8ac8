"""Selection of the model's genres, and the mapping from airings to genre indices."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyTable, IntArray
from daypart.core.fuzzy.expert_settings import (
    ALL_GENRES,
    MAX_GENRES,
    OTHER_GENRE,
    UNKNOWN_GENRE,
    ExpertSettings,
)
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.schedule.catalogue import Title


@dataclass(frozen=True)
class GenreMapping:
    names: tuple[str, ...] = (ALL_GENRES,)
    index_by_genre: dict[str, int] = field(default_factory=dict)
    index_by_title: dict[str, int] = field(default_factory=dict)
    """Used for rows with no genre, or with a genre that was added after tuning."""
    default_index: int = 0
    unknown_index: int | None = None
    """The row that pools the titles without a genre, and so is not a genre, if there is one."""

    def find_genre_index(self, title: Title) -> int | None:
        """Return the index of the genre of `title`, or None if the model does not know it."""
        index = self.index_by_genre.get(title.genre, self.index_by_title.get(title.name))
        return None if index == self.unknown_index else index

    def get_index(self, genre: str, title: str = "") -> int:
        return self.index_by_genre.get(genre, self.index_by_title.get(title, self.default_index))

    def get_indices(self, table: AnyTable) -> IntArray:
        genre_codes, genres = pd.factorize(table["genre"])
        indices = np.array([self.index_by_genre.get(g, -1) for g in genres.tolist()], np.int64)[
            genre_codes
        ]
        if (indices < 0).any():
            title_codes, titles = pd.factorize(table["title"])
            title_indices = np.array(
                [self.index_by_title.get(title, self.default_index) for title in titles.tolist()]
            )
            indices = np.where(indices < 0, title_indices[title_codes], indices)
        return indices


def build_genre_mapping(
    dataset: ChannelDataset, expert_settings: ExpertSettings
) -> tuple[GenreMapping, IntArray]:
    """Return the genre mapping and each history row's genre index. Catalogue genres take priority.

    Added genres rank first, then genres by airing count, the channel's before its competitors'.
    Genres beyond `MAX_GENRES` are merged with the titles that have no genre.
    """
    history = dataset.history
    catalogue_genres = {
        name: title.genre for name, title in dataset.catalogue.items() if title.genre
    }
    titles, imported_genres = history["title"].tolist(), history["genre"].tolist()
    history_genres = {
        title: genre for title, genre in zip(titles, imported_genres, strict=True) if genre
    }
    row_genres = [
        catalogue_genres.get(t) or g or history_genres.get(t, "")
        for t, g in zip(titles, imported_genres, strict=True)
    ]

    sizes: Counter[str] = Counter()
    own_channel_mask = (history["channel"] == dataset.channel.name).tolist()
    for (genre, is_own_channel), row_count in Counter(
        zip(row_genres, own_channel_mask, strict=True)
    ).items():
        sizes[expert_settings.resolve_genre(genre)] += row_count * (
            len(history) if is_own_channel else 1
        )
    sizes.update(expert_settings.resolve_genre(genre) for genre in catalogue_genres.values())
    unlabelled_count = sizes.pop("", 0)
    ranked = list(
        dict.fromkeys([*expert_settings.added_genres, *(g for g, _ in sizes.most_common())])
    )
    has_minor_genres = len(ranked) + bool(unlabelled_count) > MAX_GENRES or OTHER_GENRE in ranked
    other = get_default_genre(expert_settings, ranked, has_minor_genres=has_minor_genres)
    unknown_index = None
    if unlabelled_count or not ranked or len(ranked) > MAX_GENRES:
        names = [*sorted([genre for genre in ranked if genre != other][: MAX_GENRES - 1]), other]
        # The user may have merged the row into a genre, which states that its titles are of it.
        if other in (OTHER_GENRE, UNKNOWN_GENRE) or other not in ranked:
            unknown_index = len(names) - 1
    else:
        names = sorted(ranked)
    default_index = names.index(
        other if other in names else max(names, key=lambda genre: sizes[genre])
    )

    indices = {name: index for index, name in enumerate(names)}
    index_by_genre = {
        genre: indices.get(expert_settings.resolve_genre(genre), default_index)
        for genre in sorted(
            {*names, *sizes, *imported_genres, *expert_settings.renamed_genres} - {""}
        )
    }
    index_by_title = {
        title: index_by_genre.get(genre, default_index)
        for title, genre in (history_genres | catalogue_genres).items()
    }
    row_indices = np.array(
        [index_by_genre.get(genre, default_index) for genre in row_genres], np.int64
    )
    mapping = GenreMapping(
        tuple(names), index_by_genre, index_by_title, default_index, unknown_index
    )
    return mapping, row_indices


def get_default_genre(
    expert_settings: ExpertSettings, genres: Collection[str], *, has_minor_genres: bool = False
) -> str:
    """Return the name of the row for titles without a genre, in a model that has `genres`."""
    if not genres:
        return expert_settings.resolve_genre(ALL_GENRES)
    is_other = has_minor_genres or OTHER_GENRE in expert_settings.renamed_genres
    return expert_settings.resolve_genre(OTHER_GENRE if is_other else UNKNOWN_GENRE)
