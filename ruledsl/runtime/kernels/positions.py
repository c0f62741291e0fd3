"""Lays out an utterance's positions: its morphemes between anchors, or the features of those."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.features.vocabulary import SENTENCE_END, SENTENCE_START, UTTERANCE_END, UTTERANCE_START
from ruledsl.jit import helper, inlined
from ruledsl.runtime.kernels.buffers import (
    END,
    ENTRY,
    ENTRY_FLAGS,
    FULL,
    ORIGIN,
    ORIGIN_END,
    START,
    SYMBOL,
    Entries,
    Work,
)


@inlined
def _put(places: Array, place: int, entry: int, origin: int, origin_end: int) -> int:
    places[place, ENTRY] = entry
    places[place, ORIGIN], places[place, ORIGIN_END] = origin, origin_end
    return place + 1


@helper
def lay_out_morphemes(
    rows: Array, shift: int, ids: Array, first: int, last: int, places: Array, place: int
) -> int:
    """Writes the morphemes `ids[first:last]`, whose entries are `shift` on. Returns the end."""
    place = _put(places, place, shift + UTTERANCE_START, 0, 0)
    place = _put(places, place, shift + SENTENCE_START, 0, 0)
    ended = False
    word = before = 0  # the flags of the last word, and of the last morpheme
    paused = False  # that word is stretched, or a decoration or a space has come since
    for number in range(last - first):
        entry = shift + ids[first + number]
        flags = rows[entry, ENTRY_FLAGS]
        # Marks after a full stop, as in 。」 or ！？, stay with the sentence that they close.
        closes = flags & (m.PUNCTUATION | m.OPENING_BRACKET) == m.PUNCTUATION
        paused |= bool(flags & (m.DECORATION | m.AFTER_SPACE))
        paused |= bool(before & flags & (m.COMMA | m.JOINER))  # 、、、 and ・・・
        starts = not flags & (m.PUNCTUATION | m.DEPENDENT | m.INSIDE)
        if (
            (ended and not closes)
            or (number and flags & m.AFTER_LINE_BREAK)
            or (paused and starts and word & m.FINAL)
        ):
            place = _put(places, place, shift + SENTENCE_END, number, number)
            place = _put(places, place, shift + SENTENCE_START, number, number)
            ended, word = False, 0
        ended |= bool(flags & m.FULL_STOP)
        if flags & m.DOT and number and not before & (m.ENDS_LATIN | m.NUMERAL | m.PUNCTUATION):
            is_last = first + number + 1 == last
            ended |= is_last or not rows[shift + ids[first + number + 1], ENTRY_FLAGS] & m.DOT
        if not flags & m.INSIDE:
            before = flags
            if not flags & m.PUNCTUATION:
                word, paused = flags, bool(flags & m.STRETCHED)
        place = _put(places, place, entry, number, number + 1)
    place = _put(places, place, shift + SENTENCE_END, last - first, last - first)
    return _put(places, place, shift + UTTERANCE_END, last - first, last - first)


@inlined
def _ends_with(patterns: p.Patterns, rows: Array, places: Array, action: int, out: int) -> bool:
    """The list's first place matches nothing here, so this never reads before it."""
    actions = patterns.actions
    for index in range(actions[action, p.RESULT] - 1, actions[action, p.PREVIOUS] - 1, -1):
        out -= 1
        wanted, entry = patterns.lists[index], places[out, ENTRY]
        if wanted != entry and not (wanted == p.SOME_FORM and rows[entry, ENTRY_FLAGS] & m.FORM):
            return False
    return True


@inlined
def _best_action(
    patterns: p.Patterns,
    rows: Array,
    work: Work,
    span: int,
    last: int,
    place: int,
    out: int,
    form: bool,
) -> tuple[int, int]:
    """The action with the longest match at `place`, and where that ends."""
    symbols, spans = patterns.symbols, work.spans
    best, best_end = -1, 0
    while span < last and spans[span, START] <= place:
        symbol, end = spans[span, SYMBOL], spans[span, END]
        if spans[span, START] == place and end >= best_end:
            for index in range(symbols[symbol, p.USES], symbols[symbol, p.USES_END]):
                action = patterns.lists[index]
                if (
                    (end > best_end or action < best)
                    and patterns.actions[action, p.IS_FORM] == form
                    and _ends_with(patterns, rows, work.places, action, out)
                ):
                    best, best_end = action, end
        span += 1
    return best, best_end


@helper
def derive_features(
    patterns: p.Patterns, entries: Entries, work: Work, first: int, stop: int, span: int, last: int
) -> int:
    """Writes, from `stop` on, the features of `places[first:stop]`. Returns the end."""
    rows, places, actions, lists = entries.rows, work.places, patterns.actions, patterns.lists
    out = _put(places, stop, p.START_FEATURE, 0, 0)
    place = first
    while place < stop:
        while span < last and work.spans[span, START] < place:
            span += 1
        origin = places[place, ORIGIN]
        if rows[places[place, ENTRY], ENTRY_FLAGS] & m.GIVEN:
            if out + 4 > len(places):
                return FULL
            out = _put(places, out, places[place, ENTRY], origin, origin + 1)
            place += 1
            continue
        action, end = _best_action(patterns, rows, work, span, last, place, out, False)
        if action < 0:
            place += 1
            continue
        if out + actions[action, p.RESULT_END] - actions[action, p.RESULT] + 4 > len(places):
            return FULL
        replaced = actions[action, p.RESULT] - actions[action, p.PREVIOUS]
        out -= replaced
        if replaced:
            origin = places[out, ORIGIN]
        word_end = end
        for index in range(actions[action, p.RESULT], actions[action, p.RESULT_END]):
            if lists[index] != p.SOME_FORM:
                out = _put(places, out, lists[index], origin, places[word_end - 1, ORIGIN_END])
                continue
            head = word_end - 1
            while rows[places[head, ENTRY], ENTRY_FLAGS] & m.INSIDE:
                head -= 1
            form, form_end = _best_action(patterns, rows, work, span, last, head, out, True)
            if form >= 0:
                end = form_end
                feature, word = lists[actions[form, p.RESULT]], places[head, ORIGIN]
                out = _put(places, out, feature, word, places[end - 1, ORIGIN_END])
        place = end
    return _put(places, out, p.END_FEATURE, places[stop - 1, ORIGIN], places[stop - 1, ORIGIN])
