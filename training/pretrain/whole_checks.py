"""Global training on whole checks: the role network and the grammars' weights learn from values alone."""

from torch import Tensor, nn

from checkreader.app.reading.networks import Networks
from checkreader.app.reading.readings import EMPTY
from checkreader.app.reading.recognizers import RecognizerCalls
from checkreader.app.reading.segmenting import segment_zones
from checkreader.training.global_loss import graded
from checkreader.training.loop import Task
from checkreader.training.material.library import Library
from checkreader.training.pretrain.roles import ReadPage, boxes_loss, in_any_view, read_page, taught_page, varied_zones
from checkreader.training.stream import Stream
from checkreader.training.synth.rng import Rng

_BATCH = 12
_FIELDS_WITH_VALUES = ("courtesy_amount", "legal_amount", "date", "check_number")
# Names and signatures have no grammar to tell them apart, so their boxes go on teaching.
_WEIGHT_OF_BOXES = 0.3


def field_graph_weights(networks: Networks) -> nn.Module:
    return nn.ModuleDict({"roles": networks.roles, "grammars": networks.grammars})


def crf_task(networks: Networks, library: Library, seed: int) -> Task:
    stream = Stream(lambda rng: read_page(networks, library, rng), (seed, "whole checks"), uses=3, memory=400)

    def loss(step: int) -> Tensor:
        rng, pages = Rng(seed, "whole checks step", step), stream.batch(step, _BATCH)
        zones = [varied_zones(page, rng) if rng.chance(0.5) else page.zones for page in pages]
        checks = [segment_zones(networks, page.page, own) for page, own in zip(pages, zones, strict=True)]
        grades = graded(networks, checks, list(map(_labels, pages)), rng, RecognizerCalls())
        by_boxes = boxes_loss(networks.roles, [in_any_view(taught_page(page, rng, False), rng) for page in pages])
        return sum((each.loss(all_written=True) / _BATCH for each in grades), _WEIGHT_OF_BOXES * by_boxes)

    networks.requires_grad_(False)
    return Task(field_graph_weights(networks).requires_grad_(True), loss, frozen_statistics=True)


def _labels(page: ReadPage) -> dict[str, str]:
    """A check's number may stand in its MICR line alone."""
    return {name: page.labels[name] if name in page.rows else EMPTY for name in _FIELDS_WITH_VALUES}
