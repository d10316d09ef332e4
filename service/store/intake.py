"""Putting read pages into the store, each upload once."""

import datetime
import hashlib
import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, insert, select

from checkreader.app.decision.assess import assess, business_date_of
from checkreader.app.decision.pairing import Feed, Placement, Scanned
from checkreader.app.inputs.typed import folded
from checkreader.app.matching.applying import NOT_APPLIED, OtherPayments
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.output.snapshot import Snapshot
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import CashLetterItem, Record, is_whole_check
from checkreader.service.store import ledger
from checkreader.service.store.attachments import add_page, add_picture, attach_to
from checkreader.service.store.awaited import note_arrival, stop_waiting
from checkreader.service.store.batches import Slip, add_batch, slip_for, stored_batch, take_ticket, touch_open_batch
from checkreader.service.store.item_state import Reading
from checkreader.service.store.items import image_of, item_of, items_where, read_with
from checkreader.service.store.payers import history_of
from checkreader.service.store.payments import PaidBefore
from checkreader.service.store.tables import batches, name_lists, readings, uploads
from checkreader.service.store.user_tables import LEFT_OFF, ids_for, tables_of

Pages = Iterable[tuple[list[Record], Snapshot | None]]
_RNG = random.SystemRandom()


class Queued(NamedTuple):
    batch_id: str
    item_ids: list[str]
    records: list[Record]


@dataclass(frozen=True)
class Upload:
    key: str  # a retry has the same
    fingerprint: str  # of what was sent
    who: str
    batch: str | Slip  # the id of a stored batch, or what to start one with
    tables: Tables = NO_TABLES
    files: Sequence[str] = ()  # the names of those that have come whole with it
    uses_issued: bool = True

    @property
    def id(self) -> str:
        return _hash(self.key)


@dataclass(frozen=True)
class Rules:
    review_share: float = 0
    options: Options = field(default_factory=Options)
    external_id: str | None = None
    ends_files: bool = True  # a run queues a file page by page

    @cached_property
    def lists(self) -> dict[str, list[str]]:
        given = {"payee": self.options.payees, "payer": self.options.payers}
        return {name: [folded(entry) for entry in entries] for name, entries in given.items() if entries}

    @cached_property
    def lists_hash(self) -> str:
        return _hash(json.dumps(self.lists))


def queued_before(connection: Connection, upload: Upload) -> Queued | None:
    if not (before := connection.execute(select(uploads).where(uploads.c.id == upload.id)).first()):
        return None
    if before.fingerprint != upload.fingerprint:
        raise CheckReaderError("key_reused", "This Idempotency-Key was used for other files or other parameters.")
    stored = list(items_where(connection, read_with(readings.c.upload_id == upload.id)))
    return Queued(before.batch_id, [item.id for item in stored], [item.record for item in stored])


def queue(connection: Connection, upload: Upload, read: Pages, rules: Rules) -> Queued:
    """Stores an upload with its pages, unless it is a retry."""
    return queued_before(connection, upload) or add_pages(
        connection, add_upload(connection, upload), upload.id, read, rules
    )


def add_upload(connection: Connection, upload: Upload) -> str:
    """Notes an upload, and returns the id of its batch."""
    batch_id = upload.batch if isinstance(upload.batch, str) else add_batch(connection, upload.batch, upload.who)
    touch_open_batch(connection, batch_id)
    note_arrival(connection, batch_id, upload.files)
    stop_waiting(connection, batch_id, upload.id)
    facts = {"id": upload.id, "batch_id": batch_id, "fingerprint": upload.fingerprint}
    connection.execute(
        insert(uploads),
        facts | ids_for(connection, upload.tables) | ({} if upload.uses_issued else {"issued_id": LEFT_OFF}),
    )
    return batch_id


