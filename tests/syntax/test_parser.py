import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source
from ruledsl.syntax import tree
from ruledsl.syntax.formatter import reformat
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.parser import MAX_CHARACTERS, MAX_ERRORS, parse, parse_leniently
from ruledsl.syntax.render import render
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import OVERRIDABLE, RESERVED
from ruledsl.syntax.usage import USAGE
from ruledsl.syntax.walk import walk

BROKEN = sorted(Path(__file__).with_name("errors").glob("*.rules"))
CLEAN = '(class 色 "赤")\nrule-18: (((色)("（青）：")) 真偽値:OK)\n'


def codes(text):
    return [error.code for error in parse_leniently(text)[1]]


def test_the_papers_notation_as_printed():
    patterns = (tree.Pattern((tree.Name("動態述語"),)), tree.Pattern((tree.Name("OK述語"),)))
    for prefix, name in [("", None), ("rule-18: ", "rule-18"), ("rule-18:", "rule-18")]:
        (rule,) = parse(prefix + "(((動態述語)(OK述語)) 真偽値:OK)").statements
        assert rule == tree.Rule(name, tree.Condition(patterns), "真偽値:OK")


@pytest.mark.parametrize("word", ["007", "1.50", "a:b", "NA", *sorted(grammar().keywords)])
def test_labels_and_rule_names_are_always_text(word):
    bare = parse(f'{word}: (((文末)) {word} (not ("a")))\n(test "a" {word})')
    assert bare == parse(f'"{word}": (((文末)) "{word}" (not ("a")))\n(test "a" "{word}")')
    assert (bare.rules[0].name, bare.rules[0].label, bare.statements[1].label) == (word,) * 3


def test_only_keywords_are_refused_as_class_names():
    for word in grammar().keywords:
        found = codes(f'(class {word} "a")')
        assert found == (["keyword-as-name"] if word in RESERVED else [])
        rule = f"((({word})) x (also ({word} {word})) (only ({word})))"
        assert found or not codes(f'{rule} (class {word} "a")')


def test_every_keyword_that_could_start_a_sequence_is_reserved_or_overridable():
    for prefix in ("(class a (", "(class a (b (", "(((a)) b (not (", "(tag a ("):
        _, expected = grammar().rejection(TokenList(prefix, ""))
        assert expected & grammar().keywords <= RESERVED | OVERRIDABLE


@pytest.mark.parametrize("kind", ["class", "word", "feature", "form"])
def test_a_definition_anywhere_overrides_a_keyword(kind):
    sequence = tree.Pattern((tree.Name("many"), tree.Name("名詞")))
    file = parse(f'(class a (many 名詞) (optional b)) ({kind} many "多くの")')
    assert file.statements[0].items == (sequence, tree.Optional(tree.Name("b")))
    assert parse("(class a (many 名詞))", defined=frozenset(["many"])).statements[0].items == (
        sequence,
    )


@pytest.mark.parametrize(
    "other",
    [
        "(class b (word many))",
        "(measure many block-comparison (terms a) (block 1) (smooth 1) (c 1))",
    ],
)
def test_what_defines_no_class_overrides_no_keyword(other):
    file = parse(f"(class a (many 名詞)) {other}")
    assert file.statements[0].items == (tree.Many(tree.Name("名詞")),)


@pytest.mark.parametrize(
    ("written", "value"),
    [("2", 2), ("-0.50", -0.5), ("1e3", 1000.0), ('"2"', "2")]
    + [(text, text) for text in ("007", "２", "+1", "1.", "14:30", "2024-04-01", "null", "NaN")],
)
def test_only_an_unquoted_json_number_is_a_number(written, value):
    text = f'(slot a (as {written} b) (test "c" "d" {written}))'
    for (slot,) in (parse(text).statements, parse(reformat(text)).statements):
        assert repr(slot.items[0].value) == repr(slot.tests[0].value) == repr(value)


@pytest.mark.parametrize("meant", [r"\d{4}", r"\bNo\.\s*\p{Han}", r"a\(\w\)"])
def test_the_hint_for_a_regex_with_single_backslashes_can_be_pasted(meant):
    (error,) = parse_leniently(f'(slot a (regex "{meant}"))')[1]
    (slot,) = parse(f"(slot a (regex {error.hint.removeprefix('write ')}))").statements
    assert slot.items == (tree.Regex(meant),)


def test_every_keyword_has_its_usage():
    assert set(USAGE) == grammar().keywords >= RESERVED | OVERRIDABLE


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\u3000"),
        CLEAN.replace(" ", "\xa0"),
        "（class 色 “赤”）\nrule-18：（（（色）（”（青）：”）） 真偽値：OK）；注 “\n",
    ],
)
def test_what_editors_and_input_methods_write(text):
    assert parse(text) == parse(CLEAN)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("(((or a b)) x (not (or c d)))", "((((or a b))) x (not ((or c d))))"),
        ("(() x (new-speaker))", "(((文末)) x (new-speaker))"),
        ("(((a)) x (new-speaker) (within ３))", "(((a)) x (within 3) (new-speaker))"),
        (r'(use "a\/b c\ud83d\ude00")', '(use "a/b c😀")'),
    ],
)
def test_other_spellings(short, full):
    assert parse(short) == parse(full)


