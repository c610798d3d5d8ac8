"""When backups are made, and which of them the rotation keeps."""

from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from daypart.core import workspace as workspace_module
from daypart.core.project.project import Project
from daypart.core.storage.backups import Backup, list_backups, select_expired_backups
from daypart.core.storage.project_file import open_project_copy
from daypart.core.workspace import Workspace


def add_alias(workspace, spelling):
    workspace.apply_edit("Merge", replace(workspace.project, aliases={spelling: "News"}))


def read_backups(path):
    aliases_by_reason = []
    for backup in list_backups(path):
        with open_project_copy(backup.path) as file:
            aliases_by_reason.append((backup.reason, *file.load_project().aliases))
    return aliases_by_reason


def test_only_edited_projects_are_backed_up_periodically_and_on_closing(tmp_path, monkeypatch):
    path = tmp_path / "projects" / "one.daypart"
    path.parent.mkdir()
    with closing(Workspace.create_file(path, Project())) as workspace:
        add_alias(workspace, "first")
        assert not workspace.is_backup_due
        monkeypatch.setattr(workspace_module, "BACKUP_INTERVAL_SECONDS", 0)
        assert workspace.is_backup_due
        workspace.back_up_if_edited("automatic")
        assert not workspace.is_backup_due
        workspace.back_up_if_edited("automatic")
        add_alias(workspace, "second")
    Workspace(path).close()
    assert read_backups(path) == [("on closing", "second"), ("automatic", "first")]
    assert list(path.parent.iterdir()) == [path]


def test_rotation_deletes_the_oldest_files_of_one_project_only(tmp_path):
    with closing(Workspace.create_file(tmp_path / "other.daypart", Project())) as workspace:
        workspace.create_backup("before import")
    with closing(Workspace.create_file(tmp_path / "one.daypart", Project())) as workspace:
        for index in range(13):
            add_alias(workspace, str(index))
            workspace.create_backup("before import")
    assert [alias for _, alias in read_backups(workspace.path)][:10] == [
        str(index) for index in range(12, 2, -1)
    ]
    # The run may cross midnight, which keeps one more.
    assert len(list_backups(workspace.path)) <= 11
    assert len(list_backups(tmp_path / "other.daypart")) == 1


def test_rotation_keeps_recent_daily_and_migration_backups():
    latest = datetime(2027, 1, 8, 21)
    backups = [
        Backup(Path(str(index)), "one", latest - timedelta(hours=6 * index), "automatic")
        for index in range(200)
    ]
    backups[-1] = replace(backups[-1], reason="before upgrade")
    expired = select_expired_backups(backups)
    retained_indices = [index for index, backup in enumerate(backups) if backup not in expired]
    assert retained_indices == [*range(10), *range(12, 80, 4), 199]
