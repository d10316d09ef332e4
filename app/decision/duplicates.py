"""The one rule for checks that were scanned twice and serials that were used twice."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from checkreader.app.decision.identity import Identity
from checkreader.app.schema.records import Record, Source

# Under one key, as that of an account whose checks have no serial, only the nearest in order of arrival are compared.
MOST_UNDER_A_KEY = 50

Relation = Literal["twin", "same_serial"]


class EarlierCopies(NamedTuple):
    """Where the item is that a check repeats, or else the one whose serial it has."""

    original: Source | None = None
    same_serial: Source | None = None

    @classmethod
    def among(cls, earlier: Iterable[tuple[Relation | None, Source]]) -> "EarlierCopies":
        """Takes the earlier items, the oldest first."""
        first: dict[Relation | None, Source] = {}
        for relation, source in earlier:
            first.setdefault(relation, Source(path=source.path, page=source.page, item=source.item))
        return cls(first["twin"]) if "twin" in first else cls(None, first.get("same_serial"))


class Traces(NamedTuple):
    """What a check is known by: as it was read too, since a second scan may be misread as the first was."""

    final: Identity
    as_read: Identity

    @classmethod
    def of(cls, final: Record, as_read: Record | None = None) -> "Traces":
        identity = Identity.of(final)
        return cls(identity, Identity.of(as_read) if as_read else identity)

    @property
    def identities(self) -> tuple[Identity, ...]:
        return (self.final,) if self.final == self.as_read else self

    def relation_to(self, other: "Traces") -> Relation | None:
        if any(mine.is_same_check(theirs) for mine in self.identities for theirs in other.identities):
            return "twin"
        return "same_serial" if self.final.reuses_serial_of(other.final) else None

    def hashed(self) -> "Traces":
        return Traces(self.final.hashed(), self.as_read.hashed())

    def duplicate_keys(self) -> set[tuple[str, str]]:
        return {pair for identity in self.identities for pair in identity.duplicate_keys()}


class EarlierChecks:
    """The checks of a run so far. The review store has the same keys in a table."""

    def __init__(self) -> None:
        self._count = 0
        self._seen: dict[int, list[tuple[int, Traces, tuple[str | None, int, int]]]] = {}  # a key's hash is smaller

    def add(self, record: Record) -> EarlierCopies:
        """Remembers a check, and returns what it repeats."""
        traces, source, self._count = Traces.of(record), record.source, self._count + 1
        keys = traces.duplicate_keys()
        near = {seen[0]: seen[1:] for _, sought in keys for seen in self._seen.get(hash(sought), ())}
        entry = self._count, traces, (source.path, source.page, source.item)
        for own in {own for own, _ in keys}:
            (others := self._seen.setdefault(hash(own), [])).append(entry)
            del others[:-MOST_UNDER_A_KEY]
        return EarlierCopies.among(
            (relation, Source(path=path, page=page, item=item))
            for _, (other, (path, page, item)) in sorted(near.items())
            if (relation := traces.relation_to(other))
        )
