"""The files that a batch is still waiting for. Until they have come it is neither exported nor closed."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, exists, insert, select

from checkreader.app.inputs.typed import printable
from checkreader.app.schema.errors import CheckReaderError
from checkreader.service.store.tables import awaited, inbox, uploads

_LONGEST_NAME, _MOST_NAMED = 200, 10


def announce(connection: Connection, batch_id: str, names: Iterable[str], upload_id: str | None = None) -> None:
    if rows := [{"batch_id": batch_id, "name": _plain(name), "upload_id": upload_id} for name in names]:
        connection.execute(insert(awaited), rows)


def note_arrival(connection: Connection, batch_id: str, names: Iterable[str]) -> None:
    """Several files may have one name, and each that comes stands for one of them."""
    for name in names:
        its = awaited.c.batch_id == batch_id, awaited.c.name == _plain(name), awaited.c.upload_id.is_(None)
        first = select(awaited.c.number).where(*its).order_by(awaited.c.number).limit(1).scalar_subquery()
        connection.execute(delete(awaited).where(awaited.c.number == first))


def stop_waiting(connection: Connection, batch_id: str, upload_id: str | None = None) -> None:
    """Stops waiting for the files of one request, or for all."""
    connection.execute(
        delete(awaited).where(awaited.c.batch_id == batch_id, *[awaited.c.upload_id == upload_id] * bool(upload_id))
    )


def awaited_names(connection: Connection, batch_id: str) -> list[str]:
    query = select(awaited.c.name).where(awaited.c.batch_id == batch_id).order_by(awaited.c.number)
    return list(dict.fromkeys(connection.scalars(query)))


def require_whole(connection: Connection, batch_id: str | None) -> None:
    """Raises unless every file of the batch, or of all batches, has come and been read."""
    pending = select(uploads.c.batch_id).where(exists().where(inbox.c.upload_id == uploads.c.id))
    if being_read := connection.scalar(pending.where(*[uploads.c.batch_id == batch_id] * bool(batch_id)).limit(1)):
        raise CheckReaderError("conflict", f"Some files of batch {being_read} are still being read.")
    if (waiting := batch_id or connection.scalar(select(awaited.c.batch_id).limit(1))) and (
        names := awaited_names(connection, waiting)
    ):
        raise CheckReaderError(
            "conflict",
            f"Batch {waiting} is waiting for {listed(names)}. If their upload or run was cut off, add them again, "
            "resume the run, or go on without them on the batch's page.",
        )


def listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)


def _plain(name: str) -> str:
    """A browser sends a quote in a file's name as %22."""
    return printable(name.replace("%22", '"'))[-_LONGEST_NAME:]
