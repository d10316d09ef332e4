"""The commands that read in their own process."""

from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.app.schema.errors import InputError, UsageError
from checkreader.app.schema.formats import name_by_suffix
from checkreader.app.schema.options import Options
from checkreader.app.system.files import atomically
from checkreader.cli.shared import (
    OF_ONE_PAGE,
    SOME_FAILED,
    DeviceName,
    ModelPath,
    Overwrite,
    Paths,
    Results,
    SettingsFile,
    clear_errors,
    load_and_warn,
    require_free,
    results,
    takes_options,
)

_TEXT_SUFFIXES = {
    "text": (".txt", ""), "json": (".json",), "jsonl": (".jsonl", ".ndjson"), "hocr": (".hocr",), "alto": (".xml",),
    "pdf": (".pdf",),
}  # fmt: skip


@takes_options(*OF_ONE_PAGE)
def explain(
    image: Annotated[Path, Argument(help="A scan, or a cash letter.", dir_okay=False)],
    output: Annotated[Path, Option("--output", "-o", help="The HTML page to write.")],
    page: Annotated[int, Option(min=1, help="The page, as in a record's source.")] = 1,
    item: Annotated[
        int | None, Option(min=1, help="The slip on it, or a cash letter's item.", show_default="the likeliest check")
    ] = None,
    *,
    options: Options,
    model: ModelPath = SHIPPED_MODEL,
    device: DeviceName = "auto",
    settings: SettingsFile = None,
) -> None:
    """Show why: field candidates, cuts, the graph and the best paths."""
    from checkreader.app.inputs import Pages
    from checkreader.app.models.inference_model import for_inference
    from checkreader.app.output.explain import explain as explanation

    with clear_errors():
        name_by_suffix(output, {"html": (".html", ".htm", "")})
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
    style: Annotated[
        Literal["text", "json", "jsonl", "hocr", "alto", "pdf"] | None,
        Option("--format", show_default="by the output's extension, or text"),
    ] = None,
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
    from checkreader.app.inputs.table_files import entries_of
    from checkreader.app.inputs.typed import printable
    from checkreader.app.models.inference_model import for_inference
    from checkreader.app.output.text_pages import write_pages
    from checkreader.app.pipeline import read_text
    from checkreader.app.schema.records import TextPage

    failures = []

    def reported(page: TextPage) -> TextPage:
        if page.error:
            failures.append(page.error)
            typer.echo(printable(f"{page.source}: {page.error.message}"), err=True)
        return page

    with clear_errors():
        chosen = style or name_by_suffix(output, _TEXT_SUFFIXES)
        if chosen == "pdf" and not output:
            raise UsageError("pdf needs a result file: pass -o FILE.")
        if output and output.exists() and any(path.exists() and path.samefile(output) for path in paths):
            raise UsageError(f"{output} cannot be both a scan and the output.")
        scans = chain.from_iterable(map(items, paths))
        if (first := next(scans, None)) is None:
            raise UsageError("There are no scans in " + ", ".join(map(str, paths)) + ".")
        reader, words = for_inference(load_and_warn(model, device)), lexicon_of(entries_of(lexicon, "lexicon"))
        pages = ((item, reported(read_text(reader, item, words))) for item in chain([first], scans))
        if chosen == "pdf" and output:
            from checkreader.app.output.searchable_pdf import write_searchable_pdf

            require_free(output, overwrite)
            with atomically(output) as partial:
                write_searchable_pdf(partial, pages)
        else:
            with results(output, overwrite) as stream:
                write_pages(stream, chosen, (page for _, page in pages))
    raise typer.Exit(SOME_FAILED if failures else 0)
