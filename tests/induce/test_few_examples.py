"""A log, a teacher and a fallback."""

import os
from importlib.util import find_spec

import numpy as np
import pytest

import ruledsl
from ruledsl.core.diagnostics import RuledslError
from ruledsl.induce import learn as learning
from ruledsl.induce.estimator import RuleClassifier
from ruledsl.induce.guessing import extension
from ruledsl.induce.linear import meanings
from ruledsl.induce.methods import METHODS
from tests.cli import support

EXAMPLES = {
    "天気": ["天気を教えて", "天気はどうですか", "明日の天気"],
    "音楽": ["音楽を流して", "音楽が聴きたいです", "静かな音楽"],
    "照明": ["照明を消して", "照明が暗いです", "部屋の照明"],
}
ROWS = [{"text": text, "label": label} for label in EXAMPLES for text in EXAMPLES[label]]
NEW_WORDS = {"天気": "気温", "音楽": "ジャズ", "照明": "ランプ"}
FRAMES = ["{}と{}", "{}の{}は", "{}や{}を", "{}も{}も", "{}で{}だ", "{}か{}ね"]
LOG = [frame.format(*pair) for pair in NEW_WORDS.items() for frame in FRAMES] + [
    word + ending for word in NEW_WORDS.values() for ending in ("は", "を", "だよ")
]
both_methods = pytest.mark.parametrize("method", ["list", "maxent"])


def labels(learned, texts):
    return [result.label for result in learned.rules.classify_many(list(texts))]


@pytest.fixture
def teacher(monkeypatch):
    """It knows only which of the new words goes with which old one."""

    def embed(texts, model, progress):
        found = [[old in text or new in text for old, new in NEW_WORDS.items()] for text in texts]
        return np.hstack([found, np.eye(len(texts)) / 5], dtype=np.float32)

    monkeypatch.setattr(learning, "require_model", lambda model: model)
    monkeypatch.setattr(meanings, "common_words", lambda language: [*NEW_WORDS.values(), "鉛筆"])
    for module in (extension, meanings):
        monkeypatch.setattr(module, "embed", embed)
    return "stand-in"


@pytest.mark.parametrize("method", ["list", "maxent", "c45"])
def test_a_log_teaches_words_but_is_neither_quoted_nor_scored(method, tmp_path):
    learned = ruledsl.learn(ROWS, method=method, use="words", unlabelled=LOG)
    if method != "c45":  # a tree needs no word for its last label
        assert labels(learned, NEW_WORDS.values()) == list(NEW_WORDS)
    assert learned.score.examples == len(ROWS)
    assert "guessed" in learned.text
    quoted = {turn.text for rule in learned.tree.rules for t in rule.tests for turn in t.turns}
    assert quoted <= {row["text"] for row in ROWS}
    learned.save(tmp_path / "my.rules")
    assert ruledsl.check(tmp_path / "my.rules") == []
    assert ruledsl.run_tests(tmp_path / "my.rules").passed


@both_methods
def test_a_label_s_name_helps_to_guess_the_log(method):
    rows = [{"text": "傘は要るかな", "label": "天気"}, {"text": "何か流してよ", "label": "音楽"}]
    log = [frame.format(word, word) for word in ("天気", "音楽") for frame in FRAMES]
    learned = ruledsl.learn(rows, method=method, unlabelled=log)
    assert labels(learned, ["天気", "音楽"]) == ["天気", "音楽"]


def test_a_log_s_own_labels_are_not_read():
    misleading = [{"text": text, "label": "天気"} for text in LOG]
    first, second = (ruledsl.learn(ROWS, unlabelled=log).text for log in (LOG, misleading))
    assert first == second


def test_a_log_s_private_data_stays_out():
    log = [f"{frame.format('天気', '山田')}090-1234-5678" for frame in FRAMES]
    text = ruledsl.learn(ROWS, method="maxent", unlabelled=log).text
    assert "山田" not in text and "5678" not in text


