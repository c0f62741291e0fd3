"""--extend."""

import json
from itertools import product

import pytest
from click.testing import CliRunner

import ruledsl
from ruledsl.cli.main import cli
from ruledsl.corpus.datasets import as_dataset
from ruledsl.induce.estimator import RuleClassifier
from ruledsl.induce.extending.afresh import without_learned_classes
from ruledsl.induce.extending.original import Addition, Original
from ruledsl.induce.extending.safeguards import Safeguards
from ruledsl.induce.task import Task
from ruledsl.syntax.parser import parse
from tests.induce.test_few_examples import LOG, NEW_WORDS, ROWS, teacher  # noqa: F401

MINE = """\
; My rules.
(use words)

; Bookings come first.
book:   ((("予約")) 予約 (test "予約したい"))  ; spaced as I like
((("料金")) 料金) (((文末)) その他)
(test "こんにちは" その他)"""
WEIGHTED = """\
(use words)
bias: (((文末)) (weights その他 1))
book: ((("予約")) (weights 予約 2) (test "予約したい"))
(test "こんにちは" その他)
"""
TEXTS = {
    "予約": ["予約したいです", "予約をお願いします"],
    "取消": ["予約をキャンセルしたい", "予約のキャンセルです"],
    "駐車": ["駐車場はありますか", "駐車場を使いたい"],
}


def rows(times=1):
    openings = ["", "あの、", "すみません、", "えっと、"] * times
    return [
        {"text": opening + text, "label": label}
        for label, texts in TEXTS.items()
        for text, opening in product(texts, openings)
    ]


def extended(folder, text, data, **options):
    """Also checks what always holds: the user's lines stay, and all tests pass."""
    (path := folder / "mine.rules").write_bytes(text.encode())
    result = ruledsl.learn(data, extend=path, **options)
    result.save(output := folder / "more.rules", force=True)
    lines = iter(output.read_bytes().decode().splitlines())
    assert all(line in lines for line in text.splitlines())
    assert ruledsl.run_tests(output).passed
    return result


@pytest.mark.parametrize(("text", "times"), [*product([MINE, WEIGHTED], [1, 3])])
def test_additions_fix_the_errors_and_say_so(tmp_path, text, times):
    result = extended(tmp_path, text, rows(times))
    assert (result.before.right, result.score.right) == (8 * times, 24 * times)
    assert result.text.count("; Added: ") == len(result.added) > 0
    assert f"fixes {8 * times}, breaks 0" in result.text
    assert result.rules.classify("明日の予約をキャンセルしたい").label == "取消"
    assert ruledsl.check(tmp_path / "more.rules") == []


def test_comments_stay_with_their_rules_and_line_ends_stay(tmp_path):
    text = extended(tmp_path, MINE.replace("\n", "\r\n"), rows()).text
    assert "; Bookings come first.\r\nbook:" in text
    assert text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize("text", [MINE, WEIGHTED])
def test_a_test_outranks_the_data(tmp_path, text):
    text += '\n(test "予約をキャンセルしたい？" 予約)\n'
    rules = extended(tmp_path, text, rows()).rules
    assert rules.classify("あの、予約をキャンセルしたい").label == "取消"


def test_a_test_that_failed_before_is_no_obstacle(tmp_path):
    (path := tmp_path / "mine.rules").write_text(MINE + '\n(test "駐車場" 無理)', "utf-8")
    assert ruledsl.learn(rows(), extend=path).score.right == 24


@pytest.mark.parametrize("text", [MINE, WEIGHTED])
def test_a_file_with_no_errors_is_left_alone(tmp_path, text):
    assert extended(tmp_path, text, rows()[:8]).text == text


@pytest.mark.parametrize("text", [MINE, WEIGHTED])
def test_one_correction_changes_little_else(tmp_path, text):
    rules = extended(tmp_path, text, [{"text": "予約をキャンセルしたい", "label": "取消"}]).rules
    labels = [
        rules.classify(t).label for t in ("予約をキャンセルしたい", "予約をしたい", "本を読む")
    ]
    assert labels == ["取消", "予約", "その他"]


