"""`ruledsl fmt`"""

import sys
from pathlib import Path

import click

from ruledsl.cli import options, terminal
from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.core.files import decode, write_atomically
from ruledsl.ir.sources import Source, find_source


@click.command(
    epilog=options.examples(
        "ruledsl fmt my.rules",
        "ruledsl fmt --check *.rules",
        "ruledsl fmt - < my.rules",
    )
)
@click.argument("rules", type=options.RULES, nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file is not formatted.")
def command(rules: tuple[str, ...], check: bool) -> None:
    """Rewrite rule files in the canonical layout.

    Comments and Windows line ends are kept, and files are written in UTF-8. A file with a syntax
    error is left as it is. With - for RULES, standard input is formatted to standard output.
    """
    failed = False
    for name in rules or [options.choose_rules(None)]:
        try:
            changed = format_stream(check) if name == "-" else format_path(name, check)
        except RuledslError as error:
            terminal.report(error.diagnostics, error.sources)
            failed = True
            continue
        if changed and check:
            terminal.echo(f"{name} is not formatted")
            failed = True
        elif name != "-":
            terminal.note(f"Formatted {name}" if changed else f"{name} is already formatted")
    if failed:
        raise SystemExit(1)


def formatted(source: Source) -> bytes:
    from ruledsl.ir.linker import link
    from ruledsl.syntax.formatter import may_depend_on_definitions, reformat

    if not may_depend_on_definitions(source.text):
        return reformat(source.text, source.name).encode()
    return reformat(source.text, source.name, link(source).overridden_keywords).encode()


def format_stream(check: bool) -> bool:
    before = sys.stdin.buffer.read()
    after = formatted(Source("<stdin>", decode(before, "<stdin>"), Path()))
    if not check:
        sys.stdout.buffer.write(after)
    return after != before


def format_path(name: str, check: bool) -> bool:
    source = find_source(name)
    after = formatted(source)
    path = Path(name)
    if after == (path.read_bytes() if path.is_file() else source.text.encode()):
        return False
    if not check:
        if not path.is_file():
            hint = "give a file's path, or - for standard input"
            raise fault("not-a-file", "this is no file to rewrite", Span(name), hint)
        write_atomically(path, after)
    return True
