"""National and hurried forms of digits that the recorded handwriting hardly has."""

import numpy as np

from checkreader.training.material.glyphs import Glyph, seat_strokes, smooth
from checkreader.training.synth.dice import Dice

# Each form is strokes ("|" between them) through "x,y" points of a 10 by 10 cell, y pointing down.
# Corners are rounded, so a point given twice makes a sharp turn.
DIGIT_FORMS = {
    "0": (
        "4,0 0,2 0,10 6,10 7,1 2,0",
        "5,1 1,0 -1,9 5,11 7,2 3,0 1,3",  # overshoots
        "2,1 -1,6 2,11 7,8 6,1",  # open at the top
        "4,0 0,2 0,10 6,10 6,0 2,0 4,3 9,1",  # leaves by a tail
        "3,0 7,2 6,10 0,10 0,2 5,0",
        "4,1 0,4 1,11 6,9 5,2 2,0 2,0 9,0",  # like a sigma
        "3,0 0,5 2,11 7,7 5,1 1,2",
    ),
    "1": (
        "0,6 5,0 5,0 4,10",  # a long flag
        "0,9 5,0 5,0 6,10",  # as long as the stem
        "0,5 3,3 5,0 5,0 4,10",
        "1,3 4,0 4,0 4,10|0,10 8,10",
        "0,4 4,0 4,0 3,10 3,10 0,10 0,10 7,10",
        "2,2 3,0 3,0 2,10",
        "0,10 3,1 5,-1 5,4 5,10",
        "0,4 4,0 4,0 4,9 5,10 7,9",
    ),
    "2": (
        "1,3 3,-1 8,2 3,10 -1,10 1,6 5,10 8,9",  # a looped foot
        "0,1 6,0 6,0 0,10 0,10 7,10",
        "3,4 0,3 3,-1 7,1 4,8 0,11 0,8 4,9 8,10",
        "1,2 5,-1 6,3 0,10 0,10 4,8 8,10",
        "3,3 1,2 5,-1 6,3 1,9 3,11 8,9",
        "3,5 0,4 2,0 6,0 6,4 2,10 -1,9 2,7 5,10 8,9",  # a loop at each end
        "1,2 4,-1 8,3 6,10 0,11 0,7 4,8 8,11",
        "2,4 1,1 5,0 5,3 0,10 0,10 7,9",
    ),
    "3": (
        "0,0 6,0 6,0 2,4 2,4 8,5 5,11 0,9",  # a flat top
        "1,1 6,-1 6,3 2,4 2,4 8,6 4,10 0,10",
        "1,1 6,0 5,3 2,5 6,6 5,9 0,10",
        "1,2 5,-1 7,2 2,5 2,3 8,6 4,11 0,9 2,8",
    ),
    "4": (
        "3,0 0,6 0,6 7,6|5,3 5,10",
        "1,0 0,5 3,6 6,3 6,0 6,0 5,10",  # in one stroke, like a y
        "5,10 5,0 5,0 0,7 0,7 8,6",
        "4,0 -1,7 3,7 6,5 6,3 6,3 5,10",
        "3,0 0,6 0,6 6,5 6,5 4,10",  # like lightning
        "2,0 0,6 2,9 5,6 6,2 6,2 6,10",  # like a u
        "3,0 0,5 0,9 4,8 6,4 6,4 6,10",
        "4,0 0,9 0,9 6,8|6,5 5,10",  # a low bar and a short stem
        "3,0 0,8 0,8 5,6 5,6 5,10",  # like an h
        "3,0 0,7 0,7 8,5|8,0 5,10",
    ),
    "5": (
        "7,0 1,0 1,4 7,5 5,11 0,9",  # like an S
        "2,1 1,4 1,4 7,4 5,11 0,9|2,1 9,-1",
        "2,1 2,4 6,6 4,11 0,9|4,0 10,0",  # the bar floats
        "9,0 3,0 3,0 2,4 6,7 3,11 0,9",
        "9,-1 3,1 3,5 5,8 2,11 0,8",
        "0,6 2,10 3,10 3,1 3,1 9,0",  # like a root sign
        "0,7 2,11 4,8 3,1 3,1 10,0",
        "0,5 2,10 2,10 4,1 6,0 10,0",
        "2,1 4,7 2,11 0,8|2,1 9,0",
    ),
    "6": (
        "6,0 1,3 0,10 6,10 6,5 1,7",
        "5,0 0,6 2,11 7,8 4,5 2,10",
        "3,0 0,8 3,11 7,7 3,5 -1,9",
        "7,1 4,-1 -1,6 2,11 7,8 5,5 2,7 4,9",
    ),
    "7": (
        "0,0 6,0 6,0 3,10|1,5 8,5",  # crossed
        "0,3 1,0 1,0 6,0 6,0 4,10|2,6 8,5",
        "0,1 3,1 6,0 6,0 3,10 3,10 1,6 2,5 9,5",  # crossed without lifting the pen
        "0,2 4,-1 6,1 3,10|0,6 9,4",
        "1,1 5,0 5,0 4,10|0,6 9,5",
        "0,3 0,0 0,0 6,0 6,0 5,10",
    ),
    "8": (
        "6,1 2,-1 0,3 7,7 3,11 -1,8 7,1",
        "3,0 0,2 3,5 6,2 3,0|3,5 -1,8 3,11 7,8 3,5",
        "4,0 0,1 2,4 6,8 2,11 0,8 4,4 9,0",  # open at the top
        "2,4 1,1 5,-1 6,3 0,7 2,11 7,9 5,5 1,4",
        "2,0 0,5 1,10 6,10 6,6 2,5 2,5 6,3 5,0 1,1",  # like a B
        "1,0 2,3 5,7 3,11 0,9 3,4 7,0",
    ),
    "9": (
        "6,1 2,-1 -1,4 4,5 6,1 6,1 5,10",
        "6,1 2,-1 -1,4 4,5 6,1 6,1 6,10 0,10",  # like a g
        "5,4 0,5 1,0 6,0 6,4 3,10",
        "6,0 0,1 0,5 6,3 6,1 6,1 4,10|2,8 8,7",
        "6,3 5,-1 0,1 1,5 6,3 6,3 6,10",
        "2,5 6,4 6,0 1,0 0,4 2,7 2,10",  # like a rho
        "1,4 5,5 7,1 3,-1 1,3 1,10",
        "2,4 6,3 5,-1 0,1 1,5 4,8 3,10",
        "3,4 6,2 4,-1 0,1 1,5 5,6 4,10 1,10",
    ),
}


def drawn_digit(form: str, digit: str, dice: Dice) -> Glyph:
    """One of a digit's forms, with each of its points a little astray."""
    astray: dict[str, list[float]] = {}
    strokes = []
    for stroke in form.split("|"):
        for point in stroke.split():
            astray.setdefault(point, [float(value) + dice.gauss(0, 0.5) for value in point.split(",")])
        strokes.append(smooth(np.array([astray[point] for point in stroke.split()]), rounds=2))
    return seat_strokes(strokes, digit)