def test_corrections_take_the_words_that_tell_and_not_shared_grammar(tmp_path):
    data = [
        {"text": text, "label": "取消"} for text in ("予約をキャンセルしたい", "予約を取り消したい")
    ]
    rules = extended(tmp_path, MINE, data).rules
    assert [rules.classify(t).label for t in ("予約をしたい", "予約を取り消したい")] == [
        "予約",
        "取消",
    ]


def test_a_correction_does_not_repeat_a_word_of_its_rule(tmp_path):
    text = extended(tmp_path, WEIGHTED, [{"text": "予約をキャンセル", "label": "取消"}]).text
    assert '(also ("キャンセル"))' in text and '(also ("予約"))' not in text


def test_additions_from_few_examples_come_with_a_warning(tmp_path):
    def codes(data, **options):
        return [each.code for each in extended(tmp_path, MINE, data, **options).warnings]

    tagged = [{"text": row["text"], "tags": [row["label"]]} for row in rows()]
    assert codes(rows()) == codes(tagged, tags=True) == ["too-few-examples"]
    assert codes(rows(3)) == codes(rows()[:8]) == []  # enough examples, and no additions


@pytest.mark.parametrize("text", [MINE, WEIGHTED, "(include base)\n"])
def test_the_result_knows_the_label_of_unknown_text(tmp_path, text):
    (tmp_path / "base.rules").write_text(MINE, "utf-8")
    assert extended(tmp_path, text, rows()).default_label == "その他"
    assert extended(tmp_path, text, rows(), fallback="不明").default_label == "不明"


@pytest.mark.parametrize(
    ("more", "used"), [("", "words"), ('(class 車類 "車")', "mine"), ("(include base)", "mine")]
)
def test_the_file_is_parsed_again_only_for_what_it_defines(tmp_path, more, used):
    (tmp_path / "base.rules").write_text('(use words) (class 車類 "車")', "utf-8")
    (path := tmp_path / "mine.rules").write_text(WEIGHTED + more, "utf-8")
    task = Original(path).task(Task(as_dataset(rows())))
    assert [each.name for each in task.uses] == [used]
    assert ("車類" in task.linked.definitions) == bool(more)


def test_loaded_rules_are_refused_with_the_reason():
    with pytest.raises(TypeError, match="give its path"):
        ruledsl.learn(rows(), extend=ruledsl.load("fig2"))


def test_additions_go_above_an_included_rule(tmp_path):
    (tmp_path / "base.rules").write_text(MINE, "utf-8")
    result = extended(tmp_path, "(include base)\n", rows())
    assert result.score.right == 24
    (tmp_path / "elsewhere").mkdir()
    with pytest.raises(ruledsl.RuledslError, match="same files"):
        result.save(tmp_path / "elsewhere" / "more.rules")
    with pytest.raises(ruledsl.RuledslError, match="same files"):
        result.save(tmp_path / "base.rules", force=True)


def test_rules_that_read_a_column_are_judged_with_it(tmp_path):
    text = '(use words)\n((("はい")) 取消 (field "state" "ask"))\n(((文末)) その他)\n'
    result = extended(tmp_path, text, [{"text": "はい", "state": "ask", "label": "取消"}])
    assert (result.before.right, result.added) == (1, ())


def test_additions_quote_no_private_data(tmp_path):
    data = [{"text": f"佐藤です、電話は090-1234-567{n}です", "label": "連絡"} for n in range(3)]
    result = extended(tmp_path, MINE, data)
    assert result.score.right == 3
    assert "佐藤" not in result.text
    assert "1234" not in result.text


