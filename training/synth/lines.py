"""Crops of lines of text: amounts in words, dates, MICR lines, names and prose."""

from dataclasses import replace

import cv2
import numpy as np

from checkreader.recognizer.alphabet import DIGITS, MICR_SYMBOLS
from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.crops import FieldSample, photograph, scribble
from checkreader.training.synth.cursive import recorded_phrase
from checkreader.training.synth.dice import Dice
from checkreader.training.synth.figures import any_cents, money
from checkreader.training.synth.hands import Hand, HandwritingFont, Printer, Writer, any_printer
from checkreader.training.synth.ink import Ink, Mark
from checkreader.training.synth.phrases import unsteady, write_phrase

GUIDES = {"DDMMYYYY": "%d%m%Y", "YYYYMMDD": "%Y%m%d", "MMDDYYYY": "%m%d%Y"}


def words_field(library: Library, dice: Dice, most_words: int = 99) -> FieldSample:
    """With `most_words`, only a stretch of the amount, as on one of two rows."""
    country, writer = dice.weighted({"us": 1.3, "in": 1}), _any_writer(library, dice, printed=0.1)
    cents = any_cents(dice, country)
    imprinted = country == "us" and not writer.by_hand and dice.chance(0.35)
    words = (wording.imprint_text(cents, dice) if imprinted else wording.legal_text(cents, country, dice)).split()
    start = dice.choice([0, max(len(words) - most_words, 0), dice.randint(0, max(len(words) - most_words, 0))])
    text = " ".join(words[start : start + most_words])
    if not writer.by_hand and dice.chance(0.3):
        text = "*" * dice.randint(0, 3) + text + dice.choice("***-") * dice.randint(2, 8)
    ink = write_phrase(writer, text, dice.weighted({1.1: 6, 2.2: 2, 3.5: 0.5}))
    around = _captions(ink, writer, library, ["RUPEES", "Rupees", "PAY", "Amount"], ["DOLLARS", "Dollars"])
    room = _room(dice)
    if around and dice.chance(0.5):  # the crop takes the captions in whole
        room = max(ink.bounds.left - around.bounds.left, 0), max(around.bounds.right - ink.bounds.right, 0)
    if dice.chance(0.3):
        x, y = ink.bounds.right + dice.uniform(0.2, 1), dice.uniform(-0.6, 0)
        run = np.linspace(0, 6, 40)
        wave = dice.choice([0.02, 0.02, 0.15]) * np.sin(run * dice.uniform(1, 6))
        around += Ink.stroke(np.stack([x + run, y + wave], axis=1), min(writer.pen, 0.1))
    return photograph(ink, "legal_amount", money(cents), writer, library, around=around, room=room)


def date_field(library: Library, dice: Dice) -> FieldSample:
    date, writer = wording.any_date(dice), _any_writer(library, dice, printed=0.12, fonts=0.18)
    ink = write_phrase(writer, wording.date_text(date, "us", dice))
    around = _captions(ink, writer, library, ["DATE", "Date", "Date:"], ["DATE", "Date"])
    return photograph(ink, "date", date.isoformat(), writer, library, around=around, room=_room(dice))


def boxed_date_field(library: Library, dice: Dice) -> FieldSample:
    date, writer = wording.any_date(dice), _any_writer(library, dice, printed=0.08, fonts=0.1)
    guide, printer = dice.weighted({"DDMMYYYY": 4, "YYYYMMDD": 1, "MMDDYYYY": 1}), any_printer(library, dice)
    # A third are any digits, or the network would learn to expect the years that training has.
    digits = dice.digits(8) if dice.chance(0.35) else date.strftime(GUIDES[guide])
    pitch, pen, apart = dice.uniform(1, 2.3), dice.log_uniform(0.025, 0.12), dice.choice([0, 0, 0, 0.15])
    height = max(pitch * dice.uniform(0.95, 1.35), 1.15)
    floor, framed = (height - 1) * dice.uniform(0.1, 0.7), dice.chance(0.88)
    ink, boxes = Ink(), Ink()
    for place, (letter, digit) in enumerate(zip(guide, digits, strict=True)):
        left = place * pitch
        written = writer.write(digit)
        written = written.moved(scale=min(1, 1.05 * pitch / max(written.bounds.width, 0.1)))
        middle = left + pitch * dice.gauss(0.5, 0.09 if writer.by_hand else 0)
        ink += written.moved(middle - (written.bounds.left + written.bounds.right) / 2, dice.gauss(0, 0.05))
        boxes += Ink.box(Box(left, floor - height, left + pitch - apart, floor), pen) if framed else Ink()
        boxes += printer.write(letter).moved(left + 0.3 * pitch, floor + 0.2 + 0.4 * pitch, 0.4 * pitch)
    if framed and dice.chance(0.6):  # the crop takes in the boxes
        ink += Ink.stroke([(0, floor - 0.9 * height), (7.8 * pitch, floor - 0.1)], 0).shaded(0)
    if dice.chance(0.2):  # a caption in two languages, against the first box
        for y, text in ((floor - 0.55 * height, "DATE"), (floor, wording.made_up_word(dice)[:4])):
            caption = printer.write(text).moved(scale=0.35 * height)
            boxes += caption.moved(-0.1 - caption.bounds.right, y)
    boxes = boxes.shaded(dice.uniform(0.35, 1))
    return photograph(ink, "date", date.isoformat(), writer, library, tight=True, around=boxes, room=_room(dice))


