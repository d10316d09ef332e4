"""The paper on a generated page, each sheet with the truth about it: checks, backs, tickets, coupons and mail."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth import wording
from checkreader.training.synth.backs_and_tickets import draw_back, draw_deposit_ticket, draw_plain_back
from checkreader.training.synth.checks import filled_form, printed_sheet
from checkreader.training.synth.copier import stamp_and_number
from checkreader.training.synth.form import Form
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.mail import draw_coupon, draw_envelope, draw_mail
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.scenes import Sheet
from checkreader.training.synth.stubs import stub

DPI = 140


@dataclass(frozen=True)
class KnownSheet(Sheet):
    ink: Box  # around all that is written on its slip, in its pixels
    labels: dict[str, str]

    @classmethod
    def of(cls, image: np.ndarray, kind: str | None) -> "KnownSheet":
        paper = Box(0, 0, *image.shape[::-1])
        return cls(image, paper.width / DPI, kind, paper, paper.grown(-0.3 * DPI, -0.3 * DPI), {})

    def on(self, image: np.ndarray, left: int, top: int) -> "KnownSheet":
        """Returns a larger sheet that has this one at that place."""
        slip, ink = (Box.around(box.corners + np.array([left, top])) for box in (self.slip, self.ink))
        return replace(self, image=image, inches=image.shape[1] / DPI, slip=slip, ink=ink)


def any_slip(library: Library, rng: Rng) -> KnownSheet:
    return slip_of(library, rng, rng.weighted({"check": 9, "back": 4, "deposit_ticket": 2, "coupon": 3, "other": 2}))


def slip_of(library: Library, rng: Rng, kind: str) -> KnownSheet:
    if kind == "check":
        return check_sheet(library, rng)
    if kind in ("back", "deposit_ticket"):
        draw = rng.choice([draw_back, draw_plain_back]) if kind == "back" else draw_deposit_ticket
        return KnownSheet.of(_in_bytes(draw(library, rng, rng.choice([6, 6, 8]) * DPI), rng.chance(0.6)), kind)
    if kind == "other" and rng.chance(0.4):
        return KnownSheet.of(_card(library, rng), kind)
    is_stub = kind == "coupon" and rng.chance(0.55)
    form = Form(library, rng, *((8.5, 3.5) if is_stub else (rng.uniform(5.5, 8.5), rng.uniform(2.7, 3.5))))
    if is_stub:
        while not form.writing:
            stub(form, 0, form.height, {})
    else:
        (draw_coupon if kind == "coupon" else draw_envelope)(form)
    return KnownSheet.of(printed(form, rng.chance(0.6)), kind)


def _card(library: Library, rng: Rng) -> np.ndarray:
    """Returns a slip with a few printed words, which may run any way as an endorsement does."""
    width, height = rng.sample([rng.uniform(5.5, 8), rng.uniform(2.6, 3.3)], 2)
    form = Form(library, rng, width, height)
    left, y, size = rng.uniform(0.1, form.width - 2.4), rng.uniform(0.4, form.height - 1.5), rng.uniform(0.1, 0.22)
    for row in range(rng.randint(1, 4)):
        text = rng.choice([wording.prose(library.vocabulary, rng, 3), wording.made_up_name(rng)])[:26]
        ink = form.type.write(rng.choice([text, text.upper()]))
        form.fill(None, form.fitted(ink, left, form.width - 0.1, y + 1.7 * size * row, size, 0))
    return np.rot90(printed(form, rng.chance(0.6)), rng.choice([0, 2]) + (form.width < form.height)).copy()


def check_sheet(
    library: Library, rng: Rng, style: str | None = None, least_width: float = 0, without_micr: float = 0.13
) -> KnownSheet:
    """It may be blank, stamped or partly covered, and may lack its form or, with that chance, its MICR line."""
    form, labels = filled_form(library, rng, style, blank=rng.chance(0.04))
    while form.width < least_width:
        form, labels = filled_form(library, rng, style)
    if rng.chance(0.05) and labels.get("amount"):  # a carbon copy, or a form in a colour that the scanner drops
        form.printed = Ink.together([each.ink for each in form.writing if each.region == "micr"])
    if rng.chance(0.15):
        stamp_and_number(form, 0, form.height)
    image = printed(form, is_white=rng.chance(0.55))
    hidden = ["micr"] * rng.chance(without_micr) + [
        rng.choice(list(form.regions)) for _ in range(rng.choice([0, 0, 0, 0, 2]))
    ]
    for names in (["signature"], ["legal_amount", "second_row"], ["bank", "memo", "payer_address"]):
        hidden += names * rng.chance(0.5 if "micr" in hidden else 0.03)
    for region in (form.regions[name] for name in hidden if name in form.regions and name != "check"):
        left, top, right, bottom = (max(round(edge), 0) for edge in region.grown(0.05, 0.04).scaled(DPI))
        image[top:bottom, left:right] = rng.choice([0, 255, *3 * [int(np.median(image[::8, ::8]))]])
    written = np.concatenate([box.corners for name, box in form.regions.items() if name != "check"])
    ink = Box.around(written.clip(0, (form.width, form.height))).scaled(DPI)
    return replace(KnownSheet.of(image, "check"), ink=ink, labels=labels)


def mail_sheet(library: Library, rng: Rng) -> KnownSheet:
    form = Form(library, rng, 8.5, 11)
    draw_mail(form)
    stamp_and_number(form, 0, form.height)
    return KnownSheet.of(printed(form, is_white=True), None)


def with_counterfoil(check: KnownSheet, library: Library, rng: Rng) -> KnownSheet:
    """Returns the check with the narrow stub of its book at one end."""
    form = Form(library, rng, rng.uniform(1, 2.6), len(check.image) / DPI)
    captions = ["Date", "To", "For", "Amount", "Balance", "Deposits", "Total", "This check", f"No. {rng.digits(4)}"]
    is_ruled, is_filled = rng.chance(0.5), rng.chance(0.5)
    for row, caption in enumerate(rng.sample(captions, 6), 1):
        y = row * form.height / 6.6
        end = form.text(caption, 0.12, y, rng.uniform(0.07, 0.12)).right + 0.1
        if is_ruled:
            form.rule(0.1, form.width - 0.1, y + 0.03)
        if is_filled and end < form.width - 0.6:
            ink = form.type.write(rng.choice([rng.digits(3), wording.made_up_word(rng)]))
            form.fill(None, form.fitted(ink, end, form.width - 0.1, y, 0.12, 0))
    foil = (printed(form, is_white=True) * (np.quantile(check.image[::8, ::8], 0.7) / 255)).astype(np.uint8)
    foil[np.arange(len(foil)) % rng.randint(4, 14) > 2, -1] = rng.randint(30, 200)  # the perforation
    if rng.chance(0.5):
        return check.on(np.hstack([foil, check.image]), foil.shape[1], 0)
    return check.on(np.hstack([check.image, np.roll(foil, 1, 1)]), 0, 0)


def with_surround(slip: KnownSheet, rng: Rng) -> KnownSheet:
    """Returns the slip with a frame, a binding, a shadow or the blank checks of its book around it."""
    for _ in range(rng.randint(1, 3)):
        every, one = round(DPI * rng.log_uniform(0.01, 0.12)), round(DPI * rng.uniform(0.05, 0.35))
        top, bottom, left, right = rng.choice([4 * [every], [one, 0, 0, 0], [0, every, 0, every]])
        image = np.pad(
            slip.image, ((top, bottom), (left, right)), constant_values=rng.choice([255, rng.randrange(255)])
        )
        slip = slip.on(image, left, top)
    return slip


def printed(form: Form, is_white: bool) -> np.ndarray:
    return _in_bytes(printed_sheet(form, DPI, plain=is_white and "check" not in form.regions), is_white)


def _in_bytes(page: np.ndarray, is_white: bool) -> np.ndarray:
    return cv2.convertScaleAbs(
        page, alpha=255 / (max(float(np.quantile(page[::8, ::8], 0.25)), 0.3) if is_white else 1)
    )
