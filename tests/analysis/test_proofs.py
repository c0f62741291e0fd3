"""The static warnings against brute force with the production matcher."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest

from ruledsl.analysis.lint import shadowing
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import encode
from ruledsl.ir import nodes as ir
from ruledsl.runtime.rules import Rules
from tests.analysis import generated
from tests.analysis.generated import FEATURE_SET, resolved


def warned(text, code):
    """Rule numbers, for a file with one line of definitions and then one rule a line."""
    return {w.span.line - 2 for w in find_warnings(resolved(text)) if w.code == code}


@pytest.mark.parametrize("trial_steps", [shadowing.TRIAL_STEPS, 0])
def test_shadowed_is_exact_for_the_papers_notation(trial_steps, monkeypatch):
    monkeypatch.setattr(shadowing, "TRIAL_STEPS", trial_steps)
    turns = generated.feature_lists(7)
    tokens = encode(turns)
    joint = 0
    for seed in range(150):
        random = Random(seed)
        count = random.randrange(4, 14)
        text = FEATURE_SET + "".join(
            f"(({generated.plain_body(random)}) x)\n" for _ in range(count)
        )
        fired = set(Rules.from_text(text).decide(turns, tokens=tokens).rule.tolist())
        assert warned(text, "shadowed") == set(range(count)) - fired, text
        joint += sum(len(w.related) > 1 for w in find_warnings(resolved(text)))
    assert joint > 20  # the cases that no single earlier rule explains


@pytest.mark.parametrize("kind", ["features", "words", "context"])
def test_warnings_are_never_wrong_with_the_additions(kind):
    heading, atoms = generated.heading(words=kind == "words")
    turns, starts = (generated.texts(5) if kind == "words" else generated.feature_lists(6)), None
    if kind == "context":
        (turns, starts), atoms = generated.dialogues(), atoms[:2]
    tokens = encode(turns)
    shadowed = impossible = 0
    for seed in range(40):
        random = Random(seed)
        rules = [generated.rich_rule(random, atoms, "x", kind == "context") for _ in range(12)]
        text = heading + "\n".join(rules)
        decisions = Rules.from_text(text).decide(turns, starts, tokens)
        hidden, dead = warned(text, "shadowed"), warned(text, "never-matches")
        assert hidden.isdisjoint(decisions.rule.tolist()), text
        assert dead.isdisjoint(decisions.hits.values.tolist()), text
        shadowed, impossible = shadowed + len(hidden), impossible + len(dead)
    assert shadowed > 40
    assert impossible > 5


def test_no_text_gives_a_sequence_that_is_called_underivable():
    turns = [Turn(" ".join(each)) for each in generated.sequences("犬猫馬", 6)]
    runs = generated.sequences(generated.FEATURES, 3)[1:]
    rules = "".join(f"((({' '.join(run)})) x)\n" for run in runs)
    claims = 0
    for seed in range(40):
        random = Random(seed)

        def some(counts, random=random):
            return " ".join(random.choices(generated.FEATURES, k=random.choice(counts)))

        rewrites = [
            f"(rewrite ({some([0, 1, 1, 1, 2])}) {some([1])} ({some([0, 1, 1, 2])}))"
            for _ in range(random.randrange(1, 5))
        ]
        text = f"{FEATURE_SET.strip()} {' '.join(rewrites)}\n{rules}"
        dead = warned(text, "never-matches")
        assert dead.isdisjoint(Rules.from_text(text).decide(turns).hits.values.tolist()), rewrites
        claims += len(dead)
    assert claims > 100


def test_no_sequence_that_real_sentences_give_is_called_underivable():
    texts = (
        (Path(__file__).parents[2] / "examples" / "questions.txt").read_text("utf-8").split("\n")
    )
    lists = Rules.from_text("").feature_lists(texts)
    text = "".join(f"((({' '.join(features)})) x)\n" for features in lists)
    assert len(lists) > 10 and not warned(text, "never-matches")


def test_an_unknown_node_is_equal_only_to_its_like():
    @dataclass(slots=True, eq=False)
    class Novel(ir.Node):
        item: ir.Item
        count: int

    builder = FormulaBuilder(resolved("(use words)"))
    nodes = [
        Novel(None, ir.Literal(None, text), count)
        for text, count in [("犬", 1), ("犬", 1), ("犬", 2), ("猫", 1)]
    ]
    for translate in (builder.item, builder.formula):
        first, *others = map(translate, nodes)
        assert [first == other for other in others] == [True, False, False]
