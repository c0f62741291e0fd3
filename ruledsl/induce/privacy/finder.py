"""Finding the private words of a corpus, by their dictionary entries, shapes and neighbours."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.features.morpheme import AFTER_SPACE, GIVEN, UNKNOWN, Morpheme
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.features.tokens import morphemes as morphemes_of
from ruledsl.induce import english
from ruledsl.induce.privacy import cues, names

# An English proper noun or a number in this many utterances is taken for a place or a product.
# Higher hides more names that are not in `COMMON_NAMES`, and more useful words.
PUBLIC_UTTERANCES = 8
# A word is private everywhere if cues find this share of its uses. Lower hides more homographs.
PRIVATE_SHARE = 0.3
# A plain noun after this many different names is a title, such as 首相. Lower shows more of them.
TITLE_NAMES = 3
_TO_ASCII = str.maketrans("，－：；＇", ",-:;'")
_is_long_number = re.compile("(?:[0-9〇一二三四五六七八九][，.]?){3,}").fullmatch
_may_hold_code = re.compile("[0-9@/]").search


class Private(NamedTuple):
    words: Array  # for each of `tokens.ids`: no rule may be made from it
    rows: Array  # for each row: it holds such a word, so no test may quote it


class _Risk(IntEnum):
    """What a word is, by itself."""

    NONE = 0
    NOUN = 1  # it may be part of a name or an address that a cue finds
    UNUSUAL = 2  # it is private if only one utterance has it
    PROPER = 3  # it is private unless many have it
    NAME = 4


def find_private(tokens: TokenBatch) -> Private:
    """Give it all the text at once: how many utterances have a word is part of the evidence."""
    used, ids = np.unique(tokens.ids, return_inverse=True)
    morphemes = [tokens.vocabulary.morphemes[each] for each in used.tolist()]
    rows = Ragged(tokens.offsets, ids).owners()
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(each.text, len(numbers)) for each in morphemes], int)[ids]
    risks = _risks_in_place(morphemes, ids, rows)

    text = _Text(morphemes, ids, tokens.offsets)
    found = risks == _Risk.NAME
    is_noun = np.append(risks >= _Risk.NOUN, False)
    # MeCab reads a name or a place in hiragana as any words at all.
    is_kana = np.array([bool(names.is_hiragana(each.text)) for each in morphemes], bool)[ids]
    is_noun_or_kana = is_noun | np.append(is_kana, False)
    for first, stop, before, after in text.cued():
        found[first:stop] = True
        found[_run(is_noun_or_kana if first < stop else is_noun, rows, before)] = True
        found[_run(is_noun, rows, after)] = True
    said = [morphemes[each] for each in ids.tolist()]
    for place in text.introduced():
        word = said[place].text
        found[place] |= word in cues.AMBIGUOUS_NAMES or risks[place] >= _Risk.UNUSUAL
    doubtful: list[range] = []
    for places, is_likely in _possible_names(said, text, rows, tokens.offsets):
        if is_likely:
            found[places] = True
        else:
            doubtful.append(places)
    doubtful += _doubtful_words(morphemes, ids, rows, is_kana)
    found[_rest_of_names(said, words, risks, rows)] = True

    share = np.bincount(words, found) / np.bincount(words)
    found |= (share[words] >= PRIVATE_SHARE) & is_noun[:-1]
    is_first_copy = np.zeros(len(text.lines), bool)
    is_first_copy[list({line: row for row, line in enumerate(text.lines)}.values())] = True
    counted = is_first_copy[rows]
    pairs = np.unique(rows[counted].astype(np.int64) * len(numbers) + words[counted])
    utterances = np.bincount(pairs % max(len(numbers), 1), minlength=len(numbers))[words]
    found |= (risks == _Risk.UNUSUAL) & (utterances < 2)
    found |= (risks == _Risk.PROPER) & (utterances < PUBLIC_UTTERANCES)
    spellings = ["".join(said[place].text for place in places) for places in doubtful]
    lines = (text.lines[rows[places[0]]] for places in doubtful)
    counts = Counter(spelling for spelling, _ in set(zip(spellings, lines, strict=True)))
    for places, spelling in zip(doubtful, spellings, strict=True):
        # A word that stands alone may be known from other uses.
        uses = utterances[places[0]] if len(places) == 1 else counts[spelling]
        found[places] |= uses < 2
    is_private_row = np.bincount(rows[found], minlength=len(text.lines)) > 0
    found &= ~np.array([each.text in cues.IN_ANY_ADDRESS for each in morphemes], bool)[ids]
    return Private(found, is_private_row)


def private_speakers(speakers: Iterable[str | None]) -> set[str]:
    """Those that could be a person's name or number, and not a role such as 客 or agent."""
    names = [name for name in dict.fromkeys(speakers) if name]
    spelt = [name.replace("_", " ") for name in names]

    def could_be_a_name(name: str) -> bool:
        words = morphemes_of(f"{name}さん")  # which makes MeCab prefer to read a name
        return any(w.text in cues.AMBIGUOUS_NAMES or _risk_of(w) >= _Risk.UNUSUAL for w in words)

    judged = zip(names, find_private(encode(spelt)).rows, map(could_be_a_name, spelt), strict=True)
    return {name for name, is_found, could_be in judged if is_found or could_be}


