"""The specification of literals: by text, by lemma, and by a guess from the sound."""

from functools import cache

from ruledsl.compiler.kana_forms import kana_forms
from ruledsl.compiler.literals import Spelling, chains_of, read_literal, texts_of
from ruledsl.core.text import fold
from ruledsl.features import morpheme as m
from ruledsl.features.mecab import costs_at, is_unsure, path_cost
from ruledsl.features.scripts import has_katakana, hiragana, standard
from ruledsl.runtime.guesses import is_likelier
from ruledsl.runtime.kernels.guesses import LEAST_REST_COST, REACH

from .reference_positions import is_anchor, is_piece


def ends_of_literal(literal, positions, at):
    return {end for start, end in stretches(literal, positions) if start == at}


@cache
def stretches(literal, positions):
    reading = read_literal(literal)
    places = [at for at, word in enumerate(positions) if not (is_anchor(word) or is_piece(word))]
    words = tuple(positions[at] for at in places)
    found = set()
    for head in range(len(words)):
        for last in range(head, len(words)):
            run, start, end = (
                words[head : last + 1],
                places[head],
                places[last] + words[last].pieces,
            )
            in_one_sentence = not any(map(is_anchor, positions[start:end]))
            if texts_of_run(run) & set(texts_of(reading)) or (
                in_one_sentence and any(is_chain(chain, run) for chain in chains_of(reading))
            ):
                found.add((start, end))
    for form in kana_forms(literal, reading.words):
        for head, skipped, last, left_over in places_of_sound(form.sound, words):
            if is_guessed(form, words, head, skipped, last, left_over):
                found.add((places[head] + skipped, places[last] + words[last].pieces - left_over))
    return found


def is_chain(spellings, run):
    return len(run) == len(spellings) and all(map(Spelling.accepts, spellings, run))


@cache
def texts_of_run(run):
    *head, last = run
    finals = [last.text] + [last.base] * bool(last.flags & m.MATCHES_BY_BASE)
    spaces = [" " * bool(word.flags & m.AFTER_SPACE) for word in run]
    typed = "".join(space + word.text for space, word in zip(spaces, head, strict=False))
    return {standard(fold(typed + spaces[-1] + final)) for final in finals}


def places_of_sound(sound, words):
    """Each run of words, less some letters at its ends, that sounds so."""
    for head in range(len(words)):
        for last in range(head, len(words)):
            heard = hiragana("".join(word.reading for word in words[head : last + 1]))
            for skipped in range(words[head].pieces):
                for left_over in range(words[last].pieces):
                    inside = heard[skipped : len(heard) - left_over]
                    if inside.replace("・", "") == sound and inside.strip("・") == inside:
                        yield head, skipped, last, left_over


def is_guessed(form, words, head, skipped, last, left_over):
    if not any(may_be_misread(words, at) for at in range(head, min(last, head + REACH) + 1)):
        return False
    cut = [words[head]] * bool(skipped) + [words[last]] * bool(left_over)
    if any(word.flags & m.UNKNOWN_KATAKANA for word in cut):
        if not has_katakana(form.written):
            return False
    else:
        # A first estimate, which leaves out the neighbour on a side that is cut.
        before = [] if skipped else [costs_at(words, head - 1)]
        after = [] if left_over else [costs_at(words, last + 1)]
        read = path_cost([*before, *(word.costs for word in words[head : last + 1]), *after])
        rests = LEAST_REST_COST * len(cut)
        if read - path_cost([*before, form.costs, *after]) - rests <= form.margin:
            return False
    return is_likelier(form, words, head, skipped, last, left_over)


def may_be_misread(words, at):
    word = words[at]
    if not word.flags & m.KANA:
        return False
    if "感動詞" in word.tags:
        return at > 0 and "句読点" not in words[at - 1].tags and not word.flags & m.AFTER_SPACE
    return word.flags & m.UNKNOWN_KATAKANA or is_unsure(words, at)
