"""How far one recognizer's reading of one crop is from a label."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from checkreader import gtn
from checkreader.app.grammars.interpretation import MOST_ARCS
from checkreader.app.grammars.line_grammar import LEAST_CHANCE, LineGrammar
from checkreader.app.grammars.notation import SOMETHING_ELSE
from checkreader.app.reading.recognition import ByCuts, BySweep
from checkreader.gtn.beam import compose_frames
from checkreader.recognizer.alphabet import decode

# Past this loss a field counts less and less: it is likely illegible, or cut where no path is right.
_TOLERATED_LOSS = 5.0
_FIRM = 0.9
_LOSS_OF_A_CONTRADICTION = 6.0
# Under a grammar's floor a letter's score falls on at this slope, so that a badly read one still has a gradient.
_SLOPE_UNDER_THE_FLOOR = 0.2
_WIDE_BEAM, _WIDE_WIDTH = 80, 120


class FieldLoss(NamedTuple):
    loss: Tensor  # minus the log of the label's probability: infinite if no path at all gives it
    rival: str | None = None  # another value that the recognizer is sure of


NO_PATH = FieldLoss(torch.tensor(math.inf))


def tempered(loss: Tensor) -> Tensor:
    return _TOLERATED_LOSS * torch.log1p(loss.clamp(min=0) / _TOLERATED_LOSS)


def figures_loss(
    scores: ByCuts | BySweep, grammar: gtn.Graph, target: gtn.Graph, interpretation: gtn.Graph | None = None
) -> FieldLoss:
    """`interpretation` is the scores' graph composed with the grammar, if that is at hand."""
    try:
        interpretation = interpretation or gtn.compose(scores.graph(), grammar, MOST_ARCS)
        total, right = gtn.forward_score(interpretation), gtn.forward_score(gtn.compose(interpretation, target))
        if not right.isfinite():
            # Pruning lost the value, so its paths are searched apart, and added to the total that lacks them.
            spellings = gtn.compose(grammar, target)
            if isinstance(scores, BySweep):
                right = _score_along_frames(scores.scores, spellings)
            else:
                right = gtn.forward_score(gtn.compose(scores.graph(math.inf), spellings, MOST_ARCS))
            total = torch.logaddexp(total, right)
    except gtn.GraphTooLargeError:
        return NO_PATH
    return _field_loss(interpretation, total, right)


def line_loss(scores: Tensor, grammar: LineGrammar, target: gtn.Graph) -> FieldLoss:
    _, _, frames, else_score = grammar.folded(scores)
    steps = _steps_with_gradient(scores[torch.from_numpy(frames)], grammar)
    interpretation = grammar.composed(steps, grammar.rule.graph)
    total, found = gtn.forward_score(interpretation), gtn.forward_score(gtn.compose(interpretation, target))
    total = torch.logaddexp(total, torch.tensor(max(else_score, -1e4)))
    if total - found < 1 and grammar.floor:
        return FieldLoss(total - found)
    # The beam has lost some or all of the label's paths, so they get a search of their own.
    right = _score_along_frames(steps, gtn.compose(grammar.rule.graph, target))
    if right < found:
        return _field_loss(interpretation, total, found)
    lost = right + torch.log1p(-(found - right).exp().clamp(max=1 - 1e-6))
    return _field_loss(interpretation, torch.logaddexp(total, lost), right)


def _steps_with_gradient(scores: Tensor, grammar: LineGrammar) -> Tensor:
    """Returns what `LineGrammar.steps` does, but for the slope under the floor."""
    with torch.autocast("cpu", enabled=False):
        chances = scores.float().softmax(1)
        folded = torch.zeros_like(chances).index_add(1, torch.from_numpy(grammar.folding), chances)
    steps = folded.clamp(min=LEAST_CHANCE).log()
    return steps.clamp(min=math.log(grammar.floor)).lerp(steps, _SLOPE_UNDER_THE_FLOOR) if grammar.floor else steps


def _score_along_frames(scores: Tensor, spellings: gtn.Graph) -> Tensor:
    return gtn.forward_score(compose_frames(scores, spellings, _WIDE_BEAM, _WIDE_WIDTH))


def _field_loss(interpretation: gtn.Graph, total: Tensor, right: Tensor) -> FieldLoss:
    loss = total - right if right.isfinite() else NO_PATH.loss
    if loss < _LOSS_OF_A_CONTRADICTION or not (path := gtn.viterbi_path(interpretation)):
        return FieldLoss(loss)
    with torch.no_grad():
        share = (gtn.forward_score(gtn.compose(interpretation, gtn.chain(path.outputs))) - total).exp()
    output = decode(path.outputs)
    return FieldLoss(loss, output if share > _FIRM and output not in ("", SOMETHING_ELSE) else None)
