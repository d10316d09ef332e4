"""Whatever two reviewers do, the page, the API and the exports agree with each other and with a plain model."""

import io
import json
from dataclasses import dataclass, field
from decimal import Decimal
from uuid import uuid4

import httpx
import openpyxl
import pytest
from browsing import rows_of, sum_of
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from playwright.sync_api import expect
from serving import files, scan
from stocking import empty

# So few that the same check often comes twice, by upload or by correction.
_DOLLARS = st.integers(1, 4)
_SCANS = st.lists(st.tuples(_DOLLARS, st.sampled_from(["accepted", "referred"])), min_size=1, max_size=3)
_ANY, _REVIEWER = st.integers(0, 99), st.sampled_from(["Ann", "Bob"])
pytestmark = pytest.mark.slow


@dataclass
class Check:
    id: str
    read: int
    is_sure: bool
    events: list = field(default_factory=list)  # who did what
    standing: list = field(default_factory=list)  # of each decision: verdict, corrected dollars, the checks it is not

    @property
    def decision(self):
        return self.standing[-1] if self.standing else (None, None, set())

    @property
    def dollars(self):
        return self.decision[1] or self.read

    def repeats(self, other):
        told_apart = other.id in self.decision[2] or self.id in other.decision[2]
        return not told_apart and {self.read, self.dollars} & {other.read, other.dollars}


