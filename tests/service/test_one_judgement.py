"""A run and the store judge the same checks alike, and all doors take the same options."""

from functools import cache

import pytest
from browsing import rows_of
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_deposits import read_as, slip
from serving import files, scan
from stocking import empty, stock, unsure

from checkreader.app.batch.collator import Collator
from checkreader.app.inputs.settings import load_settings
from checkreader.app.output.totals import Totals
from checkreader.app.schema.options import USAGES, Options
from checkreader.app.schema.records import Fingerprint, Source
from checkreader.service.store.intake import Rules
from checkreader.service.store.summaries import tally_of, whole_batch

# So few values that checks often repeat each other, wholly or in part.
_CHECKS = st.tuples(
    st.sampled_from(["1.00", "2.00"]),
    st.sampled_from(["0012345", "0012346", None]),
    st.sampled_from(["0101", "0102", None]),
    st.sampled_from(["2026-03-04", "2026-03-05", None]),
    st.sampled_from(["Ann Lee", "Bo Smith", None]),
    st.sampled_from(["00", "01", "0f"]),
    st.sampled_from([(), ("low_confidence",)]),
)
_SLIPS = st.lists(
    st.tuples(st.one_of(_CHECKS, _CHECKS, st.sampled_from(["back", "coupon"])), st.booleans()), min_size=2, max_size=9
)


@cache
def _made(facts):
    if isinstance(facts, str):
        return slip(facts, endorsed=False)
    amount, account, serial, date, payer, _, reasons = facts
    line = {"micr": account and f"⑆011000015⑆ {account}⑈ {serial or ''}"}
    return read_as(amount, *reasons, serial=serial, date=date, payer=payer, **line)


def _records(slips):
    for number, (facts, _) in enumerate(slips):
        ink = None if isinstance(facts, str) else Fingerprint(pixels=str(number), ink=16 * facts[5])
        yield _made(facts).model_copy(update={"source": Source(path=f"{number}.png"), "fingerprint": ink}, deep=True)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(_SLIPS, st.booleans(), st.sampled_from([(), ("duplicate",), ("serial_reused",)]))
@pytest.mark.slow
def test_a_run_and_the_store_give_the_same_flags_and_totals_however_the_uploads_are_cut(database, slips, duplex, allow):
    options, totals, batch, upload = Options(duplex=duplex, allow=allow), Totals(), None, []
    slips = [
        *slips,
        (("3.00", "0099999", "0999", None, None, "ff", ()), True),
    ]  # a last coupon would wait for its check
    run = list(Collator(options, totals=totals).collate([record] for record in _records(slips)))
    empty(database)
    for record, (_, ends_upload) in zip(_records(slips), slips, strict=True):
        upload.append(record)
        if ends_upload:
            (batch, _), upload = stock(database, *upload, batch=batch, rules=Rules(options=options)), []
    with database.reading() as connection:
        stored, tally = whole_batch(connection, batch, 0, 100, None).items, tally_of(connection, batch)

    def outcome(record):
        return (
            str(record.source),
            record.status,
            sorted(record.flags),
            sorted(record.obstacles),
            record.duplicate_of,
            record.back,
        )

    assert [outcome(item.final) for item in stored] == list(map(outcome, run))
    list(map(totals.add, run))
    assert (tally.rows(), tally.backs, tally.enclosures) == (totals.rows(), totals.backs, totals.enclosures)


def test_an_export_has_the_status_that_the_page_shows(office):
    batch, ids = stock(office.database, *map(unsure, ("1.00", "2.00", "3.00")))
    stock(office.database, read_as("4.00", serial="7"), batch=batch, rules=Rules(review_share=1))
    for item_id, decision in zip(ids, ({"values": {"amount": "1"}}, {"verdict": "rejected"}), strict=False):
        office.post(f"/v1/items/{item_id}/decision", json={"version": 1, **decision}).raise_for_status()
    rows = rows_of(office.get(f"/v1/batches/{batch}/results?format=csv").content)
    assert [row["status"] for row in rows] == ["confirmed", "rejected", "referred", "referred"]


def test_a_client_that_sends_the_documented_defaults_leaves_the_servers_alone(serve):
    client = serve(office=load_settings({"duplex": True, "country": "ca"}))
    parameters = client.get("/openapi.json").json()["paths"]["/v1/checks"]["post"]["parameters"]
    defaults = {each["name"]: each["schema"].get("default") for each in parameters if each["name"] in USAGES}
    assert defaults == dict.fromkeys(USAGES)
    sides = files(scan(20), scan(20, "back"))
    assert [each["country"] for each in client.post("/v1/checks", files=sides).json()["checks"]] == ["ca"]
    assert len(client.post("/v1/checks?duplex=false", files=sides).json()["checks"]) == 2


@pytest.mark.parametrize(
    ("name", "typed", "plain"),
    [
        ("amount", "500/-", "500.00"),
        ("amount", "€1.234,5", "1234.50"),
        ("amount", "1.234", None),
        ("date", "3/4/26", "2026-03-04"),
        ("date", "25.12.2026", "2026-12-25"),
        ("date", "March 4th, 2026", "2026-03-04"),
        ("date", "20260304", "2026-03-04"),
        ("date", "030426", "2026-03-04"),
        ("date", "2/30/2026", None),
        ("date", "1/1/" + "9" * 900, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_server_says_what_a_clerks_typing_means(office, name, typed, plain):
    _, (item_id,) = stock(office.database, unsure("1.00"))
    answer = office.post(f"/v1/items/{item_id}/preview", json={"texts": {"amount": "1", name: typed}}).json()
    assert (answer["values"].get(name), (answer["mistake"] or {}).get("field")) == (plain, None if plain else name)
