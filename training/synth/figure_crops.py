"""Crops of figures, and of what is mistaken for them."""

from checkreader.app.schema.countries import money_text
from checkreader.recognizer.alphabet import PRINTABLE, RUPEE
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.countries import COUNTRIES
from checkreader.training.synth.crops import FieldSample, photograph
from checkreader.training.synth.figures import CentsForm, any_cents, write_digits, write_figures
from checkreader.training.synth.hands import any_printer, any_writer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.poor_print import office_printer
from checkreader.training.synth.rng import Rng


def figures_field(library: Library, rng: Rng, form: CentsForm | None = None, country: str | None = None) -> FieldSample:
    country = country or ("us" if form else rng.weighted({"us": 7, "in": 2.8, "ca": 0.2}))
    cents = any_cents(rng, country)
    is_printed = rng.chance(0.08 if country == "in" else 0.27)
    writer = office_printer(library, rng) if is_printed else any_writer(library, rng, printed=0)
    ink = write_figures(cents, country, writer, form)
    sign = None
    own = COUNTRIES[country].sign
    if ink.text[0] not in own + "UCIG" and (own == RUPEE or own not in ink.text) and rng.chance(0.55):
        sign = any_printer(library, rng).write(own)
    return photograph(ink, "courtesy_amount", money_text(cents), writer, library, sign=sign)


def pounds_or_euros_field(library: Library, rng: Rng) -> FieldSample:
    return figures_field(library, rng, country=rng.weighted({"gb": 3, "ie": 2}))


def digits_field(library: Library, rng: Rng) -> FieldSample:
    writer = any_writer(library, rng, printed=0.03)
    ink, digits = write_digits(writer)
    return photograph(ink, "digits", digits, writer, library, tight=rng.chance(0.75))


def blank_field(library: Library, rng: Rng) -> FieldSample:
    printer = any_printer(library, rng)
    room = Ink.stroke([(0, -1), (rng.uniform(2, 6), 0)], 0).shaded(0)
    sign = printer.write(rng.choice("$$$₹₹£€")) if rng.chance(0.6) else None
    return photograph(room, "courtesy_amount", "", printer, library, sign=sign)


def decoy_field(library: Library, rng: Rng) -> FieldSample:
    """A short stretch of anything on a check that is no amount."""
    writer = any_writer(library, rng, printed=0.4)
    text = rng.choice(
        [
            lambda: wording.date_text(wording.any_date(rng), "us", rng),
            lambda: wording.date_text(wording.any_date(rng), "in", rng),
            lambda: wording.made_up_name(rng)[:14],
            lambda: wording.legal_text(any_cents(rng, "us"), "us", rng)[:14],
            lambda: rng.choice(["DOLLARS", "Dollars", "DATE", "AMOUNT", "VOID", "Bearer", wording.notice(rng)[:14]]),
            lambda: rng.choice([wording.phone_number, wording.bank_fraction])(rng),
            lambda: "".join(rng.choices(PRINTABLE[1:], k=5)) + wording.made_up_word(rng)[:4],
        ]
    )().strip()
    return photograph(writer.write(text), "text", text, writer, library)


def training_field(library: Library, rng: Rng) -> FieldSample:
    draw = rng.weighted({figures_field: 63, pounds_or_euros_field: 7, digits_field: 23, decoy_field: 5, blank_field: 2})
    return draw(library, rng)
