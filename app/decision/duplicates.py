"""Checks that were scanned twice, and serials that were used twice."""

from collections.abc import Collection, Iterator

from checkreader.app.decision.identity import Identity
from checkreader.app.decision.reasons import raise_flag
from checkreader.app.schema.records import Record, Source

# Thousands of checks may be for one amount. Only those that lack both line and number are sought among them.
_MOST_UNDER_A_KEY = 50

Place = tuple[str | None, int, int]


class Duplicates:
    def __init__(self, referring: Collection[str]) -> None:
        self._refer, self._refer_reused = "duplicate" in referring, "serial_reused" in referring
        self._seen: dict[int, list[tuple[Identity, Place]]] = {}  # by a key's hash, which takes less memory

    def check(self, record: Record) -> Record:
        """Flags the record if an earlier one was of the same check, or had its serial."""
        identity, source = Identity.of(record), record.source
        first = next((place for other, place in self._candidates(identity) if identity.is_same_check(other)), None)
        if record.duplicate_of or record.serial_used_in:
            pass  # the review store knows of a still earlier one
        elif first:
            flag_duplicate(record, _source_at(first), self._refer)
        elif used := [place for other, place in self._candidates(identity) if identity.reuses_serial_of(other)]:
            flag_reused_serial(record, _source_at(used[0]), self._refer_reused)
        seen = identity, first or (source.path, source.page, source.item)
        for key in identity.search_keys():
            (others := self._seen.setdefault(hash(key), [])).append(seen)
            del others[:-_MOST_UNDER_A_KEY]
        return record

    def _candidates(self, identity: Identity) -> Iterator[tuple[Identity, Place]]:
        return (seen for key in identity.search_keys() for seen in self._seen.get(hash(key), ()))


def flag_duplicate(record: Record, first: Source, refer: bool) -> None:
    record.duplicate_of = _source_at((first.path, first.page, first.item))
    raise_flag(record, "duplicate", refer)


def flag_reused_serial(record: Record, first: Source, refer: bool) -> None:
    record.serial_used_in = _source_at((first.path, first.page, first.item))
    raise_flag(record, "serial_reused", refer)


def duplicate_keys(record: Record) -> list[str]:
    """Returns keys for a store that cannot compare checks: two records that share one are of the same check.

    Stores keep them, so their form must not change.
    """
    identity = Identity.of(record)
    kind, amount, dates = identity.kind, identity.amount, identity.dates.values or ("",)
    keys = [f"{kind} pixels {identity.picture.pixels}"] if identity.picture else []
    numbers = identity.numbers.values if identity.numbers.is_sure else ()
    if amount:
        # Where the line has no serial, all checks of the account share it.
        endings = [f" {number}" for number in numbers if not identity.is_numbered] or [""]
        keys += [
            f"{kind} {line} {amount} {date}{end}" for line in identity.lines.values for date in dates for end in endings
        ]
    if amount and identity.payer and not identity.lines.is_sure:
        keys += [f"{kind} {identity.payer} {amount} {date} {number}" for date in dates for number in numbers]
    return keys


def _source_at(place: Place) -> Source:
    return Source(path=place[0], page=place[1], item=place[2])
