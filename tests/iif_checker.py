"""Reads an IIF file back, from the format's description. It shares no code with the writer."""

from decimal import Decimal


def transactions_in(data):
    """Returns each transaction's lines, as cells by column. Each must balance, and have names that QuickBooks takes."""
    *lines, last = (line.split("\t") for line in data.decode("cp1252").split("\r\n"))
    columns, done, open_ = {line[0][1:]: line[1:] for line in lines if line[0].startswith("!")}, [], []
    for kind, *cells in (line for line in lines if not line[0].startswith("!")):
        assert (kind == "TRNS") == (not open_)
        if kind == "ENDTRNS":
            assert len(open_) > 1 and sum(Decimal(line["AMOUNT"]) for line in open_) == 0
            done, open_ = [*done, open_], []
        else:
            open_.append(line := dict(zip(columns[kind], cells, strict=True)))
            assert len(line["NAME"]) <= 41 and ":" not in line["NAME"] and not line["NAME"].startswith(tuple("'=+-@"))
    assert last == [""] and not open_
    return done
