"""The review store through HTTP, on both databases."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from serving import PAYEE, assert_problem, files, scan
from stocking import check, stock, unsure

from checkreader.app.schema.records import Fingerprint, fields_read

pytestmark = pytest.mark.parametrize("office", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def client(office):
    return office


@pytest.fixture
def place(office):
    """So `serve` starts replicas of the shared server."""
    return office.place


def queued(client, *contents, **params):
    return client.post("/v1/checks", files=files(*contents), params={"queue": True} | params).json()


def decide(client, item_id, version=1, verdict="confirmed", despite_duplicate=False, **values):
    decision = {"version": version, "verdict": verdict, "values": values, "despite_duplicate": despite_duplicate}
    return client.post(f"/v1/items/{item_id}/decision", json=decision)


def totals(client, batch_id):
    return {row["group"]: row["total"] for row in client.get(f"/v1/batches/{batch_id}").json()["totals"]}


def test_what_was_queued_comes_back_by_id(client):
    answer = queued(client, scan(10), scan(20, "referred"), scan(9, "back"), b"junk", duplex=True)
    batch = client.get(f"/v1/batches/{answer['batch_id']}").json()
    assert [item["record"] for item in batch["items"]] == answer["checks"]
    assert [item["state"] for item in batch["items"]] == ["accepted", "waiting", "failed"]
    assert (batch["name"], batch["backs"], batch["counts"]["waiting"]) == ("0.png and 3 more", 1, 1)
    assert client.get(f"/v1/items/{answer['item_ids'][1]}").json() == batch["items"][1]
    assert client.get(f"/v1/batches/{batch['id']}?state=waiting").json()["items"] == batch["items"][1:2]
    assert client.get(f"/v1/items/{answer['item_ids'][0]}/image").content.startswith(b"\xff\xd8")
    for path in (
        f"items/{answer['item_ids'][2]}/image",
        "items/%00",
        f"batches/{'0' * 32}",
        f"batches/{'0' * 32}/results",
    ):
        assert_problem(client.get(f"/v1/{path}"), 404, "not_found")
    assert_problem(client.post(f"/v1/checks?batch={'0' * 32}", content=scan(1)), 404, "not_found")


def test_corrections_reach_the_totals_and_the_downloads(client):
    batch = client.post("/v1/batches", json={"expected_total": "$1,244.50"}).json()["id"]
    _, doubtful, stray = queued(client, scan(10), scan(20, "referred"), scan(5, "referred"), batch=batch)["item_ids"]
    item = decide(client, doubtful, amount="1,234.5", micr="⑆011000015⑆ 007⑈", signature="Y").json()
    assert (item["value"], item["record"]["amount"]["value"], item["reviewed_by"]) == ("1234.50", "20.00", "api")
    decide(client, stray, verdict="rejected")
    expected = {"accepted": "10.00", "confirmed": "1234.50", "all checks": "1244.50", "rejected": "5.00"}
    assert totals(client, batch) == expected | {"referred": "0.00"}
    assert "matches" in client.get(f"/v1/batches/{batch}").json()["remarks"][0]
    rows = list(csv.DictReader(io.StringIO(client.get(f"/v1/batches/{batch}/results?format=csv").text)))
    assert [(row["value"], row["state"]) for row in rows] == [
        ("10.00", "accepted"), ("1234.50", "confirmed"), ("", "rejected"),
    ]  # fmt: skip
    assert (rows[1]["account"], rows[1]["value_as_read"], rows[1]["payee"]) == ("007", "20.00", f"'{PAYEE}")
    sheet = openpyxl.load_workbook(io.BytesIO(client.get(f"/v1/batches/{batch}/results").content))["Checks"]
    cells = {name.value: cell for name, cell in zip(sheet[1], sheet[3], strict=True)}
    assert (cells["value"].value, cells["payee"].value, cells["payee"].data_type) == (1234.5, PAYEE, "s")


@pytest.mark.parametrize(
    ("kind", "values", "currency"),
    [
        ("foreign", {}, None),
        ("foreign", {"currency": "aud"}, "AUD"),
        ("foreign", {"country": "GB", "currency": None}, "GBP"),
        ("referred", {"country": "ca"}, "CAD"),
        ("us funds", {"country": "ca"}, "USD"),
        ("us funds", {"currency": None}, "CAD"),
    ],
)
def test_the_totals_follow_a_corrected_country_or_currency(client, kind, values, currency):
    answer = queued(client, scan(20, kind))
    assert_problem(decide(client, answer["item_ids"][0], amount="20", currency="$"), 400, "bad_request")
    assert decide(client, answer["item_ids"][0], amount="£20", **values).json()["currency"] == currency
    rows = client.get(f"/v1/batches/{answer['batch_id']}").json()["totals"]
    assert {row["currency"] for row in rows} == {currency} - {None}


def test_the_download_keeps_the_released_columns_in_their_places(client):
    header = client.get(f"/v1/batches/{queued(client, scan(1))['batch_id']}/results?format=csv").text.splitlines()[0]
    assert header.split(",")[26:] == [
        "error", "state", "reviewed_by", "reviewed_at", "value_as_read", "batch", "id", "payer_address", "bank",
        "fund", "note", "payer_id", "payer_name", "payer_matched_by", "payer_offers", "back", "endorsed", "image",
        "model", "obstacles", "return_reason", "retake", "endorsement", "sent_in", "return_of", "remittance",
        "applied", "unapplied", "invoice_offers",
    ]  # fmt: skip


def test_wrong_values_name_the_cause_and_change_nothing(client):
    (item_id,) = queued(client, scan(20, "referred"))["item_ids"]
    wrong = {"amount": ["", "-5", "1.234", "9" * 20], "date": ["3/4/26"], "payee": ["a\0"], "colour": ["red"]}
    for name, value in ((name, value) for name, values in wrong.items() for value in values):
        assert_problem(response := decide(client, item_id, **{"amount": "1"} | {name: value}), 400, "bad_request")
        assert name in response.json()["detail"]
    assert client.get(f"/v1/items/{item_id}").json()["version"] == 1


def test_undo_goes_back_a_decision_at_a_time_and_the_history_keeps_all(client):
    (item_id,) = queued(client, scan(20, "referred"))["item_ids"]
    decide(client, item_id, amount="21")
    decide(client, item_id, version=2, verdict="rejected")
    steps = [client.post(f"/v1/items/{item_id}/undo", json={"version": version}) for version in (3, 3, 4, 5)]
    assert [step.status_code for step in steps] == [200, 409, 200, 409]
    assert [(step.json()["state"], step.json()["value"]) for step in steps[::2]] == [
        ("confirmed", "21.00"), ("waiting", "20.00"),
    ]  # fmt: skip
    assert [change["action"] for change in steps[2].json()["history"]] == ["confirmed", "rejected", "undone", "undone"]


def test_of_reviewers_on_two_replicas_one_wins_and_the_rest_are_told(client, serve):
    replicas = client, serve()
    (item_id,) = queued(replicas[0], scan(20, "referred"))["item_ids"]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: decide(replicas[n % 2], item_id, amount=str(n)), range(1, 9)))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert replicas[1].get(f"/v1/items/{item_id}").json() in [answer.json() for answer in answers]


def test_desks_get_different_items_until_a_hold_runs_out(client, monkeypatch):
    first, second = queued(client, scan(1, "referred"), scan(2, "referred"))["item_ids"]

    def turn(desk, **more):
        return (client.post("/v1/review/next", json={"desk": desk, **more}).json()["item"] or {}).get("id")

    assert [turn("a"), turn("b"), turn("c"), turn("a"), turn("a", skip=[first])] == [first, second, None, first, None]
    monkeypatch.setattr("checkreader.service.store.desks._SECONDS_HELD", -1)
    assert [turn("c"), turn("d")] == [first, first]


def test_a_retry_queues_nothing_twice_even_at_the_same_time(client, serve):
    replicas = client, serve()

    def post(number, dollars=7):
        return replicas[number % 2].post("/v1/checks?queue=1", content=scan(dollars), headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as pool:
        first, *others = [answer.json() for answer in [*pool.map(post, range(4)), post(0)]]
    assert others == [first] * 4 and first["checks"][0]["flags"] == []
    assert len(replicas[0].get("/v1/batches").json()["batches"]) == 1
    assert_problem(post(0, dollars=8), 422, "key_reused")


def test_duplicates_are_found_across_batches(client):
    first, again, allowed = queued(client, scan(7)), queued(client, scan(7)), queued(client, scan(7), allow="duplicate")
    assert (again["checks"][0]["reasons"], totals(client, again["batch_id"])) == (["duplicate"], {"duplicates": "7.00"})
    assert client.get(f"/v1/items/{again['item_ids'][0]}").json()["duplicate_of"] == first["item_ids"][0]
    assert (allowed["checks"][0]["status"], allowed["checks"][0]["flags"]) == ("accepted", ["duplicate"])
    decide(client, queued(client, scan(8))["item_ids"][0], verdict="rejected")
    assert queued(client, scan(8))["checks"][0]["flags"] == []


def test_a_correction_can_reveal_a_duplicate(client):
    _, misread, other = queued(client, scan(7), scan(1, "referred"), scan(2, "referred"))["item_ids"]
    assert_problem(decide(client, misread, amount="7"), 409, "duplicate")
    assert decide(client, misread, amount="7", despite_duplicate=True).status_code == 200
    decide(client, other, amount="9")
    assert queued(client, scan(9))["checks"][0]["flags"] == ["duplicate"]


def test_the_random_sample_alone_measures_the_error_rate(serve):
    client, unsampled = serve(review_share=1), serve(review_share=0)
    answer = queued(client, scan(1), scan(2), scan(3), scan(4, "referred"))
    assert client.get(f"/v1/batches/{answer['batch_id']}").json()["counts"]["waiting"] == 4
    right, wrong, _, referred = answer["item_ids"]
    for item_id, amount in {
        right: "1",
        wrong: "20",
        referred: "40",
        queued(unsampled, scan(5))["item_ids"][0]: "50",
    }.items():
        decide(client, item_id, amount=amount)
    (measured,) = client.get("/v1/review/accuracy").json()["models"]
    assert (measured["reviewed"], measured["wrong"], measured["error_rate"]) == (2, 1, 0.5)


def test_a_retried_decision_or_undo_is_one_event(client):
    (item_id,) = queued(client, scan(20, "referred"))["item_ids"]

    def send(route, key, **body):
        return client.post(f"/v1/items/{item_id}/{route}", json=body, headers={"Idempotency-Key": key})

    assert [send("decision", "a", version=1, values={"amount": "21"}).json()["version"] for _ in range(2)] == [2, 2]
    assert_problem(send("decision", "a", version=2, values={"amount": "22"}), 422, "key_reused")
    assert [send("undo", "b", version=2).json()["version"] for _ in range(2)] == [3, 3]
    assert send("decision", "a", version=1, values={"amount": "21"}).json()["state"] == "waiting"


def test_a_closed_batch_stays_as_it_is_and_a_deleted_one_frees_its_duplicates(client):
    first, second = queued(client, scan(7)), queued(client, scan(7), scan(8, "referred"))
    (original,), (again, waiting), path = first["item_ids"], second["item_ids"], f"/v1/batches/{second['batch_id']}"
    decide(client, original, verdict="rejected")
    closed = client.post(f"{path}/close").json()
    assert (closed["closed_by"], totals(client, closed["id"])["all checks"]) == ("api", "15.00")
    for refused in (
        decide(client, waiting, amount="8"),
        client.post(f"/v1/checks?batch={closed['id']}", content=scan(1)),
        client.patch(path, json={"expected_total": "1"}),
    ):
        assert_problem(refused, 409, "closed")
    assert client.post("/v1/review/next", json={"desk": "a"}).json() == {
        "item": None,
        "ahead": [],
        "waiting": 0,
        "taken": False,
    }
    # The closed batch has the check, so now the older copy is the duplicate.
    assert client.post(f"/v1/items/{original}/undo", json={"version": 2}).json()["duplicate_of"] == again
    assert client.post(f"{path}/reopen").json()["checks"] == 1
    assert client.get(f"/v1/items/{original}").json()["state"] == "accepted"
    assert client.delete(f"/v1/batches/{first['batch_id']}").status_code == 204
    assert_problem(client.get(f"/v1/items/{original}/image"), 404, "not_found")
    assert client.get(f"/v1/items/{again}").json()["state"] == "accepted"


def test_items_are_searched_and_their_changes_followed(client):
    def found(**params):
        return [item["id"] for item in client.get("/v1/items", params=params).json()["items"]]

    batch, (ann, bob) = stock(client.database, check("12.50", payer="Ann Müller", check_number="0042"), unsure("42.00"))
    (mine,) = queued(client, scan(7), external_id="lot 7")["item_ids"]
    assert [found(q=q) for q in ("muller ANN", "12,50", "42", "%", "\0")] == [[ann], [ann], [ann, bob], [], []]
    assert [found(state="waiting"), found(batch=batch), found(external_id="lot 7")] == [[bob], [ann, bob], [mine]]
    first = client.get("/v1/items?limit=2").json()
    assert first["more"] and found(cursor=first["cursor"]) == [mine]
    cursor = client.get("/v1/items").json()["cursor"]
    assert found(cursor=cursor) == []
    decide(client, ann, amount="1", payer="Cy")
    assert [found(cursor=cursor), found(q="cy"), found(q="ann")] == [[ann], [ann], []]


def test_a_rescan_and_a_reused_serial_are_known_across_batches_and_follow_corrections(client):
    def sure(amount, pixels, **values):
        record = check(amount, check_number="101", payer="Ann Lee", **values)
        record.fingerprint = Fingerprint(pixels=pixels, ink="0")
        for field in fields_read(record.fields).values():
            field.confidence = 0.99
        return stock(client.database, record)[1][0]

    def flags(item_id):
        return client.get(f"/v1/items/{item_id}").json()["flags"]

    first, altered, rescan = sure("10.00", "a"), sure("90.00", "b"), sure("10.00", "c", date=None)
    assert [flags(first), flags(altered), flags(rescan)] == [[], ["serial_reused"], ["duplicate"]]
    decide(client, first, verdict="rejected")
    assert [flags(altered), flags(rescan)] == [[], ["serial_reused"]]
    assert client.get(f"/v1/items/{altered}").json()["state"] == "accepted"
