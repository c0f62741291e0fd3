"""What a dictionary says of an English word. MeCab knows none of them."""

from collections.abc import Mapping
from functools import cache

FUNCTION_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could d did do does for from had has
    have he her him his i if in is it its just ll m may me might my of on or our please re s shall
    she should so some t that the their them there these they this those to us ve was we were what
    will with would you your""".split()  # noqa: SIM905
)


@cache
def _lemmas() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


def is_english(text: str) -> bool:
    """As against Japanese: most of its characters take one byte in UTF-8."""
    return len(text.encode()) < 1.5 * len(text)


def is_latin(word: str) -> bool:
    return word.isalpha() and max(word) < "\u0250"


def is_ordinary(word: str) -> bool:
    """Whether this word, in lower case, has a meaning that is no proper noun."""
    return len(word) < 3 or _lemmas().get(word, "").islower()


def is_proper_noun(word: str) -> bool:
    """Whether it has such a meaning, as london has, and baker too."""
    return len(word) > 2 and _lemmas().get(word.title(), "").istitle()


def lemma_of(word: str) -> str:
    """The form that a dictionary lists. For booking that is book, although it is also a noun."""
    lemmas = _lemmas()
    lemma = lemmas.get(word, word)
    if len(word) < 3 or not lemma.islower():
        return word
    if lemma.endswith("ing") and len(word) > 6:
        verb = lemmas.get(f"{lemma.removesuffix('ing')}ed", lemma)
        lemma = lemma if verb.endswith("ed") else verb
    # It gives cancell for cancelled.
    return (
        lemma[:-1] if lemma.endswith("ell") and len(lemma) > 5 and lemma[:-1] in lemmas else lemma
    )


def regular_forms(lemma: str) -> list[str]:
    """Its plural or third person, past and -ing form, as far as they are regular and exist."""
    stems = (lemma, lemma.removesuffix("e"), lemma + lemma[-1], f"{lemma[:-1]}i")
    guesses = [f"{lemma}s", *(stem + ending for ending in ("es", "ed", "ing") for stem in stems)]
    return [
        form for form in dict.fromkeys(guesses) if form in _lemmas() and lemma_of(form) == lemma
    ]
