"""Checks with all their fields, and scans of their sides, that no model had to read."""

import cv2
import numpy as np
from stocking import check

from checkreader.app.schema.records import Back, InvoiceRow, Record, Source

ROUTING = "011000015"
BANK = {"destination_routing": "123456780", "origin_routing": "011000015", "origin_name": "Sample Holdings"}
CORNERS = [(0, 0), (600, 0), (600, 275), (0, 275)]


def read_as(amount="10.00", *reasons, account="0012345", serial="0101", sure=0.99, **values):
    """A check whose fields are all this sure."""
    record = check(amount, *reasons, **{"micr": f"⑆{ROUTING}⑆ {account}⑈ {serial}", "check_number": serial} | values)
    for _, field in record.fields:
        if field and field.value:
            field.confidence, field.accepted, field.polygon = sure, sure > 0.9, None
    record.fields.micr.split_sure, record.polygon = True, CORNERS
    return record


def paying(amount, *stub, reasons=(), **values):
    """A check with a stub, whose rows are such as "INV-7 120.00". A row of "- 5.00" has no number."""
    record = read_as(amount, *reasons, **values)
    rows = (row.rsplit(" ", 1) for row in stub)
    record.remittance = [InvoiceRow(invoice=None if number == "-" else number, amount=net) for number, net in rows]
    return record


def in_words(rows):
    return ", ".join("{invoice} {amount}".format_map(dict(row)) for row in rows)


def slip(looks_like, path="scans.tif", page=1, corners=CORNERS, **more):
    source = Source(path=path, page=page)
    why = {"reasons": ["not_a_check"], "flags": ["not_a_check"]}
    return Record(source=source, status="referred", **why, looks_like=looks_like, polygon=corners, model="made", **more)


def side(text):
    return cv2.putText(np.full((275, 600), 225, np.uint8), text, (40, 150), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 30, 3)


def scanned(folder, *records, backs=True):
    """Returns the records, each with its sides in files."""
    for number, record in enumerate(records, 1):
        front, back = (str(folder / f"{number}-{name}.png") for name in ("front", "back"))
        record.source.path = front
        cv2.imwrite(front, side(record.amount.value or ""))
        if backs:
            cv2.imwrite(back, side("For deposit"))
            record.back = Back(source=Source(path=back), polygon=CORNERS, endorsed=True)
    return records
