"""A reusable worker process that runs core functions without holding the UI process's GIL.

The child process starts by importing this module, so it must not import Qt.
"""

import importlib
import multiprocessing
import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.connection import Connection, wait

from daypart.core.errors import DaypartError, JobCancelledError
from daypart.core.job import JobContext, Progress

JobFunction = Callable[..., object]

_PRELOAD_MODULES = (
    "daypart.core.importing.apply_import",
    "daypart.core.forecast.training",
    "daypart.core.fuzzy.kernel",
    "lightgbm",
    "daypart.core.planning.planner",
    "daypart.core.exporting.workbook.builder",
)
"""Imported while the worker is idle, in the order in which jobs typically need them."""
_PROGRESS_INTERVAL_SECONDS = 0.05


class WorkerError(Exception):
    """An unexpected error in a job. The message is its traceback."""


class WorkerProcess:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._cancel_flag = context.RawValue(c_bool, False)
        self._pipe, child_pipe = context.Pipe()
        self._process = context.Process(
            target=_serve_jobs, args=(child_pipe, self._cancel_flag), daemon=True
        )
        self._disconnected = self._has_started = False
        self._process.start()
        child_pipe.close()

    @property
    def is_alive(self) -> bool:
        return not self._disconnected and self._process.is_alive()

    def set_cancel_flag(self, cancelled: bool) -> None:
        self._cancel_flag.value = cancelled

    def run_job(self, function: JobFunction, on_progress: Callable[[Progress], None]) -> object:
        """Run `function(job=...)` in the process and return its result.

        This blocks: call it from a thread.
        """
        try:
            self._wait_until_started()
            # `send` would leave an exported buffer behind if the worker is killed meanwhile.
            self._pipe.send_bytes(pickle.dumps(function))
            while isinstance(message := self._pipe.recv(), Progress):
                on_progress(message)
        except (EOFError, OSError) as error:
            self._disconnected = True
            raise DaypartError(
                "The job ended abruptly, perhaps for lack of memory. Your work is saved."
            ) from error
        if isinstance(message, Exception):
            raise message
        return message

    def kill_process(self, *, wait_for_exit: bool = True) -> None:
        # Always safe, because only the UI process writes the project file.
        self._disconnected = True
        self._process.kill()
        if wait_for_exit:
            self._process.join()

    def _wait_until_started(self) -> None:
        """Wait for the child's first message. Raise `EOFError` if it dies before sending it.

        On Windows the pipe of a dead child gives no EOF unless the child has taken its handle.
        """
        if not self._has_started:
            if self._pipe not in wait([self._pipe, self._process.sentinel]):
                raise EOFError
            self._pipe.recv()
            self._has_started = True


def block_sklearn_import() -> None:
    """Stop LightGBM from importing scikit-learn, which takes a second and is not used."""
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]


def _serve_jobs(pipe: Connection, cancel_flag: c_bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)
    block_sklearn_import()
    last_sent_time, pending_modules = 0.0, list(_PRELOAD_MODULES)

    def send_progress(progress: Progress) -> None:
        nonlocal last_sent_time
        if (
            progress.partial_result is not None
            or time.monotonic() - last_sent_time > _PROGRESS_INTERVAL_SECONDS
        ):
            last_sent_time = time.monotonic()
            pipe.send(progress)

    # The pipe closes when the parent process exits.
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            while pending_modules and not pipe.poll():
                # A missing library, such as OpenMP, is reported by the job that needs it.
                with suppress(ImportError, OSError):
                    importlib.import_module(pending_modules.pop(0))
            function = pipe.recv()
            try:
                pipe.send(function(job=JobContext(send_progress, lambda: cancel_flag.value)))
            except (DaypartError, JobCancelledError) as error:
                pipe.send(error)
            except Exception:
                pipe.send(WorkerError(traceback.format_exc()))
