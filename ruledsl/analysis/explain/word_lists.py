"""Sequences such as ("朝食" "夕食"), which may have been written for `or`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ruledsl.analysis.prover.logic import CACHE_SIZE
from ruledsl.compiler.literals import read_literal
from ruledsl.core.turn import Turn
from ruledsl.features.morpheme import UNKNOWN, Morpheme
from ruledsl.features.tokens import TokenBatch
from ruledsl.ir import nodes as ir
from ruledsl.runtime.probe import find_items
from ruledsl.syntax import tree
from ruledsl.syntax.spelling import quote

_CONTENT_WORDS = ("名詞", "動詞", "形容詞", "形状詞", "感動詞")
_AFFIX_LIKE = {"非自立可能", "助数詞可能", "助動詞語幹", "数詞", "フィラー"}


class WordList(NamedTuple):
    """A sequence of nothing but different content words, all of one part of speech."""

    syntax: tree.Node
    texts: list[str]
    words: list[Morpheme]

    @property
    def is_unlikely_phrase(self) -> bool:
        """Two unrelated nouns may well be a compound, and unknown words may be anything."""
        if any(UNKNOWN in word.tags for word in self.words):
            return False
        is_pair_of_nouns = len(self.words) == 2 and self.words[0].tags[0] == "名詞"
        return not is_pair_of_nouns or _are_akin(*self.words)


def or_hint(texts: Iterable[str]) -> str:
    return f"for any one of these words, write (or {' '.join(map(quote, texts))})"


def word_lists(roots: Iterable[ir.Node]) -> Iterator[WordList]:
    for node in ir.walk(roots, into_shipped=False):
        if not isinstance(node, ir.Sequence):
            continue
        texts = [item.text for item in node.items if isinstance(item, ir.Literal)]
        # The shortest first: that is most often a particle, which has been read before.
        if 1 < len(set(texts)) == len(node.items) and all(
            map(_content_word, sorted(texts, key=len))
        ):
            words = list(filter(None, map(_content_word, texts)))
            if len({word.tags[0] for word in words}) == 1:
                yield WordList(node.syntax, texts, words)


def found_only_apart(
    lists: Sequence[WordList], turns: Sequence[Turn], tokens: TokenBatch, least: int
) -> list[WordList]:
    """Those that are in no utterance, although at `least` so many of their words are."""
    phrases = [tree.Pattern(tuple(map(tree.Literal, each.texts))) for each in lists]
    items = list({item for phrase in phrases for item in (phrase, *phrase.items)})
    numbers = find_items(items, [tree.Use("words")], turns, tokens).item.tolist() if items else []
    found = {items[number] for number in set(numbers)}
    return [
        each
        for each, phrase in zip(lists, phrases, strict=True)
        if phrase not in found and len(found.intersection(phrase.items)) >= least
    ]


@lru_cache(CACHE_SIZE)
def _content_word(text: str) -> Morpheme | None:
    """The literal's only word, if that can stand alone and is in its dictionary form."""
    match read_literal(text).words:
        case [word] if word.text == word.base and _AFFIX_LIKE.isdisjoint(word.tags):
            return word if word.tags[0] in _CONTENT_WORDS else None
    return None


def _are_akin(one: Morpheme, other: Morpheme) -> bool:
    """As 子供 and こども, 東京 and 大阪, or 朝食 and 夕食 are."""
    if one.lemma == other.lemma or ("固有名詞" in one.tags and one.tags == other.tags):
        return True
    pairs = zip(one.text, other.text, strict=False)
    return len(one.text) == len(other.text) and any(a == b >= "一" for a, b in pairs)
