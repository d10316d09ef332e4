"""A user's options as the stages take them: with grammars in place of names, and with what only measuring sets."""

import datetime
from dataclasses import dataclass

from checkreader.app.choices import REFERRING_FLAGS
from checkreader.app.grammars.field_kinds import FieldKind, field_kind
from checkreader.app.grammars.text import Lexicon, lexicon_of
from checkreader.app.schema.options import ReadOptions


@dataclass(frozen=True)
class Options:
    kind: FieldKind | None = None
    country: str | None = None
    max_error: float | None = None
    required: tuple[str, ...] = ()
    referring: frozenset[str] = frozenset(REFERRING_FLAGS)
    business_date: datetime.date | None = None
    payees: Lexicon | None = None
    payers: Lexicon | None = None
    # Checks that have been through a bank carry their amount in the MICR line. Measuring must not profit from that.
    encoded_amount_counts: bool = True
    one_check_an_image: bool = False  # as in a dataset

    @classmethod
    def of(cls, given: ReadOptions) -> "Options":
        """Builds the grammars of the lists, and raises UsageError for one that is too long or has no usable entry."""
        return cls(
            field_kind(given.field),
            None if given.country == "auto" else given.country,
            given.max_error,
            tuple(given.require),
            given.referring(),
            datetime.date.fromisoformat(given.business_date) if given.business_date else None,
            lexicon_of(given.payees or None),
            lexicon_of(given.payers or None),
        )
