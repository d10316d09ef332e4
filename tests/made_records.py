"""Records that no model had to read."""

from checkreader.app.batch.collator import Collator
from checkreader.app.matching.tables import NO_TABLES
from checkreader.app.schema.flags import FLAGS
from checkreader.app.schema.options import Options
from checkreader.app.schema.records import (
    Alternative,
    Amount,
    FieldResult,
    Fields,
    MicrResult,
    NameResult,
    Record,
    Source,
)


def made(name, amount, others=(), micr=None, date="2026-03-04", payee=None, **more):
    """An accepted American check, unless `more` says otherwise."""
    alternatives = [Alternative(value=other, confidence=0.05) for other in others]
    fields = Fields(
        micr=MicrResult(value=micr, routing="012345672", account="0012345", serial="0101"),
        date=FieldResult(value=date),
        payee=NameResult(value=payee),
    )
    usual = {"source": Source(path=name), "status": "accepted", "country": "us", "model": "made"}
    if reasons := more.get("reasons") or ["low_confidence"] * (more.get("status") == "referred"):
        usual |= {"reasons": reasons, "flags": [reason for reason in reasons if reason in FLAGS]}
    return Record(amount=Amount(value=amount, confidence=0.9, alternatives=alternatives), fields=fields, **usual | more)


def collated(*records, tables=NO_TABLES, **options):
    """Returns the records as a run gives them."""
    return list(Collator(Options.of(**options), tables).collate([record] for record in records))
