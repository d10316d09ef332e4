"""A cash letter is an event: what is in one is frozen, stays known, and is never in another."""

import datetime
import sqlite3
import threading
from contextlib import closing

import pytest
from iif_checker import transactions_in
from made_deposits import BANK, read_as
from serving import assert_problem, files, scan, wait_until
from stocking import stock, stock_with_backs
from x9_checker import faults_in, parse

from checkreader.app.inputs.settings import load_settings
from checkreader.app.schema.records import CashLetterItem
from checkreader.service.store import letters
from checkreader.service.store.batches import delete_old_batches


@pytest.fixture
def bank(serve):
    return serve(office=load_settings({"bank": BANK}))


def numbered(number, *reasons, **more):
    return read_as(f"{number}.00", *reasons, serial=f"{number:04}", **more)


def export(client, batch, style="x937"):
    return client.get(f"/v1/batches/{batch}/results?format={style}")


def cents_in(answer):
    assert answer.is_success and faults_in(answer.content) == [], answer.text
    return [int(record["cents"]) for record in parse(answer.content) if record["kind"] == "25"]


def change(client, item_id, route="decision", **body):
    version = client.get(f"/v1/items/{item_id}").json()["version"]
    return client.post(f"/v1/items/{item_id}/{route}", json={"version": version, **body})


def test_a_letter_closes_its_batch_freezes_its_checks_and_is_written_once(bank, database):
    batch, ids = stock_with_backs(database, numbered(1), numbered(2))
    first = export(bank, batch)
    assert cents_in(first) == [100, 200] and export(bank, batch).content == first.content
    assert bank.get(f"/v1/batches/{batch}").json()["closed_by"] == "api"
    bank.post(f"/v1/batches/{batch}/reopen")
    assert_problem(change(bank, ids[0], verdict="rejected"), 409, "sent")
    assert_problem(bank.put(f"/v1/items/{ids[0]}/back", content=scan(9, "back")), 409, "sent")
    assert export(bank, batch).content == first.content
    _, later = stock_with_backs(database, numbered(3), batch=batch)
    second = export(bank, batch)
    assert cents_in(second) == [300]
    one, two = bank.get(f"/v1/batches/{batch}/letters").json()["letters"]
    assert [(each["item_ids"], each["total"], each["made_by"]) for each in (one, two)] == [
        (ids, "3.00", "api"),
        (later, "3.00", "api"),
    ]
    assert bank.get(f"/v1/batches/{batch}/letters/{one['id']}").content == first.content
    (header, opening, *rest), (other_header, other_opening, *others) = parse(first.content), parse(second.content)
    assert header != other_header and (opening["id"], other_opening["id"]) == (one["id"], two["id"]) != (two["id"],) * 2
    assert len({each["sequence"] for each in (*rest, *others) if each["kind"] == "25"}) == 3


def test_a_resend_is_asked_for_by_name_and_differs_only_in_its_mark(bank, database):
    batch, _ = stock_with_backs(database, numbered(1))
    header, *rest = parse(first := export(bank, batch).content)
    again = bank.post(f"/v1/batches/{batch}/letters/{rest[0]['id']}/resend").content
    assert parse(again) == [header | {"resend": "Y"}, *rest] and export(bank, batch).content == first
    assert [each["is_resend"] for each in bank.get(f"/v1/batches/{batch}/letters").json()["letters"]] == [False, True]
    assert_problem(bank.post(f"/v1/batches/{batch}/letters/00000000/resend"), 404, "not_found")


def test_a_test_file_records_nothing(serve, database):
    client, (batch, _) = (
        serve(office=load_settings({"bank": BANK | {"test": True}})),
        stock_with_backs(database, numbered(1)),
    )
    assert parse(export(client, batch).content)[0]["test"] == "T"
    state = client.get(f"/v1/batches/{batch}").json()
    assert (state["closed_by"], state["items"][0]["sent_in"], client.get("/v1/audit").json()["acts"]) == (
        None,
        None,
        [],
    )


