"""Tags, topics, slots and `include`, in inline tests, warnings and explanations."""

import pytest

from ruledsl.analysis.explain.why_not import WhyNot
from ruledsl.analysis.lint.checking import check
from ruledsl.analysis.testing import run_tests
from ruledsl.core.turn import Turn
from tests.analysis.generated import source
from tests.cli.support import ruledsl

WORDS = "(use words) "
PAY = '(slot 支払 (as cash "現金") (as 2 "カード") "小切手"'


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ('(tag a "犬" (test "犬だ") (test (not "猫だ")))', None),
        ('(tag a "犬" (test "猫だ"))', "expected the tag a on line 1 to match, but it did not"),
        ('t: (topic a "犬" (test (not "犬だ")))', "expected `t` not to match, but it did"),
        ('(tag a (field "s" "x") (test "犬" (field "s" "X")))', None),
        (PAY + '(test "現金で") (test "現金で" "現金" cash) (test "カード" "カード" 2))', None),
        (PAY + '(test "はい"))', "to find something, but it found nothing"),
        (PAY + '(test "現金で" "現金で"))', 'to find 「現金で」, but it found 「現金」 = "cash"'),
        (PAY + '(test "カード" "カード" "2"))', '= "2", but it found 「カード」 = 2'),
        (PAY + '(test "小切手" "小切手" 1))', "but it found 「小切手」 with no value"),
        (PAY + '(test (not "現金で") "現金" 2))', None),
        ('(slot a "犬") (slot b "犬" "猫" (test "犬"))', "but it found nothing"),
        ('(topic a "犬") (topic b "猫") (test (dialogue "犬" "猫") 境界)', None),
        ('(topic a "犬") (test (dialogue "犬" "犬") 継続)', None),
        (
            '(topic a "犬") (topic b "猫") (test (dialogue "犬" "猫") 継続)',
            "the topic changed to b",
        ),
        ('r: ((("犬")) x (test (not "犬")))', "expected `r` not to fire, but it did"),
        ('((("犬")) x) (test (not "猫") x)', None),
    ],
)
def test_inline_tests(text, failure):
    report = run_tests(source(WORDS + text))
    assert report.outcomes
    assert [each.failure.message.endswith(failure) for each in report.failures] == [True] * bool(
        failure
    )


def test_a_negated_test_leaves_a_statement_untested():
    text = WORDS + '(tag a "犬" (test "犬")) (tag b "犬" (test (not "猫"))) (slot c "犬")'
    assert [each.label for each in run_tests(source(text)).untested] == ["b", "c"]


def test_included_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.rules").write_text(
        WORDS + '(tag a "犬" (test "猫"))\n(((文末)) rest) (test "馬" rest)', "utf-8"
    )
    (tmp_path / "my.rules").write_text('(include base)\n((("犬")) x) (slot s "犬")', "utf-8")
    output = ruledsl("test", "my.rules").output
    assert "base.rules:1:" in output and "1 of 2 tests failed" in output
    assert "2 statements with no test" in output
    (hidden,) = check("my.rules")
    assert "the rule on line 2 of base.rules comes first" in hidden.message
    assert "2 rules, 2 labels, 1 tag, 1 slot, 1 warning" in ruledsl("compile", "my.rules").output
    summary = WhyNot("my.rules", "2").explain(["犬"]).summary
    assert summary.startswith("the rule on line 2 matches, but the rule on line 2 of base.rules")


