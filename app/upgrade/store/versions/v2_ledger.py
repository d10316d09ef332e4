"""Version 2 parts what happened from what follows from it. The ledger fills in the latter when the store opens."""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

from checkreader.app.upgrade.store.columns import key, optional, owner, required

revision, down_revision = "2", "1"


def upgrade() -> None:
    op.add_column("batches", sa.Column("version", sa.Integer, nullable=False, server_default="1"))
    for column in (*optional(sa.Text, "edited_by", "closed_by"), *optional(sa.Double, "closed_at")):
        op.add_column("batches", column)
    op.execute("ALTER TABLE pages RENAME COLUMN jpeg TO image")
    op.create_table("name_lists", key(), owner("batch_id", "batches"), *required(sa.JSON, "names"))
    _move_items()
    _move_changes()
    for table in ("marks", "changes", "items"):
        op.drop_table(table)
    _create_derived_tables()
    _create_working_tables()


def _move_items() -> None:
    op.create_table(
        "readings",
        key("number", sa.Integer),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        owner("batch_id", "batches"),
        owner("upload_id", "uploads"),
        sa.Column("external_id", sa.Text, index=True),
        *optional(sa.Text, "page_id", "name_list_id", "business_date"),
        *required(sa.Boolean, "sampled", "refers_duplicates", "refers_reused_serials"),
        *required(sa.Text, "record"),
    )
    # A duplicate that was not referred was allowed.
    op.execute(
        "INSERT INTO readings "
        "(id, batch_id, upload_id, page_id, sampled, refers_reused_serials, refers_duplicates, record) "
        "SELECT id, batch_id, upload_id, page_id, sampled, 1 = 0, "
        'duplicate_of IS NULL OR record LIKE \'%"reasons"_[%"duplicate"%],"messages"%\', record '
        "FROM items ORDER BY number"
    )


def _move_changes() -> None:
    events = op.create_table(
        "events",
        key("number", sa.Integer),
        owner("item_id", "readings"),
        *required(sa.Integer, "version"),
        *optional(sa.Text, "key", "fingerprint", "reason"),
        *required(sa.Text, "action", "made_by"),
        *required(sa.JSON, "corrections", "distinct_from"),
        *required(sa.Double, "made_at"),
    )
    op.create_index("ix_events_version", "events", ["item_id", "version"], unique=True)
    # Version 1 counted whatever was confirmed, beside any twin that was not waiting as a duplicate. That must last.
    twins = defaultdict(list)
    for item_id, twin_id in op.get_bind().exec_driver_sql(
        "SELECT DISTINCT mine.id, twin.id FROM items mine JOIN marks a ON a.item_id = mine.id "
        "JOIN marks b ON b.mark = a.mark JOIN items twin ON twin.id = b.item_id "
        "WHERE mine.version > 1 AND twin.id != mine.id AND (twin.number < mine.number OR twin.duplicate_of IS NULL)"
    ):
        twins[item_id].append(twin_id)
    query = sa.text("SELECT item_id, action, made_by, made_at, corrections FROM changes ORDER BY number")
    versions: dict[str, int] = defaultdict(int)
    rows = []
    for change in op.get_bind().execute(query.columns(corrections=sa.JSON)).mappings():
        versions[item_id := change["item_id"]] += 1
        distinct_from = twins[item_id] if change["action"] == "confirmed" else []
        rows.append({**change, "version": versions[item_id], "distinct_from": distinct_from})
    op.bulk_insert(events, rows)


def _create_derived_tables() -> None:
    reading = sa.ForeignKey("readings.number", ondelete="CASCADE")
    op.create_table(
        "standings",
        sa.Column("number", sa.Integer, reading, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("sequence", sa.BigInteger, nullable=False, index=True),
        sa.Column("duplicate_of", sa.Text, index=True),
        *required(sa.Text, "batch_id", "state", "currency", "group", "names", "place", "model"),
        *required(sa.Integer, "version"),
        *required(sa.Boolean, "held", "is_money"),
        *required(sa.Double, "doubt"),
        *optional(sa.BigInteger, "cents"),
        *optional(sa.Boolean, "misread"),
        *optional(sa.Text, "payer", "check_number"),
        *required(sa.JSON, "distinct_from", "other_amounts"),
        *optional(sa.Text, "final"),
    )
    op.create_index("ix_standings_batch", "standings", ["batch_id", "number"])
    op.create_index("ix_standings_state", "standings", ["state", "number", "batch_id"])
    op.create_index("ix_standings_totals", "standings", ["batch_id", "state", "currency", "group", "is_money", "cents"])
    op.create_index("ix_standings_payer", "standings", ["batch_id", "payer", "state"])
    op.create_table("marks", sa.Column("mark", sa.Text, nullable=False, index=True), owner("item_id", "readings"))
    ledger = op.create_table("ledger", *required(sa.BigInteger, "sequence"), *required(sa.Integer, "edition"))
    op.bulk_insert(ledger, [{"sequence": 0, "edition": 0}])


def _create_working_tables() -> None:
    op.create_table(
        "holds",
        sa.Column("item_id", sa.Text, sa.ForeignKey("readings.id", ondelete="CASCADE"), primary_key=True),
        *required(sa.Text, "desk"),
        *required(sa.Boolean, "on_screen"),
        *required(sa.Double, "until"),
    )
    op.create_table(
        "inbox",
        key("number", sa.Integer),
        owner("upload_id", "uploads"),
        *required(sa.Double, "taken_until"),
        *required(sa.JSON, "file_names"),
        *required(sa.Text, "parameters"),
    )
    op.create_table(
        "inbox_pieces",
        key("number", sa.Integer),
        owner("upload_id", "uploads"),
        *required(sa.Integer, "file"),
        *required(sa.LargeBinary, "content"),
    )
    op.create_table("attempts", *required(sa.Text, "account", "address"), *required(sa.Double, "made_at"))
