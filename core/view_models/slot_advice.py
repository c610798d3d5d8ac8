"""The inspector's one piece of advice for a slot, with its projected effect."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from daypart.core.planning.alternatives import SlotAlternative
from daypart.core.planning.slot_assessment import GenreAssessment, SlotAssessment
from daypart.core.schedule.plan import Airing
from daypart.core.services.demand_balance import create_slot_assessor
from daypart.core.services.week_forecast import WeekForecast


class SlotAdvice(NamedTuple):
    text: str = ""
    rationale: str = ""
    gain: float = 0.0
    """The projected gain in the slot's rating from following the advice; 0 to keep the title."""


def build_slot_advice(
    week_forecast: WeekForecast, airing: Airing, alternatives: Sequence[SlotAlternative]
) -> SlotAdvice:
    """Advise the best of the listed `alternatives` if it gains, else a score or a genre that would
    gain, else no change. A slot without a title gets no advice.
    """
    project, forecaster = week_forecast.project, week_forecast.forecaster
    if forecaster is None or week_forecast.projection is None or not airing.title:
        return SlotAdvice()
    assessor = create_slot_assessor(project, forecaster, week_forecast.week)
    (assessment,) = assessor.assess_slots([(airing, [airing])])
    source = assessor.knowledge.get_title_score(assessor.problem.get_title(airing.title))[1]
    as_repeat = " as a repeat" * (airing.premiere is False)
    score_text = f"This title scores {assessment.score:.1f} of 10{as_repeat}, {source}."
    projection = week_forecast.projection.iloc[week_forecast.airings.index(airing)]
    if assessor.is_fixed([airing]):
        reason = "locked" if airing.locked else "live" if airing.live else "a fixture"
        return SlotAdvice(f"It is {reason}, so Plan leaves it in place.", score_text)
    if airing.id in week_forecast.estimated_ids:
        return SlotAdvice("No advice: this is your own estimate.", score_text)

    def format_gain(gain: float) -> str:
        return project.channel.format_rating(gain, signed=True)

    best = max(alternatives, key=lambda alternative: alternative.gain, default=None)
    if best and assessor.is_worthwhile(best.gain, projection["projected"]):
        index = assessor.find_genre_index(project.catalogue[best.title])
        remarks = [_format_demand(assessment, g) for g in assessment.genres if g.index == index]
        advice = f"Try {best.title}: projected {format_gain(best.gain)}."
        return SlotAdvice(advice, _join_sentences(score_text, *remarks), best.gain)
    current_genre = assessment.current_genre
    genre = max(
        [current_genre, *filter(assessment.is_in_more_demand, assessment.genres)],
        key=lambda candidate: candidate.gain,
    )
    if not genre.gain:
        reason = "No title that you may air here is projected to do clearly better."
        return SlotAdvice("Keep this title.", _join_sentences(score_text, reason))
    score = fmean(assessor.scores[name] for name in genre.examples)
    change = (
        f"Go stronger, to a score of {score:.1f}" if genre is current_genre else f"Try {genre.name}"
    )
    basis = (
        f"The gain is that of {', '.join(genre.examples)} in this slot. "
        "No title that you may air here now would gain clearly."
    )
    return SlotAdvice(
        f"{change}: projected {format_gain(genre.gain)}.",
        _join_sentences(score_text, _format_demand(assessment, genre), basis),
        genre.gain,
    )


def _format_demand(assessment: SlotAssessment, genre: GenreAssessment) -> str:
    if not assessment.is_in_more_demand(genre):
        return ""
    own_demand = assessment.current_genre.demand
    return f"{genre.name} is in more demand: {genre.demand:.1f} against {own_demand:.1f}."


def _join_sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