def _risk_of(word: Morpheme) -> _Risk:
    text, tags = word.text, word.tags
    if word.flags & GIVEN or not any(map(str.isalnum, text)):
        return _Risk.NONE
    if english.is_latin(text):
        if text in cues.COMMON_NAMES:
            return _Risk.NAME
        if text in cues.CALENDAR:
            return _Risk.NONE
        is_proper = english.is_proper_noun(text) or text in cues.AMBIGUOUS_NAMES
        if english.is_ordinary(text) or (len(text) <= 3 and not is_proper):
            return _Risk.NONE if english.is_ordinary(text) and not is_proper else _Risk.NOUN
        return _Risk.PROPER if is_proper else _Risk.UNUSUAL
    if "人名" in tags:
        return _Risk.NAME
    if "数詞" in tags:
        if not _is_long_number(text):
            return _Risk.NOUN
        return _Risk.UNUSUAL if text.endswith("00") else _Risk.PROPER
    if "固有名詞" in tags or UNKNOWN in tags or names.sounds_like_name(word):
        return _Risk.UNUSUAL
    return _Risk.NOUN if "名詞" in tags or "名詞的" in tags or "記号" in tags else _Risk.NONE


def _risks_in_place(morphemes: Sequence[Morpheme], ids: Array, rows: Array) -> Array:
    """An English word is likelier a name with a capital, beside another, or with no article."""
    alone = np.array(list(map(_risk_of, morphemes)), np.int8)
    is_latin = np.array([english.is_latin(word.text) for word in morphemes], bool)
    with_capital = alone.copy()
    for number in np.flatnonzero(is_latin).tolist():
        word = morphemes[number]
        if word.surface.istitle() and len(word.text) > 2 and word.text not in cues.CALENDAR:
            risk = _Risk.NAME if word.text in cues.AMBIGUOUS_NAMES else _Risk.UNUSUAL
            with_capital[number] = max(risk, alone[number])

    def follows(kinds: Iterable[bool]) -> Array:
        result = np.zeros(len(ids), bool)
        result[1:] = np.fromiter(kinds, bool)[ids[:-1]] & (rows[1:] == rows[:-1])
        return result

    is_inside = follows(is_latin) | follows(word.text == "，" for word in morphemes)
    risks: Array = np.where(is_inside, with_capital[ids], alone[ids])
    ambiguous = [word.text in cues.AMBIGUOUS_NAMES - {"will", "don"} for word in morphemes]
    is_bare = np.array(ambiguous, bool)[ids] & ~follows(
        w.text in cues.DETERMINERS for w in morphemes
    )
    risks[is_bare] = np.maximum(risks[is_bare], _Risk.UNUSUAL)
    second = np.flatnonzero(is_bare & follows(ambiguous))
    risks[second] = risks[second - 1] = _Risk.NAME
    return risks


def _rest_of_names(said: Sequence[Morpheme], words: Array, risks: Array, rows: Array) -> list[int]:
    """The noun after a name is often the rest of it, unless it is a title or a word of time."""
    follows_name = (risks[:-1] == _Risk.NAME) & (rows[1:] == rows[:-1])
    places = np.flatnonzero(follows_name & (risks[1:] >= _Risk.NOUN)) + 1
    pairs = set(zip(words[places].tolist(), words[places - 1].tolist(), strict=True))
    names_before = Counter(word for word, _ in pairs)

    def is_harmless(place: int) -> bool:
        word = said[place]
        if risks[place] > _Risk.NOUN or english.is_latin(word.text) or "数詞" in word.tags:
            return False
        is_title = names_before[words[place]] >= TITLE_NAMES
        return word.text in cues.HONORIFICS or (
            (is_title or "副詞可能" in word.tags) and not names.is_listed(word.text)
        )

    return [place for place in places.tolist() if not is_harmless(place)]


def _possible_names(
    said: Sequence[Morpheme], text: _Text, rows: Array, offsets: Array
) -> Iterator[tuple[range, bool]]:
    """Words that stand where a Japanese name may, and whether they are likely to be one."""
    stops = text.before_endings()
    for place, word in enumerate(said[:-2]):
        if word.text in cues.RELATIVES and said[place + 1].text == "の":
            following = range(place + 3, offsets[rows[place] + 1])[: names.LONGEST_NAME]
            stops += [at for at in following if "助詞" in said[at].tags][:1]
    for stop in stops:
        start = max(int(offsets[rows[stop]]), stop - names.LONGEST_NAME)
        length, is_likely = names.name_at_end(said[start:stop])
        if length:
            yield range(stop - length, stop), is_likely


