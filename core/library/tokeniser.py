"""Tokenisation and stemming of text in any script."""

import re
import unicodedata
from functools import lru_cache

from daypart.core.schedule.catalogue import Title
from daypart.core.text import normalise_text

STEM_LENGTH = 6
"""Words are truncated to this length, which merges most inflections in most languages."""

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: where spaces do not reliably end words.
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED_SCRIPTS}]+)|([^\W_{_UNSPACED_SCRIPTS}]+)")
_SEPARATOR = re.compile(r"[,;|、，]")
_FUNCTION_WORDS = """
a about after against all also an and are as at be been before between but by can during each for
from had has have he her him his how if in into is it its more must not of off on one or other out
over own s she so some t than that the their them then there these they this those through to two
until up was were what when where which while who whose will with would you your
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
"""English only. Other languages' function words are frequent enough to get a negligible IDF."""


def tokenise_text(text: str) -> list[str]:
    """Return normalised words without stop words. Unspaced scripts yield unigrams and bigrams."""
    tokens: list[str] = []
    if not (text := normalise_text(text)).isascii():
        # Remove combining marks: the regular expression would end a word at a vowel sign.
        text = "".join(c for c in text if not unicodedata.category(c).startswith("M"))
    for run, word in _WORD.findall(text):
        if run:
            tokens += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        elif word not in STOP_WORDS:
            tokens.append(word)
    return tokens


@lru_cache(maxsize=1 << 16)
def stem_word(word: str) -> str:
    plural = len(word) > 3 and word.endswith("s") and not word.endswith("ss")
    return (word[:-1] if plural else word)[:STEM_LENGTH]


def extract_terms(text: str) -> list[str]:
    return [stem_word(word) for word in tokenise_text(text)]


def split_list(text: str) -> list[str]:
    """Split a delimited list, such as a cast list, into its non-empty items."""
    return [item for part in _SEPARATOR.split(text) if (item := part.strip())]


def get_genres(title: Title) -> list[str]:
    """Return the normalised genre and tags of `title`, main genre first."""
    return list(dict.fromkeys(split_list(normalise_text(f"{title.genre},{title.tags}"))))
