"""From an upload to the books and the bank, through HTTP."""

import io
import zipfile

import pytest
from browsing import rows_of
from made_deposits import BANK, read_as
from serving import StandIn, assert_problem, files, scan
from stocking import stock
from x9_checker import faults_in, parse

from checkreader.app.inputs.settings import load_settings
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import Options
from checkreader.service.store.intake import Rules

PAYERS = "id,name,account\nD1,Ann Lee,\nD2,Bob Ray,777777"
TO_REVIEW = Rules(options=Options.of(refer_on=["unmatched_payer"]))
on_both = pytest.mark.parametrize("office", ["sqlite", "postgresql"], indirect=True)


def put(client, option, text):
    return client.put(f"/v1/tables/{option}", files={"file": ("table.csv", text)})


def item_of(office, record, rules=TO_REVIEW):
    return office.get(f"/v1/items/{stock(office.database, record, rules=rules)[1][0]}").json()


def decide(client, item, splits=(), **values):
    decision = {"version": item["version"], "values": {"amount": item["value"]} | values, "splits": splits}
    return client.post(f"/v1/items/{item['id']}/decision", json=decision)


def results(client, batch, **params):
    return client.get(f"/v1/batches/{batch}/results", params=params)


@on_both
def test_the_payer_that_a_reviewer_chose_is_known_next_week(office):
    def next_check(serial):
        item = item_of(office, read_as(serial=serial, payer="Lee Bakery"))
        return item["state"], item["values"]["payer_id"], item["payer_matched_by"]

    assert put(office, "payer_table", PAYERS).json()["payer_table"]["rows"] == 2
    first = item_of(office, read_as(payer="Lee Bakery"))
    assert office.get("/v1/payers", params={"q": "lee"}).json()["payers"] == [{"id": "D1", "name": "Ann Lee"}]
    assert_problem(decide(office, first, payer_id="D9"), 400, "bad_request")
    chosen = decide(office, first, payer_id="D1").json()
    assert (first["state"], chosen["values"]["payer_name"], chosen["flags"]) == ("waiting", "Ann Lee", [])
    assert next_check("0102") == ("accepted", "D1", "account")
    office.post(f"/v1/items/{first['id']}/undo", json={"version": 2})
    assert next_check("0103") == ("waiting", None, None)

    decide(office, first | {"version": 3}, payer_id="D1")
    office.delete(f"/v1/batches/{first['batch_id']}")
    assert next_check("0104") == ("accepted", "D1", "account")
    office.delete("/v1/payers/choices", params={"payer_id": "D1"})
    assert next_check("0105") == ("waiting", None, None)


def test_a_request_may_bring_its_own_tables_and_a_bad_one_changes_nothing(office):
    tables = [("payer_table", ("a.csv", "id,name,routing,account\nD7,Cy,12345672,12345"))]
    tables += [("issued", ("b.csv", "check_number,amount\n101,60"))]
    for queue in (False, True):
        (record,) = office.post("/v1/checks", files=files(scan(50)) + tables, params={"queue": queue}).json()["checks"]
        assert (record["payer_id"], record["reasons"]) == ("D7", ["issue_mismatch"])
    put(office, "payer_table", PAYERS)
    assert "row 2: it has no id" in put(office, "payer_table", "id,name\n,Ann").json()["detail"]
    assert office.get("/v1/setup").json()["payer_table"]["rows"] == 2


def test_a_correction_is_held_against_the_tables_again(office):
    put(office, "issued", "check_number,amount\n101,100\n102,5")
    put(office, "payer_table", PAYERS)
    item = item_of(office, read_as("700.00"), Rules())
    assert item["flags"] == ["unmatched_payer", "issue_mismatch"]
    item = decide(office, item, amount="100", micr="⑆011000015⑆ 777777⑈ 0101").json()
    assert (item["flags"], item["values"]["payer_id"]) == ([], "D2")
    renumbered = decide(office, item, amount="100", check_number="103").json()
    assert renumbered["flags"] == ["unmatched_payer", "number_mismatch", "not_issued"]


@pytest.mark.parametrize(
    ("values", "left"),
    [
        ({"amount": "900"}, "void overlapping over_limit incomplete_micr no_payee"),
        ({"amount": "500", "payee": "Ann", "micr": "⑆011000015⑆ 0012345⑈ 0101"}, "void overlapping"),
        ({"amount": "90", "payee": None, "micr": "⑆011000015⑆ 00123"}, "void overlapping incomplete_micr no_payee"),
    ],
)
def test_keying_settles_the_mishaps_that_it_can(office, values, left):
    flags = "void obscured words_missing overlapping poor_image over_limit incomplete_micr no_payee"
    (record := read_as("900.00", *flags.split()[:6], flags=flags.split())).amount_limit = "500.00"
    item = decide(office, item_of(office, record), **values).json()
    assert item["flags"] == left.split() and set(item["notes"]) == set(left.split())


