"""`ruledsl lsp`"""

import click

from ruledsl.cli import options
from ruledsl.core.extras import require_extra


@click.command(epilog=options.examples("ruledsl lsp"))
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # VS Code's client adds it
def command() -> None:
    """Serve an editor over the Language Server Protocol.

    The editor starts this command, and talks to it on standard input and output.
    """
    require_extra("lsp", "pygls")

    from ruledsl.servers.lsp.server import server

    server.start_io()
