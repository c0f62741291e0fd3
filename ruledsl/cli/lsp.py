"""`ruledsl lsp`"""

from importlib.util import find_spec

import click

from ruledsl.cli import options
from ruledsl.core.diagnostics import fault


@click.command(epilog=options.examples("ruledsl lsp"))
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # VS Code's client adds it
def command() -> None:
    """Serve an editor over the Language Server Protocol.

    The editor starts this command, and talks to it on standard input and output.
    """
    if find_spec("pygls") is None:
        hint = "install it with: pip install 'pygls>=2', or install ruledsl with its extra [lsp]"
        raise fault("missing-extra", "the language server needs the package pygls", hint=hint)

    from ruledsl.servers.lsp.server import server

    server.start_io()