@pytest.mark.parametrize("log", [[""], ["天気を教えて"], ["。"]])
def test_a_log_with_nothing_new_does_no_harm(log):
    assert ruledsl.learn(ROWS, unlabelled=log).score.right == len(ROWS)


@both_methods
@pytest.mark.parametrize("with_log", [True, False])
def test_a_teacher_s_knowledge_ends_up_in_the_rules(method, with_log, teacher):
    log = [word + end for word in NEW_WORDS.values() for end in "はをもね"] if with_log else None
    learned = ruledsl.learn(ROWS, method=method, teacher=teacher, unlabelled=log)
    assert labels(learned, NEW_WORDS.values()) == list(NEW_WORDS)
    assert with_log or "The teacher suggested these words." in learned.text
    assert "鉛筆" not in learned.text


@pytest.mark.parametrize(
    ("examples", "word", "typed"),
    [
        ({"晴れですか": "天気", "歌を流して": "音楽"}, "雨", "雨かな"),
        ({"is it sunny": "weather", "play a song": "music"}, "storm", "storms tonight"),
    ],
)
@both_methods
def test_suggestions_are_common_words_of_the_examples_language(
    examples, word, typed, method, monkeypatch, tmp_path
):
    def embed(texts, model, progress):
        kinds = (word, "晴れ", "sunny"), ("歌", "song")
        return np.array([[text in kind for kind in kinds] for text in texts], np.float32)

    monkeypatch.setattr(learning, "require_model", lambda model: model)
    monkeypatch.setattr(meanings, "embed", embed)
    rows = [{"text": text, "label": label} for text, label in examples.items()] * 3
    learned = ruledsl.learn(rows, method=method, teacher="stand-in", fallback="other")
    assert labels(learned, [typed]) == [rows[0]["label"]]
    learned.save(tmp_path / "my.rules")
    assert ruledsl.check(tmp_path / "my.rules") == []


def test_suggestions_are_marked_in_an_extended_file(teacher, tmp_path):
    (mine := tmp_path / "mine.rules").write_text("(use words)\n(((文末)) その他)\n", "utf-8")
    learned = ruledsl.learn(ROWS * 4, teacher=teacher, extend=mine)
    assert labels(learned, NEW_WORDS.values()) == list(NEW_WORDS)
    assert "The teacher suggested these words." in learned.text


@both_methods
def test_suggestions_keep_to_the_limit_on_rules(method, teacher):
    assert len(ruledsl.learn(ROWS, method=method, teacher=teacher, max_rules=4).tree.rules) == 4


@pytest.mark.parametrize("options", [{"method": "c45"}, {"use": "paper"}])
def test_a_teacher_that_cannot_help_is_pointed_out(options, teacher):
    learned = ruledsl.learn(ROWS, teacher=teacher, **options)
    assert "unused-teacher" in [warning.code for warning in learned.warnings]


@pytest.mark.skipif(
    not (os.environ.get("RULEDSL_TEST_TEACHER") and find_spec("sentence_transformers")),
    reason="downloads a model: set RULEDSL_TEST_TEACHER=1 and install the extra `teacher`",
)
@pytest.mark.parametrize(
    "log", [None, ["傘は要りますか", "雨は降りますか", "雨かな", "歌をかけて", "歌がいい"]]
)
def test_the_real_teacher(log):
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    learned = ruledsl.learn(ROWS, method="maxent", teacher=model, unlabelled=log)
    expected = {"雨": "天気", "歌": "音楽"} if log else {"天候": "天気"}
    assert labels(learned, expected) == list(expected.values())
    assert all(f'"{word}"' in learned.text for word in expected)
    assert "MiniLM" not in learned.text


@both_methods
def test_text_that_is_like_no_example_gets_the_fallback(method):
    learned = ruledsl.learn(ROWS, method=method, fallback="その他")
    assert labels(learned, ["火事です", "", "hello"]) == ["その他"] * 3
    assert labels(learned, ["天気を知りたい", "音楽を流そう", "照明を消す"]) == list(EXAMPLES)
    assert learned.default_label == "その他"


