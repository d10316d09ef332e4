"""Deposits by phone, on drawn photos: what is accepted, what is sent back, and whether the endorsement is read."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np

from checkreader import Reader
from checkreader.app.grammars.micr_parts import split_micr
from checkreader.segmentation.box import Box
from checkreader.training.evaluation.summary import aligned
from checkreader.training.material.library import Library, load_material
from checkreader.training.synth import wording
from checkreader.training.synth.checks import filled_form, printed_sheet
from checkreader.training.synth.crops import scribble
from checkreader.training.synth.form import Form
from checkreader.training.synth.hands import any_writer
from checkreader.training.synth.paper import any_paper
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import uneven_light

PHRASE = "For mobile deposit only"
WIDTH, HEIGHT = 1920, 1080
_ALLOWED = ["keyed_mismatch", "wrong_endorsement", "unsigned"]  # so that the typed amount hides no misreading


def photo(sheets: list[np.ndarray], rng: Rng, fill: float = 0.8, shift: float = 0) -> np.ndarray:
    """Returns sheets on a table, seen aslant and partly in shadow. `fill` and `shift` are shares of the width."""
    picture = any_paper(rng, HEIGHT, WIDTH, grain=rng.log_uniform(0.5, 6)) * rng.uniform(0.1, 0.6)
    for number, sheet in enumerate(sheets):
        own, width = Box(0, 0, *sheet.shape[::-1]).corners, fill * WIDTH * rng.uniform(0.9, 1.1)
        corners = (own - own.mean(0)) * width / sheet.shape[1]
        corners = cv2.transform(corners[None], cv2.getRotationMatrix2D((0, 0), rng.gauss(0, 2.5), 1))[0]
        corners /= 1 + corners @ np.array([[rng.gauss(0, 0.06)], [rng.gauss(0, 0.15)]]) / width
        corners += (0.5 + shift) * WIDTH, HEIGHT * (number + 0.5) / len(sheets)
        view = cv2.getPerspectiveTransform(own.astype(np.float32), corners.astype(np.float32))
        smooth = cv2.GaussianBlur(sheet, (0, 0), 0.4 * sheet.shape[1] / width)
        cv2.warpPerspective(smooth, view, (WIDTH, HEIGHT), dst=picture, borderMode=cv2.BORDER_TRANSPARENT)
    return cv2.GaussianBlur(picture * uneven_light(rng, WIDTH, HEIGHT), (0, 0), rng.uniform(0.4, 1.2))


def with_glare(picture: np.ndarray, rng: Rng, strength: float) -> np.ndarray:
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    across, down = WIDTH * rng.uniform(0.25, 0.75), HEIGHT * rng.uniform(0.4, 0.75)
    return picture + strength * np.exp(-(((x - across) / 220) ** 2) - ((y - down) / 130) ** 2)


def shaken(picture: np.ndarray, rng: Rng) -> np.ndarray:
    streak = cv2.ellipse(np.zeros((31, 31)), (15, 15), (rng.randint(6, 12), 2), rng.uniform(0, 180), 0, 360, 1, -1)
    return cv2.filter2D(picture, -1, streak / streak.sum())


def as_sent(picture: np.ndarray, rng: Rng) -> bytes:
    grainy = 255 * (picture + 0.008 * rng.noise(HEIGHT, WIDTH))
    return cv2.imencode(".jpg", grainy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


# By the code that each calls for. They get the check, and another.
FAULTS: dict[str, Callable[[np.ndarray, np.ndarray, Rng], np.ndarray]] = {
    "blurred": lambda sheet, _, rng: rng.choice(
        [shaken(picture := photo([sheet], rng), rng), cv2.GaussianBlur(picture, (0, 0), rng.uniform(3.5, 7))]
    ),
    "too_small": lambda sheet, _, rng: photo([sheet], rng, rng.uniform(0.15, 0.22)),
    "too_dark": lambda sheet, _, rng: photo([sheet], rng) * rng.uniform(0.08, 0.18),
    "too_light": lambda sheet, _, rng: 1 - (1 - photo([sheet], rng)) * rng.uniform(0.08, 0.16),
    "glare": lambda sheet, _, rng: with_glare(photo([sheet], rng), rng, rng.uniform(1.2, 3)),
    "cut_off": lambda sheet, _, rng: photo([sheet], rng, 0.85, rng.choice([-1, 1]) * rng.uniform(0.25, 0.4)),
    "no_micr": lambda sheet, _, rng: photo([sheet[: round(0.83 * len(sheet))]], rng),
    "two_checks": lambda sheet, other, rng: photo([sheet, other], rng, 0.5),
}


def checks(library: Library) -> Iterator[tuple[np.ndarray, dict[str, str]]]:
    """Yields American checks that have an amount and a MICR line."""
    for number in count():
        form, labels = filled_form(library, Rng("phone", number))
        if labels.get("amount") and labels.get("country") == "us" and "micr" in form.regions:
            yield (
                printed_sheet(form, 1700 / form.width),
                labels | {"account": split_micr(labels["micr"], labels["check_number"]).account or ""},
            )


def back(library: Library, rng: Rng, phrase: str | None, printed: bool) -> np.ndarray:
    form = Form(library, rng, 2.75, 6)
    form.text("ENDORSE HERE", 0.15, 0.22, 0.08)
    for y in (0.6, 0.9, 1.2):
        form.rule(0.1, 2.55, y)
    form.text("CHECK HERE IF MOBILE DEPOSIT", 0.3, 1.38, 0.06)
    form.text("DO NOT WRITE, STAMP OR SIGN BELOW THIS LINE", 0.2, 1.6, 0.06)
    form.written += form.fitted(scribble(rng, rng.uniform(2, 7), 0.07), 0.2, 2.5, 0.56, 0.2, 0.3)
    if phrase:
        ink = any_writer(library, rng, printed=printed).write(phrase)
        form.written += form.fitted(ink, 0.2, 2.55, 0.87, 0.13, 0.3)
    return np.rot90(printed_sheet(form, 280), rng.choice([1, 3])).copy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("--good", type=int, default=200, help="How many good photos, each with a back")
    parser.add_argument("--faulty", type=int, default=20, help="How many of each fault")
    parser.add_argument("--failures", type=Path, help="A folder for the photos that are judged wrongly")
    options = parser.parse_args()
    library, reader = load_material(options.material, held_out=True), Reader()
    kinds, drawn = ["good"] * options.good + list(FAULTS) * options.faulty, checks(library)
    tallies, backs, other = defaultdict[str, Counter](Counter), defaultdict[str, Counter](Counter), next(drawn)[0]
    for number, (kind, (sheet, labels)) in enumerate(zip(kinds, islice(drawn, len(kinds)), strict=True)):
        rng, is_good = Rng("photo", number), kind == "good"
        picture = with_glare(photo([sheet], rng), rng, rng.uniform(0, 0.12)) if is_good else None
        front = as_sent(FAULTS[kind](sheet, other, rng) if picture is None else picture, rng)
        phrase, printed = rng.choice([PHRASE, PHRASE, "For deposit only", wording.made_up_name(rng)]), rng.chance(0.5)
        behind = as_sent(photo([back(library, rng, phrase, printed)], rng), rng) if is_good else None
        records = reader.read(front, back=behind, keyed_amount=labels["amount"], endorsement=PHRASE, allow=_ALLOWED)
        record, micr = records[0], records[0].fields.micr
        outcome = {
            "photos": 1,
            "sent back": bool(record.retake or (record.back and record.back.retake)),
            "with its code": kind in record.retake,
            "accepted": any(each.status == "accepted" for each in records),
            "wrong amount": any(
                each.status == "accepted" and each.amount.value != labels["amount"] for each in records
            ),
            "wrong account": bool(micr and micr.accepted and _digits(micr.account) != _digits(labels["account"])),
        }
        tallies[kind].update(outcome)
        if is_good:
            said = f"the phrase, {'printed' if printed else 'by hand'}" if phrase == PHRASE else "other words"
            backs[said].update({"backs": 1, "passed": "wrong_endorsement" not in record.flags})
        is_misjudged = outcome["sent back"] if is_good else not outcome["with its code"]
        if options.failures and (is_misjudged or outcome["wrong amount"] or outcome["wrong account"]):
            (options.failures / f"{kind} {number} {' '.join(record.retake)}.jpg").write_bytes(front)
    for title, table in {"photo": tallies, "the back says": backs}.items():
        columns = list(next(iter(table.values()), ()))
        print(aligned([(title, *columns), *((name, *(f"{row[c]:d}" for c in columns)) for name, row in table.items())]))


def _digits(account: str | None) -> str:
    return "".join(filter(str.isdecimal, account or "")).lstrip("0")


if __name__ == "__main__":
    main()
