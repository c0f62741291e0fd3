"""`ruledsl serve`"""

import os

import click

from ruledsl.cli import options
from ruledsl.core.diagnostics import fault
from ruledsl.core.extras import require_extra

SECONDS_TO_FINISH = 20  # after SIGTERM; less than the 30 after which Kubernetes kills
STARTUP_FAILURES = (1, 3)  # with which uvicorn exits, by its version


@click.command(
    epilog=options.examples(
        "ruledsl serve -r bot.rules", "ruledsl serve --host 0.0.0.0 --workers 4"
    )
)
@options.rules_option
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on: loopback, unless given."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="P", help="8000, unless given."
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Processes: 1, unless given.",
)
def command(rules: str | None, host: str, port: int, workers: int) -> None:
    """Answer a bot over HTTP.

    An edit to the rules is taken up while the server runs, if it compiles and its tests pass.
    GET /openapi.json describes the endpoints.
    """
    require_extra("serve", "uvicorn")

    import uvicorn

    from ruledsl.servers.http import app

    rules = os.environ[app.RULES_VARIABLE] = options.choose_rules(rules)
    application = app.create_app(rules)  # so that errors show here, and once
    try:
        uvicorn.run(
            application if workers == 1 else f"{app.__name__}:from_environment",
            factory=workers > 1,
            host=host,
            port=port,
            workers=workers,
            lifespan="on",
            ws="none",
            access_log=False,  # a URL could hold an utterance
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
    except SystemExit as stop:
        if stop.code not in STARTUP_FAILURES:
            raise
        hint = "if the address is in use, choose another with --port"
        raise fault("cannot-serve", f"could not serve on {host}:{port}", hint=hint) from None
