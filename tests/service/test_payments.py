"""Invoices in the store and at the desk."""

import pytest
from browsing import asked, choose, download, key_in, on_the_desk, press, rows_of, saved
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_deposits import in_words, paying
from made_records import collated
from playwright.sync_api import expect
from serving import files, scan
from stocking import empty, stock

from checkreader.app.matching.invoices import InvoiceTable
from checkreader.app.matching.tables import Tables
from checkreader.app.schema.options import Options
from checkreader.service.store import ledger
from checkreader.service.store.intake import Rules
from checkreader.service.store.items import items_where
from checkreader.service.store.user_tables import set_standing

OPEN = (
    "invoice,amount,customer\n101,120.15,Acme\n102,80.35,Acme\n205,250.00,Cole\n215,250.00,Cole\n330,9.99,<b>Bolt</b>"
)
TO_REVIEW = Rules(options=Options.of(refer_on=["unapplied"]))
on_both = pytest.mark.parametrize("office", ["sqlite", "postgresql"], indirect=True)


def put(office, text=OPEN):
    office.put("/v1/tables/invoices", files={"file": ("open.csv", text)}).raise_for_status()


def pays(office, item_id):
    item = office.get(f"/v1/items/{item_id}").json()
    return in_words(item["applied"]), *item["flags"]


def decide(office, item_id, **decision):
    item = office.get(f"/v1/items/{item_id}").json()
    decision = {"version": item["version"], "values": {"amount": item["value"]}} | decision
    return office.post(f"/v1/items/{item_id}/decision", json=decision)


def of_acme(serial):
    return paying("120.15", memo="101", payer="Acme", serial=serial)


PAID, TWICE = ("101 120.15",), ("", "unapplied", "paid_twice")


@on_both
def test_an_invoice_is_open_again_when_its_check_is_left_out_returned_or_deleted(office):
    put(office)
    (monday, (first,)), (_, (second, third)) = (
        stock(office.database, of_acme("1")),
        stock(office.database, of_acme("2"), of_acme("3")),
    )

    def later():
        return [pays(office, second), pays(office, third)]

    assert later() == [TWICE, TWICE]
    decide(office, first, verdict="rejected")
    assert later() == [PAID, TWICE]
    office.post(f"/v1/items/{first}/undo", json={"version": 2})
    assert later() == [TWICE, TWICE]
    office.delete(f"/v1/batches/{monday}")
    assert later() == [PAID, TWICE]
    office.post(f"/v1/items/{second}/return", json={"reason": "No funds"}).raise_for_status()
    assert later() == [PAID, PAID]


@on_both
def test_a_closed_batch_pays_what_it_did(office):
    put(office)
    (_, (first,)), (tuesday, (second,)) = stock(office.database, of_acme("1")), stock(office.database, of_acme("2"))
    office.post(f"/v1/batches/{tuesday}/close")
    decide(office, first, verdict="rejected")
    with office.database.writing() as connection:
        ledger.amend(connection, second)  # as an upgrade does
    assert pays(office, second) == TWICE
    office.post(f"/v1/batches/{tuesday}/reopen")
    assert pays(office, second) == PAID
    office.post(f"/v1/batches/{tuesday}/close")
    office.post(f"/v1/items/{first}/undo", json={"version": 2})
    assert [pays(office, first), pays(office, second)] == [TWICE, PAID]


def test_a_payment_counts_until_a_newer_table_has_it_in_its_balance(office):
    batch, (first,) = stock(office.database, paying("100.00", memo="101", payer="Acme"))
    put(office)
    office.post(f"/v1/batches/{batch}/match").raise_for_status()
    assert pays(office, first) == ("101 100.00", "short_paid")
    for serial, table in enumerate([f"{OPEN}\n400,1,Dee", OPEN.replace("120.15", "20.15")]):
        put(office, table)
        later, (rest,) = stock(office.database, paying("20.15", payer="Acme", serial=str(serial + 2)))
        assert pays(office, rest) == ("101 20.15",)
        office.delete(f"/v1/batches/{later}")


def test_a_stub_that_comes_later_and_a_keyed_amount_are_applied_anew(office):
    put(office)
    _, (cole, acme) = stock(office.database, paying("250.00", payer="Cole"), paying("30.35", payer="Acme", serial="2"))
    with office.database.writing() as connection:
        ledger.amend(connection, cole, lambda record: record.remittance.extend(paying("1", "215 250.00").remittance))
    decide(office, acme, values={"amount": "80.35"})
    assert [pays(office, cole), pays(office, acme)] == [("215 250.00",), ("102 80.35",)]
    assert [each["id"] for each in office.get("/v1/items?q=215").json()["items"]] == [cole]


