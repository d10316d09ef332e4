"""How well generated backs are told as endorsed or not, and generated coupons and stubs from checks."""

import argparse
from collections import Counter

import numpy as np

from checkreader import Reader
from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library, load_library
from checkreader.training.synth import backs_and_tickets, wording
from checkreader.training.synth.checks import capture, draw_check, printed_sheet
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import any_writer
from checkreader.training.synth.paper import scanned
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.stubs import stub

ENDORSEMENTS = ("none", "signed", "written", "stamped")


def draw_back(library: Library, rng: Rng, endorsement: str) -> np.ndarray:
    """Returns a back with its usual print, before any bank has marked it."""
    length, height = rng.choice([(6, 2.75), (8.4, 3.4)])
    form, right = Form(library, rng, height, length), height - 0.2
    form.text(rng.choice(["ENDORSE HERE", "Endorse check here"]), 0.15, 0.25, rng.uniform(0.06, 0.11))
    for y in (0.6, 0.9, 1.2):
        form.rule(0.1, right, y)
    if rng.chance(0.5):
        form.text("CHECK HERE IF MOBILE DEPOSIT", 0.3, 1.38, 0.06)
    form.lines(
        ["DO NOT WRITE, STAMP OR SIGN BELOW THIS LINE", "RESERVED FOR FINANCIAL INSTITUTION USE"], 0.2, 1.6, 0.06
    )
    if rng.chance(0.7):
        backs_and_tickets._security_notice(form)
    rows = ["For deposit only", wording.made_up_name(rng)[:20], rng.digits(10)][rng.randint(0, 1) :]
    if endorsement == "signed":
        ink = scribble(rng, rng.uniform(2, 7), rng.uniform(0.04, 0.1))
        form.written += form.fitted(ink, 0.2, right, 0.58, rng.uniform(0.15, 0.3), 0.3)
    elif endorsement == "written":
        writer = any_writer(library, rng, printed=0)
        for row, text in enumerate(rows):
            form.written += form.fitted(writer.write(text), 0.2, right, 0.58 + 0.3 * row, 0.15, 0.3)
    elif endorsement == "stamped":
        form.lines([row.upper() for row in rows], height / 2, 0.52, rng.uniform(0.08, 0.12), align=0.5)
    return scanned(np.rot90(printed_sheet(form, 200), rng.choice([1, 3])).copy(), rng)


def draw_stub(library: Library, rng: Rng) -> np.ndarray:
    """Returns a coupon, a voucher, a statement of earnings or a short letter, in the shape of a check."""
    form = Form(library, rng, 8.5, 3.5)
    stub(form, 0, form.height, {})
    form.regions["check"] = Box(0, 0, form.width, form.height)
    return capture(form, 1400, {}, on_table=False).image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=40, help="of each kind")
    count, library, reader = parser.parse_args().count, load_library(), Reader()
    for endorsement in ENDORSEMENTS:
        records = [reader.read(draw_back(library, Rng(endorsement, seed), endorsement))[0] for seed in range(count)]
        print(f"Backs, {endorsement}:", dict(Counter((each.looks_like, each.endorsed) for each in records)), flush=True)
    for name, draw in {"Stubs": draw_stub, "Checks": lambda *parts: draw_check(*parts).image}.items():
        pages = (reader.read(draw(library, Rng(name, seed))) for seed in range(count))
        print(f"{name}:", dict(Counter(record.looks_like or "check" for page in pages for record in page)), flush=True)


if __name__ == "__main__":
    main()
