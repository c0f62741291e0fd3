from collections import Counter
from random import Random

import pytest

from ruledsl.analysis.diff.difference import diff
from ruledsl.features.tokens import encode
from ruledsl.ir.sources import find_source
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.parser import parse
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.tree import Rule
from tests.analysis import generated
from tests.analysis.generated import source

FIG2 = [
    format_node(Rule(rule.name, rule.condition, rule.label))
    for rule in parse(find_source("fig2").text, "fig2").rules
]
HOTEL = """(use words)
(class 支払手段 "現金" "電子マネー")
keep: ((("取り消す" 否定)) その他)
cancel: ((("予約") ((or "取り消す" "キャンセル"))) 取消 (within 3))
book: ((("予約")) 予約)
pay: (((支払手段)) 支払 (not ("領収書")))
yes: (((文頭 "はい")) 同意 (prev-turn ("か" 文末)) (speaker "user"))
(((文末)) その他)
"""


def compare(old, new, data=None, **options):
    """The difference, with every witness run again."""
    difference = diff(source(old, "old.rules"), source(new, "new.rules"), data, **options)
    for text, side in ((old, "old"), (new, "new")) if data is None and difference.changes else ():
        rules = Rules.from_text(text)
        for change in difference.changes:
            assert change.old.label != change.new.label
            turns, subject, *_ = change.examples[0]
            assert rules.classify_dialogue(turns)[subject].label == getattr(change, side).label
    return difference


def edited(random, rules, new_rule):
    rules, at, to = list(rules), random.randrange(len(rules)), random.randrange(len(rules))
    match random.choice(["move", "move", "delete", "insert", "replace"]):
        case "move":
            rules.insert(to, rules.pop(at))
        case "delete":
            del rules[at]
        case "insert":
            rules.insert(at, new_rule)
        case "replace":
            rules[at] = new_rule
    return rules


def labels(text, turns, starts, tokens):
    rules = Rules.from_text(text)
    names = [*rules.labels, None]
    return [names[label] for label in rules.decide(turns, starts, tokens).label.tolist()]


@pytest.mark.parametrize("kind", ["plain", "features", "words", "context", "weighted"])
def test_verdicts_agree_with_brute_force(kind):
    heading, atoms = generated.heading(words=kind == "words")
    turns, starts = (generated.texts(4) if kind == "words" else generated.feature_lists(6)), None
    if kind == "context":
        (turns, starts), atoms = generated.dialogues(), atoms[:2]
    tokens = encode(turns)

    def rule(random):
        if kind == "weighted":
            weights = f"x {random.choice([0.1, 0.2, -0.3, 1])} y {random.choice([0, 0.3])}"
            return f"(({generated.plain_body(random)}) (weights {weights}))"
        if kind == "plain":
            return f"(({generated.plain_body(random)}) {random.choice('xy')})"
        return generated.rich_rule(random, atoms, random.choice("xy"), kind == "context")

    verdicts = Counter()
    for seed in range(40):
        random = Random(seed)
        rules = [rule(random) for _ in range(5)]
        old, new = (heading + "\n".join(x) for x in (rules, edited(random, rules, rule(random))))
        verdict = compare(old, new).verdict
        verdicts[verdict] += 1
        if verdict == "equivalent":
            assert labels(old, turns, starts, tokens) == labels(new, turns, starts, tokens), new
    assert verdicts["equivalent"] > 5 and verdicts["different"] > 5
    assert verdicts["unknown"] <= (0 if kind in ("plain", "weighted") else 8)


