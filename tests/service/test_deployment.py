"""The service as others run it: replicas behind a proxy's prefix, another browser, and a generated client."""

import importlib
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from browsing import MILLISECONDS_TO_LOOK, rows_of
from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from serving import free_port, scan, wait_until

from checkreader.service.runtime.credentials import Credentials

_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    log_format upstreams $upstream_addr;
    access_log access.log upstreams;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    upstream replicas { %s }
    server {
        listen 127.0.0.1:%d;
        location /bank/checks/ {
            proxy_pass http://replicas/;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $remote_addr;
        }
    }
}
"""
pytestmark = pytest.mark.slow


@pytest.fixture
def proxied(serve, tmp_path):
    """The client of an nginx that sends requests to two replicas in turn."""
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("needs nginx")
    replicas, port = [serve(credentials=Credentials(api_key="sesame")) for _ in range(2)], free_port()
    servers = " ".join(f"server {replica.base_url.netloc.decode()};" for replica in replicas)
    (tmp_path / "nginx.conf").write_text(_NGINX % (servers, port))
    key, url = {"Authorization": "Bearer sesame"}, f"http://127.0.0.1:{port}/bank/checks/"

    def is_up():
        assert process.poll() is None
        with suppress(httpx.ConnectError):
            return client.get("healthz").is_success

    with (
        subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process,
        httpx.Client(base_url=url, headers=key, timeout=300, trust_env=False) as client,
    ):
        try:
            wait_until(is_up)
            yield client
        finally:
            process.terminate()


@pytest.fixture
def firefox(tmp_path):
    """Driven by Mozilla's own client, since Playwright needs a build of its own."""
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    one_process = {"fission.autostart": False, "dom.ipc.processPrelaunch.enabled": False}  # it starts sooner
    browser = Marionette(
        bin=path, port=free_port(), headless=True, gecko_log=str(tmp_path / "gecko.log"), prefs=one_process
    )
    browser.start_session()
    browser.timeout.implicit = 60
    yield browser
    browser.cleanup()


@pytest.mark.parametrize("place", ["postgresql"], indirect=True)
def test_a_deposit_in_firefox_through_a_prefix_to_two_replicas(proxied, firefox, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def shows(selector, words, what="textContent"):
        script = "return document.querySelector(arguments[0])?.[arguments[1]] ?? ''"
        Wait(firefox, 60).until(lambda _: words in firefox.execute_script(script, [selector, what]), message=words)

    def on_the_desk(amount):
        shows("[name=amount]:focus", amount, "value")
        find("[data-picture=ready]")

    def press(text, held=Keys.NULL):
        time.sleep(MILLISECONDS_TO_LOOK / 1000 * (text == Keys.ENTER))
        keys = firefox.actions.sequence("key", "keyboard")
        (keys.send_keys(text) if held == Keys.NULL else keys.key_down(held).send_keys(text).key_up(held)).perform()

    for name, dollars in {"a": 20, "b": 30, "c": 30}.items():
        (tmp_path / f"{name}.png").write_bytes(scan(dollars, "referred"))
    firefox.navigate(str(proxied.base_url))
    find("#sign-in[open]")
    press(f"Clerk{Keys.TAB}sesame{Keys.ENTER}")
    find("[type=file]").send_keys("\n".join(str(tmp_path / f"{name}.png") for name in "abc"))
    find(".batch .primary").click()
    on_the_desk("20.00")
    press(f"{Keys.ENTER}1222.22")
    on_the_desk("1222.22")
    press("u", Keys.ALT)
    on_the_desk("20.00")
    press(f"{Keys.TAB * 5}t011000015t 77o")
    shows(".micr .echo", "Account 77")
    for next_amount in ("1222.22", "30.00"):
        press(Keys.ENTER)
        on_the_desk(next_amount)
    press(Keys.ENTER)
    shows(".prompt", "Is this a duplicate?")
    press("x", Keys.ALT)
    find(".empty .primary").click()
    shows(".sum", "1,242.22")
    rows = rows_of(proxied.get(f"v1/batches/{firefox.get_url().rpartition('/')[2]}/results?format=csv").content)
    assert [(row["value"], row["reviewed_by"]) for row in rows] == [
        ("20.00", "Clerk"),
        ("1222.22", "Clerk"),
        ("", "Clerk"),
    ]
    assert len(set((tmp_path / "access.log").read_text().split()) - {"-"}) == 2
    find("[href=docs]").click()
    for button in ("[data-path='/v1/review/accuracy']", ".try-out__btn", ".execute"):
        find(button).click()
    shows(".request-url pre", f"{proxied.base_url}v1/review/accuracy")


def test_a_generated_client_builds_without_warnings_and_works(office, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_bytes(office.get("/openapi.json").content)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')  # they would only format the code
    options = "--path openapi.json --config config.json --meta none --output-path generated --fail-on-warning"
    command = [sys.executable, "-m", "openapi_python_client", "generate", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    monkeypatch.syspath_prepend(tmp_path)

    def call(name, *arguments, **keywords):
        return importlib.import_module(f"generated.api.{name}").sync(*arguments, client=client, **keywords)

    client = importlib.import_module("generated").Client(str(office.base_url)).set_httpx_client(office)
    body = importlib.import_module("generated.types").File(scan(20))
    (item_id,) = call("reading.read_checks", body=body, queue=True).item_ids
    assert call("review.get_item", item_id).value == "20.00"
    assert call("review.get_image", item_id).payload.read(2) == b"\xff\xd8"
    assert call("batches.get_batch", "0" * 32).code == "not_found"

    example = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/phone.md").read_text("utf-8"), re.S)
    exec(example[1], names := {})
    for _ in range(2):
        assert names["deposit"](client, scan(30), scan(30, "back"), "30", "first try") == ["Accepted."]
    assert names["deposit"](client, scan(30), b"", "30", "second try") == ["The back: The file is empty."]
    assert len(office.get("/v1/items?q=30.00").json()["items"]) == 1
