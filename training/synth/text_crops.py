"""Crops of lines of text: amounts in words, dates, MICR lines, names and prose."""

from dataclasses import replace

import cv2
import numpy as np

from checkreader.app.schema.countries import money_text
from checkreader.recognizer.alphabet import CURRENCY_SIGNS, DIGITS, EURO, MICR_SYMBOLS, POUND
from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.accents import write_accented
from checkreader.training.synth.captions import CAPTIONS, DECOYS, VALIDITY
from checkreader.training.synth.countries import FOREIGN
from checkreader.training.synth.crops import FieldSample, photograph, scribble
from checkreader.training.synth.cursive import recorded_phrase
from checkreader.training.synth.figures import any_cents
from checkreader.training.synth.hands import Hand, HandwritingFont, Printer, Writer, any_printer
from checkreader.training.synth.ink import Ink, Mark
from checkreader.training.synth.listings import listing
from checkreader.training.synth.phrases import unsteady, write_phrase
from checkreader.training.synth.poor_print import Till, office_printer
from checkreader.training.synth.rng import Rng

GUIDES = {"DDMMYYYY": "%d%m%Y", "YYYYMMDD": "%Y%m%d", "MMDDYYYY": "%m%d%Y", "DDMMYY": "%d%m%y"}


def words_field(library: Library, rng: Rng, most_words: int = 99, country: str | None = None) -> FieldSample:
    """With `most_words`, only a stretch of the amount, as on one of two rows."""
    country, writer = country or rng.weighted({"us": 1.3, "in": 1}), _any_writer(library, rng, printed=0.22)
    cents = any_cents(rng, country)
    imprinted = country == "us" and not writer.by_hand and rng.chance(0.35)
    words = (wording.imprint_text(cents, rng) if imprinted else wording.legal_text(cents, country, rng)).split()
    start = rng.choice([0, max(len(words) - most_words, 0), rng.randint(0, max(len(words) - most_words, 0))])
    text = " ".join(words[start : start + most_words])
    if not writer.by_hand and rng.chance(0.3):
        text = "*" * rng.randint(0, 3) + text + rng.choice("***-") * rng.randint(2, 8)
    ink = write_phrase(writer, text, rng.weighted({1.1: 6, 2.2: 2, 3.5: 0.5}))
    around = _captions(ink, writer, library, ["RUPEES", "Rupees", "PAY", "Amount"], ["DOLLARS", "Dollars"])
    room = _room(rng)
    if around and rng.chance(0.5):  # the crop takes the captions in whole
        room = max(ink.bounds.left - around.bounds.left, 0), max(around.bounds.right - ink.bounds.right, 0)
    if rng.chance(0.3):
        x, y = ink.bounds.right + rng.uniform(0.2, 1), rng.uniform(-0.6, 0)
        run = np.linspace(0, 6, 40)
        wave = rng.choice([0.02, 0.02, 0.15]) * np.sin(run * rng.uniform(1, 6))
        around += Ink.stroke(np.stack([x + run, y + wave], axis=1), min(writer.pen, 0.1))
    return photograph(ink, "legal_amount", money_text(cents), writer, library, around=around, room=room)


def date_field(library: Library, rng: Rng) -> FieldSample:
    date, writer = wording.any_date(rng), _any_writer(library, rng, printed=0.12, fonts=0.18)
    ink = write_phrase(writer, wording.date_text(date, "us", rng))
    around = _captions(ink, writer, library, ["DATE", "Date", "Date:"], ["DATE", "Date"])
    return photograph(ink, "date", date.isoformat(), writer, library, around=around, room=_room(rng))


