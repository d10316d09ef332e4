"""Where a run's records go, in order: through the collator, into the totals, and out."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from uuid import uuid4

from checkreader.app.batch.collator import Collator
from checkreader.app.batch.export import record_writer, write_records_as_deposit
from checkreader.app.batch.journal import Earlier, Journal, ReadPage, opened_journal
from checkreader.app.batch.letters import write_unsent
from checkreader.app.batch.origin import Origin
from checkreader.app.batch.workers.job import ModelInfo
from checkreader.app.inputs.settings import Settings
from checkreader.app.matching.tables import NO_TABLES, Tables
from checkreader.app.output.columns import Columns
from checkreader.app.output.deposit import bank_of
from checkreader.app.output.pictures import ImageFolder
from checkreader.app.output.totals import Totals
from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.app.schema.formats import FORMATS
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import Record

Write = Callable[[Record], object]


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None for stdout
    style: str
    overwrite: bool = False
    resume: bool = False
    queue: bool = False
    tables: Tables = NO_TABLES
    columns: Columns = field(default_factory=Columns)
    images: Path | None = None
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if (self.resume or FORMATS[self.style].needs_file) and not self.is_file:
            raise UsageError(f"{'--resume' if self.resume else self.style} needs a result file: pass -o FILE.")
        if self.resume and self.overwrite:
            raise UsageError("Pass --resume to go on, or --overwrite to start anew, but not both.")
        if self.path and self.path.is_file() and not (self.overwrite or self.resume):
            raise UsageError(f"{self.path} exists. Pass --resume to add to it, or --overwrite to replace it.")
        if FORMATS[self.style].needs_bank:
            bank_of(self.settings)
            if self.queue:
                raise UsageError("The review store has to know what was sent. Queue the checks, and then use export.")

    @property
    def is_file(self) -> bool:
        return self.path is not None and (self.path.is_file() or not self.path.exists())


class Results:
    def __init__(self, to: Destination, options: Options, totals: Totals, write: Write) -> None:
        self._to, self._totals, self._write = to, totals, write
        # The store asks the tables and looks for duplicates itself, since it knows more. But it answers for
        # a check before the stub that follows has come.
        tables = Tables(invoices=to.tables.invoices if options.duplex else None) if to.queue else to.tables
        self._collator = Collator(options, tables, totals, finds_copies=not to.queue)
        self.journal: Journal | None = None
        self.keys: set[bytes] = set()  # of the pages in the journal
        self.run_id = uuid4().hex  # a resumed run keeps its own

    @cached_property
    def earlier(self) -> Earlier:
        """What the runs before this one have read."""
        return Earlier(frozenset(self.keys))

    def add(self, page: ReadPage) -> None:
        if self.journal:
            self.journal.add(page)  # as it was read, since it is collated anew each time
            self.keys |= page.keys
        self.put([page.records])

    def put(self, pages: Iterable[list[Record]]) -> None:
        self._write_all(record for page in pages for record in self._collator.add(page))

    def close(self) -> None:
        self._write_all(self._collator.close())

    def _write_all(self, records: Iterable[Record]) -> None:
        for record in records:
            self._totals.add(record)
            self._write(record)
        if self.journal and self._to.path:
            self.journal.commit(_state_of(self._to.path))


@contextmanager
def opened_results(
    to: Destination,
    model: ModelInfo,
    options: Options,
    totals: Totals,
    show: Callable[[str], object],
    warn: Callable[[str], object],
) -> Iterator[Results]:
    """Yields the results, with those of earlier runs in them. `show` takes the text that is meant for stdout."""
    with ExitStack() as stack:
        journal, keys = None, set[bytes]()
        if to.path and to.is_file:
            journal = stack.enter_context(opened_journal(to.path))
            keys = _begin_or_resume(journal, to.path, to, model, options, warn)
            stack.callback(_note_state, journal, to.path)
        results = Results(to, options, totals, stack.enter_context(_writer(to, options, totals, journal, show, warn)))
        if journal:
            results.journal, results.keys, results.run_id = journal, keys, journal.run_id
        results.put(journal.pages() if journal else [])
        try:
            yield results
        except (KeyboardInterrupt, CheckReaderError):  # the checks that wait for a back are results too
            results.close()
            raise
        results.close()


def _writer(
    to: Destination,
    options: Options,
    totals: Totals,
    journal: Journal | None,
    show: Callable[[str], object],
    warn: Callable[[str], object],
) -> AbstractContextManager[Write]:
    if to.path and journal and FORMATS[to.style].kind == "deposit":
        write = (
            partial(write_unsent, journal=journal, warn=warn)
            if FORMATS[to.style].needs_bank
            else write_records_as_deposit
        )
        return _at_the_end(partial(write, to.path, to.style, settings=to.settings, day=options.business_date))
    images = ImageFolder(to.images, to.path.parent if to.path else Path()) if to.images else None
    return record_writer(to.path or show, to.style, to.columns, images, totals)


@contextmanager
def _at_the_end(write: Callable[[list[Record]], None]) -> Iterator[Write]:
    """Nothing is written unless the run ends well."""
    records: list[Record] = []
    yield records.append
    write(records)


def _begin_or_resume(
    journal: Journal, path: Path, to: Destination, model: ModelInfo, options: Options, warn: Callable[[str], object]
) -> set[bytes]:
    origin = Origin(model=model.name, model_is_shipped=model.is_shipped, options=options, queue=to.queue)
    has_rows = path.is_file() and path.stat().st_size > 0
    if not (to.resume and journal.version):
        if to.resume and has_rows:
            raise UsageError(f"{path} has no journal beside it, so it cannot be resumed. Choose a new output.")
        journal.begin(uuid4().hex, origin)
        return set()
    keys = journal.resume(origin, model.calibration.max_error, is_letter := FORMATS[to.style].needs_bank)
    if journal.model != model.name:
        warn(f"The run began with the model {journal.model} and goes on with {model.name}. Each record names its own.")
    if has_rows and not is_letter and journal.results != _state_of(path):
        names = (path.with_stem(f"{path.stem}.before-resume-{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        warn(f"{path} is not as the last run left it, so it is kept as {kept.name} and written anew.")
    return keys


def _note_state(journal: Journal, path: Path) -> None:
    with suppress(Exception):  # on a full disk, the first error is the one to report
        journal.commit(_state_of(path))


def _state_of(path: Path) -> str:
    return f"{(facts := path.stat()).st_size} {facts.st_mtime_ns}" if path.exists() else ""
