import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.datasets import read_dataset
from ruledsl.induce.learn import learn
from ruledsl.induce.methods.paper import learner as paper
from ruledsl.induce.task import Task
from tests.induce import plain_paper

SEMANTIC = {"何", "OK述語", "疑問助詞", "文末"}
FEATURES = ["何", "OK述語", "疑問助詞", "普通名詞", "は"]

feature_lists = st.lists(st.sampled_from(FEATURES), max_size=6).map(lambda some: [*some, "文末"])
corpora = st.lists(st.tuples(feature_lists, st.sampled_from("abcd")), min_size=1, max_size=40)


def written(learned):
    return [
        (tuple(name.text for name in rule.condition.patterns[0].items), rule.label)
        for rule in learned.tree.rules
    ]


@settings(max_examples=300)
@given(corpora, st.booleans())
def test_equals_the_plain_transcription(examples, unigrams):
    expected = plain_paper.steps_1_to_7(examples, SEMANTIC, unigrams)
    draft = paper.cover(examples, SEMANTIC, unigrams=unigrams)
    assert draft == expected
    assert [rule[:2] for rule in paper.refine(draft)] == plain_paper.step_8(expected)


@settings(max_examples=15)
@given(corpora)
def test_the_finished_file_has_exactly_the_transcription_s_rules(examples):
    learned = learn([{"features": f, "label": label} for f, label in examples], method="paper")
    assert written(learned) == plain_paper.step_8(plain_paper.steps_1_to_7(examples, SEMANTIC))


@pytest.mark.parametrize("unigrams", [False, True])
def test_equals_the_plain_transcription_on_real_text(helpdesk, unigrams):
    task = Task(read_dataset(helpdesk))
    examples = zip(task.feature_lists, task.targets, strict=True)
    expected = plain_paper.steps_1_to_7(examples, task.feature_set.semantic_words, unigrams)
    learned = learn(helpdesk, method="paper", unigrams=unigrams)
    assert written(learned) == plain_paper.step_8(expected)


def test_rare_types_get_their_special_cases_first():
    examples = [
        *[(["何", "文末"], "common")] * 3,
        (["は", "何", "文末"], "rare"),
        *[(["OK述語", "文末"], "pure")] * 2,
        (["文末"], "rest"),
    ]
    assert paper.cover(examples, SEMANTIC) == [
        (("OK述語",), "pure", 2),
        (("は", "何"), "rare", 1),
        (("何",), "common", 3),
        (("文末",), "rest", 1),
    ]


def test_step_8_compares_the_survivor_with_its_new_predecessor():
    ngrams = [("何", "も"), ("は", "何"), ("何", "で"), ("何",), ("OK述語",), ("する",)]
    rules = [paper.NgramRule(*rule, 1) for rule in zip(ngrams, "baaabb", strict=True)]
    kept = [rule.ngram for rule in paper.refine(rules)]
    assert kept == [("何", "も"), ("何",), ("文末",)]


def test_a_user_s_semantic_word_is_used(tmp_path):
    (tmp_path / "shop.rules").write_text('(use paper) (word 返金語 "返金" "払い戻し")', "utf-8")
    texts = {"返金です": "返金", "払い戻しです": "返金", "予約です": "他", "荷物です": "他"}
    rows = [{"text": text, "label": label} for text, label in texts.items()]
    learned = learn(rows, method="paper", use=tmp_path / "shop.rules")
    assert written(learned) == [(("返金語",), "返金"), (("文末",), "他")]


def test_words_are_refused(helpdesk):
    with pytest.raises(RuledslError, match="one feature a position"):
        learn(helpdesk, method="paper", use="words")
