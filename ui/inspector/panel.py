"""The inspector panel: the selected slot's forecast with its explanation, advice and alternatives.

For a title selected in the catalogue it lists the best placements. With no selection it summarises
the week. For what has aired it shows the measured figures.
"""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QLabel, QScrollArea, QVBoxLayout, QWidget

from daypart.core.schedule.plan import Airing
from daypart.core.text import format_date
from daypart.core.view_models.aired_text import format_share, list_figure_lines
from daypart.core.view_models.catalogue_summary import CatalogueSummary
from daypart.core.view_models.forecast_explanation import (
    ForecastExplanation,
    describe_airings,
    explain_forecast,
    format_title_score,
)
from daypart.core.view_models.pin_effects import format_pin_warning
from daypart.core.view_models.recent_ratings import build_slot_ratings, build_title_ratings
from daypart.core.view_models.slot_advice import SlotAdvice
from daypart.core.view_models.slot_description import list_slot_lines
from daypart.ui.catalogue.title_dialogs import open_series_length_dialog
from daypart.ui.inspector import suggestions
from daypart.ui.inspector.recent_chart import RecentRatingsChart
from daypart.ui.inspector.suggestion_list import SuggestionGroup, SuggestionList
from daypart.ui.inspector.waterfall import WaterfallChart
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import SlotLink, TitleLink
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_button, create_label

_NO_FORECASTER_TEXT = "Projections appear once the model is tuned on past ratings."
_SUGGESTION_JOB = "Ranking alternatives"
_SUGGESTION_DEBOUNCE_MS = 120
"""Suggestions are computed after this idle time, so that they do not delay key presses."""