@pytest.mark.parametrize("how", ["deleted", "retired"])
@pytest.mark.slow
def test_a_sent_check_stays_known_by_hashes_alone(bank, database, place, how):
    batch, _ = stock_with_backs(database, numbered(1, payer="Ann Lee"))
    other, (held,) = stock_with_backs(database, numbered(1, payer="Ann Lee"))
    cents_in(export(bank, batch))
    bank.delete(f"/v1/batches/{batch}") if how == "deleted" else delete_old_batches(database, 0)
    assert bank.get(f"/v1/items/{held}").json()["group"] == "duplicates"
    bank.delete(f"/v1/batches/{other}")
    with closing(sqlite3.connect(place)) as raw:
        assert not any(secret in line.lower() for line in raw.iterdump() for secret in ("0012345", "annlee", "annice"))
    last, (again,) = stock_with_backs(database, numbered(1, payer="Ann Lee", account="0012346"))
    assert "cash letter" in bank.get(f"/v1/items/{again}").json()["notes"]["duplicate"]
    assert_problem(export(bank, last), 409, "unfit_for_deposit")
    last_act, *_ = acts = bank.get(f"/v1/audit?batch={batch}").json()["acts"]
    assert (last_act["made_by"], last_act["action"]) == ("api" if how == "deleted" else "retention", how)
    assert ("Monday" in str(acts)) == (how == "deleted")


def test_a_check_that_was_left_out_for_its_copy_cannot_be_brought_back_once_that_is_sent(bank, database):
    (first, (original,)), (second, _) = (stock_with_backs(database, numbered(1)) for _ in range(2))
    change(bank, original, verdict="rejected")
    assert cents_in(export(bank, second)) == [100]
    bank.post(f"/v1/batches/{second}/reopen")
    assert change(bank, original, "undo").json()["group"] == "duplicates"
    assert_problem(export(bank, first), 409, "unfit_for_deposit")


def test_a_decision_made_while_a_letter_is_written_goes_through_and_is_in_it(bank, database, monkeypatch):
    batch, ids = stock_with_backs(database, numbered(1), numbered(2))
    doomed, _ = stock(database, numbered(3))

    def write_and_be_overtaken(*arguments, write=letters.write_deposit, **more):
        write(*arguments, **more)
        monkeypatch.setattr(letters, "write_deposit", write)
        assert change(bank, ids[0], verdict="rejected").is_success and bank.delete(f"/v1/batches/{doomed}").is_success

    monkeypatch.setattr(letters, "write_deposit", write_and_be_overtaken)
    assert cents_in(export(bank, batch)) == [200]


def test_two_exports_at_once_give_one_letter(bank, database):
    batch, _ = stock_with_backs(database, numbered(1), numbered(2))
    answers = []
    threads = [threading.Thread(target=lambda: answers.append(export(bank, batch))) for _ in range(2)]
    list(map(threading.Thread.start, threads))
    list(map(threading.Thread.join, threads))
    assert cents_in(answers[0]) == [100, 200] and answers[0].content == answers[1].content
    assert len(bank.get(f"/v1/batches/{batch}/letters").json()["letters"]) == 1


@pytest.mark.parametrize("flag", ["stale_date", "post_dated", "unsigned", "unendorsed"])
@pytest.mark.slow
def test_an_obstacle_stays_until_a_person_waives_it(bank, database, flag):
    batch, (item_id,) = stock_with_backs(database, numbered(1, flags=[flag]), endorsed=flag != "unendorsed")
    assert change(bank, item_id, values={"amount": "1"}).json()["obstacles"] == [flag]
    assert_problem(export(bank, batch), 409, "unfit_for_deposit")
    assert_problem(change(bank, item_id, values={"amount": "1"}, despite=["bad_routing"]), 400, "bad_request")
    assert change(bank, item_id, values={"amount": "1"}, despite=[flag]).json()["flags"] == [flag]
    assert cents_in(export(bank, batch)) == [100]


