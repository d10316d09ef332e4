"""Limits, the bounded queue, batching and bad requests."""

import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import assert_problem, files, scan, wait_until

from checkreader.service.runtime.settings import Limits
from checkreader.service.uploads.spool import new_spool


def depth(client, unit):
    return float(client.get("/metrics").text.split(f'checkreader_queue_depth{{unit="{unit}"}} ')[1].split()[0])


def started(client, length, body):
    """A connection on which this much of a request has been sent."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(
        f"POST /v1/checks HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode() + body
    )
    return connection


def test_a_bad_file_is_a_problem_alone_and_a_failed_record_among_others(client):
    assert_problem(client.post("/v1/checks", content=b""), 400, "empty_file")
    assert_problem(client.post("/v1/checks", files=files(b"no image")), 415, "unsupported_format")
    assert_problem(client.post("/v1/checks", content=scan(500)[:60]), 422, "damaged_image")
    bad, good = client.post("/v1/checks", files=files(b"no image", scan(12))).json()["checks"]
    assert (bad["source"]["path"], bad["error"]["code"]) == ("0.png", "unsupported_format")
    assert (good["source"]["path"], good["amount"]["value"]) == ("1.png", "12.00")
    metrics = client.get("/metrics").text
    assert 'checkreader_checks_total{status="failed"} 1.0' in metrics and "checkreader_accept_rate 1.0" in metrics
    assert 'checkreader_request_seconds_count{method="POST",route="/v1/checks",status="415"} 1.0' in metrics


@pytest.mark.parametrize("content_type", ["multipart/form-data", "multipart/form-data; boundary=b"])
@pytest.mark.parametrize("body", [b"", b"junk", b"--b\r\nno header\r\n\r\n", b"--b\r\nX: 1\r\n\r\nx\r\n--b--"])
@pytest.mark.slow
def test_a_malformed_form(client, content_type, body):
    assert_problem(client.post("/v1/checks", content=body, headers={"content-type": content_type}), 400, "bad_request")


def test_wrong_calls(client):
    assert_problem(client.post("/v1/checks", files={"image": scan(1)}), 400, "bad_request")
    assert_problem(client.post("/v1/checks", files={"file": scan(1), "country": b"us"}), 400, "bad_request")
    assert_problem(client.get("/v1/nothing"), 404, "not_found")
    assert_problem(client.get("/v1/checks"), 405, "method_not_allowed")


def test_a_fault_of_ours_is_a_problem_and_the_next_request_is_served(client, model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model, "read", lambda *_: 1 / 0)
        assert_problem(client.post("/v1/checks", content=scan(1)), 500, "internal_error")
    assert client.post("/v1/checks", content=scan(1)).status_code == 200


def test_nothing_is_kept_unless_asked(client, spool):
    assert "batch_id" not in client.post("/v1/checks", files=files(scan(1))).json()
    assert client.get("/v1/batches").json() == {"batches": []} and not list(spool.iterdir())


def test_a_body_is_refused_by_its_declared_length_and_while_it_streams(serve):
    client = serve(limits=Limits(body_bytes=1000))
    with started(client, 10**12, b"") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert_problem(client.post("/v1/checks", content=iter([bytes(600)] * 2)), 413, "too_large")
    assert_problem(client.post("/v1/batches", json={"name": "x" * 70_000}), 413, "too_large")
    # This client reads nothing until it has sent everything.
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{client.base_url}/v1/checks", bytes(10**7))


def test_too_many_checks_are_refused_before_any_is_read(serve, model):
    client = serve(limits=Limits(checks=2))
    for count in (3, 5):
        assert_problem(client.post("/v1/checks", files=files(*[scan(1)] * count)), 413, "too_large")
    assert not model.pages
    both_sides = files(scan(1), scan(1, "back"), scan(2), scan(2, "back"))
    assert len(client.post("/v1/checks?duplex=true", files=both_sides).json()["checks"]) == 2
    assert_problem(client.post("/v1/checks?duplex=true", files=files(*[scan(1)] * 3)), 413, "too_large")


@pytest.mark.parametrize("limit", [{"queued_requests": 1}, {"queued_pages": 1}, {"queued_bytes": len(scan(1)) + 1}])
def test_a_full_queue_answers_503_and_the_probe_still_answers(serve, model, limit):
    client = serve(limits=Limits(**limit))
    model.gate.clear()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/v1/checks", content=scan(1))
        wait_until(lambda: model.pages)
        refusal, health = client.post("/v1/checks", content=scan(1)), client.get("/healthz")
        model.gate.set()
    assert_problem(refusal, 503, "busy")
    assert int(refusal.headers["retry-after"]) >= 1 and health.status_code == first.result().status_code == 200
    assert client.post("/v1/checks", content=scan(1)).status_code == 200


@pytest.mark.parametrize("declares_length", [True, False])
def test_large_uploads_take_turns_and_leave_room_for_a_small_one(serve, model, declares_length):
    client = serve(limits=Limits(body_bytes=90_000, large_bytes=10_000, queued_bytes=400_000))
    large = scan(1).ljust(90_000, b"\0")
    model.gate.clear()
    with ThreadPoolExecutor(7) as pool:
        bodies = [large if declares_length else iter([large[:5000], large[5000:]]) for _ in range(6)]
        answers = [pool.submit(client.post, "/v1/checks", content=body) for body in bodies]
        wait_until(lambda: (depth(client, "requests"), depth(client, "bytes")) == (6, 360_000))
        answers.append(pool.submit(client.post, "/v1/checks", content=scan(2)))
        wait_until(lambda: depth(client, "bytes") == 360_000 + len(scan(2)))
        model.gate.set()
    assert [answer.result().status_code for answer in answers] == [200] * 7 and depth(client, "bytes") == 0


def test_a_start_clears_abandoned_uploads_and_spares_a_living_servers(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (dead := tmp_path / "checkreader-uploads-dead").mkdir()
    (dead / "lock").touch()
    with new_spool() as first, new_spool() as second:
        assert set(tmp_path.iterdir()) == {first, second}


def test_an_unknown_parameter_is_named_in_the_warnings(office):
    answer = office.post("/v1/checks?contry=us&queue=1", files=files(scan(1)), data={"duplex": "1", "colour": "red"})
    assert answer.json()["warnings"] == [
        "The parameter `contry` is unknown, and was ignored. Did you mean `country`?",
        "The parameter `colour` is unknown, and was ignored.",
    ]
    decision = {"version": 1, "verdict": "rejected", "reasons": "Void"}
    assert "`reasons`" in office.post(f"/v1/items/{answer.json()['item_ids'][0]}/decision", json=decision).text
    assert "`status`" in office.get("/v1/items?status=waiting").json()["warnings"][0]
    assert "warnings" not in office.get("/v1/items?state=waiting").json()


def test_timeouts_give_their_room_back(serve, model):
    client = serve(limits=Limits(silent_seconds=0.05, request_seconds=0.5))
    with started(client, 100, b"half") as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"
    model.gate.clear()
    assert_problem(client.post("/v1/checks", content=scan(1)), 504, "timed_out")
    assert depth(client, "requests") == depth(client, "bytes") == depth(client, "pages") == 0


def test_the_pages_of_a_caller_who_has_left_are_not_read(client, model):
    model.gate.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(client.post, "/v1/checks", content=scan(1))
        wait_until(lambda: model.pages)
        with started(client, len(scan(2)), scan(2)):
            wait_until(lambda: depth(client, "pages") == 2)
        wait_until(lambda: depth(client, "pages") == 1)
        model.gate.set()
    client.post("/v1/checks", content=scan(3))
    assert len(model.pages) == 2


def test_only_a_lone_page_may_borrow_cores(client, model):
    for scans in ([scan(1)], [scan(2), scan(3)], [scan(4)]):
        client.post("/v1/checks", files=files(*scans))
    assert model.alone == [True, False, False, True]


def test_concurrent_requests_keep_their_own_options(serve, model):
    countries = ["us", "in"] * 6
    client = serve()
    model.gate.clear()
    with ThreadPoolExecutor(12) as pool:
        answers = [
            pool.submit(client.post, f"/v1/checks?country={country}", content=scan(dollars))
            for dollars, country in enumerate(countries, 1)
        ]
        wait_until(lambda: depth(client, "requests") == 12)
        model.gate.set()
    records = [answer.result().json()["checks"][0] for answer in answers]
    assert [(r["amount"]["value"], r["country"]) for r in records] == [
        (f"{n}.00", c) for n, c in enumerate(countries, 1)
    ]
