"""The shipped segmentation files as a whole, and the default on dialogues of everyday kinds."""

from pathlib import Path

import pytest

import ruledsl
from ruledsl.ir.sources import shipped_files

EXAMPLES = Path(__file__).parents[2] / "examples"
SEGMENTERS = [name for name in shipped_files() if "境界" in ruledsl.load(name).labels]
SO_FAR = ["エアコンが動かないのですが。", "電池を替えてみてください。"]


@pytest.mark.parametrize("name", SEGMENTERS)
def test_each_file_is_clean_and_tests_every_rule(name):
    assert ruledsl.check(name) == []
    report = ruledsl.run_tests(name)
    assert report.passed
    assert not report.untested


def test_the_default_beats_every_other_file_and_baseline(dialogues):
    systems = ruledsl.evaluate(dialogues, segments=True).systems
    assert max(systems, key=lambda system: system.scores.f1 or 0).name == "topics"


def test_the_default_answers_at_once_and_names_no_speaker():
    rules = ruledsl.load("topics")
    assert rules.lookahead == 0
    assert not rules.speakers


def test_the_plain_examples_are_the_labelled_ones(dialogues):
    plain = ruledsl.read_dataset(EXAMPLES / "dialogues.txt")
    assert (plain.turns, plain.starts) == (dialogues.turns, dialogues.starts)


@pytest.mark.parametrize(
    "text",
    [
        "ところで、保証はいつまでですか？",
        "それから、リモコンをもう一台買いたいです。",
        "あと、支払い方法を変更したいんですけど",
        "話変わるけど、週末ひま？",
        "別件ですが、請求書が届いていません。",
        "ありがとうございます。洗濯機についても聞きたいのですが。",
        "もう一点、配送の日時を教えてください。",
    ],
)
def test_the_default_sees_a_new_topic(text):
    assert ruledsl.load("topics").segment([*SO_FAR, text])[-1].boundary


@pytest.mark.parametrize(
    "text",
    [
        "替えましたが、動きません。",
        "電池は単三ですか？",
        "あ、そうなんですね",
        "それはもう試しました。",
        "あとで試してみます。",
        "あと五分ほど待ってください。",
        "また動かなくなりました。",
        "まず電池を買ってきます。",
        "もう一つの電池も替えますか？",
        "はい、分かりました。またよろしくお願いします。",
        "動きました。ありがとうございました。",
    ],
)
def test_the_default_sees_the_topic_go_on(text):
    assert not ruledsl.load("topics").segment([*SO_FAR, text])[-1].boundary


@pytest.mark.parametrize("text", ["でも高いです", "ですから休みます", "窓口で払います"])
def test_words_that_begin_as_markers_do_are_none(text):
    assert not ruledsl.load("untagged-markers").segment(["はい", text])[-1].boundary
