"""The reader: load it once, and give it anything."""

import datetime
import os
import warnings
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from checkreader import gtn
from checkreader.app import crops
from checkreader.app.batch.collator import Collator
from checkreader.app.choices import MODEL_VARIABLE, SHIPPED_MODEL, Device
from checkreader.app.grammars.text import lexicon_of
from checkreader.app.inputs import Readable, items
from checkreader.app.inputs.folders import stamp_of
from checkreader.app.inputs.settings import SettingsGiven, load_settings
from checkreader.app.judging import judge_items
from checkreader.app.matching.tables import Tables
from checkreader.app.models.inference_model import for_inference
from checkreader.app.models.model import Model, load_model
from checkreader.app.options import Options
from checkreader.app.reading.page_text import read_pages
from checkreader.app.schema.options import ReadOptions
from checkreader.app.schema.records import Record, TextPage, TextReading

Place = str | os.PathLike[str]


class Reader:
    """Reads checks with the model at `model`, or else the one that CHECKREADER_MODEL names, or the package's.

    `settings` is a TOML file or a mapping, with defaults for `model`, `device` and the options of `read`.
    """

    def __init__(self, model: Place | None = None, device: Device = "auto", *, settings: SettingsGiven = None) -> None:
        self._defaults = defaults = load_settings(settings).defaults("read")
        path = Path(model or os.environ.get(MODEL_VARIABLE) or defaults.get("model") or SHIPPED_MODEL)
        self._model = for_inference(load_model(path, defaults.get("device", device) if device == "auto" else device))
        if self._model.warning:
            warnings.warn(self._model.warning, stacklevel=2)

    def read(
        self,
        source: Readable,
        *,
        field: str | None = None,
        country: str | None = "auto",
        max_error: float | None = None,
        require: Iterable[str] = (),
        refer_on: Iterable[str] = (),
        allow: Iterable[str] = (),
        business_date: datetime.date | str | None = None,
        payees: Iterable[str] | Path | None = None,
        payers: Iterable[str] | Path | None = None,
        duplex: bool = False,
        payer_table: Place | None = None,
        issued: Place | None = None,
    ) -> list[Record]:
        """Returns a record per check in a file, a folder, a file's bytes, a Pillow image or a grey or RGB array.

        The arguments mean what the command's options do. Unreadable input gives a failed record.
        """
        asked: dict[str, Any] = {
            "field": field, "country": None if country == "auto" else country, "max_error": max_error,
            "require": require, "refer_on": refer_on, "allow": allow, "business_date": business_date, "payees": payees,
            "payers": payers,
        }  # fmt: skip
        given = ReadOptions.with_defaults(asked, self._defaults)
        options, duplex = Options.of(given), duplex or bool(self._defaults.get("duplex"))
        files = (payer_table or self._defaults.get("payer_table"), issued or self._defaults.get("issued"))
        tables = _tables_in(*((Path(file), stamp_of(Path(file))) if file else None for file in files))
        if warning := rate_warning(self._model, options):
            warnings.warn(warning, stacklevel=2)
        pages = judge_items(self._model, items(source, duplex=duplex), options)
        return list(Collator(options.referring, duplex, tables).collate([each for each, _ in page] for page in pages))

    def read_line(
        self, crop: Readable, *, pattern: str | None = None, words: Iterable[str] | Path | None = None
    ) -> TextReading:
        """Returns what the crop of one line says, as a match of a regular expression or as one of the words."""
        return crops.read_line(self._model, crop, pattern, words)

    def recognition_graph(self, crop: Readable) -> gtn.Graph:
        """Returns an acceptor of what the crop of one line may say. Its labels are Unicode code points."""
        return crops.recognition_graph(self._model, crop)

    def ocr(self, source: Readable, *, lexicon: Iterable[str] | Path | None = None) -> list[TextPage]:
        """Returns the lines of text on each page. `lexicon` has words to expect."""
        return list(read_pages(self._model, items(source), lexicon_of(lexicon)))


def rate_warning(model: Model, options: Options) -> str | None:
    if options.max_error is None:
        return None
    return model.calibration.warning(options.max_error, options.kind.name if options.kind else "amount")


@lru_cache(2)
def _tables_in(payer_table: tuple[Path, str] | None, issued: tuple[Path, str] | None) -> Tables:
    """Each file comes with its stamp, so that it is read again only when it has changed."""
    return Tables.read(
        payer_table and payer_table[0], issued and issued[0], lambda text: warnings.warn(text, stacklevel=2)
    )