def boxed_date_field(library: Library, rng: Rng) -> FieldSample:
    date, writer = wording.any_date(rng), _any_writer(library, rng, printed=0.08, fonts=0.1)
    guide, printer = rng.weighted({"DDMMYYYY": 4, "YYYYMMDD": 1, "MMDDYYYY": 1}), any_printer(library, rng)
    # A third are any digits, or the network would learn to expect the years that training has.
    digits = rng.digits(8) if rng.chance(0.35) else date.strftime(GUIDES[guide])
    pitch, pen, apart = rng.uniform(1, 2.3), rng.log_uniform(0.025, 0.12), rng.choice([0, 0, 0, 0.15])
    height = max(pitch * rng.uniform(0.95, 1.35), 1.15)
    floor, framed = (height - 1) * rng.uniform(0.1, 0.7), rng.chance(0.88)
    ink, boxes = Ink(), Ink()
    for place, (letter, digit) in enumerate(zip(guide, digits, strict=True)):
        left = place * pitch
        written = writer.write(digit)
        written = written.moved(scale=min(1, 1.05 * pitch / max(written.bounds.width, 0.1)))
        middle = left + pitch * rng.gauss(0.5, 0.09 if writer.by_hand else 0)
        ink += written.moved(middle - (written.bounds.left + written.bounds.right) / 2, rng.gauss(0, 0.05))
        boxes += Ink.box(Box(left, floor - height, left + pitch - apart, floor), pen) if framed else Ink()
        boxes += printer.write(letter).moved(left + 0.3 * pitch, floor + 0.2 + 0.4 * pitch, 0.4 * pitch)
    if framed and rng.chance(0.6):  # the crop takes in the boxes
        ink += Ink.stroke([(0, floor - 0.9 * height), (7.8 * pitch, floor - 0.1)], 0).shaded(0)
    if rng.chance(0.2):  # a caption in two languages, against the first box
        for y, text in ((floor - 0.55 * height, "DATE"), (floor, wording.made_up_word(rng)[:4])):
            caption = printer.write(text).moved(scale=0.35 * height)
            boxes += caption.moved(-0.1 - caption.bounds.right, y)
    boxes = boxes.shaded(rng.uniform(0.35, 1))
    return photograph(ink, "date", date.isoformat(), writer, library, tight=True, around=boxes, room=_room(rng))


def guide_field(library: Library, rng: Rng) -> FieldSample:
    printer, guide = any_printer(library, rng), rng.choice(list(GUIDES))
    printer.tracking = rng.uniform(0, 2.2)
    return photograph(printer.write(guide), "text", guide, printer, library, room=_room(rng))


def micr_field(library: Library, rng: Rng, margin: float = 0) -> FieldSample:
    """`margin` is more paper above and below, in heights of a glyph."""
    font = library.micr_fonts[0]
    printer = Printer(font if rng.chance(0.93) else any_printer(library, rng).font, font, rng, plain=True)
    text = wording.micr_text(rng.digits(6), rng.choice(["us", "us", "ca", "in"]), rng)
    if library.micr_lines and rng.chance(0.4):
        ((text, (sample,)),) = rng.choice(library.micr_lines).items()
        ink = Ink((Mark(text, sample().points, sample().ends, 0, filled=True),))
    else:
        if rng.chance(0.6):
            text = "".join(rng.choices(DIGITS + MICR_SYMBOLS + "0 ", k=rng.randint(12, 26))).strip() or "0"
        printer.rim, printer.stretch = rng.choice([0, rng.uniform(0, 0.14)]), rng.uniform(0.85, 1.1)
        printer.tracking = rng.uniform(-0.1, 0.08)
        ink = printer.write(text.replace(" ", " " * rng.choice([2, 2, 3, 8])))
    ink = ink.transformed(np.array([[1, rng.gauss(0, 0.03), 0], [rng.gauss(0, 0.25) / ink.bounds.width, 1, 0]]))
    room = (rng.log_uniform(0.5, 18), rng.log_uniform(0.5, 18)) if rng.chance(0.6) else (0, 0)
    around = _around_micr(ink.bounds, room, library, rng)
    if margin:
        ink += Ink.box(ink.bounds.grown(0, margin), 0).shaded(0)
    crop = photograph(ink, "micr", text, printer, library, around=around, room=room)
    return replace(crop, image=_worn(crop.image, rng)) if rng.chance(0.35) else crop


def name_field(library: Library, rng: Rng) -> FieldSample:
    writer = _any_writer(library, rng, printed=0.25)
    name = rng.choice([wording.made_up_name, wording.made_up_name, wording.memo_text])(rng)
    name = name.upper() if rng.chance(0.2) else name
    ink = write_phrase(writer, name, rng.weighted({1.1: 3, 2.2: 1}))
    around = _captions(ink, writer, library, ["ORDER OF", "Order of", "Pay", "MEMO", "For"], ["OR BEARER"])
    return photograph(ink, "text", name, writer, library, around=around, room=_room(rng))


def recorded_field(library: Library, rng: Rng) -> FieldSample:
    hand = Hand(library, rng)
    hand.slant = rng.gauss(0, 0.12)
    ink = hand.finish(unsteady(recorded_phrase(library, rng, hand.pen), rng))
    ink = ink.transformed(np.array([[rng.log_uniform(0.8, 1.3), 0, 0], [0, 1, 0]]))
    return photograph(ink, "text", ink.text, hand, library, room=_room(rng))


def prose_field(library: Library, rng: Rng) -> FieldSample:
    writer = _any_writer(library, rng, printed=0.72)
    text = wording.prose(library.vocabulary, rng, rng.randint(1, 5))
    ink = write_phrase(writer, text)
    return photograph(ink, "text", ink.text, writer, library, tight=rng.chance(0.6))