def test_everyday_edits_to_fig2_are_decided():
    for seed in range(15):
        random = Random(seed)
        rule = f"(({generated.plain_body(random, ['何', '疑問助詞', '基本形', 'OK述語'])}) 信念)"
        difference = compare("\n".join(FIG2), "\n".join(edited(random, FIG2, rule)))
        assert difference.verdict != "unknown" and difference.doubt is None


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("rule-18:", "ok:", None),
        (f"{FIG2[4]}\n{FIG2[5]}", f"{FIG2[5]}\n{FIG2[4]}", None),
        ("(((何 も)) 信念)", "(((何も)) 信念) (class 何も (何 も))", None),
        (FIG2[17], "", "`rule-18` was deleted"),
        ("(((禁止述語)) 真偽値:NO)", "(((禁止述語)) 禁止)", "`rule-25` was relabelled"),
        ("(OK述語)) 属性値:OK)", "(OK述語)) 属性値:OK (within 4))", "`rule-7` was changed"),
        ("(((HOW句)) 手法)", "(((HOW句)) 手法 (not (何)))", "`rule-3` was changed"),
        (
            "rule-1:",
            '(word OK述語 OK述語 "ほげほげ") rule-1:',
            "the features' definitions were changed",
        ),
        ("rule-1:", "(use words) rule-1:", "the feature set was changed"),
    ],
)
def test_edits_to_fig2(before, after, cause):
    old = "\n".join(FIG2)
    if "use words" in after:
        old = "rule-1: (((動態述語 OK述語)) x)"
    assert before in old
    difference = compare(old, old.replace(before, after))
    assert difference.verdict == ("different" if cause else "equivalent")
    assert {change.cause for change in difference.changes} == ({cause} if cause else set())


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"現金" "電子マネー"', '"電子マネー" "現金"', None),
        ("支払手段", "払い方", None),
        ("(((文末))", '((("予約" "確認")) 確認) (((文末))', None),
        ('"現金" ', "", "the meaning of 支払手段 was changed"),
        ('"現金" ', '"現金" "カード" ', "the meaning of 支払手段 was changed"),
        ("(within 3)", "(within 5)", "`cancel` was changed"),
        (" (within 3)", "", "`cancel` was changed"),
        (' (not ("領収書"))', "", "`pay` was changed"),
        (' (speaker "user")', "", "`yes` was changed"),
        ('(文頭 "はい")', '("はい")', "`yes` was changed"),
        ('keep: ((("取り消す" 否定)) その他)', "", "`keep` was deleted"),
        ("keep:", 'first: ((("予約" 数 名詞)) 人数) keep:', "`first` was added"),
    ],
)
def test_edits_under_words_get_text(before, after, cause):
    difference = compare(HOTEL, HOTEL.replace(before, after))
    assert difference.verdict == ("different" if cause else "equivalent")
    assert {change.cause for change in difference.changes} == ({cause} if cause else set())
    assert all(turn.text for c in difference.changes for turn in c.examples[0].turns)


def test_a_changed_definition_is_never_called_equivalent():
    old = "(((する)) x) (((文末)) y)"
    assert compare(old, '(rewrite (何) "ほげ" ()) ' + old).verdict != "equivalent"


def test_a_new_semantic_word_and_its_rule_get_text():
    old = "\n".join(FIG2)
    rule = "(((障害語) (疑問助詞)) 障害 (test (features 障害語 疑問助詞 文末)))"
    difference = compare(old, f'(word 障害語 "フリーズ") {rule}\n{old}')
    (example, *_) = (c.examples[0] for c in difference.changes if c.new.label == "障害")
    assert "フリーズ" in example.turns[0].text


def test_a_copy_of_the_feature_set_is_the_same_feature_set():
    rules = "\n".join(FIG2)
    assert compare(rules, find_source("paper").text + rules).verdict == "equivalent"


def test_a_small_change_of_weight_in_a_large_file_is_shown():
    words = "犬猫馬牛羊猿鳥魚虫熊鹿狐狸象虎"
    rules = [f'((("{word}")) (weights x {n / 4 - 1}))' for n, word in enumerate(words)]
    old = "\n".join(["(use words) (((文末)) (weights x 0 y 6.1))", *rules])
    assert compare(old, old.replace("x 0.5)", "x 0.7)")).verdict == "different"
    heading, *rest = old.split("\n")
    assert compare(old, "\n".join([heading, *rest[::-1]])).verdict == "equivalent"


def test_past_the_budget_the_answer_is_unknown():
    difference = compare("\n".join(FIG2), "\n".join(FIG2[:17] + FIG2[18:]), steps=3)
    assert (difference.verdict, difference.doubt) == (
        "unknown",
        "the search took more than 3 steps",
    )


def test_rows_of_data_are_grouped_by_cause_and_judged():
    rows = [
        ("予約を取り消す", "取消"),
        ("予約をキャンセル", "予約"),
        ("予約のキャンセル", None),
        ("現金", "支払"),
    ]
    data = [{"text": text, "label": label} for text, label in rows]
    (change,) = compare(HOTEL, HOTEL.replace("cancel:", ";"), data).changes
    assert (change.cause, change.old.rule, change.new.rule) == (
        "`cancel` was deleted",
        "cancel",
        "book",
    )
    assert [change.effect(example) for example in change.examples] == ["broken", "fixed", None]


def test_boundaries_are_compared_but_not_on_a_first_utterance():
    data = [{"text": text, "boundary": text == "では次"} for text in ("では", "はい", "では次")]
    old = '(use words) ((("ところで")) 境界)'
    (change,) = compare(old, old.replace("ところで", "では"), data).changes
    assert (change.old.label, change.new.label) == ("継続", "境界")
    assert [(e.place.line, change.effect(e)) for e in change.examples] == [(3, "fixed")]