def test_tags_and_slots_are_added_below_the_users(tmp_path):
    text = '(use words)\n(tag 車 "駐車場" (test "駐車場は"))\n(slot 日 "元日" (test "元日"))\n'
    data = [
        {
            "text": f"{n}月3日に{word}を",
            "tags": ["車"],
            "slots": [{"name": "日", "start": 0, "end": 4}],
        }
        for n, word in product(range(1, 5), ["駐車場", "レンタカー"])
    ]
    data += [{"text": f"{n}月3日に", "tags": [], "slots": data[0]["slots"]} for n in range(1, 5)]
    result = extended(tmp_path, text, data, tags=True, slots=True)
    found = result.rules.classify("12月1日にレンタカーを")
    assert (list(found.tags), [slot.value for slot in found.slots]) == (["車"], ["XXXX-12-01"])
    assert "; Added: fixes 4, breaks 0" in result.text


def test_a_shipped_segmenter_can_be_extended(support_dialogues, tmp_path):
    result = ruledsl.learn(support_dialogues, segments=True, extend="topics")
    result.save(tmp_path / "more.rules")
    assert ruledsl.run_tests(tmp_path / "more.rules").passed
    assert result.score.right >= result.before.right


def test_the_method_must_fit_the_file(tmp_path):
    with pytest.raises(ruledsl.RuledslError, match="cannot extend a first-match file"):
        extended(tmp_path, MINE, rows(), method="maxent")


def test_the_command_eval_and_the_estimator_extend(tmp_path):
    mine, data = tmp_path / "mine.rules", tmp_path / "data.jsonl"
    mine.write_text(MINE, "utf-8")
    data.write_text("".join(json.dumps(row) + "\n" for row in rows()), "utf-8")
    arguments = ["induce", str(data), "--extend", str(mine), "-o", str(mine)]
    assert CliRunner().invoke(cli, arguments).exit_code == 1
    assert mine.read_text("utf-8") == MINE

    scores = ruledsl.evaluate(rows(), methods="list", folds=2, extend=mine).table()
    assert scores[0]["accuracy"] > 0.8
    model = RuleClassifier(extend=mine).fit(*zip(*(row.values() for row in rows()), strict=True))
    assert model.predict(["料金を教えて", "駐車場はありますか"]).tolist() == ["料金", "駐車"]

    output = CliRunner().invoke(cli, [*arguments, "--force"]).output
    for said in ("too-few-examples", f"Wrote {mine}", "was right on 8 of 24", "the label その他"):
        assert said in output


NEGATIVE = """\
(use words)
bias: (((文末)) (weights その他 -5 予約 -6))
book: ((("予約")) (weights 予約 2))
(test "こんにちは" その他)
"""


def test_the_estimator_takes_its_method_from_the_file(tmp_path):
    (mine := tmp_path / "mine.rules").write_text(NEGATIVE, "utf-8")
    model = RuleClassifier(extend=mine).fit(*zip(*(row.values() for row in rows()), strict=True))
    assert model.learned_.rules.weighted


@pytest.mark.parametrize("times", [1, 3])
def test_a_new_label_does_not_win_because_the_users_scores_are_negative(tmp_path, times):
    result = extended(tmp_path, NEGATIVE, rows(times))
    assert (result.before.right, result.score.right) == (8 * times, 24 * times)
    assert result.rules.classify("こんにちは").label == "その他"


def test_exceptions_for_tests_share_one_class(tmp_path):
    text = MINE + '\n(test "予約のキャンセルは？" 予約)\n(test "駐車場は？" その他)\n'
    result = extended(tmp_path, text, rows(3))
    assert '(class tested "予約のキャンセルは？" "駐車場は？")' in result.text
    assert result.text.count("(not (only tested))") >= 2
    assert result.score.right == 72


def test_a_test_too_long_to_quote_still_passes(tmp_path):
    extended(tmp_path, MINE + f'\n(test "駐車場は{"あります" * 130}" その他)\n', rows())


