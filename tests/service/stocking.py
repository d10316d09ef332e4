"""Made checks, put straight into a store."""

import io
from functools import cache
from uuid import uuid4

from PIL import Image
from sqlalchemy import delete

from checkreader.app.decision.messages import explained
from checkreader.app.grammars.micr_parts import split_micr
from checkreader.app.output.snapshot import Snapshot
from checkreader.app.schema.fields import CHECK_FIELDS
from checkreader.app.schema.flags import FLAGS
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record
from checkreader.service.store import tables
from checkreader.service.store.batches import Slip
from checkreader.service.store.intake import Rules, Upload, queue

_SIZE = 240, 110


def check(amount, *reasons, name=None, others=(), flags=(), country="us", **values):
    """A whole check with every field, referred if it has reasons. Those of one amount are the same check."""
    micr = values.setdefault("micr", "⑆011000015⑆ 0012345⑈ 0101")
    values = {"courtesy_amount": amount, "legal_amount": amount, "date": "2026-03-04", "signature": True} | values
    fields = {
        field: {
            "value": values.get(field),
            "polygon": [(10, 9 * row), (200, 9 * row), (200, 9 * row + 9), (10, 9 * row + 9)],
        }
        for row, field in enumerate(CHECK_FIELDS)
    }
    fields["micr"] |= {part: getattr(split_micr(micr or ""), part) for part in ("routing", "account", "serial")}
    record = Record(
        source={"path": name or f"{amount}.png"},
        status="referred" if reasons else "accepted",
        reasons=reasons,
        flags=list(dict.fromkeys([*(reason for reason in reasons if reason in FLAGS), *flags])),
        country=country,
        amount={
            "value": amount,
            "confidence": 0.6 if reasons else 0.99,
            "alternatives": [{"value": other, "confidence": 0.2} for other in others],
        },
        fields=fields,
        model="made",
    )
    record.messages = [explained(reason, record) for reason in reasons]
    return record


def unsure(amount, **more):
    return check(amount, "low_confidence", **more)


def stock(database, *records, batch=None, rules=None, **slip):
    """Queues the records with a picture, and returns the ids of the batch and of the items."""
    upload = Upload(uuid4().hex, "", "Scanner", batch or Slip(**{"name": "Monday"} | slip))
    with database.writing() as connection:
        return queue(connection, upload, [([record], _picture()) for record in records], rules or Rules())[:2]


def empty(database):
    with database.writing() as connection:
        for table in (
            tables.batches,
            tables.user_tables,
            tables.payer_choices,
            tables.sent_checks,
            tables.sent_keys,
            tables.audit,
            tables.funds,
            tables.office,
            tables.watched,
        ):
            connection.execute(delete(table))


@cache
def _picture():
    picture = Image.new("L", _SIZE, 230)
    picture.paste(20, (20, 50, 200, 52))
    picture.save(content := io.BytesIO(), "JPEG")
    return Snapshot(content.getvalue(), *_SIZE)


def stock_with_backs(database, *records, endorsed=True, **more):
    """Queues checks that a cash letter can take, unless they have faults of their own."""
    corners = [(0, 0), (_SIZE[0], 0), _SIZE, (0, _SIZE[1])]
    back = Record(
        source={"path": "back.png"},
        status="referred",
        looks_like="back",
        polygon=corners,
        endorsed=endorsed,
        model="made",
    )
    sides = [side for record in records for side in (record.model_copy(update={"polygon": corners}), back)]
    return stock(database, *sides, **{"rules": Rules(options=Options(duplex=True))} | more)
