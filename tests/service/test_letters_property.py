"""Whatever is done at two replicas, no check is in two letters but by a resend, and each letter is the ledger's."""

import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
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
from made_deposits import BANK, read_as
from stocking import empty, stock_with_backs
from x9_checker import faults_in, parse

from checkreader.app.inputs.settings import load_settings
from checkreader.service.store import letters
from checkreader.service.store.database import Database

_ANY, _CHECK, _SETTINGS = st.integers(0, 99), st.integers(1, 5), load_settings({"bank": BANK})
pytestmark = pytest.mark.slow


class Killed(BaseException):
    """Like a kill, it passes every handler, and takes what is not committed with it."""


class Treasury(RuleBasedStateMachine):
    def __init__(self, database, replicas):
        super().__init__()
        empty(database)
        self.database, self.replicas, self.turns = database, replicas, 0
        self.batches, self.letters = [], {}

    @property
    def client(self):
        self.turns += 1
        return self.replicas[self.turns % 2]

    def batch(self, which):
        return self.batches[which % len(self.batches)]

    def state(self, batch):
        return self.client.get(f"/v1/batches/{batch}").json()

    def take_note(self, batch, before):
        """Holds any new letter against what the batch held just before."""
        for letter in self.client.get(f"/v1/batches/{batch}/letters").json()["letters"]:
            content = self.client.get(f"/v1/batches/{batch}/letters/{letter['id']}").content
            if letter["id"] not in self.letters:
                due = [item for item in before["items"] if item["counted"] and not item["sent_in"]]
                assert faults_in(content) == [] and letter["item_ids"] == [item["id"] for item in due]
                assert self.dollars_in(content) == [float(item["value"]) for item in due]
                assert self.state(batch)["closed_by"]
            assert self.letters.setdefault(letter["id"], content) == content

    @staticmethod
    def dollars_in(content):
        return [int(record["cents"]) / 100 for record in parse(content) if record["kind"] == "25"]

    @initialize(first=_CHECK, second=_CHECK)
    def start(self, first, second):
        self.upload(0, first, True)
        self.upload(0, second, True)

    @rule(which=_ANY, number=_CHECK, is_new=st.booleans())
    def upload(self, which, number, is_new):
        into = None if is_new or self.state(self.batch(which))["closed_by"] else self.batch(which)
        batch, _ = stock_with_backs(self.database, read_as(f"{number}.00", serial=f"{number:04}"), batch=into)
        self.batches += [batch] * (not into)

    @rule(which=_ANY, item=_ANY, action=st.sampled_from(["confirmed", "rejected", "undo"]))
    def decide(self, which, item, action):
        items = self.state(self.batch(which))["items"]
        item = items[item % len(items)]
        body = {} if action == "undo" else {"verdict": action, "values": {"amount": item["values"]["amount"]}}
        body |= {"version": item["version"], "ask_about_duplicates": action == "confirmed"}
        answer = self.client.post(f"/v1/items/{item['id']}/{'undo' if action == 'undo' else 'decision'}", json=body)
        assert answer.status_code in ((409,) if item["sent_in"] else (200, 409))

    @rule(which=_ANY)
    def export(self, which):
        before = self.state(batch := self.batch(which))
        answer = self.client.get(f"/v1/batches/{batch}/results?format=x937")
        self.take_note(batch, before)
        is_fit = not before["counts"]["waiting"] and before["checks"] > 0
        assert answer.status_code == (200 if is_fit else 409) and (
            not is_fit or answer.content in self.letters.values()
        )

    @rule(which=_ANY, step=st.sampled_from(["write_deposit", "_enter", "close_batch", "copy_letter"]))
    def be_killed_while_exporting(self, which, step):
        before = self.state(batch := self.batch(which))
        if not before["counts"]["waiting"] and any(item["counted"] and not item["sent_in"] for item in before["items"]):
            with (
                tempfile.TemporaryDirectory() as folder,
                patch.object(letters, step, side_effect=Killed),
                pytest.raises(Killed),
            ):
                letters.export_letter(self.database, Path(folder, "a.x937"), "x937", batch, None, _SETTINGS, "Ann")
            self.take_note(batch, before)

    @rule(which=_ANY, action=st.sampled_from(["reopen", "reopen", "close"]))
    def reopen_or_close(self, which, action):
        self.client.post(f"/v1/batches/{self.batch(which)}/{action}").raise_for_status()

    @precondition(lambda self: len(self.batches) > 1)
    @rule(which=_ANY)
    def delete(self, which):
        self.client.delete(f"/v1/batches/{self.batches.pop(which % len(self.batches))}").raise_for_status()

    @precondition(lambda self: self.letters)
    @rule(which=_ANY)
    def resend(self, which):
        for letter in self.client.get(f"/v1/batches/{self.batch(which)}/letters").json()["letters"][:1]:
            header, *rest = parse(
                self.client.post(f"/v1/batches/{self.batch(which)}/letters/{letter['id']}/resend").content
            )
            assert (header["resend"], rest) == ("Y", parse(self.letters[letter["id"]])[1:])

    @invariant()
    def nothing_is_in_two_letters(self):
        contents = list(self.letters.values())
        records = [record for content in contents for record in parse(content)]
        for values in (
            [dollars for content in contents for dollars in self.dollars_in(content)],
            [record["sequence"] for record in records if record["kind"] == "25"],
            [str(record) for record in records if record["kind"] == "01"],
        ):
            assert max(Counter(values).values(), default=1) == 1


@pytest.mark.parametrize("place", ["sqlite", "postgresql"], indirect=True)
def test_no_check_is_in_two_letters(serve, place, monkeypatch):
    monkeypatch.setattr("checkreader.app.output.bitonal.binarized", lambda grey: np.asarray(grey < 128))  # for speed
    replicas = [serve(office=_SETTINGS) for _ in range(2)]
    with closing(Database(place)) as database:
        quick = settings(max_examples=6, stateful_step_count=30, phases=[Phase.generate])
        run_state_machine_as_test(lambda: Treasury(database, replicas), settings=quick)
