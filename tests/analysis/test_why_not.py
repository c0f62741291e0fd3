import pytest

from ruledsl.analysis.explain.literals import describe_literal
from ruledsl.analysis.explain.why_not import WhyNot
from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.turn import Turn
from tests.analysis.generated import source

RULES = source("""(use words)
keep: ((("取り消す" 否定)) その他)
cancel: ((("予約") ("取り消す")) 取消 (within 2))
pay: ((("現金")) 支払 (also ("使える")) (not ("領収書")))
yes: ((("はい")) 同意 (prev ("か" 文末)) (speaker "user"))
((("バス")) 通知)
""")


@pytest.mark.parametrize(
    ("rule", "text", "summary"),
    [
        ("cancel", "予約を取り消す", "`cancel` fired"),
        ("cancel", "予約は取り消さない", "but `keep` (line 2) comes first and gives その他"),
        ("cancel", "予約です", '("取り消す") is not found'),
        ("cancel", "取り消す予約", '("取り消す") is found, but not after ("予約")'),
        ("cancel", "予約は今すぐ全部取り消す", 'is found after ("予約"), but not (within 2)'),
        ("keep", "取り消した", 'as far as "取り消す" (「取り消し」), and 否定 does not follow'),
        ("keep", "はい", 'there is no "取り消す"'),
        ("pay", "現金です", '(also ("使える")) fails: ("使える") is not found'),
        ("pay", "現金の領収書は使える", "what it forbids is there (「領収書」)"),
        ("yes", "はい", "the dialogue has no earlier utterance"),
        ("6", "バス", "the rule on line 6 fired"),
        ("my.rules:6", "バス", "the rule on line 6 fired"),
    ],
)
def test_the_summary_names_what_failed(rule, text, summary):
    assert WhyNot(RULES, rule).explain([text]).summary.endswith(summary)


def test_every_failing_clause_is_named_with_its_utterance():
    lines = WhyNot(RULES, "yes").explain([Turn("どうぞ", "a"), Turn("はい", "b")], 1).lines()
    assert 'fails on 「どうぞ」: ("か" 文末) is not found' in lines[0]
    assert lines[1] == '  and (speaker "user") fails: the speaker is "b"'


def test_a_longer_word_and_the_literals_reading_are_shown():
    details = WhyNot(RULES, "6").explain(["バスケットを"]).details
    assert '"バス" does not match inside バスケット' in details
    assert describe_literal("バス") in details
    assert describe_literal("使える") == '"使える" is read as 使える (動詞, 可能動詞, in any form)'


def test_a_weighted_rule_that_matches_says_what_it_adds():
    why = WhyNot(source("r: (((何)) (weights x 1.5 y -1))"), "r")
    assert [(each.fired, each.summary) for each in why.explain_all(["何", "犬"])] == [
        (True, "`r` matched, and added x +1.5, y -1"),
        (False, "`r` does not match: (何) is not found"),
    ]


@pytest.mark.parametrize(("name", "hint"), [("cancle", "mean cancel"), ("支払", "given by pay")])
def test_an_unknown_rule_gets_a_hint(name, hint):
    with pytest.raises(RuledslError, match=hint):
        WhyNot(RULES, name)


def test_a_rule_that_only_comes_too_late_needs_no_details():
    assert WhyNot(RULES, "cancel").explain(["予約は取り消さない"]).details == ()


def test_a_sequence_written_for_or_gets_a_hint():
    why = WhyNot(source('(use words) r: ((("犬" "猫")) x)'), "r")
    hinted = [
        '(or "犬" "猫")' in str(each.details) for each in why.explain_all(["猫です", "馬です"])
    ]
    assert hinted == [True, False]


def test_a_potential_verb_is_named_as_the_reason():
    rules = source('(use words) move: ((("ずらす")) 変更)')
    (explanation,) = WhyNot(rules, "move").explain_all(["予約をずらせますか"])
    assert any('list "ずらせる" too' in line for line in explanation.details)
