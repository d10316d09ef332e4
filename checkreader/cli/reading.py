"""The commands that read in their own process."""

from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from checkreader.app.choices import SHIPPED_MODEL, TextFormat
from checkreader.app.schema.errors import InputError, UsageError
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
    SettingsFile,
    clear_errors,
    load_and_warn,
    results,
)


def explain(
    image: Annotated[Path, Argument(help="A scan, or a cash letter.", dir_okay=False)],
    output: Annotated[Path, Option("--output", "-o", help="The HTML page to write.")],
    page: Annotated[int, Option(min=1, help="The page, as in a record's source.")] = 1,
    item: Annotated[
        int | None, Option(min=1, help="The slip on it, or a cash letter's item.", show_default="the likeliest check")
    ] = None,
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
    settings: SettingsFile = None,
) -> None:
    """Show why: field candidates, cuts, the graph and the best paths."""
    from checkreader.app.inputs import Pages
    from checkreader.app.models.inference_model import for_inference
    from checkreader.app.options import Options
    from checkreader.app.output.explain import explain as explanation
    from checkreader.app.schema.options import ReadOptions

    with clear_errors():
        given = ReadOptions.of(field, country, max_error, require, refer_on, allow, business_date, payees, payers)
        options = Options.of(given)
        with closing(Pages()) as pages:
            is_letter = any(scan.source.x9 for scan in pages.scans_of(image).values())
            found, slip = pages.item_at(image, page, (is_letter and item) or 1), None if is_letter else item
        if isinstance(found.content, InputError):
            raise found.content
        output.write_text(
            explanation(for_inference(load_and_warn(model, device)), found.content, found.source, options, slip),
            "utf-8",
        )


def ocr(
    paths: Paths,
    style: Annotated[TextFormat | None, Option("--format", show_default="by the output's extension, or text")] = None,
    output: Results = None,
    overwrite: Overwrite = False,
    lexicon: Annotated[Path | None, Option(help="A file of expected words, one a line.")] = None,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    settings: SettingsFile = None,
) -> None:
    """Read the lines of text on any page of print or hand printing."""
    from checkreader.app.grammars.text import lexicon_of
    from checkreader.app.inputs import items
    from checkreader.app.models.inference_model import for_inference
    from checkreader.app.output.tables import printable, text_format_of, write_pages
    from checkreader.app.reading.page_text import read_pages
    from checkreader.app.schema.records import TextPage

    failures = []

    def reported(page: TextPage) -> TextPage:
        if page.error:
            failures.append(page.error)
            typer.echo(printable(f"{page.source}: {page.error.message}"), err=True)
        return page

    with clear_errors():
        scans = chain.from_iterable(map(items, paths))
        if (first := next(scans, None)) is None:
            raise UsageError("There are no scans in " + ", ".join(map(str, paths)) + ".")
        pages = read_pages(for_inference(load_and_warn(model, device)), chain([first], scans), lexicon_of(lexicon))
        with results(output, overwrite) as stream:
            write_pages(stream, style or text_format_of(output), map(reported, pages))
    raise typer.Exit(SOME_FAILED if failures else 0)
