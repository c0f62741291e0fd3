from itertools import accumulate, chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledsl
from ruledsl.compiler import artefact
from ruledsl.ir.sources import find_source
from ruledsl.runtime import stream
from ruledsl.syntax.printer import format_file

from .reference import Reference
from .reference_positions import is_anchor, is_word
from .strategies import CASES, any_case

pytestmark = pytest.mark.usefixtures("both_modes")


def run_together(rules, dialogues):
    starts = [*accumulate(map(len, dialogues), initial=0)][:-1]
    return rules.results([*chain(*dialogues)], starts)


@pytest.mark.parametrize("kind", CASES)
@settings(max_examples=50)
@given(st.data())
def test_production_equals_the_reference(kind, data):
    tree, dialogues = data.draw(CASES[kind])
    results = iter(run_together(ruledsl.Rules.from_tree(tree), dialogues))
    for turns in dialogues:
        reference = Reference(tree, turns)
        for row, turn in enumerate(turns):
            result = next(results)
            assert (result.hits, result.label) == (reference.hits(row), reference.label(row))
            for rule in result.hits:
                for match in result.evidence(rule)[0]:
                    assert turn.features or turn.text[match.start : match.end] == match.text


@settings(max_examples=60)
@given(CASES["words"] | CASES["adjacency"])
def test_the_first_match_is_the_leftmost(case):
    tree, (turns, *_) = case
    reference = Reference(tree, turns)
    for row, result in enumerate(ruledsl.Rules.from_tree(tree).classify_dialogue(turns)):
        for rule in result.hits:
            condition = tree.rules[rule].condition
            start = min(reference.placements(condition.patterns, condition.within, row))[0][0]
            if is_word(reference.lists[row][start]):
                words_before = sum(not is_anchor(word) for word in reference.lists[row][:start])
                assert result.evidence(rule)[0][0].start == result.morphemes[words_before].start


@settings(max_examples=60)
@given(CASES["context"] | any_case, st.integers(1, 4))
def test_a_dialogue_fed_in_pieces_gets_the_same_answers(case, size):
    tree, dialogues = case
    rules = ruledsl.Rules.from_tree(tree)
    feeder, results = ruledsl.DialogueStream(rules), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "CONTEXT_SHOWN", 1)  # so that short dialogues merge their history
        for turns in dialogues:
            for start in range(0, len(turns), size):
                results += feeder.feed(turns[start : start + size])
            results += feeder.feed([], last=True)
    expected = run_together(rules, dialogues)
    assert [(r.turn, r.hits) for r in results] == [(r.turn, r.hits) for r in expected]


@settings(max_examples=15)
@given(case=any_case)
def test_an_artefact_behaves_as_its_source(tmp_path_factory, case):
    tree, dialogues = case
    path = tmp_path_factory.mktemp("rules") / "main.rules"
    path.write_text(format_file(tree), "utf-8")
    compiled = ruledsl.load(path)
    restored = ruledsl.Rules(artefact.restore(find_source(path)))

    def answers(rules):
        return [(r.label, r.rule, r.hits, r.matches) for r in run_together(rules, dialogues)]

    assert answers(restored) == answers(compiled)
