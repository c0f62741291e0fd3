"""The specification of positions: sentences, anchors and numbers."""

import re

from ruledsl.core.text import prepare
from ruledsl.features.morpheme import AFTER_LINE_BREAK, ANCHOR, Morpheme


def anchor(name):
    return Morpheme("", "", "", "", "", (name,), ANCHOR)


def is_anchor(word):
    return word.flags == ANCHOR


def is_word(word):
    return not is_anchor(word) and "句読点" not in word.tags


def lay_out(words):
    sentences = [[]]
    for word in words:
        stopped = any(other.text in "。?!" for other in sentences[-1])
        opens = is_word(word) or "括弧開" in word.tags
        if sentences[-1] and (word.flags & AFTER_LINE_BREAK or (stopped and opens)):
            sentences.append([])
        sentences[-1].append(word)
    inner = [each for words in sentences for each in (anchor("文頭"), *words, anchor("文末"))]
    return [anchor("発話頭"), *inner, anchor("発話末")]


def offsets_of(positions, text):
    """The start and end of each position in a text that needs no normalising."""
    offsets, end = [], 0
    for word in positions:
        start = prepare(text).index(word.surface, end)
        end = start + len(word.surface)
        offsets.append((start, end))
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
    drawn = "".join("9" if is_numeral(w) else "," if w.text == "，" else "w" for w in positions)
    return {found.end() for found in re.finditer("9(,?9)*", drawn) if found.start() == at}
