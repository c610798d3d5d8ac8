"""Strands: slots that have a name, a length and a kind of programme before they have a title."""

from dataclasses import dataclass

FILM_KIND, ANY_KIND = "film", "programme"
"""The kinds that are inferred from length alone. Any other kind is a genre."""
MIN_FILM_MINUTES = 75
"""Minimum length of a film or event."""
UNANNOUNCED_SUFFIX = ", to be announced"
"""Follows a strand's name wherever it is listed without a title."""


@dataclass(frozen=True, slots=True)
class Strand:
    name: str
    """Its key in `Plan.strands`, and the value of `Airing.strand`."""
    minutes: int
    kind: str = ANY_KIND
    """`FILM_KIND`, `ANY_KIND` or a genre."""
    budget: float | None = None
    """Maximum cost of one airing."""
    draft_key: str = ""
    """Identifies an inferred strand from one draft to the next. Empty if the user created it."""

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError(f"name must not be blank, but is {self.name!r}")
        if self.minutes < 1:
            raise ValueError(f"minutes must be at least 1, but is {self.minutes}")
        if self.budget is not None and not self.budget >= 0:
            raise ValueError(f"budget must not be negative, but is {self.budget}")
