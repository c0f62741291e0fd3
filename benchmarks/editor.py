"""An editor's diagnostics against one compile, and parsing against Lark's generic tree.

python -m benchmarks.editor DATA
"""

import os
import sys
import tempfile
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from lark import Lark

from benchmarks.checking import generated_files, quoted_sentences
from benchmarks.common import seconds
from ruledsl.cli.compile import command
from ruledsl.compiler.assembler import compile_file
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import find_source
from ruledsl.servers.lsp.document import Document
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.parser import parse
from ruledsl.syntax.printer import format_file


def time_diagnostics(name, text, path):
    """`compile` is the command without its start-up. `bare` leaves out its warnings and cache."""
    path.write_text(text, "utf-8")
    editor = seconds(lambda: Document(path.as_uri(), text, path).diagnostics())
    with redirect_stderr(StringIO()):
        whole = seconds(lambda: command.callback(str(path)))
    bare = seconds(lambda: compile_file(resolve(find_source(path))))
    print(f"{name:<22}{editor:>14.3f}{editor / whole:>12.2f}{editor / bare:>12.2f}")


def time_syntax(name, text):
    """Lark stops at its own generic tree, while ours is the finished one, with spans."""
    lark, tree = Lark(grammar().lark.source_grammar, parser="lalr"), parse(text)
    ours, theirs = seconds(lambda: parse(text)), seconds(lambda: lark.parse(text))
    printing = seconds(lambda: format_file(tree))
    print(f"{name:<22}{ours:>14.3f}{ours / theirs:>12.2f}{printing:>12.3f}")


def main(data):
    sentences = quoted_sentences(data)
    print(f"{'1,000 rules':<22}{'diagnostics s':>14}{'× compile':>12}{'× bare':>12}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RULEDSL_CACHE"] = folder
        for name, text in generated_files(sentences, 1_000).items():
            time_diagnostics(name, text, Path(folder, "benchmark.rules"))
    print(f"{'10,000 rules':<22}{'parse s':>14}{'× Lark':>12}{'print s':>12}")
    for name, text in generated_files(sentences, 10_000).items():
        time_syntax(name, text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
