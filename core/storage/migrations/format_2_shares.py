"""Format 1 stored a file's share column as an audience. Format 2 stores it beside the rating."""

import re
from typing import Any

import numpy as np
import pandas as pd

from daypart.core.storage.migrations.format_2_batches import Columns, pack_columns, unpack_columns

_SHARE_HEADING = re.compile(r"\b(share|shr|ma|marktaandeel|marktanteil|pda|cuota)\b", re.IGNORECASE)
_AUDIENCE_HEADING = re.compile(r"\d\d ?[-+–]|adults|women|men\b|individuals|households", re.I)
_CODE_DTYPE, _NUMBER_DTYPE = "<i4", "<f8"


def migrate_shares(fields: dict[str, Any]) -> None:
    """Move the rows of a share audience into the `share` column of the same airings.

    A project is left as it is if it targets the share, or has several ratings or several shares:
    format 1 did not record which belong together.
    """
    batches = [batch for batch in fields.get("batches", {}).values() if batch["kind"] == "history"]
    tables = [unpack_columns(batch["data"]) for batch in batches]
    names = {name for table in tables for name in table["audience"][1] if name}
    share_names = set(filter(_SHARE_HEADING.search, names))
    snapshots = fields.get("forecast_snapshots", {})
    targets = {record["audience"] for record in (fields["channel"], *snapshots.values())}
    if len(names) != 2 or len(share_names) != 1 or targets & share_names:
        return
    (share_name,), (rating_name,) = share_names, names - share_names
    # The name of a lone measure, such as "rating", is not an audience either.
    audience = rating_name if _AUDIENCE_HEADING.search(rating_name) else ""
    for batch, table in zip(batches, tables, strict=True):
        if share_name in table["audience"][1]:
            batch["row_count"] = _fold_share_rows(table, share_name)
        codes, categories = table["audience"]
        table["audience"] = codes, [audience if name else "" for name in categories]
        batch["data"] = pack_columns(table)
    fields["channel"]["audience"] = audience
    for key, snapshot in list(snapshots.items()):
        snapshot["audience"] = audience
        snapshots[key.replace(f"{rating_name!r})", f"{audience!r})")] = snapshots.pop(key)


def _fold_share_rows(table: Columns, share_name: str) -> int:
    """Edit `table` in place, and return its new row count."""
    # Text is stored as codes into its categories. Times are 8 bytes, like numbers.
    frame = pd.DataFrame(
        {
            name: np.frombuffer(values, _CODE_DTYPE if categories else "<i8")
            for name, (values, categories) in table.items()
        }
    )
    keys = pd.MultiIndex.from_frame(frame[["channel", "start", "title", "episode"]])
    is_share = (frame["audience"] == table["audience"][1].index(share_name)).to_numpy()
    values = pd.Series(np.frombuffer(table["rating"][0], _NUMBER_DTYPE), keys)
    shares = values[is_share].groupby(level=keys.names).last().reindex(keys[~is_share])
    for name, (_, categories) in table.items():
        table[name] = frame[name].to_numpy()[~is_share].tobytes(), categories
    table["share"] = shares.to_numpy(_NUMBER_DTYPE).tobytes(), []
    return len(shares)
