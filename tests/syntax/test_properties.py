from random import Random

import lark
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl.syntax.formatter import reformat
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.parser import parse, parse_leniently
from ruledsl.syntax.printer import format_file, format_node
from ruledsl.syntax.render import render
from ruledsl.syntax.scanner import TokenList
from tests.syntax.strategies import AWKWARD, files, scatter


class WholeAtoms(lark.lark.PostLex):
    """Where no atom is expected, Lark would otherwise read `(usewords)` as `(use words)`."""

    always_accept = ("ATOM",)

    def process(self, stream):
        return stream


# Lark's own contextual lexer, as a reference for the scanner. `strict` refuses any conflict.
LARK = lark.Lark(grammar().lark.source_grammar, parser="lalr", postlex=WholeAtoms(), strict=True)
SPACES = [" ", " ", "\n", "\r\n", "\u3000", "\t", "\n\n\n", "\ufeff"]
COMMENTS = [*SPACES, *" " * 9, ' ; {} "(\n', "\n;;{}\n", "\n\n；{}）\n\n", " ;{} \n;\n"]
PIECES = [*"((((()))))", ":", '"予約"', "名詞", "3", "\n", *sorted(grammar().keywords), *AWKWARD]

randoms = st.integers(0, 1 << 32).map(Random)


def comments(text):
    return sorted(comment.value for comment in TokenList(text, "").comments)


def damage(text, random):
    words = TokenList(text, "")
    for _ in range(random.randint(1, 3)):
        at = random.randint(0, len(words))
        words[at : at + random.randint(0, 2)] = random.choices(PIECES, k=random.randint(0, 2))
    return " ".join(words)


def lark_accepts(text):
    try:
        LARK.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


def test_a_keyword_is_a_whole_atom():
    for text in ("(usewords)", "(features 名詞)", "(((a)) b (within3))"):
        assert parse_leniently(text)[1] and not lark_accepts(text)


@given(files)
def test_print_then_parse_is_the_identity(file):
    text = format_file(file)
    assert parse(text) == file
    assert reformat(text) == text
    assert parse(" ".join(map(format_node, file.statements))) == file
    assert lark_accepts(text)


@given(files, randoms)
def test_spacing_changes_nothing_but_blank_lines(file, random):
    text = format_file(file)
    tidy = reformat(scatter(text, SPACES, random)).replace("\r\n", "\n")
    assert tidy.replace("\n\n", "\n") == text.replace("\n\n", "\n")


@given(files, randoms)
def test_formatting_keeps_comments_anywhere_and_is_idempotent(file, random):
    untidy = scatter(format_file(file), COMMENTS, random)
    tidy = reformat(untidy)
    assert parse(tidy) == file
    assert comments(tidy) == comments(untidy)
    assert reformat(tidy) == tidy


@given(files, randoms)
@settings(max_examples=60)
def test_damaged_files_give_only_diagnostics_and_lark_agrees(file, random):
    printed = format_file(file)
    for _ in range(10):
        text = damage(printed, random)
        _, errors = parse_leniently(text, "f")
        assert all(error.hint and "^" in render(error, {"f": text}) for error in errors)
        if not set(text) & set("（）：；“”＂\r"):  # replaced before the grammar sees them
            tokens = TokenList(text, "f")
            accepted = not grammar().rejection(tokens)
            assert accepted == lark_accepts(text) or tokens.overridden_keywords
            assert accepted or errors


@given(st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join) | st.text(st.characters()))
@settings(max_examples=300)
def test_any_text_gives_a_tree_or_diagnostics(text):
    tree, errors = parse_leniently(text, "f")
    assert all(error.span.line >= 1 for error in errors)
    if not errors:
        assert parse(reformat(text)) == tree
