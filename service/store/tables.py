"""The tables as they are today. Each change needs a script in migrations/versions. Times are seconds since 1970."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()


def _part_of(name: str, whole: str) -> Column:
    return Column(name, ForeignKey(whole, ondelete="CASCADE"), nullable=False, index=True)


batches = Table(
    "batches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("created_by", Text, nullable=False),
    Column("created_at", Double, nullable=False, index=True),
    Column("changed_at", Double, nullable=False),
    Column("expected_total", Text),
    Column("expected_count", Integer),
    Column("backs", Integer, nullable=False),
)
# One request, or one page of a run. A retry has the same id.
uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("fingerprint", Text, nullable=False),
)
pages = Table(
    "pages",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("checks", Integer, nullable=False),
    Column("jpeg", LargeBinary, nullable=False),
)
items = Table(
    "items",
    metadata,
    Column("number", Integer, primary_key=True),  # the order of arrival
    Column("id", Text, nullable=False, unique=True),
    _part_of("batch_id", "batches.id"),
    _part_of("upload_id", "uploads.id"),
    Column("page_id", Text),
    Column("model", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("sampled", Boolean, nullable=False),
    Column("duplicate_of", Text),
    Column("state", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("corrections", JSON, nullable=False),
    Column("misread", Boolean, nullable=False),
    Column("reviewed_by", Text),
    Column("reviewed_at", Double),
    Column("desk", Text, index=True),  # the browser tab that has it open
    Column("held_until", Double, nullable=False),
    Column("record", Text, nullable=False),  # as it was read; it never changes
    Index("ix_items_state", "state", "number"),
)
changes = Table(
    "changes",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("item_id", "items.id"),
    Column("action", Text, nullable=False),
    Column("corrections", JSON, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", Double, nullable=False),
)
# Two items that share a mark are the same check.
marks = Table(
    "marks",
    metadata,
    Column("mark", Text, nullable=False, index=True),
    _part_of("item_id", "items.id"),
    Column("corrected", Boolean, nullable=False),
)
sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("proof", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)
