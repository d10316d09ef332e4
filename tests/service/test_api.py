import pytest
from fastapi.testclient import TestClient

from checkreader.app.model import load_model
from checkreader.service import api


@pytest.fixture(scope="module")
def model():
    return load_model(device="cpu")


@pytest.fixture
def client(model):
    return TestClient(api.create_app(model))


def assert_problem(response, status, code):
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.headers["content-type"] == "application/problem+json"


def test_health(client):
    assert client.get("/healthz").json() == {"status": "ok"}


def test_a_body_gives_the_librarys_record(client, reader, check):
    content = check[0].read_bytes()
    answer = client.post("/v1/checks", content=content).json()
    assert answer == {"checks": [record.model_dump(mode="json") for record in reader.read(content)], "warnings": []}


def test_several_files_with_a_bad_one_among_them(client, check):
    files = [("file", ("bad.png", b"no image")), ("file", ("good.png", check[0].read_bytes()))]
    bad, good = client.post("/v1/checks", files=files).json()["checks"]
    assert (bad["source"]["path"], bad["error"]["code"]) == ("bad.png", "unsupported_format")
    assert (good["source"]["path"], good["amount"]["value"]) == ("good.png", check[1])


@pytest.mark.parametrize("place", ["params", "data"])
def test_the_field_comes_from_the_query_or_the_form(client, check, place):
    response = client.post("/v1/checks", files={"file": check[0].read_bytes()}, **{place: {"field": "digits"}})
    assert list(response.json()["checks"][0]["fields"]) == ["digits"]


@pytest.mark.parametrize("place", ["params", "data"])
def test_the_options_of_the_decision(client, check, place):
    asked = {"payees": ["Somebody Else", "Another"], "business_date": "1990-01-01", "refer_on": "post_dated"}
    answer = client.post("/v1/checks", files={"file": check[0].read_bytes()}, **{place: asked | {"max_error": 1e-5}})
    assert answer.json()["checks"][0]["reasons"] == ["unexpected_payee", "post_dated", "low_confidence"]
    assert "cannot back" in answer.json()["warnings"][0]
    for wrong in ({"max_error": "low"}, {"country": "fr"}):
        assert_problem(client.post("/v1/checks", files={"file": b"x"}, **{place: wrong}), 400, "bad_request")


def test_wrong_calls_are_problem_details(client):
    assert_problem(client.post("/v1/checks?field=colour", content=b"x"), 400, "bad_request")
    assert_problem(client.post("/v1/checks", files={"image": b"x"}), 400, "bad_request")
    assert_problem(client.get("/v1/nothing"), 404, "not_found")


def test_limits(client, monkeypatch):
    monkeypatch.setattr(api, "MAX_BODY_BYTES", 1000)
    assert_problem(client.post("/v1/checks", content=bytes(1001)), 413, "too_large")
    assert_problem(client.post("/v1/checks", content=iter([bytes(600)] * 2)), 413, "too_large")


def test_the_api_key(model):
    client = TestClient(api.create_app(model, api_key="sesame"))
    assert_problem(client.post("/v1/checks", content=b"x"), 401, "unauthorized")
    assert client.post("/v1/checks", content=b"x", headers={"Authorization": "Bearer sesame"}).status_code == 200
    assert client.get("/healthz").status_code == 200
