import multiprocessing
import os

import pytest
import sample_jobs

from daypart.core.errors import DaypartError
from daypart.ui.state.job_runner import JobRunner

TIMEOUT_MS = 60_000


@pytest.fixture
def job_runner(qapp):
    existing_children = set(multiprocessing.active_children())
    runner = JobRunner()
    yield runner
    runner.close()
    assert set(multiprocessing.active_children()) <= existing_children


def test_stopped_job_delivers_partial_result_from_worker_process(qtbot, job_runner):
    reports, results = [], []
    job_runner.start_job(
        "Count",
        sample_jobs.count_until_cancelled,
        on_done=results.append,
        on_progress=reports.append,
    )
    qtbot.waitUntil(lambda: len(reports) > 1, timeout=TIMEOUT_MS)
    job_runner.stop_job("Count")
    qtbot.waitUntil(lambda: bool(results), timeout=TIMEOUT_MS)
    assert results == [reports[-1].partial_result]
    job_runner.start_job("Ask", sample_jobs.get_process_id, on_done=results.append)
    qtbot.waitUntil(lambda: len(results) == 2, timeout=TIMEOUT_MS)
    assert results[1] != os.getpid()


def test_job_that_is_stopped_before_any_progress_ends_at_once(job_runner):
    job_runner.start_job("Count", sample_jobs.count_until_cancelled, on_done=print, in_process=True)
    job_runner.stop_job("Count")
    assert not job_runner.active_jobs


def test_superseded_job_delivers_no_result(qtbot, job_runner):
    old_results, new_results, end_calls = [], [], []
    job_runner.start_job(
        "Work",
        sample_jobs.count_until_cancelled,
        on_done=old_results.append,
        on_end=lambda: end_calls.append(1),
    )
    job_runner.start_job(
        "Work", sample_jobs.get_process_id, on_done=new_results.append, in_process=True
    )
    qtbot.waitUntil(lambda: bool(new_results), timeout=TIMEOUT_MS)
    job_runner.close()
    qtbot.wait(10)
    assert (old_results, new_results, end_calls) == ([], [os.getpid()], [1])


def test_close_kills_job_that_ignores_cancellation(qtbot, job_runner):
    reports, failures = [], []
    job_runner.failed.connect(failures.append)
    job_runner.start_job(
        "Deaf", sample_jobs.ignore_cancellation, on_done=reports.append, on_progress=reports.append
    )
    qtbot.waitUntil(lambda: bool(reports), timeout=TIMEOUT_MS)
    job_runner.close()
    qtbot.wait(10)
    assert (len(reports), failures, job_runner.active_jobs) == (1, [], {})


def test_discarded_job_ends_at_once_and_its_worker_is_replaced(qtbot, job_runner, monkeypatch):
    monkeypatch.setattr("daypart.ui.state.job_runner._KILL_TIMEOUT_MS", 10)
    reports, outcomes = [], []
    job_runner.failed.connect(outcomes.append)
    job_runner.start_job(
        "Work", sample_jobs.ignore_cancellation, on_done=outcomes.append, on_progress=reports.append
    )
    qtbot.waitUntil(lambda: bool(reports), timeout=TIMEOUT_MS)
    worker_process = job_runner.active_jobs["Work"].worker._process
    job_runner.discard_job("Work")
    assert not job_runner.active_jobs
    qtbot.waitUntil(lambda: not worker_process.is_alive(), timeout=TIMEOUT_MS)
    job_runner.start_job("Work", sample_jobs.get_process_id, on_done=outcomes.append)
    qtbot.waitUntil(lambda: not job_runner.active_jobs, timeout=TIMEOUT_MS)
    assert [type(outcome) for outcome in outcomes] == [int]


def test_each_kind_of_failure_is_reported_and_the_next_job_runs(qtbot, job_runner):
    outcomes = []
    job_runner.failed.connect(outcomes.append)
    for function in (
        sample_jobs.raise_user_error,
        sample_jobs.divide_by_zero,
        sample_jobs.exit_process,
        sample_jobs.get_process_id,
    ):
        job_runner.start_job("Work", function, on_done=outcomes.append)
        qtbot.waitUntil(lambda: not job_runner.active_jobs, timeout=TIMEOUT_MS)
    user_error, unexpected_error, exit_error, result = outcomes
    assert isinstance(user_error, DaypartError)
    assert str(user_error) == "The file has no ratings."
    assert "ZeroDivisionError" in str(unexpected_error)
    assert "ended abruptly" in str(exit_error)
    assert isinstance(result, int)
