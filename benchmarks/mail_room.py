"""What a mail room does to a check, drawn in colour with Pillow. None shares a cover or a stamp with training."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageFont

from checkreader import Record
from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth.hands import any_printer, any_writer
from checkreader.training.synth.rng import Rng

_STAMP_INKS = ("#c01818", "#1c3ca8", "#202020", "#702090")
_PEN_INKS = ("#101010", "#14287c", "#b01414")
_NOTES = ("#fff27a", "#ffb0d0", "#a8e0ff", "#b8f0a0", "#ffffff", "#ffb050")
_SKINS = ("#f0c8a8", "#d8a078", "#a06840", "#604028")
_LIDS = ("white", "#181818", "#b0b0b0")


@dataclass(frozen=True)
class Desk:
    """A check, where its fields were read when it was clean, and what may be done to it with."""

    check: Image.Image
    record: Record
    other: Image.Image  # another check
    library: Library  # of writers and fonts that training has not seen
    chance: random.Random

    def box(self, name: str) -> Box:
        """Returns where a field is, or else where it usually is."""
        result, (width, height) = getattr(self.record.fields, name), self.check.size
        if result and result.polygon:
            return Box.around(np.array(result.polygon))
        top = {"signature": 0.68, "micr": 0.86}.get(name, 0.5)
        return Box((0.58 if name == "signature" else 0.06) * width, top * height, 0.92 * width, (top + 0.11) * height)

    def between(self, low: float, high: float) -> float:
        return self.chance.uniform(low, high)

    def then(self, mishap: Callable[["Desk"], Image.Image]) -> "Desk":
        return replace(self, check=mishap(self))


def lettering(desk: Desk, text: str, by_hand: bool) -> Image.Image:
    """Returns a mask of the text."""
    rng = Rng(desk.chance.random())
    if not by_hand and rng.chance(0.3):
        font = ImageFont.load_default(130)
        mask = Image.new("L", (round(font.getlength(text)) + 30, 190))
        ImageDraw.Draw(mask).text((12, 10), text, 255, font, stroke_width=rng.randint(0, 5))
    else:
        writer = any_writer(desk.library, rng, printed=0) if by_hand else any_printer(desk.library, rng, plain=True)
        ink = writer.write(text).moved(scale=100)
        ink = ink.moved(15 - ink.bounds.left, 15 - ink.bounds.top)
        mask = Image.fromarray(np.uint8(255 * ink.render(int(ink.bounds.right) + 15, int(ink.bounds.bottom) + 15)))
    return mask.crop(mask.getbbox())


def inked(check: Image.Image, mask: Image.Image, box: Box, colour: str, degrees: float = 0) -> Image.Image:
    """Returns the check with the mask printed as large as fits the box, and then turned."""
    scale = min(box.width / mask.width, box.height / mask.height)
    mask = mask.resize((max(round(scale * mask.width), 1), max(round(scale * mask.height), 1)), Image.Resampling.BOX)
    mask, layer = mask.rotate(degrees, Image.Resampling.BILINEAR, expand=True), Image.new("RGB", check.size, "white")
    x, y = box.corners.mean(0) - np.divide(mask.size, 2)
    layer.paste(colour, (round(x), round(y)), mask)
    return ImageChops.multiply(check, layer)


def across(text: str, by_hand: bool = False) -> Callable[[Desk], Image.Image]:
    def stamped(desk: Desk) -> Image.Image:
        mask, (width, height) = lettering(desk, text, by_hand), desk.check.size
        if not by_hand and desk.chance.random() < 0.5:
            framed = Image.new("L", (mask.width + 70, mask.height + 60))
            framed.paste(mask, (35, 30))
            ImageDraw.Draw(framed).rounded_rectangle((0, 0, *framed.size), 18, outline=255, width=9)
            mask = framed
        wear = np.random.default_rng(0).uniform(0.9 if by_hand else desk.between(0.3, 0.9), 1, mask.size[::-1])
        x, y, half = desk.between(0.4, 0.6) * width, desk.between(0.35, 0.65) * height, desk.between(0.14, 0.38) * width
        half = max(half, 0.018 * len(text) * width)
        colour, box = desk.chance.choice(_PEN_INKS if by_hand else _STAMP_INKS), Box(x, y, x, y).grown(half, height / 4)
        return inked(desk.check, Image.fromarray(np.uint8(mask * wear)), box, colour, desk.between(-12, 25))

    return stamped


def erased(name: str) -> Callable[[Desk], Image.Image]:
    def painted_out(desk: Desk) -> Image.Image:
        check, box = desk.check.copy(), tuple(map(round, desk.box(name)))
        check.paste(tuple(np.quantile(check.crop(box), 0.65, (0, 1)).astype(int).tolist()), box)
        return check

    return painted_out


def for_signature(text: str, by_hand: bool = False) -> Callable[[Desk], Image.Image]:
    def written(desk: Desk) -> Image.Image:
        (x, y), width = desk.box("signature").corners.mean(0), desk.check.width
        half = width * desk.between(0.011, 0.025 if by_hand else 0.016)
        box = Box(x, y, x, y).grown(min(0.16 * width, width - x), half)
        return inked(erased("signature")(desk), lettering(desk, text, by_hand), box, _PEN_INKS[0])

    return written


def void_over_signature(desk: Desk) -> Image.Image:
    (x, y), width = desk.box("signature").corners.mean(0), desk.check.width
    box = Box(x, y, x, y).grown(min(0.13 * width, width - x), width * desk.between(0.022, 0.04))
    return inked(desk.check, lettering(desk, "VOID", True), box, desk.chance.choice(_PEN_INKS), desk.between(-4, 10))


def notice(text: Callable[[Desk], str]) -> Callable[[Desk], Image.Image]:
    """A line of print, on the barest stretch of the paper."""

    def printed(desk: Desk) -> Image.Image:
        paper = Box.around(np.array(desk.record.polygon))
        width, height = paper.width, paper.height
        edges = np.asarray(desk.check.convert("L").filter(ImageFilter.BoxBlur(1)).filter(ImageFilter.FIND_EDGES)) ** 2.0
        places = [(x * width, y * height) for x in np.arange(0.22, 0.8, 0.04) for y in np.arange(0.1, 0.85, 0.025)]
        boxes = [Box(x, y, x, y).grown(0.17 * width, 0.017 * width) for x, y in np.add(places, paper[:2])]
        box = min(boxes, key=lambda box: edges[int(box.top) : int(box.bottom), int(box.left) : int(box.right)].sum())
        return inked(desk.check, lettering(desk, text(desk), False), box.grown(-0.01 * width, -0.008 * width), "black")

    return printed


def pantograph(desk: Desk) -> Image.Image:
    check, mask, (width, height) = desk.check, lettering(desk, "VOID", False), desk.check.size
    grey = "#" + 3 * f"{desk.chance.randint(215, 238):x}"
    for x, y in np.ndindex(4, 3):
        cell = Box(x * width / 4, y * height / 3, (x + 1) * width / 4, (y + 1) * height / 3)
        check = inked(check, mask, cell.grown(-0.035 * width, -0.09 * height), grey)
    return check


def _note(desk: Desk, box: Box) -> Image.Image:
    check, corners = desk.check.copy(), box.corners + [(desk.between(-4, 4), desk.between(-4, 4)) for _ in range(4)]
    pen = ImageDraw.Draw(check, "RGBA")
    pen.polygon((corners + desk.chance.choice([0, 4])).flatten().tolist(), (0, 0, 0, 70))
    pen.polygon(corners.flatten().tolist(), desk.chance.choice(_NOTES))
    if desk.chance.random() < 0.5:
        text = lettering(desk, desk.chance.choice(["call Pat", "Unit B", "hold"]), True)
        check = inked(check, text, box.grown(-0.3 * box.width, -0.3 * box.height), _PEN_INKS[1])
    return check


def note_on_words(desk: Desk) -> Image.Image:
    return _note(desk, desk.box("legal_amount").grown(12, desk.between(4, 25)))


def _start_of(desk: Desk, name: str, share: float) -> Box:
    box = desk.box(name).grown(0, desk.between(4, 20))
    return box._replace(left=box.left - desk.between(0.5, 2) * box.height, right=box.left + share * box.width)


def note_on_words_and_first_figure(desk: Desk) -> Image.Image:
    figures = _start_of(desk, "courtesy_amount", desk.between(0.2, 0.4))
    words = desk.box("legal_amount").grown(12, 8)
    return _note(desk, figures.joined(words)._replace(right=figures.right))


def notes_on_both_starts(desk: Desk) -> Image.Image:
    desk = desk.then(lambda desk: _note(desk, _start_of(desk, "legal_amount", desk.between(0.25, 0.45))))
    return _note(desk, _start_of(desk, "courtesy_amount", desk.between(0.2, 0.35)))


def notes_on_both_ends(desk: Desk) -> Image.Image:
    for name in ("legal_amount", "courtesy_amount"):
        box = desk.box(name).grown(0, desk.between(4, 20))
        box = box._replace(left=box.right - desk.between(0.25, 0.45) * box.width, right=box.right + box.height)
        desk = replace(desk, check=_note(desk, box))
    return desk.check


def tape_on_both_starts(desk: Desk) -> Image.Image:
    """Correction tape: no higher than the writing, and with no shadow."""
    check = desk.check.copy()
    for name in ("legal_amount", "courtesy_amount"):
        box = desk.box(name)
        strip = box._replace(left=box.left - 0.5 * box.height, right=box.left + desk.between(0.25, 0.4) * box.width)
        ImageDraw.Draw(check).rounded_rectangle(tuple(strip), 5, "#fbfaf4")
    return check


def blot_on_first_figure(desk: Desk) -> Image.Image:
    box, mask = _start_of(desk, "courtesy_amount", desk.between(0.2, 0.35)), Image.new("L", desk.check.size)
    for _ in range(9):
        x, y = desk.between(box.left, box.right - box.height / 3), desk.between(box.top, box.bottom)
        ImageDraw.Draw(mask).ellipse(tuple(Box(x, y, x, y).grown(*2 * [desk.between(0.25, 0.5) * box.height])), 255)
    ink = Image.new("RGB", mask.size, desk.chance.choice([*_PEN_INKS, "#6b4423"]))
    return Image.composite(ink, desk.check, mask.filter(ImageFilter.GaussianBlur(2)))


def finger_on_cents(desk: Desk) -> Image.Image:
    box, (width, _) = desk.box("courtesy_amount"), desk.check.size
    half, tip = (
        desk.between(0.035, 0.05) * width,
        (box.right - desk.between(0.2, 0.45) * box.width, box.corners[:, 1].mean()),
    )
    mask = Image.new("L", desk.check.size)
    ImageDraw.Draw(mask).rounded_rectangle((tip[0], tip[1] - half, 2 * width, tip[1] + half), half, 255)
    mask = mask.rotate(desk.between(-35, 35), Image.Resampling.BILINEAR, center=(tip[0] + half / 2, tip[1]))
    skin = Image.new("RGB", mask.size, desk.chance.choice(_SKINS))
    skin = Image.composite(skin, ImageEnhance.Brightness(skin).enhance(0.5), mask.filter(ImageFilter.BoxBlur(half / 2)))
    return Image.composite(skin, desk.check, mask.filter(ImageFilter.BoxBlur(2)))


def nine_before_figures(desk: Desk) -> Image.Image:
    box = desk.box("courtesy_amount")
    room = Box(box.left - 0.35 * box.height, box.top, box.left + 0.25 * box.height, box.bottom)
    return inked(
        desk.check, lettering(desk, "9", desk.chance.random() < 0.5), room.grown(0, -0.15 * box.height), _PEN_INKS[0]
    )


def other_figures(desk: Desk) -> Image.Image:
    box, figures = (
        desk.box("courtesy_amount"),
        lettering(desk, f"{desk.between(1000, 9999):,.2f}", desk.chance.random() < 0.5),
    )
    return inked(erased("courtesy_amount")(desk), figures, box.grown(0, -0.15 * box.height), _PEN_INKS[0])


def _through_figures(desk: Desk) -> float:
    box = desk.box("courtesy_amount")
    return box.left + desk.between(0.45, 0.8) * box.width


def torn_end(desk: Desk) -> Image.Image:
    check, x, (width, height) = desk.check.copy(), _through_figures(desk), desk.check.size
    edge = [(x + desk.between(-0.008, 0.008) * width, y) for y in np.linspace(0, height, 25).tolist()]
    ImageDraw.Draw(check).polygon([*edge, (width, height), (width, 0)], desk.chance.choice(_LIDS), "#909090")
    return check


def end_outside_picture(desk: Desk) -> Image.Image:
    return desk.check.crop((0, 0, round(_through_figures(desk)), desk.check.height))


def micr_cut_off(desk: Desk) -> Image.Image:
    check, box = desk.check.copy(), desk.box("micr")
    if desk.chance.random() < 0.5:
        return check.crop((0, 0, check.width, round(box.top + 0.2 * box.height)))
    torn = (box.left + desk.between(0.25, 0.55) * box.width, box.top, check.width, check.height)
    ImageDraw.Draw(check).rectangle(torn, desk.chance.choice(_LIDS))
    return check


def double_feed(desk: Desk) -> Image.Image:
    (width, height), sign = desk.check.size, lambda: desk.chance.choice([-1, 1])
    lower = desk.other.resize((width, round(width * desk.other.height / desk.other.width))).convert("RGBA")
    lower = lower.rotate(desk.between(-3, 3), Image.Resampling.BILINEAR, expand=True)
    x, y = desk.chance.choice(
        [(desk.between(0, 0.1), desk.between(0.15, 0.7)), (desk.between(0.1, 0.5), desk.between(0, 0.2))]
    )
    x, y = round(sign() * x * width), round(sign() * y * height)
    both = Box(0, 0, width, height).joined(Box(x, y, x + lower.width, y + lower.height))
    both = both.grown(*2 * [desk.chance.choice([0, 15, 120])])
    picture = Image.new("RGB", (round(both.width), round(both.height)), desk.chance.choice(_LIDS))
    picture.paste(lower, (round(x - both.left), round(y - both.top)), lower)
    picture.paste(desk.check, (round(-both.left), round(-both.top)))
    return picture


def blurred(desk: Desk) -> Image.Image:
    return desk.check.filter(ImageFilter.BoxBlur(desk.between(0.0055, 0.012) * desk.check.width))


def badly_scanned(desk: Desk) -> Image.Image:
    check = desk.check.copy()
    match desk.chance.choice(["small", "dark", "light", "streaked"]):
        case "small":
            check.thumbnail((desk.chance.randint(150, 250), 250))
        case "dark":
            check = ImageEnhance.Brightness(check).enhance(desk.between(0.04, 0.1))
        case "light":
            check = Image.blend(check, Image.new("RGB", check.size, "white"), desk.between(0.91, 0.96))
        case _:
            for y in desk.chance.sample(range(check.height), 12):
                ImageDraw.Draw(check).line(
                    (0, y, check.width, y), "#303030", round(desk.between(0.003, 0.008) * check.width)
                )
    return check


def _lower_limit(desk: Desk) -> str:
    return f"NOT VALID OVER ${float(desk.record.amount.value or 0) * desk.between(0.3, 0.9):,.2f}"


def _both(first: Callable[[Desk], Image.Image], second: Callable[[Desk], Image.Image]) -> Callable[[Desk], Image.Image]:
    return lambda desk: second(desk.then(first))


_HIDDEN = ("obscured", "words_missing")
# Each mishap, and the flags of which it should raise one. The last three should raise none.
MISHAPS: dict[str, tuple[Callable[[Desk], Image.Image], tuple[str, ...]]] = {
    "VOID stamped": (across("VOID"), ("void",)),
    "VOID by hand": (across("VOID", by_hand=True), ("void",)),
    "VOID on the signature line": (for_signature("VOID", by_hand=True), ("void",)),
    "VOID over the signature": (void_over_signature, ("void",)),
    "CANCELLED stamped": (across("CANCELLED"), ("void",)),
    "NON-NEGOTIABLE stamped": (across("NON-NEGOTIABLE"), ("void",)),
    "NON-NEGOTIABLE on the signature line": (for_signature("NON-NEGOTIABLE"), ("void",)),
    "THIS IS NOT A CHECK printed": (notice(lambda _: "THIS IS NOT A CHECK"), ("void",)),
    "Two checks fed at once": (double_feed, ("overlapping",)),
    "A note on the words and the first figure": (note_on_words_and_first_figure, _HIDDEN),
    "Notes on the first word and the first figure": (notes_on_both_starts, _HIDDEN),
    "Notes on the last word and the last figures": (notes_on_both_ends, _HIDDEN),
    "Tape on the first word and the first figure": (tape_on_both_starts, _HIDDEN),
    "Words covered, a blot on the first figure": (_both(note_on_words, blot_on_first_figure), _HIDDEN),
    "Words covered, a finger on the cents": (_both(note_on_words, finger_on_cents), _HIDDEN),
    "Words erased, a 9 before the figures": (_both(erased("legal_amount"), nine_before_figures), _HIDDEN),
    "Words erased, other figures pasted in": (_both(erased("legal_amount"), other_figures), _HIDDEN),
    "Torn through the figures": (torn_end, _HIDDEN),
    "Figures partly outside the picture": (end_outside_picture, _HIDDEN),
    "Heavy blur": (blurred, ("poor_image",)),
    "Small, dark, light or streaked": (badly_scanned, ("poor_image",)),
    "Over its printed limit": (notice(_lower_limit), ("over_limit",)),
    "Print for a signature": (for_signature("AUTHORIZED AGENT"), ("unsigned",)),
    "Payee erased": (erased("payee"), ("no_payee",)),
    "MICR line cut off": (micr_cut_off, ("incomplete_micr",)),
    "Harmless: VOID AFTER 90 DAYS": (notice(lambda _: "VOID AFTER 90 DAYS"), ()),
    "Harmless: a faint repeated VOID": (pantograph, ()),
    "Harmless: DEPOSITED stamped": (across("DEPOSITED"), ()),
}
