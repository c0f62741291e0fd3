from pathlib import Path

import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.turn import Turn
from ruledsl.ir.sources import shipped_files
from ruledsl.syntax import tree
from ruledsl.syntax.formatter import reformat
from ruledsl.syntax.printer import format_file, format_node

LAYOUT = Path(__file__).with_name("layout")
SHIPPED = list(shipped_files().values())


def test_the_canonical_layout():
    tidy = (LAYOUT / "tidy.rules").read_text(encoding="utf-8")
    assert reformat((LAYOUT / "untidy.rules").read_text(encoding="utf-8")) == tidy
    assert reformat(tidy) == tidy


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_shipped_files_are_formatted(file):
    text = file.read_text(encoding="utf-8")
    assert reformat(text) == text


@pytest.mark.parametrize("text", ["", "; only\n", "; one\n\n; two\n", "(use a) ;\n;\n"])
def test_files_with_little_in_them(text):
    assert reformat(text) == text


def test_a_tree_built_in_code_keeps_its_comments_as_comments():
    test = tree.Test((Turn("はい"),), remark=" row 7")
    rule = tree.Rule("a b", tree.Condition(), "x", tests=(test,), comments=(" 1\n(use evil)",))
    last = tree.Rule(None, tree.Condition(), "\x1b[2J", remark=" 2\r3")
    assert format_file(tree.RuleFile((tree.Use("words"), rule, last), comments=(" top",))) == (
        "; top\n\n(use words)\n\n"
        '; 1\n;(use evil)\n"a b": (((文末)) x\n        (test "はい")) ; row 7\n\n'
        '(((文末)) "\\u001b[2J") ; 2\n;3\n'
    )
    assert format_node(rule) == '"a b": (((文末)) x (test "はい"))'


def test_a_sequence_in_a_sequence_is_spliced():
    inner = tree.Pattern((tree.Literal("b"), tree.Name("c")))
    assert format_node(tree.Pattern((tree.Name("a"), inner))) == '(a "b" c)'


def test_a_file_that_would_not_read_back_is_refused():
    at_the_limit = "((" + "(or " * 62 + "a" + ")" * 63 + " x)"  # printing adds a pair
    with pytest.raises(RuledslError, match="cannot-format"):
        reformat(at_the_limit)
