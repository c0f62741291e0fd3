"""How a literal is read, and the longer words that hold it without matching it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise

from ruledsl.analysis.queries import own_literals
from ruledsl.compiler.literals import read_literal
from ruledsl.core.arrays import Ragged
from ruledsl.core.text import fold
from ruledsl.core.turn import Turn
from ruledsl.features.morpheme import ANY_FORM, NUMERAL, POTENTIAL, UNKNOWN
from ruledsl.features.tokens import TokenBatch, morphemes
from ruledsl.ir import nodes as ir
from ruledsl.runtime.probe import find_items
from ruledsl.syntax.spelling import quote
from ruledsl.syntax.tree import Contains, Item, Literal, Regex, Use

# Particles and the like turn up inside other words all the time, and are never meant to.
_is_too_short = re.compile("[ぁ-ゖa-z]{0,2}|[^一-龥]").fullmatch


def describe_literal(text: str) -> str:
    """Such as `"取り消す" is read as 取り消す (動詞, in any form)`."""
    reading = read_literal(text)
    words = []
    for word, spelling in zip(reading.words, reading.spellings, strict=True):
        notes = ["not in the dictionary" if UNKNOWN in word.tags else word.tags[0]]
        if word.flags & NUMERAL:
            notes = ["a whole number"]
        elif POTENTIAL in word.tags:
            notes.append(POTENTIAL)
        elif (lemma := word.lemma.partition("-")[0]) != word.text and UNKNOWN not in word.tags:
            notes.append(f"lemma {lemma}")
        if spelling.form:
            notes.append("in any form" if spelling.form == ANY_FORM else f"only in {spelling.form}")
        words.append(f"{word.text} ({', '.join(notes)})")
    return f"{quote(text)} is read as {' + '.join(words) or 'nothing'}"


def find_potential_verbs(literals: Iterable[str], text: str) -> Iterator[tuple[str, str]]:
    """Each literal whose last verb the text has as a potential verb, and that verb."""
    potentials = {word.lemma: word.base for word in morphemes(text) if POTENTIAL in word.tags}
    for literal in literals if potentials else ():
        for word in read_literal(literal).words[-1:]:
            if verb := potentials.get(f"{word.lemma}-可能"):
                yield literal, verb


def find_longer_words(
    roots: Sequence[ir.Node],
    turns: Sequence[Turn],
    tokens: TokenBatch,
    matters: Callable[[str, int], bool] | None = None,
) -> dict[str, Counter[str]]:
    """For each literal, what contains its characters in utterances that it does not match.

    An utterance is left out if an alternative to the literal matches, or `matters(literal, row)`
    is false.
    """
    suspects = [
        (literal, row, word)
        for literal, row, word in _parts_of_words(list(own_literals(roots)), tokens)
        if matters is None or matters(literal, row)
    ]
    if not suspects:
        return {}
    groups: dict[str, list[frozenset[Item]]] = {literal: [] for literal, _, _ in suspects}
    for group in _alternatives(roots):
        for item in group:
            if isinstance(item, Literal) and item.text in groups:
                groups[item.text].append(group)
    items = list(frozenset[Item]().union(*set(chain(*groups.values()))))
    found = find_items(items, [Use("words")], turns, tokens)
    by_row = Ragged(found.offsets, found.item)
    longer: dict[str, Counter[str]] = {}
    for literal, row, word in dict.fromkeys(suspects):
        matched = {items[number] for number in by_row.row(row).tolist()}
        if any(map(matched.isdisjoint, groups[literal])):
            longer.setdefault(literal, Counter())[word] += 1
    return longer


def _alternatives(roots: Sequence[ir.Node]) -> set[frozenset[Item]]:
    """The literals and regexes that stand for one another in each place, as in a class."""

    def members(node: ir.Node) -> Sequence[ir.Node]:
        if isinstance(node, ir.Reference):
            return (node.target,)
        return node.items if isinstance(node, ir.AnyOf | ir.Class | ir.As) else ()

    @cache
    def leaves(node: ir.Node) -> frozenset[Item]:
        if isinstance(node, ir.Literal):
            return frozenset({Literal(node.text)})
        if isinstance(node.syntax, Contains | Regex):
            return frozenset({node.syntax})
        parts = list(map(leaves, members(node)))
        return parts[0] if len(parts) == 1 else frozenset[Item]().union(*parts)

    nodes = list(ir.walk(roots, into_shipped=False))
    nested = {member for node in nodes for member in members(node)}
    return {leaves(node) for node in nodes if node not in nested}


def _parts_of_words(literals: Sequence[str], tokens: TokenBatch) -> Iterator[tuple[str, int, str]]:
    """Each literal, row and run of words where the literal starts or ends inside a word."""
    spelt = {fold(text): text for text in literals if not _is_too_short(fold(text))}
    lengths: dict[str, set[int]] = {}
    for text in spelt:
        lengths.setdefault(text[:2], set()).add(len(text))
    morphemes, ids = tokens.vocabulary.morphemes, tokens.ids.tolist()
    for row, (first, last) in enumerate(pairwise(tokens.offsets.tolist()) if spelt else ()):
        words = [morphemes[each].text for each in ids[first:last]]
        # So that no literal is found across two English words.
        words = [f"{word} " if word.isascii() and word.isalpha() else word for word in words]
        text, edges = "".join(words), list(accumulate(map(len, words), initial=0))
        for start in range(len(text)):
            for length in {
                *lengths.get(text[start], ()),
                *lengths.get(text[start : start + 2], ()),
            }:
                piece = text[start : start + length]
                if len(piece) == length and piece in spelt:
                    low, high = bisect_right(edges, start) - 1, bisect_left(edges, start + length)
                    if (whole := text[edges[low] : edges[high]].rstrip()) != piece:
                        yield spelt[piece], row, whole
