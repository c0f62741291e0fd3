"""Work that is shared between rows, or with a thread, changes no answer."""

import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import pytest

import ruledsl
from ruledsl.core.diagnostics import UtteranceError
from ruledsl.features import read_ahead, tokens
from ruledsl.runtime import matcher, scanner
from ruledsl.runtime.inputs import as_turns

LINES = (Path(__file__).parents[2] / "examples" / "dialogues.txt").read_text("utf-8").splitlines()
ODD = ["", "ﾖﾔｸ　したーい", "よやくしたい", "㌔\u200bです", {"features": ["名詞"]}]
WORDS = '(use words)(class 物 名詞 (名詞 "の" 名詞))((("予約")) a)(((物)("です")) b)(((文末)) c)'
WEIGHTED = '(use words)((("です")) (weights a 2))(((名詞)) (weights b 1))'
MANY = list(islice(cycle(LINES), 5000))


def explained(result):
    return (
        result.rule,
        result.hits,
        result.probability,
        result.probabilities,
        result.matches,
        result.parts,
        result.positions,
    )


@pytest.mark.parametrize("text", [WORDS, WEIGHTED])
def test_rows_are_explained_alike_in_any_order_and_alone(both_modes, text):
    rules, lines = ruledsl.Rules.from_text(text), [*LINES[:20], *ODD, *LINES[20:40]]
    alone = [explained(rules.classify(line)) for line in lines]
    assert [*map(explained, rules.classify_many(lines))] == alone
    results = rules.classify_many(lines)
    tokens.forget_vocabulary()
    for row in random.Random(0).sample(range(len(lines)), len(lines)):
        assert explained(results[row]) == alone[row]
    assert explained(pickle.loads(pickle.dumps(rules.classify(lines[1])))) == alone[1]


ANNOTATED = """(use values)
(tag 問 ("か" 文末)) (tag 客の問 (tagged 問) (speaker "客"))
(tag 未答 (tagged 客の問) (not (later ("はい"))))
(topic 宿 "予約") (topic 人 人数) (slot 日 日付) (slot 数 数値 (field "state" "ask"))
(((文末)) a (tagged 未答)) (((文末)) b (field "state" "ask"))"""


def test_an_utterance_alone_has_the_annotations_that_it_has_in_a_batch(both_modes):
    rules = ruledsl.Rules.from_text(ANNOTATED)
    texts = ["", "明日2名で予約できますか", "3です", "予約は"]
    keys = [{}, {"speaker": "客"}, {"state": "ask", "now": "2024-04-01"}]
    turns = [*texts, *({"text": text, **more} for more in keys for text in texts)]
    alone, together = [*map(rules.classify, turns)], rules.classify_many(turns)
    assert [*map(repr, alone)] == [*map(repr, together)]
    assert [*map(explained, alone)] == [*map(explained, together)]
    assert {result.label for result in alone} == {"a", "b", None}
    assert rules.classify("明日", now="2024-04-01").slots[0].value == "2024-04-02"


@pytest.fixture
def spare_core(monkeypatch):
    monkeypatch.setattr(read_ahead, "has_spare_core", lambda: True)
    yield
    assert not [thread for thread in threading.enumerate() if "mecab" in thread.name]


def test_a_second_core_changes_no_answer(spare_core):
    rules, lines = ruledsl.Rules.from_text(WORDS), [*ODD[:-1], *MANY, ("A", "予約"), ODD[-1]]
    ours, serial = rules.classify_many(lines), rules.results(as_turns(lines))
    assert [(r.rule, r.features) for r in ours] == [(r.rule, r.features) for r in serial]


def test_a_second_core_names_each_bad_row(spare_core):
    with pytest.raises(UtteranceError) as raised:
        ruledsl.load("fig2").classify_many([*MANY, "\ud800", *MANY, "あ" * 16_001])
    assert list(raised.value.faults) == [5000, 10_001]


def test_an_interrupt_ends_the_thread(spare_core, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(matcher, "encode", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ruledsl.load("fig2").classify_many(MANY)


def test_workers_take_no_second_core(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    is_main = threading.current_thread() is threading.main_thread()
    assert read_ahead.has_spare_core() == is_main
    with ThreadPoolExecutor(1) as pool:
        assert not pool.submit(read_ahead.has_spare_core).result()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert not read_ahead.has_spare_core()


def test_few_stretches_in_too_many_ways_are_refused(monkeypatch):
    monkeypatch.setattr(scanner, "MAX_SPANS", 1 << 16)
    rules = ruledsl.Rules.from_text("(use words)((((many (many 名詞)))) a)")
    assert rules.classify("犬猫" * 15).label == "a"
    with pytest.raises(UtteranceError, match="too many ways"):
        rules.classify("犬 猫 " * 60)