def test_curly_quotes_inside_a_string_are_text():
    assert parse('(test "“はい”；" x)').statements[0].turns[0].text == "“はい”；"


def test_spans_count_characters_from_one():
    (rule,) = parse('\ufeff; 注\r\n😀: ((("予約"\r\n   名詞)) x)', "f").statements
    assert [(type(node).__name__, *node.span[1:]) for node in walk(rule)] == [
        ("Rule", 2, 1, 3, 11),
        ("Condition", 2, 5, 3, 8),
        ("Pattern", 2, 6, 3, 7),
        ("Literal", 2, 7, 2, 11),
        ("Name", 3, 4, 3, 6),
    ]


@pytest.mark.parametrize("path", BROKEN, ids=lambda path: path.stem)
def test_messages(path):
    with pytest.raises(RuledslError) as raised:
        parse(path.read_text(encoding="utf-8"), path.name)
    error = pickle.loads(pickle.dumps(raised.value))
    shown = "\n\n".join(render(diagnostic, error.sources) for diagnostic in error.diagnostics)
    assert shown + "\n" == path.with_suffix(".txt").read_text(encoding="utf-8")


def test_good_statements_survive_their_neighbours():
    file, errors = parse_leniently('a: (((x)) y\nb: (((x)) y)\n(class c "d"\n(((x)) z)')
    assert [error.span[1:3] for error in errors] == [(1, 4), (3, 1)]
    assert [rule.label for rule in file.rules] == ["y", "z"]
    assert file.broken_names == {"c"}


def test_an_overridden_keyword_is_known_even_if_recovery_passes_over_it():
    file, _ = parse_leniently("(class x (many a b)) (class as (many a b))")
    assert file.broken_names == {"x", "as"}


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("(slot x many 名詞)", "(many ITEM) is an item"),
        ('((("はい")(field "state" "ask")) x)', "is a clause"),
        ('(tag x "猫" (not (tag 名詞)))', "write (tagged TAG…)"),
        ('(tag 苦情 "遅い") (((苦情)) x)', "(tagged 苦情)"),
        ("(slot いつ 日付)", "(use values)"),
    ],
)
def test_a_slip_that_reads_as_an_unknown_name_gets_its_own_hint(statement, hint):
    (error,) = resolve(Source("f", f"(use words) {statement}")).errors
    assert error.code == "unknown-name" and hint in error.hint


def test_limits():
    def nested(depth):
        return "(class a " + "(or " * (depth - 1) + "b" + ")" * depth

    assert codes(nested(64)) == []
    for text in (nested(65), nested(10_000), "(" * 10_000, "(" * 10_000 + ")" * 10_000):
        assert codes(text) == ["too-deep"]
    assert codes(" " * (MAX_CHARACTERS + 1)) == ["file-too-large"]
    assert codes("(((a)) b\n" * 2000) == ["unclosed-bracket"] * MAX_ERRORS + ["too-many-errors"]
    assert codes(f"(((a)) b (within {'9' * 5000}))") == ["bad-number"]
    assert codes('(use "\ud800")') == ["encoding"]


def test_rendering_keeps_escapes_as_text_and_shortens_long_lines():
    line = "あ" * 500 + "\x1b[2Jここ" + "x" * 500
    related = ((Span("f", 2), "it is here"), (Span("gone", 3, 1), "and here"))
    diagnostic = Diagnostic("c", "a\nb", Span("f", 1, 505, 1, 507), None, "warning", related)
    assert render(diagnostic, {"f": f"{line}\nsecond"}).split("\n") == [
        r"warning[c]: a\nb",
        " --> f:1:505",
        "1 | …" + "あ" * 56 + r"\u001b[2Jここ" + "x" * 60 + "…",
        "  | " + " " * (1 + 112 + 9) + "^^^^",
        "  = note: it is here",
        " --> f:2",
        "2 | second",
        "  = note: and here",
        " --> gone:3:1",
    ]


def test_keyword_lists_follow_the_grammar():
    assert grammar().clause_keywords >= {"within", "earlier", "new-speaker", "holds"}
    assert grammar().statement_keywords >= {"class", "use", "measure", "test"}
    assert not grammar().clause_keywords & {*grammar().statement_keywords, "or", "weights"}


def test_threads_parse_at_once_without_mixing_their_errors():
    def files_blamed(file):
        return [error.span.file for error in parse_leniently("(((not)) x)\n" * 900, file)[1]]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(files_blamed, "abcd")) == [[file] * 900 for file in "abcd"]