def test_a_persons_rows_are_checked_and_then_stand(office):
    put(office)
    batch, (item,) = stock(office.database, paying("150.00"))

    def key(*rows):
        return decide(office, item, applied=[{"invoice": number, "amount": amount} for number, amount in rows])

    assert office.get(f"/v1/batches/{batch}").json()["remarks"] == ["Checks with money that fits no invoice: 1"]
    assert "No open invoice has the number '109'" in key(("109", "5")).text
    assert "add up to 151.00" in key(("101", "120"), ("102", "31")).text
    assert "two rows" in key(("101", "5"), ("#101", "6")).text
    assert "credit is negative" in key(("101", "-5")).text
    assert key(("INV 101", ""), ("102", "")).json()["values"]["payer_id"] == "Acme"
    put(office, OPEN.replace("101,", "111,"))
    office.post(f"/v1/batches/{batch}/match")
    assert pays(office, item) == ("101 120.15, 102 29.85", "short_paid")


def test_a_request_may_bring_its_own_invoices(office):
    tables = [("payer_table", ("a.csv", "id,name,routing,account\nD7,Cy,12345672,12345"))]
    tables += [("invoices", ("b.csv", "invoice,amount,payer_id\nA-1,50,D7"))]
    for queue in (False, True):
        (record,) = office.post("/v1/checks", files=files(scan(50)) + tables, params={"queue": queue}).json()["checks"]
        assert (record["applied"], record["unapplied"]) == ([{"invoice": "A-1", "amount": "50.00"}], "0.00")


_CHECKS = st.tuples(
    st.sampled_from(["1.25", "2.25", "3.50"]),
    st.sampled_from([None, "11", "12", "11 12"]),
    st.sampled_from([None, "Ann Lee"]),
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.tuples(_CHECKS, st.sampled_from("1234")), min_size=2, max_size=5))
def test_a_run_and_the_store_apply_the_same(database, checks):
    table = InvoiceTable(
        [(number, cents, "", "Ann Lee", "") for number, cents in [("11", "125"), ("12", "225"), ("23", "125")]]
    )
    records = [paying(amount, memo=memo, payer=payer, serial=serial) for (amount, memo, payer), serial in checks]
    empty(database)
    with database.writing() as connection:
        set_standing(connection, "invoices", table)
    stock(database, *records)
    with database.reading() as connection:
        stored = [item.final for item in items_where(connection)]

    def outcome(record):
        return record.applied, record.invoices, record.invoice_offers, record.payer_id, sorted(record.flags)

    assert list(map(outcome, stored)) == list(map(outcome, collated(*records, tables=Tables(invoices=table))))


@pytest.mark.slow
def test_a_clerk_takes_an_offer_and_changes_a_stubs_rows_by_keyboard(office, tabs):
    page = tabs.open(office, "setup")
    panel = page.get_by_role("region", name="Open invoices")
    choose(page, panel.get_by_role("button"), "open.csv", OPEN.encode())
    expect(panel).to_contain_text("open.csv: 5 rows")
    checks = (
        paying("250.00", payer="Cole"),
        paying("200.50", "101 120.15", "777 80.00", "- 0.35", payer="Acme", serial="2"),
    )
    batch, _ = stock(office.database, *checks, rules=TO_REVIEW)
    page.goto(f"{page.home}/#/review/{batch}")
    invoices = page.get_by_role("region", name="Invoices")

    on_the_desk(page, "250.00")
    expect(invoices).to_contain_text("250.00 is unapplied")
    press(page, "Alt+o", "Alt+o")
    expect(invoices).to_contain_text("Applied by hand")
    press(page, "Enter")

    on_the_desk(page, "200.50")
    expect(invoices).to_contain_text("The stub reads 101: 120.15, 777: 80.00, ?: 0.35")
    expect(page.get_by_role("img", name="The stub")).to_be_visible()
    press(page, "Alt+i", "Alt+i", *"33", "Enter")
    expect(page.get_by_text("No open invoice has the number '33'")).to_be_visible()
    press(page, "Alt+i", "Shift+Tab", "Shift+Tab", *"330", "Enter")
    asked(page, "Invoice 330 is of <b>Bolt</b>")
    press(page, "Escape", "Tab", "Tab", *"102", "Enter")
    saved(page, "Saved", "Saved")

    page.goto(f"{page.home}/#/batch/{batch}")
    expect(page.locator("tr.part")).to_have_count(3)
    rows = rows_of(download(page, "QuickBooks payments"))
    assert [(row["InvoiceApplyTo"], row["LineAmount"]) for row in rows] == [
        ("215", "250.00"),
        ("101", "120.15"),
        ("102", "80.35"),
    ]


def test_the_rows_give_no_blind_amount_away_and_follow_the_keyed_one(office, desk):
    put(office)
    page = desk(paying("80.35", "102 80.35", name="a.png"), rules=Rules(review_share=1))
    on_the_desk(page, "")
    expect(page.get_by_label("Paid on invoice 1")).to_have_value("")
    assert "80.35" not in page.locator(".keying").inner_text()
    key_in(page, "amount", "80.35")
    expect(page.get_by_label("Paid on invoice 1")).to_have_value("80.35")
    press(page, "Enter")
    saved(page, "Saved")
    assert page.items()[0]["applied_by"] == "stub"
