"""The command, with the real model."""

import json
import mimetypes
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import schemathesis
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from schemathesis.checks import content_type_conformance, not_a_server_error, response_schema_conformance
from serving import SERVE, assert_problem, files, real_server, scan, wait_until

from checkreader.training.data.datasets import Dataset
from checkreader.training.synth.cash_letter import write_cash_letter

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with real_server(tmp_path_factory.mktemp("server"), "--device", "cpu", "--workers", 2) as client:
        yield client


@pytest.fixture(scope="module")
def four(examples):
    return files(*(path.read_bytes() for path in sorted(examples.glob("*.png"))))


def decisions(records):
    return [(record["status"], record["amount"]["value"], record["fields"]["micr"]["value"]) for record in records]


def is_busy(server):
    return 'checkreader_queue_depth{unit="pages"} 0.0' not in server.get("/metrics").text


def test_probes_and_offline_docs(server):
    assert server.get("/healthz").json() == {"status": "ok"}
    assert server.get("/readyz").json()["device"] == "cpu"
    page = server.get("/docs").text
    assert "://" not in page and server.get(page.split('<script src="')[1].split('"')[0]).status_code == 200


@pytest.mark.parametrize("kind", ["png", "pdf", "tiff", "x9"])
def test_a_body_gives_the_librarys_records(server, reader, examples, check, tmp_path, kind):
    path, image = tmp_path / f"scan.{kind}", Image.open(check[0])
    if kind == "x9":
        with path.open("wb") as file:
            write_cash_letter(file, [((first := Dataset([examples])[0]).item().content, first.values)])
    else:
        image.save(path, **({} if kind == "png" else {"save_all": True, "append_images": [image]}))
    expected = [record.model_dump(mode="json") for record in reader.read(path.read_bytes())]
    assert server.post("/v1/checks", content=path.read_bytes()).json() == {"checks": expected, "warnings": []}


def test_ocr_gives_the_librarys_lines(server, reader, check):
    (page,) = server.post("/v1/ocr", content=(content := check[0].read_bytes())).json()["pages"]
    assert [line["text"] for line in page["lines"]] == [line.text for line in reader.ocr(content)[0].lines] != []
    assert_problem(server.post("/v1/ocr", content=b"no image"), 415, "unsupported_format")


@pytest.mark.parametrize("where", ["params", "data"])
def test_parameters_come_from_the_query_or_the_form(server, check, where):
    def post(**options):
        return server.post("/v1/checks", files={"file": check[0].read_bytes()}, **{where: options})

    assert list(post(field="digits").json()["checks"][0]["fields"]) == ["digits"]
    answer = post(
        payees=["Somebody Else", "Another"], business_date="1990-01-01", refer_on="post_dated", max_error=1e-5
    )
    assert answer.json()["checks"][0]["reasons"] == ["unexpected_payee", "post_dated", "low_confidence"]
    assert "cannot back" in answer.json()["warnings"][0]
    for wrong in ({"max_error": "low"}, {"country": "fr"}, {"field": "colour"}, {"batch": "../1"}, {"payers": "?"}):
        assert_problem(post(**wrong), 400, "bad_request")


def test_the_query_and_the_form_are_checked_together(server, check):
    sent = {"files": {"file": check[0].read_bytes()}, "params": {"require": "digits"}}
    assert server.post("/v1/checks", data={"field": "digits"}, **sent).status_code == 200
    assert_problem(server.post("/v1/checks", **sent), 400, "bad_request")


def test_the_log_is_json_with_request_ids_and_nothing_of_the_check(server, check):
    sent = {"files": {"file": ("secret.png", check[0].read_bytes())}, "params": {"payees": "secret"}}
    answer = server.post("/v1/checks", headers={"X-Request-ID": "mine-1"}, **sent)
    server.get("/v1/items/secret")
    (entry,) = (each for each in map(json.loads, server.log.read_text().splitlines()) if "mine-1" in each.values())
    assert (entry["route"], entry["status"], answer.headers["x-request-id"]) == ("/v1/checks", 200, "mine-1")
    for private in ("secret", answer.json()["checks"][0]["fields"]["micr"]["account"]):
        assert private not in server.log.read_text()


def test_no_generated_request_meets_a_fault(server):
    checks = [not_a_server_error, content_type_conformance, response_schema_conformance]
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json").json())
    operations = [found.ok() for found in schema.get_all_operations()]

    @given(st.one_of(operation.as_strategy(mode) for operation in operations for mode in schemathesis.GenerationMode))
    @settings(max_examples=200, suppress_health_check=list(HealthCheck))
    def send(case):
        case.call_and_validate(base_url=str(server.base_url), checks=checks, timeout=300)

    send()


