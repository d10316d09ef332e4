"""Older versions of a run's journal. The first had a hash for its options, and took a TIFF's thumbnails for pages."""

import hashlib
import json
import os
import sqlite3
from contextlib import suppress
from functools import cache
from pathlib import Path

from checkreader.app.batch.origin import Origin, not_resumable
from checkreader.app.inputs.scans import File, format_of
from checkreader.app.inputs.tiff import Tiff
from checkreader.app.upgrade.model import FIRST_SHIPPED_MODEL

# The defaults that went into the hash.
_MAX_ERROR = 0.01
_REFERRING = (
    "amount_mismatch", "keyed_mismatch", "not_a_check", "too_complex", "unsigned", "unexpected_payee", "duplicate",
)  # fmt: skip


def upgrade_from_1(database: sqlite3.Connection, origin: Origin, max_error: float) -> None:
    """Brings it to version 2 in one transaction. Raises UsageError unless the run began as `origin` says."""
    run = database.execute
    model, stored_hash = run("SELECT model, options FROM run").fetchone()
    began = origin.model_copy(update={"model": model, "model_is_shipped": model == FIRST_SHIPPED_MODEL})
    origin.check_resumes(began, max_error)
    if stored_hash != _hash_of(origin, _MAX_ERROR if began.model_is_shipped else max_error):
        raise not_resumable("other options")
    numbers_in = cache(lambda path, stamp: todays_numbers(Path(os.fsdecode(path)), stamp))
    with database:
        run("UPDATE run SET options = ?", (began.model_dump_json(),))
        for row, path, stamp, old in run("SELECT rowid, path, stamp, page FROM pages").fetchall():
            if (new := numbers_in(path, stamp).get(old, old)) is None:
                run("DELETE FROM pages WHERE rowid = ?", (row,))
            elif new != old:
                records = json.loads(*run("SELECT records FROM pages WHERE rowid = ?", (row,)).fetchone())
                for record in records:
                    record["source"]["page"] = new
                run("UPDATE pages SET page = ?, records = ? WHERE rowid = ?", (new, json.dumps(records), row))
        run("PRAGMA user_version = 2")


def upgrade_from_2(database: sqlite3.Connection, sent: list[bytes]) -> None:
    """Version 2 did not note which checks were in a cash letter. If it wrote one, all that it had read may be."""
    with database:
        database.execute("BEGIN")
        database.execute("CREATE TABLE sent (key BLOB)")
        database.executemany("INSERT INTO sent VALUES (?)", ((key,) for key in sent))
        database.execute("PRAGMA user_version = 3")


def _hash_of(origin: Origin, max_error: float) -> str:
    options = origin.options
    referring = sorted({*_REFERRING, *options.refer_on} - set(options.allow))
    lists = [sorted(names) or None for names in (options.payees, options.payers)]
    said = [options.field, options.known_country, str(options.business_date), options.max_error or max_error]
    return (
        hashlib.sha256(repr([*said, sorted(options.require), referring, *lists]).encode()).hexdigest()
        + " queued" * origin.queue
    )


class _Directories(Tiff):
    def page_numbers(self) -> dict[int, int | None]:
        pages, numbers = iter(enumerate(self._pages, 1)), dict[int, int | None]()
        following = next(pages, None)
        for number, directory in enumerate(self._directories(), 1):
            # A damaged directory is None, and counts as a page.
            is_page = following is not None and (following[1] and following[1].offset) == (
                directory and directory.offset
            )
            numbers[number] = following[0] if following and is_page else None
            following = next(pages, None) if is_page else following
        return numbers


def todays_numbers(path: Path, stamp: str) -> dict[int, int | None]:
    """Returns each number that has changed, with None for a thumbnail. A file of another size is another file."""
    with suppress(Exception), File(path, None).open() as file:  # decoders raise almost any type on damaged data
        if format_of(file) == "TIFF" and stamp.split()[0] == str(path.stat().st_size):
            return {old: new for old, new in _Directories(file).page_numbers().items() if old != new}
    return {}
