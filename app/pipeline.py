"""Reading, stage by stage. No stage commits to an answer: each hands on a graph of alternatives.

picture -> lines -> page graph -> slips -> segment -> field graph -> recognize -> recognition graphs
        -> compose with the grammars -> interpretation graphs -> decode -> values -> inspect -> decide -> assess

Every network runs from here. Training takes the same path, with gradients on.
"""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor

from checkreader.app.decision.assess import assess
from checkreader.app.decision.documents import decide_document
from checkreader.app.decision.fingerprints import fingerprints
from checkreader.app.decision.remittance import adds_up, remittance_of
from checkreader.app.decision.retake import retake_of_back
from checkreader.app.decision.stubs import coupon_row, stub_rows, ticket_of
from checkreader.app.decision.verdict import Capture, decide
from checkreader.app.grammars.document_kinds import kinds_of, require_readable
from checkreader.app.grammars.field_kinds import ON_A_CHECK, TEXT, FieldKind, field_kind
from checkreader.app.grammars.text import Lexicon, lexicon_of
from checkreader.app.inputs import Item
from checkreader.app.models.model import Model
from checkreader.app.reading.decoding import decode
from checkreader.app.reading.document_zones import zones_of
from checkreader.app.reading.early_exit import ROUNDS, Round, cuts, without
from checkreader.app.reading.endorsement import ENDORSING_WORDS, endorsing_lines, is_endorsed
from checkreader.app.reading.failures import failures_as_input_errors, pixels_in
from checkreader.app.reading.inspecting import inspect_slip
from checkreader.app.reading.lost_characters import with_lost_characters
from checkreader.app.reading.networks import Networks
from checkreader.app.reading.page_graph import decode_page
from checkreader.app.reading.page_lines import Line, read_lines
from checkreader.app.reading.page_slips import slips_of
from checkreader.app.reading.page_text import arc_of, lines_on_page, text_line_of, upright, words_of
from checkreader.app.reading.picture_lines import PlacedLine, view_with_sums
from checkreader.app.reading.readings import CheckReading, rounded
from checkreader.app.reading.recognizers import RecognizerCalls, compose, recognize
from checkreader.app.reading.segmenting import segment_arc, segment_crop, segment_document
from checkreader.app.reading.spans import PageText
from checkreader.app.schema.documents import Document, own_document
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.flags import RETAKES
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Back, Failure, Record, Source, TextPage
from checkreader.segmentation.page import Page
from checkreader.segmentation.quality import quality_of

Judged = list[tuple[Record, CheckReading | None]]  # a page's records, each with the reading that it was decided from
_AS_THEY_ARE = RecognizerCalls()
_OF_A_FRONT = ("legal_amount", "micr")


@torch.no_grad()
def read_item(model: Model, item: Item, options: Options, labelled: bool = False) -> Judged:
    """Reads a page by itself, so that it gets the same records however a run is shared out.

    A `labelled` picture, as in a dataset, holds one check.
    """
    build_lexicons(options)
    with failures_as_input_errors() as failures:
        if document := options.definition:
            reading = read_document(model, document, *read_page(model, pixels_in(item))[:2])
            return [(decide_document(reading, item.source, model.name, model.calibration, options.max_error), reading)]
        checks = _slips_of(model, item, field_kind(options.field), labelled, options.unread)
        sources = (item.source.model_copy(update={"item": item.source.item + n}) for n in range(len(checks)))
        records = [
            decide(check, source, model.name, model.calibration, options, labelled, capture)
            for check, source, capture in zip(checks, sources, _captures(model, item, checks, options), strict=True)
        ]
        if isinstance(page := item.content, np.ndarray):
            outlines = [None if check.other else check.outline for check in checks]
            for record, check, fingerprint in zip(records, checks, fingerprints(page, outlines), strict=True):
                record.fingerprint = fingerprint
                _look_for_endorsement(model, item, check, record, options)
                is_wanted = check.other == "deposit_ticket" or "remittance" not in options.unread
                if is_wanted and not (labelled or options.field):
                    _read_enclosed(model, check, checks[0].lines_beside, record, options.duplex, len(checks) == 1)
        return [(assess(record, options), check) for record, check in zip(records, checks, strict=True)]
    return [(Record.failed(item.source, failures[0], model.name), None)]


