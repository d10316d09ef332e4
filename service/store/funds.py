"""The funds that checks go to: their one spelling, and their totals."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select

from checkreader.app.output.totals import FundTotal
from checkreader.app.schema.countries import money_text
from checkreader.service.store.tables import funds, item_states


def known_fund(connection: Connection, name: str | None) -> str | None:
    """Returns the spelling in which a fund was first given, whatever its letter case, and remembers a new one."""
    if not name:
        return None
    if not (known := connection.scalar(select(funds.c.name).where(funds.c.key == name.casefold()))):
        connection.execute(insert(funds), {"key": name.casefold(), "name": name})
    return known or name


def spell_funds(connection: Connection, names: Iterable[str]) -> None:
    """Makes these the spellings of their funds, as the books have them."""
    for name in names:
        connection.execute(delete(funds).where(funds.c.key == name.casefold()))
        known_fund(connection, name)


def fund_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(funds.c.name).order_by(funds.c.key)))


def fund_totals(connection: Connection, batch_id: str | None) -> list[FundTotal]:
    """Returns those of the counted checks that have a fund."""
    its = [item_states.c.batch_id == batch_id] * bool(batch_id)
    query = select(item_states.c.currency, item_states.c.funds).where(*its, item_states.c.funds.is_not(None))
    sums, names = Counter[tuple[str, str]](), {name.casefold(): name for name in fund_names(connection)}
    for currency, parts in connection.execute(query):
        for fund, cents in parts:
            sums[currency, names.setdefault(fund.casefold(), fund)] += cents
    return [
        FundTotal(currency=currency, fund=fund, total=money_text(cents))
        for (currency, fund), cents in sorted(sums.items())
    ]