def guide_field(library: Library, dice: Dice) -> FieldSample:
    printer, guide = any_printer(library, dice), dice.choice(list(GUIDES))
    printer.tracking = dice.uniform(0, 2.2)
    return photograph(printer.write(guide), "text", guide, printer, library, room=_room(dice))


def micr_field(library: Library, dice: Dice) -> FieldSample:
    font = library.micr_fonts[0]
    printer = Printer(font if dice.chance(0.93) else any_printer(library, dice).font, font, dice, plain=True)
    text = wording.micr_text(dice.digits(6), dice.choice(["us", "us", "ca", "in"]), dice)
    if library.micr_lines and dice.chance(0.4):
        ((text, (sample,)),) = dice.choice(library.micr_lines).items()
        ink = Ink((Mark(text, sample().points, sample().ends, 0, filled=True),))
    else:
        if dice.chance(0.6):
            text = "".join(dice.choices(DIGITS + MICR_SYMBOLS + "0 ", k=dice.randint(12, 26))).strip() or "0"
        printer.rim, printer.stretch = dice.choice([0, dice.uniform(0, 0.14)]), dice.uniform(0.85, 1.1)
        printer.tracking = dice.uniform(-0.1, 0.08)
        ink = printer.write(text.replace(" ", " " * dice.choice([2, 2, 3, 8])))
    ink = ink.transformed(np.array([[1, dice.gauss(0, 0.03), 0], [dice.gauss(0, 0.25) / ink.bounds.width, 1, 0]]))
    room = (dice.log_uniform(0.5, 18), dice.log_uniform(0.5, 18)) if dice.chance(0.6) else (0, 0)
    around = _around_micr(ink.bounds, room, library, dice)
    crop = photograph(ink, "micr", text, printer, library, around=around, room=room)
    return replace(crop, image=_worn(crop.image, dice)) if dice.chance(0.35) else crop


def name_field(library: Library, dice: Dice) -> FieldSample:
    writer = _any_writer(library, dice, printed=0.25)
    name = dice.choice([wording.made_up_name, wording.made_up_name, wording.memo_text])(dice)
    name = name.upper() if dice.chance(0.2) else name
    ink = write_phrase(writer, name, dice.weighted({1.1: 3, 2.2: 1}))
    around = _captions(ink, writer, library, ["ORDER OF", "Order of", "Pay", "MEMO", "For"], ["OR BEARER"])
    return photograph(ink, "text", name, writer, library, around=around, room=_room(dice))


def recorded_field(library: Library, dice: Dice) -> FieldSample:
    hand = Hand(library, dice)
    hand.slant = dice.gauss(0, 0.12)
    ink = hand.finish(unsteady(recorded_phrase(library, dice, hand.pen), dice))
    ink = ink.transformed(np.array([[dice.log_uniform(0.8, 1.3), 0, 0], [0, 1, 0]]))
    return photograph(ink, "text", ink.text, hand, library, room=_room(dice))


def prose_field(library: Library, dice: Dice) -> FieldSample:
    writer = _any_writer(library, dice, printed=0.72)
    text = wording.prose(library.vocabulary, dice, dice.randint(1, 5))
    ink = write_phrase(writer, text)
    return photograph(ink, "text", ink.text, writer, library, tight=dice.chance(0.6))


def number_field(library: Library, dice: Dice) -> FieldSample:
    printer, number = any_printer(library, dice), dice.digits(dice.randint(3, 8))
    return photograph(printer.write(number), "text", number, printer, library, room=_room(dice))


