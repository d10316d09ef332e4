"""What one check says, and how it is entered on a form."""

import re
from dataclasses import dataclass, field

from checkreader.app.schema.countries import money_text
from checkreader.recognizer.alphabet import FILLER
from checkreader.segmentation.box import Box
from checkreader.training.synth import wording
from checkreader.training.synth.countries import COUNTRIES
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.figures import any_cents, write_figures
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import Hand, Writer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.phrases import write_phrase
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.text_crops import GUIDES

_WORD_ROWS = ("legal_amount", "second_row")


@dataclass
class Entries:
    """A writer fills in the check. `labels` collects the values of what was really written."""

    form: Form
    writer: Writer
    country: str
    blank: bool
    altered: bool = False
    labels: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        rng = self.rng = self.form.rng
        self.hand_over(self.writer)
        self.cents = any_cents(rng, self.country)
        self.day = wording.any_date(rng)
        custom = self.custom = COUNTRIES[self.country]
        length = custom.serial_digits
        serial = rng.digits(length) if length else str(rng.randint(100, 10 ** rng.randint(3, 6)))
        self.payer = wording.made_up_name(rng)
        self.number(serial)
        self.labels.update(country=custom.label, currency=custom.currency if custom.label else "", signed="no")

    def number(self, serial: str) -> None:
        self.serial, self.micr = serial, wording.micr_text(serial, self.country, self.rng)
        self.labels.update(micr=self.micr, check_number=serial)

    @property
    def by_hand(self) -> bool:
        return isinstance(self.writer, Hand)

    def hand_over(self, writer: Writer) -> None:
        self.writer = writer
        self.size = self.rng.uniform(0.11, 0.21) if self.by_hand else self.rng.log_uniform(0.075, 0.18)

    def figures(self, room: Box, white: bool = False) -> None:
        if not self.altered and self.skipped(0.02):
            return
        cents = altered_cents(self.cents, self.rng) if self.altered else self.cents
        ink = write_figures(cents, self.country, self.writer)
        size = min(self.size * self.rng.uniform(0.8, 1.25), room.height * 0.85)
        y = room.bottom - (room.height - size) * self.rng.uniform(0.1, 0.65)
        right = room.right + (self.rng.uniform(-0.1, 0.12) if self.by_hand else -0.04)
        ink = self.form.fitted(ink, room.left + 0.04, min(right, self.form.width - 0.05), y, size, self._align(0.9))
        self.form.fill("courtesy_amount", ink, white, self.writer.by_hand)
        self.labels.update(amount="" if self.altered else money_text(cents), courtesy_amount=money_text(cents))

    def words(self, *rows: tuple[float, float, float]) -> None:
        """Each row is (left, right, baseline); the words run on to the second if there is one."""
        self.form.has_place_for_words = True
        if not self.altered and self.skipped(0.04):
            return
        rng = self.rng
        words = wording.legal_text(self.cents, self.country, rng).split()
        if self.country != "in" and not self.writer.by_hand and rng.chance(0.3):
            words = wording.imprint_text(self.cents, rng).split()
        first = rng.randint(4, 8) if len(rows) > 1 else len(words)
        gap = rng.weighted({1.1: 3, 2.2: 2, 3.5: 1})
        for region, (left, right, y), part in zip(_WORD_ROWS, rows, (words[:first], words[first:]), strict=False):
            if part:
                stars = "*" * rng.randint(2, 12) if not self.by_hand and rng.chance(0.25) else ""
                self._enter(
                    region, write_phrase(self.writer, stars[:3] + " ".join(part) + stars, gap), left, right, y, 0.4
                )
        end = self.form.regions["legal_amount"].right + 0.1
        if len(rows) == 1 and end < rows[0][1] - 0.3 and rng.chance(0.5):
            filler = self.writer.write(FILLER)
            self.form.written += self.form.fitted(stretched(filler), end, rows[0][1], rows[0][2], self.size, 0)
        self.labels["legal_amount"] = money_text(self.cents)

    def date(self, left: float, right: float, y: float) -> None:
        if not self.skipped(0.03):
            text = wording.date_text(self.day, self.country, self.rng)
            self._enter("date", write_phrase(self.writer, text, self.rng.choice([1.1, 2.5])), left, right, y)
            self.labels["date"] = self.day.isoformat()

    def boxed_date(self, left: float, y: float, pitch: float, guide: str) -> None:
        empty, framed = self.skipped(0.03), self.country == "in" or self.rng.chance(0.6)
        digits = Ink()
        for place, (letter, digit) in enumerate(zip(guide, self.day.strftime(GUIDES[guide]), strict=True)):
            x = left + place * pitch
            if framed:
                self.form.frame(Box(x, y - 1.15 * pitch, x + pitch, y))
            self.form.text(letter, x + pitch / 2, y + 0.12, 0.07, align=0.5, region="date_guide")
            if not empty:
                ink = self.writer.write(digit)
                digits += self.form.fitted(ink, x + 0.02, x + pitch - 0.02, y - 0.04, 0.7 * pitch, 0.5)
                self.labels["date"] = self.day.isoformat()
        self.form.fill("date", digits, by_hand=self.writer.by_hand)

    def payee(self, left: float, right: float, y: float) -> None:
        if not self.skipped(0.04):
            name = self.payee_name()
            self._enter("payee", write_phrase(self.writer, name, self.rng.choice([1.1, 2.2, 3])), left, right, y, 0.5)
            self.labels["payee"] = name

    def payee_name(self) -> str:
        name = wording.made_up_name(self.rng)
        if self.by_hand and self.rng.chance(0.6):
            words = self.rng.choice(self.form.library.pen_words)
            if recorded := [word for word in words if word.lower() not in wording.AMOUNT_WORDS]:
                name = " ".join(self.rng.choices(recorded, k=self.rng.randint(1, 3)))
        return name

    def memo(self, left: float, right: float, y: float) -> None:
        if not self.skipped(0.4):
            self.labels["memo"] = wording.memo_text(self.rng)
            self._enter("memo", write_phrase(self.writer, self.labels["memo"]), left, right, y)

    def signature(self, left: float, right: float, y: float) -> None:
        if self.skipped(0.06):
            return
        rng, self.labels["signed"] = self.rng, "yes"
        ink = scribble(rng, rng.uniform(2, 7), rng.uniform(0.04, 0.1))
        if rng.chance(0.5):
            ink = write_phrase(any_writer(self.form.library, rng, printed=0.1), self.payer[: rng.randint(2, 16)])
        self.form.fill(
            "signature", self.form.fitted(ink, left, right, y, rng.uniform(0.1, 0.3), rng.random()), by_hand=True
        )

    def notice(self) -> str:
        text = wording.notice(self.rng)
        if limit := re.fullmatch(r"(NOT VALID OVER \$)([\d,]+)(.*)", text):
            return f"{limit[1]}{self.within(int(limit[2].replace(',', ''))):,}{limit[3]}"
        return text

    def within(self, limit: int) -> int:
        """Returns a limit in whole units, raised tenfold until the check's amount keeps within it."""
        return limit if self.blank or self.cents <= 100 * limit else self.within(10 * limit)

    def skipped(self, probability: float) -> bool:
        return self.blank or self.rng.chance(probability)

    def _align(self, furthest: float) -> float:
        return furthest * self.rng.random() ** 2

    def _enter(self, region: str, ink: Ink, left: float, right: float, y: float, furthest: float = 0.7) -> None:
        size, lift = self.size * self.rng.uniform(0.85, 1.1), self.rng.uniform(0, 0.06)
        self.form.fill(
            region,
            self.form.fitted(ink, left + 0.04, right, y - lift, size, self._align(furthest)),
            by_hand=self.writer.by_hand,
        )


def altered_cents(cents: int, rng: Rng) -> int:
    digits = f"{cents:03d}"
    if rng.chance(0.5):
        place = rng.randint(0, len(digits) - 2)
        return int(digits[:place] + rng.choice("123456789" if cents < 100 or not place else "0001789") + digits[place:])
    place = rng.randrange(len(digits))
    others = [digit for digit in "0123456789"[place == 0 :] if digit != digits[place]]
    return int(digits[:place] + rng.choice(others) + digits[place + 1 :])


def stretched(ink: Ink) -> Ink:
    return Ink(tuple(mark._replace(points=mark.points * (12, 1)) for mark in ink.marks))
