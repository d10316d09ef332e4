"""The joint amount: the best path of the amount graph, and the vetoes that stand outside it."""

import math
from dataclasses import dataclass

from checkreader.app.decision.calibration import logit
from checkreader.app.grammars.line_grammar import LineInterpretation
from checkreader.app.grammars.unknown_spellings import Spelling
from checkreader.app.reading.amount_graph import amount_graph, amounts_in
from checkreader.app.reading.readings import EMPTY, ArcReading, CheckReading, FieldReading
from checkreader.gtn.scores import arc_shares

# A field clearly says its best value if that is likelier than not, and this many times likelier than the amount.
_CLEARLY = 30
# To support the amount, a field gives it this share of what it gives its best value, and this much outright.
_SUPPORTING_SHARE = 0.1
_LEAST_IN_FIGURES, _LEAST_IN_WORDS = 0.02, 1e-4
_PLAINLY, _NEXT_TO_NOTHING = 0.5, 3e-4
_SHARE_OF_SURE_CENTS = 0.9
_LEAST_WHOLE = 0.1  # the probability of an arc that overrules a part of itself
_LEAST_RAISED = 0.03  # that of an arc that may be the true figures, beside a copy


@dataclass(frozen=True)
class JointAmount:
    odds: dict[str, float]  # of the values, likeliest first
    features: list[float]  # from which the calibration tells how likely the first value is right
    mismatch: bool
    unconfirmed: bool  # there are words, and they do not support the value
    unsupported: bool  # the figures do not support it

    @property
    def acceptable(self) -> bool:
        return not (self.mismatch or self.unconfirmed or self.unsupported)

    @property
    def value(self) -> str:
        return next(iter(self.odds))


def joint_amount(check: CheckReading) -> JointAmount | None:
    """None if neither field gives an amount."""
    figures, words = check.fields["courtesy_amount"], check.fields["legal_amount"]
    if figures.best is None and _likeliest(words) < 0.5:
        return None
    values = amounts_in(figures, words)
    shares = zip(values, arc_shares(amount_graph(figures, words, values, check.join)).tolist(), strict=True)
    odds, no_words = dict(sorted(shares, key=lambda pair: -pair[1])), words.probability(EMPTY)
    value = next(iter(odds))

    in_figures, in_words, has_words = figures.probability(value), _in_words_apart(figures, words, value), no_words < 0.5
    among_values = in_words / max(sum(map(words.probability, {value, *words.values})), 1e-9)
    features = [
        logit(in_figures),
        math.log(max(in_figures, 1e-4)),
        has_words * logit(among_values),
        has_words * math.log(max(in_words, 1e-4)),
        float(has_words),
        logit(odds[value]) * has_words,
        logit(in_figures / (max(sum(figures.values.values()), in_figures) + _NEXT_TO_NOTHING)),
    ]
    mismatch = any(_likeliest(field) > max(0.5, _CLEARLY * field.probability(value)) for field in (figures, words))
    unconfirmed = has_words and in_words < max(_SUPPORTING_SHARE * _likeliest(words), _LEAST_IN_WORDS)
    unconfirmed |= has_words and (_is_overruled(words, value) or _is_forced(words, value))
    unsupported = _is_overruled(figures, value) or in_figures < max(
        _SUPPORTING_SHARE * _likeliest(figures), _LEAST_IN_FIGURES
    )
    unsupported |= _may_be_raised(figures, value)
    unsupported |= has_words and _has_cents_in_one_hand(words, value) and _doubts_cents(figures, value)
    unsupported |= not has_words and figures.text.isdecimal()  # a bare number may be any number on the check
    unsupported |= "courtesy_amount" in check.lost and (in_words < _PLAINLY or words.may_go_on)
    return JointAmount(odds, features, mismatch and figures.best is not None, unconfirmed, unsupported)


def _in_words_apart(figures: FieldReading, words: FieldReading, value: str) -> float:
    """Returns the value's probability in words on other ink than its figures, or one imprint would count twice."""
    ink, shares = _best_for(figures, value), zip(words.candidates, words.shares(value), strict=True)
    return sum(share for arc, share in shares if not (ink and arc.candidate.shares_ink_with(ink.candidate)))


def _is_overruled(field: FieldReading, value: str) -> bool:
    """Whether a likelier or a longer arc clearly says something else.

    A copy of the amount elsewhere, or the words without their first, must not hide that the check was altered.
    """
    if not (own := _best_for(field, value)):
        return False
    return any(
        max(map(arc.pooled, arc.outputs), default=0) > max(0.5, _CLEARLY * arc.pooled(value))
        for arc in field.candidates
        if arc.probability > (_LEAST_WHOLE if own.candidate.is_part_of(arc.candidate) else own.probability)
        and not arc.candidate.is_part_of(own.candidate)
    )


def _is_forced(words: FieldReading, value: str) -> bool:
    """Whether every recognizer plainly reads words of an amount in an order that the grammar lacks.

    They may well mean another amount than the nearest that the grammar has.
    """
    readings = own.interpretations.values() if (own := _best_for(words, value)) else ()
    written = [each.as_written for each in readings if isinstance(each, LineInterpretation)]
    return bool(written) and all(spelling is Spelling.OTHER_ORDER and chance > _PLAINLY for spelling, chance in written)


def _has_cents_in_one_hand(words: FieldReading, value: str) -> bool:
    """Whether the words repeat the cents in handwritten digits. A 1 that looks like a 2 then does so twice."""
    arc = _best_for(words, value)
    return bool(arc and arc.candidate.by_hand > 0.5 and not value.endswith("00") and any(map(str.isdigit, words.text)))


def _doubts_cents(figures: FieldReading, value: str) -> bool:
    same_dollars = (other for other in {value, *figures.values} if other[:-2] == value[:-2])
    return figures.probability(value) < _SHARE_OF_SURE_CENTS * sum(map(figures.probability, same_dollars))


def _best_for(field: FieldReading, value: str) -> ArcReading | None:
    shares = field.shares(value)
    return field.candidates[shares.index(max(shares))] if shares else None


def _may_be_raised(figures: FieldReading, value: str) -> bool:
    """Whether the figures, or other ink that may be them, show the amount with a digit added.

    That is how a check is raised, so neither the words nor a copy of the amount may explain a digit away.
    """
    raised = [other for other in figures.values if _has_digit_added(other, value)]
    if not raised or not (own := _best_for(figures, value)):
        return False
    return sum(map(figures.probability, raised)) > figures.probability(value) or any(
        arc.probability > _LEAST_RAISED and max(map(arc.pooled, raised)) > _PLAINLY
        for arc in figures.candidates
        if not arc.candidate.shares_ink_with(own.candidate)
    )


def _has_digit_added(longer: str, value: str) -> bool:
    return any(longer[:place] + longer[place + 1 :] == value for place in range(len(longer)))


def _likeliest(field: FieldReading) -> float:
    return max(field.values.values(), default=0)
