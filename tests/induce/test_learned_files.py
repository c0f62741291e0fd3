"""What every learned file promises, whatever the method."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest

import ruledsl
from ruledsl.analysis.lint.checking import check
from ruledsl.analysis.testing import run_tests
from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.datasets import as_dataset, read_dataset
from ruledsl.induce.finishing.finish import finish
from ruledsl.induce.finishing.tally import UNSEEN
from ruledsl.induce.learn import learn
from ruledsl.induce.methods import METHODS
from ruledsl.induce.task import Task
from ruledsl.syntax.parser import parse
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import Use

every_method = pytest.mark.parametrize("method", METHODS)


def rows(*pairs):
    return [{"text": text, "label": label} for text, label in pairs]


def keeps_promises(learned, data, folder, segments=False):
    path = folder / "learned.rules"
    learned.save(path, force=True)
    text = path.read_text("utf-8")
    tree = parse(text, "learned.rules")
    assert format_file(tree) == text
    assert check(path) == []
    assert run_tests(path).passed

    task = Task(as_dataset(data), segments)
    rules = ruledsl.load(path)
    results = rules.results(task.dataset.turns, task.starts)
    outcomes = Counter((results[r].rule, results[r].label == y) for r, y in task.answers.items())
    assert learned.score.right == sum(count for (_, right), count in outcomes.items() if right)
    if not rules.weighted:
        for rule in tree.rules:
            counts = f" {outcomes[rule.name, True]} right, {outcomes[rule.name, False]} wrong"
            assert rule.comments[-1] == counts
    said = {(turn.text, turn.features) for turn in task.dataset.turns}
    # Only a rule whose examples are all private, or that has none, goes without a test.
    untested = sum(not (rule.tests or UNSEEN in rule.comments) for rule in tree.rules[:-1])
    assert untested <= len(tree.rules) / 5 * task.private.rows.any()
    quoted = (turn for rule in tree.rules for test in rule.tests for turn in test.turns)
    assert all((turn.text, turn.features) in said for turn in quoted)


@every_method
def test_labels(method, helpdesk, tmp_path):
    learned = learn(helpdesk, method=method)
    keeps_promises(learned, helpdesk, tmp_path)
    assert learned.score.right > 0.7 * learned.score.examples


@every_method
def test_segments(method, support_dialogues, tmp_path):
    learned = learn(support_dialogues, method=method, segments=True)
    keeps_promises(learned, support_dialogues, tmp_path, segments=True)


@every_method
@pytest.mark.parametrize("limit", [1, 12])
def test_max_rules(method, limit, helpdesk, tmp_path):
    learned = learn(helpdesk, method=method, max_rules=limit)
    keeps_promises(learned, helpdesk, tmp_path)
    assert len(learned.tree.rules) <= limit
    assert learned.score.right >= (77 if limit == 1 else 220)


AWKWARD = ["a b", "(x)", 'say "hi"', "a;b", "007", "x:", "改\n行", "文末", "or", "\\", "（全角）"]
ODD_DATA = {
    "contradictory": rows(*[("何ですか", "a"), ("何ですか", "b")] * 3),
    "one label": rows(("何ですか", "a"), ("はい", "a")),
    "one row": rows(("何ですか", "a")),
    "a label seen once": rows(*[("何ですか", "a"), ("いいですね", "b")] * 4, ("消したい", "c")),
    "empty text": rows(*[("", "a"), ("。。。", "a"), ("何ですか", "b")] * 3),
    "only empty text": rows(("", "a"), ("", "b"), ("", "b")),
    "unlabelled rows": rows(*[("何ですか", "a"), ("はい", None), ("消したい", "b")] * 3),
    "awkward": rows(*[(f'{label} ")( \\ ;\n何{label}', label) for label in AWKWARD] * 3),
    "features": [
        {"features": ["何", "疑問助詞", "文末"], "label": "a"},
        {"features": ["OK述語", "文末"], "label": "b"},
    ]
    * 4,
    "features and text": [
        {"features": ["何", "文末"], "label": "a"},
        {"text": "いいですね", "label": "b"},
    ]
    * 4,
}


@every_method
@pytest.mark.parametrize("data", ODD_DATA.values(), ids=ODD_DATA)
def test_odd_data(method, data, tmp_path):
    learned = learn(data, method=method)
    keeps_promises(learned, data, tmp_path)
    labels = Counter(row["label"] for row in data if row["label"])
    assert set(learned.rules.labels) <= set(labels)
    assert learned.score.right >= max(labels.values())


@pytest.mark.parametrize("method", ["list", "c45", "maxent"])
def test_any_label_survives(method):
    learned = learn(ODD_DATA["awkward"], method=method, use="words")
    assert set(learned.rules.labels) == set(AWKWARD)


def test_the_same_data_gives_the_same_file_in_any_process(helpdesk, tmp_path):
    data = tmp_path / "part.csv"
    data.write_bytes(b"".join(helpdesk.read_bytes().splitlines(keepends=True)[:120]))
    code = (
        "import sys; from ruledsl.induce.learn import learn\n"
        f"for method in {METHODS}: print(ascii(learn(sys.argv[1], method=method).text))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code, data], env=environment)
    expected = [ascii(learn(data, method=method).text) for method in METHODS]
    assert printed.decode().splitlines() == expected


def test_without_examples_no_utterance_is_quoted(helpdesk):
    text = learn(helpdesk, method="paper", examples=False).text
    assert "(test" not in text
    assert not any(turn.text in text for turn in read_dataset(helpdesk).turns)


def finished(draft, data, **options):
    task = Task(as_dataset(data), uses=(Use("words"),), **options)
    tree, _ = finish(parse(draft, "draft"), task, method="list", examples=True)
    return tree


def test_dead_rules_and_their_classes_go_and_a_catch_all_comes():
    draft = """(class 犬類 "犬") (class 猫類 "猫") (class 動物 猫類)
        (((犬類)) a) ((("犬" "だ")) b) (((動物)) c)"""
    tree = finished(draft, rows(("犬だ", "a"), ("鳥", "z"), ("魚", "z")))
    expected = """(use words) (class 犬類 "犬")
        a-1: (((犬類)) a (test "犬だ")) z-1: (((文末)) z (test "鳥"))"""
    assert tree == parse(expected, "expected")


def test_rules_that_cover_everything_end_in_a_catch_all_that_can_fire():
    tree = finished('((("犬")) a) (((文末)) b (not ("犬")))', rows(("犬", "a"), ("鳥", "b")))
    assert [(rule.label, rule.condition.clauses) for rule in tree.rules] == [("a", ()), ("b", ())]


def test_a_test_has_only_the_context_that_its_rule_needs():
    texts = ["まず", "犬です", "ええ", "ええと", "それで", "はい", "おわり"]
    data = [{"text": text, "label": "x", "dialogue": 1, "speaker": "A"} for text in texts]
    draft = '((("はい")) x (earlier ("犬"))) ((("まず")) x (next ("犬"))) ((("ええ")) x)'
    tests = [rule.tests[0] for rule in finished(draft, data).rules[:3]]
    quoted = [([turn.text for turn in test.turns], test.subject) for test in tests]
    assert quoted == [(["犬です", "はい"], 1), (["まず", "犬です"], 0), (["ええ"], 0)]


def test_trimming_drops_the_rule_that_is_missed_least():
    data = rows(*[("犬", "a")] * 3, *[("猫", "z")] * 5, *[("鳥", "b")] * 2, ("魚", "z"))
    tree = finished('((("犬")) a) ((("猫")) z) ((("鳥")) b) (((文末)) z)', data, max_rules=3)
    assert [rule.label for rule in tree.rules] == ["a", "b", "z"]


@pytest.mark.parametrize("method", ["list", "paper"])
def test_a_user_s_file_is_found_from_wherever_the_result_is_saved(method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out dir").mkdir()
    (tmp_path / "shop.rules").write_text('(word 返金語 "返金" "払い戻し")', "utf-8")
    data = rows(*[("返金です", "a"), ("払い戻しです", "a"), ("予約です", "b")] * 3)
    learned = learn(data, method=method, use="shop")
    keeps_promises(learned, data, tmp_path / "out dir")
    assert ruledsl.load("out dir/learned.rules").classify("払い戻しです").label == "a"
    with pytest.raises(RuledslError, match="cannot replace the file that it uses"):
        learned.save("shop.rules", force=True)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "no rows"),
        (rows(("はい", None)), {}, "empty in every row"),
        ([{"text": "はい"}], {}, "label"),
        (rows(("はい", "a")), {"segments": True}, "boundary"),
        ([{"text": "はい", "boundary": True}], {"segments": True}, "after a dialogue's first"),
        (rows(("はい", "a")), {"method": "c4.5"}, "did you mean c45"),
        (rows(("はい", "a")), {"unigrams": True}, "--method paper"),
        (rows(("はい", "a")), {"max_rules": 0}, "at least 1"),
        (rows(("はい", "a")), {"use": "nowhere"}, "nowhere"),
        ([*rows(("はい", "a")), {"features": ["謎", "文末"], "label": "b"}], {}, "<data>:2"),
    ],
)
def test_clear_errors(data, options, message):
    with pytest.raises(RuledslError, match=re.escape(message)):
        learn(data, **options)
