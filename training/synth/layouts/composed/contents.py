"""What is filled in on a composed check, as ink that has a size but no place yet."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from checkreader.app.schema.countries import money_text
from checkreader.recognizer.alphabet import FILLER
from checkreader.training.synth import wording
from checkreader.training.synth.captions import DECOYS, MEMOS, REFERENCES, STREETS
from checkreader.training.synth.entries import Entries, altered_cents, stretched
from checkreader.training.synth.figures import any_cents, write_figures
from checkreader.training.synth.form import Writing
from checkreader.training.synth.hands import Printer, Writer, any_printer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.layouts.composed.look import Look
from checkreader.training.synth.phrases import write_phrase

_WORD_ROWS = ("legal_amount", "second_row", "third_row")


@dataclass(frozen=True)
class Entry:
    """Rows of writing in the room that the form leaves them. The room starts at 0, on the first baseline."""

    rows: list[Writing]
    width: float
    size: float
    writer: Writer
    lines: int = 1
    pitch: float = 0
    filler: Ink = field(default_factory=Ink)

    @property
    def text(self) -> str:
        return " ".join(row.ink.text for row in self.rows)


class Contents:
    """`values` holds each field's label, which counts once its region is on the form."""

    def __init__(self, look: Look, entries: Entries) -> None:
        self.look, self.entries, self.form = look, entries, look.form
        rng = self.rng = look.rng
        self.writer = entries.writer
        self.size = rng.uniform(0.11, 0.19) if self.writer.by_hand else rng.log_uniform(0.075, 0.125)
        self.machine = any_printer(self.form.library, rng) if self.writer.by_hand else self.writer
        self.machine_size = rng.uniform(0.075, 0.11) if self.writer.by_hand else self.size
        self.capitals = not self.writer.by_hand and rng.chance(0.55)
        self.cents = altered_cents(entries.cents, rng) if entries.altered else entries.cents
        self.values = {"courtesy_amount": money_text(self.cents), "legal_amount": money_text(entries.cents)}
        self.values["date"] = entries.day.isoformat()
        self._day_seed = rng.random()

    def figures(self) -> Entry:
        rng, entries = self.rng, self.entries
        ink = write_figures(self.cents, entries.country, self.writer)
        size = self.size * (
            rng.uniform(0.9, 1.15) if self.writer.by_hand or rng.chance(0.65) else rng.uniform(1.1, 1.7)
        )
        room = rng.uniform(1, 1.7) if self.look.ruled else None
        entry = self._entry(ink, "courtesy_amount", self.writer, size, room, furthest=0.8)
        return self._perhaps(entry, 0.015, entries.altered)

    def repeated_figures(self) -> Entry:
        """A forger leaves the repeat as it was, and then it repeats nothing."""
        ink = write_figures(self.entries.cents, self.entries.country, self.machine, "point")
        region = None if self.entries.altered else "repeated_amount"
        return self._entry(ink, region, self.machine, self.machine_size * self.rng.log_uniform(0.7, 1.6))

    def words(self, width: float, lines: int) -> Entry:
        """The words run on to the next line when one is full."""
        self.form.has_place_for_words = True
        rng, entries, ruled = self.rng, self.entries, self.look.ruled
        writer, size = self.writer, self.size * rng.uniform(0.9, 1.1)
        if entries.custom.unit == "dollars" and rng.chance(0.04 if writer.by_hand else 0.11):
            writer, size = any_printer(self.form.library, rng), rng.uniform(0.075, 0.12)
            ink = self._imprint(writer)
            size, lines = min(size, width / ink.bounds.width), lines if ruled else 1
            parts = [ink]
        else:
            ink = write_phrase(writer, self._words_text(), rng.weighted({1.1: 4, 2.2: 1.5}))
            size = min(size, (1.25 if lines == 1 else 0.95) * lines * width / ink.bounds.width)
            parts = _wrapped(ink, width / size, lines, cents_apart=rng.chance(0.2))
        tall = max(size, 0.8 * self.size) if writer.by_hand else size
        pitch = max(self.size * rng.uniform(1.9, 2.3), 0.22) if ruled else size * rng.uniform(1.5, 2)
        align = 0.4 * rng.random() ** 3 if ruled else 0
        rows = [
            Writing(self.form.fitted(part, 0, width, row * pitch, tall, align), writer.by_hand, _WORD_ROWS[row])
            for row, part in enumerate(parts)
        ]
        end, filler = rows[-1].ink.bounds.right + 0.1, Ink()
        if end < width - 0.3 and rng.chance(0.5 if writer.by_hand else 0.1):
            filler = self.form.fitted(stretched(writer.write(FILLER)), end, width, (len(rows) - 1) * pitch, size, 0)
        if not ruled:
            lines = len(rows)
            width = width if filler or rng.chance(0.4) else max(row.ink.bounds.right for row in rows)
        entry = Entry(rows, width, self.size if ruled else size, writer, lines, pitch, filler)
        return self._perhaps(entry, 0.025, entries.altered)

    def _words_text(self) -> str:
        rng, entries, custom = self.rng, self.entries, self.entries.custom
        text = wording.legal_text(entries.cents, entries.country, rng)
        if custom.words == "rupees" and custom.unit not in text.lower() and rng.chance(0.1 if self.look.ruled else 0.6):
            text = f"{custom.unit.title()} {text}"
        if self.writer.by_hand:
            return text
        if custom.unit == "dollars" and rng.chance(0.25):
            return wording.imprint_text(entries.cents, rng)
        text = text.upper() if self.capitals else rng.choice([str.title, str.title, str.capitalize])(text)
        mark = rng.choice("*****-")
        lead, tail = rng.weighted({(0, 0): 5, (0, rng.randint(3, 30)): 3, (rng.randint(1, 6),) * 2: 3})
        space = rng.choice(["", " "])
        return f"{'*' * lead}{space}{text}{space}{mark * tail}".strip()

    def _imprint(self, printer: Printer) -> Ink:
        """A check protector's line, whose digits are larger than its words."""
        rng, (whole, fraction) = self.rng, divmod(self.entries.cents, 100)
        lead = rng.choice(["THE SUM OF", "THE SUM OF", "THE SUM", "PAY EXACTLY", "EXACTLY", "PAY", ""])
        unit, subunit = rng.choice([("DOLS", "CTS"), ("DOLS", "CTS"), ("dols", "cts"), ("DOLLARS AND", "CENTS")])
        figures = rng.choice(["", "", "$", "***", "$**"]) + f"{whole:{rng.choice([',', ''])}}"
        large, gap, ink = rng.uniform(1.15, 2.1), rng.uniform(0.15, 0.7), Ink()
        for text, scale in ((lead, 1), (figures, large), (unit, 1), (f"{fraction:02d}", large), (subunit, 1)):
            if text:
                ink += printer.write(" " if ink else "") + printer.write(text).moved(ink.bounds.right + gap, 0, scale)
        return ink

    def date(self) -> Entry:
        rng, day = self.rng, self.entries.day
        text = wording.date_text(day, self.entries.country, rng)
        if not self.writer.by_hand and rng.chance(0.6):
            first, second = ("%d", "%m") if self.entries.custom.day_first else ("%m", "%d")
            named = ("%d-%b-%Y", "%d %B %Y", "%d %b %y") if first == "%d" else ("%B %d, %Y", "%b %d, %Y", "%b %d %Y")
            numbers = {f"{first}/{second}/%Y": 6, f"{first}/{second}/%y": 2, f"{first}-{second}-%Y": 1.2}
            text = day.strftime(rng.weighted(numbers | {f"{first} {second} %y": 0.4} | dict.fromkeys(named, 0.9)))
        ink = write_phrase(self.writer, text.upper() if self.capitals else text)
        room = rng.uniform(1.1, 1.8) if self.look.ruled else None
        return self._perhaps(self._entry(ink, "date", self.writer, self.size, room), 0.025)

    def number(self, region: str, in_table: bool = False) -> Entry:
        preprinted = not in_table and self.rng.chance(0.65)
        printer = self.look.display if preprinted else self.machine
        size = self.rng.uniform(0.09, 0.15) if preprinted else self.machine_size
        return self._entry(printer.write(self.entries.serial), region, printer, size)

    def payee(self, width: float, by_buyer: bool = False) -> Entry:
        """With `by_buyer`, it is left for a pen whoever fills in the rest."""
        rng, look = self.rng, self.look
        writer = any_writer(self.form.library, rng, printed=0) if by_buyer else self.writer
        size = rng.uniform(0.11, 0.17) if by_buyer else self.size
        name = self.entries.payee_name()
        if not writer.by_hand:
            name = self.firm() if rng.chance(0.25) else name
            name = name.upper() if self.capitals else name
        self.values["payee"] = name
        stars = "*" * rng.randint(2, 4) if not writer.by_hand and rng.chance(0.08) else ""
        ink = write_phrase(writer, stars + name + stars, rng.choice([1.1, 2.2]))
        room = width if look.ruled or by_buyer or size * ink.bounds.width > width else None
        entry = self._entry(ink, "payee", writer, size, room, furthest=0.4)
        if not writer.by_hand and rng.chance(look.kind.address):
            pitch, address = size * rng.uniform(1.5, 1.85), self.address()
            address = [rng.choice(["Attn: ", "c/o "]) + wording.made_up_name(rng)] * rng.chance(0.12) + address
            left, lower = entry.rows[0].ink.bounds.left, 0.07 * look.ruled
            for row, text in enumerate(address, 1):
                ink = writer.write(text.upper() if self.capitals else text)
                entry.rows.append(Writing(self.form.fitted(ink, left, width, lower + row * pitch, size, 0)))
            entry = replace(entry, width=max(entry.width, *(row.ink.bounds.right for row in entry.rows)))
        return self._perhaps(entry, 0.2 if by_buyer else 0.025)

    def memo(self, width: float) -> Entry:
        rng = self.rng
        text = wording.memo_text(rng) if rng.chance(0.4) else wording.made_up(rng.choice(MEMOS), rng)
        text = self.values["memo"] = text.format(sum=self.sum_text(), day=self._other_day())
        ink, size = write_phrase(self.writer, text), self.size * rng.uniform(0.75, 1)
        room = width if self.look.ruled or size * ink.bounds.width > width else None
        return self._perhaps(self._entry(ink, "memo", self.writer, size, room), 0.3)

    def decoy(self, sort: str | None = None) -> tuple[str, Entry]:
        """A caption and an entry that is no field."""
        rng, own = self.rng, self.look.kind.decoys
        sort = sort or rng.weighted({"reference": 6, "sum": 1.6, "day": 1.4, "period": 0.5, "name": 0.7})
        caption = rng.choice(own[sort] if sort in own and rng.chance(0.8) else DECOYS[sort])
        text = {
            "reference": lambda: wording.made_up(rng.choice(REFERENCES), rng),
            "sum": self.sum_text,
            "day": self._other_day,
            "period": lambda: f"{self._other_day()} - {self._other_day()}",
            "name": lambda: wording.made_up_name(rng)[:20].strip(),
        }[sort]()
        return self.look.cased(caption), self.typed(text)

    def typed(self, text: str, region: str | None = None) -> Entry:
        ink = self.machine.write(text.upper() if self.capitals else text)
        return self._entry(ink, region, self.machine, self.machine_size * self.rng.choice([1, 1, 0.8]))

    def address(self) -> list[str]:
        patterns = [self.rng.choice(STREETS), self.rng.choice(self.entries.custom.towns)]
        return [re.sub(r"^0", "1", wording.made_up(pattern, self.rng)) for pattern in patterns]

    def firm(self) -> str:
        return wording.made_up(self.rng.choice(self.entries.custom.firms), self.rng)

    def sum_text(self) -> str:
        rng = self.rng
        cents = rng.choice([any_cents(rng, "us"), int(self.entries.cents * rng.uniform(0.02, 1.5)) + 1])
        cents += cents in (self.cents, self.entries.cents)
        return f"{rng.choice(['', self.entries.custom.sign])}{cents / 100:,.2f}"

    def _other_day(self) -> str:
        day = self.entries.day.fromordinal(self.entries.day.toordinal() + self.rng.choice([-45, -14, -7, -3, 90, 180]))
        order = "%d/%m/" if self.entries.custom.day_first else "%m/%d/"
        return day.strftime(order + ("%Y" if self._day_seed < 0.65 else "%y"))

    def _entry(
        self,
        ink: Ink,
        region: str | None,
        writer: Writer,
        size: float,
        room: float | None = None,
        furthest: float = 0.6,
    ) -> Entry:
        """With no `room`, the entry takes what it needs."""
        width = room or min(size * ink.bounds.width, 0.45 * self.form.width)
        lift = self.rng.uniform(-0.01, 0.035) if writer.by_hand else 0
        ink = self.form.fitted(ink, 0, width, -lift, size, furthest * self.rng.random() ** 2)
        return Entry([Writing(ink, writer.by_hand, region)], width, size, writer)

    def _perhaps(self, entry: Entry, left_out: float, needed: bool = False) -> Entry:
        return replace(entry, rows=[], filler=Ink()) if not needed and self.entries.skipped(left_out) else entry


def _wrapped(ink: Ink, width: float, lines: int, cents_apart: bool) -> list[Ink]:
    """The phrase in at most so many rows, broken between words. The last takes whatever is left."""
    runs = [Ink(tuple(marks)) for _, marks in groupby(ink.marks, lambda mark: mark.text == " ")]
    spaces, words = [Ink(), *runs[1::2]], runs[::2]
    joints = [place for place, word in enumerate(words) if word.text.lower() in ("and", "&")]
    rows = [Ink()]
    for place, (space, word) in enumerate(zip(spaces, words, strict=False)):
        full = word.bounds.right - rows[-1].bounds.left > width or (cents_apart and [place] == joints[-1:])
        if place and full and len(rows) < lines and any(character.isalnum() for character in word.text):
            rows.append(word)
        else:
            rows[-1] += space + word
    return rows
