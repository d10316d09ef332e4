"""Reading an upload's files, for a request that waits or for one that was answered already."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from fastapi.concurrency import run_in_threadpool

from checkreader.app.inputs import Item
from checkreader.app.inputs.folders import fronts_first
from checkreader.app.inputs.lone_front import lone_front, only_page, parse_keyed_amount
from checkreader.app.inputs.scans import Scan
from checkreader.app.output.snapshot import Snapshot, snapshot_of
from checkreader.app.schema.records import Record
from checkreader.service.runtime.context import Parts
from checkreader.service.uploads.parameters import CheckParameters
from checkreader.service.uploads.receiving import SLIPS_FOR_A_CHECK, Received, too_many


@dataclass(frozen=True)
class _Spooled:
    """A snapshot whose image is on disk, as 500 of them would fill the memory."""

    path: Path
    size: tuple[int, int]
    back: "_Spooled | None"

    @classmethod
    def of(cls, snapshot: Snapshot, folder: Path) -> "_Spooled":
        (path := folder / uuid4().hex).write_bytes(snapshot.image)
        return cls(path, (snapshot.width, snapshot.height), cls.of(snapshot.back, folder) if snapshot.back else None)

    def load(self) -> Snapshot:
        return Snapshot(self.path.read_bytes(), *self.size, self.back.load() if self.back else None)


@dataclass(frozen=True)
class Page:
    records: list[Record]
    snapshot: _Spooled | None


async def read_pages(server: Parts, sent: Received[CheckParameters], keep: bool) -> list[Page]:
    options, most, count = sent.parameters.options, server.settings.limits.checks, 0

    async def read(scan: Scan, item: Item) -> Page:
        nonlocal count
        if is_lone_front(sent):
            item = lone_front(item, back, keyed_amount)
        records = await server.engine.read(item, options)
        count += sum(not (options.duplex and record.looks_like in ("back", "coupon")) for record in records)
        if count > most:
            raise too_many(server)
        return Page(records, await run_in_threadpool(_spool_snapshot, item, scan, sent.folder) if keep else None)

    async def as_it_is(_: Scan, item: Item) -> Item:
        return item

    if options.duplex:
        sent = replace(sent, files=fronts_first(sent.files))
    keyed_amount, back = parse_keyed_amount(sent.parameters.keyed_amount or None), None
    scans = await sent.scans(server, most * (SLIPS_FOR_A_CHECK if options.duplex else 1))
    if sent.back:
        (back,) = await server.engine.each_page(
            [only_page(await server.engine.scans([sent.back], 2), "back")], as_it_is
        )
    return await server.engine.each_page([only_page(scans, "front")] if is_lone_front(sent) else scans, read)


def is_lone_front(sent: Received[CheckParameters]) -> bool:
    return bool(sent.back or sent.parameters.keyed_amount)


def with_snapshots(pages: list[Page]) -> Iterator[tuple[list[Record], Snapshot | None]]:
    for page in pages:
        yield page.records, page.snapshot.load() if page.snapshot else None


def _spool_snapshot(item: Item, scan: Scan, folder: Path) -> _Spooled | None:
    return _Spooled.of(snapshot, folder) if (snapshot := snapshot_of(item, scan)) else None