class Office(RuleBasedStateMachine):
    def __init__(self, client, reviewers, page):
        super().__init__()
        empty(client.database)
        self.client, self.reviewers, self.page = client, reviewers, page
        self.batch = client.post("/v1/batches", json={}).json()["id"]
        self.checks, self.acknowledged, self.seen = [], [], {}
        self.mirror, self.cursor = {}, "0"

    def send(self, who, path, **request):
        request["headers"] = {"Idempotency-Key": uuid4().hex}
        if (answer := self.reviewers[who].post(path, **request)).is_success:
            self.acknowledged.append((who, path, request))
        return answer

    def is_held(self, check):
        earlier = self.checks[: self.checks.index(check)]
        return any(other.decision[0] != "rejected" and check.repeats(other) for other in earlier)

    def expected(self, check):
        """Returns its state, and what it adds to the total."""
        if (verdict := check.decision[0]) == "rejected" or self.is_held(check):
            return "rejected" if verdict == "rejected" else "waiting", 0
        return verdict or ("accepted" if check.is_sure else "waiting"), check.dollars

    def change(self, who, check, route, looks_first, **body):
        """Returns the changed item, or None. A reviewer who does not look first may know an old version."""
        now = len(check.events) + 1
        version = now if looks_first else self.seen.get((who, check.id), 1)
        answer = self.send(who, f"/v1/items/{check.id}/{route}", json={"version": version, **body})
        if version != now or (route == "undo" and not check.standing):
            assert answer.json()["code"] == "conflict"
        elif answer.is_success:
            self.seen[who, check.id] = now + 1
            check.events.append((who, body.get("verdict", "undone")))
            return answer.json()
        else:
            assert answer.json()["code"] in ("duplicate", "last_copy") and not body["despite_duplicate"]
        return None

    @initialize(scans=_SCANS)
    def start(self, scans):
        self.upload("Ann", scans)

    @precondition(lambda self: len(self.checks) < 7)
    @rule(who=_REVIEWER, scans=_SCANS)
    def upload(self, who, scans):
        answer = self.send(who, f"/v1/checks?batch={self.batch}", files=files(*(scan(*each) for each in scans)))
        for item_id, (dollars, status) in zip(answer.json()["item_ids"], scans, strict=True):
            self.checks.append(Check(item_id, dollars, status == "accepted"))

    @rule(who=_REVIEWER, which=_ANY, looks_first=st.booleans(), dollars=_DOLLARS, despite=st.booleans())
    def confirm(self, who, which, looks_first, dollars, despite):
        check = self.checks[which % len(self.checks)]
        decision = {"values": {"amount": str(dollars)}, "despite_duplicate": despite, "ask_about_duplicates": True}
        if item := self.change(who, check, "decision", looks_first, verdict="confirmed", **decision):
            others = set(item["history"][-1]["distinct_from"])
            assert despite or others == check.decision[2]
            check.standing.append(("confirmed", dollars, others))
            assert self.expected(check) == ("confirmed", dollars)

    @rule(who=_REVIEWER, which=_ANY, looks_first=st.booleans(), despite=st.booleans())
    def leave_out(self, who, which, looks_first, despite):
        check = self.checks[which % len(self.checks)]
        decision = {"verdict": "rejected", "despite_duplicate": despite, "ask_about_duplicates": True}
        if self.change(who, check, "decision", looks_first, **decision):
            check.standing.append(("rejected", check.decision[1], set()))

    @precondition(lambda self: any(check.events for check in self.checks))
    @rule(who=_REVIEWER, which=_ANY, looks_first=st.booleans())
    def undo(self, who, which, looks_first):
        decided = [check for check in self.checks if check.events]
        if self.change(who, check := decided[which % len(decided)], "undo", looks_first):
            check.standing.pop()

    @rule(which=_ANY)
    def retry(self, which):
        who, path, request = self.acknowledged[which % len(self.acknowledged)]
        self.reviewers[who].post(path, **request).raise_for_status()

    @invariant()
    def the_api_and_its_feed_agree_with_the_model(self):
        batch = self.client.get(f"/v1/batches/{self.batch}").json()
        self.items = items = batch["items"]
        assert [item["id"] for item in items] == [check.id for check in self.checks]
        for item, check in zip(items, self.checks, strict=True):
            assert (item["state"], Decimal(item["value"]) if item["counted"] else 0) == self.expected(check)
            assert [(change["made_by"], change["action"]) for change in item["history"]] == check.events
        self.total = sum(self.expected(check)[1] for check in self.checks)
        assert sum_of(row["total"] for row in batch["totals"] if row["group"] == "all checks") == self.total
        changes = self.client.get("/v1/items", params={"cursor": self.cursor}).json()
        self.mirror, self.cursor = self.mirror | {item["id"]: item for item in changes["items"]}, changes["cursor"]
        assert [self.mirror[item["id"]] for item in items] == items

    def teardown(self):
        if self.checks:
            self.the_api_and_its_feed_agree_with_the_model()
            self.the_exports_and_the_page_agree()

    def the_exports_and_the_page_agree(self):
        def exported(style):
            return self.client.get(f"/v1/batches/{self.batch}/results?format={style}").content

        expected = [self.expected(check) for check in self.checks]
        assert [json.loads(line) for line in exported("jsonl").splitlines()] == self.items
        book = openpyxl.load_workbook(io.BytesIO(exported("xlsx")))
        header, *cells = book["Checks"].values
        for rows in (rows_of(exported("csv")), [dict(zip(header, row, strict=True)) for row in cells]):
            assert [(row["state"], sum_of([row["value"]])) for row in rows] == expected
        assert sum_of(row[3] for row in book["Summary"].values if row[1] == "all checks") == self.total
        self.page.evaluate(f"location.hash = '#/batch/{self.batch}'")
        expect(self.page.locator("tr.item")).to_have_class([f"item {state}" for state, _ in expected])
        expect(self.page.locator("tr.item strong")).to_have_text([f"{n}.00 USD" for _, n in expected if n])
        expect(self.page.locator(".sum td:last-child")).to_have_text([f"{self.total}.00"] if self.total else [])


def test_nothing_acknowledged_is_lost_or_doubled_and_every_view_agrees(office, tabs):
    def reviewer(name):
        client = httpx.Client(
            base_url=office.base_url, headers={"X-Requested-With": "pages"}, trust_env=False, timeout=300
        )
        client.post("/session", json={"name": name})
        return client

    reviewers, page = {name: reviewer(name) for name in ("Ann", "Bob")}, tabs.open(office)
    expect(page.locator("#who")).to_have_text("Clerk")
    # Shrinking would take minutes in a browser.
    quick = settings(max_examples=6, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Office(office, reviewers, page), settings=quick)
