"""Version 1."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "1", None


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _owner(name: str, table: str) -> sa.Column:
    return sa.Column(name, sa.Text, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)


def _key(name: str = "id", kind: type[sa.types.TypeEngine] = sa.Text) -> sa.Column:
    return sa.Column(name, kind, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "batches",
        _key(),
        *_required(sa.Text, "name", "created_by"),
        *_required(sa.Double, "created_at", "changed_at"),
        sa.Column("expected_total", sa.Text),
        sa.Column("expected_count", sa.Integer),
        *_required(sa.Integer, "backs"),
    )
    op.create_table("uploads", _key(), _owner("batch_id", "batches"), *_required(sa.Text, "fingerprint"))
    op.create_table(
        "pages",
        _key(),
        _owner("batch_id", "batches"),
        *_required(sa.Integer, "width", "height", "checks"),
        *_required(sa.LargeBinary, "jpeg"),
    )
    op.create_table(
        "items",
        _key("number", sa.Integer),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        _owner("batch_id", "batches"),
        _owner("upload_id", "uploads"),
        *(sa.Column(name, sa.Text) for name in ("page_id", "duplicate_of", "reviewed_by", "desk")),
        sa.Column("reviewed_at", sa.Double),
        *_required(sa.Boolean, "sampled", "misread"),
        *_required(sa.Integer, "version"),
        *_required(sa.Double, "held_until"),
        *_required(sa.JSON, "corrections"),
        *_required(sa.Text, "model", "status", "state", "record"),
    )
    op.create_table(
        "changes",
        _key("number", sa.Integer),
        _owner("item_id", "items"),
        *_required(sa.Text, "action", "made_by"),
        *_required(sa.JSON, "corrections"),
        *_required(sa.Double, "made_at"),
    )
    op.create_table(
        "marks", *_required(sa.Text, "mark"), _owner("item_id", "items"), *_required(sa.Boolean, "corrected")
    )
    op.create_table(
        "sign_ins", _key("token_hash"), *_required(sa.Text, "name", "proof"), *_required(sa.Double, "expires_at")
    )
    op.create_index("ix_batches_created_at", "batches", ["created_at"])
    op.create_index("ix_items_state", "items", ["state", "number"])
    op.create_index("ix_items_desk", "items", ["desk"])
    op.create_index("ix_marks_mark", "marks", ["mark"])
