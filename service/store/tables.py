"""The tables as they are today. Each change needs a script in app/upgrade/store. Times are seconds since 1970."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()


def _part_of(name: str, whole: str) -> Column:
    return Column(name, ForeignKey(whole, ondelete="CASCADE"), nullable=False, index=True)


# What happened.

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
    Column("version", Integer, nullable=False, server_default="1"),  # of the name and the slip's figures
    Column("edited_by", Text),
    Column("closed_by", Text),
    Column("closed_at", Double),
    Column("enclosures", Integer, nullable=False, server_default="0"),
    Column("feed", Text),  # how the pairing of backs and coupons stands after the last upload
)
# One request, or one page of a run. A retry has the same id.
uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("fingerprint", Text, nullable=False),
    Column("payer_table_id", Text),
    Column("issued_id", Text),
    Column("invoices_id", Text),
)
# The tables of payers, issued checks and open invoices, by the hash of their rows.
user_tables = Table(
    "user_tables",
    metadata,
    Column("id", Text, primary_key=True),
    Column("option", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("rows", Integer, nullable=False),
    Column("standing_since", Double),  # null unless uploads without a table of their own get this one
    Column("content", Text, nullable=False),
)
pages = Table(
    "pages",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("checks", Integer, nullable=False),
    Column("image", LargeBinary, nullable=False),
)
# The expected payees and payers, against which a corrected name is checked.
name_lists = Table(
    "name_lists",
    metadata,
    Column("id", Text, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("names", JSON, nullable=False),
)
readings = Table(
    "readings",
    metadata,
    Column("number", Integer, primary_key=True),  # the order of arrival
    Column("id", Text, nullable=False, unique=True),
    _part_of("batch_id", "batches.id"),
    _part_of("upload_id", "uploads.id"),
    Column("external_id", Text, index=True),
    Column("page_id", Text),
    Column("name_list_id", Text),
    Column("return_of", Text),  # the check that a person said has come back
    Column("options", JSON, nullable=False, server_default="{}"),  # with its business date, and without the lists
    Column("sampled", Boolean, nullable=False),
    Column("record", Text, nullable=False),
)
# The pictures of a check's back and of its enclosures, in the order that its record has them.
attachments = Table(
    "attachments",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("item_id", "readings.id"),
    Column("is_back", Boolean, nullable=False),
    Column("page_id", Text),
)
events = Table(
    "events",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("item_id", "readings.id"),
    Column("version", Integer, nullable=False),
    Column("key", Text),
    Column("fingerprint", Text),  # of the request, which a retry must repeat
    Column("action", Text, nullable=False),
    Column("corrections", JSON, nullable=False),
    Column("reason", Text),
    Column("distinct_from", JSON, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", Double, nullable=False),
    Column("splits", JSON, nullable=False, server_default="[]"),
    Column("despite", JSON, nullable=False, server_default="[]"),
    Column("applied", JSON(none_as_null=True)),  # null unless a person keyed the invoices
    Index("ix_events_version", "item_id", "version", unique=True),
)
# The payer whom a reviewer chose for a check's account. It stays when the check is deleted.
payer_choices = Table(
    "payer_choices",
    metadata,
    Column("account", Text, nullable=False, index=True),
    Column("item_id", Text, nullable=False, index=True),
    Column("payer_id", Text),
    Column("payer_name", Text),
    Column("name_read", Text),
    Column("made_at", Double, nullable=False),
)
letters = Table(
    "letters",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, index=True),  # a resend has its original's
    _part_of("batch_id", "batches.id"),
    Column("is_resend", Boolean, nullable=False),
    Column("business_date", Text, nullable=False),
    Column("total", Text, nullable=False),
    Column("item_ids", JSON, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", Double, nullable=False),
)
# Its bytes. They are stored before the letter is, piece by piece, so that other writers need not wait.
letter_pieces = Table(
    "letter_pieces",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("letter_id", Text, nullable=False, index=True),
    Column("content", LargeBinary, nullable=False),
)
# These three outlast their batches. A sent check is known there by hashes alone.
sent_checks = Table(
    "sent_checks",
    metadata,
    Column("item_id", Text, primary_key=True),
    Column("letter_id", Text, nullable=False),
    Column("sent_at", Double, nullable=False),
    Column("traces", Text, nullable=False),
)
sent_keys = Table(
    "sent_keys", metadata, Column("own", Text, nullable=False, index=True), Column("item_id", Text, nullable=False)
)
audit = Table(
    "audit",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("made_by", Text, nullable=False),
    Column("made_at", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("batch_id", Text, index=True),
    Column("detail", Text, nullable=False),
)
funds = Table("funds", metadata, Column("key", Text, primary_key=True), Column("name", Text, nullable=False))
# The tables `bank` and `books` of the settings, as they were set in the browser.
office = Table("office", metadata, Column("name", Text, primary_key=True), Column("content", Text, nullable=False))
# Hashes of the pages that were taken from watched folders. They outlast their batches, as the files may.
watched = Table("watched", metadata, Column("key", Text, primary_key=True))

# What follows from it. Only ledger.py writes these. Their rows are narrow, as lists and searches read them all.

item_states = Table(
    "item_states",
    metadata,
    Column("number", ForeignKey("readings.number", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("batch_id", Text, nullable=False),
    Column("sequence", BigInteger, nullable=False, index=True),  # the order of the last changes
    Column("version", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("duplicate_of", Text, index=True),
    Column("held", Boolean, nullable=False),  # as a duplicate
    Column("distinct_from", JSON, nullable=False),
    Column("is_money", Boolean, nullable=False),
    Column("currency", Text, nullable=False),
    Column("group", Text, nullable=False),
    Column("cents", BigInteger),
    Column("payer", Text),
    Column("names", Text, nullable=False),
    Column("check_number", Text),
    Column("place", Text, nullable=False),
    Column("doubt", Double, nullable=False),
    Column("other_amounts", JSON, nullable=False),
    Column("model", Text, nullable=False),
    Column("misread", Boolean),  # null unless it measures the model
    Column("lacks_payer", Boolean, nullable=False, server_default=false()),
    Column("return_of", Text, index=True),
    Column("date", Text),
    Column("account", Text, index=True),
    Column("name_read", Text),
    Column("funds", JSON(none_as_null=True)),  # each with its cents, if it is counted
    Column("is_unapplied", Boolean, nullable=False, server_default=false()),
    Column("final", Text),  # the record, if it is not as it was read
    Index("ix_item_states_batch", "batch_id", "number"),
    Index("ix_item_states_state", "state", "number", "batch_id"),
    Index("ix_item_states_totals", "batch_id", "state", "currency", "group", "is_money", "cents"),
    Index("ix_item_states_payer", "batch_id", "payer", "state"),
)
# The hashes of an item's keys, each with that of the key under which its possible copies are.
duplicate_keys = Table(
    "duplicate_keys",
    metadata,
    Column("own", Text, nullable=False, index=True),
    Column("sought", Text, nullable=False),
    Column("number", ForeignKey("readings.number", ondelete="CASCADE"), nullable=False, index=True),
)
# What each counted check pays. A row of no cents says that its answer depends on what others pay on that account.
invoice_payments = Table(
    "invoice_payments",
    metadata,
    _part_of("number", "readings.number"),
    Column("account", Text, nullable=False, index=True),
    Column("invoice", Text, nullable=False),
    Column("cents", BigInteger, nullable=False),
)
# One row: the last numbers that a change and a cash letter were given, and the edition of the rules.
ledger = Table(
    "ledger",
    metadata,
    Column("sequence", BigInteger, nullable=False),
    Column("edition", Integer, nullable=False),
    Column("last_letter", BigInteger, nullable=False, server_default="0"),
)

# Work under way.

holds = Table(
    "holds",
    metadata,
    Column("item_id", ForeignKey("readings.id", ondelete="CASCADE"), primary_key=True),
    Column("desk", Text, nullable=False),
    Column("on_screen", Boolean, nullable=False),  # and not merely loaded ahead
    Column("until", Double, nullable=False),
)
# Files that were announced and have not come. A request that is under way has its own.
awaited = Table(
    "awaited",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("batch_id", "batches.id"),
    Column("name", Text, nullable=False, index=True),
    Column("upload_id", Text),
)
# Uploads that were acknowledged and are not read yet, and their files in pieces.
inbox = Table(
    "inbox",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("upload_id", "uploads.id"),
    Column("parameters", Text, nullable=False),
    Column("file_names", JSON, nullable=False),
    Column("taken_until", Double, nullable=False),
)
inbox_pieces = Table(
    "inbox_pieces",
    metadata,
    Column("number", Integer, primary_key=True),
    _part_of("upload_id", "uploads.id"),
    Column("file", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("proof", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)
attempts = Table(
    "attempts",
    metadata,
    Column("account", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("made_at", Double, nullable=False),
)
