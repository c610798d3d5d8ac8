"""Renders a block to an image. Images are cached, so a repaint only copies pixels."""

from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QPainter,
    QPen,
    QTextLayout,
    QTextOption,
)

from daypart.ui.widgets import theme
from daypart.ui.widgets.text_drawing import ALIGN_RIGHT, derive_font, draw_elided_text

_INLINE_DETAILS_MIN_WIDTH = 14
"""Minimum block width, in line heights, for the details to go beside the title."""
_FULL_DETAILS_MIN_WIDTH = 9
"""Minimum block width, in line heights, to show both the time and the episode."""
_TITLE_MIN_WIDTH = 4
"""Width, in line heights, that a longer title keeps before a rating or icon may share its row."""


@dataclass(frozen=True, slots=True)
class BlockAppearance:
    title: str
    time: str
    episode: str
    rating: str
    fill_colour: str
    edge_colour: str
    icons: tuple[tuple[str, str], ...] = ()
    """(icon name, colour) pairs."""
    outline_colour: str = ""
    differences: str = ""
    is_vacant: bool = False
    is_dimmed: bool = False
    episode_title: str = ""
    is_amended: bool = False
    """Whether it differs from the last published version."""


@lru_cache(maxsize=800)
def render_block(
    appearance: BlockAppearance,
    width: int,
    height: int,
    pixel_ratio: float,
    font_description: str,
    colours: theme.Theme,
) -> QImage:
    image = QImage(
        round(width * pixel_ratio),
        round(height * pixel_ratio),
        QImage.Format.Format_ARGB32_Premultiplied,
    )
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pen_style = Qt.PenStyle.DashLine if appearance.is_vacant else Qt.PenStyle.SolidLine
    border = (
        QColor(appearance.outline_colour)
        if appearance.outline_colour
        else theme.blend_colours(appearance.fill_colour, appearance.edge_colour, 0.25)
    )
    painter.setPen(QPen(border, 1, pen_style))
    painter.setBrush(QColor(appearance.fill_colour))
    painter.drawRoundedRect(QRectF(0.5, 0.5, width - 1, height - 1), 3, 3)
    if not appearance.is_vacant:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(appearance.edge_colour))
        painter.drawRoundedRect(QRectF(0, 0, 3, height), 1.5, 1.5)
    if appearance.is_amended:
        painter.setPen(QPen(QColor(appearance.outline_colour or colours.warning), 2.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(1, 1, width - 2, height - 2), 3, 3)
    base_font = QFont()
    base_font.fromString(font_description)
    _draw_block_text(painter, appearance, QRect(6, 0, width - 9, height), base_font, colours)
    painter.end()
    return image


def _draw_block_text(
    painter: QPainter,
    appearance: BlockAppearance,
    text_rect: QRect,
    font: QFont,
    colours: theme.Theme,
) -> None:
    if text_rect.height() < QFontMetrics(font).height() - 2:
        font = derive_font(font, 0.8)
    # Reduced line spacing lets a one-hour block hold a two-line title and its rating.
    line_height = round(QFontMetrics(font).height() * 0.93)
    if text_rect.height() < line_height - 2:
        return
    small_font = derive_font(font, 0.88)
    secondary_colour = theme.blend_colours(colours.text, appearance.fill_colour, 0.25)
    row_count = max((text_rect.height() - 2) // line_height, 1)
    top = (
        min(2, (text_rect.height() - line_height) // 2)
        if row_count > 1
        else (text_rect.height() - line_height) // 2
    )
    title_rect = QRect(text_rect.left(), top, text_rect.width(), line_height)
    is_wide = text_rect.width() >= _INLINE_DETAILS_MIN_WIDTH * line_height
    title_width = QFontMetrics(font).horizontalAdvance(appearance.title)
    if is_wide or row_count == 1:
        reserved_width = min(title_width, _TITLE_MIN_WIDTH * line_height)
        _draw_badges(painter, appearance, title_rect, small_font, colours, reserved_width)
    details = " · ".join(filter(None, (appearance.time, appearance.episode)))
    if is_wide:
        painter.setFont(small_font)
        painter.setPen(secondary_colour)
        # The details get only the width that the title does not need.
        for text in (details, appearance.episode or appearance.time):
            details_width = painter.fontMetrics().horizontalAdvance(text) + 8
            if title_width <= (title_rect.width() - details_width) * row_count:
                draw_elided_text(painter, title_rect.adjusted(0, 0, -4, 0), text, ALIGN_RIGHT)
                title_rect.setRight(title_rect.right() - details_width)
                break
    detail_row_count = int(row_count > 1 and not is_wide) + int(
        row_count > 2 - is_wide and bool(appearance.differences)
    )
    if title_width > title_rect.width() * (row_count - detail_row_count):
        font = derive_font(font, 0.9)
    painter.setFont(font)
    painter.setPen(
        QColor(
            colours.muted
            if appearance.is_dimmed
            else (appearance.is_vacant and appearance.outline_colour) or colours.text
        )
    )
    lines = _wrap_text(appearance.title, font, title_rect.width(), row_count - detail_row_count)
    for row, text in enumerate(lines):
        draw_elided_text(painter, title_rect.translated(0, row * line_height), text)
    detail_rect = QRect(
        text_rect.left(), top + len(lines) * line_height, text_rect.width(), line_height
    )
    if row_count > 1 and not is_wide:
        _draw_badges(painter, appearance, detail_rect, small_font, colours)
        painter.setFont(small_font)
        painter.setPen(secondary_colour)
        # Use the first candidate that fits without eliding. The time is also on the axis.
        candidates: tuple[str, ...] = (
            appearance.episode,
            appearance.episode.partition("/")[0],
            appearance.episode.partition("/")[0].replace(" Ep ", " E"),
            appearance.time,
        )
        if text_rect.width() > _FULL_DETAILS_MIN_WIDTH * line_height:
            candidates = (details, *candidates)
        metrics = painter.fontMetrics()
        fitting_texts = (
            text
            for text in candidates
            if text and metrics.horizontalAdvance(text) < detail_rect.width()
        )
        draw_elided_text(painter, detail_rect, next(fitting_texts, ""))
        detail_rect = QRect(
            text_rect.left(), detail_rect.top() + line_height, text_rect.width(), line_height
        )
    is_row_free = (
        detail_rect.bottom() + line_height * bool(appearance.differences) <= text_rect.bottom()
    )
    if appearance.episode_title and is_row_free:
        painter.setFont(small_font)
        painter.setPen(secondary_colour)
        draw_elided_text(painter, detail_rect, appearance.episode_title)
        detail_rect.translate(0, line_height)
    if appearance.differences:
        painter.setFont(small_font)
        painter.setPen(QColor(colours.text))
        if detail_rect.bottom() > text_rect.bottom():
            indent = QFontMetrics(font).horizontalAdvance(appearance.title) + line_height
            detail_rect = title_rect.adjusted(indent, 0, 0, 0)
        if detail_rect.width() > 2 * line_height:
            draw_elided_text(painter, detail_rect, f"≠ {appearance.differences}")


def _draw_badges(
    painter: QPainter,
    appearance: BlockAppearance,
    row_rect: QRect,
    font: QFont,
    colours: theme.Theme,
    reserved_width: int = 0,
) -> None:
    """Draw the rating and icons at the right of `row_rect`, and shrink `row_rect` in place to
    exclude them. Omit those that would leave less than `reserved_width`.
    """
    painter.setFont(derive_font(font, bold=True))
    painter.setPen(QColor(colours.text))
    rating_width = painter.fontMetrics().horizontalAdvance(appearance.rating) + 3
    min_width = max(4 * row_rect.height(), reserved_width + rating_width)
    if appearance.rating and row_rect.width() > min_width:
        painter.drawText(row_rect, ALIGN_RIGHT, appearance.rating)
        row_rect.setRight(row_rect.right() - rating_width)
    icon_size = row_rect.height() - 2
    for name, colour in appearance.icons:
        if row_rect.width() - icon_size < reserved_width:
            break
        theme.get_icon(name, colour).paint(
            painter, row_rect.right() - icon_size, row_rect.top() + 1, icon_size, icon_size
        )
        row_rect.setRight(row_rect.right() - icon_size - 1)


def _wrap_text(text: str, font: QFont, width: int, max_lines: int) -> list[str]:
    """Wrap `text` to at most `max_lines` lines.

    The last holds the remainder, for the caller to elide.
    """
    # Eliding measures in fractions of a pixel, and would cut a line that only just fits.
    width -= 2
    if max_lines < 2 or QFontMetrics(font).horizontalAdvance(text) <= width:
        return [text]
    layout, option = QTextLayout(text, font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WordWrap)
    layout.setTextOption(option)
    layout.beginLayout()
    starts: list[int] = []
    while len(starts) < max_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        starts.append(2 * line.textStart())
    layout.endLayout()
    # Qt counts in UTF-16 units.
    utf16_bytes = text.encode("utf-16-le")
    ends = [*starts[1:], len(utf16_bytes)]
    return [
        utf16_bytes[start:end].decode("utf-16-le").strip()
        for start, end in zip(starts, ends, strict=True)
    ]
