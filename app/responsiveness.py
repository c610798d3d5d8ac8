"""Process-wide settings that keep the UI thread's pauses short."""

import gc
import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

_OLDEST_GENERATION = 2


def shorten_pauses(application: QApplication) -> None:
    """Call this once the first screen is shown, and so NumPy is loaded."""
    # Limit the UI thread's wait for the GIL to 1 ms while another thread computes.
    sys.setswitchinterval(0.001)
    # A week's matrices are small, and a second BLAS thread would wait for a worker's core.
    threadpool_limits(1, user_api="blas")
    _shorten_collection_pauses(application)


def _shorten_collection_pauses(application: QApplication) -> None:
    """Exempt the survivors of each full collection from later ones, which scan only new objects.

    Reference counting still frees exempt objects. Their cycles are collected when the user switches
    to another program, where the pause goes unnoticed.
    """
    gc.freeze()
    gc.callbacks.append(_freeze_survivors)
    application.applicationStateChanged.connect(_collect_all_if_inactive)


def _freeze_survivors(phase: str, info: dict[str, int]) -> None:
    if phase == "stop" and info["generation"] == _OLDEST_GENERATION:
        gc.freeze()


def _collect_all_if_inactive(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.unfreeze()
        gc.collect()
