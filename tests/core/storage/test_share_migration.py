"""Format 1 projects that stored share as an audience."""

from dataclasses import replace

import pandas as pd
import pytest
from history_builders import make_evening_history

from daypart.core.project.channel_edits import list_audiences
from daypart.core.project.import_batch import ImportBatch, encode_batch
from daypart.core.project.project import Project
from daypart.core.storage.migrations.format_2_shares import migrate_shares

RATINGS = pd.DataFrame(make_evening_history(7))


def migrate_project(audiences, target):
    """Migrate a history in which each of `audiences` rates its 1-based position times `RATINGS`."""
    frames = [
        RATINGS.assign(audience=name, rating=RATINGS["rating"] * factor)
        for factor, name in enumerate(audiences, 1)
    ]
    batch = encode_batch("history", "ratings.csv", pd.concat(frames))
    stored_batch = {name: getattr(batch, name) for name in ImportBatch.__dataclass_fields__}
    fields = {
        "batches": {batch.digest: stored_batch},
        "channel": {"audience": target},
        "forecast_snapshots": {repr(("One", target)): {"audience": target}},
    }
    migrate_shares(fields)
    audience = fields["channel"]["audience"]
    assert fields["forecast_snapshots"] == {repr(("One", audience)): {"audience": audience}}
    project = Project(batches={batch.digest: ImportBatch(**stored_batch)}, imports=(batch.digest,))
    return replace(project, channel=replace(project.channel, audience=audience))


@pytest.mark.parametrize(("name", "expected_audiences"), [("rating", []), ("Adults", ["Adults"])])
def test_share_rows_become_the_share_column(name, expected_audiences):
    project = migrate_project([name, "Share %"], name)
    assert list_audiences(project) == expected_audiences
    assert project.history["rating"].tolist() == RATINGS["rating"].tolist()
    assert project.history["share"].tolist() == (2 * RATINGS["rating"]).tolist()
    assert project.history["title"].tolist() == RATINGS["title"].tolist()


@pytest.mark.parametrize(
    ("audiences", "target"), [(["rating", "share"], "share"), (["Men", "Women", "share"], "Women")]
)
def test_a_targeted_or_ambiguous_share_stays_an_audience(audiences, target):
    project = migrate_project(audiences, target)
    assert list_audiences(project) == audiences
    assert project.history["rating"].tolist() == (2 * RATINGS["rating"]).tolist()
