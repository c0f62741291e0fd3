"""Finds where the sound of a literal is likelier than the words that MeCab read."""

from ruledsl.compiler import kana_forms as k
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.features.mecab import UNSURE_COST
from ruledsl.features.vocabulary import COST, FLAGS, LEFT, LEMMA, RIGHT, SOUND, SOUND_END, WordTable
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import FULL

REACH = 3  # a guess starts at most this many morphemes before an unsure one
# The least that is charged for the rest of a morpheme which a literal cuts. Lower leaves more
# candidates to the slower test, which looks that rest up.
LEAST_REST_COST = 6000
_MIDDLE_DOT = ord("・")

# Columns of the output. SKIPPED and LEFT_OVER count the characters of the first and last token
# that lie outside the candidate.
ROW, FORM, HEAD, SKIPPED, LAST, LEFT_OVER = range(6)


@inlined
def _count_bits(bits: int) -> int:
    """Of a 48-bit number."""
    bits -= bits >> 1 & 0x555555555555
    bits = (bits & 0x333333333333) + (bits >> 2 & 0x333333333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F
    bits += bits >> 24
    return (bits + (bits >> 8) + (bits >> 16)) & 0xFF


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
def _link(links: Array, words: Array, ids: Array, first: int, stop: int, token: int) -> int:
    """The cost between this token and the one before it."""
    right = words[ids[token - 1], RIGHT] if token > first else 0
    cost: int = links[words[ids[token], LEFT] if token < stop else 0, right]
    return cost


@inlined
def _may_be_misread(
    links: Array, words: Array, ids: Array, first: int, stop: int, token: int
) -> bool:
    flags = words[ids[token], FLAGS]
    if flags & m.INTERJECTION:  # natural where a clause opens, and odd inside one: へ, ん, こう
        is_inside = token > first and not words[ids[token - 1], FLAGS] & m.PUNCTUATION
        return is_inside and not flags & m.AFTER_SPACE
    cost = words[ids[token], COST] + _link(links, words, ids, first, stop, token)
    return bool(flags & m.UNKNOWN_KATAKANA) or bool(cost > UNSURE_COST)


@inlined
def _may_be_likelier(
    links: Array,
    words: Array,
    ids: Array,
    first: int,
    stop: int,
    costs: Array,
    found: Array,
    at: int,
) -> bool:
    """A first estimate for a candidate, which leaves out the neighbour on a side that is cut."""
    form, head, last = found[at, FORM], found[at, HEAD], found[at, LAST]
    skipped, left_over = found[at, SKIPPED], found[at, LEFT_OVER]
    gain, lemmas = words[ids[head], COST] - costs[form, k.PRICE], words[ids[head], LEMMA]
    for token in range(head + 1, last + 1):
        gain += words[ids[token], COST] + _link(links, words, ids, first, stop, token)
        lemmas ^= words[ids[token], LEMMA]
    cut = words[ids[head], FLAGS] * (skipped > 0) | words[ids[last], FLAGS] * (left_over > 0)
    if cut & m.UNKNOWN_KATAKANA:  # MeCab charges such a run the same whatever its length
        return bool(costs[form, k.HAS_KATAKANA])
    if not (skipped or left_over) and lemmas == costs[form, k.LEMMAS]:
        return False
    if skipped:
        gain -= LEAST_REST_COST
    else:
        right = words[ids[head - 1], RIGHT] if head > first else 0
        gain += _link(links, words, ids, first, stop, head)
        gain -= links[costs[form, k.LEFT], right]
    if left_over:
        gain -= LEAST_REST_COST
    else:
        left = words[ids[last + 1], LEFT] if last + 1 < stop else 0
        gain += _link(links, words, ids, first, stop, last + 1)
        gain -= links[left, costs[form, k.RIGHT]]
    return bool(gain > 0)


@inlined
def _next_sound(
    table: WordTable, nodes: Array, ids: Array, stop: int, node: int, token: int, at: int
) -> tuple[int, int, int]:
    """Walks the trie from `sounds[at]`, in this token, until a form ends. Else gives node 0."""
    words, sounds = table
    while True:
        while at == words[ids[token], SOUND_END]:
            token += 1
            if token == stop:
                return 0, token, at
            at = words[ids[token], SOUND]
        at += 1
        if sounds[at - 1] != _MIDDLE_DOT or not node:
            node = _child(nodes, node, sounds[at - 1])
            if not node or nodes[node, k.FORMS_END]:
                return node, token, at


@Kernel
def find_candidates(
    links: Array,
    table: WordTable,
    nodes: Array,
    costs: Array,
    offsets: Array,
    ids: Array,
    found: Array,
) -> int:
    words = table.rows
    count = 0
    for row in range(len(offsets) - 1):
        first, stop = offsets[row], offsets[row + 1]
        unsure = stop + REACH  # the nearest unsure token from `head` on
        for head in range(stop - 1, first - 1, -1):
            word = ids[head]
            flags = words[word, FLAGS]
            if flags & m.KANA and _may_be_misread(links, words, ids, first, stop, head):
                unsure = head
            if unsure - head > REACH:
                continue
            starts = words[word, SOUND_END] - words[word, SOUND] if flags & m.KANA else 1
            for skipped in range(starts):
                at = words[word, SOUND] + skipped
                node, last, at = _next_sound(table, nodes, ids, stop, 0, head, at)
                while node:
                    left_over = words[ids[last], SOUND_END] - at
                    if last >= unsure and (not left_over or words[ids[last], FLAGS] & m.KANA):
                        for form in range(nodes[node, k.FORMS], nodes[node, k.FORMS_END]):
                            if count == len(found):
                                return FULL
                            found[count, ROW], found[count, FORM] = row, form
                            found[count, HEAD], found[count, SKIPPED] = head, skipped
                            found[count, LAST], found[count, LEFT_OVER] = last, left_over
                            count += _may_be_likelier(
                                links, words, ids, first, stop, costs, found, count
                            )
                    node, last, at = _next_sound(table, nodes, ids, stop, node, last, at)
    return count
