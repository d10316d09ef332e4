"""Which recognizers are worth their time. A plain check gets one of each field's best arc, and a strange one many."""

from collections.abc import Callable, Container, Sequence
from functools import partial

from checkreader.app.grammars.field_kinds import (
    BY_CUTS,
    BY_PLUGGED,
    COURTESY_AMOUNT,
    DATE,
    LEGAL_AMOUNT,
    MICR,
    LineKind,
)
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.reading.readings import EMPTY, ArcReading, CheckReading, FieldReading
from checkreader.app.reading.recognizers import Request

Round = Callable[[CheckReading], list[Request]]

# The least probability of an arc that is read at once, and of one that gets a further reading.
_LIKELY, _WORTH_MORE = 0.12, 0.03
_SURE_LINE, _SURE_AFTER_TWO, _SURE_DATE = 0.98, 0.9, 0.8
# The least probabilities of one amount, in figures and in words.
_AGREED_IN_ONE_VIEW, _AGREED_IN_TWO_VIEWS = (0.95, 0.5), (0.8, 0.2)
_AMOUNTS = (COURTESY_AMOUNT, LEGAL_AMOUNT)


def likely_arcs(check: CheckReading) -> list[Request]:
    return [first_opinion(arc) for arc in check.arcs() if arc.probability > _LIKELY]


def other_arcs(check: CheckReading) -> list[Request]:
    """Asks for the rest of the arcs of an amount or a date that is in doubt, and of any field of a document."""
    if check.document:
        return [first_opinion(arc) for arc in check.arcs() if not arc.answers]
    doubtful = [] if _amounts_agree(check, *_AGREED_IN_ONE_VIEW) else list(_AMOUNTS)
    doubtful += [DATE] if DATE.name in check.fields and check.fields[DATE.name].confidence < _SURE_DATE else []
    return [first_opinion(arc) for arc in check.arcs() if arc.candidate.kind in doubtful and not arc.answers]


def second_opinions(check: CheckReading) -> list[Request]:
    settled = _AMOUNTS if _amounts_agree(check, *_AGREED_IN_ONE_VIEW) else ()
    doubtful = (arc for arc in _worth_more(check) if arc.candidate.kind not in settled and _is_in_doubt(arc))
    return [
        Request(arc.candidate, recognizer)
        for arc in doubtful
        for recognizer in (arc.candidate.kind.recognizers[1], BY_PLUGGED)
        if recognizer != BY_PLUGGED or arc.candidate.kind is not MICR  # no general recognizer knows its symbols
    ]


def last_opinions(check: CheckReading) -> list[Request]:
    """Asks for the cuts of figures and for more views of other lines, where two recognizers have left doubt."""
    settled = _AMOUNTS if _amounts_agree(check, *_AGREED_IN_TWO_VIEWS) else ()
    return [
        Request(arc.candidate, recognizer)
        for arc in _worth_more(check)
        if len(arc.answers) > 1 and arc.candidate.kind not in settled and _is_still_in_doubt(arc)
        for recognizer in arc.candidate.kind.recognizers[2:]
    ]


def cuts(check: CheckReading) -> list[Request]:
    figures = (arc for arc in _worth_more(check) if BY_CUTS in arc.candidate.kind.recognizers)
    return [Request(arc.candidate, BY_CUTS) for arc in figures if BY_CUTS not in arc.answers]


FURTHER_ROUNDS: tuple[Round, ...] = (second_opinions, last_opinions)
ROUNDS: tuple[Round, ...] = (likely_arcs, other_arcs, *FURTHER_ROUNDS)


def without(rounds: Sequence[Round], fields: Container[str]) -> list[Round]:
    """Returns rounds that ask nothing about those fields. Their arcs still compete for the ink."""

    def requests(of_round: Round, check: CheckReading) -> list[Request]:
        return [request for request in of_round(check) if request.arc.kind.name not in fields]

    return [partial(requests, each) for each in rounds]


def first_opinion(arc: ArcReading) -> Request:
    return Request(arc.candidate, arc.candidate.kind.recognizers[0])


def _worth_more(check: CheckReading) -> list[ArcReading]:
    return [arc for arc in check.arcs() if arc.interpretations and arc.probability > _WORTH_MORE]


def _is_in_doubt(arc: ArcReading) -> bool:
    """Figures that nothing confirms always are: one network is too often sure and wrong."""
    kind = arc.candidate.kind
    if not isinstance(kind, LineKind):
        return True
    return (kind.doubts_print or arc.candidate.by_hand > 0.5) and _sureness(arc) < _SURE_LINE


def _is_still_in_doubt(arc: ArcReading) -> bool:
    """No long name is sure, but more views seldom change one that two recognizers read alike."""
    is_agreed = arc.candidate.kind.is_free_text and len({each.likeliest for each in arc.interpretations.values()}) == 1
    return not is_agreed and _sureness(arc) < _SURE_AFTER_TWO


def _sureness(arc: ArcReading) -> float:
    return max(map(arc.pooled, [*arc.outputs, EMPTY, SOMETHING_ELSE]))


def _amounts_agree(check: CheckReading, in_figures: float, in_words: float) -> bool:
    if check.crop_of or check.document or not check.fields:
        return False
    figures, words = (check.fields[kind.name] for kind in _AMOUNTS)
    return any(
        _by_every_view(figures, value) > in_figures and _by_every_view(words, value) > in_words
        for value in figures.values
    )


def _by_every_view(field: FieldReading, value: str) -> float:
    return sum(
        arc.probability * min((view.probability(value) for view in arc.interpretations.values()), default=0)
        for arc in field.candidates
    )
