"""Sentiment analysis of English reviews, using VADER with a lexicon adapted to film and TV."""

import re
from functools import cache
from typing import Any

_PASSAGE_BOUNDARY = re.compile(
    r"(?<=[.!?;])\s+|\n+|,?\s+(?:but|although|whereas)\s+", re.IGNORECASE
)

_PLOT_WORDS = """
adventure battle battles crime crimes criminal criminals danger dead death drama fight fighting
ghost gun horror kill killed killer killing killers kills murder murdered murderer murders play
played playing plays prison revenge romance scary thriller victim villain violence war wars
"""
"""Words that describe a plot. The general lexicon would score them as sentiment."""
_REVIEW_WORDS_BY_VALENCE = {
    2.2: """absorbing captivating engrossing gripping hilarious masterful memorable mesmerizing
        must-see riveting spellbinding stunning unforgettable unmissable well-acted well-made""",
    1.4: """atmospheric believable classic compelling fast-paced gem moving nuanced poignant subtle
        taut touching underrated understated watchable witty""",
    -1.4: """cheap cheesy cliche cliched cliché clichéd clichés clumsy contrived dated derivative
        formulaic lacked lacking lacks muddled overlong overrated predictable shallow sluggish
        unconvincing uneven wooden""",
    -2.2: """abysmal atrocious drivel forgettable garbage incoherent pointless pretentious rubbish
        tedious unfunny uninspired unwatchable""",
}


@cache
def _load_analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()
    for word in _PLOT_WORDS.split():
        analyser.lexicon.pop(word, None)
    for valence, words in _REVIEW_WORDS_BY_VALENCE.items():
        analyser.lexicon.update(dict.fromkeys(words.split(), valence))
    return analyser


def compute_polarity(text: str) -> float:
    """Return the polarity of `text`, from -1 to 1; zero if no sentiment is recognised."""
    # VADER's run time is quadratic in the length of the text.
    return float(_load_analyser().polarity_scores(text[:1000])["compound"])


def format_sentiment(sentiment: float) -> str:
    return "Poor" if sentiment < -0.25 else "Good" if sentiment > 0.35 else "Mixed"


def split_passages(review: str) -> list[str]:
    """Split `review` at sentence ends and contrastive conjunctions, so that each opinion stays with
    its subject.
    """
    return [passage for part in _PASSAGE_BOUNDARY.split(review) if (passage := part.strip())]
