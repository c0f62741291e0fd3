"""Syntax trees with every kind of node, and texts that spell them untidily."""

from hypothesis import strategies as st

from ruledsl.core.turn import Turn
from ruledsl.syntax import tree
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import OTHER_QUOTES, OVERRIDABLE, RESERVED, SEPARATORS, is_atom

AWKWARD = ' \t\n\r\x00\x1b\x85\u2028\u3000\ufeff()";:\\（）：；“”＂😀予約a0.-'

texts = st.one_of(
    st.sampled_from([*sorted(grammar().keywords), "007", "1.50", "nan", "真偽値:OK", "長い" * 20]),
    st.text(AWKWARD, max_size=4),
    st.text(max_size=4),
)


def some(strategy, least=1):
    return st.lists(strategy, min_size=least, max_size=3).map(tuple)


def maybe(strategy):
    return st.none() | strategy


def is_name(text):
    return is_atom(text) and not (text in RESERVED | SEPARATORS or OTHER_QUOTES.fullmatch(text))


# Names that override keywords have strategies of their own, in tests/versions/.
names = st.builds(
    tree.Name, texts.map(lambda text: text if is_name(text) and text not in OVERRIDABLE else "名詞")
)
leaves = st.one_of(
    names,
    st.builds(tree.Literal, texts),
    st.builds(tree.Regex, texts),
    st.builds(tree.Contains, texts),
)
values = (
    texts
    | st.sampled_from(["2", "-0", "1e3"])
    | st.integers(-(10**15), 10**15)
    | st.floats(-1e15, 1e15)
)
counts = st.integers(1, 1_000_000)
numbers = st.floats(-1e6, 1e6)


def sequences(elements):
    lookaheads = st.builds(tree.Lookahead, some(elements), st.booleans())
    rest = some(elements | lookaheads, 0)
    return st.builds(lambda first, rest: tree.Pattern((first, *rest)), elements, rest)


def groups(elements):
    items = elements | sequences(elements)
    return st.one_of(
        st.builds(tree.Group, st.sampled_from(["or", "and"]), some(items)),
        st.builds(tree.Group, st.just("except"), some(items, 2)),
        st.builds(tree.Optional, items),
        st.builds(tree.Many, items),
        st.builds(tree.Lookbehind, some(items), st.booleans()),
        st.builds(tree.As, values, some(items)),
    )


elements = leaves | groups(leaves | groups(leaves))
patterns = sequences(leaves) | sequences(elements)
items = elements | patterns


def conditions(clauses):
    return st.builds(tree.Condition, some(patterns), some(clauses, 0), maybe(st.integers(0, 9)))


def scoped(clauses):
    inner = conditions(clauses) | st.builds(tree.Condition, st.just(()), some(clauses))
    kinds = st.sampled_from(["also", "not", "prev", "next", "prev-turn"])
    return st.builds(tree.Scoped, kinds, inner) | st.builds(
        tree.Scoped, st.sampled_from(["earlier", "later"]), inner, maybe(counts)
    )


plain_clauses = st.one_of(
    st.builds(tree.Speaker, some(texts)),
    st.builds(tree.Field, texts, some(texts)),
    st.builds(tree.Tagged, some(st.builds(tree.Name, texts))),
    st.builds(tree.NewSpeaker),
    st.builds(tree.Only, some(leaves)),
    st.builds(tree.Repeats, some(leaves)),
    st.builds(tree.Holds, names),
)
clauses = plain_clauses | scoped(plain_clauses) | scoped(scoped(plain_clauses))
turns = st.tuples(texts, maybe(texts), st.none()) | st.tuples(
    st.just(""), maybe(texts), some(texts, 0)
)


@st.composite
def inline_tests(draw, labels, stretches=st.none()):  # noqa: B008
    dialogue = [Turn(*turn) for turn in draw(some(turns))]
    subject, stretch = draw(st.integers(0, len(dialogue) - 1)), draw(stretches)
    fields = tuple(draw(st.dictionaries(texts, texts, max_size=2)).items())
    dialogue[subject] = dialogue[subject]._replace(fields=fields)
    value = None if stretch is None else draw(maybe(values))
    return tree.Test(tuple(dialogue), subject, draw(labels), stretch, value, draw(st.booleans()))


def annotations(kinds, items, clauses, stretches):
    tests = some(inline_tests(st.none(), stretches), 0)
    return st.builds(
        tree.Annotation, maybe(texts), st.sampled_from(kinds), texts, items, clauses, tests
    )


def rules(**outcome):
    tests = some(inline_tests(st.none()), 0)
    return st.builds(tree.Rule, maybe(texts), conditions(clauses), tests=tests, **outcome)


weights = st.dictionaries(texts, numbers, min_size=1, max_size=3).map(
    lambda found: tuple(tree.Weight(*pair) for pair in found.items())
)
statements = st.one_of(
    rules(label=texts),
    rules(weights=weights),
    inline_tests(texts),
    annotations(["tag", "topic"], some(items), some(clauses, 0), st.none()),
    annotations(["tag", "topic"], st.just(()), some(clauses), st.none()),
    annotations(["slot"], some(items), some(clauses, 0), maybe(texts)),
    st.builds(tree.Use, texts),
    st.builds(tree.Include, texts),
    st.builds(tree.Positions, st.sampled_from(["features", "morphemes"])),
    st.builds(
        tree.Definition, st.sampled_from(["class", "word", "feature", "form"]), names, some(items)
    ),
    st.builds(tree.Inflect, some(names)),
    st.builds(tree.Rewrite, some(names, 0), items, some(names, 0)),
    st.builds(
        tree.Measure,
        names,
        st.sampled_from(["block-comparison", "vocabulary-introduction"]),
        some(items),
        counts,
        st.sampled_from([1, 3, 5]),
        numbers,
    ),
)
files = st.builds(tree.RuleFile, some(statements, 0))


def scatter(text, gaps, random):
    """The same tokens, with one of `gaps` around each. A `{}` in a gap becomes a serial number."""
    words = [*TokenList(text, ""), ""]
    return "".join(random.choice(gaps).format(at) + word for at, word in enumerate(words))
