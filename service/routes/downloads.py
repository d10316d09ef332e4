"""The routes that give a batch as a file: a spreadsheet, a deposit for the books, or a cash letter."""

import datetime
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from sqlalchemy import Connection
from starlette.background import BackgroundTask

from checkreader.app.inputs.settings import Settings
from checkreader.app.output.columns import Columns
from checkreader.app.output.deposit import Obstacle, obstacles_to, write_deposit
from checkreader.app.schema.formats import EXPORT_FORMATS, FORMATS, ExportFormatName
from checkreader.service.routes.routing import BINARY, Id, api_router
from checkreader.service.runtime.context import Server
from checkreader.service.store.answers import Answer
from checkreader.service.store.deposits import deposit_of
from checkreader.service.store.export import write_results
from checkreader.service.store.summaries import tally_of

router = api_router("Batches")
_MEDIA_TYPES = {name: each.media_type for name, each in EXPORT_FORMATS.items()} | {"zip": "application/zip"}
_Columns = Annotated[
    str | None, Field(max_length=2000, description="Of a spreadsheet, as `payer_id=Donor,amount,date`")
]


class Download(BaseModel):
    format: ExportFormatName = "xlsx"
    bom: bool = Field(False, description="Start a CSV file with a byte order mark, which Excel needs")
    columns: _Columns = None
    images: bool = Field(False, description="A zip file of the spreadsheet and the pictures that it links to")
    business_date: datetime.date | None = Field(None, description="The deposit's date. Default: today")


class Obstacles(Answer):
    obstacles: list[Obstacle]
    cautions: list[str] = Field(description="What a person should know before the file is written all the same")


@router.get(
    "/batches/{id}/results",
    response_class=Response,
    responses={200: {"content": {kind: {"schema": BINARY} for kind in _MEDIA_TYPES.values()}}},
)
def download_results(batch_id: Id, server: Server, wanted: Annotated[Download, Query()]) -> Response:
    """The final results, corrections included. Answers 409, naming each item, if `x937` or `iif` cannot take one."""
    folder = Path(tempfile.mkdtemp(dir=server.spool))
    try:
        with server.database.reading() as connection:
            path = _write(connection, folder / f"checks-{batch_id[:8]}", batch_id, wanted, server.settings.office)
    except BaseException:
        shutil.rmtree(folder)
        raise
    tidy_up = BackgroundTask(shutil.rmtree, folder)
    return FileResponse(
        path,
        media_type=_MEDIA_TYPES["zip" if path.suffix == ".zip" else wanted.format],
        filename=path.name,
        background=tidy_up,
    )


@router.get("/batches/{id}/obstacles")
def list_obstacles(
    batch_id: Id, server: Server, format: ExportFormatName = "x937", columns: _Columns = None
) -> Obstacles:
    """The items that keep the batch from being written in this format."""
    chosen, cautions = Columns.of(columns or server.settings.office.defaults("export").get("columns")), []
    with server.database.reading() as connection:
        tally = tally_of(connection, batch_id)
        if FORMATS[format].kind == "spreadsheet":
            cautions.append(chosen.warning(tally.statuses))
        if FORMATS[format].obstacles and tally.balance(0) == "off":
            cautions.append("It does not balance with the slip.")
        obstacles = obstacles_to(deposit_of(connection, batch_id, None), format)
    return Obstacles(obstacles=obstacles, cautions=list(filter(None, cautions)))


def _write(connection: Connection, stem: Path, batch_id: str, wanted: Download, settings: Settings) -> Path:
    style, path = wanted.format, stem.with_suffix(FORMATS[wanted.format].suffixes[0])
    if FORMATS[style].kind == "deposit":
        write_deposit(path, style, deposit_of(connection, batch_id, wanted.business_date), settings)
        return path
    columns = wanted.columns or settings.defaults("export").get("columns")
    path, images = (stem / path.name, stem / "images") if wanted.images else (path, None)
    write_results(connection, path, style, batch_id, wanted.bom, columns, images, relative=True)
    return Path(shutil.make_archive(str(stem), "zip", stem)) if wanted.images else path
