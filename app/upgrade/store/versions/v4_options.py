"""Version 4 keeps each reading's options, and a run's keys for duplicates, which the ledger fills in."""

import datetime

import sqlalchemy as sa
from alembic import op

from checkreader.app.upgrade.store.columns import required

revision, down_revision = "4", "3"
_INDEXES = {
    "sequence": ["sequence"],
    "duplicate_of": ["duplicate_of"],
    "batch": ["batch_id", "number"],
    "state": ["state", "number", "batch_id"],
    "totals": ["batch_id", "state", "currency", "group", "is_money", "cents"],
    "payer": ["batch_id", "payer", "state"],
}


def upgrade() -> None:
    op.add_column("readings", sa.Column("options", sa.JSON, nullable=False, server_default="{}"))
    _fill_in_options()
    with op.batch_alter_table("readings") as table:
        for name in ("business_date", "refers_duplicates", "refers_reused_serials"):
            table.drop_column(name)
    op.rename_table("standings", "item_states")
    for name, columns in _INDEXES.items():
        op.drop_index(f"ix_standings_{name}")
        op.create_index(f"ix_item_states_{name}", "item_states", columns)
    op.drop_table("marks")
    op.create_table(
        "duplicate_keys",
        sa.Column("own", sa.Text, nullable=False, index=True),
        *required(sa.Text, "sought"),
        sa.Column(
            "number", sa.Integer, sa.ForeignKey("readings.number", ondelete="CASCADE"), nullable=False, index=True
        ),
    )


def _fill_in_options() -> None:
    """Items of version 1 have no business date, and go by the day on which their batch was started."""
    connection, changes = op.get_bind(), []
    for number, day, duplicates, serials, started in connection.exec_driver_sql(
        "SELECT number, business_date, refers_duplicates, refers_reused_serials, created_at "
        "FROM readings JOIN batches ON batches.id = batch_id"
    ):
        allowed = ["duplicate"] * (not duplicates) + ["serial_reused"] * (not serials)
        options = {"allow": allowed, "business_date": day or datetime.date.fromtimestamp(started).isoformat()}
        changes.append({"place": number, "options": options})
    readings = sa.table("readings", sa.column("number"), sa.column("options", sa.JSON))
    if changes:
        connection.execute(readings.update().where(readings.c.number == sa.bindparam("place")), changes)