def test_an_included_shipped_file_is_not_the_users_to_mend():
    mine = source('(((何)) x (test "何")) (include fig2)')
    assert check(mine, [{"text": "何"}]) == []
    assert run_tests(mine).untested == []


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ('(class c "犬") (class d "猫") (tag a c) (slot s d)', []),
        ('(class c "犬") (tag a "猫")', ["unused-class"]),
        ('(tag a "犬") ((("猫")) x)', ["no-catch-all"]),
        ('(tag a "犬" (not ("犬")))', ["never-matches"]),
        ('(tag a "犬") (tag b "犬" (not (tagged a)))', ["never-matches"]),
        ('(tag a (field "s" "x") (field "s" "y"))', ["never-matches"]),
        ('(tag a (field "s" "x" "y") (field "s" "y") (field "t" "x"))', []),
        ('(tag a (speaker "x" "y") (speaker "z"))', ["never-matches"]),
        ('(tag a (next ("犬")) (not (later ("犬"))))', ["never-matches"]),
        ('(tag a (later 3 ("犬")) (not (later 2 ("犬"))))', []),
        ('(slot s ("犬" 発話頭))', ["never-matches"]),
        ('(slot s ((optional "犬") 発話頭 "猫"))', []),
        ('(slot s "犬" "猫") (slot t "犬" (speaker "x"))', ["shadowed"]),
        ('(slot s "犬" (speaker "x")) (slot t "犬")', []),
        ('(slot s "犬") (slot t ("犬" "だ"))', []),
        ('(slot s "犬") (slot t ("犬" (optional "だ")))', []),
        ('(topic a "犬" "猫") (topic b "犬")', ["shadowed"]),
        ('(topic a "犬") (topic b "犬") (topic b "猫")', []),
        ('(topic a "犬") (topic b "犬") (tag c (tagged b))', []),
        ('(tag a "犬") (((文末)) x (tagged a)) ((("犬" "だ")) y) (((文末)) z)', ["shadowed"]),
        ('((("犬")) x) ((((optional "猫") (many "犬"))) y) (((文末)) z)', ["shadowed"]),
        ('n: (tag a "犬") n: (slot b "猫")', ["repeated-name"]),
        ('(tag OK "犬") (tag ok "猫") (slot Ok "馬")', ["similar-labels"]),
        ('(tag a "*風呂*" ("朝食" "夕食"))', ["regex-in-literal", "sequence-for-or"]),
    ],
)
def test_warnings(text, codes):
    assert [warning.code for warning in check(source(WORDS + text))] == codes


def test_warnings_from_data():
    text = """(use words)
    a: (tag a "馬" (speaker "x" "y"))
    b: (slot b ("犬" "です"))
    c: (slot c "犬")
    d: (topic d "京都" (contains "駐車") "車")"""
    data = [{"text": text, "speaker": "x"} for text in ("東京都の犬です", "駐車したい")]
    assert [found.message for found in check(source(text), data)] == [
        "`a` never fires on the data: it matches no utterance",
        'the data has no speaker "y"',
        "`c` never fires on the data: it matches 1 utterance, but other slots overlap it and win",
        '"京都" does not match inside 東京都 (1)',
    ]


def test_the_datas_fields_are_read():
    text = source(WORDS + '(tag a (field "state" "ask"))')
    assert check(text, [{"text": "はい", "state": "ask"}]) == []
    assert len(check(text, [{"text": "はい", "state": "done"}])) == 1


EXPLAINED = source("""(use words)
(tag 苦情 "ひどい" ("納得" 否定))
(tag 放置 (tagged 苦情) (not (later ("すみません"))))
(tag 確認 "はい" (field "state" "ask"))
(tag 動物 "犬")
(tag 動物 "猫")
(topic 食事 "朝食")
(topic 部屋 "部屋")
(slot 大人 ((after "大人") 数 (optional "名")))
(slot 人数 (数 "名"))
(slot 数 数)
(slot 泊数 (数 "泊" (optional "で") "お願い"))
""")


@pytest.mark.parametrize(
    ("name", "turns", "said"),
    [
        ("苦情", ["ひどい"], "the tag 苦情 on line 2 matches"),
        ("苦情", ["納得です"], 'none of "ひどい" and ("納得" 否定) is found'),
        ("苦情", ["納得です"], 'as far as "納得" (「納得」), and 否定 does not follow'),
        ("放置", ["はい"], "(tagged 苦情) fails: in the tag 苦情 on line 2, none of"),
        ("確認", ["はい"], "the row has no such field"),
        ("確認", [Turn("はい", fields=(("state", "done"),))], 'the value is "done"'),
        ("動物", ["馬"], 'the tag 動物 on line 6 does not match: "猫" is not found'),
        ("動物", ["猫"], "the tag 動物 on line 6 matches"),
        ("部屋", ["部屋で朝食"], "but so does 食事, which is written first"),
        ("食事", ["部屋", "部屋で朝食"], "but so does 部屋, which is already under way"),
        ("大人", ["子供2名"], 'there is 数 (「2」), but (after "大人") does not hold there'),
        ("大人", ["大人2名"], "the slot 大人 on line 9 found 「2名」"),
        ("人数", ["大人2名"], "of the slot 大人 on line 9, which is as long and written first"),
        ("数", ["2名"], "「2」 overlaps 「2名」 of the slot 人数 on line 10, which is longer"),
        ("人数", ["大人2名と3名"], "found 「3名」\n  「2名」 overlaps"),
        (
            "泊数",
            ["2泊で"],
            'as far as 数 "泊" (optional "で") (「2 泊で」), and "お願い" does not',
        ),
        ("苦情", [Turn(error="bad bytes")], "the row could not be read: bad bytes"),
    ],
)
def test_why_not(name, turns, said):
    assert said in "\n".join(WhyNot(EXPLAINED, name).explain(turns, len(turns) - 1).lines())
