"""Holding a batch against tables that were loaded after its checks were read."""

from sqlalchemy import Connection, select, update

from checkreader.app.schema.errors import UsageError
from checkreader.service.store.audit import note
from checkreader.service.store.batches import touch_open_batch
from checkreader.service.store.deposits import IS_UNSENT
from checkreader.service.store.items import items_where
from checkreader.service.store.ledger import amend
from checkreader.service.store.payers import history_of
from checkreader.service.store.tables import item_states, readings, uploads
from checkreader.service.store.user_tables import LEFT_OFF, standing_ids, tables_of


def match_again(connection: Connection, batch_id: str, who: str) -> None:
    """Gives the batch's uploads the standing tables. What a person chose stands, and so does a check that was sent."""
    touch_open_batch(connection, batch_id)
    if not (standing := standing_ids(connection)):
        raise UsageError("There is no table to match with. Load one in Setup first.")
    for option, table_id in standing.items():
        column = uploads.c[f"{option}_id"]
        its = uploads.c.batch_id == batch_id, column.is_distinct_from(LEFT_OFF)
        connection.execute(update(uploads).where(*its).values({column: table_id}))
    for item in items_where(connection, item_states.c.batch_id == batch_id, IS_UNSENT):
        upload_id = connection.execute(select(readings.c.upload_id).where(readings.c.id == item.id)).scalar_one()
        amend(connection, item.id, tables=tables_of(connection, upload_id), history=history_of(connection, item.record))
    note(connection, who, "matched_again", ", ".join(standing), batch_id)
