from unittest.mock import Mock
from zoneinfo import ZoneInfoNotFoundError

import pytest

from daypart.core.project import channel_edits


@pytest.mark.parametrize("error", [ZoneInfoNotFoundError("Custom Time"), PermissionError()])
def test_unknown_or_unreadable_system_zone_gives_utc(monkeypatch, error):
    monkeypatch.setattr(channel_edits, "get_localzone_name", Mock(side_effect=error))
    assert channel_edits.get_local_zone() == "UTC"
