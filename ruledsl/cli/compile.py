"""`ruledsl compile`"""

import click

from ruledsl.cli import options, terminal
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, Span, counted


@click.command(
    epilog=options.examples("ruledsl compile && ruledsl run", "ruledsl compile my.rules")
)
@options.rules_argument
@collector_paused()
def command(rules: str | None) -> None:
    """Show a rule file's errors and warnings, and cache it.

    No other command needs this one first: each compiles whenever the cache is out of date.
    """
    from ruledsl.analysis.lint.warnings import find_warnings
    from ruledsl.analysis.queries import by_label
    from ruledsl.compiler import artefact
    from ruledsl.compiler.assembler import compile_file
    from ruledsl.ir.resolver import resolve
    from ruledsl.ir.sources import find_source

    source = find_source(options.choose_rules(rules))
    file = resolve(source)
    program, linked = compile_file(file), file.linked
    warnings = find_warnings(file)
    try:
        artefact.save(program, source, linked.uses)
    except OSError as error:
        message = f"the compiled rules could not be cached: {error.strerror}"
        hint = "every run will compile them again; RULEDSL_CACHE names another folder"
        place = Span(str(artefact.artefact_path(source).parent))
        warnings.append(Diagnostic("cache-unwritable", message, place, hint, "warning"))
    terminal.report(warnings, linked.sources)
    counts = {
        "rule": len(program.rule_names),
        "label": len(program.labels),
        **{kind: len(by_label(file.annotations, kind)) for kind in ("tag", "topic", "slot")},
        "warning": len(warnings),
    }
    summary = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    terminal.echo(f"Compiled {source.name}: {summary or 'no rules'}", stderr=True, bold=True)
