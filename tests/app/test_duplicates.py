import random
from functools import cache

import numpy as np
import pytest
from made_readings import decided
from made_records import collated
from PIL import Image
from ways import at_width, black_and_white

from checkreader.app.decision.fingerprints import fingerprints, look_alike
from checkreader.app.schema.records import Fingerprint, Source

NO_SERIAL, NO_LINE = {"micr": "⑆123456780⑆  0012345⑈"}, {"micr": ""}
BARE = NO_LINE | {"check_number": ""}
OTHER_AMOUNT = {"courtesy_amount": "920.50", "legal_amount": "Nine hundred twenty and 50/100"}
NEXT = {"micr": "⑆123456780⑆  0012345⑈  0102", "check_number": "102"}
ANN, OTHER_ACCOUNT = {"payer": "Ann Ott"}, {"micr": "⑆123456780⑆  0012346⑈  0101"}
PICTURES = {
    "the same": Fingerprint(pixels="a", ink="00" * 16),
    "alike": Fingerprint(pixels="b", ink="01" * 16),
    "unlike": Fingerprint(pixels="c", ink="0f" * 16),
}


@cache
def _record(written):
    return decided(dict(written))


def scanned(name, written, picture="the same"):
    more = {"source": Source(path=name), "fingerprint": PICTURES[picture]}
    return _record(tuple(written.items())).model_copy(update=more, deep=True)


@pytest.mark.parametrize(
    ("first", "second", "picture", "flags"),
    [
        (BARE | {"date": ""}, BARE | {"date": ""}, "the same", ["duplicate"]),
        ({}, {}, "unlike", ["duplicate"]),
        ({}, {"check_number": "701"}, "unlike", ["duplicate"]),
        ({}, {"date": ""}, "unlike", ["duplicate"]),
        ({}, NO_LINE, "alike", ["duplicate"]),
        ({}, {"micr": "⑆123456780⑆  008"}, "alike", ["duplicate"]),
        (NO_SERIAL, NO_SERIAL, "unlike", ["duplicate"]),
        (BARE, BARE, "alike", ["duplicate"]),
        (NO_LINE | {"payer": "Ann Ott"}, NO_LINE | {"payer": "ANN OTT"}, "unlike", ["duplicate"]),
        (ANN, ANN | OTHER_ACCOUNT, "unlike", ["duplicate"]),
        (ANN, ANN | OTHER_ACCOUNT | {"date": "3/5/26"}, "alike", []),
        (ANN, {"payer": "Bo Smith"} | OTHER_ACCOUNT, "alike", []),
        ({}, NEXT, "alike", []),
        (NO_SERIAL, NO_SERIAL | {"check_number": "102"}, "alike", []),
        (NO_LINE, NO_LINE | {"check_number": "102"}, "alike", []),
        (BARE, BARE | {"date": "3/5/26"}, "alike", []),
        (NO_LINE, NO_LINE, "unlike", []),
        (NO_LINE | {"payer": "Ann Ott"}, NO_LINE | {"payer": "Bo Smith"}, "alike", []),
        ({}, {"micr": "⑆123456780⑆  0012346⑈  0101"}, "alike", []),
        ({}, NEXT | OTHER_AMOUNT, "alike", []),
        ({}, OTHER_AMOUNT, "alike", ["serial_reused"]),
        (NO_SERIAL, NO_SERIAL | OTHER_AMOUNT, "unlike", ["serial_reused"]),
        ({}, {"courtesy_amount": "", "legal_amount": ""}, "unlike", []),
    ],
)
def test_a_check_is_known_by_what_it_is_and_by_its_picture(first, second, picture, flags):
    for order in (1, -1):
        scans = (scanned("a", first), scanned("b", second, picture))[::order]
        earlier, later = collated(*scans)
        assert (earlier.flags, later.flags) == (scans[0].flags, scans[1].flags + flags)
        if flags:
            assert later.status == "referred" and later.messages[-1].endswith(f"read in {earlier.source}.")


def test_a_reused_serial_may_be_allowed_and_its_rescan_is_a_duplicate():
    scans = scanned("a", {}), scanned("b", OTHER_AMOUNT, "alike"), scanned("c", OTHER_AMOUNT, "unlike")
    _, reused, again = collated(*scans, allow="serial_reused")
    assert (reused.status, reused.flags, reused.serial_used_in.path) == ("accepted", ["serial_reused"], "a")
    assert (again.reasons, again.duplicate_of.path) == (["duplicate"], "b")


def test_a_rescan_looks_alike_and_another_form_does_not(examples):
    def fingerprint(image, slack=0):
        size = np.array(image.size)
        outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + [[chance.uniform(-slack, slack)] * 2 for _ in range(4)]
        return fingerprints(np.asarray(image.convert("L")), [outline * size])[0]

    chance, checks = random.Random(0), [Image.open(path) for path in sorted(examples.glob("*.png"))]
    firsts = list(map(fingerprint, checks))
    for number, check in enumerate(checks):
        for rescan in (black_and_white(check), at_width(check, 700)):
            again = fingerprint(rescan, slack=0.01)
            assert [look_alike(again, first) for first in firsts] == [each == number for each in range(len(checks))]
            assert again.pixels != firsts[number].pixels == fingerprint(check).pixels
