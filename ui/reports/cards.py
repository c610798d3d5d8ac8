"""The panels of a Ratings page: headline figures, and cards that hold a table or a chart."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from daypart.core.errors import DaypartError
from daypart.core.exporting.file_names import sanitise_file_stem
from daypart.core.schedule.channel import Channel
from daypart.core.view_models.ratings_text import Headline
from daypart.ui.charts.image_export import open_image_dialog, save_image
from daypart.ui.reports.columns import create_rating_bar_column
from daypart.ui.reports.table import ReportTable, Row, create_column
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_action, create_label, escape_tooltip
from daypart.ui.widgets.text_drawing import derive_font, draw_elided_text

_MARGIN = 10
_SPACING = 8
_TONE_MARKS = ("", "▲ ", "▼ ")


def _paint_panel(painter: QPainter, rect: QRect) -> None:
    colours = theme.get_current_theme()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme.blend_colours(colours.base, colours.line, 0.8))
    painter.setBrush(QColor(colours.base))
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


def _get_tone_colour(tone: int, neutral: str) -> QColor:
    colours = theme.get_current_theme()
    return QColor((neutral, colours.accent, colours.bad)[tone])


class HeadlineRow(QWidget):
    """Tiles of equal width, each with a caption, a large figure and a note."""

    def __init__(self) -> None:
        super().__init__()
        self.headlines: Sequence[Headline] = ()
        self.setFixedHeight(round(3.5 * self.fontMetrics().height()) + 12)

    def set_headlines(self, headlines: Sequence[Headline]) -> None:
        self.headlines = headlines
        text = "\n".join(f"{each.caption}: {each.value}, {each.note}" for each in headlines)
        self.setAccessibleName(text)
        self.setToolTip(escape_tooltip(text))
        self.setVisible(bool(headlines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line_height = theme.get_current_theme(), self.fontMetrics().height()
        small_font, large_font = (
            derive_font(self.font(), 0.88),
            derive_font(self.font(), 1.45, bold=True),
        )
        pitch = (self.width() + _SPACING) / max(len(self.headlines), 1)
        with QPainter(self) as painter:
            for number, headline in enumerate(self.headlines):
                tile = QRect(round(number * pitch), 0, round(pitch) - _SPACING, self.height())
                _paint_panel(painter, tile)
                note_colour = _get_tone_colour(headline.tone, colours.muted)
                top = 6
                for text, font, colour, height in (
                    (headline.caption, small_font, QColor(colours.muted), line_height),
                    (headline.value, large_font, QColor(colours.text), round(1.5 * line_height)),
                    (
                        _TONE_MARKS[headline.tone] + headline.note,
                        small_font,
                        note_colour,
                        line_height,
                    ),
                ):
                    painter.setFont(font)
                    painter.setPen(colour)
                    line = QRect(tile.left() + _MARGIN, top, tile.width() - 2 * _MARGIN, height)
                    draw_elided_text(painter, line, text)
                    top += height


class Panel(QWidget):
    """A column of widgets on a rounded background."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(_MARGIN, 6, _MARGIN, 8)
        self.column.setSpacing(3)
        for widget in widgets:
            self.column.addWidget(widget)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_panel(painter, self.rect())


class VerdictPanel(Panel):
    """A question, its answer in large type, and the reasons."""

    def __init__(self) -> None:
        self.question, self.answer = (
            create_label(muted=True, scale=0.88),
            create_label(bold=True, scale=1.45),
        )
        self.reasons = create_label(wrap=True)
        self.reasons.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for label in (self.question, self.answer):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.bars = ReportTable("Comparison")
        self.bars.horizontalHeader().hide()
        self.bars.setSelectionMode(ReportTable.SelectionMode.NoSelection)
        super().__init__(self.question, self.answer, self.reasons)
        self.column.addSpacing(4)
        self.column.addWidget(self.bars)
        self.column.addStretch()
        self.bars.hide()

    def set_comparison(self, ratings: Mapping[str, float], channel: Channel) -> None:
        """Show `ratings` as labelled bars under the reasons."""
        rows: list[Row] = [{"label": label, "rating": rating} for label, rating in ratings.items()]
        label_column = create_column("", "label", is_text=True)
        self.bars.show_rows(rows, [label_column, create_rating_bar_column(channel, rows)])
        self.bars.setFixedHeight(len(rows) * self.bars.verticalHeader().defaultSectionSize())
        self.bars.show()

    def set_headline(self, headline: Headline) -> None:
        self.question.setText(headline.caption)
        self.answer.setText(headline.value)
        self.reasons.setText(headline.note)
        palette = self.answer.palette()
        colour = _get_tone_colour(headline.tone, theme.get_current_theme().text)
        palette.setColor(self.answer.foregroundRole(), colour)
        self.answer.setPalette(palette)


