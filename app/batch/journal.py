"""The journal beside a result file: each page's records, stored before the run goes on. Results are rebuilt from it."""

import hashlib
import os
import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from checkreader.app.batch.origin import Origin
from checkreader.app.inputs.folders import stamp_of
from checkreader.app.inputs.scans import File, Scan
from checkreader.app.output.snapshot import Snapshot
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.records import Record, Source
from checkreader.app.upgrade.journal import upgrade_from_1, upgrade_from_2

FORMAT_VERSION = 3
_NEW = f"""
BEGIN;
DROP TABLE IF EXISTS run;
DROP TABLE IF EXISTS pages;
DROP TABLE IF EXISTS sent;
CREATE TABLE run (id TEXT, model TEXT, options TEXT, results TEXT);
CREATE TABLE pages (path BLOB, page INTEGER, item INTEGER, stamp TEXT, digest TEXT, error TEXT, records BLOB);
CREATE TABLE sent (key BLOB);
PRAGMA user_version = {FORMAT_VERSION};
"""
# These may go well the next time although the file is the same.
_PASSING_ERRORS = ("worker_died", "timed_out", "unreadable_file", "missing_extra", "internal_error", "out_of_memory")
_RECORDS = TypeAdapter(list[Record])


@dataclass(frozen=True)
class ReadPage:
    scan: Scan
    digest: str
    records: list[Record]
    snapshot: Snapshot | None = None

    @property
    def identity(self) -> bytes:
        """A key that is the same whenever this page is read again, unless it failed in another way."""
        error = self.records[0].error
        return _key(*_place(self.scan), self.digest, error and error.code)

    @property
    def keys(self) -> set[bytes]:
        """Those by which `Earlier` knows it. A page that failed has no pixels to be known by."""
        states = [self.scan.file.stamp, *[self.digest] * (not self.records[0].error)]
        return {_key(*_place(self.scan), state) for state in states}


@dataclass(frozen=True)
class Earlier:
    """The pages that earlier runs read. A file that has changed is decoded again, and only its new pages are read."""

    keys: Container[bytes] = frozenset()

    def has_scan(self, scan: Scan) -> bool:
        return bool(self.keys) and _key(*_place(scan), scan.file.stamp) in self.keys

    def has_file(self, file: File) -> bool:
        return self.has_scan(Scan(file, Source()))

    def has_page(self, scan: Scan, digest: str) -> bool:
        return bool(self.keys) and _key(*_place(scan), digest) in self.keys


def _place(scan: Scan) -> tuple[bytes, int, int]:
    assert isinstance(scan.file.content, Path)
    return os.fsencode(os.path.realpath(scan.file.content)), scan.source.page, scan.source.item


def sent_key(record: Record) -> bytes:
    return _key(str(record.source), record.fingerprint and record.fingerprint.pixels, record.amount.value)


def _key(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.version: int = database.execute("PRAGMA user_version").fetchone()[0]  # 0 if it is blank

    def begin(self, run_id: str, origin: Origin) -> None:
        self._database.executescript(_NEW)
        with self._database:
            self._database.execute(
                "INSERT INTO run VALUES (?, ?, ?, '')", (run_id, origin.model, origin.model_dump_json())
            )

    def resume(self, origin: Origin, max_error: float, is_letter: bool) -> set[bytes]:
        """Returns the keys of what was read, less the failures that are worth another try."""
        if self.version > FORMAT_VERSION:
            raise UsageError(f"The run's journal has format {self.version}, which needs a newer checkreader.")
        if self.version == 1:
            upgrade_from_1(self._database, origin, max_error)
        (began,) = self._database.execute("SELECT options FROM run").fetchone()
        origin.check_resumes(Origin.model_validate_json(began), max_error)
        if self.version < FORMAT_VERSION:
            written = self.pages() if is_letter and self.results else ()
            upgrade_from_2(self._database, [sent_key(record) for page in written for record in page])
            self.version = FORMAT_VERSION
        failures = self._database.execute("SELECT rowid, path, stamp, error FROM pages WHERE error IS NOT NULL")
        with self._database:
            for number, path, stamp, error in failures.fetchall():
                now = stamp_of(Path(os.fsdecode(path)))
                if now and (now != stamp or error in _PASSING_ERRORS):
                    self._database.execute("DELETE FROM pages WHERE rowid = ?", (number,))
        rows = self._database.execute("SELECT path, page, item, stamp, digest FROM pages")
        return {_key(*row[:3], state) for row in rows for state in row[3:]}

    def pages(self) -> Iterator[list[Record]]:
        for (records,) in self._database.execute("SELECT records FROM pages ORDER BY rowid"):
            yield _RECORDS.validate_json(records)

    def add(self, page: ReadPage) -> None:
        """Adds a page, which is stored at the next commit."""
        error = page.records[0].error
        row = *_place(page.scan), page.scan.file.stamp, page.digest, error and error.code
        self._database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, _RECORDS.dump_json(page.records))
        )

    def commit(self, results: str) -> None:
        """Stores the pages with the result file's state, by which a later run can tell that someone has edited it."""
        with self._database:
            self._database.execute("UPDATE run SET results = ?", (results,))

    def sent(self) -> set[bytes]:
        """Returns the keys of the checks that are in a cash letter."""
        return {key for (key,) in self._database.execute("SELECT key FROM sent")}

    def note_sent(self, records: Iterable[Record]) -> None:
        with self._database:
            self._database.executemany("INSERT INTO sent VALUES (?)", ((sent_key(each),) for each in records))

    @property
    def run_id(self) -> str:
        return self._database.execute("SELECT id FROM run").fetchone()[0]

    @property
    def model(self) -> str:
        """The name of the model that the run began with."""
        return self._database.execute("SELECT model FROM run").fetchone()[0]

    @property
    def results(self) -> str:
        return self._database.execute("SELECT results FROM run").fetchone()[0]


@contextmanager
def opened_journal(results: Path) -> Iterator[Journal]:
    """Yields the journal locked, so that two runs cannot write one result file."""
    path = results.with_name(f".{results.name}.journal")
    with suppress(OSError):  # SQLite names what keeps it from opening, and a network drive may have no modes
        path.touch(0o600)
        path.chmod(0o600)  # it holds account numbers, and SQLite gives its log the same mode
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            # Locked like this, the write-ahead log needs no shared memory, and so works on network drives.
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; END;")
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UsageError(f"Another run is writing {results}.") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise UsageError(f"The journal {path} is damaged. Delete it, and read the scans anew.") from error
        if error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN:
            raise UsageError(f"No file can be made in {results.parent}. Is the folder there, and writable?") from error
        raise OSError(f"{error} ({path})") from error
