from itertools import accumulate, chain
from operator import attrgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledsl
from ruledsl.compiler import artefact
from ruledsl.ir.sources import find_source
from ruledsl.runtime import stream
from ruledsl.runtime.result import CONTEXT_SHOWN
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import Annotation

from .reference import Reference, condition_of
from .strategies import CASES, any_case

pytestmark = pytest.mark.usefixtures("both_modes")


def run_together(rules, dialogues, **options):
    starts = [*accumulate(map(len, dialogues), initial=0)][:-1]
    return rules.results([*chain(*dialogues)], starts, **options)


def answers(results):
    return [(r.turn, r.rule, r.hits, r.tags, r.topic, r.segment, r.slots) for r in results]


def outline(parts):
    return [(part.name, part.start, part.end, outline(part.parts)) for part in parts]


@pytest.mark.parametrize("kind", CASES)
@settings(max_examples=50)
@given(st.data())
def test_production_equals_the_reference(kind, data):
    tree, dialogues = data.draw(CASES[kind])
    rules = ruledsl.Rules.from_tree(tree)
    annotations = [each for each in tree.statements if isinstance(each, Annotation)]
    conditions = [*(rule.condition for rule in tree.rules), *map(condition_of, annotations)]
    results = iter(run_together(rules, dialogues))
    for turns in dialogues:
        reference = Reference(tree, turns)
        for row, topic in enumerate(reference.topics()):
            result = next(results)
            assert (result.topic, result.boundary) == topic
            assert result.tags == reference.names(row, "tag")
            assert [(s.start, s.end, s.name, s.value) for s in result.slots] == reference.slots(row)
            assert all(s.text == turns[row].text[s.start : s.end] for s in result.slots)
            assert (result.hits, result.label) == (reference.hits(row), reference.label(row))
            if rules.feature_names:
                features = reference.utterances[row].positions[1:]
                assert result.features == [position.tags[0] for position in features]
            for rule in result.hits + result.annotations:
                expected = {}
                for other, placed in reference.placed(conditions[rule], row, row - CONTEXT_SHOWN):
                    expected.setdefault(other - row, {})[placed[:3]] = None
                found = {
                    distance: [(match.class_name, match.start, match.end) for match in matches]
                    for distance, matches in result.evidence(rule).items()
                    if matches
                }
                assert found == {distance: list(each) for distance, each in expected.items()}
            if result.rule:
                placed = reference.placed(
                    tree.rules[result.index].condition, row, row - CONTEXT_SHOWN
                )
                expected = [part for other, each in placed if other == row for part in each[3]]
                assert outline(result.parts) == expected


@settings(max_examples=60)
@given(CASES["context"] | CASES["annotations"] | any_case, st.integers(1, 4))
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
    assert answers(results) == answers(expected)


@settings(max_examples=30)
@given(CASES["context"] | CASES["annotations"] | any_case)
def test_a_turn_alone_gets_the_answers_of_a_dialogue_of_one(case):
    tree, dialogues = case
    rules, turns = ruledsl.Rules.from_tree(tree), [*chain(*dialogues)]
    assert answers(map(rules.classify, turns)) == answers(rules.results(turns))


@settings(max_examples=30)
@given(CASES["context"] | CASES["annotations"] | any_case)
def test_charting_for_a_trace_changes_no_answer(case):
    tree, dialogues = case
    rules = ruledsl.Rules.from_tree(tree)
    charted, plain = run_together(rules, dialogues, charted=True), run_together(rules, dialogues)
    assert answers(charted) == answers(plain)
    explained = attrgetter("matches", "parts", "features", "context")
    assert [*map(explained, charted)] == [*map(explained, plain)]


@settings(max_examples=15)
@given(case=any_case)
def test_an_artefact_behaves_as_its_source(tmp_path_factory, case):
    tree, dialogues = case
    path = tmp_path_factory.mktemp("rules") / "main.rules"
    path.write_text(format_file(tree), "utf-8")
    compiled = ruledsl.load(path)
    restored = ruledsl.Rules(artefact.restore(find_source(path)))
    again, first = (run_together(rules, dialogues) for rules in (restored, compiled))
    assert answers(again) == answers(first)
    assert [result.matches for result in again] == [result.matches for result in first]
