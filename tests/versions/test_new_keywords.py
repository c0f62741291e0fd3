"""Any file of version 1 reads as it did, whatever it names with later keywords."""

from hypothesis import given
from hypothesis import strategies as st

from ruledsl.syntax import tree
from ruledsl.syntax.formatter import reformat
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.parser import parse
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.spelling import RESERVED
from ruledsl.syntax.walk import walk
from tests.syntax.strategies import maybe, some

words = st.sampled_from([*sorted(grammar().keywords - RESERVED), "3", "1.50"])
# The same few again, so that a sequence often looks like a new form.
words |= st.sampled_from(["as", "later", "many", "field"])
names = st.builds(tree.Name, words)
leaves = names | st.builds(tree.Literal, words)
flat = st.builds(tree.Pattern, some(leaves))
groups = st.builds(tree.Group, st.sampled_from(["or", "and"]), some(leaves | flat))
patterns = flat | st.builds(tree.Pattern, some(leaves | groups))
items = leaves | groups | patterns
plain = st.one_of(
    st.builds(tree.Speaker, st.tuples(words)),
    st.builds(tree.Only, some(items)),
    st.builds(tree.Holds, names),
)


def conditions(clauses):
    return st.builds(tree.Condition, some(patterns), some(clauses, 0), maybe(st.just(2)))


clauses = plain | st.builds(tree.Scoped, st.sampled_from(["not", "earlier"]), conditions(plain))
statements = st.one_of(
    st.builds(tree.Rule, maybe(words), conditions(clauses), words),
    st.builds(tree.Definition, st.sampled_from(["class", "word"]), names, some(items)),
    st.builds(tree.Use, words),
    st.builds(tree.Rewrite, some(names, 0), items, some(names, 0)),
    st.builds(tree.Measure, names, st.just("block-comparison"), some(items), *[st.just(1)] * 3),
)
files = st.builds(tree.RuleFile, some(statements))


def names_in_patterns(file):
    sequences = [node for node in walk(file) if isinstance(node, tree.Pattern)]
    return {item.text for each in sequences for item in each.items if isinstance(item, tree.Name)}


@given(files, st.data())
def test_wherever_its_names_are_defined(file, data):
    used = sorted(names_in_patterns(file))
    elsewhere = frozenset(name for name in used if data.draw(st.booleans()))
    here = [
        tree.Definition("class", tree.Name(name), (tree.Literal("a"),))
        for name in used
        if name not in elsewhere
    ]
    file = tree.RuleFile(tuple(data.draw(st.permutations([*file.statements, *here]))))
    text = format_file(file)
    assert parse(text, defined=elsewhere) == file
    for known in (elsewhere, frozenset()):  # fmt cannot know the files that use this one
        tidy = reformat(text.replace("(", "( "), defined=known)
        assert parse(tidy, defined=elsewhere) == file
        assert reformat(tidy, defined=known) == tidy