def marked_print_field(library: Library, rng: Rng) -> FieldSample:
    """Print that is thick with marks, as references, file names and manuals are. An underscore is no rule."""

    def word() -> str:
        return rng.weighted({str.lower: 8, str.capitalize: 1.5, str.upper: 0.5})(rng.choice(library.vocabulary))

    def marked() -> str:
        joined = word() + rng.weighted({"": 5, rng.choice("__..-/=:@") + word(): 4, f"_{rng.digits(2)}": 0.5})
        name = rng.weighted({"{}": 6, "_{}": 0.7, "__{}__": 2, "*{}*": 0.7, "{}_": 0.3}).format(joined)
        name += rng.weighted({"": 6, "()": 2.5, f"({word()[:4]})": 1, f"[{rng.digits(1)}]": 0.5})
        return rng.weighted({"{}": 5, '"{}"': 4, "({})": 1, "'{}'": 0.7, '("{}")': 0.5}).format(name)

    sign = rng.choice(["=", "==", "+", "-", "<", ">", "...", "&", "%", "/", "0", "1"])
    words = (rng.weighted({marked: 5, word: 4, lambda: sign: 0.6})() for _ in range(rng.randint(1, 3)))
    printer = any_printer(library, rng, plain=rng.chance(0.7))
    ink = write_phrase(printer, " ".join(each + rng.weighted({"": 10, ".": 2, ",": 2, ";": 0.3}) for each in words))
    return photograph(ink, "text", ink.text, printer, library)


def form_print_field(library: Library, rng: Rng) -> FieldSample:
    """What a form or an office printer says: a caption, an entry, or both in one line."""
    printer, date = office_printer(library, rng), wording.date_text(wording.any_date(rng), "us", rng)
    caption = rng.choice(rng.choice([*CAPTIONS.values(), *DECOYS.values(), VALIDITY])).format(days=rng.randint(30, 180))
    caption = rng.choice(caption.split("|")) + rng.choice(["", "", ":"])
    figures = f"{rng.choice(['', '$', '$ '])}{'*' * rng.choice([0, 0, 2, 5, 9])}{any_cents(rng, 'us') / 100:,.2f}"
    entry = rng.choice([date, date, figures, rng.digits(rng.randint(3, 8))])
    text = rng.weighted({caption: 5, entry: 3, f"{caption} {entry}": 2})
    ink = printer.write(text.upper() if rng.chance(0.55) else text)
    return photograph(ink, "text", ink.text, printer, library, tight=rng.chance(0.6))


def listing_field(library: Library, rng: Rng) -> FieldSample:
    """A part of a row of a bill, which may stand close between the rows above and below."""
    printer = Till(library, rng) if rng.chance(0.75) else any_printer(library, rng)
    ink, around = write_phrase(printer, listing(library.vocabulary, rng, rng.randint(1, 4))), Ink()
    for side in (-1, 1):
        if rng.chance(0.2):
            row = rng.choice([listing(library.vocabulary, rng, 2), "-" * len(ink.text)])
            around += printer.write(row).moved(rng.uniform(-2, 2), side * rng.uniform(1.2, 1.6))
    return photograph(ink, "text", ink.text, printer, library, tight=True, around=around)


def accented_field(library: Library, rng: Rng) -> FieldSample:
    writer, name = _any_writer(library, rng, printed=0.65), wording.made_up_name(rng)
    ink = write_accented(writer, name.upper() if rng.chance(0.25) else name)
    return photograph(ink, "text", ink.text, writer, library, tight=rng.chance(0.6))


def number_field(library: Library, rng: Rng) -> FieldSample:
    printer, number = office_printer(library, rng), rng.digits(rng.randint(3, 8))
    return photograph(printer.write(number), "text", number, printer, library, room=_room(rng))


def sum_field(library: Library, rng: Rng) -> FieldSample:
    """A sum with the sign of its money, perhaps in a limit, or the sign alone as a form prints it."""
    writer, sign = _any_writer(library, rng, printed=0.65), rng.choice(CURRENCY_SIGNS + POUND + EURO)
    text = f"{sign}{any_cents(rng, 'us') / 100:{rng.choice([',.2f', '.2f', ',.0f'])}}"
    text = rng.weighted({text: 6, f"{rng.choice(['OVER', 'up to', 'Amount', 'Total'])} {text}": 2, sign: 1})
    return photograph(write_phrase(writer, text), "text", text, writer, library, room=_room(rng))


