"""Final results as a spreadsheet, and confirmed values as a dataset."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, Connection

from checkreader.app.output.columns import FIRST_FIELDS, LATER_FIELDS, REVIEWED_COLUMNS, Columns, cells_of, typed_cell
from checkreader.app.output.pictures import ImageFolder
from checkreader.app.output.rows import Result, Target, csv_line
from checkreader.app.output.snapshot import as_jpeg, jpeg_of, pixels_of
from checkreader.app.output.totals import Totals
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.formats import FORMATS, load
from checkreader.app.schema.records import main_reading
from checkreader.app.system.files import atomically
from checkreader.service.store.attachments import front_of
from checkreader.service.store.awaited import require_whole
from checkreader.service.store.batches import stored_batch
from checkreader.service.store.funds import fund_totals
from checkreader.service.store.items import Item, image_of, items_where
from checkreader.service.store.summaries import tally_of
from checkreader.service.store.tables import item_states
from checkreader.service.store.tally import tally_of_all

_NOT_MONEY_YET = ("duplicates", "not checks")  # with no value, so that the column adds up to the total
_MARGIN = 0.03  # around a check that is cut from its page, as a share of its longer side


def write_results(
    connection: Connection,
    path: Path,
    style: str,
    batch_id: str | None,
    for_excel: bool = False,
    columns: str | None = None,
    images: Path | None = None,
    relative: bool = False,
) -> Totals:
    """Writes a row for each item.

    A split check has a row for each fund in a workbook, and where `columns` has `fund`. If those have neither
    `status` nor `state`, an item that was left out has no row.
    """
    require_whole(connection, batch_id)
    totals = tally_of(connection, batch_id) if batch_id else tally_of_all(connection)
    totals.funds = fund_totals(connection, batch_id)
    chosen, folder = (
        Columns.of(columns, REVIEWED_COLUMNS, bool(images)),
        images and ImageFolder(images, path.parent, relative),
    )
    by_fund = (bool(columns) or style == "xlsx") and "fund" in chosen.names
    shows_all = not {"status", "state"}.isdisjoint(chosen.names)
    with atomically(path) as whole, load(FORMATS[style].writer)(Target(whole, chosen, totals, for_excel)) as write:
        for item in items_where(connection, *_inside(connection, batch_id)):
            if item.state != "rejected" or shows_all or FORMATS[style].kind == "records":
                image = folder.add(item.record, partial(front_of, connection, item), item.id) if folder else None
                item.record.image = image.text if image else None
                write(
                    Result(item.final, item, (chosen.pick(cells | {"image": image}) for cells in _rows(item, by_fund)))
                )
    return totals


def write_dataset(connection: Connection, folder: Path, field: str | None, batch_id: str | None) -> Counter[str]:
    """Of whole checks, or of the crops of one field. Returns how many there are of each `sample`."""
    names = (field, "sample") if field else ("amount", *FIRST_FIELDS, "country", "sample", *LATER_FIELDS)
    samples: Counter[str] = Counter()
    with atomically(folder / "labels.csv") as whole, whole.open("w", encoding="utf-8", newline="") as labels:
        labels.write(csv_line(["file", *("signed" if name == "signature" else name for name in names)]))
        for item in _confirmed(connection, field or "amount", batch_id):
            (folder / f"{item.id}.jpg").write_bytes(_picture(connection, item))
            samples[sample := "random" if item.sampled else "referred"] += 1
            labels.write(csv_line([f"{item.id}.jpg", *map((item.corrections | {"sample": sample}).get, names)]))
        if not samples:
            what = f"crop of {field}" if field else "whole check"
            raise UsageError(f"No {what} has been confirmed by a person, so there is nothing to train on.")
    return samples


def _inside(connection: Connection, batch_id: str | None) -> list[ColumnElement[bool]]:
    return [item_states.c.batch_id == stored_batch(connection, batch_id).id] if batch_id else []


def _rows(item: Item, by_fund: bool) -> list[dict[str, object]]:
    name, as_read = main_reading(item.record)
    cells = cells_of(item.final) | {
        "value": None if item.group in _NOT_MONEY_YET else typed_cell(name, item.value),
        "state": item.state,
        "reviewed_by": item.reviewed_by,
        "reviewed_at": item.reviewed_at and item.reviewed_at.isoformat(timespec="seconds"),
        "value_as_read": typed_cell(name, as_read.value),
        "batch": item.batch_id,
        "id": item.id,
        "sent_in": item.sent_in,
        "return_of": item.return_of,
        "fund": "; ".join(f"{part.fund} {part.amount}" for part in item.splits) or item.values.get("fund"),
        "note": item.values.get("note"),
    }
    if item.state == "rejected":
        cells |= {"message": f"Left out: {item.reason}" if item.reason else "Left out"}
    parts = item.splits if by_fund and item.counted else []
    return [cells | {"fund": part.fund, "value": typed_cell("amount", part.amount)} for part in parts] or [cells]


def _confirmed(connection: Connection, main: str, batch_id: str | None) -> Iterator[Item]:
    conditions = item_states.c.state == "confirmed", *_inside(connection, batch_id)
    return (
        item for item in items_where(connection, *conditions) if item.width and main_reading(item.record)[0] == main
    )


def _picture(connection: Connection, item: Item) -> bytes:
    """A dataset's image holds one check."""
    image, checks = image_of(connection, item.id)
    if checks == 1 or not (item.record.polygon and item.width):
        return jpeg_of(image)
    page = pixels_of(image)
    corners = np.array(item.record.polygon) * page.shape[1] / item.width
    margin = _MARGIN * np.ptp(corners, axis=0).max()
    (left, top), (right, bottom) = np.array([corners.min(0) - margin, corners.max(0) + margin]).clip(0).astype(int)
    return as_jpeg(page[top:bottom, left:right])
