import random

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import mutual_info_score

from ruledsl.corpus.datasets import as_dataset
from ruledsl.induce.candidates.columns import SCOPES, find_candidates
from ruledsl.induce.candidates.matrices import information
from ruledsl.induce.candidates.terms import find_terms
from ruledsl.induce.task import Task
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.tree import Rule, Speaker, Use

WORDS = (Use("words"),)


def assert_columns_are_what_the_matcher_finds(task, **options):
    found = find_candidates(task, terms=400, pairs=60, context=40, **options)
    rules = task.compile(Rule(None, column.condition(), "x") for column in found.columns)
    offsets, values = rules.decide(task.dataset.turns, task.starts).hits
    shape = (len(task.dataset), len(found.columns))
    matched = csr_array((np.ones(len(values)), values, offsets), shape)[found.rows]
    differing = np.unique((matched != found.matrix).nonzero()[1])
    assert [
        format_node(Rule(None, found.columns[each].condition(), "x")) for each in differing
    ] == []
    return found


@pytest.mark.parametrize("uses", [WORDS, ()], ids=["words", "paper"])
def test_words_phrases_and_pairs(helpdesk, uses):
    found = assert_columns_are_what_the_matcher_finds(Task(as_dataset(helpdesk), uses=uses))
    assert {len(column.items) for column in found.columns} == {1, 2}
    assert {column.scope for column in found.columns} == {"self"}


def test_every_scope(support_dialogues):
    task = Task(as_dataset(support_dialogues), segments=True, uses=WORDS)
    found = assert_columns_are_what_the_matcher_finds(task)
    assert {column.scope for column in found.columns} == {*SCOPES, "self"}
    assert any(column.clause for column in found.columns)


def test_three_speakers_and_unknown_ones():
    choose = random.Random(0).choice
    rows = [
        {
            "dialogue": number // 9,
            "speaker": choose(["a", "a", "b", "c", None]),
            "text": choose(["はい", "宿は？", "駅と宿", "駅です。はい", ""]),
            "label": choose(["x", "y", None]),
        }
        for number in range(300)
    ]
    found = assert_columns_are_what_the_matcher_finds(Task(as_dataset(rows), uses=WORDS))
    assert "next" not in {column.scope for column in found.columns}


def test_speakers_are_folded_as_the_matcher_folds_them():
    choose = random.Random(0).choice
    speakers = [choose(["user", "User", "ｕｓｅｒ", "agent", ""]) for _ in range(300)]
    rows = [
        {"dialogue": n // 9, "speaker": who, "text": choose(["はい", "宿"]), "label": choose("xy")}
        for n, who in enumerate(speakers)
    ]
    found = assert_columns_are_what_the_matcher_finds(Task(as_dataset(rows), uses=WORDS))
    assert sum(isinstance(column.clause, Speaker) for column in found.columns) == 2


def terms_of(*pairs):
    rows = [{"text": text, "label": label} for text, label in pairs]
    return set(map(format_node, find_terms(Task(as_dataset(rows), uses=WORDS), 100).items))


def test_a_word_is_named_by_its_commonest_spelling_and_base_form():
    texts = ["分かりました", "分かりません", "少し分かる", "わかった"]
    terms = terms_of(*((text, "x") for text in texts), ("いいえ", "y"))
    assert '"分かる"' in terms
    assert '"わかる"' not in terms


def test_english_phrases_keep_their_spaces_and_apostrophes():
    texts = ["I can't top up", "why can't we top up", "I can stop", "on top"]
    assert {'"top up"', '"can\'t"'} <= terms_of(*zip(texts, "xxyy", strict=True))


def test_information_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    table, targets = rng.random((200, 12)) < np.linspace(0, 1, 12), rng.integers(5, size=200)
    expected = [200 * mutual_info_score(targets, column) for column in table.T]
    assert information(csr_array(table), targets) == pytest.approx(expected, abs=1e-5)
