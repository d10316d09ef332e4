"""The commands of the service."""

import sys
from typing import Annotated

import typer
from typer import Option

from checkreader.app.schema.defaults import REQUEST_SECONDS, REVIEW_SHARE, SHIPPED_MODEL
from checkreader.app.schema.errors import UsageError
from checkreader.cli.shared import (
    DatabasePlace,
    DeviceName,
    InvoicesFile,
    IssuedFile,
    ModelPath,
    PageSeconds,
    PayerTableFile,
    ReviewShare,
    SettingsFile,
    Workers,
    clear_errors,
    warn,
)


def serve(
    host: Annotated[str, Option(envvar="CHECKREADER_HOST")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, envvar="CHECKREADER_PORT")] = 8000,
    allow_anonymous: Annotated[
        bool, Option("--allow-anonymous", help="Listen beyond loopback without CHECKREADER_API_KEY.")
    ] = False,
    database: DatabasePlace = None,
    review_share: ReviewShare = REVIEW_SHARE,
    retention_days: Annotated[
        float | None,
        Option(
            min=0,
            envvar="CHECKREADER_RETENTION_DAYS",
            help="Delete a finished batch this long after its last change.",
            show_default="never",
        ),
    ] = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    workers: Workers = None,
    timeout: PageSeconds = 60,
    request_timeout: Annotated[
        float, Option(min=0.001, max=1e6, help="The seconds that a request may take to arrive, and to be read.")
    ] = REQUEST_SECONDS,
    payer_table: PayerTableFile = None,
    issued: IssuedFile = None,
    invoices: InvoicesFile = None,
    settings: SettingsFile = None,
) -> None:
    """Run the REST API and the review pages."""
    from checkreader.app.batch.workers.job import JobSettings
    from checkreader.app.batch.workers.readers import WorkerSettings
    from checkreader.app.inputs.settings import load_settings
    from checkreader.app.matching.tables import Tables
    from checkreader.service.runtime.credentials import Credentials
    from checkreader.service.runtime.settings import Limits, ServerSettings
    from checkreader.service.server import run_server

    with clear_errors():
        reading, pool = JobSettings(model, device), WorkerSettings(workers, seconds=timeout)
        credentials, limits = Credentials.load(allow_anonymous), Limits(request_seconds=request_timeout)
        served = ServerSettings(
            reading, pool, credentials, limits, review_share, retention_days, load_settings(settings)
        )
        run_server(host, port, database, served, Tables.read(payer_table, issued, invoices, warn))


def hash_password() -> None:
    """Ask for a reviewer's password, or read it from stdin, and print its hash for CHECKREADER_REVIEWERS."""
    from checkreader.service.runtime import credentials

    with clear_errors():
        if sys.stdin.isatty():
            password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
        elif not (password := sys.stdin.readline().rstrip("\r\n")):
            raise UsageError("The password is empty.")
    typer.echo(credentials.hashed(password))
