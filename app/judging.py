"""From decoded pages to their records."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np
import torch

from checkreader.app.decision.fingerprints import fingerprints
from checkreader.app.decision.limits import printed_limit
from checkreader.app.decision.pairing import set_back
from checkreader.app.decision.verdict import decide
from checkreader.app.grammars.field_kinds import ON_A_CHECK, TEXT
from checkreader.app.inputs import Item
from checkreader.app.models.model import Model
from checkreader.app.options import Options
from checkreader.app.pipeline import read_images
from checkreader.app.reading.coupons import is_coupon
from checkreader.app.reading.endorsement import is_endorsed
from checkreader.app.reading.readings import CheckReading
from checkreader.app.schema.countries import money_text
from checkreader.app.schema.errors import InputError, internal_error
from checkreader.app.schema.records import Back, Record, Source
from checkreader.app.system.ordered_map import ordered_map

Judged = list[tuple[Record, CheckReading | None]]  # a page's records, each with the reading that it was decided from


def judge_items(model: Model, stream: Iterable[Item], options: Options, threads: int = 1) -> Iterator[Judged]:
    """In the order of the items, as they are ready."""
    if threads > 1:
        warm_up(model, options)
    yield from ordered_map(lambda item: judge_item(model, item, options), stream, threads)


@torch.no_grad()
def warm_up(model: Model, options: Options) -> None:
    """Builds the grammars and compiles the kernels, which must not count as a page's time or be done twice at once."""
    sample = cv2.putText(np.full((60, 200), 255, np.uint8), "12.50", (10, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 0, 3)
    for kind in [options.kind] if options.kind else [kind for kind in (*ON_A_CHECK, TEXT) if kind.recognizers]:
        ((crop,),) = read_images(model, [sample], kind)
        crop.fields[kind.name].probability("")
    if not options.kind:
        read_images(model, [sample])


@torch.no_grad()
def judge_item(model: Model, item: Item, options: Options) -> Judged:
    """A page is read by itself, so that it gets the same records however a run is shared out."""
    try:
        if isinstance(item.content, InputError):
            return _without_image(item, item.content, model, options)
        (checks,) = read_images(model, [item.content], options.kind, options.one_check_an_image)
        return _decided(checks, item, model, options)
    except (MemoryError, torch.OutOfMemoryError):
        cause = InputError("out_of_memory", "There is too little free memory to read it.")
    except torch.AcceleratorError:
        raise  # the GPU is lost to this process, so a new one has to take over
    except Exception as error:
        cause = internal_error(error)
    return [(Record.failed(item.source, cause, model.name), None)]


def _decided(checks: list[CheckReading], item: Item, model: Model, options: Options) -> Judged:
    if item.source.x9:  # an item is one slip, whatever else is printed around it
        checks = [min(checks, key=lambda check: check.other is not None)]
    elif isinstance(page := item.content, np.ndarray) and not (options.kind or options.one_check_an_image):
        checks = [replace(check, other="coupon") if is_coupon(model, page, check) else check for check in checks]
    sources = (item.source.model_copy(update={"item": item.source.item + number}) for number in range(len(checks)))
    records = [
        decide(check, source, model.name, model.calibration, options)
        for check, source in zip(checks, sources, strict=True)
    ]
    if isinstance(item.content, np.ndarray):
        outlines = [None if check.other else check.outline for check in checks]
        for record, fingerprint in zip(records, fingerprints(item.content, outlines), strict=True):
            record.fingerprint = fingerprint
        for record, check in zip(records, checks, strict=True):
            _judge_back(record, check, item, model, options)
            if not check.other and (limit := printed_limit(check.wording)):  # to hold a keyed amount against
                record.amount_limit = money_text(limit)
    return list(zip(records, checks, strict=True))


def _judge_back(record: Record, check: CheckReading, item: Item, model: Model, options: Options) -> None:
    """Looks for an endorsement on a cash letter's back, and on a slip that may prove to be a check's back."""
    may_be_back = check.other == "back" or (check.other == "other" and check.fields)  # it has a check's shape
    if item.back is not None:
        source = Source(path=item.source.path, item=item.source.item)
        referring = options.referring if not check.other else ()
        set_back(record, Back(source=source, endorsed=is_endorsed(model, item.back)), referring)
    elif may_be_back and isinstance(item.content, np.ndarray) and not item.source.x9:
        record.endorsed = is_endorsed(model, item.content, check.outline)


def _without_image(item: Item, error: InputError, model: Model, options: Options) -> Judged:
    if error.code == "no_image" and item.source.x9 and item.source.x9.kind == "credit":  # many credits never had one
        return _decided([CheckReading({}, other="deposit_ticket")], item, model, options)
    return [(Record.failed(item.source, error, model.name), None)]
