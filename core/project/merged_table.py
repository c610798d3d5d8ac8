"""The rows that remain of a sequence of batches once later imports have revised earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray
from daypart.core.history.duration_imputation import impute_durations
from daypart.core.history.row_revisions import (
    carry_overnights,
    find_overlapping_rows,
    find_successors,
    rank_finality,
)
from daypart.core.history.table_schemas import AIRING_KEYS, COLUMNS, KEY_COLUMNS, TEXT, TableKind
from daypart.core.project.import_batch import BatchDecoder, ImportBatch


@dataclass(frozen=True)
class MergedTable:
    """`batches` in time order, as row indices. Columns are decoded on request.

    A later batch's rows replace the rows that they revise. In a history, a consolidated figure
    outranks an unlabelled one, which outranks an overnight, whatever the order of the batches. A
    replaced row's overnight figure is kept in the row that replaces it.
    """

    kind: TableKind
    batches: tuple[ImportBatch, ...]
    default_channel_name: str = ""
    """Assigned to the rows that name no channel."""

    @cached_property
    def has_unnamed_channel(self) -> bool:
        """Whether any imported row, even a replaced one, names no channel."""
        return self._decoder.has_unnamed_channel()

    def decode_columns(
        self, names: Sequence[str], row_mask: BoolArray | slice = slice(None)
    ) -> pd.DataFrame:
        """Return the columns `names` of the rows in `row_mask`. Text is categorical."""
        row_indices, overnights = self._merge_result
        row_indices = row_indices[row_mask]
        frame = self._decoder.decode_columns(names, row_indices)
        if "overnight" in frame and len(overnights):
            carried = overnights.reindex(row_indices).reset_index(drop=True)
            frame["overnight"] = frame["overnight"].fillna(carried)
        return frame

    def decode_table(self, row_mask: BoolArray | slice = slice(None)) -> pd.DataFrame:
        """Return the rows in `row_mask`, in the schema of `kind`."""
        frame = self.decode_columns(list(COLUMNS[self.kind]), row_mask)
        texts = {
            name: frame[name].cat.categories.array.take(frame[name].cat.codes.to_numpy())
            for name, dtype in COLUMNS[self.kind].items()
            if dtype == TEXT
        }
        return pd.DataFrame(
            {name: texts.get(name, frame[name]) for name in COLUMNS[self.kind]}, copy=False
        )

    def list_distinct_values(self, name: str) -> list[str]:
        """Return the values of the text column `name`, in order of first appearance."""
        return list(self.decode_columns([name])[name].unique())

    @cached_property
    def audiences(self) -> pd.Series[str]:
        """The audience of each row of a history."""
        return self.decode_columns(["audience"])["audience"]

    @cached_property
    def airing_mask(self) -> BoolArray:
        """Masks the first row of each airing. A history has a row for each audience."""
        keys = self.decode_columns(AIRING_KEYS)
        # The audiences of one airing are often adjacent, and comparing is cheaper than hashing.
        mask = np.zeros(len(keys), bool)
        mask[:1] = True
        for values in (keys["start"], keys["channel"].cat.codes, keys["title"].cat.codes):
            mask[1:] |= values.to_numpy()[1:] != values.to_numpy()[:-1]
        mask[mask] = ~keys[mask].duplicated()
        return mask

    @cached_property
    def _decoder(self) -> BatchDecoder:
        return BatchDecoder(self.kind, self.batches, self.default_channel_name)

    @cached_property
    def _merge_result(self) -> tuple[NDArray[np.int32], pd.Series[float]]:
        """The indices of the remaining rows, and the carried overnight figures by row index."""
        keys, decoder = KEY_COLUMNS[self.kind], self._decoder
        sort_keys = decoder.decode_columns(keys[:1])[keys[0]]
        order = sort_keys.array.argsort(kind="stable").astype(np.int32)
        overnights: pd.Series[float] = pd.Series(np.empty(0))
        priorities = np.repeat(np.arange(len(self.batches), dtype=np.int32), decoder.row_counts)
        finality_columns = ["overnight", "consolidated"]
        if any(map(decoder.has_stored_column, finality_columns)):
            finality = rank_finality(decoder.decode_columns(finality_columns))
            priorities += len(self.batches) * finality
        if (priorities == priorities[:1]).all():
            return order, overnights
        timing = self._decode_timing()
        indices = (
            find_overlapping_rows(timing.assign(start=sort_keys), priorities)
            if len(timing.columns)
            else np.arange(len(order))
        )
        rows = decoder.decode_columns(keys, indices)
        if len(timing.columns):
            rows["minutes"] = timing["minutes"].to_numpy()[indices]
        successors = find_successors(rows, keys, priorities[indices])
        if decoder.has_stored_column("overnight"):
            rows = decoder.decode_columns(["title", "overnight"], indices)
            overnights = carry_overnights(rows, successors).set_axis(indices).dropna()
        is_retained = np.ones(len(order), bool)
        is_retained[indices] = successors == np.arange(len(indices))
        return order[is_retained[order]], overnights

    def _decode_timing(self) -> pd.DataFrame:
        """Return each imported row's `minutes`, or no column if `kind` has none."""
        if self.kind != "schedule":
            return self._decoder.decode_columns(["minutes"] * ("minutes" in COLUMNS[self.kind]))
        rows = self._decoder.decode_columns([*AIRING_KEYS, "minutes"])
        batch_indices = np.repeat(np.arange(len(self.batches)), self._decoder.row_counts)
        return pd.concat(impute_durations(f)[["minutes"]] for _, f in rows.groupby(batch_indices))
