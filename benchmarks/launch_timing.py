"""Times a launch externally, by polling bands of screen rows for changes."""

import subprocess
import time
from pathlib import Path

from installers.linux.screen import VirtualScreen

CHART_ROWS, STATUS_ROWS = (604, 624), (694, 706)
"""Bands of the screen, as (top, bottom) pixel rows. The window leaves room for a frame below."""


def build_environment(home: str, screen: VirtualScreen) -> dict[str, str]:
    return {"DISPLAY": screen.display, "QT_QPA_PLATFORM": "xcb", "DAYPART_HOME": home}


def time_launch(
    executable: Path, environment: dict[str, str], screen: VirtualScreen, idle_seconds: float = 5
) -> dict[tuple[int, int], list[float]]:
    """Return the times in seconds at which each band changed.

    Quit once the status bar has not changed for `idle_seconds`.
    """
    last_pixels = {rows: screen.read_pixels(*rows) for rows in (CHART_ROWS, STATUS_ROWS)}
    change_times: dict[tuple[int, int], list[float]] = {rows: [] for rows in last_pixels}
    start_time = time.perf_counter()
    with subprocess.Popen([executable], env=environment) as process:
        while process.poll() is None:
            elapsed = time.perf_counter() - start_time
            for rows, previous_pixels in last_pixels.items():
                if (pixels := screen.read_pixels(*rows)) != previous_pixels:
                    last_pixels[rows] = pixels
                    change_times[rows].append(elapsed)
            if change_times[STATUS_ROWS] and elapsed > change_times[STATUS_ROWS][-1] + idle_seconds:
                screen.press_keys(" Daypart", "ctrl+q")
                break
            time.sleep(0.02)
    time.sleep(0.5)
    return change_times