def test_a_line_that_the_reader_did_not_accept_goes_only_when_it_is_keyed(bank, database):
    batch, (item_id,) = stock_with_backs(database, numbered(1, sure=0.89))
    assert change(bank, item_id, values={"amount": "1"}).json()["obstacles"] == ["doubtful_micr"]
    assert change(bank, item_id, values={"amount": "1", "micr": "⑆011000016⑆ 55555⑈ 0001"}).json()["obstacles"] == [
        "bad_routing"
    ]
    change(bank, item_id, values={"amount": "1", "micr": "⑆011000015⑆ 55555⑈ 0001"})
    assert cents_in(export(bank, batch)) == [100]


def test_a_batch_that_lacks_files_is_neither_exported_nor_closed(bank, model):
    batch = bank.post("/v1/batches", json={}).json()["id"]
    bank.post(f"/v1/batches/{batch}/awaited", json={"files": ["0.png", 'b "2".png', "c.png"]})
    bank.post(f"/v1/checks?batch={batch}", files=[*files(scan(10)), ("file", ('b "2".png', scan(20)))])
    for answer in (export(bank, batch, "csv"), export(bank, batch, "iif"), bank.post(f"/v1/batches/{batch}/close")):
        assert answer.status_code == 409 and "waiting for c.png." in answer.text
    bank.delete(f"/v1/batches/{batch}/awaited")
    model.gate.clear()
    (
        upload := threading.Thread(target=bank.post, args=[f"/v1/checks?batch={batch}"], kwargs={"content": scan(30)})
    ).start()
    wait_until(lambda: len(model.pages) == 3)
    assert_problem(export(bank, batch, "csv"), 409, "conflict")
    model.gate.set()
    upload.join()
    assert export(bank, batch, "csv").is_success and bank.get("/v1/audit").json()["acts"][0]["detail"] == "c.png"


def test_the_books_files_say_when_they_were_written_before(bank, database):
    batch, _ = stock(database, numbered(1))
    first, second = (transactions_in(export(bank, batch, "iif").content)[0][0]["MEMO"] for _ in range(2))
    assert first == "Monday" and second.startswith(f"Monday - Written before, on {datetime.date.today()}")
    assert bank.get(f"/v1/batches/{batch}/obstacles?format=iif").json()["cautions"][-1].endswith("by api.")


def test_a_returned_check_is_linked_and_reversed_once(bank, database):
    _, (original, _) = stock(database, numbered(5, payer="Ann Lee"), numbered(6))
    parts = [{"fund": "Roof", "amount": "2.00"}, {"fund": "Food", "amount": "3.00"}]
    change(bank, original, values={"amount": "5"}, splits=parts)
    unread = read_as(None, "no_amount", micr=None, serial=None, date=None)
    line = {"routing": "011000015", "on_us": "0012345/0005", "auxiliary_on_us": "", "business_date": None}
    unread.source.x9 = CashLetterItem(
        kind="return", sequence="1", amount="5.00", return_reason="Account closed", **line
    )
    returns, (returned,) = stock(database, unread)
    assert bank.get(f"/v1/items/{returned}").json()["return_of"] == original
    assert bank.post(f"/v1/items/{original}/return", json={"reason": "Again"}).json()["id"] == returned
    (reversal,) = transactions_in(export(bank, returns, "iif").content)
    assert [(each["CLASS"], each["AMOUNT"]) for each in reversal] == [("", "-5.00"), ("Roof", "2.00"), ("Food", "3.00")]
    assert {(each["NAME"], each["MEMO"]) for each in reversal} == {("Ann Lee", "Returned check: Account closed")}


def test_a_person_notes_a_return_that_came_on_paper(bank, database):
    batch, (original,) = stock_with_backs(database, numbered(5))
    cents_in(export(bank, batch))
    returned = bank.post(f"/v1/items/{original}/return", json={"reason": "No funds"}).json()
    assert (returned["return_of"], returned["group"], returned["counted"]) == (original, "returns", False)
    assert bank.get(f"/v1/items/{original}").json()["returned_as"] == returned["id"]
    ((line, _),) = transactions_in(export(bank, returned["batch_id"], "iif").content)
    assert (line["AMOUNT"], line["MEMO"]) == ("-5.00", "Returned check: No funds")
