"""Proofs about tags, topics, slots and their items and clauses, against the matcher."""

from collections import Counter
from random import Random

import pytest

from ruledsl.analysis.diff.difference import diff
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.analysis.prover.regex_samples import regex_sample
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import encode
from ruledsl.runtime.rules import Rules
from tests.analysis.generated import ANIMALS, resolved, sequences, source
from tests.cli.support import ruledsl

# `t` is what the generated clauses name, so that there is no cycle.
HEADING = '(use words) (class pet "犬" "猫") (tag t "犬" (not ("猫")))\n'
SEEDS = 40


def item(random, depth=0):
    if depth > 1 or random.random() < 0.55:
        return random.choice([*ANIMALS, *ANIMALS, "pet", '(regex "[犬猫]")', '(contains "馬")'])
    a, b = (f"(or {item(random, depth + 1)})" for _ in range(2))
    shapes = [f"({a} {b})", f"(or {a} {b})", f"(many {a})", f"(except pet {a})"]
    shapes += [f"({a} (optional {b}))", f"((optional {a}) {b})", f"(as {random.choice('12')} {a})"]
    shapes += [f"(({kind} {a}) {b})" for kind in ("after", "not-after")]
    shapes += [f"({a} (before {b}))", f"({a} 文末)", f"((optional {a}) 文頭 {b})"]
    return random.choice(shapes)


def clause(random, context, depth=0):
    if not context:
        inner = random.choice([f"((or {item(random)} {item(random)}))", "(tagged t)"])
        return f"({random.choice(['also', 'not'])} {inner})"
    if depth > 1 or random.random() < 0.3 + 0.4 * depth:
        values = random.choice(['"x"', '"y"', '"x" "y"'])
        plain = [f"(speaker {values})", f'(field "f" {values})', "(tagged t)", '(also ("猫"))']
        return random.choice(plain)
    kind = random.choice(["not", "not", "next", "later", "later 1", "later 2", "prev", "earlier"])
    return f"({kind} {clause(random, context, depth + 1)})"


def statement(random, context, kinds=("rule", "tag", "topic", "slot")):
    kind, label = random.choice(kinds), random.choice("abc")
    count = random.choice([1, 1, 2] if context else [0, 0, 0, 1])
    clauses = " ".join(clause(random, context) for _ in range(count))
    items = [
        random.choice(ANIMALS[:2]) if context else item(random)
        for _ in range(random.choice([1, 1, 2]))
    ]
    if kind == "rule":
        return f"((((or {items[0]} {items[-1]}))) {label} {clauses})"
    return f"({kind} {label} {' '.join(items)} {clauses})"


def corpus(context):
    if not context:
        turns = [Turn(" ".join(each)) for each in sequences(["犬", "猫", "馬", "。"], 4)]
        return turns, list(range(len(turns))), encode(turns)
    random, turns = Random(0), []
    for _ in range(4 * 600):
        text, who, value = map(random.choice, (["犬", "猫", "犬 猫", "馬"], "xyz", "xyz"))
        turns.append(Turn(text, who, fields=(("f", value),)))
    return (
        turns,
        [row for row in range(len(turns)) if not row or random.random() < 0.25],
        encode(turns),
    )


def answers(result):
    return result.label, set(result.tags), result.topic, result.boundary, result.slots


@pytest.mark.parametrize("context", [False, True])
def test_warnings_are_never_wrong(context):
    data, counts = corpus(context), Counter()
    for seed in range(SEEDS):
        random = Random(seed)
        text = HEADING + "\n".join(statement(random, context) for _ in range(20))
        rules = Rules.from_text(text)
        holding, showing = set(), set()
        for result in rules.results(*data):
            holding.update(result.hits, result.annotations)
            showing.update([result.index, result.topic], result.slot_statements)
        lines = [span.line for span in rules.spans]
        for warning in find_warnings(resolved(text)):
            if warning.code == "never-matches":
                assert lines.index(warning.span.line) not in holding, text
                counts["dead"] += 1
            elif warning.code == "shadowed":
                number, (_, kind, label, *_) = (
                    lines.index(warning.span.line),
                    warning.message.split(),
                )
                assert (label if kind == "topic" else number) not in showing, text
                counts[kind] += 1
    assert min(counts[each] for each in ("dead", "rule", "topic", "slot")) > 0, counts


@pytest.mark.parametrize("context", [False, True])
@pytest.mark.parametrize("kind", ["rule", "tag", "topic", "slot"])
def test_verdicts_agree_with_the_matcher(kind, context):
    data, verdicts = corpus(context), Counter()
    for seed in range(SEEDS):
        random = Random(seed)
        before = [statement(random, context, [kind]) for _ in range(4)]
        after, at = list(before), random.randrange(4)
        match random.randrange(4):
            case 0:
                after.insert(random.randrange(4), after.pop(at))
            case 1:
                del after[at]
            case 2:
                after[at] = statement(random, context, [kind])
            case 3:
                after = [
                    each.replace("(as 1", "(as 3").replace("later 1", "next") for each in after
                ]
        texts = [HEADING + "\n".join(each) for each in (before, after)]
        old, new = map(Rules.from_text, texts)
        difference = diff(*map(source, texts))
        verdicts[difference.verdict] += 1
        if difference.verdict == "equivalent":
            one, other = (list(map(answers, each.results(*data))) for each in (old, new))
            assert one == other, texts
        for change in difference.changes:
            turns, subject, *_ = change.examples[0]
            one, other = (answers(each.results(turns, [0])[subject]) for each in (old, new))
            assert one != other, texts
    assert verdicts["equivalent"] > 3 and verdicts["different"] > 5, verdicts
    assert verdicts["unknown"] <= SEEDS // 2, verdicts


