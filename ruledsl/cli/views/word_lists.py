"""A log's words on standard output: the first few for people, or all for programs."""

from collections.abc import Iterator
from itertools import chain, islice

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.grid import Share, grid
from ruledsl.cli.views.screen import Screen
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.batch import Batch, Record
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter
from ruledsl.explore.words import WordTable

TOP, TOP_OF_GROUP = 30, 10  # the words in a table, unless asked
MOST_GROUPS = 30
RECORDS_AT_ONCE = 10_000
LEAST_KEYNESS = 3.84  # below it, chance alone gives such a difference more than 5 times in 100
EXAMPLE_LENGTH, BEFORE_WORD = 26, 10  # characters, which count half in ASCII
HEADINGS = {"count": "Commonest", "keyness": "Most distinctive"}


def word_records(
    table: WordTable, sort: str, top: int | None, format: str, bom: bool
) -> Iterator[bytes]:
    writer = JsonlWriter(()) if format == "jsonl" else CsvWriter((), Survey(table.fields), bom)
    yield writer.header()
    records = chain.from_iterable(table.records(group, sort, top) for group in table.groups)
    while some := list(islice(records, RECORDS_AT_ONCE)):
        yield writer.format(Batch("", some), ())


def word_lists(table: WordTable, sort: str | None, top: int | None, uncovered: bool) -> bytes:
    """Without a `sort`, groups get both lists."""
    screen, lines = Screen.of_stdout(), list[str]()
    by_group = table.by is not None
    orders = [sort] if sort else ["count", "keyness"] if by_group else ["count"]
    noun = "uncovered utterance" if uncovered else "utterance"
    for group in table.groups[:MOST_GROUPS]:
        size = counted(table.sizes[group], noun)
        if table.sizes[group] < table.total:
            size += f" of {table.total:,}"
        heading = f"{table.by} {group or '(empty)'}: {size}" if by_group else size
        lines += ["", screen.paint(safe(heading), "heading")]
        for order in orders:
            records = table.records(group, order, top or (TOP_OF_GROUP if by_group else TOP))
            lines += [HEADINGS[order], *_rows(list(records), order, screen)]
    if (hidden := len(table.groups) - MOST_GROUPS) > 0:
        lines += ["", f"{counted(hidden, 'smaller group')} left out; --format csv prints all."]
    return screen.encode(lines[1:] or ["The rules cover every utterance."])


def _rows(records: list[Record], order: str, screen: Screen) -> list[str]:
    titles = {name: name for name in ("word", "pos", "count", "utterances", "share")}
    if order == "keyness":
        titles["keyness"] = "keyness"
        records = [each for each in records if (each["keyness"] or 0) >= LEAST_KEYNESS]
    for each in records:
        each |= {"share": Share(each["share"]), "keyness": round(each["keyness"] or 0)}
        each["example"] = _around(each["example"], each["spellings"])
    return grid(records, titles | {"example": "example"}, screen) if records else ["  none"]


def _around(text: str, spellings: list[str]) -> str:
    """The part of a long example that has the word, or its stem if it is inflected there."""
    scale = 1 + text.isascii()
    if len(text) <= EXAMPLE_LENGTH * scale:
        return text
    places = (text.find(each) for each in (*spellings, *(each[:-1] for each in spellings)))
    start = next((place for place in places if place >= 0), 0) - BEFORE_WORD * scale
    start = max(min(start, len(text) - EXAMPLE_LENGTH * scale), 0)
    stop = start + EXAMPLE_LENGTH * scale
    return "…" * (start > 0) + text[start:stop] + "…" * (stop < len(text))
