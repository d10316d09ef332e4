"""Version 5 keeps cash letters, the checks that were sent, returns, waivers, awaited files and the audit trail."""

import sqlalchemy as sa
from alembic import op

from checkreader.app.upgrade.store.columns import key, optional, owner, required

revision, down_revision = "5", "4"


def upgrade() -> None:
    op.add_column("readings", sa.Column("return_of", sa.Text))
    op.add_column("item_states", sa.Column("return_of", sa.Text, index=True))
    op.add_column("events", sa.Column("despite", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("ledger", sa.Column("last_letter", sa.BigInteger, nullable=False, server_default="0"))
    op.create_table(
        "letters",
        key("number", sa.Integer),
        _indexed("id"),
        owner("batch_id", "batches"),
        *required(sa.Boolean, "is_resend"),
        *required(sa.Text, "business_date", "total", "made_by"),
        *required(sa.JSON, "item_ids"),
        *required(sa.Double, "made_at"),
    )
    op.create_table(
        "letter_pieces",
        key("number", sa.Integer),
        owner("batch_id", "batches"),
        _indexed("letter_id"),
        *required(sa.LargeBinary, "content"),
    )
    op.create_table(
        "sent_checks", key("item_id"), *required(sa.Text, "letter_id", "traces"), *required(sa.Double, "sent_at")
    )
    op.create_table("sent_keys", _indexed("own"), *required(sa.Text, "item_id"))
    op.create_table(
        "audit",
        key("number", sa.Integer),
        sa.Column("batch_id", sa.Text, index=True),
        *required(sa.Text, "made_by", "action", "detail"),
        *required(sa.Double, "made_at"),
    )
    op.create_table(
        "awaited",
        key("number", sa.Integer),
        owner("batch_id", "batches"),
        _indexed("name"),
        *optional(sa.Text, "upload_id"),
    )


def _indexed(name: str) -> sa.Column:
    return sa.Column(name, sa.Text, nullable=False, index=True)
