"""Checks whose networks' scores are made up, so that each case is exact, and their records."""

import numpy as np
from spelling import swept

from checkreader.app.decision.calibration import Calibration, Curve
from checkreader.app.decision.verdict import decide
from checkreader.app.grammars.field_kinds import ON_A_CHECK, FiguresKind
from checkreader.app.grammars.interpretation import FiguresInterpretation
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.readings import ArcReading, CheckReading, FieldReading
from checkreader.app.reading.recognition import BySweep
from checkreader.app.reading.recognizers import Answer
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Source

WRITTEN = {
    "courtesy_amount": "120.50",
    "legal_amount": "One hundred twenty and 50/100",
    "date": "3/4/26",
    "micr": "⑆123456780⑆  0012345⑈  0101",
    "check_number": "101",
    "payee": "Acme Supply",
}
TRUSTS_WORDS = Calibration(curves={"amount": Curve(weights=[1, 0, 1])})


def field(kind, places, absent=0):
    if not places:
        return FieldReading(kind, [], absent=1)
    scores = BySweep(swept(*([places] if isinstance(places, str) else places)))
    if isinstance(kind, FiguresKind):
        interpretation = FiguresInterpretation(scores.graph(), kind.grammar())
    else:
        interpretation = kind.grammar().interpret(scores.scores)
    arc = FieldArc.of_crop(kind, np.full((40, 4 * len(scores.scores)), 255, np.uint8))
    answers = {each: Answer(scores, interpretation, each.untrained) for each in kind.recognizers}
    return FieldReading(kind, [ArcReading(arc, answers, 1 - absent)], absent)


def made_check(written=(), signed=1, printed=(), crowded=False):
    """`printed` are the lines of the quick reading besides those of the fields that are plain text."""
    written = WRITTEN | dict(written)
    fields = {kind.name: field(kind, written.get(kind.name)) for kind in ON_A_CHECK}
    wording = (*printed, *(text for text in written.values() if text and isinstance(text, str)))
    return CheckReading(fields, signed=signed, wording=wording, crowded=crowded)


def record_of(check, calibration=TRUSTS_WORDS, **asked):
    options = Options.of(**{"business_date": "2026-03-10", **asked})
    return decide(check, Source(), "made up", calibration, options)


def decided(written=(), signed=1, printed=(), crowded=False, **asked):
    return record_of(made_check(written, signed, printed, crowded), **asked)