@pytest.mark.parametrize("text", [MINE, WEIGHTED])
def test_a_fallback_gets_unknown_text_that_no_test_holds(tmp_path, text):
    rules = extended(tmp_path, text, rows(3), fallback="不明").rules
    texts = ("宇宙の果て", "こんにちは", "駐車場はありますか", "予約したいです")
    assert [rules.classify(each).label for each in texts] == ["不明", "その他", "駐車", "予約"]


def test_a_fallback_that_is_the_catch_all_already_adds_no_rule(tmp_path):
    result = extended(tmp_path, MINE, rows(3), fallback="その他")
    assert result.rules.classify("宇宙の果て").label == "その他"
    assert not [name for name in result.added if "その他" in name]


@pytest.mark.parametrize("source", ["unlabelled", "teacher"])
def test_additions_learn_words_from_a_log_or_a_teacher(tmp_path, source, request):
    option = LOG if source == "unlabelled" else request.getfixturevalue("teacher")
    result = extended(tmp_path, MINE, ROWS, **{source: option})
    assert {label: result.rules.classify(word).label for label, word in NEW_WORDS.items()} == {
        label: label for label in NEW_WORDS
    }
    assert result.score == (9, 9)


def test_a_few_examples_leave_other_text_to_the_catch_all(tmp_path):
    rules = extended(tmp_path, MINE, ROWS).rules
    others = ["よろしくお願いします", "担当者と話したい", "解約します", "元気ですか"]
    assert {result.label for result in rules.classify_many(others)} == {"その他"}


def test_a_weighted_file_is_extended_with_a_log(tmp_path):
    data = [row | {"text": row["text"] + "。" * n} for row in ROWS for n in range(7)]
    with_log, without = (extended(tmp_path, WEIGHTED, data, unlabelled=log) for log in (LOG, None))
    assert with_log.score == (63, 63)
    assert with_log.text != without.text


def test_eval_learns_from_a_log(tmp_path):
    data = [*ROWS, *({"text": word, "label": label} for label, word in NEW_WORDS.items())]
    scores = [
        ruledsl.evaluate(data, methods="maxent", folds=3, **options).table()[0]["accuracy"]
        for options in ({}, {"unlabelled": LOG})
    ]
    assert scores[0] < scores[1]


def test_shadowing_is_mended_where_the_labels_agree(tmp_path):
    (path := tmp_path / "mine.rules").write_text(MINE.replace(") (((文末", ")\n(((文末"), "utf-8")
    hiding, kept, hidden = parse(
        'a: ((("料金")) 料金)\nb: ((("駐車場")) 駐車)\nc: ((("駐車場")("無料")) 料金)'
    ).rules
    additions = [Addition(0, hiding), Addition(0, kept), Addition(2, hidden)]
    assert Safeguards(Original(path)).unshadowed(additions) == [(0, kept), (2, hiding)]


def test_a_rule_that_the_data_overrules_everywhere_is_pointed_out(tmp_path):
    text = '(use words)\nwrong: ((("朝食")) 予約)\n(((文末)) その他)\n'
    data = [{"text": "朝食", "label": "食事"}, {"text": "こんにちは", "label": "その他"}] * 3
    _, warning = extended(tmp_path, text, data).warnings
    assert warning.message.startswith("`wrong` can never fire")


def test_the_classes_of_a_learned_file_are_neither_offered_nor_redefined(tmp_path):
    text = (
        '; Learned by `ruledsl induce`.\n(use words)\n(class 車類 "車")\n(((車類)) a)\n(((文末)) b)'
    )
    (path := tmp_path / "mine.rules").write_text(text, "utf-8")
    original = Original(path)

    def learner(task):
        assert "車類" not in task.linked.definitions
        return parse('(class 車類 "バス")\n((((or 車類 "駅"))) c)')

    learn = without_learned_classes(learner, original)
    draft = learn(original.task(Task(as_dataset(rows()))))
    assert draft == parse('(class 車類-2 "バス")\n((((or 車類-2 "駅"))) c)')
