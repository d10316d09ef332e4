"""Owners, reviewers and named keys, and the trail that their acts leave."""

from unittest.mock import Mock

import pytest
from made_deposits import BANK, read_as
from serving import assert_problem, scan
from sqlalchemy.exc import OperationalError
from stocking import stock_with_backs

from checkreader import CheckReaderError
from checkreader.app.inputs.settings import load_settings
from checkreader.service.runtime.credentials import Credentials

PEOPLE = {"api_key": "sesame", "reviewers": {"Ann": "a", "Bob": "b"}, "owners": ["Ann"]}


def test_only_an_owner_deletes_reopens_writes_for_the_bank_or_changes_tables(serve, database):
    client = serve(credentials=Credentials(**PEOPLE), office=load_settings({"bank": BANK}))
    client.headers["X-Requested-With"] = "pages"
    batch = f"/v1/batches/{stock_with_backs(database, read_as())[0]}"
    acts = [
        ("GET", f"{batch}/results?format=x937"), ("POST", f"{batch}/reopen"), ("DELETE", batch),
        ("PUT", "/v1/tables/payer_table"), ("DELETE", "/v1/tables/payer_table"), ("DELETE", "/v1/payers/choices"),
        ("POST", "/v1/model/reload"), ("GET", "/v1/audit"),
    ]  # fmt: skip
    client.post("/session", json={"name": "Bob", "password": "b"})
    settings = [("GET", "/v1/settings"), ("PUT", "/v1/settings/bank"), ("PUT", "/v1/settings/books")]
    for act in (*acts, *settings, ("GET", f"{batch}/letters/0000000A"), ("POST", f"{batch}/letters/0000000A/resend")):
        assert_problem(client.request(*act, content=b"id,name\n1,Ann"), 403, "forbidden")
    assert client.get(f"{batch}/results?format=iif").is_success
    client.post("/session", json={"name": "Ann", "password": "a"})
    *_, trail = (client.request(*act, content=b"id,name\n1,Ann").raise_for_status() for act in acts)
    assert [f"{act['made_by']} {act['action']}" for act in reversed(trail.json()["acts"])] == [
        "Bob wrote_books", "Ann wrote_letter", "Ann closed", "Ann reopened", "Ann deleted", "Ann set_table",
        "Ann removed_table", "Ann forgot_choices", "Ann reloaded_model",
    ]  # fmt: skip


def test_a_named_key_reads_checks_and_sees_only_its_own(serve):
    client = serve(credentials=Credentials(api_key="sesame", api_keys={"app": "one", "kiosk": "two"}))
    app, kiosk = ({"Authorization": f"Bearer {key}", "Idempotency-Key": "the same"} for key in ("one", "two"))
    own, other = (client.post("/v1/checks?queue=true", content=scan(20), headers=each).json() for each in (app, kiosk))
    client.headers["Authorization"] = "Bearer one"
    assert (
        [batch["id"] for batch in client.get("/v1/batches").json()["batches"]]
        == [own["batch_id"]]
        != [other["batch_id"]]
    )
    assert [item["id"] for item in client.get("/v1/items").json()["items"]] == own["item_ids"]
    assert client.get(f"/v1/items/{own['item_ids'][0]}/image").is_success
    assert_problem(client.post(f"/v1/checks?batch={other['batch_id']}", content=scan(1)), 404, "not_found")
    assert_problem(client.get(f"/v1/batches/{own['batch_id']}/results?format=iif"), 403, "forbidden")
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        theirs = other["batch_id"] if "/batches/" in path else other["item_ids"][0]
        is_open = path in ("/healthz", "/readyz", "/v1/checks", "/v1/ocr", "/v1/batches", "/v1/items", "/v1/schema")
        for method in () if is_open else operations:
            address = path.format(id=theirs, letter="0000000A", number=1, desk="d", option="issued")
            assert client.request(method, address, json={}).status_code in (403, 404), path


@pytest.mark.parametrize("owners", ['["Ann", "Bo B"]', " Ann , Bo B"])
def test_owners_are_named_in_json_or_between_commas(monkeypatch, owners):
    for name, value in {"API_KEY": " k ", "REVIEWERS": '{"Ann": "a", "Bo B": "b"}', "OWNERS": owners}.items():
        monkeypatch.setenv(f"CHECKREADER_{name}", value)
    assert (Credentials.load(False).owners, Credentials.load(False).api_key) == (["Ann", "Bo B"], "k")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("OWNERS", "Eve", "'Eve', who is not"),
        ("OWNERS", "[Eve", "OWNERS must be JSON"),
        ("API_KEYS", "secret", "API_KEYS must be JSON"),
        ("API_KEYS", '{"a": "k"}', "must differ"),
    ],
)
def test_wrong_roles_stop_the_start_and_quote_no_secret(monkeypatch, name, value, cause):
    monkeypatch.setenv("CHECKREADER_API_KEY", "k")
    monkeypatch.setenv(f"CHECKREADER_{name}", value)
    with pytest.raises(CheckReaderError, match=cause) as refusal:
        Credentials.load(False)
    assert "secret" not in str(refusal.value)


def test_a_server_is_not_ready_while_its_store_is_down(client, monkeypatch):
    assert client.get("/readyz").is_success
    monkeypatch.setattr("sqlalchemy.Engine.begin", Mock(side_effect=OperationalError("", (), OSError())))
    assert_problem(client.get("/readyz"), 503, "store_unavailable")
    assert client.get("/healthz").is_success
