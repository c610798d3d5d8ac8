"""The result of parsing a file: its rows in canonical columns, the skipped rows and notes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray
from daypart.core.history.table_schemas import COLUMNS, TEXT, coerce_to_schema
from daypart.core.importing.detection.raw_table import SkippedRow
from daypart.core.importing.file_layout import FileKind
from daypart.core.project.import_batch import ImportBatch, encode_batch, encode_columns
from daypart.core.project.workbook_edits import WorkbookEdits
from daypart.core.schedule.catalogue import Title

RATING_COLUMN_PREFIX = "rating: "
"""Prefix of the column of each additional audience, or of each channel in minute ratings."""
MEASURE_COLUMNS = ("rating", "share", "overnight", "consolidated")


def get_measure_column(measure: str, audience: str) -> str:
    """Return the column of `measure` for an additional `audience`, or for the first if it is ""."""
    return f"{measure}: {audience}" if audience else measure


def _to_categorical(column: pd.Series[str]) -> pd.Categorical:
    """Hash only the first value of each run, since most columns have long runs of one value."""
    values = np.asarray(column)
    is_run_start = np.ones(len(values), bool)
    is_run_start[1:] = values[1:] != values[:-1]
    return pd.Categorical(column.array[is_run_start]).take(is_run_start.cumsum() - 1)


@dataclass(frozen=True, eq=False)
class ParsedFile:
    name: str
    kind: FileKind
    rows: pd.DataFrame
    """The retained rows, in file order."""
    titles: tuple[Title, ...] = ()
    breaks: pd.DataFrame = field(default_factory=lambda: coerce_to_schema("breaks"))
    """The ad breaks listed among the programmes of a ratings file."""
    skipped_rows: tuple[SkippedRow, ...] = ()
    notes: tuple[str, ...] = ()
    """The assumptions made while parsing."""
    source_cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A schedule's original cells as text, indexed by row in `table`.

    Skipped rows have index -1.
    """
    workbook_edits: WorkbookEdits | None = None
    """Set for a workbook that Daypart exported."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows in the schema of `kind`, in long format: audiences or channels are stacked."""
        if self.kind == "catalogue":
            return self.rows
        if not self._extra_labels:
            return self._wide_table
        return coerce_to_schema(self.kind, self.select_columns(COLUMNS[self.kind]))

    def select_columns(self, names: Iterable[str], default_channel_name: str = "") -> pd.DataFrame:
        """Return those of the columns `names` that `table` has, without building it.

        Text is categorical. Rows that name no channel get `default_channel_name`.
        """
        columns = {name: self._build_column(name) for name in names if name in self._wide_table}
        if default_channel_name and "channel" in columns:
            columns["channel"] = columns["channel"].map(lambda name: name or default_channel_name)
        return pd.DataFrame(columns, copy=False)

    def encode_batches(self) -> list[ImportBatch]:
        if self.kind == "catalogue":
            return []
        break_batches = [encode_batch("breaks", self.name, self.breaks)] if len(self.breaks) else []
        return [encode_columns(self.kind, self.name, self._build_column), *break_batches]

    def format_remarks(self) -> list[str]:
        """Return the notes, followed by one line per reason for skipping rows."""
        counts = Counter(skipped_row.reason for skipped_row in self.skipped_rows)
        first_locations = {
            skipped_row.reason: skipped_row.place for skipped_row in reversed(self.skipped_rows)
        }
        return [*self.notes] + [
            f"{count:,} left out ({first_locations[reason]}{' and others' if count > 1 else ''}): "
            f"{reason}."
            for reason, count in counts.items()
        ]

    @cached_property
    def _wide_table(self) -> pd.DataFrame:
        return self.rows if self.kind == "catalogue" else coerce_to_schema(self.kind, self.rows)

    @cached_property
    def _categorical_table(self) -> pd.DataFrame:
        table = self._wide_table
        names = [str(name) for name in table if table[name].dtype == TEXT]
        return table.assign(**{name: _to_categorical(table[name]) for name in names})

    @cached_property
    def _extra_labels(self) -> list[str]:
        """The audiences or channels that have a rating column of their own."""
        names = [name for name in map(str, self.rows) if name.startswith(RATING_COLUMN_PREFIX)]
        return [name.removeprefix(RATING_COLUMN_PREFIX) for name in names]

    @cached_property
    def _rated_masks(self) -> dict[str, BoolArray]:
        """By label, the rows that have a rating. The label of the `rating` column is ""."""
        return {
            label: self.rows[get_measure_column("rating", label)].notna().to_numpy()
            for label in [""] * ("rating" in self.rows) + self._extra_labels
        }

    def _build_column(self, name: str) -> pd.Series[Any]:
        """Return the column `name` of `table`, with text as categories."""
        column = self._categorical_table[name]
        if not self._extra_labels:
            return column
        is_label = name == ("audience" if self.kind == "history" else "channel")
        is_text = isinstance(column.dtype, pd.CategoricalDtype)
        if is_label:
            column = column.cat.set_categories(sorted({*column.unique(), *self._extra_labels}))
        values = (column.cat.codes if is_text else column).to_numpy()
        chunks = []
        for label, row_mask in self._rated_masks.items():
            label_values = values
            if label and is_label:
                label_values = np.full_like(values, column.cat.categories.get_loc(label))
            elif label and name in MEASURE_COLUMNS:
                measure = self.rows.get(get_measure_column(name, label), np.nan)
                label_values = np.broadcast_to(np.asarray(measure, float), len(values))
            chunks.append(label_values if row_mask.all() else label_values[row_mask])
        stacked = np.concat(chunks)
        if is_text:
            return pd.Series(pd.Categorical.from_codes(stacked, column.cat.categories))
        return pd.Series(stacked, copy=False)
