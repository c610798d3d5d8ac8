"""Renders the application icon in each platform's bitmap format."""

from importlib.resources import files
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader


def render_icons(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    svg_reader = QImageReader(str(files("daypart.resources") / "icons" / "daypart.svg"))
    svg_reader.setScaledSize(QSize(1024, 1024))
    svg_reader.read().save(str(directory / "daypart.png"))
    with Image.open(directory / "daypart.png") as image:
        for suffix in ("ico", "icns"):
            image.save(directory / f"daypart.{suffix}")
