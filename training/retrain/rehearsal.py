"""Against forgetting: on what the user's labels do not cover, the model has to go on answering as its parent does."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import kl_div, pad

from checkreader.app.grammars.field_kinds import ON_A_CHECK, ROLES, LineKind
from checkreader.app.models.model import Model
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.recognition import recognize_by_sweep
from checkreader.app.reading.zone_features import ZoneFeatures, features_of
from checkreader.app.reading.zones import Zones
from checkreader.segmentation.cuts import TooComplexError, segment
from checkreader.segmentation.line import MICR_STRETCH, normalize_line
from checkreader.segmentation.windows import windows
from checkreader.training.augment import varied_line
from checkreader.training.material.library import Library
from checkreader.training.pretrain.recurrent import HardLine, hard_line
from checkreader.training.pretrain.roles import read_page
from checkreader.training.stream import Stream
from checkreader.training.synth.figure_crops import figures_field, training_field
from checkreader.training.synth.rng import Rng
from checkreader.training.synth.text_crops import training_line

_LINES_OF_FIGURES, _LINES_OF_TEXT, _HARD_LINES, _WINDOWS = 8, 3, 4, 32
_PAGES, _USES_OF_A_PAGE = 4, 8  # to draw and read a page costs far more than to learn from it

Taught = tuple[np.ndarray, Tensor]  # an input, and the parent's scores for it


class Rehearsal:
    """Generated fields and pages, for each of the `networks` that learn."""

    def __init__(self, model: Model, parent: Model, networks: Collection[str], library: Library, seed: int) -> None:
        self._model, self._parent, self._library = model, parent, library
        parts: dict[str, tuple[Callable[[Rng], Any], int, int, Callable[[list[Any]], Tensor]]] = {
            "sweep": (self._figures, _LINES_OF_FIGURES, 4, partial(self._lines_loss, "sweep")),
            "text": (self._text, _LINES_OF_TEXT, 2, partial(self._lines_loss, "text")),
            "recurrent": (self._hard_line, _HARD_LINES, 4, self._recurrent_loss),
            "lenet": (self._windows, 1, 2, self._windows_loss),
            "roles": (self._page, _PAGES, _USES_OF_A_PAGE, self._roles_loss),
        }
        self._parts = [
            (Stream(torch.no_grad()(draw), (seed, "rehearsal", name), uses, memory=150), size, loss)
            for name, (draw, size, uses, loss) in parts.items()
            if name in networks
        ]

    def loss(self, batch: int) -> Tensor:
        return torch.stack([loss(stream.batch(batch, size)) for stream, size, loss in self._parts]).sum()

    def own_check_loss(self, check: CheckReading, zones: Zones, labelled: Collection[str], rng: Rng) -> Tensor:
        """Returns the loss for the unlabelled fields of a user's check: for where they are, and for the text of one."""
        if not zones.members:
            return torch.tensor(0.0)
        kinds = [kind for kind in ON_A_CHECK if kind.name not in labelled]
        fields = [check.fields[kind.name] for kind in kinds if isinstance(kind, LineKind)]
        found = [field.candidates[0].candidate for field in fields if field.candidates and field.absent < 0.5]
        lines = [arc.line for arc in rng.sample(found, min(len(found), 1))]
        loss = self._roles_loss([features_of(zones)], [role for kind in kinds for role in kind.roles])
        with torch.no_grad():
            scores = [each.scores for each in recognize_by_sweep(self._parent.text, lines)]
        return loss + self._lines_loss("text", list(zip(lines, scores, strict=True))) if lines else loss

    def _figures(self, rng: Rng) -> Taught:
        line = varied_line(normalize_line(figures_field(self._library, rng).image), rng)
        return line, recognize_by_sweep(self._parent.sweep, [line])[0].scores

    def _text(self, rng: Rng) -> Taught:
        sample = training_line(self._library, rng)
        line = normalize_line(sample.image, MICR_STRETCH if sample.kind == "micr" else 1)
        return line, recognize_by_sweep(self._parent.text, [line])[0].scores

    def _hard_line(self, rng: Rng) -> tuple[HardLine, Tensor]:
        line = hard_line(self._library, rng)
        return line, self._parent.recurrent.read([line.pixels], [line.is_figures])[0]

    def _windows(self, rng: Rng) -> Taught:
        while True:
            line = normalize_line(training_field(self._library, rng).image)
            with suppress(TooComplexError):
                if len((cuts := segment(line)).candidates):
                    chosen = rng.choices(range(len(cuts.candidates)), k=_WINDOWS)
                    shown = windows(line, cuts.pieces, cuts.candidates[chosen])
                    return shown, self._parent.lenet.score(shown)

    def _page(self, rng: Rng) -> ZoneFeatures:
        return features_of(read_page(self._parent, self._library, rng).zones)

    def _lines_loss(self, network: str, taught: list[Taught]) -> Tensor:
        swept = recognize_by_sweep(getattr(self._model, network), [line for line, _ in taught])
        scores = torch.cat([each.scores for each in swept])
        return _divergence(scores, torch.cat([scores for _, scores in taught])) / len(taught)

    def _recurrent_loss(self, taught: list[tuple[HardLine, Tensor]]) -> Tensor:
        lines, scores = zip(*taught, strict=True)
        ours = self._model.recurrent.read([line.pixels for line in lines], [line.is_figures for line in lines])
        return _divergence(torch.cat(ours), torch.cat(scores)) / len(taught)

    def _windows_loss(self, taught: list[Taught]) -> Tensor:
        ((shown, scores),) = taught
        return _divergence(pad(self._model.lenet.score(shown), (0, 1)), pad(scores, (0, 1)))

    def _roles_loss(self, pages: list[ZoneFeatures], roles: Sequence[str] = ROLES) -> Tensor:
        def choices(scores: Tensor) -> Tensor:
            return pad(scores[:, list(map(ROLES.index, roles))].T, (0, 1))

        with torch.no_grad():
            taught = self._parent.roles(pages)
        pairs = zip(self._model.roles(pages), taught, strict=True)
        return torch.stack([_divergence(choices(ours), choices(theirs)) for ours, theirs in pairs]).mean()


def _divergence(scores: Tensor, taught: Tensor) -> Tensor:
    return kl_div(scores.log_softmax(1), taught.log_softmax(1), reduction="sum", log_target=True)
