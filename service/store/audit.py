"""Who did what to batches, tables and the model. The trail outlasts them."""

import time
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, insert, select, update

from checkreader.app.inputs.typed import printable
from checkreader.service.store.tables import audit

Action = Literal[
    "closed", "reopened", "deleted", "retired", "gave_up_files", "wrote_letter", "resent_letter", "wrote_books",
    "set_table", "removed_table", "forgot_choices", "reloaded_model", "added_payer", "matched_again",
    "changed_settings",
]  # fmt: skip


class Act(BaseModel):
    made_by: str
    made_at: datetime
    action: Action
    batch_id: str | None
    detail: str = Field(description="Such as the batch's name, the letter's id or the file's format")


def note(connection: Connection, who: str, action: Action, detail: str, batch_id: str | None = None) -> None:
    act = {"made_by": who, "made_at": time.time(), "action": action, "batch_id": batch_id, "detail": printable(detail)}
    connection.execute(insert(audit), act)


def forget_names(connection: Connection, batch_id: str) -> None:
    """A batch's name and its files' may name a payer, so they must not outlast retention."""
    named = audit.c.action.in_(["closed", "reopened", "gave_up_files"])
    connection.execute(update(audit).where(audit.c.batch_id == batch_id, named).values(detail=""))


def newest_acts(connection: Connection, batch_id: str | None, offset: int, limit: int) -> list[Act]:
    query = select(audit).where(*[audit.c.batch_id == batch_id] * bool(batch_id)).order_by(audit.c.number.desc())
    return [Act(**row._asdict()) for row in connection.execute(query.offset(offset).limit(limit))]


def written_before(connection: Connection, batch_id: str, style: str) -> str:
    """Returns a sentence if the batch has been written in this format for the books."""
    query = select(audit).where(audit.c.batch_id == batch_id, audit.c.action == "wrote_books", audit.c.detail == style)
    last = connection.execute(query.order_by(audit.c.number.desc()).limit(1)).first()
    return (
        f"Written before, on {datetime.fromtimestamp(last.made_at):%Y-%m-%d at %H:%M} by {last.made_by}."
        if last
        else ""
    )
