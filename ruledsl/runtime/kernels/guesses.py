"""Finds where the sound of a literal is likelier than the words that MeCab read."""

from ruledsl.compiler import kana_forms as k
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.features.libmecab import Tagger, connection_cost
from ruledsl.features.mecab import UNSURE_COST
from ruledsl.features.vocabulary import COST, FLAGS, LEFT, RIGHT, SOUND, WordTable
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import FULL

REACH = 3  # a guess starts at most this many morphemes before an unsure one
# The least that is charged for the rest of a morpheme which a literal cuts. Lower leaves more
# candidates to the slower test, which looks that rest up.
LEAST_REST_COST = 6000


@inlined
def _count_bits(bits: int) -> int:
    bits -= bits >> 1 & 0x555555555555
    bits = (bits & 0x333333333333) + (bits >> 2 & 0x333333333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F
    return bits % 255


@inlined
def _child(nodes: Array, node: int, character: int) -> int:
    letter = k.LONG_LETTER if character == k.LONG_MARK else character - k.FIRST_LETTER
    if letter < 0 or (letter >= k.LONG_LETTER and character != k.LONG_MARK):
        return 0
    bits, child = nodes[node, k.LOW], nodes[node, k.CHILDREN]
    if letter >= k.LETTERS_IN_LOW:
        child += _count_bits(bits)
        bits, letter = nodes[node, k.HIGH], letter - k.LETTERS_IN_LOW
    return child + _count_bits(bits & ((1 << letter) - 1)) if bits >> letter & 1 else 0


@inlined
def _link(mecab: Tagger, words: Array, ids: Array, first: int, stop: int, token: int) -> int:
    """The cost between this token and the one before it."""
    right = words[ids[token - 1], RIGHT] if token > first else 0
    return connection_cost(mecab, right, words[ids[token], LEFT] if token < stop else 0)


@inlined
def _gain(
    mecab: Tagger, words: Array, ids: Array, first: int, stop: int, found: Array, at: int
) -> int:
    """What MeCab paid for the morphemes that a candidate touches, less the least for their rest."""
    head, last = found[at, HEAD], found[at, LAST]
    gain: int = words[ids[head], COST]
    for token in range(head + 1, last + 1):
        gain += words[ids[token], COST] + _link(mecab, words, ids, first, stop, token)
    gain += -LEAST_REST_COST if found[at, SKIPPED] else _link(mecab, words, ids, first, stop, head)
    if found[at, LEFT_OVER]:
        return gain - LEAST_REST_COST
    return gain + _link(mecab, words, ids, first, stop, last + 1)


# Columns of the output. SKIPPED and LEFT_OVER count the characters of the first and last token
# that lie outside the candidate.
ROW, FORM, HEAD, SKIPPED, LAST, LEFT_OVER = range(6)


@Kernel
def find_candidates(
    mecab: Tagger,
    table: WordTable,
    nodes: Array,
    costs: Array,
    offsets: Array,
    ids: Array,
    found: Array,
) -> int:
    words, sounds = table
    count = 0
    for row in range(len(offsets) - 1):
        first, stop = offsets[row], offsets[row + 1]
        unsure = stop + REACH  # the nearest unsure token from `head` on
        for head in range(stop - 1, first - 1, -1):
            word = ids[head]
            flags = words[word, FLAGS]
            if flags & (m.KANA | m.INTERJECTION) == m.KANA and (
                flags & m.UNKNOWN_KATAKANA
                or words[word, COST] + _link(mecab, words, ids, first, stop, head) > UNSURE_COST
            ):
                unsure = head
            if unsure >= stop or unsure - head > REACH:
                continue
            starts = words[word + 1, SOUND] - words[word, SOUND] if flags & m.KANA else 1
            for skipped in range(starts):
                last, at, node = head, words[word, SOUND] + skipped, 0
                while last < stop:
                    end = words[ids[last] + 1, SOUND]
                    if at < end and sounds[at] != _MIDDLE_DOT:
                        node = _child(nodes, node, sounds[at])
                        if not node:
                            break
                    elif not node:
                        break
                    at += 1
                    ending = words[ids[last], FLAGS]
                    if (
                        last >= unsure
                        and nodes[node, k.FORMS_END]
                        and (at == end or ending & m.KANA)
                        and sounds[at - 1] != _MIDDLE_DOT
                    ):
                        for form in range(nodes[node, k.FORMS], nodes[node, k.FORMS_END]):
                            if count == len(found):
                                return FULL
                            found[count, ROW], found[count, FORM] = row, form
                            found[count, HEAD], found[count, SKIPPED] = head, skipped
                            found[count, LAST], found[count, LEFT_OVER] = last, end - at
                            gain = _gain(mecab, words, ids, first, stop, found, count)
                            if not skipped:
                                right = words[ids[head - 1], RIGHT] if head > first else 0
                                gain -= connection_cost(mecab, right, costs[form, 0])
                            if at == end:
                                left = words[ids[last + 1], LEFT] if last + 1 < stop else 0
                                gain -= connection_cost(mecab, costs[form, 1], left)
                            is_unknown = (flags | ending) & m.UNKNOWN_KATAKANA != 0
                            count += is_unknown or gain > costs[form, 2]
                    if at >= end:
                        last += 1
                        at = words[ids[last], SOUND] if last < stop else 0
    return count


_MIDDLE_DOT = ord("・")
