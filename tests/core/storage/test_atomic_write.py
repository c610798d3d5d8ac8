import errno
import sys
from pathlib import Path
from unittest.mock import Mock, create_autospec

import pytest

from daypart.core.errors import DaypartError
from daypart.core.storage.atomic_write import write_atomically


def test_the_old_file_stands_until_the_new_one_is_whole(tmp_path):
    path = tmp_path / "week.csv"
    path.write_text("old")
    with write_atomically(path) as draft:
        draft.write_text("new")
        assert path.read_text() == "old"
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "week.csv"
    path.write_text("old")
    with pytest.raises(DaypartError, match="the disk is full"), write_atomically(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_missing_directory_is_named_in_the_error(tmp_path):
    with (
        pytest.raises(DaypartError, match="does not exist"),
        write_atomically(tmp_path / "no" / "w.csv"),
    ):
        pass


def test_temporary_directory_inherits_the_acl_on_windows(tmp_path, monkeypatch):
    # Python gives a directory of mode 0o700 an owner-only ACL, which its files keep when moved.
    monkeypatch.setattr(Path, "mkdir", mkdir := create_autospec(Path.mkdir, side_effect=Path.mkdir))
    monkeypatch.setattr(sys, "platform", "win32")
    with write_atomically(tmp_path / "week.csv") as temporary_path:
        temporary_path.write_text("new")
    mkdir.assert_called_once_with(temporary_path.parent, 0o777)


def test_drive_cache_is_flushed_on_macos_where_the_volume_supports_it(tmp_path, monkeypatch):
    fcntl = Mock(fcntl=Mock(side_effect=OSError(errno.ENOTSUP, "Operation not supported")))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(sys, "platform", "darwin")
    with write_atomically(path := tmp_path / "week.csv") as temporary_path:
        temporary_path.write_text("new")
    assert fcntl.fcntl.call_args.args[1] is fcntl.F_FULLFSYNC
    assert path.read_text() == "new"


def test_temporary_path_is_no_longer_than_a_typical_target(tmp_path):
    with write_atomically(path := tmp_path / "Channel 2027-01-11.xlsx") as temporary_path:
        temporary_path.write_text("new")
    assert len(str(temporary_path)) <= len(str(path))