def test_killed_workers_are_replaced_and_no_request_fails(server, four):
    expected = server.post("/v1/checks", files=four).json()
    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(server.post, "/v1/checks", files=four) for _ in range(3)]
        wait_until(lambda: is_busy(server))
        for worker in psutil.Process(server.process.pid).children():
            if "spawn_main" in " ".join(worker.cmdline()):
                worker.kill()
        assert server.get("/healthz").status_code == 200
    assert [answer.result().json() for answer in answers] == [expected] * 3
    assert "checkreader_workers_lost 4.0" in server.get("/metrics").text


def test_the_whole_loop_outlasts_a_kill_and_ends_with_a_clean_stop(run, four, tmp_path, small_exam):
    with real_server(tmp_path, "--workers", 1, "--review-share", 1) as server:
        queued = server.post("/v1/checks?queue=true", files=four).json()
        for item_id, record in zip(queued["item_ids"], queued["checks"], strict=True):
            decision = {"version": 1, "values": {"amount": record["amount"]["value"], "memo": "Rent"}}
            assert server.post(f"/v1/items/{item_id}/decision", json=decision).status_code == 200
        stored = server.get(f"/v1/batches/{queued['batch_id']}").json()
        server.process.kill()
    (abandoned,) = tmp_path.glob("checkreader-uploads-*")
    assert run("export", "-o", tmp_path / "set", "--database", tmp_path / "store.sqlite").exit_code == 0
    model = tmp_path / "mine.safetensors"
    assert run("train", tmp_path / "set", "-o", model, "--passes", 1, "--force").exit_code == 0
    with real_server(tmp_path, "--workers", 1, "--model", model) as server, ThreadPoolExecutor() as pool:
        assert server.get(f"/v1/batches/{queued['batch_id']}").json() == stored and not abandoned.exists()
        taken = pool.submit(server.post, "/v1/checks", files=four)
        wait_until(lambda: is_busy(server))
        server.process.send_signal(signal.SIGTERM)
        records = taken.result().json()["checks"]
        assert server.process.wait() == 0
    assert [record["amount"]["value"] for record in records] == [item["value"] for item in stored["items"]]
    assert records[0]["model"] != queued["checks"][0]["model"]


@pytest.mark.parametrize(
    ("options", "environment", "cause"),
    [
        (["--host", "0.0.0.0"], {}, "CHECKREADER_API_KEY"),
        (["--host", "0.0.0.0"], {"CHECKREADER_API_KEY": " "}, "CHECKREADER_API_KEY"),
        ([], {"CHECKREADER_REVIEWERS": '{"Clerk": "sesame"}'}, "protects nothing"),
        ([], {"CHECKREADER_REVIEWERS": "Clerk:sesame"}, "must be JSON"),
        ([], {"CHECKREADER_REVIEWERS": '{"Clerk": "$argon2id=19=sesame"}'}, "is damaged"),
        (["--database", "mysql://user:sesame@127.0.0.1/checks"], {}, "SQLite file"),
    ],
)
def test_wrong_settings_are_refused_before_listening(run, monkeypatch, options, environment, cause):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    result = run("serve", "--port", 0, *options)
    assert result.exit_code == 2 and cause in result.stderr and "sesame" not in result.stderr


def test_a_worker_that_cannot_start_ends_the_server(tmp_path):
    command = [*SERVE, "--device", "cuda", "--workers", "1", "--database", tmp_path / "store"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode == 2 and "no CUDA GPU" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_concurrent_requests_on_a_gpu_get_the_cpus_readings(server, four, tmp_path):
    expected = decisions(server.post("/v1/checks", files=four).json()["checks"])
    with real_server(tmp_path, "--device", "cuda", "--workers", 4) as gpu, ThreadPoolExecutor(8) as pool:
        assert gpu.get("/readyz").json()["device"] == "cuda"
        answers = list(pool.map(lambda _: gpu.post("/v1/checks", files=four), range(8)))
    assert [decisions(answer.json()["checks"]) for answer in answers] == [expected] * 8


def test_a_list_may_be_sent_as_a_file(client, model, monkeypatch):
    def post(table):
        return client.post(
            "/v1/checks", files=[*files(scan(7)), ("payees", ("mine.csv", table))], data={"payees": "Bo"}
        )

    def noting(item, options, alone, read=model.read):
        lists.append(options.payees)
        return read(item, options, alone)

    lists = []
    monkeypatch.setattr(model, "read", noting)
    assert post(b"name,city\nAnn,Salem\n").status_code == 200 and lists == [("Bo", "Ann")]
    assert_problem(refused := post(b"Ann,Salem\n"), 400, "bad_request")
    assert "mine.csv has several columns" in refused.text


def test_scripts_have_their_type_whatever_the_system_says(serve):
    mimetypes.add_type("text/plain", ".js")
    assert serve().get("/pages/app.js").headers["content-type"].startswith("text/javascript")
