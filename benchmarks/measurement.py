"""The `Measurement` record, timing and memory functions, and the path of the real data."""

import multiprocessing
import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"
"""Real ratings and broadcasters' files, next to the checkout.

Measurements that need them are skipped if they are absent.
"""


@dataclass(frozen=True)
class Measurement:
    name: str
    value: str
    reference: str = ""
    """The name and value of a competing library or baseline, measured in the same run."""


def time_call[T](function: Callable[[], T]) -> tuple[T, float]:
    """Return the result of `function()` and its wall-clock duration in seconds."""
    start_time = time.perf_counter()
    result = function()
    return result, time.perf_counter() - start_time


def measure_process(command: Sequence[str | Path], directory: Path) -> tuple[float, float]:
    """Run `command` in `directory`. Return the wall-clock seconds and the peak memory in MB."""
    start_time, output = time.perf_counter(), subprocess.DEVNULL
    with subprocess.Popen(command, cwd=directory, stdout=output, stderr=output) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_time, usage.ru_maxrss * 1024 / 1e6


def run_in_subprocess[T](function: Callable[[], T]) -> T:
    """Call `function` in a new process, so that its peak memory is measured separately."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def format_peak_memory() -> str:
    """Read the peak RSS from /proc, because `getrusage` would include the parent's peak."""
    status = Path("/proc/self/status")
    match = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return f"{int(match[1]) * 1024 / 1e6:,.0f} MB" if match else "memory not measured"