def short_words_field(library: Library, rng: Rng) -> FieldSample:
    country = rng.choice(["gb"] * 8 + [*FOREIGN]) if rng.chance(0.15) else None
    return words_field(library, rng, rng.randint(3, 5), country)


def training_line(library: Library, rng: Rng) -> FieldSample:
    odds = {
        short_words_field: 27, recorded_field: 13, name_field: 12, prose_field: 14, date_field: 9, boxed_date_field: 9,
        micr_field: 9.5, number_field: 1, guide_field: 0.5, sum_field: 4, form_print_field: 14, marked_print_field: 8,
        listing_field: 55, accented_field: 9,
    }  # fmt: skip
    return rng.weighted(odds)(library, rng)


def _any_writer(library: Library, rng: Rng, printed: float, fonts: float = 0.3) -> Writer:
    if rng.chance(printed):
        return office_printer(library, rng)
    if rng.chance(fonts):
        return HandwritingFont(rng.choice(library.handwriting_fonts), library.any_font, rng)
    hand = Hand(library, rng)
    hand.stretch, hand.pen = max(hand.stretch, 0.8), hand.pen * 0.85
    return hand


def _room(rng: Rng) -> tuple[float, float]:
    """Now and then wider than the network sees, so that it also knows bare paper."""
    left, right = (rng.weighted({0: 10, rng.uniform(0, 2): 5, rng.uniform(2, 11): 1}) for _ in range(2))
    return left, right


def _captions(ink: Ink, writer: Writer, library: Library, before: list[str], after: list[str]) -> Ink:
    """The form's small print at the ends of a handwritten field, and the tails of the line above."""
    rng, written, captions = writer.rng, ink.bounds, Ink()
    if not writer.by_hand:
        return captions
    printer, size = any_printer(library, rng), rng.uniform(0.3, 0.65)
    if rng.chance(0.3):
        caption = printer.write(rng.choice(before)).moved(scale=size)
        if rng.chance(0.4):  # a second line, or the same in Hindi
            beside = rng.choice([(0, 1.6 * size), (0, -1.6 * size), (caption.bounds.right + 0.3, 0)])
            caption += printer.write(wording.made_up_word(rng)[:6]).moved(*beside, size)
        x = written.left - rng.log_uniform(0.1, 3) - caption.bounds.right
        captions += caption.moved(x, rng.uniform(-0.2, 0.2))
    if rng.chance(0.15):
        captions += printer.write(rng.choice(after)).moved(written.right + rng.uniform(0, 1), 0.1, size)
    if rng.chance(0.15):
        above = writer.write(wording.made_up_word(rng) + rng.choice("gyjp"))
        captions += above.moved(rng.uniform(0, written.right), written.top - rng.uniform(0, 0.35))
    return captions


def _around_micr(line: Box, room: tuple[float, float], library: Library, rng: Rng) -> Ink:
    """A signature's loops over the line, and the check's border or edge at its ends."""
    around = Ink()
    for _ in range(rng.weighted({0: 6, 1: 3, 2: 1})):
        loops = scribble(rng, rng.uniform(1, 3), rng.uniform(0.02, 0.05))
        around += loops.moved(rng.uniform(line.left, line.right), rng.uniform(-2, 0), rng.uniform(1.5, 3))
    for x in (line.left - room[0] * rng.uniform(0.6, 1.2), line.right + room[1] * rng.uniform(0.6, 1.2)):
        if min(room) > 0.6 and rng.chance(0.6):
            step = rng.choice([6, 6, rng.uniform(0.2, 0.8)])
            for y in np.arange(-3, 2, step):
                dash = Box(x - rng.log_uniform(0.03, 0.3), y, x + rng.log_uniform(0.03, 0.3), y + 0.7 * step)
                around += Ink.box(dash, 0, filled=True)
    if rng.chance(0.15):
        caption = any_printer(library, rng).write(wording.notice(rng))
        around += caption.moved(rng.uniform(line.left, line.right), rng.choice([-1.25, 0.65]), 0.4)
    return around.shaded(rng.uniform(0.5, 1))


def _worn(crop: np.ndarray, rng: Rng) -> np.ndarray:
    """Toner that flaked or spread, through a bank's black-and-white scanner."""
    ink, paper = np.quantile(crop, [0.04, 0.6])
    soft = cv2.GaussianBlur((crop.astype(np.float32) - ink) / max(paper - ink, 30), (0, 0), len(crop) / 52)
    wear = rng.uniform(0.03, 0.14) * rng.clouds(len(crop), crop.shape[1], len(crop) * rng.uniform(0.06, 0.3))
    return ((soft + wear * (soft < 0.8) > rng.uniform(0.38, 0.68)) * 255).astype(np.uint8)
