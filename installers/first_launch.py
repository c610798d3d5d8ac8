"""Detects compiling or tuning that a bundle's first launch should not have needed."""

from pathlib import Path

TUNING_LOG_MESSAGE = "Tuning started"
LOADED_LOG_MESSAGE = "Cached forecaster loaded"


def read_log(data_directory: Path) -> str:
    path = data_directory / "daypart.log"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def has_tuned(data_directory: Path) -> bool:
    """Return whether the window logged a tuning job, or did not log the prebuilt forecaster."""
    log = read_log(data_directory)
    return TUNING_LOG_MESSAGE in log or LOADED_LOG_MESSAGE not in log


def has_compiled(bundle: Path, data_directory: Path) -> bool:
    """Return whether numba's cache in `data_directory` differs from the one in `bundle`."""
    return _read_kernel_files(data_directory) != _read_kernel_files(bundle)


def _read_kernel_files(directory: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in directory.rglob("*.nb[ic]")}
