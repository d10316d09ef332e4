import pytest
from serving import assert_problem, scan
from typer.testing import CliRunner

from checkreader.cli import cli
from checkreader.service.runtime.credentials import Credentials

FROM_PAGES = {"X-Requested-With": "pages"}


def test_every_route_but_the_probes_needs_the_key(serve):
    client = serve(credentials=Credentials(api_key="sesame"))
    paths = client.get("/openapi.json").json()["paths"]
    assert len(paths) > 10
    for path, methods in paths.items():
        for method in methods:
            for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Bearer é".encode()}):
                url = path.format(id="0" * 32, desk="one", number=1, option="issued", letter="0000000A")
                status = client.request(method, url, headers=headers).status_code
                assert status == (200 if path in ("/healthz", "/readyz") else 401), path
    assert client.post("/v1/checks", content=scan(1), headers={"Authorization": "bearer sesame"}).status_code == 200


def test_a_sign_in_names_the_reviewer_and_ends(serve):
    client = serve(credentials=Credentials(api_key="sesame"))
    assert_problem(client.post("/session", json={"name": "Clerk", "password": "guess"}), 401, "unauthorized")
    cookie = client.post("/session", json={"name": " Clerk ", "password": "sesame"}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and "sesame" not in cookie
    assert client.post("/v1/batches", json={}, headers=FROM_PAGES).json()["created_by"] == "Clerk"
    assert_problem(client.post("/v1/checks", content=scan(1)), 401, "unauthorized")  # as a form would send it
    replica, rekeyed = (
        serve(credentials=Credentials(api_key="sesame")),
        serve(credentials=Credentials(api_key="another")),
    )
    replica.cookies = rekeyed.cookies = dict(client.cookies)
    assert (replica.get("/v1/batches").status_code, rekeyed.get("/v1/batches").status_code) == (200, 401)
    client.delete("/session")
    assert replica.get("/v1/batches").status_code == 401


def status_of(client, name, password, address="192.0.2.1"):
    """The address is only told, as a proxy on loopback would tell it."""
    who = {"name": name, "password": password}
    return client.post("/session", json=who, headers={"X-Forwarded-For": address}).status_code


def test_reviewers_with_their_own_passwords_hashed_or_not(serve):
    hashed = CliRunner().invoke(cli, ["hash-password"], input="pass wörd\n").stdout.strip()
    assert hashed.startswith("$argon2id$") and CliRunner().invoke(cli, ["hash-password"], input="\n").exit_code == 2
    client = serve(credentials=Credentials(api_key="sesame", reviewers={"Clerk": "own", "Ann": hashed}))
    wrong = ("Clerk", "sesame"), ("Other", "own"), ("Other", ""), ("Ann", hashed)
    assert [status_of(client, *each) for each in (*wrong, ("Clerk", "own"), ("Ann", "pass wörd"))] == [401] * 4 + [
        200
    ] * 2
    assert client.get("/session").json()["name"] == "Ann"


@pytest.mark.parametrize("place", ["sqlite", "postgresql"], indirect=True)
@pytest.mark.slow
def test_lockout_goes_by_account_and_address_on_every_replica(serve, monkeypatch):
    monkeypatch.setattr("checkreader.service.store.sign_ins._SECONDS_COUNTED", 10**9)
    client, replica = (serve(credentials=Credentials(api_key="sesame")) for _ in range(2))
    assert [status_of(client, "Clerk", "guess") for _ in range(11)][-2:] == [401, 429]
    assert status_of(replica, "Clerk", "sesame") == 429
    assert status_of(client, "Colleague", "sesame") == status_of(client, "Clerk", "sesame", "192.0.2.2") == 200
    assert [status_of(client, f"Name {n}", "guess") for n in range(21)][-2:] == [401, 429]
    assert [status_of(client, "Clerk", "guess", f"192.0.2.{n}") for n in range(10, 31)][-2:] == [401, 429]
    monkeypatch.setattr("checkreader.service.store.sign_ins._SECONDS_COUNTED", 0)
    assert status_of(client, "Clerk", "sesame") == 200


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
@pytest.mark.slow
def test_other_sites_cannot_use_a_server_that_has_no_key(client, headers):
    assert_problem(client.post("/v1/checks?queue=true", content=scan(1), headers=headers), 403, "forbidden")
    assert_problem(client.post("/session", json={"name": "Clerk"}, headers=headers), 403, "forbidden")
    assert client.post("/v1/checks", content=scan(1), headers={"Origin": str(client.base_url)}).status_code == 200
