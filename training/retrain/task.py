"""The batches of retraining, and their loss."""

import copy
import math
from collections.abc import Collection
from enum import IntEnum
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor, nn

from checkreader.app.grammars.field_kinds import ON_A_CHECK, FieldKind, LineKind
from checkreader.app.models.model import Model
from checkreader.app.pipeline import read_likely_arcs
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.page_graph import likeliest_check
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.recognizers import RecognizerCalls
from checkreader.app.reading.segmenting import segment_crop, segment_zones, zones_on
from checkreader.segmentation.cuts import TooComplexError
from checkreader.training import ranks
from checkreader.training.augment import varied_line, varied_page
from checkreader.training.data.examples import MONEY
from checkreader.training.global_loss import GradedCheck, graded
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.retrain.document_pages import DocumentPages
from checkreader.training.retrain.rehearsal import Rehearsal
from checkreader.training.retrain.split import Split
from checkreader.training.selective_backward import score_windows_sparingly, sweep_sparingly
from checkreader.training.synth.rng import Rng
from checkreader.training.targets import field_labels

_CHECKS_PER_BATCH, _CROPS_PER_BATCH = 4, 24
_WEIGHT_OF_REHEARSAL = 0.4
# On a new form the labelled amount may be on an arc that reading would pass over.
_LEAST_ARC = 1e-7
# One amount field may firmly misread a new hand, so what it contradicts still teaches a little.
_WEIGHT_WHEN_CONTRADICTED = 0.1


class Verdict(IntEnum):
    LEARNED = 0
    UNEXPLAINED = 1
    CONTRADICTED = 2
    UNREADABLE = 3
    HELD_OUT_COPY = 4


class Learner(nn.Module):
    """A copy of the parent, and how often each example got each verdict, so that a checkpoint holds both."""

    verdicts: Tensor

    def __init__(self, parent: Model, split: Split, library: Library, seed: int) -> None:
        super().__init__()
        self.model = copy.deepcopy(parent)
        self.register_buffer("verdicts", torch.zeros(len(split.dataset), len(Verdict), dtype=torch.int16))
        self._split, self._seed, self._kind = split, seed, split.dataset.kind
        parts, self._pages = _parts_that_learn(self._kind), None
        if document := split.dataset.document:
            parts, self._pages = ("text", "documents"), DocumentPages(parent, document)
            self.model.documents.add_fields(list(map(document.key_of, document.fields)))
        for name, part in self.model.named_children():
            part.requires_grad_(name in parts)
        self._rehearsal = Rehearsal(self.model, parent, parts, library, seed)
        self._batch_size = min(_CROPS_PER_BATCH if self._kind else _CHECKS_PER_BATCH, len(split.learned))
        self._batches_per_step = max(2, ranks.count())
        self._order = lru_cache(2)(lambda number: np.random.default_rng([abs(seed), number]).permutation(split.learned))

    def task(self) -> Task:
        return Task(self, self._loss, frozen_statistics=True, batches_per_step=self._batches_per_step)

    def steps_for(self, passes: float) -> int:
        return math.ceil(passes * len(self._split.learned) / (self._batch_size * self._batches_per_step))

    def _loss(self, batch: int) -> Tensor:
        rng, checks, labels = Rng(self._seed, "retrain", batch), {}, list[dict[str, str]]()
        rehearsed, hopeless = self._rehearsal.loss(batch), set[FieldArc]()
        for number, image in self._images(batch):
            if self._pages:
                values = self._split.dataset[number].values
                page, own, unlike = self._pages.segmented(self.model, number, image, values, _LEAST_ARC)
                checks[len(labels), number], hopeless = page, hopeless | unlike
                labels.append(own)
                continue
            own = field_labels(self._split.dataset[number])
            try:
                checks[len(labels), number], loss = self._segmented(image, own, rng)
            except TooComplexError:
                self.verdicts[number, Verdict.UNEXPLAINED] += 1
            else:
                labels.append({name: own[name] for name in self._fields_to_teach(own, rng)})
                rehearsed = rehearsed + loss / self._batch_size
        calls = RecognizerCalls(sweep_sparingly, score_windows_sparingly, lambda line: varied_line(line, rng))
        grades = graded(self.model, list(checks.values()), labels, calls, hopeless)
        weights = [self._judge(number, check) for (_, number), check in zip(checks, grades, strict=True)]
        losses = (weight * check.loss() for weight, check in zip(weights, grades, strict=True) if weight)
        return sum((loss / self._batch_size for loss in losses), _WEIGHT_OF_REHEARSAL * rehearsed)

    def _images(self, batch: int) -> list[tuple[int, np.ndarray]]:
        images = []
        for position in range(batch * self._batch_size, (batch + 1) * self._batch_size):
            passes, place = divmod(position, len(self._split.learned))
            number = int(self._order(passes)[place])
            example = self._split.dataset[number]
            if not isinstance(image := example.item().content, np.ndarray):
                self.verdicts[number, Verdict.UNREADABLE] += 1
            elif self._split.is_held_out(example, image):
                self.verdicts[number, Verdict.HELD_OUT_COPY] += 1
            else:
                images.append((number, image))
        return images

    def _segmented(self, image: np.ndarray, labelled: Collection[str], rng: Rng) -> tuple[CheckReading, Tensor]:
        """Returns an image's field graph, and the loss of rehearsing what has no label on it."""
        if self._kind:
            return segment_crop(self.model, image, self._kind), torch.tensor(0.0)
        with torch.no_grad():
            located = likeliest_check(self.model, varied_page(image, rng), partial(read_likely_arcs, self.model))
            zones = zones_on(self.model, located)
        check = segment_zones(self.model, located.page, zones, _LEAST_ARC)
        return check, self._rehearsal.own_check_loss(check, zones, labelled, rng)

    def _fields_to_teach(self, labelled: Collection[str], rng: Rng) -> list[str]:
        """A check teaches its amount and one other field."""
        if self._kind:
            return [self._kind.name]
        names = [kind.name for kind in ON_A_CHECK if kind.name in labelled]
        others = [name for name in names if name not in MONEY]
        return [name for name in names if name in MONEY] + rng.sample(others, min(len(others), 1))

    def _judge(self, number: int, check: GradedCheck) -> float:
        """Notes the verdict on an image's amount, or else on its one other label, and returns the image's weight."""
        evidence = [name for name in check.labels if name in MONEY and not self._pages] or list(check.labels)
        rivals = list(map(check.rival, evidence))
        verdict, weight = Verdict.LEARNED, 1.0
        if len(rivals) > 1 and rivals[0] and len(set(rivals)) == 1:
            verdict, weight = Verdict.CONTRADICTED, 0
        elif evidence and not any(map(check.best, evidence)):
            verdict = Verdict.UNEXPLAINED
        elif any(rivals) and all(check.rival(name) or not check.best(name) for name in evidence):
            verdict, weight = Verdict.CONTRADICTED, _WEIGHT_WHEN_CONTRADICTED
        self.verdicts[number, verdict] += 1
        return weight


def _parts_that_learn(kind: FieldKind | None) -> tuple[str, ...]:
    if isinstance(kind, LineKind):
        return ("text", "recurrent", "pooling")
    return ("sweep", "recurrent", "lenet", "grammars", "pooling", *(() if kind else ("text", "roles")))
