import pytest
from evening_channel import create_evening_project
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from ui_driver import click_widget, press_keys

from daypart.ui.grid import block_renderer
from daypart.ui.shell.main_window import MainWindow
from daypart.ui.widgets import theme


def test_first_window_leaves_room_for_its_frame(qtbot, create_app_state, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1440, 900))
    window = MainWindow(create_app_state(create_evening_project()))
    qtbot.addWidget(window)
    assert max(window.height(), window.minimumSizeHint().height()) <= 860
    assert window.width() < 1440


def test_inspector_returns_when_proposal_is_discarded(window):
    press_keys("F5")
    assert not window.grid.inspector.isVisible()
    click_widget(window.proposal_panel.discard_button)
    assert window.grid.inspector.isVisible()
    assert not window.proposal_dock.isVisible()


@pytest.mark.parametrize("height", [12, 14, 20])
def test_title_is_last_text_to_be_elided(qapp, monkeypatch, height):
    drawn = {}

    def record_text(painter, rect, text, *_):
        drawn[text] = painter.fontMetrics().horizontalAdvance(text) <= rect.width()

    monkeypatch.setattr(block_renderer, "draw_elided_text", record_text)
    title, details = "The Harbour Detectives", ("20:15–21:45", "S12 Ep 107/120")
    appearance = block_renderer.BlockAppearance(title, *details, "1,234", "#eeeeee", "#333333")
    colours, text_counts = theme.resolve_theme("light"), set()
    for width in range(60, 600, 20):
        drawn.clear()
        block_renderer.render_block.__wrapped__(
            appearance, width, height, 1.0, qapp.font().toString(), colours
        )
        assert drawn[title] or len(drawn) == 1
        text_counts.add(len(drawn))
    assert text_counts == {1, 2}
