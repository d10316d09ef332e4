"""Stubs on the same sheet as a check, which the inspector must not take for a second slip."""

import numpy as np

from checkreader.segmentation.box import Box
from checkreader.training.material.library import Library
from checkreader.training.synth.canvas import Canvas, solid
from checkreader.training.synth.hands import any_printer
from checkreader.training.synth.ink import Ink
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.wording import made_up_name, made_up_word


def typed_stubs(picture: Canvas, paper: Box, library: Library, rng: Rng) -> None:
    """Makes the ground a bare page, with a few columns of type above or below the check and perhaps a perforation."""
    picture.pixels[:] = rng.choice([1, 1, rng.uniform(0.85, 1)])
    printer, size, pitch = any_printer(library, rng), rng.log_uniform(0.07, 0.17), rng.uniform(1.6, 4.5)
    cells = [printer.write(rng.choice([made_up_name(rng)[:24].strip(), rng.digits(6)])) for _ in range(4)]
    page = paper.grown(rng.choice([0, rng.uniform(0, 1.3)]), rng.choice([0, rng.uniform(0, 0.8)]))
    columns = [page.left + 0.3, *(page.width * rng.uniform(0.2, 0.7) for _ in range(rng.randint(0, 2))), page.right - 1]
    for edge, way in rng.sample([(page.top, -1), (page.bottom, 1)], rng.randint(1, 2)):
        if rng.chance(0.6):
            picture.darken(Ink.stroke([(-2, edge), (paper.right + 2, edge)], 0.008), rng.uniform(0.2, 0.8))
        rows = edge + way * (rng.uniform(0.2, 0.9) + pitch * size * np.arange(rng.randint(2, 7)))
        typed = [rng.choice(cells).moved(x, y, size) for y in rows for x in columns if rng.chance(0.85)]
        picture.darken(Ink.together([cells[0].moved(columns[0], rows[-1] + way * 0.3, size), *typed]), 0.9)


def perforated_stub(picture: Canvas, paper: Box, library: Library, tone: float, rng: Rng) -> None:
    """Adds a counterfoil or a remittance slip, which is flush with the check and has no MICR line."""
    across, down = rng.uniform(0.8, 3), rng.uniform(0.4, 1.6)
    stub = rng.choice(
        [
            *2 * [paper._replace(left=-across, right=0)],
            paper._replace(left=paper.right, right=paper.right + across),
            paper._replace(top=-down, bottom=0),
            paper._replace(top=paper.bottom, bottom=paper.bottom + down),
        ]
    )
    picture.paint(solid(stub.corners), min(tone * rng.choice([1, 1, rng.uniform(0.82, 1.15)]), 1))
    start, end = np.maximum(stub[:2], paper[:2]), np.minimum(stub[2:], paper[2:])
    holes = np.linspace(start, end, rng.choice([2, 2 * rng.randint(15, 60)])).reshape(-1, 2, 2)
    pen = rng.uniform(0.015, 0.04)
    picture.darken(Ink.together([Ink.stroke(hole, pen) for hole in holes]), rng.uniform(0.2, 0.9))
    printer, size = any_printer(library, rng), rng.log_uniform(0.06, 0.15)
    words = [made_up_word(rng), made_up_word(rng), rng.digits(5), f"{made_up_word(rng)} {rng.digits(3)}"]
    cells, is_ruled = [printer.write(each).moved(scale=size) for each in words], rng.chance(0.4)
    columns, inks = np.arange(stub.left + 0.1, stub.right - 0.5, rng.uniform(1.2, 2.8)), []
    for y in np.arange(stub.top + rng.uniform(0.15, 0.35), stub.bottom - 0.03, size * rng.uniform(1.7, 5)):
        inks += [cell for x in columns if (cell := rng.choice(cells).moved(x, y)).bounds.right < stub.right]
        inks += [Ink.stroke([(stub.left + 0.1, y + 0.03), (stub.right - 0.1, y + 0.03)], 0.008)] * is_ruled
    if inks:
        picture.darken(Ink.together(inks), rng.uniform(0.6, 0.95))
