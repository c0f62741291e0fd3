import gc
import weakref
from pathlib import Path

import fugashi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledsl
from ruledsl.core.text import prepare, typed_extents
from ruledsl.features import tokens
from ruledsl.features.libmecab import OPTIONS
from ruledsl.features.mecab import analyse
from ruledsl.features.offsets import morpheme_extents, typed_offsets

from .strategies import TYPED

QUESTIONS = (Path(__file__).parents[2] / "examples" / "helpdesk.csv").read_text("utf-8-sig")
messy = st.text(
    st.sampled_from('aＡ1２ｶﾞか゛㍿ 　\n\r\0\x01\x03\ufeffÐ,"%\\😀猫です。')
    | st.characters(codec="utf-8")
)


def encoded(texts):
    found = tokens.encode(texts)
    words = found.vocabulary.morphemes
    return [[words[number] for number in found.rows(row, row + 1).ids] for row in range(len(texts))]


def test_a_key_stands_for_one_dictionary_entry(both_modes):
    lines = QUESTIONS.splitlines()
    tokens.forget_vocabulary()
    assert encoded(lines) == [tokens.morphemes(line) for line in lines]


def test_the_words_are_those_that_fugashi_reads():
    tagger = fugashi.Tagger(
        " ".join(f'{flag} "{path.as_posix()}"' for flag, path in OPTIONS.items())
    )
    for line in map(prepare, QUESTIONS.splitlines()):
        theirs = [(node.surface, node.feature.pos1) for node in tagger(line)]
        ours = [(word.surface, word.tags[0]) for word in analyse(line)]
        assert ours == theirs


mistyped = st.lists(st.sampled_from([*TYPED, *"ｶﾞ…－一時十分おし(^_)m\n"]), max_size=8).map("".join)


@settings(max_examples=300)
@given(st.lists(messy | mistyped, max_size=4))
def test_offsets_in_bulk_are_those_of_each_row(texts):
    found = tokens.encode(texts)
    extents = [morpheme_extents(text, found, row) for row, text in enumerate(texts)]
    runs = [(row, at, at + 1) for row, each in enumerate(extents) for at in range(len(each))]
    starts, ends = typed_offsets(texts, found, *np.array(runs, int).reshape(-1, 3).T)
    assert [*zip(starts, ends, strict=True)] == [extent for each in extents for extent in each]


def test_an_idle_file_keeps_no_old_vocabulary():
    rules = ruledsl.load("fig2")
    assert rules.classify("終了を押せばいいんですね").matches
    old = weakref.ref(tokens.encode([]).vocabulary)
    table = weakref.ref(old().derived[rules.matcher.scanner])
    tokens.forget_vocabulary()
    gc.collect()
    assert old() is table() is None


@settings(max_examples=300)
@given(st.lists(messy | mistyped, max_size=4))
def test_any_text_is_read_whole(texts):
    for text, words in zip(texts, encoded(texts), strict=True):
        assert words == tokens.morphemes(text)
        assert len(typed_extents(text)) == len(prepare(text))
        read = "".join(word.surface for word in words)
        assert "".join(read.split()) == "".join(prepare(text).split())


def test_a_full_vocabulary_is_replaced_without_changing_answers(both_modes, monkeypatch):
    rules, lines = ruledsl.load("fig2"), QUESTIONS.splitlines()[:60]
    expected = rules.classify_many(lines)
    monkeypatch.setattr(tokens, "MAX_VOCABULARY", 40)
    assert [rules.classify(line) for line in lines] == expected
    assert len(tokens.encode([]).vocabulary.morphemes) <= 40


@pytest.mark.parametrize(
    ("turn", "said"),
    [
        ("😀a" * 200_000, "limit is 16,000"),
        (" " * 70_000, "limit is 16,000"),
        ("㍿" * 4001, "16,004 characters"),
        ("a" + "\u0301\u0316" * 100_000, "200,001 characters"),
        ("a\ud800", "surrogate"),
        ({"features": ["文末", "何"]}, "only stand last"),
        ({"features": ["動体述語", "文末"]}, "did you mean 動態述語?"),
    ],
    ids=["emoji", "spaces", "expanding", "marks", "surrogate", "misplaced end", "unknown feature"],
)
def test_an_unreadable_utterance_is_refused_by_its_place(turn, said):
    with pytest.raises(ruledsl.RuledslError) as caught:
        ruledsl.load("fig2").classify_many([""] * 1500 + [turn, "はい"])
    (fault,) = caught.value.diagnostics
    assert fault.span.line == 1501
    assert said in str(fault)


@pytest.mark.parametrize("piece", ["😀a", "😀", "。a", "猫", "、", " ", "1,", "ア"])
def test_the_longest_utterance_is_read_to_its_end(piece):
    rules = ruledsl.Rules.from_text(
        '(use words)(((任意)(任意)("犬" 文末)) x (within 2))((("犬")) x)'
    )
    assert rules.classify((piece * 16_000)[:15_998] + " 犬").label == "x"
