"""A strict checker of cash letters, written from the record layouts. It shares no code with the reader or the writer.

`python tests/x9_checker.py FILE...` prints each file's faults.
"""

import datetime
import io
import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from PIL import Image

N, NB, TEXT, BLANK, MICR = "[0-9]+", "[0-9]* *", "[ -~]*", " *", " *|[0-9 */-]*[0-9*/-]"  # MICR is flush right
ROUTING, DATE, TIME = "(?!0{9})[0-9]{9}", "[0-9]{8}", "(?:[01][0-9]|2[0-3])[0-5][0-9]"
PARTIES = [("destination", 9, ROUTING), ("origin", 9, ROUTING)]
OPENING = [("collection", 2, "0[0-6]|20|99"), *PARTIES, ("business date", 8, DATE), ("creation date", 8, DATE)]
LINE = [("auxiliary", 15, MICR), ("code", 1, "[0-9 ]"), ("routing", 9, ROUTING), ("on-us", 20, MICR)]
CORRECTION, CREDITS = ("correction", 1, "[0-4 ]"), ("credits counted", 1, "[01 ]")
# fmt: off
LAYOUTS = {
    "01": [("level", 2, "03|30|35"), ("test", 1, "[TP]"), *PARTIES, ("creation date", 8, DATE), ("time", 4, TIME),
           ("resend", 1, "[YN]"), ("destination name", 18, TEXT), ("origin name", 18, TEXT),
           ("modifier", 1, "[A-Z0-9 ]"), ("country", 2, "[A-Z]{2}|  "), ("user", 4, TEXT), ("companion", 1, "[0-7 ]")],
    "10": [*OPENING, ("time", 4, TIME), ("records", 1, "[NEIF]"), ("documents", 1, "[A-MZ ]"), ("id", 8, r"\S[ -~]*"),
           ("contact", 14, TEXT), ("phone", 10, NB), ("work and user", 3, TEXT), ("reserved", 1, BLANK)],
    "20": [*OPENING, ("id", 10, TEXT), ("number", 4, NB), ("cycle", 2, TEXT), ("return to", 9, NB), ("user", 5, TEXT),
           ("reserved", 12, BLANK)],
    "25": [*LINE, ("cents", 10, N), ("sequence", 15, "[0-9]+ *"), ("documents", 1, "[A-M ]"),
           ("returns", 1, "[0-9A-F ]"), ("valid", 1, "[1-4 ]"), ("first deposit", 1, "[YNU]"), ("addenda", 2, N),
           CORRECTION, ("archive", 1, "[A-I ]")],
    "26": [("number", 1, "[1-9]"), ("return to", 9, ROUTING), ("endorsement date", 8, DATE), ("sequence", 15, NB),
           ("account", 18, TEXT), ("branch", 5, TEXT), ("payee", 15, TEXT), ("truncated", 1, "[YN]"),
           ("conversion", 1, "[0-8 ]"), CORRECTION, ("user", 1, TEXT), ("reserved", 3, BLANK)],
    "31": [("routing", 9, ROUTING), ("on-us", 20, MICR), ("cents", 10, N), ("reason", 1, TEXT), ("addenda", 2, N),
           ("rest", 36, TEXT)],
    "50": [("present", 1, "[0-3]"), ("creator", 9, ROUTING), ("creation date", 8, DATE), ("format", 2, N),
           ("compression", 2, N), ("size", 7, NB), ("side", 1, "[01]"), ("view", 2, N), ("signed", 1, "[01 ]"),
           ("signature", 21, "[0-9 ]*"), ("recreated", 1, "[01 ]"), ("user", 8, TEXT), ("rest", 15, TEXT)],
    "52": [("origin", 9, ROUTING), ("business date", 8, DATE), ("cycle", 2, TEXT), ("sequence", 15, NB),
           ("security", 48, TEXT), ("clipped", 1, "[0-4]"), ("clipping", 16, "[0-9 ]*")],
    "61": [*LINE, ("cents", 10, N), ("sequence", 15, NB), ("documents", 1, "[G ]"), ("work", 4, TEXT),
           ("reserved", 3, BLANK)],
    "62": [*LINE, ("cents", 14, N), ("sequence", 15, "[0-9]+ *"), ("documents", 1, "[A-L ]"),
           ("account type", 1, "[0-5A-J ]"), ("source", 2, "[0-9]{2}|  "), ("user", 16, TEXT), ("reserved", 4, BLANK)],
    "70": [("items", 4, N), ("cents", 12, N), ("valid cents", 12, NB), ("images", 5, N), ("user", 20, TEXT), CREDITS,
           ("reserved", 24, BLANK)],
    "90": [("bundles", 6, N), ("items", 8, N), ("cents", 14, N), ("images", 9, N), ("name", 18, TEXT),
           ("settlement date", 8, DATE + "| +"), CREDITS, ("reserved", 14, BLANK)],
    "99": [("letters", 6, N), ("records", 8, N), ("items", 8, N), ("cents", 16, N), ("contact", 14, TEXT),
           ("phone", 10, NB), CREDITS, ("reserved", 15, BLANK)],
    **{kind: [("rest", 78, TEXT)] for kind in ("27", "28", "32", "33", "34", "35", "54")},
}
# fmt: on
_VIEWS = "(50 52 (54 )?)"
_CREDIT = f"(6[12] {_VIEWS}*)"
_ITEM = f"((25 (26 )*(27 )?(28 )*|31 (32 )*(33 )?(34 )?(35 )*){_VIEWS}+)"
ORDER = re.compile(f"01 (10 {_CREDIT}*(20 {_CREDIT}*{_ITEM}+70 )+90 )+99 ")
CLOSERS = {"70": "20", "90": "10", "99": "01"}
# None is a tag that is left out, and whose default is right.
TIFF_TAGS = {259: [4], 262: [0], 258: [(1,), None], 277: [1, None], 296: [2, None], 282: [200, 240], 283: [200, 240]}


