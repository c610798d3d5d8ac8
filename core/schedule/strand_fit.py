"""Whether a title suits a strand: its kind of programme and its budget."""

from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licence_ledger import LicenceLedger
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import is_same_genre
from daypart.core.schedule.strands import ANY_KIND, FILM_KIND, MIN_FILM_MINUTES, Strand


def is_of_kind(title: Title, kind: str) -> bool:
    """Return whether `title` is a programme of `kind`, a value of `Strand.kind`.

    A film is a title of that genre, or one of film length that is not a series.
    """
    if kind == ANY_KIND or is_same_genre(kind, title.genre):
        return True
    return kind == FILM_KIND and title.minutes >= MIN_FILM_MINUTES and not title.is_numbered


def get_budget_error(strand: Strand, airing: Airing, ledger: LicenceLedger) -> str:
    """Return why `airing` is too expensive for `strand`, or ""."""
    if strand.budget is None or (cost := ledger.compute_cost([airing])) <= strand.budget:
        return ""
    return f"{airing.title} costs {cost:,.0f}, and {strand.name} has {strand.budget:,.0f} an airing"