@on_both
def test_a_split_check_has_a_line_for_each_fund(office):
    item = item_of(office, read_as("100.00"))
    parts = [{"fund": "Roof", "amount": "$60"}, {"fund": "=Food", "amount": "40"}]
    assert "add up to 60.00" in decide(office, item, parts[:1]).json()["detail"]
    decide(office, item, parts, note="In memory of Jo", payer_id="A1").raise_for_status()
    rows = rows_of(results(office, item["batch_id"], format="csv", columns="payer_id=Donor,fund,amount,note").content)
    assert [list(row.values()) for row in rows] == [
        ["A1", "Roof", "60.00", "In memory of Jo"],
        ["A1", "'=Food", "40.00", "In memory of Jo"],
    ]
    (whole,) = rows_of(results(office, item["batch_id"], format="csv").content)
    assert (whole["value"], whole["fund"]) == ("100.00", "Roof 60.00; =Food 40.00")
    lines = [line.split("\t") for line in results(office, item["batch_id"], format="iif").text.splitlines()[3:-1]]
    assert [line[6:8] for line in lines] == [["", "100.00"], ["Roof", "-60.00"], ["Food", "-40.00"]]


def test_pictures_come_in_a_zip_with_the_sheet_that_names_them(office):
    batch = item_of(office, read_as())["batch_id"]
    archive = zipfile.ZipFile(io.BytesIO(results(office, batch, format="csv", columns="amount", images=True).content))
    (row,) = rows_of(archive.read(f"checks-{batch[:8]}.csv"))
    assert archive.read(row["image"]).startswith(b"\xff\xd8")


@on_both
def test_backs_and_coupons_join_their_checks_across_uploads(office):
    def upload(*scans, **params):
        return office.post("/v1/checks", files=files(*scans), params={"queue": True, "duplex": True} | params).json()

    batch = upload(scan(100), scan(100, "back"), scan(90, "coupon"), scan(110))["batch_id"]
    upload(scan(110, "blank back"), batch=batch)
    found = office.get(f"/v1/batches/{batch}").json()
    first, second = found["items"]
    assert (found["checks"], found["backs"], found["enclosures"]) == (2, 2, 1)
    assert (first["flags"], "unendorsed" in second["flags"]) == ([], True)
    paths = [f"/v1/items/{item['id']}/{part}" for item in (first, second) for part in ("back", "enclosures/1")]
    assert [office.get(path).status_code for path in paths] == [200, 200, 200, 404]
    assert "unendorsed" not in office.put(paths[2], files=files(scan(110, "back"))).json()["flags"]
    assert_problem(office.put(paths[2], files=files(scan(110))), 400, "bad_request")


def test_a_cash_letter_comes_once_every_item_is_fit(serve):
    client = serve(office=load_settings({"bank": BANK, "duplex": True}))
    scans = files(scan(100), scan(100, "back"), scan(110, "referred"))
    batch = client.post("/v1/checks?queue=true", files=scans).json()["batch_id"]
    refusal = results(client, batch, format="x937")
    assert_problem(refusal, 409, "unfit_for_deposit")
    assert "2.png: It is undecided" in refusal.text and "2.png: It has no back" in refusal.text
    obstacles = client.get(f"/v1/batches/{batch}/obstacles").json()["obstacles"]
    for item in client.get(f"/v1/batches/{batch}").json()["items"]:
        assert (item["id"], "micr") in [(each["id"], each["field"]) for each in obstacles]
        decide(client, item, amount=f"{item['value'][:-2]}25", micr=f"⑆011000015⑆ 55555⑈ {item['value'][:3]}")
    client.put(f"/v1/items/{item['id']}/back", files=files(scan(110, "back")))

    letter = results(client, batch, format="x937").content
    checks = [(each["cents"], each["on-us"].strip()) for each in parse(letter) if each["kind"] == "25"]
    assert (faults_in(letter), checks) == ([], [("0000010025", "55555/100"), ("0000011025", "55555/110")])


def test_the_model_is_swapped_while_serving_and_a_bad_file_leaves_the_old_one(client, model):
    def reads_with():
        return client.post("/v1/checks", files=files(scan(5))).json()["checks"][0]["model"]

    model.successor = UsageError("It is no model file.")
    assert_problem(client.post("/v1/model/reload"), 400, "bad_request")
    assert reads_with() == "made"
    model.successor = StandIn()
    model.successor.name = "better"
    assert client.post("/v1/model/reload").json()["model"] == reads_with() == "better"
