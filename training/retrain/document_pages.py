"""The field graphs of a dataset's documents. Finding a page's zones costs far more than learning from them."""

import numpy as np
import torch
from rapidfuzz.fuzz import token_sort_ratio
from rapidfuzz.utils import default_process

from checkreader.app.grammars.document_kinds import DocumentKind, kinds_of
from checkreader.app.models.inference_model import inference_copy
from checkreader.app.models.model import Model
from checkreader.app.pipeline import read_page
from checkreader.app.reading.document_zones import FieldZones, zones_of
from checkreader.app.reading.field_arcs import FieldArc
from checkreader.app.reading.readings import CheckReading
from checkreader.app.reading.segmenting import segment_document
from checkreader.app.reading.spans import PageText
from checkreader.app.schema.documents import Document
from checkreader.segmentation.box import Box
from checkreader.segmentation.page import Page
from checkreader.training.targets import labels_by_row

_MOST_KEPT = 3000  # pages, of some 100 kB each
_LEAST_LIKENESS = 60  # per cent


class DocumentPages:
    """The zones are those of the parent, so that they depend on nothing but the page."""

    def __init__(self, parent: Model, document: Document) -> None:
        self._reader, self._document = inference_copy(parent), document
        self._kept: dict[int, tuple[np.ndarray, Box, list[FieldZones]]] = {}

    def segmented(
        self, model: Model, number: int, image: np.ndarray, values: dict[str, str], least: float
    ) -> tuple[CheckReading, dict[str, str], set[FieldArc]]:
        """Returns the field graph of the example with this number, its labels, and the arcs that are unlike those."""
        to_image, box, fields = self._kept.get(number) or self._zones(image)
        if len(self._kept) < _MOST_KEPT:
            self._kept[number] = to_image, box, fields
        reading = segment_document(model, self._document, Page(image, to_image, box), fields, least)
        said = {(each.kind.field, zone.box): zone.value for each in fields for zone in each.zones}
        quick = {
            arc.candidate: said[kind.field, arc.candidate.rows[0].box]
            for arc in reading.arcs()
            if isinstance(kind := arc.candidate.kind, DocumentKind)
        }
        by_field = {name: [quick[arc.candidate] for arc in field.candidates] for name, field in reading.fields.items()}
        labels = labels_by_row(reading, values, by_field)
        return (
            reading,
            labels,
            {arc for arc, value in quick.items() if not _resembles(value, labels.get(arc.kind.name))},
        )

    def _zones(self, image: np.ndarray) -> tuple[np.ndarray, Box, list[FieldZones]]:
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            page, lines, _ = read_page(self._reader, image)
            fields = zones_of(kinds_of(self._document), PageText(lines))
        light = [each._replace(zones=[zone._replace(scores=None) for zone in each.zones]) for each in fields]
        return page.to_image, page.box, light


def _resembles(value: str, label: str | None) -> bool:
    """A date's parts may be in any order."""
    return bool(label) and token_sort_ratio(value, label or "", processor=default_process) >= _LEAST_LIKENESS