def _doubtful_words(
    morphemes: Sequence[Morpheme], ids: Array, rows: Array, is_kana: Array
) -> Iterator[range]:
    """Pairs that may be one word (心/愛, やま/だ, hunter/2), and nouns that may be a person."""

    def pairs(first: Array, second: Array) -> list[int]:
        return list(np.flatnonzero(first[:-1] & second[1:] & (rows[1:] == rows[:-1])).tolist())

    def having(test: Callable[[Morpheme], object]) -> Array:
        return np.array([bool(test(word)) for word in morphemes], bool)[ids]

    is_kanji = having(names.is_lone_kanji)
    is_long_latin = having(lambda word: english.is_latin(word.text) and len(word.text) > 3)
    is_suffix = having(lambda word: word.text.isdigit() and not word.flags & AFTER_SPACE)
    places = pairs(is_kanji, is_kanji) + pairs(is_long_latin, is_suffix)
    for at in pairs(is_kana & having(names.is_plain_noun), is_kana):
        if names.is_listed(morphemes[ids[at]].text + morphemes[ids[at + 1]].text):
            places.append(at)
    yield from (range(at, at + 2) for at in places)
    is_listed = having(lambda word: names.is_plain_noun(word) and names.is_listed(word.text))
    is_marker = having(lambda word: word.text in cues.PERSON_PARTICLES)
    yield from (range(at, at + 1) for at in pairs(is_listed, is_marker))


def _run(is_noun: Array, rows: Array, places: range) -> list[int]:
    """`places` start at an edge of a cue. These are the nouns that follow there in its row."""
    run = []
    for place in places[1:]:
        if not is_noun[place] or rows[place] != rows[places[0]]:
            break
        run.append(place)
    return run


class _Text:
    """All rows as lines of one folded text, and the place in it where each word ends."""

    def __init__(self, morphemes: Sequence[Morpheme], ids: Array, offsets: Array) -> None:
        plain = ["" if word.flags & GIVEN else word.text.translate(_TO_ASCII) for word in morphemes]
        is_ascii = np.array([text.isascii() for text in plain], bool)[ids]
        is_spaced = np.array([word.flags & AFTER_SPACE for word in morphemes], bool)[ids] & is_ascii
        is_spaced[1:] &= is_ascii[:-1]
        spellings = np.array([*plain, *(f" {text}" for text in plain)], object)
        chosen = ids + len(plain) * is_spaced
        pieces = np.insert(spellings[chosen], offsets[1:], "\n")
        self._text = "".join(pieces.tolist())
        self.lines = self._text.split("\n")[:-1]
        lengths = np.array(list(map(len, spellings)), int)[chosen]
        self._ends = np.cumsum(lengths) + Ragged(offsets, ids).owners()

    def cued(self) -> Iterator[tuple[int, int, range, range]]:
        """For each match: its private words, and the words to either side that may be too."""
        coded = "\n".join(line if _may_hold_code(line) else "\n" * len(line) for line in self.lines)
        for cue in (*cues.NUMBERS, *cues.SECRETS, *cues.CODES, *cues.ADDRESSES, *cues.NAMES):
            text = coded if cue in cues.CODES else self._text
            for match in cue.pattern.finditer(text):
                first, last = self._places(match)
                if not (cue.is_private or self._is_whole(first, last, match)):
                    continue
                before = range(first, max(first - cue.before - 1, -1), -1)
                after = range(last, last + cue.after + 1)
                yield first, last + 1 if cue.is_private else first, before, after

    def introduced(self) -> list[int]:
        """The English words that stand where people give their names."""
        return [self._places(match)[0] for match in cues.INTRODUCTION.finditer(self._text)]

    def before_endings(self) -> list[int]:
        """The first word of each phrase that may follow a Japanese name."""
        found = ((self._places(match), match) for match in cues.AFTER_NAME.finditer(self._text))
        return [first for (first, last), match in found if self._is_whole(first, last, match)]

    def _places(self, match: re.Match[str]) -> tuple[int, int]:
        """The first and last word of a match, or of its group."""
        start, end = match.span(match.lastindex or 0)
        first, last = self._ends.searchsorted((start, end - 1), "right").tolist()
        return first, last

    def _is_whole(self, first: int, last: int, match: re.Match[str]) -> bool:
        """様 is no cue in 様子, nor さん in たくさん."""
        lead = self._text[self._ends[first - 1] if first else 0 : match.start()]
        return bool(self._ends[last] == match.end()) and not lead.strip()
