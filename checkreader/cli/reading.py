"""The commands that read images."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from checkreader.app.errors import InputError, UsageError
from checkreader.app.explain import explain as explanation
from checkreader.app.inputs import Item, items
from checkreader.app.model import SHIPPED_MODEL, load_model
from checkreader.app.ocr import read_pages
from checkreader.app.options import Options
from checkreader.app.output import Format, TextFormat, format_of, record_writer, text_format_of, write_pages
from checkreader.app.reader import read_items
from checkreader.app.records import TextPage
from checkreader.app.text import lexicon_of
from checkreader.app.threads import two_lanes
from checkreader.cli.shared import (
    SOME_FAILED,
    Allow,
    BusinessDate,
    Country,
    DeviceName,
    Field,
    MaxError,
    ModelPath,
    Names,
    Overwrite,
    Paths,
    ReferOn,
    Require,
    Results,
    clear_errors,
    results,
    warn_of_rate,
)


def read(
    paths: Paths,
    style: Annotated[Format | None, Option("--format", show_default="by the output's extension, or table")] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    field: Field = None,
    country: Country = "auto",
    max_error: MaxError = None,
    require: Require = None,
    refer_on: ReferOn = None,
    allow: Allow = None,
    business_date: BusinessDate = None,
    payees: Names = None,
    payers: Names = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Read each check, and accept it or refer it."""
    statuses: Counter[str] = Counter()
    with clear_errors():
        options = Options.of(field, country, max_error, require, refer_on, allow, business_date, payees, payers)
        networks, scans = load_model(model, device), _scans(paths)
        warn_of_rate(networks, options)
        with results(output, overwrite) as stream, two_lanes() as lanes:
            write = record_writer(stream, style or format_of(output))
            for record in read_items(networks, scans, options, lanes):
                write(record)
                stream.flush()
                statuses[record.status] += 1
    typer.echo(", ".join(f"{statuses[status]} {status}" for status in ("accepted", "referred", "failed")), err=True)
    raise typer.Exit(SOME_FAILED if statuses["failed"] else 0)


def explain(
    image: Annotated[Path, Argument(help="An image; of several pages, the first.", dir_okay=False)],
    output: Annotated[Path, Option("--output", "-o", help="The HTML page to write.")],
    field: Field = None,
    country: Country = "auto",
    max_error: MaxError = None,
    require: Require = None,
    refer_on: ReferOn = None,
    allow: Allow = None,
    business_date: BusinessDate = None,
    payees: Names = None,
    payers: Names = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Show why: field candidates, cuts, the graph and the best paths."""
    with clear_errors():
        options = Options.of(field, country, max_error, require, refer_on, allow, business_date, payees, payers)
        item = next(items(image))
        if isinstance(item.content, InputError):
            raise item.content
        output.write_text(explanation(load_model(model, device), item.content, item.source, options), "utf-8")


def ocr(
    paths: Paths,
    style: Annotated[TextFormat | None, Option("--format", show_default="by the output's extension, or text")] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    lexicon: Annotated[Path | None, Option(help="A file of expected words, one a line.")] = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Read the lines of text on any page of print or hand printing."""
    failures = []

    def reported(page: TextPage) -> TextPage:
        if page.error:
            failures.append(page.error)
            typer.echo(f"{page.source.path}: {page.error.message}", err=True)
        return page

    with clear_errors():
        pages = read_pages(load_model(model, device), _scans(paths), lexicon_of(lexicon))
        with results(output, overwrite) as stream:
            write_pages(stream, style or text_format_of(output), map(reported, pages))
    raise typer.Exit(SOME_FAILED if failures else 0)


def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
) -> None:
    """Run the REST API."""
    import uvicorn

    from checkreader.service.api import create_app

    with clear_errors():
        app = create_app(load_model(model, device), os.environ.get("CHECKREADER_API_KEY"))
    uvicorn.run(app, host=host, port=port)


def _scans(paths: list[Path]) -> Iterator[Item]:
    scans = chain.from_iterable(map(items, paths))
    if (first := next(scans, None)) is None:
        raise UsageError("There are no scans in " + ", ".join(map(str, paths)) + ".")
    return chain([first], scans)