@both_methods
def test_a_particle_that_only_one_label_has_does_not_beat_the_fallback(method):
    orders = [f"{dish}をください" for dish in ("ピザ", "サラダ", "コーラ", "パスタ", "スープ")]
    delays = [f"{what}が遅いです" for what in ("配達", "到着", "返事", "対応", "発送")]
    rows = [{"text": text, "label": "注文"} for text in orders]
    rows += [{"text": text, "label": "遅延"} for text in delays]
    learned = ruledsl.learn(rows, method=method, fallback="その他")
    assert labels(learned, ["窓を開けて", "頭が痛い"]) == ["その他"] * 2
    assert labels(learned, ["ピザをください", "配達が遅い"]) == ["注文", "遅延"]


def test_a_particle_does_not_stand_in_for_many_rare_words():
    delays = ["ピザが来ない", "到着が遅れた", "連絡がまだ", "時間が過ぎた", "車が止まった"]
    orders = ["コーラを追加", "サラダを頼む", "注文を願う", "パスタを二皿", "大盛りを希望"]
    rows = [{"text": text, "label": "遅延"} for text in delays]
    rows += [{"text": text, "label": "注文"} for text in orders]
    assert labels(ruledsl.learn(rows, fallback="その他"), ["薬が", "窓を"]) == ["その他"] * 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("options", [{}, {"max_rules": 1}, {"max_rules": 2}])
@pytest.mark.parametrize("fallback", ["その他", "照明"])
def test_every_method_has_a_fallback(method, options, fallback):
    learned = ruledsl.learn(ROWS, method=method, fallback=fallback, **options)
    assert learned.default_label == fallback
    assert labels(learned, [""]) == [fallback]


def test_one_label_and_a_fallback():
    learned = ruledsl.learn(ROWS[:3], fallback="その他")
    assert labels(learned, ["天気は", "火事です"]) == ["天気", "その他"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (ROWS, {"fallback": " "}, "needs a label"),
        (ROWS, {"fallback": "x", "segments": True}, "is for labels"),
        (ROWS, {"unlabelled": ["は" * 20_000]}, "<data>:1"),
        ([{"features": ["何", "文末"], "label": "a"}], {"unlabelled": LOG}, "need text"),
    ],
)
def test_clear_errors(data, options, message):
    with pytest.raises(RuledslError, match=message):
        ruledsl.learn(data, **options)


def test_too_little_data_is_pointed_out(helpdesk):
    assert [warning.code for warning in ruledsl.learn(ROWS).warnings] == ["too-few-examples"]
    assert ruledsl.learn(helpdesk, method="paper").warnings == []


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{row['text']},{row['label']}" for row in ROWS]
    (tmp_path / "few.csv").write_text("\n".join(["言葉,label", *lines]), "utf-8")
    (tmp_path / "log.txt").write_text("\n".join(LOG), "utf-8")
    data = ["few.csv", "--text-column", "言葉"]
    said = support.ruledsl("induce", *data, "-o", "plain.rules").stderr
    assert f"will get the label {ruledsl.load('plain.rules').classify('').label};" in said
    assert "too-few-examples" in said

    options = ["--unlabelled", "log.txt", "--fallback", "その他"]
    assert support.ruledsl("induce", *data, "-o", "my.rules", *options).exit_code == 0
    rules = ruledsl.load("my.rules")
    assert [rules.classify(text).label for text in ("ジャズ", "火事")] == ["音楽", "その他"]
    scored = support.ruledsl("eval", *data, "--method", "list", "--folds", "3", *options)
    assert scored.exit_code == 0, scored.stderr


def test_the_estimator():
    texts, numbers = [row["text"] for row in ROWS], np.repeat([1, 2, 3], 3)
    model = RuleClassifier("maxent", fallback=-1, unlabelled=LOG).fit(texts, numbers)
    assert model.classes_.tolist() == [-1, 1, 2, 3]
    assert model.predict(["ジャズ", "火事"]).tolist() == [2, -1]
    assert model.predict_proba(["火事"]).argmax() == 0
    with pytest.raises(ValueError, match="labels' type"):
        RuleClassifier(fallback="other").fit(texts, numbers)
