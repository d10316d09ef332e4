"""What a treasurer sets up and looks up, through HTTP."""

import io

import openpyxl
import pytest
from made_deposits import BANK, read_as, slip
from PIL import Image
from serving import assert_problem, files, scan
from stocking import stock, stock_with_backs
from x9_checker import faults_in

from checkreader.app.inputs.settings import load_settings

on_both = pytest.mark.parametrize("office", ["sqlite", "postgresql"], indirect=True)


def put(client, option, text):
    client.put(f"/v1/tables/{option}", files={"file": ("table.csv", text)}).raise_for_status()


def key(client, item_id, splits=(), **values):
    item = client.get(f"/v1/items/{item_id}").json()
    decision = {"version": item["version"], "values": {"amount": item["value"]} | values, "splits": splits}
    return client.post(f"/v1/items/{item_id}/decision", json=decision).raise_for_status().json()


@on_both
def test_a_missing_bank_is_said_first_and_can_be_set(office):
    unfit, _ = stock(office.database, read_as("5.00", "low_confidence"))
    assert "bank" in office.get(f"/v1/batches/{unfit}/obstacles").json()["detail"]
    assert_problem(
        office.put("/v1/settings/bank", json=BANK | {"destination_routing": "123456789"}), 400, "bad_request"
    )
    assert office.put("/v1/settings/bank", json=BANK).json()["bank"]["origin_name"] == "Sample Holdings"
    batch, _ = stock_with_backs(office.database, read_as("7.00", serial="0102"))
    assert faults_in(office.get(f"/v1/batches/{batch}/results?format=x937").content) == []


def test_a_settings_file_goes_before_the_browser(serve):
    serve().put("/v1/settings/bank", json=BANK | {"origin_name": "Typed"}).raise_for_status()
    client = serve(office=load_settings({"bank": BANK}))
    assert client.get("/v1/settings").json()["bank"]["origin_name"] == "Sample Holdings"
    assert_problem(client.put("/v1/settings/bank", json=BANK), 409, "conflict")
    assert client.put("/v1/settings/books", json={"deposit_account": "Savings"}).json()["from_file"] == ["bank"]


@on_both
def test_a_fund_has_one_spelling_a_total_and_a_row_for_each_part(office):
    office.put("/v1/settings/books", json={"funds": {"Roof": "Building Income"}})
    batch, (first, second) = stock(office.database, read_as("100.00"), read_as("5.00", serial="0102"))
    key(office, first, [{"fund": "ROOF", "amount": "60"}, {"fund": "Food", "amount": "40"}])
    assert key(office, second, fund="food")["values"]["fund"] == "Food"
    totals = [("Food", "45.00"), ("Roof", "60.00")]
    assert [(each["fund"], each["total"]) for each in office.get(f"/v1/batches/{batch}").json()["funds"]] == totals
    assert office.get("/v1/setup").json()["funds"] == ["Food", "Roof"]
    book = openpyxl.load_workbook(io.BytesIO(office.get(f"/v1/batches/{batch}/results?format=xlsx").content))
    header, *rows = book.worksheets[0].values
    parts = [(row[header.index("fund")], row[header.index("value")]) for row in rows]
    assert parts == [("Roof", 60), ("Food", 40), ("Food", 5)]
    assert [row for row in book.worksheets[1].values if 45 in row and any("Food" in str(cell) for cell in row)]
    office.put("/v1/settings/books", json={"funds": {"Roof": "Building Income"}})
    assert office.get("/v1/setup").json()["funds"] == ["Roof"]


def test_a_typed_name_is_a_payer_with_a_table_or_without(office):
    batch, (first, second, third) = stock(office.database, *(read_as(f"{n}.00", account=f"{n}" * 6) for n in (1, 2, 3)))
    key(office, first, payer_id="Cy Young")
    put(office, "payer_table", "id,name\nD1,Ann Lee")
    assert key(office, second, payer_id="ann lee")["values"]["payer_id"] == "D1"
    assert_problem(office.post("/v1/payers", json={"name": "Bob Ray", "id": "D1"}), 409, "conflict")
    office.post("/v1/payers", json={"name": "Bob Ray", "id": "D2"}).raise_for_status()
    key(office, third, payer_id="Bob Ray")
    books = office.get(f"/v1/batches/{batch}/results?format=iif").text
    assert all(f"\t{name}\t" in books for name in ("Cy Young", "Ann Lee", "Bob Ray"))
    remembered = office.get("/v1/payers/choices?q=ray").json()["choices"]
    assert [(each["account"], each["payer_id"]) for each in remembered] == [("3333", "D2")]


