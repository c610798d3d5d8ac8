"""The check that ratings from different files are in one unit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from daypart.core.history.identity.title_joins import apply_title_joins
from daypart.core.importing.file_layout import AmbiguousLayoutError, FileLayout, LayoutChoice
from daypart.core.importing.parsed_file import ParsedFile
from daypart.core.project.project import Project

UNIT_COLUMNS = ["channel", "audience", "title", "rating"]

_UNIT_MISMATCH_RATIO = 8
_MIN_SHARED_TITLES = 3


def check_rating_units(parsed_file: ParsedFile, project: Project, layout: FileLayout) -> None:
    """Raise AmbiguousLayoutError if `parsed_file` is on another scale than the history."""
    if "units" not in layout.accept and project.get_batches("history"):
        table = parsed_file.select_columns(UNIT_COLUMNS, project.default_channel_name)
        history = project.get_merged_table("history").decode_columns([*UNIT_COLUMNS, "minutes"])
        history = apply_title_joins(history, project.aliases, project.title_joins)
        _check_scale(table, history, "the history")


def check_files_share_unit(tables: Sequence[tuple[str, pd.DataFrame, FileLayout]]) -> None:
    """Raise AmbiguousLayoutError unless the (file name, history table, layout) entries in `tables`
    are on the scale of the first.
    """
    for name, table, layout in tables[1:]:
        try:
            if "units" not in layout.accept:
                _check_scale(table, tables[0][1], tables[0][0])
        except AmbiguousLayoutError as error:
            raise error.add_prefix(name) from None


def _check_scale(table: pd.DataFrame, reference: pd.DataFrame, reference_name: str) -> None:
    ratio = _compute_rating_ratio(table, reference)
    if max(ratio, 1 / ratio) > _UNIT_MISMATCH_RATIO:
        comparison = f"{max(ratio, 1 / ratio):,.0f} times {'higher' if ratio > 1 else 'lower'}"
        raise AmbiguousLayoutError(
            f"its ratings are {comparison} than those in {reference_name}, as if one were in per "
            "cent and the other in viewers. All ratings must be in one unit.",
            "accept",
            (LayoutChoice("They Are in One Unit", {"accept": ("units",)}),),
        )


def _compute_rating_ratio(table: pd.DataFrame, reference: pd.DataFrame) -> float:
    """Return the median ratio of mean ratings, over the most alike groups that both tables have.

    Return 1 if they share no channel.
    """
    for keys, min_count in (
        (["channel", "audience", "title"], _MIN_SHARED_TITLES),
        (["channel", "audience"], 1),
        (["channel"], 1),
    ):
        comparable = reference[reference[keys[-1]].isin(table[keys[-1]].unique())]
        own, other = (rows.groupby(keys)["rating"].mean() for rows in (table, comparable))
        ratios = own[own > 0].div(other[other > 0]).dropna()
        if len(ratios) >= min_count:
            return float(np.median(ratios))
        if len(keys) == 2 and all((rows["audience"] != "").all() for rows in (table, reference)):
            break  # Different audiences can differ in size by any factor.
    return 1
