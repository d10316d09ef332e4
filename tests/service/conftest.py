import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from browsing import Tabs
from playwright.sync_api import sync_playwright
from serving import StandIn, free_port, stand_in_server
from stocking import empty, stock

from checkreader.service.store.database import Database


@pytest.fixture(scope="session")
def postgresql():
    """The URL of a server of our own, less the database's name."""
    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not initdb:
        pytest.skip("needs PostgreSQL's initdb")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=tester", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql://tester@127.0.0.1:{port}"
        run("pg_ctl", "stop", "-m", "immediate")


def _new_place(request, folder):
    if getattr(request, "param", "sqlite") == "sqlite":
        return str(folder / "store.sqlite")
    server, name = request.getfixturevalue("postgresql"), f"store_{uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture
def place(request, tmp_path):
    """Of a new store: an SQLite file, unless the test is parametrized otherwise."""
    return _new_place(request, tmp_path)


@pytest.fixture
def database(place):
    with closing(Database(place)) as database:
        yield database


@pytest.fixture
def model():
    return StandIn()


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "spool").mkdir()
    return tmp_path / "spool"


@pytest.fixture
def serve(place, spool, model):
    """Starts a server with the stand-in, and gives its client. Several are replicas."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            stand_in_server(stack.enter_context(closing(Database(place))), spool, model, **settings)
        )


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture(scope="session")
def shared_servers():
    with ExitStack() as stack:
        yield stack, {}


@pytest.fixture
def office(request, shared_servers, tmp_path_factory):
    """The client of a server that many tests share, with its `database` and `place`. The store starts empty."""
    (stack, clients), kind = shared_servers, getattr(request, "param", "sqlite")
    if kind not in clients:
        place = _new_place(request, folder := tmp_path_factory.mktemp(kind))
        database = stack.enter_context(closing(Database(place)))
        clients[kind] = stack.enter_context(stand_in_server(database, folder, StandIn()))
        clients[kind].database, clients[kind].place = database, place
    empty(clients[kind].database)
    return clients[kind]


@pytest.fixture(scope="session")
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield Tabs(playwright.chromium.launch(executable_path=path))


@pytest.fixture
def tabs(chromium):
    yield chromium
    chromium.hand_on()


@pytest.fixture
def desk(office, tabs):
    """Queues the checks and opens the desk. The page has their `batch`, and `items()` gives them as they are stored."""

    def open_with(*records, rules=None, before=lambda page: None):
        batch, _ = stock(office.database, *records, rules=rules)
        page = tabs.open(office, f"review/{batch}", before=before)
        page.batch, page.items = batch, lambda: office.get(f"/v1/batches/{batch}").json()["items"]
        return page

    return open_with
