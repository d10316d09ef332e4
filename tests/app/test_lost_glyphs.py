"""A MICR line that has lost glyphs shows a `?` for each, and is never accepted."""

import cv2
import numpy as np
import pytest
from made_readings import decided

from checkreader.app.decision.keyed import keyed_differences
from checkreader.app.decision.lost_glyphs import cells_of, doubt_of_gaps, settled_by_checksum
from checkreader.app.decision.obstacles import obstacles_of, x9_line_of
from checkreader.app.grammars.micr_parts import MicrParts, split_micr
from checkreader.app.schema.records import CashLetterItem
from checkreader.training.synth.hands import Printer
from checkreader.training.synth.rng import Rng

LINE = "⑆123456780⑆ 44712093⑈ 1184"
PITCH, HEIGHT = 28, 26


def cells(read, marks="", chance=0.99):
    """`read` has a character for each step of the pitch, and `marks` a ^ under each that looks lost."""
    lost = np.zeros(4 * len(read) + 16)
    lost[[4 * step + 8 for step, mark in enumerate(marks) if mark == "^"]] = chance
    return cells_of([(glyph, 4 * step + 8 + step % 2 / 2) for step, glyph in enumerate(read)], lost)


@pytest.mark.parametrize(
    ("read", "marks", "line"),
    [
        (LINE, "", LINE),
        ("⑆123456780⑆ 447  093⑈ 1184", "               ^^", "⑆123456780⑆ 447??093⑈ 1184"),
        ("⑆123456780⑆ 44782093⑈ 1184", "               ^", "⑆123456780⑆ 447?2093⑈ 1184"),
        ("⑆123456780⑆  4712093⑈ 1184", "            ^", "⑆123456780⑆ ?4712093⑈ 1184"),
        ("⑆123456780⑆ 44712093⑈ 11  ", "                        ^^", "⑆123456780⑆ 44712093⑈ 11??"),
        ("⑆123456780⑆ 44712093⑈     ", "                      ^^^", "⑆123456780⑆ 44712093⑈ ???"),
        ("⑆123456780⑆ 44712093⑈      ", "                          ^", "⑆123456780⑆ 44712093⑈"),
        ("⑈083654⑈   0025033⑆ 290062⑈ 31", "", "⑈083654⑈ ??0025033⑆ 290062⑈ 31"),
        ("⑈083654⑈ 500025033⑆ 290 62⑈ 31", "", "⑈083654⑈ 500025033⑆ 290?62⑈ 31"),
        ("⑆123456780⑆ 5512⑈ ⑇00000  840⑇", "", "⑆123456780⑆ 5512⑈ ⑇00000??840⑇"),
        ("⑆123  6780⑆ 44712093⑈ 1184", "", "⑆123??6780⑆ 44712093⑈ 1184"),
        ("⑈083654⑈ 5000 5033⑆ 290062⑈ 31", "", "⑈083654⑈ 5000?5033⑆ 290062⑈ 31"),
        ("⑆123456780⑆ 209 153 53⑈111", "", "⑆123456780⑆ 209 153 53⑈111"),
    ],
)
def test_the_pitch_says_how_many_glyphs_are_lost(read, marks, line):
    assert cells(read, marks).line == line


def test_a_faint_sign_of_damage_is_a_doubt_and_no_mark():
    assert cells(LINE, "               ^", chance=0.3) == (LINE, 0.3)


@pytest.mark.parametrize(
    ("on_us", "is_doubted"),
    [
        ("447  093⑈", True),
        ("447120  ⑈", True),
        ("447 12093⑈", False),
        ("447  120  93⑈", False),
        ("1184   44712093⑈", False),
    ],
)
def test_a_wide_gap_in_the_account_is_doubted(on_us, is_doubted):
    text = f"⑆123456780⑆   {on_us}"
    assert bool(doubt_of_gaps(text, split_micr(text, "1184").account)) == is_doubted


def test_any_gap_in_a_serial_of_its_own_is_doubted():
    assert doubt_of_gaps("⑈00 184⑈ ⑆123456780⑆ 44712093⑈", "44712093") > 0


@pytest.mark.parametrize(
    ("routing", "settled"),
    [
        ("12?456780", "123456780"),
        ("12345678?", "123456780"),
        ("1??456780", None),
        ("12345?780", None),
        ("12?45678", None),
    ],
)
def test_the_checksum_settles_one_digit_where_no_dash_can_stand(routing, settled):
    assert settled_by_checksum(f"⑆{routing}⑆ 55⑈") == f"⑆{settled or routing}⑆ 55⑈"


def test_a_part_with_a_lost_glyph_is_not_given():
    assert split_micr("⑆123456780⑆ 447??093⑈ 1184") == MicrParts("us", "123456780", None, "1184")
    assert split_micr("⑆1??456780⑆ 44712093⑈ 11?4 ⑇00000?1840⑇") == MicrParts("us", None, "44712093", None)
    assert split_micr("⑈083654⑈ 500025033⑆ 29?062⑈ 31") == MicrParts("in", "500025033", None, "083654")


def test_no_confirming_lets_such_a_line_into_a_cash_letter():
    record = decided()
    record.fields.micr.value, record.fields.micr.confidence = "⑆123456780⑆ 447??093⑈ 1184", 1
    assert "unreadable_micr" in obstacles_of(record)
    with pytest.raises(ValueError, match="unreadable_micr"):
        x9_line_of(record)


@pytest.mark.parametrize(("account", "differs"), [("447??093", False), ("447 093", True)])
def test_lost_glyphs_do_not_contradict_a_cash_letter(account, differs):
    record = decided()
    record.fields.micr.value = f"⑆123456780⑆ {account}⑈ 1184"
    record.source.x9 = CashLetterItem.model_construct(
        amount=None, routing="123456780", on_us="44712093/1184", auxiliary_on_us=""
    )
    assert bool(keyed_differences(record)) == differs


def printed(library, line=LINE):
    printer, image = Printer(*library.micr_fonts[:1] * 2, Rng(0), plain=True), np.zeros((44, PITCH * (len(line) + 4)))
    for step, glyph in enumerate(line):
        if glyph != " ":
            ink = printer.write(glyph).moved(scale=HEIGHT)
            image += ink.moved(PITCH * (step + 3) - 4 - ink.bounds.right, 35).render(*image.shape[::-1])
    return (225 - 200 * image).astype(np.uint8)


DAMAGES = {
    "smear": lambda part: cv2.GaussianBlur(part, (0, 0), 6),
    "fading": lambda part: 225 - (225 - part) // 10,
    "blot": lambda part: cv2.ellipse(part.copy(), (PITCH, 22), (PITCH, 18), 0, 0, 360, 20, -1),
    "glare": lambda part: np.full_like(part, 255),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_account_is_shown_and_refused_at_any_error_rate(reader, library, damage):
    image = printed(library)
    assert reader.read(image, field="micr")[0].fields.micr.accepted
    part = image[:, 17 * PITCH : 19 * PITCH]
    part[:] = DAMAGES[damage](part)
    micr = reader.read(image, field="micr", max_error=0.4)[0].fields.micr
    assert (micr.value, micr.account, micr.accepted) == ("⑆123456780⑆ 447??093⑈ 1184", None, False)


@pytest.mark.slow
def test_a_blotted_routing_digit_is_filled_in_and_disclosed(reader, library):
    image = cv2.ellipse(printed(library), (round(5.5 * PITCH), 22), (13, 17), 0, 0, 360, 20, -1)
    micr = reader.read(image, field="micr")[0].fields.micr
    assert (micr.value, micr.text, micr.repaired) == (LINE, LINE.replace("123", "12?"), True)