def add_pages(connection: Connection, batch_id: str, upload_id: str, read: Pages, rules: Rules) -> Queued:
    """Stores the pages of an upload. The records come back matched, paired, and flagged where they are repeats."""
    place = {"batch_id": batch_id, "upload_id": upload_id, "name_list_id": _add_name_list(connection, batch_id, rules)}
    tables = tables_of(connection, upload_id)
    before = stored_batch(connection, batch_id).feed
    feed, roles, items = Feed.model_validate_json(before or "{}"), Counter[str](), dict[str, Record]()

    def follow(placements: list[Placement], snapshot: Snapshot | None = None) -> None:
        for slip, role, check in placements:
            roles[role] += 1
            if check:
                completed = attach_to(connection, check, slip.record, role, slip.page)
                items.update({check: completed} if check in items else {})
            if role in ("item", "unpaired"):
                its = place | {"id": slip.key, "page_id": slip.page, "external_id": rules.external_id}
                items[slip.key] = ledger.enter(connection, its, _reading_of(connection, slip.record, rules, tables))
                if slip.record.ticket:
                    take_ticket(connection, batch_id, slip.record.ticket)
                if slip.record.back and snapshot and snapshot.back:
                    add_picture(connection, slip.key, add_page(connection, batch_id, snapshot.back), is_back=True)

    for records, snapshot in read:
        page_id = add_page(connection, batch_id, snapshot, len(records)) if snapshot else None
        slips = [Scanned(record=record, key=uuid4().hex, page=page_id) for record in records]
        follow(feed.place(slips) if rules.options.duplex else [Placement(slip, "item") for slip in slips], snapshot)
    follow(feed.end_file() if rules.ends_files else [])
    if rules.options.duplex:
        counts = {
            "backs": batches.c.backs + roles["back"] + roles["spare"] - roles["unpaired"],
            "enclosures": batches.c.enclosures + roles["enclosure"],
        }
        touch_open_batch(connection, batch_id, feed=feed.model_dump_json(), **counts)
    elif before:  # whatever comes next is not the back of a check before these
        touch_open_batch(
            connection, batch_id, feed=feed.model_copy(update={"fronts": [], "in_doubt": []}).model_dump_json()
        )
    return Queued(batch_id, list(items), list(items.values()))


def _add_name_list(connection: Connection, batch_id: str, rules: Rules) -> str | None:
    if not rules.lists:
        return None
    list_id = _hash(batch_id + rules.lists_hash)[:32]
    if not connection.scalar(select(name_lists.c.id).where(name_lists.c.id == list_id)):
        connection.execute(insert(name_lists), {"id": list_id, "batch_id": batch_id, "names": rules.lists})
    return list_id


def _reading_of(connection: Connection, record: Record, rules: Rules, tables: Tables) -> Reading:
    options = replace(rules.options, business_date=business_date_of(record.source, rules.options))
    history, payments = history_of(connection, record), OtherPayments(PaidBefore(connection))
    matched = assess(record, options, tables=tables, history=history, payments=payments)
    # Referred checks are drawn too, so that the sample stands for all checks.
    is_sampled = not record.error and _RNG.random() < rules.review_share
    return Reading(matched, options, is_sampled, tables)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def queue_return(connection: Connection, item_id: str, reason: str, who: str) -> str:
    """Notes that a check has come back, as an item in a batch of its own. Returns that item's id."""
    item = item_of(connection, item_id)
    if item.returned_as:
        return item.returned_as
    if not (item.counted and item.value and is_whole_check(item.final)):
        raise UsageError("Only a check that is counted in a deposit can come back.")
    micr, today = item.final.fields.micr, datetime.date.today()
    line: dict[str, Any] = {
        "routing": (micr and micr.routing) or "",
        "on_us": "",
        "auxiliary_on_us": "",
        "sequence": "",
    }
    told = CashLetterItem(kind="return", amount=item.value, return_reason=reason, business_date=str(today), **line)
    blank: dict[str, object] = {"flags": [], "reasons": [], "back": None, "enclosures": [], "amount_limit": None}
    blank |= NOT_APPLIED
    record = item.final.model_copy(update=blank | {"source": item.record.source.model_copy(update={"x9": told})})
    upload = Upload(uuid4().hex, "", who, slip_for([f"Return of {item.record.source}"]))
    batch_id, new_id = add_upload(connection, upload), uuid4().hex
    page = Snapshot(image_of(connection, item_id)[0], item.width, item.height) if item.width and item.height else None
    place = {"id": new_id, "batch_id": batch_id, "upload_id": upload.id, "return_of": item_id}
    ledger.enter(
        connection,
        place | {"page_id": add_page(connection, batch_id, page) if page else None},
        Reading(record, Options(business_date=today), sampled=False),
    )
    ledger.note_change(connection, item_id)
    return new_id
