"""The routes that give a batch as a file: a spreadsheet, a deposit for the books, or a cash letter."""

import datetime
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Path as PathParameter
from fastapi import Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from checkreader.app.output.columns import Columns
from checkreader.app.output.deposit import Obstacle, obstacles_to
from checkreader.app.schema.formats import EXPORT_FORMATS, FORMATS, ExportFormatName
from checkreader.service.routes.access import Access, Owner
from checkreader.service.routes.routing import BINARY, Id, api_router
from checkreader.service.runtime.context import Parts, Server
from checkreader.service.store.answers import Answer
from checkreader.service.store.deposits import deposit_of, write_for_the_books
from checkreader.service.store.export import write_results
from checkreader.service.store.letters import Letter, copy_letter, export_letter, letters_of, resend_letter
from checkreader.service.store.summaries import tally_of

router = api_router("Batches")
_MEDIA_TYPES = {each.suffixes[0]: each.media_type for each in EXPORT_FORMATS.values()} | {".zip": "application/zip"}
_A_LETTER: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {_MEDIA_TYPES[".x937"]: {"schema": BINARY}}}},
}
_LetterId = Annotated[str, PathParameter(pattern="^[0-9A-Fa-f]{8}$")]
_Columns = Annotated[
    str | None, Field(max_length=2000, description="Of a spreadsheet, as `payer_id=Donor,amount,date`")
]


class Download(BaseModel):
    format: ExportFormatName = "xlsx"
    bom: bool = Field(False, description="Start a CSV file with a byte order mark, which Excel needs")
    columns: _Columns = None
    images: bool = Field(False, description="A zip file of the spreadsheet and the pictures that it links to")
    business_date: datetime.date | None = Field(None, description="The deposit's date. Default: today")


class Letters(Answer):
    letters: list[Letter]


class Obstacles(Answer):
    obstacles: list[Obstacle]
    cautions: list[str] = Field(description="What a person should know before the file is written all the same")


@router.get(
    "/batches/{id}/results",
    response_class=Response,
    responses={200: {"content": {kind: {"schema": BINARY} for kind in _MEDIA_TYPES.values()}}},
)
def download_results(batch_id: Id, server: Server, who: Access, wanted: Annotated[Download, Query()]) -> Response:
    """The final results, corrections included. Answers 409, naming each item, if a deposit cannot take one.

    `x937` gives the batch's latest cash letter. If some checks were not sent, a new letter of those is written first.
    """
    if FORMATS[wanted.format].needs_bank or (who.only_own and FORMATS[wanted.format].kind == "deposit"):
        who.require_owner()
    return _sent_from_a_folder(
        server, lambda folder: _write(server, folder / f"checks-{batch_id[:8]}", batch_id, wanted, who.name)
    )


@router.get("/batches/{id}/letters")
def list_letters(batch_id: Id, server: Server) -> Letters:
    """The cash letters that were written of the batch, and their resends, the oldest first."""
    with server.database.reading() as connection:
        return Letters(letters=letters_of(connection, batch_id))


@router.get("/batches/{id}/letters/{letter}", **_A_LETTER)
def download_letter(batch_id: Id, letter: _LetterId, server: Server, _: Owner) -> Response:
    """The same bytes as when it was written."""

    def write(folder: Path) -> Path:
        with server.database.reading() as connection:
            copy_letter(connection, path := folder / f"letter-{letter}.x937", batch_id, letter)
        return path

    return _sent_from_a_folder(server, write)


@router.post("/batches/{id}/letters/{letter}/resend", **_A_LETTER)
def resend(batch_id: Id, letter: _LetterId, server: Server, who: Owner) -> Response:
    """The letter again, marked as a resend. Use it only when the bank asks for one."""

    def write(folder: Path) -> Path:
        resend_letter(server.database, path := folder / f"letter-{letter}-resend.x937", batch_id, letter, who)
        return path

    return _sent_from_a_folder(server, write)


@router.get("/batches/{id}/obstacles")
def list_obstacles(
    batch_id: Id, server: Server, format: ExportFormatName = "x937", columns: _Columns = None
) -> Obstacles:
    """The items that keep the batch from being written in this format."""
    office = server.office()
    chosen, cautions = Columns.of(columns or office.defaults("export").get("columns")), []
    with server.database.reading() as connection:
        tally, deposit = tally_of(connection, batch_id), deposit_of(connection, batch_id, format, None)
        if FORMATS[format].kind == "spreadsheet":
            cautions.append(chosen.warning(tally.statuses))
        if FORMATS[format].needs_books:
            cautions.append(office.caution_for_the_books)
        if FORMATS[format].obstacles and tally.balance(0) == "off":
            cautions.append("It does not balance with the slip.")
        if FORMATS[format].needs_bank and not any(deposit.entries()) and (made := letters_of(connection, batch_id)):
            cautions.append(f"Every check was sent. This is the letter {made[-1].id} again: do not send it twice.")
        obstacles = obstacles_to(deposit, format, office)
    return Obstacles(obstacles=obstacles, cautions=list(filter(None, [*cautions, deposit.written_before])))


def _sent_from_a_folder(server: Parts, write: Callable[[Path], Path]) -> Response:
    folder = Path(tempfile.mkdtemp(dir=server.spool))
    try:
        path = write(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    tidy_up = BackgroundTask(shutil.rmtree, folder)
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix], filename=path.name, background=tidy_up)


def _write(server: Parts, stem: Path, batch_id: str, wanted: Download, who: str) -> Path:
    style, settings = wanted.format, server.office()
    path = stem.with_suffix(FORMATS[style].suffixes[0])
    if FORMATS[style].kind == "deposit":
        write = export_letter if FORMATS[style].needs_bank else write_for_the_books
        write(server.database, path, style, batch_id, wanted.business_date, settings, who)
        return path
    columns = wanted.columns or settings.defaults("export").get("columns")
    path, images = (stem / path.name, stem / "images") if wanted.images else (path, None)
    with server.database.reading() as connection:
        write_results(connection, path, style, batch_id, wanted.bom, columns, images, relative=True)
    return Path(shutil.make_archive(str(stem), "zip", stem)) if wanted.images else path