class Card(Panel):
    """A headed table or chart. A table copies to a spreadsheet, and either saves as an image."""

    def __init__(self, app_state: AppState, content: QWidget, footnote: str = "") -> None:
        super().__init__()
        self._app_state, self.content = app_state, content
        self.heading = create_label(content.accessibleName(), bold=True)
        self.subheading = create_label(muted=True, scale=0.88)
        self.subheading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.heading.setMinimumWidth(40)
        self.footnote = create_label(footnote, wrap=True, muted=True, scale=0.88)
        self._header = QHBoxLayout()
        self._header.addWidget(self.heading)
        self._header.addSpacing(4)
        self._header.addWidget(self.subheading, 1)
        self.buttons: dict[str, QToolButton] = {}
        if isinstance(content, ReportTable):
            self._add_button("Copy for Excel", "content-copy", partial(self._copy_table, content))
        self._add_button("Save Image…", "image-outline", self._open_image_dialog)
        content.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.column.addLayout(self._header)
        self.column.addWidget(content, 1)
        self.column.addWidget(self.footnote)
        self.set_footnote(footnote)

    def set_heading(self, heading: str, subheading: str = "") -> None:
        self.heading.setText(heading)
        self.subheading.setText(subheading)

    def replace_heading(self, widget: QWidget) -> None:
        """Show `widget` instead of the heading, which still names a copy or an image."""
        self.heading.hide()
        self._header.insertWidget(0, widget)

    def set_footnote(self, text: str) -> None:
        self.footnote.setText(text)
        self.footnote.setVisible(bool(text))

    def save_image(self, path: Path) -> None:
        """Save the card as it is shown, under the channel's name."""
        channel, caption_height = self._app_state.project.channel, 2 * self.fontMetrics().height()
        hidden_heading = self.heading.text() * self.heading.isHidden()
        simulated = "simulated data" * channel.simulated
        parts = channel.name, hidden_heading, channel.audience, channel.unit, simulated

        def paint_card(painter: QPainter) -> None:
            painter.setFont(self.font())
            painter.setPen(QColor(theme.get_current_theme().muted))
            caption_rect = QRect(_MARGIN, 0, self.width() - _MARGIN, caption_height)
            draw_elided_text(painter, caption_rect, " · ".join(filter(None, parts)))
            self.render(
                painter, QPoint(0, caption_height), renderFlags=QWidget.RenderFlag.DrawChildren
            )

        for button in self.buttons.values():
            button.hide()
        try:
            save_image(path, self.size() + QSize(0, caption_height), self.logicalDpiY(), paint_card)
        except DaypartError as error:
            self._app_state.report_error(error)
        else:
            self._app_state.show_status(f"Saved {path.name}")
        for button in self.buttons.values():
            button.show()

    def _add_button(self, text: str, icon_name: str, on_triggered: Callable[[], object]) -> None:
        action = create_action(self, text, on_triggered, icon_name=icon_name)
        self.content.addAction(action)
        button = self.buttons[text] = QToolButton(autoRaise=True)
        button.setIconSize(QSize(15, 15))
        button.setDefaultAction(action)
        self._header.addWidget(button)

    def _copy_table(self, table: ReportTable) -> None:
        table.copy_rows()
        self._app_state.show_status(f"Copied “{self.heading.text()}”. Paste it into Excel.")

    def _open_image_dialog(self) -> None:
        name = sanitise_file_stem(f"{self.heading.text()} {self.subheading.text()}".strip())
        open_image_dialog(self, name, self.save_image)
