"""The specification of positions: sentences, anchors and numbers."""

import re
from itertools import pairwise

from ruledsl.core.text import prepare
from ruledsl.features import morpheme as m
from ruledsl.features.morpheme import ANCHOR, Morpheme


def anchor(name):
    return Morpheme("", "", "", "", "", (name,), ANCHOR)


def is_anchor(word):
    return word.flags == ANCHOR


def is_word(word):
    return not is_anchor(word) and "句読点" not in word.tags


def is_piece(word):
    """A later letter of a word in kana. Only a guess can start or end before one."""
    return word.flags == m.INSIDE


def is_counted(word):
    return is_word(word) and not is_piece(word)


def pieces_of(word):
    """Each letter of a word in kana is a position, and the word covers them all."""
    if not word.flags & m.KANA:
        return [word]
    rest = [Morpheme(letter, "", word.base, "", "", (), m.INSIDE) for letter in word.surface[1:]]
    return [word._replace(surface=word.surface[0], pieces=len(word.surface)), *rest]


def is_full_stop(words, at):
    """。？！, or one dot straight after Japanese."""
    if words[at].text != ".":
        return "句読点" in words[at].tags and any(mark in words[at].text for mark in "。?!")
    is_japanese = at and is_word(words[at - 1]) and not re.search("[a-z]$", words[at - 1].text)
    is_alone = [word.text for word in words[at + 1 : at + 2]] != ["."]
    return bool(is_japanese and not is_numeral(words[at - 1]) and is_alone)


def starts_sentence(words, first, at):
    """Whether a sentence that began at `first` has ended before `at`."""
    word = words[at]
    if word.flags & m.AFTER_LINE_BREAK:
        return True
    if any(is_full_stop(words, other) for other in range(first, at)):
        return is_word(word) or bool(word.flags & m.OPENING_BRACKET)
    last = max((other for other in range(first, at) if is_word(words[other])), default=None)
    if last is None or not is_word(word) or {"助詞", "助動詞"} & set(word.tags):
        return False
    is_final = {"終助詞", "終止形", "命令形", "意志推量形"} & set(words[last].tags)
    between = words[last + 1 : at + 1]
    return bool(is_final) and (
        bool(words[last].flags & m.STRETCHED)
        or any(each.flags & (m.DECORATION | m.AFTER_SPACE) for each in between)
        or any(a.flags & b.flags & (m.COMMA | m.JOINER) for a, b in pairwise(between))
    )


def lay_out(words):
    sentences, first = [[]], 0
    for at, word in enumerate(words):
        if at and starts_sentence(words, first, at):
            sentences.append([])
            first = at
        sentences[-1] += pieces_of(word)
    inner = [each for words in sentences for each in (anchor("文頭"), *words, anchor("文末"))]
    return [anchor("発話頭"), *inner, anchor("発話末")]


def offsets_of(positions, text):
    """The start and end of each position in a text that needs no normalising."""
    letters = [at for at, letter in enumerate(prepare(text)) if letter not in " \n"]
    offsets, count = [], 0
    for word in positions:
        first, count = count, count + len(word.surface)
        offsets.append((letters[first], letters[count - 1] + 1) if word.surface else None)
    return offsets


def picture(positions):
    marks = {"発話頭": "[", "文頭": "(", "文末": ")", "発話末": "]"}
    return "".join(
        marks[word.tags[0]] if is_anchor(word) else "w" if is_word(word) else "."
        for word in positions
    )


def ends_of_anchor(name, positions, at):
    shapes = {"文頭": r"\(\.*", "文末": r"\.*\)", "発話頭": r"\[[.()]*", "発話末": r"[.()]*\]"}
    drawn = picture(positions)
    if not drawn.startswith("["):  # a feature list is one sentence
        name = name.replace("発話", "文")
    return {
        end for end in range(at + 1, len(drawn) + 1) if re.fullmatch(shapes[name], drawn[at:end])
    }


def is_numeral(word):
    return "数詞" in word.tags and word.text not in ("何", "なん", "幾", "いく", "数")


def ends_of_number(positions, at):
    """The repairs have made each number one morpheme. test_literals.py says which those are."""
    return {at + word.pieces for word in positions[at : at + 1] if is_numeral(word)}
