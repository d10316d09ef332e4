"""Servers to test: the command itself, and the same application around a stand-in for the model."""

import asyncio
import io
import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from functools import partial

import httpx
import uvicorn
from in_process import InThisProcess
from made_records import made
from PIL import Image

from checkreader.app.batch.workers.job import JobSettings, ModelInfo
from checkreader.app.batch.workers.pool import WorkerPool
from checkreader.app.batch.workers.readers import ReaderPool
from checkreader.app.inputs.decoder import Decoder
from checkreader.app.schema.errors import InputError
from checkreader.app.schema.records import Record
from checkreader.service.http.limits import Admission
from checkreader.service.routes.app import create_app
from checkreader.service.runtime.context import Parts
from checkreader.service.runtime.engine import Engine
from checkreader.service.runtime.metrics import Metrics
from checkreader.service.runtime.settings import ServerSettings
from checkreader.service.uploads.backlog import work_off

SERVE = [sys.executable, "-m", "checkreader", "serve", "--port", "0"]
PAYEE = '=<img src=x onerror="document.title=1">'
_HEIGHTS = {
    "accepted": 40, "referred": 41, "back": 42, "foreign": 43, "us funds": 44, "torn": 45,
    "blank back": 46, "coupon": 47,
}  # fmt: skip


def scan(dollars, status="accepted"):
    """A picture that the stand-in reads as this."""
    picture = Image.new("L", (dollars, _HEIGHTS[status]), 200)
    picture.paste(20, (dollars // 4, 20, dollars // 2, 21))  # no cash letter takes a blank front
    picture.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def files(*contents):
    return [("file", (f"{number}.png", content)) for number, content in enumerate(contents)]


def assert_problem(response, status, code):
    assert (response.status_code, response.json()["code"]) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class StandIn:
    """It reads while `gate` is set, and notes its pages."""

    def __init__(self):
        self.pages, self.alone, self.gate = [], [], threading.Event()
        self.gate.set()
        self.name, self.successor = "made", None

    def model_info(self):
        return ModelInfo(self.name)

    def reloaded(self):
        if isinstance(self.successor, Exception):
            raise self.successor
        return self.successor or self

    def read(self, item, options, alone):
        self.pages.append(item.source)
        self.alone.append(alone)
        self.gate.wait()
        return [self._record(item, options)]

    def _record(self, item, options):
        if isinstance(item.content, InputError):
            return Record.failed(item.source, item.content, "made")
        height, dollars = item.content.shape
        more = {"source": item.source, "country": options.country.replace("auto", "us"), "model": self.name}
        if height == _HEIGHTS["referred"]:
            more |= {"status": "referred", "reasons": ["low_confidence"], "messages": ["It is not sure enough."]}
        if height == _HEIGHTS["foreign"]:
            more |= {"status": "referred", "reasons": ["foreign"], "flags": ["foreign"], "country": None}
        if height == _HEIGHTS["us funds"]:
            more |= {"country": "ca", "currency": "USD"}
        if height in (_HEIGHTS["back"], _HEIGHTS["blank back"]):
            more |= {"status": "referred", "reasons": ["not_a_check"], "looks_like": "back"}
            more["endorsed"] = height == _HEIGHTS["back"]
        if height == _HEIGHTS["coupon"]:
            more |= {"status": "referred", "reasons": ["not_a_check"], "looks_like": "coupon"}
        if item.is_lone_front:
            back = None if item.back is None else {"source": item.source, "text": options.endorsement}
            more |= {"keyed_amount": item.keyed_amount, "back": back}
        micr = "⑆012345672⑆ 0012345⑈"
        if height == _HEIGHTS["torn"]:
            micr, more["fingerprint"] = None, {"pixels": item.digest, "ink": "0"}
        return made("", f"{dollars}.00", [f"{dollars + 1}.00"], micr, payee=PAYEE, **more)


@contextmanager
def stand_in_server(database, spool, model, **settings):
    decoders, readers = (WorkerPool(partial(InThisProcess, make), 1) for make in (Decoder, lambda: model))
    engine = Engine(
        partial(ReaderPool, decoders, readers, 60), 1, lambda: WorkerPool(partial(InThisProcess, model.reloaded), 1)
    )
    settings = ServerSettings(JobSettings(b"", "cpu"), **settings)
    admission = Admission(settings.limits)
    app = create_app(parts := Parts(settings, engine, database, admission, Metrics(admission, engine), spool))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off"))
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def serve():
        await engine.start()
        backlog = asyncio.create_task(work_off(parts))
        await server.serve([listener])
        backlog.cancel()

    (thread := threading.Thread(target=lambda: asyncio.run(serve()))).start()
    with listener, closing(decoders), _client(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
        try:
            yield client
        finally:
            model.gate.set()
            server.should_exit = True
            thread.join()


def _client(url):
    return httpx.Client(base_url=url, timeout=300, trust_env=False)


@contextmanager
def real_server(folder, *options, **environment):
    """Yields a client that has the server's `process` and the path of its `log`."""
    environment = (
        os.environ | {"CHECKREADER_DATABASE": str(folder / "store.sqlite"), "TMPDIR": str(folder)} | environment
    )
    with (log := folder / "log").open("w") as stream:
        process = subprocess.Popen([*SERVE, *map(str, options)], stderr=stream, env=environment)
    try:
        wait_until(lambda: '"ready"' in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        with _client(json.loads(log.read_text().splitlines()[0])["url"]) as client:
            client.process, client.log = process, log
            yield client
    finally:
        process.terminate()
        process.wait()
