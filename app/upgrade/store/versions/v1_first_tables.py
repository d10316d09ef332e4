"""Version 1."""

import sqlalchemy as sa
from alembic import op

from checkreader.app.upgrade.store.columns import key, owner, required

revision, down_revision = "1", None


def upgrade() -> None:
    op.create_table(
        "batches",
        key(),
        *required(sa.Text, "name", "created_by"),
        *required(sa.Double, "created_at", "changed_at"),
        sa.Column("expected_total", sa.Text),
        sa.Column("expected_count", sa.Integer),
        *required(sa.Integer, "backs"),
    )
    op.create_table("uploads", key(), owner("batch_id", "batches"), *required(sa.Text, "fingerprint"))
    op.create_table(
        "pages",
        key(),
        owner("batch_id", "batches"),
        *required(sa.Integer, "width", "height", "checks"),
        *required(sa.LargeBinary, "jpeg"),
    )
    op.create_table(
        "items",
        key("number", sa.Integer),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        owner("batch_id", "batches"),
        owner("upload_id", "uploads"),
        *(sa.Column(name, sa.Text) for name in ("page_id", "duplicate_of", "reviewed_by", "desk")),
        sa.Column("reviewed_at", sa.Double),
        *required(sa.Boolean, "sampled", "misread"),
        *required(sa.Integer, "version"),
        *required(sa.Double, "held_until"),
        *required(sa.JSON, "corrections"),
        *required(sa.Text, "model", "status", "state", "record"),
    )
    op.create_table(
        "changes",
        key("number", sa.Integer),
        owner("item_id", "items"),
        *required(sa.Text, "action", "made_by"),
        *required(sa.JSON, "corrections"),
        *required(sa.Double, "made_at"),
    )
    op.create_table("marks", *required(sa.Text, "mark"), owner("item_id", "items"), *required(sa.Boolean, "corrected"))
    op.create_table(
        "sign_ins", key("token_hash"), *required(sa.Text, "name", "proof"), *required(sa.Double, "expires_at")
    )
    op.create_index("ix_batches_created_at", "batches", ["created_at"])
    op.create_index("ix_items_state", "items", ["state", "number"])
    op.create_index("ix_items_desk", "items", ["desk"])
    op.create_index("ix_marks_mark", "marks", ["mark"])