def read_images(
    networks: Networks,
    images: Sequence[np.ndarray],
    kind: FieldKind | None = None,
    one_each: bool = False,
    unread: frozenset[str] = frozenset(),
) -> list[list[CheckReading]]:
    """Reads each slip in grey images or, with `kind`, crops of one field. `one_each` keeps only the likeliest check."""
    if kind:
        crops = read_fields(networks, [segment_crop(networks, image, kind) for image in images])
        return [[with_lost_characters(networks.field_legibility, crop)] for crop in crops]
    return [_read_slips(networks, image, one_each, without(ROUNDS, unread)) for image in images]


def _read_slips(networks: Networks, image: np.ndarray, only_one: bool, rounds: Sequence[Round]) -> list[CheckReading]:
    graph = decode_page(networks, image, partial(read_fields, networks, rounds=rounds[:1]))
    slips = slips_of(networks, graph, only_one)
    checks = read_fields(networks, [slip.check for slip in slips], rounds[1:])
    pairs = zip(slips, (with_lost_characters(networks.field_legibility, each) for each in checks), strict=True)
    return [inspect_slip(networks, slip.located, check) if slip.located else check for slip, check in pairs]


def read_page(networks: Networks, image: np.ndarray) -> tuple[Page, list[Line], int]:
    """Returns any page upright, its lines in reading order, and by how many quarters it was turned."""
    page, quarters = upright(networks, image)
    return page, read_lines(networks.text, page, lines_on_page(networks.detector, page)), quarters


def read_document(networks: Networks, document: Document, page: Page, lines: Sequence[Line]) -> CheckReading:
    zones = zones_of(kinds_of(document), PageText(lines))
    return read_fields(networks, [segment_document(networks, document, page, zones)])[0]


def read_likely_arcs(networks: Networks, checks: list[CheckReading]) -> list[CheckReading]:
    """Runs the first round, which is enough to choose among outlines."""
    return read_fields(networks, checks, ROUNDS[:1])


def read_fields(
    networks: Networks,
    checks: list[CheckReading],
    rounds: Sequence[Round] = ROUNDS,
    calls: RecognizerCalls = _AS_THEY_ARE,
) -> list[CheckReading]:
    """Expands the arcs of the field graphs. Each round asks more recognizers where those before it leave doubt."""
    for wanted in rounds:
        scores = recognize(networks, [request for check in checks for request in wanted(check)], calls)
        answers = compose(networks, scores)
        checks = [decode(networks.roles, check, answers) for check in checks]
    return checks


@torch.no_grad()
def read_text(model: Model, item: Item, lexicon: Lexicon | None = None) -> TextPage:
    """Reads the lines of any page, through the same networks and graphs as a check's fields."""
    with failures_as_input_errors() as failures:
        (page, found, quarters), lines = read_page(model, image := pixels_in(item)), []
        for line in found:
            (check,) = read_fields(model, [segment_arc(model, arc_of(page, line))])
            if read := text_line_of(check.fields[TEXT.name], page.polygon(line.box), lexicon):
                lines.append(read.model_copy(update={"words": words_of(read.text, page, line)}))
        (height, width), turn = image.shape, 90 * quarters
        return TextPage(source=item.source, width=width, height=height, turn=turn, lines=lines, model=model.name)
    failure = Failure(code=failures[0].code, message=failures[0].message)
    return TextPage(source=item.source, model=model.name, error=failure)


@torch.no_grad()
def score_line(model: Model, item: Item) -> Tensor:
    """Returns the scores of the characters along the crop of one line. Raises InputError."""
    ((check,),) = read_images(model, [pixels_in(item)], TEXT)
    if not (answers := [answer for arc in check.arcs() for answer in arc.answers.values() if answer]):
        raise InputError("too_large", "The line is too long or too speckled to be read.")
    return answers[0].scores.scores


