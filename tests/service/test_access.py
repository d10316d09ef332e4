import pytest
from serving import assert_problem, scan

from checkreader.service.settings import Credentials

FROM_PAGES = {"X-Requested-With": "pages"}


def test_every_route_but_the_probes_needs_the_key(serve):
    client = serve(credentials=Credentials("sesame"))
    paths = client.get("/openapi.json").json()["paths"]
    assert len(paths) > 10
    for path, methods in paths.items():
        for method in methods:
            for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Bearer é".encode()}):
                status = client.request(method, path.format(id="0" * 32), headers=headers).status_code
                assert status == (200 if path in ("/healthz", "/readyz") else 401), path
    assert client.post("/v1/checks", content=scan(1), headers={"Authorization": "bearer sesame"}).status_code == 200


def test_a_sign_in_names_the_reviewer_and_ends(serve):
    client = serve(credentials=Credentials("sesame"))
    assert_problem(client.post("/session", json={"name": "Clerk", "password": "guess"}), 401, "unauthorized")
    cookie = client.post("/session", json={"name": " Clerk ", "password": "sesame"}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and "sesame" not in cookie
    assert client.post("/v1/batches", json={}, headers=FROM_PAGES).json()["created_by"] == "Clerk"
    assert_problem(client.post("/v1/checks", content=scan(1)), 401, "unauthorized")  # as a form would send it
    replica, rekeyed = serve(credentials=Credentials("sesame")), serve(credentials=Credentials("another"))
    replica.cookies = rekeyed.cookies = dict(client.cookies)
    assert (replica.get("/v1/batches").status_code, rekeyed.get("/v1/batches").status_code) == (200, 401)
    client.delete("/session")
    assert replica.get("/v1/batches").status_code == 401


def test_reviewers_with_their_own_passwords(serve, monkeypatch):
    monkeypatch.setattr("checkreader.service.access._SECONDS_COUNTED", 10**9)
    client = serve(credentials=Credentials("sesame", {"Clerk": "own"}))

    def status(name, password):
        return client.post("/session", json={"name": name, "password": password}).status_code

    assert [status("Clerk", "own"), status("Clerk", "sesame"), status("Other", "own"), status("Other", "")] == [
        200, 401, 401, 401,
    ]  # fmt: skip
    assert [status("Clerk", "guess") for _ in range(8)][-2:] == [401, 429]
    assert status("Clerk", "own") == 429


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_other_sites_cannot_use_a_server_that_has_no_key(client, headers):
    assert_problem(client.post("/v1/checks?queue=true", content=scan(1), headers=headers), 403, "forbidden")
    assert_problem(client.post("/session", json={"name": "Clerk"}, headers=headers), 403, "forbidden")
    assert client.post("/v1/checks", content=scan(1), headers={"Origin": str(client.base_url)}).status_code == 200