def training_line(library: Library, dice: Dice) -> FieldSample:
    def short_words_field(library: Library, dice: Dice) -> FieldSample:
        return words_field(library, dice, most_words=dice.randint(3, 5))

    odds = {
        short_words_field: 27, recorded_field: 13, name_field: 12, prose_field: 19, date_field: 9, boxed_date_field: 9,
        micr_field: 9.5, number_field: 1, guide_field: 0.5,
    }  # fmt: skip
    return dice.weighted(odds)(library, dice)


def _any_writer(library: Library, dice: Dice, printed: float, fonts: float = 0.3) -> Writer:
    if dice.chance(printed):
        return any_printer(library, dice)
    if dice.chance(fonts):
        return HandwritingFont(dice.choice(library.handwriting_fonts), library.any_font, dice)
    hand = Hand(library, dice)
    hand.stretch, hand.pen = max(hand.stretch, 0.8), hand.pen * 0.85
    return hand


def _room(dice: Dice) -> tuple[float, float]:
    """Now and then wider than the network sees, so that it also knows bare paper."""
    left, right = (dice.weighted({0: 10, dice.uniform(0, 2): 5, dice.uniform(2, 11): 1}) for _ in range(2))
    return left, right


def _captions(ink: Ink, writer: Writer, library: Library, before: list[str], after: list[str]) -> Ink:
    """The form's small print at the ends of a handwritten field, and the tails of the line above."""
    dice, written, captions = writer.dice, ink.bounds, Ink()
    if not writer.by_hand:
        return captions
    printer, size = any_printer(library, dice), dice.uniform(0.3, 0.65)
    if dice.chance(0.3):
        caption = printer.write(dice.choice(before)).moved(scale=size)
        if dice.chance(0.4):  # a second line, or the same in Hindi
            beside = dice.choice([(0, 1.6 * size), (0, -1.6 * size), (caption.bounds.right + 0.3, 0)])
            caption += printer.write(wording.made_up_word(dice)[:6]).moved(*beside, size)
        x = written.left - dice.log_uniform(0.1, 3) - caption.bounds.right
        captions += caption.moved(x, dice.uniform(-0.2, 0.2))
    if dice.chance(0.15):
        captions += printer.write(dice.choice(after)).moved(written.right + dice.uniform(0, 1), 0.1, size)
    if dice.chance(0.15):
        above = writer.write(wording.made_up_word(dice) + dice.choice("gyjp"))
        captions += above.moved(dice.uniform(0, written.right), written.top - dice.uniform(0, 0.35))
    return captions


def _around_micr(line: Box, room: tuple[float, float], library: Library, dice: Dice) -> Ink:
    """A signature's loops over the line, and the check's border or edge at its ends."""
    around = Ink()
    for _ in range(dice.weighted({0: 6, 1: 3, 2: 1})):
        loops = scribble(dice, dice.uniform(1, 3), dice.uniform(0.02, 0.05))
        around += loops.moved(dice.uniform(line.left, line.right), dice.uniform(-2, 0), dice.uniform(1.5, 3))
    for x in (line.left - room[0] * dice.uniform(0.6, 1.2), line.right + room[1] * dice.uniform(0.6, 1.2)):
        if min(room) > 0.6 and dice.chance(0.6):
            step = dice.choice([6, 6, dice.uniform(0.2, 0.8)])
            for y in np.arange(-3, 2, step):
                dash = Box(x - dice.log_uniform(0.03, 0.3), y, x + dice.log_uniform(0.03, 0.3), y + 0.7 * step)
                around += Ink.box(dash, 0, filled=True)
    if dice.chance(0.15):
        caption = any_printer(library, dice).write(wording.notice(dice))
        around += caption.moved(dice.uniform(line.left, line.right), dice.choice([-1.25, 0.65]), 0.4)
    return around.shaded(dice.uniform(0.5, 1))


def _worn(crop: np.ndarray, dice: Dice) -> np.ndarray:
    """Toner that flaked or spread, through a bank's black-and-white scanner."""
    ink, paper = np.quantile(crop, [0.04, 0.6])
    soft = cv2.GaussianBlur((crop.astype(np.float32) - ink) / max(paper - ink, 30), (0, 0), len(crop) / 52)
    wear = dice.uniform(0.03, 0.14) * dice.clouds(len(crop), crop.shape[1], len(crop) * dice.uniform(0.06, 0.3))
    return ((soft + wear * (soft < 0.8) > dice.uniform(0.38, 0.68)) * 255).astype(np.uint8)
