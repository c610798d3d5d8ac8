"""An Xvfb display, with functions to send keys to a program on it and to read its pixels."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

WIDTH, HEIGHT = 1366, 768
_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class VirtualScreen:
    display: str
    framebuffer_path: Path

    def _run_xdotool(self, *arguments: str) -> str:
        environment = {**os.environ, "DISPLAY": self.display}
        return subprocess.run(
            ["xdotool", *arguments], env=environment, capture_output=True
        ).stdout.decode()

    def find_window(self, title: str) -> str:
        """Return the id of a visible window whose title matches the pattern `title`, or ""."""
        return "".join(self._run_xdotool("search", "--onlyvisible", "--name", title).split()[:1])

    def press_keys(self, title: str, keys: str) -> None:
        wait_until(lambda: self.find_window(title), f"a window called {title}")
        # There is no window manager, so set the focus explicitly.
        self._run_xdotool(
            "windowfocus", "--sync", self.find_window(title), "sleep", "0.3", "key", keys
        )

    def read_pixels(self, top: int, bottom: int) -> bytes:
        """Return screen rows [`top`, `bottom`), at four bytes per pixel."""
        with self.framebuffer_path.open("rb") as file:
            file.seek(-4 * WIDTH * (HEIGHT - top), os.SEEK_END)
            return file.read(4 * WIDTH * (bottom - top))


@contextmanager
def open_virtual_screen() -> Iterator[VirtualScreen]:
    with tempfile.TemporaryDirectory() as directory:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", directory]
        command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            assert server.stdout
            try:
                yield VirtualScreen(
                    f":{int(server.stdout.readline())}", Path(directory, "Xvfb_screen0")
                )
            finally:
                server.terminate()


def wait_until(
    predicate: Callable[[], object], description: str, interval_seconds: float = 0.2
) -> None:
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not predicate():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {description}.")
        time.sleep(interval_seconds)
