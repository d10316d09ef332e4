"""The reader: load it once, and give it anything."""

import datetime
import os
import warnings
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path

from checkreader import gtn
from checkreader.app.batch.collator import Collator
from checkreader.app.grammars.patterns import pattern_grammar
from checkreader.app.grammars.text import lexicon_of
from checkreader.app.inputs import Item, Readable, items
from checkreader.app.inputs.folders import stamp_of
from checkreader.app.inputs.lone_front import lone_front, only_page, parse_keyed_amount
from checkreader.app.inputs.settings import SettingsGiven, load_settings, options_of
from checkreader.app.inputs.table_files import entries_of
from checkreader.app.matching.tables import Tables
from checkreader.app.models.inference_model import for_inference
from checkreader.app.models.model import load_model
from checkreader.app.pipeline import read_item, read_text, score_line
from checkreader.app.reading.crops import graph_of, reading_by
from checkreader.app.schema.defaults import MODEL_VARIABLE, SHIPPED_MODEL, Device
from checkreader.app.schema.errors import InputError, UsageError
from checkreader.app.schema.options import USAGES
from checkreader.app.schema.records import Record, TextPage, TextReading

Place = str | os.PathLike[str]


class Reader:
    """Reads checks with the model at `model`, or else the one that CHECKREADER_MODEL names, or the package's.

    `settings` is a TOML file or a mapping, with defaults for `model`, `device` and the options of `read`.
    """

    def __init__(self, model: Place | None = None, device: Device = "auto", *, settings: SettingsGiven = None) -> None:
        self._settings = load_settings(settings)
        defaults = self._settings.defaults("read")
        path = Path(model or os.environ.get(MODEL_VARIABLE) or defaults.get("model") or SHIPPED_MODEL)
        self._model = for_inference(load_model(path, defaults.get("device", device) if device == "auto" else device))
        if self._model.warning:
            warnings.warn(self._model.warning, stacklevel=2)

    def read(
        self,
        source: Readable,
        *,
        field: str | None = None,
        country: str | None = None,
        max_error: float | None = None,
        only: Iterable[str] | None = None,
        require: Iterable[str] | None = None,
        refer_on: Iterable[str] | None = None,
        allow: Iterable[str] | None = None,
        business_date: datetime.date | str | None = None,
        payees: Iterable[str] | Path | None = None,
        payers: Iterable[str] | Path | None = None,
        duplex: bool | None = None,
        endorsement: str | None = None,
        document: Place | None = None,
        back: Readable | None = None,
        keyed_amount: str | Decimal | None = None,
        payer_table: Place | None = None,
        issued: Place | None = None,
        invoices: Place | None = None,
    ) -> list[Record]:
        """Returns a record per check in a file, a folder, a file's bytes, a Pillow image or a grey or RGB array.

        The arguments mean what the command's options do, and None leaves one to the settings or its default.
        `back` and `keyed_amount` go with the picture of one front. Unreadable input gives a failed record.
        """
        arguments, defaults = locals(), self._settings.defaults("read")
        options = options_of(self._settings.reading() | {n: v for n in USAGES if (v := arguments[n]) is not None})
        files = [arguments[name] or defaults.get(name) for name in Tables._fields]
        tables = _tables_in(*((Path(file), stamp_of(Path(file))) if file else None for file in files))
        if warning := self._model.calibration.warning_for(options):
            warnings.warn(warning, stacklevel=2)
        fronts: Iterable[Item] = items(source, duplex=options.duplex)
        if back is not None or keyed_amount is not None:
            behind = None if back is None else only_page(list(islice(items(back), 2)), "back")
            fronts = [lone_front(only_page(list(islice(fronts, 2)), "front"), behind, parse_keyed_amount(keyed_amount))]
        pages = (read_item(self._model, item, options) for item in fronts)
        return list(Collator(options, tables).collate([each for each, _ in page] for page in pages))

    def read_line(
        self, crop: Readable, *, pattern: str | None = None, words: Iterable[str] | Path | None = None
    ) -> TextReading:
        """Returns what the crop of one line says, as a match of a regular expression or as one of the words."""
        if pattern is not None and words is not None:
            raise UsageError("Give a pattern or words, not both.")
        if pattern is not None:
            return reading_by(pattern_grammar(pattern), score_line(self._model, _item_of(crop)))
        ((record, _),) = read_item(
            self._model, _item_of(crop), options_of({"field": "text", "payees": entries_of(words, "lexicon")})
        )
        text = dict(record.fields.text or ())
        return TextReading() if text.get("listed") is False else TextReading.model_validate(text)

    def recognition_graph(self, crop: Readable) -> gtn.Graph:
        """Returns an acceptor of what the crop of one line may say. Its labels are Unicode code points."""
        return graph_of(score_line(self._model, _item_of(crop)))

    def ocr(self, source: Readable, *, lexicon: Iterable[str] | Path | None = None) -> list[TextPage]:
        """Returns the lines of text on each page. `lexicon` has words to expect."""
        words = lexicon_of(entries_of(lexicon, "lexicon"))
        return [read_text(self._model, item, words) for item in items(source)]


def _item_of(crop: Readable) -> Item:
    if (item := next(items(crop), None)) is None:
        raise InputError("not_found", "There is no picture in the folder.")
    if isinstance(item.content, InputError):
        raise item.content
    return item


@lru_cache(2)
def _tables_in(*files: tuple[Path, str] | None) -> Tables:
    """Each file comes with its stamp, so that it is read again only when it has changed."""
    payer_table, issued, invoices = (file[0] if file else None for file in files)
    return Tables.read(payer_table, issued, invoices, lambda text: warnings.warn(text, stacklevel=2))