@on_both
def test_a_table_that_comes_later_is_matched_again_and_a_choice_stands(office):
    checks = read_as(payer="Ann Lee"), read_as("6.00", payer="Ann Lee", account="555555")
    batch, (_, chosen) = stock(office.database, *checks)
    assert_problem(office.post(f"/v1/batches/{batch}/match"), 400, "bad_request")
    key(office, chosen, payer_id="D2")
    put(office, "payer_table", "id,name\nD1,Ann Lee\nD2,Bob Ray")
    office.post(f"/v1/batches/{batch}/match").raise_for_status()
    assert [each["values"]["payer_id"] for each in office.get(f"/v1/batches/{batch}").json()["items"]] == ["D1", "D2"]


@pytest.mark.parametrize("queue", [False, True])
def test_the_issued_list_can_be_left_off(office, queue):
    put(office, "issued", "check_number,amount\n999,1.00")
    for dollars, (use_issued, flags) in enumerate({True: ["not_issued"], False: []}.items(), 50):
        answer = office.post(
            "/v1/checks", params={"queue": queue, "use_issued": use_issued}, files=files(scan(dollars))
        )
        assert answer.json()["checks"][0]["flags"] == flags
    if queue:
        office.post(f"/v1/batches/{(batch := answer.json()['batch_id'])}/match")
        assert "not_issued" not in office.get(f"/v1/batches/{batch}").json()["items"][0]["flags"]


@on_both
def test_search_takes_several_words_of_any_kind(office):
    wanted = read_as("1200.00", payer="Ann Lee", memo="Easter flowers", account="4471209", date="2026-04-05")
    batch, (item, _) = stock(office.database, wanted, read_as("5.00", payer="Ann Ray", serial="0102"))
    key(office, item, payer_id="G-17", fund="Altar")
    for text in ("easter", "g-17", "4471209", "altar", "4/5/2026", "April 5, 2026", "lee ann", "ann $1,200", "ann 101"):
        found = office.get("/v1/items", params={"q": text}).json()["items"]
        assert [(each["id"], each["batch_name"]) for each in found] == [(item, "Monday")], text
    assert office.get("/v1/items?q=ray+easter").json()["items"] == []
    totals = {text: office.get("/v1/batches", params={"q": text}).json()["batches"] for text in ("1,205.00", "1200")}
    assert {text: [each["id"] for each in found] for text, found in totals.items()} == {"1,205.00": [batch], "1200": []}


def test_a_phone_sends_both_sides_in_one_call_and_is_answered_at_once(office):
    sides, form = [*files(scan(50)), ("back", ("back.png", scan(60, "back")))], {"keyed_amount": "$50", "queue": True}
    answer = office.post("/v1/checks", files=sides, data=form, headers={"Prefer": "respond-async"})
    ((record,), (item,)) = answer.json()["checks"], answer.json()["item_ids"]
    assert (answer.status_code, answer.json()["warnings"], record["keyed_amount"]) == (200, [], "50.00")
    assert Image.open(io.BytesIO(office.get(f"/v1/items/{item}/back").content)).width == 60
    assert_problem(office.post("/v1/checks", files=[*sides, *files(scan(51))]), 400, "bad_request")
    assert_problem(office.post("/v1/checks?keyed_amount=five", files=sides), 400, "bad_request")
    assert_problem(office.post("/v1/checks", files=[sides[0], ("back", ("back.png", b""))]), 400, "empty_file")


def test_a_document_is_defined_by_a_file_part_and_is_not_queued(client, model):
    asked, text = [], "name = 'note'\n[fields.total]\nkind = 'amount'"
    model.read = lambda item, options, alone, read=model.read: (
        asked.append(options.document) or read(item, options, alone)
    )
    parts = [*files(scan(5)), ("document", ("note.toml", text.encode("utf-8-sig")))]
    assert (client.post("/v1/checks", files=parts).json()["warnings"], asked) == ([], [text])
    assert "for checks" in client.post("/v1/checks?queue=true", files=parts).json()["detail"]
    assert "line 1" in client.post("/v1/checks?document=name=5", files=parts[:1]).json()["detail"]


def test_a_deposit_ticket_fills_in_a_slip_that_is_blank(office):
    ticket = slip("deposit_ticket", ticket={"total": "15.00", "count": 2})
    batches = [stock(office.database, read_as(), ticket, **typed)[0] for typed in ({}, {"expected_total": "10"})]
    slips = [office.get(f"/v1/batches/{batch}").json() for batch in batches]
    assert [(each["expected_total"], each["expected_count"]) for each in slips] == [("15.00", 2), ("10.00", None)]