BOT = """(use words)
(class 現金 "現金" "キャッシュ")
complaint: (tag 苦情 "ひどい" "遅い" (speaker "客"))
left: (tag 放置 (tagged 苦情) (not (later ("すみません"))))
meal: (topic 食事 "朝食")
room: (topic 部屋 "部屋")
pay: (slot 支払 ((or (as cash 現金) (as card "カード")) "で"))
order: (slot 注文 (regex "[A-Z]{2}[0-9]{6}"))
yes: ((("はい")) 同意 (field "state" "ask"))
"""
ROOM = 'room: (topic 部屋 "部屋")\n'


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        (BOT.replace('"ひどい" "遅い"', '"遅い" "ひどい"'), []),
        (BOT.replace('"現金" "キャッシュ"', '"キャッシュ" "現金"'), []),
        (
            BOT.replace(
                '"遅い" (speaker "客"))', '(speaker "客")) (tag 苦情 "遅い" (speaker "客"))'
            ),
            [],
        ),
        (
            BOT.replace(' "遅い"', ""),
            [("tag", "`complaint` was changed"), ("tag", "the meaning of 苦情 was changed")],
        ),
        (BOT.replace("(later", "(later 1"), [("tag", "`left` was changed")]),
        (ROOM + BOT.replace(ROOM, ""), [("topic", "`room` was moved")]),
        (BOT.replace("as card", "as credit"), [("slot", "`pay` was changed")]),
        (BOT.replace('"で"', '"で" (optional "お願い")'), [("slot", "`pay` was changed")]),
        (BOT.replace(' "キャッシュ"', ""), [("slot", "the meaning of 現金 was changed")]),
        (BOT.replace("{6}", "{7}"), [("slot", "`order` was changed")]),
        (BOT.replace("slot 注文", "slot 番号"), [("slot", "`order` was renamed")]),
        (BOT.replace('{6}")', '{6}") (speaker "客")'), [("slot", "`order` was changed")]),
        (BOT.replace('"ask"', '"ask" "confirm"'), [("label", "`yes` was changed")]),
    ],
)
def test_edits_are_shown_with_their_cause(new, changes):
    difference = diff(source(BOT), source(new))
    assert difference.verdict == ("different" if changes else "equivalent")
    assert {(change.kind, change.cause) for change in difference.changes} == set(changes)


def test_slots_that_may_tie_are_not_called_equivalent_when_swapped():
    slots = ['(slot a (regex "[0-9]+7"))', '(slot b (regex "8[0-9]+"))']
    old, new = (source("(use words)" + "".join(each)) for each in (slots, slots[::-1]))
    assert diff(old, new).verdict == "unknown"
    assert diff(old, new, [{"text": "807"}]).verdict == "different"


def test_changes_in_data_are_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new = BOT.replace("as card", "as 1").replace('"ひどい"', "").replace('"部屋")', '"客室")')
    data = "text,speaker,state\nひどい部屋をカードで,客,\nそうですか,担当,ask\n"
    for name, text in {"old.rules": BOT, "new.rules": new, "data.csv": data}.items():
        (tmp_path / name).write_text(text, "utf-8")
    output = ruledsl("diff", "old.rules", "new.rules", "data.csv").output
    assert "tag 苦情 (complaint) → no tag" in output and "topic 部屋 (room) → no topic" in output
    assert '支払 「カードで」 = "card" → 支払 「カードで」 = 1' in output
    assert "the answer changes on 1 utterance, out of 2" in output
    records = ruledsl("diff", "old.rules", "new.rules", "data.csv", "--format", "jsonl").output
    assert '"text": "カードで", "value": 1}' in records


@pytest.mark.parametrize(
    ("pattern", "sample"),
    [
        (r"[A-Z]{2}-\d{3,}", "AA-111"),
        (r"(?i)^(?:朝|夕)食?$", "朝食"),
        (r"\p{Katakana}+[か-こ]\.", "アか."),
    ],
)
def test_a_text_for_a_regex(pattern, sample):
    assert regex_sample(pattern) == sample


@pytest.mark.parametrize("shape", ['(# (optional "猫"))', "(many #)", "(and # #)"])
def test_classes_that_double_at_each_level(shape):
    classes = "".join(f"(class c{n + 1} {shape.replace('#', f'c{n}')})" for n in range(40))
    text = f'(use words) (class c0 "犬") {classes} (tag t c40 (not ("馬"))) (slot s c40)'
    assert find_warnings(resolved(text)) == []
    assert diff(source(text), source(text)).verdict == "equivalent"
    assert (
        diff(source(text), source(text.replace("犬", "狼")), steps=20_000).verdict != "equivalent"
    )
