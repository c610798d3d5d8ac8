"""The worker process when it cannot start, or cannot load a library."""

import importlib
import time
from multiprocessing.connection import Connection

import pytest

from daypart.core.errors import DaypartError
from daypart.core.worker_process import WorkerError, WorkerProcess


def test_job_fails_when_the_worker_dies_while_its_pipe_stays_open(monkeypatch):
    # Keeping the child's end open in this process is how Windows behaves during start-up.
    leaked_pipes = []
    monkeypatch.setattr(Connection, "close", lambda pipe: leaked_pipes.append(pipe))
    worker = WorkerProcess()
    worker.kill_process()
    with pytest.raises(DaypartError, match="ended abruptly"):
        worker.run_job(dict, print)
    assert not worker.is_alive


def test_missing_library_is_named_by_the_job_that_needs_it(tmp_path, monkeypatch):
    marker_path = tmp_path / "imported"
    (tmp_path / "lightgbm.py").write_text(
        f"open({str(marker_path)!r}, 'w').close()\nraise OSError('libgomp.so.1: cannot open')"
    )
    (tmp_path / "library_job.py").write_text("def run_job(job):\n    import lightgbm")
    monkeypatch.syspath_prepend(tmp_path)
    worker, deadline = WorkerProcess(), time.monotonic() + 120
    try:
        while not marker_path.exists():
            assert worker.is_alive and time.monotonic() < deadline
            time.sleep(0.05)
        with pytest.raises(WorkerError, match=r"libgomp\.so\.1"):
            worker.run_job(importlib.import_module("library_job").run_job, print)
    finally:
        worker.kill_process()
