"""Export of charts as PNG or SVG images."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFileDialog, QWidget

from daypart.core.errors import DaypartError
from daypart.core.storage.atomic_write import write_atomically
from daypart.ui.charts.painter import ChartPainter
from daypart.ui.charts.view import ChartView
from daypart.ui.widgets import theme

_CHART_WIDTH, _CHART_HEIGHT, _CAPTION_HEIGHT = 760, 340, 30
_PIXEL_RATIO = 2
_SUFFIXES_BY_FILTER = {"PNG image (*.png)": "png", "SVG drawing (*.svg)": "svg"}

PaintFunction = Callable[[QPainter], object]


def render_charts(views: Sequence[ChartView], caption: str) -> QImage:
    return _render_image(_get_image_size(views), partial(_paint_charts, views, caption))


def save_charts(path: Path, views: Sequence[ChartView], caption: str) -> None:
    paint = partial(_paint_charts, views, caption)
    save_image(path, _get_image_size(views), views[0].logicalDpiY(), paint)


def save_image(path: Path, size: QSize, resolution: int, paint: PaintFunction) -> None:
    """Save what `paint` draws as PNG or SVG according to the suffix of `path`.

    Raise `DaypartError` for any other suffix.
    """
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".png":
        _render_image(size, paint).save(buffer, "PNG")  # type: ignore[call-overload]
    elif path.suffix.lower() == ".svg":
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(resolution)
        generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
        _paint_on_background(generator, size, paint)
    else:
        raise DaypartError(f"{path.name}: a chart is saved as .png or .svg.")
    with write_atomically(path) as temporary:
        temporary.write_bytes(buffer.data().data())


def open_image_dialog(parent: QWidget, name: str, on_selected: Callable[[Path], object]) -> None:
    """Ask where to save an image, suggesting the file name `name`."""
    dialog = QFileDialog(parent, "Save Image")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(_SUFFIXES_BY_FILTER))
    dialog.setDefaultSuffix("png")
    dialog.selectFile(name)
    dialog.filterSelected.connect(
        lambda name_filter: dialog.setDefaultSuffix(_SUFFIXES_BY_FILTER[name_filter])
    )
    dialog.fileSelected.connect(lambda path: on_selected(Path(path)))
    dialog.open()


def _render_image(size: QSize, paint: PaintFunction) -> QImage:
    image = QImage(size * _PIXEL_RATIO, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PIXEL_RATIO)
    _paint_on_background(image, size, paint)
    return image


def _paint_on_background(device: QPaintDevice, size: QSize, paint: PaintFunction) -> None:
    with QPainter(device) as painter:
        painter.fillRect(0, 0, size.width(), size.height(), QColor(theme.get_current_theme().base))
        paint(painter)


def _get_image_size(views: Sequence[ChartView]) -> QSize:
    return QSize(
        _CHART_WIDTH * min(len(views), 2), _CAPTION_HEIGHT + _CHART_HEIGHT * ((len(views) + 1) // 2)
    )


def _paint_charts(views: Sequence[ChartView], caption: str, painter: QPainter) -> None:
    colours, size, font = theme.get_current_theme(), _get_image_size(views), views[0].font()
    font.setPointSizeF(font.pointSizeF() * 1.2)
    painter.setFont(font)
    painter.setPen(QColor(colours.muted))
    painter.drawText(
        14, 0, size.width() - 28, _CAPTION_HEIGHT, Qt.AlignmentFlag.AlignVCenter, caption
    )
    for index, view in enumerate(views):
        cell_rect = QRectF(
            index % 2 * _CHART_WIDTH,
            _CAPTION_HEIGHT + index // 2 * _CHART_HEIGHT,
            _CHART_WIDTH,
            _CHART_HEIGHT,
        )
        chart_rect = cell_rect.adjusted(8, 0, -8, -10)
        ChartPainter(view.chart, view.axis, chart_rect, font, view.hidden_names).paint_chart(
            painter
        )
