"""What a dictionary says of an English word. MeCab knows none of them."""

from collections.abc import Mapping
from functools import cache


@cache
def _lemmas() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


def is_latin(word: str) -> bool:
    return word.isalpha() and max(word) < "\u0250"


def is_ordinary(word: str) -> bool:
    """Whether this word, in lower case, has a meaning that is no proper noun."""
    return len(word) < 3 or _lemmas().get(word, "").islower()


def is_proper_noun(word: str) -> bool:
    """Whether it has such a meaning, as london has, and baker too."""
    return len(word) > 2 and _lemmas().get(word.title(), "").istitle()


def lemma_of(word: str) -> str:
    return _lemmas().get(word, word).casefold()
