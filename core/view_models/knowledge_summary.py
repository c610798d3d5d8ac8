"""Display text for the Knowledge tab: data sources, holdout errors and demand balancing."""

from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.tuning.holdout_validation import HoldoutResult
from daypart.core.planning.demand_balance import SlotBalance
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import Channel
from daypart.core.text import format_count

_DATA_SOURCES = {
    "H1": ("Demand", "viewing by half-hour, and each genre's part of it", "more past ratings"),
    "Q1": ("Control action", "the score changes before good ratings", "several rated weeks"),
    "G": (
        "Break-factor",
        "the audience before and after ad breaks",
        "break times with minute ratings, or a break_factor column",
    ),
    "W": ("Rating", "the channel's own ratings", "past ratings"),
}
"""By one matrix of each quantity: its name, its training data, and the import that it needs."""
_BALANCE_NOTE = (
    "Advice, not the plan: for the genre in highest demand, the programme whose score is nearest "
    "to last week's plus the control action. Only what is projected to gain is offered. ● differs "
    "from the plan. Demand and scores run from 0 to 10. Gain and If met are projected ratings."
)


def describe_data_sources(knowledge_base: KnowledgeBase) -> str:
    """Return a line per quantity: the data that it was fitted to, or the data that it needs."""
    return "\n".join(
        f"{name}: fitted to {source}."
        if knowledge_base.is_fitted(part)
        else f"{name}: an expert estimate. Fitting it takes {requirement}."
        for part, (name, source, requirement) in _DATA_SOURCES.items()
    )


def describe_holdout_result(result: HoldoutResult, channel: Channel) -> str:
    """Compare the fuzzy estimate's RMSE over all days with that of the channel's mean."""
    period = format_count(result.week_count, "week")
    if channel.simulated:
        period += " of simulated ratings"
    reduction = result.errors[0].error_reduction
    return (
        f"Over {period}, estimated from earlier weeks alone: {abs(reduction):.0%} "
        f"{'less' if reduction >= 0 else 'more'} error (RMSE) than the channel's mean. "
        "This is the fuzzy estimate alone; the Accuracy tab tests the whole projection."
    )


def describe_balancing(knowledge_base: KnowledgeBase, catalogue: Catalogue) -> str:
    """Explain the balanced timetable, with a caveat for each missing input."""
    sentences = [_BALANCE_NOTE]
    if not knowledge_base.measured_break_factor:
        sentences.append("Break-factors are an expert estimate.")
    if not any(title.is_licensed for title in catalogue.values()):
        sentences.append(
            "Nothing new can be offered until you import a catalogue of the titles that you hold."
        )
    return " ".join(sentences)


def format_offer(balance: SlotBalance) -> str:
    """Name the offer, with ● if it differs from the plan and its genre if not the priority one."""
    if (offer := balance.offer) is None:
        return balance.programme
    marker = "" if offer.is_current else "● "
    genre = "" if offer.genre == balance.priority.name else f" ({offer.genre})"
    return f"{marker}{offer.programme}{genre}"
