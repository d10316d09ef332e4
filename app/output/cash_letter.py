"""A deposit as an X9.37 or X9.100-187 image cash letter. The fields of each record are in their order."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from anyascii import anyascii

from checkreader.app.decision.obstacles import MOST_CENTS, x9_line_of
from checkreader.app.grammars.micr_parts import is_routing_number
from checkreader.app.inputs.settings import Bank, Settings
from checkreader.app.output.bitonal import back_of, front_of, group_4
from checkreader.app.output.deposit import Deposit, Entry, LetterNumbers, Obstacle, bank_of
from checkreader.app.schema.errors import InputError, UnfitError
from checkreader.app.schema.flags import CAUSES

_ITEMS_IN_A_BUNDLE = 300
_ENCODINGS = {"ebcdic": "cp037", "ascii": "ascii"}
_LEVELS = {"x9.37": "03", "x9.100-187": "35"}
_FORWARD, _IMAGES_AND_NO_PAPER = "01", "G"
_RESEND_AT = 4 + 35  # in the file header, after its length
_LEAST_INK = 0.002  # of a front


def cash_letter_obstacles(deposit: Deposit, settings: Settings) -> Iterator[Obstacle]:
    codes = CAUSES.keys() - (["unendorsed"] if settings.bank and settings.bank.virtual_endorsement else [])
    return (obstacle for entry in deposit.entries() for obstacle in entry.obstacles(codes))


def marked_as_resent(start: bytes) -> bytes:
    """Returns the start of a letter with the mark by which a bank knows that it has had the same file before."""
    mark = "Y".encode("ascii" if start[4:6] == b"01" else "cp037")
    return start[:_RESEND_AT] + mark + start[_RESEND_AT + 1 :]


def write_cash_letter(file: BinaryIO, deposit: Deposit, settings: Settings) -> None:
    """Raises UnfitError, at the end, for items whose pictures cannot be had."""
    letter, entries = _Letter(file, deposit, bank_of(settings)), deposit.counted()
    letter.open()
    while bundle := list(islice(entries, _ITEMS_IN_A_BUNDLE)):
        letter.add_bundle(bundle)
    letter.close()


class _Letter:
    def __init__(self, file: BinaryIO, deposit: Deposit, bank: Bank) -> None:
        # Without a ledger they follow from the deposit, so that a bank can tell a file that is sent twice.
        numbers = deposit.numbers or LetterNumbers.of(int(deposit.id[:8], 16), datetime.datetime.now())
        self._file, self._bank, self._parties = file, bank, bank.destination_routing + bank.origin_routing
        self._id, created, self._modifier, self._first_sequence = numbers
        self._day, self._now = f"{deposit.date:%Y%m%d}", f"{created:%Y%m%d%H%M}"
        # Only the later standard has a field that says whether credits are in the totals.
        self._credits_counted = " " if bank.standard == "x9.37" else str(int(bank.credit_is_item))
        self._total = sum(map(_cents, deposit.counted()))
        self._counts: Counter[str] = Counter()
        self._obstacles: list[Obstacle] = []

    def open(self) -> None:
        bank = self._bank
        names = _text(bank.destination_name, 18), _text(bank.origin_name, 18)
        self._write(
            "01",
            _LEVELS[bank.standard],
            "T" if bank.test else "P",
            self._parties,
            self._now,
            "N",
            *names,
            self._modifier,
            "US",
        )
        self._write("10", _FORWARD, self._parties, self._day, self._now, "I", _IMAGES_AND_NO_PAPER, self._id)
        if bank.deposit_account and not bank.credit_in_bundle:
            self._write_credit()

    def add_bundle(self, entries: list[Entry]) -> None:
        self._counts["bundles"] += 1
        number, before, debits = self._counts["bundles"], self._counts.copy(), sum(map(_cents, entries))
        self._write("20", _FORWARD, self._parties, self._day, self._now[:8], f"{self._id}{number % 100:02}{number:04}")
        if self._bank.deposit_account and self._bank.credit_in_bundle and number == 1:
            self._write_credit()
        for entry in entries:
            self._add_check(entry)
        items, cents = (self._counts[name] - before[name] for name in ("items", "cents"))
        if cents >= 10**12:
            raise UnfitError([entries[0].obstacle("The total from here on is too large for a cash letter's bundle.")])
        self._write("70", f"{items:04}{cents:012}{debits:012}{2 * len(entries):05}{'':20}", self._credits_counted)

    def close(self) -> None:
        if self._obstacles:
            raise UnfitError(self._obstacles)
        bundles, checks, items, cents = (self._counts[name] for name in ("bundles", "checks", "items", "cents"))
        origin = _text(self._bank.origin_name, 18)
        self._write("90", f"{bundles:06}{items:08}{cents:014}{2 * checks:09}", origin, self._day, self._credits_counted)
        self._write("99", f"{1:06}{self._counts['records'] + 1:08}{items:08}{cents:016}{'':24}", self._credits_counted)

    def _write_credit(self) -> None:
        cents, bank = self._total, f"{'':16}{self._bank.deposit_routing or self._bank.destination_routing}"
        account = self._bank.credit_on_us.rjust(20)
        self._counts.update(items=self._bank.credit_is_item, cents=cents * (self._credits_counted == "1"))
        if self._bank.standard == "x9.100-187":
            to_a_checking_account_by_remote_capture = "106"
            fields = f"62{bank}{account}{cents:014}{self._first_sequence:015}K{to_a_checking_account_by_remote_capture}"
            self._write(fields.ljust(100))
        elif cents > MOST_CENTS:
            raise UnfitError(["The total is too large for a credit in record 61."])
        else:
            self._write("61", bank, account, f"{cents:010}{self._first_sequence:015}", _IMAGES_AND_NO_PAPER)

    def _add_check(self, entry: Entry) -> None:
        self._counts.update(checks=1, items=1, cents=_cents(entry))
        bank, line, sequence = (
            self._bank,
            x9_line_of(entry.record),
            f"{self._first_sequence + self._counts['checks']:015}",
        )
        corrected = "3" if entry.is_keyed("micr") else "0"
        micr = f"{line.auxiliary:>15}{line.code:1}{line.routing}{line.on_us:>20}"
        # The line is valid, the sender is the bank of first deposit, one addendum follows, and the image is archived.
        self._write("25", micr, f"{_cents(entry):010}", sequence, _IMAGES_AND_NO_PAPER, " 1Y01", corrected, "B")
        account, payee = f"{bank.deposit_account or '':18}{'':5}", _text(bank.origin_name, 15)
        # The paper stays here, turned into an image.
        endorser = next(
            filter(is_routing_number, (bank.return_routing or "", bank.origin_routing, bank.destination_routing))
        )
        self._write("261", endorser, self._day, sequence, account, payee, "Y2", corrected)
        try:
            for side, image in enumerate(_images_of(entry)):
                size = f"{len(image):07}"
                self._write("501", bank.origin_routing, self._now[:8], "0000", size, str(side), "00", "0")
                unclipped_and_unsigned = f"{'':48}0{'':16}{0:04}{0:05}"
                self._write(
                    "52", bank.origin_routing, self._day, "  ", sequence, unclipped_and_unsigned, size, image=image
                )
        except InputError as error:
            self._obstacles.append(entry.obstacle(error.message))

    def _write(self, *fields: str, image: bytes = b"") -> None:
        record = "".join(fields).ljust(80).encode(_ENCODINGS[self._bank.encoding]) + image
        self._file.write(len(record).to_bytes(4) + record)
        self._counts["records"] += 1


def _images_of(entry: Entry) -> tuple[bytes, bytes]:
    slip = entry.front()
    if not (back := entry.back().behind(slip)):
        raise InputError("no_image", "Its back has another shape than its front.")
    front = front_of(slip, entry.record)
    if front.mean() < _LEAST_INK:
        raise InputError("no_image", CAUSES["blank_image"].sentence)
    return group_4(front), group_4(back_of(back, front))


def _cents(entry: Entry) -> int:
    return int(100 * entry.amount)


def _text(name: str, width: int) -> str:
    """Returns a name in letters, digits and spaces, as some banks refuse any punctuation."""
    bare = re.sub("['`.]", "", anyascii(name)).replace("&", " and ")
    return " ".join(re.findall("[A-Za-z0-9]+", bare))[:width].ljust(width)
