"""Literals written in the belief that they mean something else: a regex, a glob, or a choice."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from ruledsl.analysis.explain.word_lists import WordList, found_only_apart, or_hint, word_lists
from ruledsl.analysis.naming import warning
from ruledsl.analysis.queries import own_literals, own_statements
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.features.tokens import TokenBatch
from ruledsl.ir.resolver import ResolvedFile
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.spelling import quote

# Only what is seldom text: C++, 2*3, [至急], 100$, 本当? and (*^^*) are left alone.
_is_regex = re.compile(
    r"""
    [\w)\]] \| [\w(\[]                          # a|b
    | [\w)\]] \.(?:[*+]|\?\w) | \.[*+] [\w(\[?] | ^\.[*+]$  # a.*b
    | \[ [^\]]* \w-\w [^\]]* \] | \[\^ \w       # [0-9], [^a]
    | \w \[ [ぁ-ヺ]+ \] | \[ [ぁ-ヺ]+ \] \w       # 届[かき]
    | \w [)\]] [*+?] | \(\? [:i=!<]             # (ab)+, (?:
    | . \{ \d+ ,? \d* \}                        # a{4}
    | \\ [dDwWsSb] (?![a-z]{2}) | \\ [.?(] | \\p\{  # \d
    | ^\^ [^\W_a-zωー] | ^\^ [a-z]{2} | [^\W\d] \$$  # ^a, a$
    | [ぁ-ゖー] \+ (?:[ぁ-ゖ]|$) | ^[おご] \? \w  # すごー+い, お?風呂
    """,
    re.VERBOSE,
).search
_is_glob = re.compile(r"^\*+\.?[^\W\d]|[^\W\d]\*+(?:\w|$)|^%[^\W\d].*%$|^[^\W\d]+\?{2,}\w").search
_is_choice = re.compile(r"\w+(?:\|\w+)+").fullmatch
_split_at_wildcards = re.compile(r"\.[*+]\??|[*%]+|\?{2,}").split


def literal_mistakes(file: ResolvedFile) -> Iterator[Diagnostic]:
    for text, literal in own_literals(own_statements(file)).items():
        if found := _pattern_syntax(normalize("NFKC", text)):
            message = f"{quote(text)} is no {found[0]}: it matches just these characters"
            yield warning("regex-in-literal", message, literal.syntax.span, found[1])
    yield from (_for_or(each) for each in _untested_lists(file) if each.is_unlikely_phrase)


def lists_not_in_data(
    file: ResolvedFile, dataset: Dataset, tokens: TokenBatch
) -> Iterator[Diagnostic]:
    doubtful = [each for each in _untested_lists(file) if not each.is_unlikely_phrase]
    for each in found_only_apart(doubtful, dataset.turns, tokens, least=2):
        yield _for_or(each, ", and the data has them only apart")


def _untested_lists(file: ResolvedFile) -> Iterator[WordList]:
    """A test shows what its author means, and a learner weighs any words that it saw together."""
    return word_lists(
        each
        for each in own_statements(file)
        if not (getattr(each.syntax, "tests", ()) or getattr(each.syntax, "weights", ()))
    )


def _for_or(words: WordList, evidence: str = "") -> Diagnostic:
    message = f"{format_node(words.syntax)} matches these words only side by side{evidence}"
    hint = f"{or_hint(words.texts)}; if you mean the phrase, make it one literal"
    return warning("sequence-for-or", message, words.syntax.span, hint)


def _pattern_syntax(text: str) -> tuple[str, str] | None:
    """What the text looks like, and how to write that."""
    if text.isalnum() or not ((is_regex := _is_regex(text)) or _is_glob(text)):
        return None
    kind = "regular expression" if is_regex else "wildcard pattern"
    if _is_choice(choice := text.removeprefix("(").removesuffix(")")):
        return kind, or_hint(choice.split("|"))
    pieces = list(filter(None, _split_at_wildcards(text)))
    if pieces and all(map(str.isalnum, pieces)):
        items = [f"(contains {quote(piece)})" for piece in pieces]
        if items[1:]:
            return kind, f"patterns may have any gap between them: ({') ('.join(items)})"
        return kind, f"for any word that holds it, write {items[0]}"
    if not is_regex:
        text = ".*".join(map(re.escape, _split_at_wildcards(text)))
    if text.startswith("^") or text.endswith("$"):
        return (
            kind,
            'for an edge of the utterance, write 発話頭 or 発話末 beside it; else (regex "…")',
        )
    return kind, f"write (regex {quote(text)})"
