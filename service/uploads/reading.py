"""Reading an upload's files, for a request that waits or for one that was answered already."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from checkreader.app.inputs import Item
from checkreader.app.inputs.folders import fronts_first
from checkreader.app.inputs.scans import Scan
from checkreader.app.output.snapshot import Snapshot, snapshot_of
from checkreader.app.schema.options import ReadOptions
from checkreader.app.schema.records import Record
from checkreader.service.runtime.context import Parts
from checkreader.service.store.intake import Rules
from checkreader.service.store.items import ID_PATTERN
from checkreader.service.store.search import Line
from checkreader.service.uploads.receiving import SLIPS_FOR_A_CHECK, Received, too_many


class CheckParameters(ReadOptions):
    """The parameters of a reading. Each may be in the query or a part of the form. A list repeats its parameter."""

    duplex: bool = Field(False, description="Pair backs and coupons with their checks")
    queue: bool = Field(False, description="Keep the checks for review")
    batch: str | None = Field(None, pattern=ID_PATTERN, description="Queue them in this batch, and not in a new one")
    external_id: Line | None = Field(None, description="A name of the caller's own, by which it can find the items")

    @cached_property
    def options(self) -> ReadOptions:
        """The options of the reading, checked. Raises UsageError for a wrong value."""
        return ReadOptions.of(**self.model_dump(include=set(ReadOptions.model_fields), exclude_defaults=True))

    def rules(self, server: Parts) -> Rules:
        return Rules(server.settings.review_share, self.options, self.duplex, self.external_id)

    def items_among(self, records: list[Record]) -> int:
        return sum(not (self.duplex and record.looks_like in ("back", "coupon")) for record in records)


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
    wanted, most, count = sent.parameters, server.settings.limits.checks, 0

    async def read(scan: Scan, item: Item) -> Page:
        nonlocal count
        records = await server.engine.read(item, wanted.options)
        count += wanted.items_among(records)
        if count > most:
            raise too_many(server)
        return Page(records, await run_in_threadpool(_spool_snapshot, item, scan, sent.folder) if keep else None)

    if wanted.duplex:
        sent = replace(sent, files=fronts_first(sent.files))
    return await server.engine.each_page(
        await sent.scans(server, most * (SLIPS_FOR_A_CHECK if wanted.duplex else 1)), read
    )


def with_snapshots(pages: list[Page]) -> Iterator[tuple[list[Record], Snapshot | None]]:
    for page in pages:
        yield page.records, page.snapshot.load() if page.snapshot else None


def _spool_snapshot(item: Item, scan: Scan, folder: Path) -> _Spooled | None:
    return _Spooled.of(snapshot, folder) if (snapshot := snapshot_of(item, scan)) else None
