"""Version 6 keeps the bank, the books, the funds, the pages of watched folders and payments, and more to search by."""

import sqlalchemy as sa
from alembic import op

from checkreader.app.upgrade.store.columns import key, optional, required

revision, down_revision = "6", "5"


def upgrade() -> None:
    for column in (*optional(sa.Text, "date", "name_read"), *optional(sa.JSON, "funds")):
        op.add_column("item_states", column)
    op.add_column("item_states", sa.Column("account", sa.Text, index=True))
    op.create_table("funds", key("key"), *required(sa.Text, "name"))
    op.create_table("office", key("name"), *required(sa.Text, "content"))
    op.create_table("watched", key("key"))
    op.add_column("uploads", sa.Column("invoices_id", sa.Text))
    op.add_column("events", sa.Column("applied", sa.JSON))
    op.add_column("item_states", sa.Column("is_unapplied", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "invoice_payments",
        sa.Column(
            "number", sa.Integer, sa.ForeignKey("readings.number", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("account", sa.Text, nullable=False, index=True),
        *required(sa.Text, "invoice"),
        *required(sa.BigInteger, "cents"),
    )