class InspectorPanel(QScrollArea):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._unknown_length_title = ""
        self.heading_label = create_label(wrap=True, bold=True, scale=1.15)
        self.details_label = create_label(wrap=True, muted=True)
        self.rating_label = create_label(bold=True, scale=1.9)
        self.interval_label = create_label(wrap=True, muted=True)
        self.warning_label = create_label(wrap=True)
        self.series_length_button = create_button(
            "Set Length…",
            lambda: open_series_length_dialog(app_state, self, self._unknown_length_title),
        )
        self.waterfall = WaterfallChart()
        self.basis_label = create_label(wrap=True, muted=True, scale=0.92)
        self.pin_warning_label = create_label(wrap=True, scale=0.92)
        self.advice_label = create_label(wrap=True, bold=True)
        self.advice_reason_label = create_label(wrap=True, muted=True, scale=0.92)
        self.title_chart = RecentRatingsChart(app_state)
        self.slot_chart = RecentRatingsChart(app_state)
        self.suggestion_list = SuggestionList()
        self._suggestion_timer = QTimer(self, singleShot=True, interval=_SUGGESTION_DEBOUNCE_MS)
        self._suggestion_timer.timeout.connect(self._update_suggestions)
        self._build_layout()
        self._show_advice(SlotAdvice())
        topics = {Topic.WEEK_FORECAST, Topic.SELECTION, Topic.TITLE}
        app_state.subscribe(self, topics, self._invalidate_suggestions)
        app_state.subscribe(self, topics, self._update_content, is_deferred=True)
        app_state.subscribe(self, {Topic.THEME}, self._apply_theme)

    def sizeHint(self) -> QSize:
        return QSize(265, 400)

    def _build_layout(self) -> None:
        self.setAccessibleName("Inspector")
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(230)
        for text_label in (
            self.heading_label,
            self.details_label,
            self.advice_label,
            self.advice_reason_label,
        ):
            # A title without spaces must not widen the panel, and a right-to-left title must not
            # change the alignment.
            text_label.setMinimumWidth(1)
            text_label.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        rating_layout, warning_layout = QHBoxLayout(), QHBoxLayout()
        rating_layout.setSpacing(8)
        rating_layout.addWidget(self.rating_label)
        rating_layout.addWidget(self.interval_label, 1)
        warning_layout.addWidget(self.warning_label, 1)
        warning_layout.addWidget(self.series_length_button)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(6, 6, 8, 4)
        layout.setSpacing(3)
        layout.addWidget(self.heading_label)
        layout.addWidget(self.details_label)
        layout.addLayout(warning_layout)
        layout.addLayout(rating_layout)
        for widget in (
            self.waterfall,
            self.basis_label,
            self.pin_warning_label,
            self.advice_label,
            self.advice_reason_label,
            self.suggestion_list,
            self.title_chart,
            self.slot_chart,
        ):
            layout.addWidget(widget)
        layout.addStretch()
        self.advice_label.setContentsMargins(0, 5, 0, 0)
        self.suggestion_list.setContentsMargins(0, 5, 0, 0)
        self.setWidget(page)

    def _apply_theme(self) -> None:
        for label in (self.warning_label, self.pin_warning_label):
            label.setStyleSheet(f"color: {theme.get_current_theme().warning}")

    @property
    def _selected_airings(self) -> list[Airing]:
        selected_ids = set(self._app_state.selection.airing_ids)
        return [
            airing for airing in self._app_state.week_forecast.airings if airing.id in selected_ids
        ]

    def _update_content(self) -> None:
        app_state, airings = self._app_state, self._selected_airings
        if app_state.selection.title:
            title = app_state.project.catalogue[app_state.selection.title]
            self._show_description(
                title.name, CatalogueSummary(app_state.project).format_summary(title), {title.name}
            )
            self._show_explanation(None, format_title_score(app_state.forecaster, title))
        elif airings:
            heading, details = describe_airings(app_state.project, airings)
            slot_lines = list_slot_lines(app_state.project, airings[0]) * (len(airings) == 1)
            self._show_description(
                heading, "\n".join([details, *slot_lines]), {a.title for a in airings}
            )
            needs_forecaster = app_state.forecaster is None and any(
                airing.listed_title for airing in airings
            )
            self._show_explanation(
                explain_forecast(app_state.week_forecast, {a.id for a in airings}),
                _NO_FORECASTER_TEXT * needs_forecaster,
            )
        elif app_state.selection.is_read_only:
            self._show_actuals()
        else:
            hint = "Select a programme to see why it rates as it does, and what could do better."
            self._show_description(f"Week of {format_date(app_state.selection.week)}", hint, set())
            caution = (
                app_state.forecaster.history_warning
                if app_state.forecaster
                else _NO_FORECASTER_TEXT
            )
            self._show_explanation(
                explain_forecast(
                    app_state.week_forecast, {a.id for a in app_state.week_forecast.airings}
                ),
                caution,
            )
        self._show_recent_ratings(airings or app_state.selection.aired_airings)
        is_one_airing = len(airings) == 1 and not app_state.selection.title
        warning = format_pin_warning(app_state.week_forecast, airings[0]) if is_one_airing else ""
        _set_text_or_hide(self.pin_warning_label, warning)
        for stale_label in (self.advice_label, self.advice_reason_label):
            stale_label.setEnabled(False)

    def _invalidate_suggestions(self) -> None:
        self.suggestion_list.mark_stale()
        self._app_state.jobs.discard_job(_SUGGESTION_JOB)
        self._suggestion_timer.start()

    def _show_actuals(self) -> None:
        """Show the figures of the selected aired airings, or else of the week's aired days."""
        aired_week, channel = self._app_state.aired_week, self._app_state.project.channel
        if airings := self._app_state.selection.aired_airings:
            self._show_description(*describe_airings(self._app_state.project, airings), set())
        else:
            hint = "As aired. Select a programme to see how it did." * bool(aired_week.airings)
            self._show_description(f"Week of {format_date(aired_week.week)}", hint, set())
        if not aired_week.airings:
            self._show_explanation(None, "No ratings were imported for this week.")
            return
        figures = aired_week.compute_figures(airings or aired_week.airings)
        self._show_explanation(None, "\n".join(list_figure_lines(figures, channel)))
        _set_text_or_hide(self.rating_label, channel.format_rating(figures.rating))
        _set_text_or_hide(self.interval_label, f"{channel.unit} measured".strip())
        self.interval_label.setToolTip("")

    def _show_recent_ratings(self, airings: list[Airing]) -> None:
        """Chart the selected title, and the selected slot if there is exactly one."""
        ratings, title = self._app_state.aired_week.ratings, self._app_state.selection.title
        airings = [] if title else airings
        if len({airing.title for airing in airings}) == 1:
            title = airings[0].title
        recent = build_title_ratings(ratings, title, airings[-1] if airings else None)
        self.title_chart.show_ratings(recent, TitleLink(title))
        if len(airings) != 1:
            self.slot_chart.show_ratings(None, None)
            return
        (airing,), clock = airings, ratings.clock
        self.slot_chart.show_ratings(
            build_slot_ratings(ratings, airing),
            SlotLink(
                clock.get_broadcast_day(airing.start).weekday(),
                clock.get_broadcast_minute(airing.start),
                airing.minutes,
            ),
        )

    def _show_description(self, heading: str, details: str, names: set[str]) -> None:
        _set_text_or_hide(self.heading_label, heading)
        _set_text_or_hide(self.details_label, details)
        title = self._app_state.project.catalogue.get(names.pop()) if len(names) == 1 else None
        self._unknown_length_title = title.name if title and title.has_unknown_length else ""
        _set_text_or_hide(self.warning_label, "Length unknown" * bool(self._unknown_length_title))
        self.series_length_button.setVisible(bool(self._unknown_length_title))

    def _show_explanation(self, explanation: ForecastExplanation | None, note: str) -> None:
        channel = self._app_state.project.channel
        format_rating = channel.format_rating
        self.waterfall.show_parts(explanation.components if explanation else [], channel)
        _set_text_or_hide(
            self.rating_label, format_rating(explanation.projected) if explanation else ""
        )
        unit = f"{channel.unit} projected".strip()
        if explanation and (share := format_share(explanation.share)):
            unit += f"\n{share} share"
        _set_text_or_hide(
            self.interval_label,
            f"{unit}\nlikely {format_rating(explanation.low)}–{format_rating(explanation.high)}"
            if explanation
            else "",
        )
        self.interval_label.setToolTip("Four times in five, the rating falls in this range.")
        _set_text_or_hide(self.basis_label, note or (explanation.basis if explanation else ""))

    def _show_advice(self, advice: SlotAdvice) -> None:
        for label, text in (
            (self.advice_label, advice.text),
            (self.advice_reason_label, advice.rationale),
        ):
            _set_text_or_hide(label, text)
            label.setEnabled(True)

    def _update_suggestions(self) -> None:
        app_state, airings = self._app_state, self._selected_airings
        if app_state.selection.title:
            self.suggestion_list.show_suggestions(suggestions.suggest_placements(app_state))
        elif airings:
            app_state.jobs.start_job(
                _SUGGESTION_JOB,
                suggestions.suggest_changes,
                *(app_state, app_state.week_forecast, airings, app_state.selection.day),
                on_done=self._show_changes,
                in_process=True,
                is_listed=False,
            )
            return
        elif app_state.selection.is_read_only:
            self.suggestion_list.hide()
        else:
            self.suggestion_list.show_suggestions(
                suggestions.suggest_series_lengths(app_state, self)
            )
        self._show_advice(SlotAdvice())

    def _show_changes(self, result: tuple[SlotAdvice, SuggestionGroup]) -> None:
        advice, alternatives = result
        self.suggestion_list.show_suggestions(alternatives)
        self._show_advice(advice)


def _set_text_or_hide(target_label: QLabel, text: str) -> None:
    target_label.setText(text)
    target_label.setVisible(bool(text))
