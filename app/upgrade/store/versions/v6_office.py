"""Version 6 keeps the bank, the books, the funds and the pages of watched folders, and more to search by."""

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
