"""Builds the inspector's suggestions for a slot, a catalogue title or the week."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from PySide6.QtWidgets import QWidget

from daypart.core.job import JobContext
from daypart.core.planning.alternatives import SlotAlternative
from daypart.core.project.licence_edits import allow_reruns, count_offered_reruns
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.edit_evaluation import project_in_context, rank_placements
from daypart.core.services.planning import find_slot_alternatives
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.text import format_count
from daypart.core.view_models.catalogue_summary import find_series_of_unknown_length
from daypart.core.view_models.slot_advice import SlotAdvice, build_slot_advice
from daypart.ui.catalogue.title_dialogs import open_series_length_dialog
from daypart.ui.inspector.suggestion_list import Suggestion, SuggestionGroup
from daypart.ui.state.app_state import AppState

_MAX_SUGGESTIONS = 6


def suggest_changes(
    app_state: AppState,
    week_forecast: WeekForecast,
    airings: Sequence[Airing],
    day: date,
    *,
    job: JobContext,
) -> tuple[SlotAdvice, SuggestionGroup]:
    """Return the advice for a slot, and the best allowed titles for it.

    If several airings of one title are selected, use the one on `day`. This runs in a thread, so it
    reads `week_forecast` only. `app_state` is for the suggestions' actions.
    """
    if week_forecast.forecaster is None or len({airing.title for airing in airings}) > 1:
        return SlotAdvice(), SuggestionGroup()
    clock = week_forecast.project.channel.clock
    slot = next((a for a in airings if clock.get_broadcast_day(a.start) == day), airings[0])
    heading = "Alternatives" if slot.title else "Could go here"
    if len(airings) > 1:
        heading += f", {format_broadcast_time(slot.start, clock)}"
    alternatives = []
    for alternative in find_slot_alternatives(week_forecast, slot)[:_MAX_SUGGESTIONS]:
        job.raise_if_cancelled()
        alternatives.append(project_in_context(week_forecast, slot, alternative))
    advice = build_slot_advice(week_forecast, slot, alternatives)
    return advice, _suggest_alternatives(app_state, week_forecast, slot, heading, alternatives)


def _suggest_alternatives(
    app_state: AppState,
    week_forecast: WeekForecast,
    slot: Airing,
    heading: str,
    alternatives: Sequence[SlotAlternative],
) -> SuggestionGroup:
    if slot.locked:
        return SuggestionGroup(heading, note="Unlock the slot to see what else could go here.")

    def apply_alternative(alternative: SlotAlternative) -> None:
        verb = "Queue" if alternative.successor_of else f"Change {slot.label} to"
        app_state.apply_plan_edit(
            f"{verb} {alternative.title}", alternative.apply_to(app_state.project.plan)
        )

    ranked = sorted(alternatives, key=lambda alternative: -alternative.gain)
    channel = week_forecast.project.channel
    suggestions = [
        Suggestion(
            alternative.title,
            _format_rating_and_gain(channel, alternative.projected, alternative.gain),
            partial(apply_alternative, alternative),
        )
        for alternative in ranked
    ]
    needs_successor = bool(slot.run) and not slot.title
    if not (ranked or needs_successor) and (
        rerun_count := count_offered_reruns(week_forecast.project)
    ):
        allow = partial(app_state.background_edits.submit_edit, "Allow Reruns", allow_reruns)
        suggestion = Suggestion("Reruns", format_count(rerun_count, "title"), allow)
        note = "Ratings alone give no right to air a title again."
        return SuggestionGroup(heading, "Allow", [suggestion], note)
    if not ranked:
        note = "No other title fits this slot within its rights and the rules."
        hint = " Press Enter in the grid to rank past titles too." * slot.is_unannounced
        if needs_successor:
            note = "Press Enter in the grid to choose a successor, or Fill All in the Season tab."
        return SuggestionGroup(heading, note=note + hint)
    objective = "profit" if week_forecast.project.rules.objective == "profit" else "rating"
    note = f"The best for {objective} within the rules, with their projected rating and its change."
    if any(alternative.successor_of for alternative in ranked):
        note = "A series is queued as the successor, and takes all the run's slots."
    return SuggestionGroup(heading, "Use", suggestions, note)


def suggest_placements(app_state: AppState) -> SuggestionGroup:
    """Suggest the slots where the title selected in the catalogue gains most."""
    if app_state.forecaster is None:
        return SuggestionGroup()
    clock = app_state.project.channel.clock
    suggestions = [
        Suggestion(
            format_broadcast_time(option.airing.start, clock),
            _format_rating_and_gain(app_state.project.channel, option.projected, option.gain),
            partial(app_state.selection.navigate_to_time, option.airing.start),
        )
        for option in rank_placements(app_state.week_forecast, app_state.selection.title)[
            :_MAX_SUGGESTIONS
        ]
    ]
    note = "Its projected rating there, and the change from what is on now."
    empty_note = "Its rights and the rules allow it nowhere this week."
    return SuggestionGroup("Best places", "Show", suggestions, note if suggestions else empty_note)


def suggest_series_lengths(app_state: AppState, parent: QWidget) -> SuggestionGroup:
    """Suggest setting the length of each series in the week whose last episode is unknown."""
    last_episodes = find_series_of_unknown_length(
        app_state.week_forecast.airings, app_state.project.catalogue
    )
    suggestions = [
        Suggestion(
            name,
            f"reaches ep. {episode}",
            partial(open_series_length_dialog, app_state, parent, name),
        )
        for name, episode in list(last_episodes.items())[:_MAX_SUGGESTIONS]
    ]
    if not suggestions:
        return SuggestionGroup()
    note = "These run on through the whole plan until you give their last episode."
    return SuggestionGroup(
        f"Length unknown ({len(last_episodes)})", "Set Length…", suggestions, note
    )


def _format_rating_and_gain(channel: Channel, projected: float, gain: float) -> str:
    format_rating = channel.format_rating
    return f"{format_rating(projected)} ({format_rating(gain, signed=True)})"
