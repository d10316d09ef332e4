"""The pages in a real browser, as a clerk and a bookkeeper use them."""

import csv
import io
from decimal import Decimal

from playwright.sync_api import expect

MILLISECONDS_TO_LOOK = 300
DESKTOP = {"width": 1366, "height": 768}
expect.set_options(timeout=30_000)


class Tabs:
    """Opens pages, each person's with cookies of their own. No page may throw, or ask another host for anything.

    A new tab costs a process, so the tests hand theirs on.
    """

    def __init__(self, browser):
        self._browser, self._spare, self._open, self._signed_in, self._faults = browser, [], [], {}, []

    def open(self, client, view="", name="Clerk", password="", before=lambda page: None):
        home = str(client.base_url).rstrip("/")
        if same := [page for page in self._open if self._signed_in[page.context] == (home, name)]:
            page = same[0].context.new_page()
        else:
            page = self._spare.pop(0) if self._spare else self._browser.new_context(viewport=DESKTOP).new_page()
        if not hasattr(page, "home"):
            page.on("pageerror", lambda error: self._faults.append(error))
            page.on(
                "request",
                lambda sent: sent.url.startswith((page.home, "blob:", "data:")) or self._faults.append(sent.url),
            )
        page.home = home
        self._open.append(page)
        if is_new := self._signed_in.get(page.context) != (home, name):
            page.context.clear_cookies()
        before(page)
        page.goto(f"{home}/#/{view}")
        if is_new:
            sign_in(page, name, password)
        self._signed_in[page.context] = home, name
        return page

    def hand_on(self):
        for page in reversed(self._open):
            page.unroute_all(behavior="ignoreErrors")
            if page is not page.context.pages[0]:
                page.close()
                continue
            if not page.locator("#sign-in").is_hidden():
                del self._signed_in[page.context]
            page.evaluate("addEventListener('pagehide', () => sessionStorage.clear())")
            page.goto("about:blank")
            self._spare.insert(0, page)
        faults, self._open, self._faults = self._faults, [], []
        assert not faults


def sign_in(page, name, password=""):
    page.locator("#sign-in [name=name]").fill(name)
    if password:
        page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def on_the_desk(page, amount):
    expect(page.locator("[name=amount]")).to_have_value(amount)
    expect(page.locator("[name=amount]")).to_be_focused()
    expect(page.locator("[data-picture=ready]")).to_be_visible()


def press(page, *keys):
    """As a person would, who does not press Enter twice within a moment."""
    for key in keys:
        if key == "Enter" and getattr(page, "last_key", None) == key:
            page.wait_for_timeout(MILLISECONDS_TO_LOOK)
        page.keyboard.press(key)
        page.last_key = key


def key_in(page, field, text):
    page.locator(f"[name={field}]").select_text()
    page.keyboard.type(text)


def asked(page, words):
    expect(page.get_by_role("alertdialog")).to_contain_text(words)


def saved(page, *statuses):
    """Waits until the history shows these, the last decision first."""
    expect(page.locator(".history .status")).to_have_text(list(statuses))


def drop(page, **contents):
    page.set_input_files(
        "[type=file]", [{"name": n, "mimeType": "image/png", "buffer": c} for n, c in contents.items()]
    )


def download(page, words="Download CSV"):
    with page.expect_download() as started:
        page.get_by_role("button", name=words).click()
    return started.value.path().read_bytes()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def sum_of(values):
    return sum(Decimal(str(value or 0)) for value in values)


def outcomes(page):
    return [(item["state"], item["value"]) for item in page.items()]


def held_back(page, pattern):
    """Returns the list of the matching requests, none of which is answered until the test does it."""
    page.route(pattern, lambda route: routes.append(route))
    return (routes := [])


def let_through(page, pattern, routes):
    for route in routes:
        route.continue_()
    page.unroute(pattern)


def decide(office, item_id, version=1, **decision):
    office.post(f"/v1/items/{item_id}/decision", json={"version": version, **decision}).raise_for_status()


def choose(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        button.click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})
