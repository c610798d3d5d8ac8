"""Merging batches by row index, and decoding only the rows and columns that are read."""

import hashlib
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

from daypart.core.importing.parsed_file import ParsedFile
from daypart.core.project import merged_table
from daypart.core.project.import_batch import decode_batch, encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.merged_table import MergedTable
from daypart.core.project.project import Project
from daypart.core.storage.migrations.format_2_batches import unpack_columns


def make_rows(random, row_count=20):
    slots = random.integers(0, 20, row_count) + random.integers(0, 40)
    ratings = random.random(row_count)
    return pd.DataFrame(
        {
            "channel": random.choice(["", "One", "Two"], row_count),
            "start": np.datetime64("2026-01-05", "s") + 900 * slots,
            "minutes": random.choice([15, 30, 60, np.nan], row_count),
            "title": random.choice(["News", "Quiz"], row_count),
            "audience": random.choice(["Men", "Women"], row_count),
            "rating": ratings,
            random.choice(["overnight", "consolidated", "share"]): ratings,
        }
    )


def make_batches(seed):
    random = np.random.default_rng(seed)
    return tuple(encode_batch("history", "week", make_rows(random)) for _ in range(4))


@pytest.mark.parametrize("seed", range(8))
def test_merging_only_overlapping_rows_equals_merging_all(monkeypatch, seed):
    batches = make_batches(seed)
    table = MergedTable("history", batches, "One").decode_table()
    assert len(table) < sum(batch.row_count for batch in batches)
    monkeypatch.setattr(merged_table, "find_overlapping_rows", lambda rows, _: np.arange(len(rows)))
    pd.testing.assert_frame_equal(table, MergedTable("history", batches, "One").decode_table())


@pytest.mark.parametrize("seed", range(4))
def test_row_selections_equal_the_filtered_table(seed):
    batches = {batch.digest: batch for batch in make_batches(seed)}
    project = Project(batches=batches, imports=tuple(batches), aliases={"Quiz": "The Quiz"})
    project = replace(project, channel=replace(project.channel, audience="Women"))
    table = project.get_table("history")
    pd.testing.assert_frame_equal(
        project.history.drop(columns="minutes"),
        table[table["audience"] == "Women"].drop(columns="minutes").reset_index(drop=True),
    )
    pd.testing.assert_frame_equal(
        project.rated_airings,
        table.drop_duplicates(["channel", "start", "title"], ignore_index=True),
    )


def test_an_import_decodes_the_rows_of_one_audience(monkeypatch):
    rows = make_rows(np.random.default_rng(0)).drop_duplicates("start").assign(audience="Adults")
    parsed_file = ParsedFile("wide.csv", "history", rows.assign(**{"rating: Children": 1.0}))
    decoded_row_counts, decode_table = [], MergedTable.decode_table

    def record_row_count(*arguments):
        decoded_row_counts.append(len(table := decode_table(*arguments)))
        return table

    monkeypatch.setattr(MergedTable, "decode_table", record_row_count)
    merge_imported_data(Project(), batches=parsed_file.encode_batches())
    assert max(decoded_row_counts) == len(rows)


def test_the_digest_is_the_hash_of_the_uncompressed_long_table():
    rows = make_rows(np.random.default_rng(0)).assign(season=1, episode_to=2, episode_title="Fog")
    rows["rating: Children"] = rows["rating"].where(rows["title"] == "Quiz")
    parsed_file = ParsedFile("wide.csv", "history", rows)
    (batch,) = parsed_file.encode_batches()
    uncompressed = msgspec.msgpack.encode(unpack_columns(batch.data))
    assert batch.digest == hashlib.sha256(uncompressed).hexdigest()
    assert batch == encode_batch("history", "long.csv", parsed_file.table)
    pd.testing.assert_frame_equal(decode_batch(batch), parsed_file.table)
