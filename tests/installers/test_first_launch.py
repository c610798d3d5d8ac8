"""Tests of the prebuilt demo and kernels, and of the checks that detect their absence."""

import logging
import os
import subprocess
import sys

import pytest

import start
from daypart.app import prebuild
from daypart.app.bundled_kernels import build_numba_environment, install_bundled_kernels
from daypart.core.storage import app_directories
from daypart.ui.shell.startup_project import open_startup_workspace
from daypart.ui.state.app_state import AppState
from daypart.ui.state.job_runner import JobRunner
from installers.first_launch import has_compiled, has_tuned

_KERNEL_SCRIPT = """
from numba import njit

@njit(cache=True)
def get_constant():
    return {constant}

print(get_constant(), len(get_constant.stats.cache_hits))
"""


@pytest.fixture(autouse=True)
def prebuilt_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(app_directories, "PREBUILT_DIRECTORY", tmp_path / "prebuilt")
    return tmp_path / "prebuilt"


def test_first_launch_loads_prebuilt_demo_without_tuning(
    qapp, small_project, small_forecaster, monkeypatch, caplog
):
    model = small_forecaster.to_bytes()
    monkeypatch.setattr(prebuild, "train_project_forecaster", lambda _: model)
    prebuild.write_prebuilt_demo(small_project)
    app_directories.get_prebuilt_demo_path().chmod(0o444)
    caplog.set_level(logging.INFO, "daypart")

    def check_log_for_tuning():
        app_directories.get_log_path().write_text(caplog.text, encoding="utf-8")
        return has_tuned(app_directories.get_data_directory())

    jobs = JobRunner(inline=True)
    workspace, _ = open_startup_workspace(None, jobs)
    app_state = AppState(workspace, jobs)
    app_state.forecaster_controller.load_cached_forecaster()
    assert workspace.path == app_directories.get_demo_path()
    assert workspace.path.stat().st_mode & 0o200
    assert workspace.project == small_project
    assert app_state.forecaster.to_bytes() == model
    assert not check_log_for_tuning()

    monkeypatch.setattr(jobs, "start_job", lambda *args, **kwargs: None)
    app_state.forecaster_controller.start_tuning()
    assert check_log_for_tuning()
    workspace.close()


def test_bundled_kernel_is_loaded_at_any_path_but_not_by_another_build(
    prebuilt_directory, tmp_path, monkeypatch
):
    def run_kernel(script_path, constant, environment):
        script_path.parent.mkdir()
        script_path.write_text(_KERNEL_SCRIPT.format(constant=constant))
        return subprocess.check_output([sys.executable, script_path], env=environment).split()

    monkeypatch.setattr(os, "environ", dict(os.environ))
    build_directory = app_directories.get_prebuilt_kernels_directory()
    build_environment = os.environ | build_numba_environment(build_directory)
    assert run_kernel(tmp_path / "built" / "kernel.py", 1.5, build_environment) == [b"1.5", b"0"]

    install_bundled_kernels()
    assert run_kernel(tmp_path / "installed" / "kernel.py", 1.5, os.environ) == [b"1.5", b"1"]
    assert not has_compiled(prebuilt_directory, app_directories.get_data_directory())

    # The upgraded kernel has the same bytecode, so only the build digest separates their caches.
    for file in build_directory.iterdir():
        file.unlink()
    install_bundled_kernels()
    assert run_kernel(tmp_path / "upgraded" / "kernel.py", 2.5, os.environ) == [b"2.5", b"0"]
    assert has_compiled(prebuilt_directory, app_directories.get_data_directory())


def test_start_script_prebuilds_for_the_window_only_until_it_succeeds(tmp_path, monkeypatch):
    prebuild_exit_codes, calls = [1, 0], []

    def record_call(command, **_):
        calls.append("prebuild" if prebuild.__name__ in command else command[0].name)
        return prebuild_exit_codes.pop(0) if calls[-1] == "prebuild" else 0

    monkeypatch.setattr(subprocess, "call", record_call)
    monkeypatch.setattr(start, "PREBUILD_MARKER", tmp_path / "marker")
    monkeypatch.setattr(start, "install_environment", lambda: None)
    monkeypatch.setattr(start, "require_libraries", lambda _: None)
    for arguments in (["test"], [], [], []):
        start.main(arguments)
    assert calls == ["pytest", "prebuild", "daypart", "prebuild", "daypart", "daypart"]