def parse(data):
    """Returns each record's fields by name. Raises ValueError for one that breaks its layout."""
    encoding, records, file = "cp037" if data[4:6] == b"\xf0\xf1" else "latin-1", [], io.BytesIO(data)
    while head := file.read(4):
        body = io.BytesIO(file.read(length := int.from_bytes(head)))
        record, place = {"kind": body.read(2).decode(encoding)}, f"record {len(records) + 1}"
        if record["kind"] not in LAYOUTS or len(body.getvalue()) != length:
            raise ValueError(f"{place} has no known type, or is cut short")
        for name, width, pattern in LAYOUTS[record["kind"]]:
            record[name] = text = body.read(width).decode(encoding)
            if len(text) != width or not re.fullmatch(pattern, text):
                raise ValueError(f"{place}, of type {record['kind']}, has the {name} {text!r}")
            if name.endswith("date") and text.strip():
                datetime.datetime.strptime(text, "%Y%m%d")
        for name, digits in {"key": 4, "signature": 5, "image": 7}.items() if record["kind"] == "52" else ():
            record[name] = body.read(size := int(body.read(digits).decode(encoding)))
            if len(record[name]) != size:
                raise ValueError(f"{place} ends inside its {name}")
        if body.read():
            raise ValueError(f"{place} is longer than its layout")
        records.append(record)
    return records


def faults_in(data, images=True, credit_is_item=False):
    """`credit_is_item` is what a bank may have agreed at level 03, where no field says it."""
    try:
        records = parse(data)
    except ValueError as error:
        return [str(error)]
    if not ORDER.fullmatch("".join(f"{record['kind']} " for record in records)):
        return ["the records are out of order"]
    return [
        *_of_headers(records),
        *_of_totals(records, credit_is_item),
        *_of_items(records),
        *(_of_images(records) if images else ()),
    ]


def _is_routing(digits):
    return not sum(weight * int(digit) for weight, digit in zip((3, 7, 1) * 3, digits, strict=True)) % 10


def _of_headers(records):
    for at, record in enumerate(records, 1):
        if records[0]["level"] == "03" and record.get("credits counted", " ") != " ":
            yield f"record {at} has a credit indicator, which level 03 lacks"
        if any(not re.fullmatch("[A-Za-z0-9 ]*", record[name]) for name in record if name.endswith(("name", "payee"))):
            yield f"record {at} has punctuation in a name"
        if record["kind"] == "26" and not _is_routing(record["return to"]):
            yield f"record {at} has a return routing number that fails its checksum"


def _of_totals(records, credit_is_item):
    for end, closer in enumerate(records):
        if closer["kind"] in CLOSERS:
            start = max(at for at in range(end) if records[at]["kind"] == CLOSERS[closer["kind"]])
            inside = records[start : end + 1]
            kinds = Counter(record["kind"] for record in inside)
            counted = ("25", "31", "61", "62") if closer["credits counted"] == "1" else ("25", "31")
            cents = [int(record["cents"]) for record in inside if record["kind"] in counted]
            credits = (kinds["61"] + kinds["62"]) * (credit_is_item and closer["credits counted"] == " ")
            held = {"items": len(cents) + credits, "cents": sum(cents), "images": kinds["50"], "records": len(inside)}
            for name, count in (held | {"bundles": kinds["20"], "letters": kinds["10"]}).items():
                if name in closer and int(closer[name]) != count:
                    yield f"record {end + 1} counts {int(closer[name])} {name}, and there are {count}"


def _of_items(records):
    starts = [at for at, record in enumerate(records) if record["kind"] in ("25", "31", "70")]
    sequences = Counter()
    for start, end in pairwise(starts):
        item, parts, place = records[start], records[start + 1 : end], f"record {start + 1}"
        if item["kind"] == "70":
            sequences.clear()
            continue
        if not _is_routing(item["routing"]):
            yield f"{place} has a routing number that fails its checksum"
        if int(item["addenda"]) != sum(part["kind"] < "50" for part in parts):
            yield f"{place} miscounts its addenda"
        if item["kind"] == "25":
            sequences[sequence := int(item["sequence"])] += 1
            if sequences[sequence] > 1 or any(int(p["sequence"]) != sequence for p in parts if p["kind"] == "52"):
                yield f"{place} has another item's sequence number, or its image has"
        if [part["side"] for part in parts if part["kind"] == "50"] != ["0", "1"]:
            yield f"{place} lacks a front or a back"


def _of_images(records):
    for at, (view, data) in enumerate(pairwise(records), 2):
        if view["kind"] != "50":
            continue
        if int(view["size"].strip() or 0) not in (0, len(data["image"])):
            yield f"record {at} has an image of another size than its view says"
        if not data["image"].startswith(b"II*\0") or (view["format"], view["compression"]) != ("00", "00"):
            yield f"record {at} has no little-endian TIFF"
            continue
        (image := Image.open(io.BytesIO(data["image"]))).load()
        wrong = [tag for tag, allowed in TIFF_TAGS.items() if image.tag_v2.get(tag) not in allowed]
        if wrong or len(image.tag_v2[273]) != 1 or image.n_frames != 1:
            yield f"record {at} has a TIFF of several strips or pages, or with wrong tags: {wrong}"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, *faults_in(Path(name).read_bytes()) or ["sound"], sep="\n  ")
