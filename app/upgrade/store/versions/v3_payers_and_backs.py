"""Version 3 keeps the users' tables, the payers that reviewers chose, splits among funds, backs and coupons."""

import sqlalchemy as sa
from alembic import op

from checkreader.app.upgrade.store.columns import key, optional, owner, required

revision, down_revision = "3", "2"


def upgrade() -> None:
    op.add_column("batches", sa.Column("enclosures", sa.Integer, nullable=False, server_default="0"))
    op.add_column("batches", sa.Column("feed", sa.Text))
    for column in optional(sa.Text, "payer_table_id", "issued_id"):
        op.add_column("uploads", column)
    op.add_column("events", sa.Column("splits", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("standings", sa.Column("lacks_payer", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "attachments",
        key("number", sa.Integer),
        owner("item_id", "readings"),
        *required(sa.Boolean, "is_back"),
        *optional(sa.Text, "page_id"),
    )
    op.create_table(
        "user_tables",
        key(),
        *required(sa.Text, "option", "name"),
        *required(sa.Integer, "rows"),
        *optional(sa.Double, "standing_since"),
        *required(sa.Text, "content"),
    )
    op.create_table(
        "payer_choices",
        sa.Column("account", sa.Text, nullable=False, index=True),
        sa.Column("item_id", sa.Text, nullable=False, index=True),
        *optional(sa.Text, "payer_id", "payer_name", "name_read"),
        *required(sa.Double, "made_at"),
    )
