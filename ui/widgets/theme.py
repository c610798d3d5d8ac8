"""Light and dark themes, with colours that colour-blind users can distinguish."""

import math
from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from daypart.core.schedule.genre_colours import HUES


@dataclass(frozen=True)
class Theme:
    dark: bool
    window: str
    base: str
    alternate: str
    line: str
    text: str
    muted: str
    accent: str
    good: str
    warning: str
    bad: str


LIGHT = Theme(
    dark=False,
    window="#f3f4f6",
    base="#ffffff",
    alternate="#f6f7f9",
    line="#d3d7de",
    text="#1b1f27",
    muted="#5f6776",
    accent="#0b66b3",
    good="#00785a",
    warning="#9a6200",
    bad="#c2410c",
)
DARK = Theme(
    dark=True,
    window="#24272e",
    base="#191b20",
    alternate="#1f2228",
    line="#3d424d",
    text="#e8eaee",
    muted="#9ea6b4",
    accent="#56b4e9",
    good="#3ecfa0",
    warning="#f0b840",
    bad="#ff8552",
)
_current_theme = LIGHT


def get_current_theme() -> Theme:
    return _current_theme


def resolve_theme(name: str) -> Theme:
    """Return the theme called "Light" or "Dark".

    Any other `name` gives the desktop's colour scheme.
    """
    system_theme = DARK if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    return {"Light": LIGHT, "Dark": DARK}.get(name, system_theme)


def apply_theme(theme: Theme) -> None:
    """Apply `theme` to the application. Custom-painted views subscribe to `Topic.THEME`."""
    global _current_theme
    _current_theme = theme
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    for colour, roles in (
        (theme.base, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.alternate, (role.AlternateBase,)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.line, (role.Mid,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
    ):
        for colour_role in roles:
            palette.setColor(colour_role, QColor(colour))
    for colour_role in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, colour_role, blend_colours(theme.window, theme.text, 0.4)
        )
    # Setting a style polishes every widget again, even if it is the current one.
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    # Fusion draws an indicator's outline darker than the window, so an unchecked one is invisible
    # in the dark theme.
    palette.setColor(role.Base, blend_colours(theme.base, theme.text, 0.3 * theme.dark))
    for class_name in ("QCheckBox", "QRadioButton"):
        QApplication.setPalette(palette, class_name)  # type: ignore[arg-type]


def get_icon(name: str, colour: str | None = None) -> QIcon:
    """Return the Material Design icon `name`, such as "lock".

    The default colour suits both themes.
    """
    icon: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour or "#7c8696")
    return icon


def blend_colours(first: str | QColor, second: str | QColor, fraction: float) -> QColor:
    """Interpolate linearly in RGB from `first` (`fraction` 0) to `second` (`fraction` 1)."""
    start, end = QColor(first), QColor(second)
    return QColor.fromRgbF(
        start.redF() + (end.redF() - start.redF()) * fraction,
        start.greenF() + (end.greenF() - start.greenF()) * fraction,
        start.blueF() + (end.blueF() - start.blueF()) * fraction,
    )


def get_hue_colour(index: int) -> QColor:
    """Return the saturated line colour of a series or genre; see `get_hue_index`."""
    colour = QColor(HUES[index % len(HUES)])
    return blend_colours(colour, "#ffffff", 0.25) if _current_theme.dark else colour


def get_tint_colour(index: int) -> QColor:
    """Return hue `index` as a background colour on which the theme's text is legible."""
    return blend_colours(_current_theme.base, get_hue_colour(index), 0.3)


def get_heat_colour(level: float) -> QColor:
    """Return the heat-map background for `level` in [0, 1], on which the theme's text is
    legible.
    """
    high_colour = "#1f6fb0" if _current_theme.dark else "#4ba3e3"
    return blend_colours(_current_theme.base, high_colour, 0.06 + 0.94 * min(max(level, 0.0), 1.0))


def get_index_colour(index: float) -> QColor:
    """Return the background for a rating `index`: orange below 100, blue above, neutral at 100.

    The scale is logarithmic, and saturates at 67 and 150. NaN gives the base colour.
    """
    colours = _current_theme
    if math.isnan(index):
        return QColor(colours.base)
    level = math.log(min(max(index / 100, 2 / 3), 3 / 2), 3 / 2)
    below, above = ("#9c5410", "#1f6fb0") if colours.dark else ("#f5a03c", "#58aae6")
    neutral = blend_colours(colours.base, colours.line, 0.5)
    return blend_colours(neutral, above if level > 0 else below, abs(level))