@torch.no_grad()
def warm_up(model: Model, options: Options) -> None:
    """Builds the grammars and compiles the kernels, which must not count as a page's time or be done twice at once."""
    build_lexicons(options)
    sample = cv2.putText(np.full((60, 200), 255, np.uint8), "12.50", (10, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 0, 3)
    only = field_kind(options.field)
    for kind in [only] if only else [kind for kind in (*ON_A_CHECK, TEXT) if kind.recognizers]:
        ((crop,),) = read_images(model, [sample], kind)
        (crop,) = read_fields(model, [crop], [cuts])  # so plain a sample would never need them
        crop.fields[kind.name].probability("")
    if not only:
        read_images(model, [sample])


def build_lexicons(options: Options) -> None:
    """Raises UsageError for a list or a pattern that no grammar can be made of, which is no fault of any one page."""
    lexicon_of(options.payees)
    lexicon_of(options.payers)
    if options.document:
        require_readable(options.document)


def _slips_of(
    model: Model, item: Item, kind: FieldKind | None, labelled: bool, unread: frozenset[str]
) -> list[CheckReading]:
    x9, content = item.source.x9, item.content
    if x9 and x9.kind == "credit" and isinstance(content, InputError) and content.code == "no_image":
        return [CheckReading({}, other="deposit_ticket")]  # many credits never had a picture
    # An item of a cash letter is one slip, whatever else is printed around it.
    (checks,) = read_images(model, [pixels_in(item)], kind, labelled or bool(x9), unread)
    return ([check for check in checks if not check.other] or checks[:1]) if item.is_lone_front else checks


def _read_enclosed(
    model: Model, slip: CheckReading, beside: Sequence[PlacedLine], record: Record, pairs: bool, is_alone: bool
) -> None:
    """Reads the stubs beside a check, a deposit ticket, or a page that may prove to be a check's enclosure."""
    is_ticket, may_be_enclosed = slip.other == "deposit_ticket", pairs and slip.other in ("coupon", "other")
    if slip.other and not (is_ticket or may_be_enclosed):
        return
    lines = slip.lines if is_ticket and slip.lines else beside
    if not (view := view_with_sums(lines, is_ticket)):
        return

    def read_as(name: str) -> CheckReading:
        return read_document(model, own_document(name), *view)

    if is_ticket:
        record.ticket = ticket_of(read_as("deposit_ticket"))
        return
    rows = stub_rows(read_as("stub"))
    of_coupon, scan_line = coupon_row(read_as("coupon")) if any(line.has("coupon") for line in lines) else ([], None)
    if slip.other:
        record.open_rows, record.scan_line = of_coupon + rows, scan_line
    elif adds_up(paid := remittance_of(of_coupon + rows, record.amount.value), record.amount.value) or is_alone:
        record.remittance = paid


def _captures(model: Model, item: Item, checks: list[CheckReading], options: Options) -> Sequence[Capture | None]:
    if options.field or not isinstance(item.content, np.ndarray):
        return [None] * len(checks)
    back, has_company = _back_of(model, item, options), sum(not check.other for check in checks) > 1
    return [
        Capture(quality_of(item.content, check.outline), back, item.keyed_amount, item.is_lone_front, has_company)
        for check in checks
    ]


def _back_of(model: Model, item: Item, options: Options) -> Back | None:
    """Reads the back that came with an item. That of a cash letter fills its picture, and is read only if asked."""
    if (image := item.back) is None:
        return None
    source = Source(path=item.source.path, item=item.source.item)
    if item.source.x9:
        text = _endorsement_on(model, image, None, options) if options.endorsement else None
        return Back(source=source, endorsed=is_endorsed(model, image), text=text)
    ((slip,),) = read_images(model, [image], one_each=True)
    is_a_front = not slip.other and any(slip.fields[name].confidence > 0.5 for name in _OF_A_FRONT if slip.fields)
    retake = retake_of_back(quality_of(image, slip.outline), is_a_front)
    text = None if is_a_front else _endorsement_on(model, image, slip.outline, options)
    return Back(
        source=source,
        polygon=None if slip.outline is None else rounded(slip.outline),
        endorsed=not is_a_front and is_endorsed(model, image, slip.outline),
        text=text,
        retake=retake,
        retake_messages=[RETAKES[code] for code in retake],
    )


def _look_for_endorsement(model: Model, item: Item, check: CheckReading, record: Record, options: Options) -> None:
    """Looks on a slip that may prove to be a check's back."""
    may_be_back = check.other == "back" or (check.other == "other" and check.fields)  # it has a check's shape
    if may_be_back and item.back is None and not item.source.x9:
        record.endorsed = is_endorsed(model, pixels_in(item), check.outline)
        record.endorsement = (
            _endorsement_on(model, pixels_in(item), check.outline, options) if record.endorsed else None
        )


def _endorsement_on(model: Model, image: np.ndarray, outline: np.ndarray | None, options: Options) -> str | None:
    words = lexicon_of((*ENDORSING_WORDS, *(options.endorsement or "").split()))
    arcs = endorsing_lines(model, image, outline)
    read = read_fields(model, [segment_arc(model, arc) for arc in arcs])
    pairs = zip(read, arcs, strict=True)
    lines = (text_line_of(each.fields[TEXT.name], arc.rows[0].box.corners, words) for each, arc in pairs)
    return " ".join(line.text for line in lines if line) or None
