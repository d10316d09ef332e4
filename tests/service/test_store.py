"""The store's format and upkeep, and the commands that use it."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from made_records import collated, made
from PIL import Image
from serving import PAYEE, StandIn, assert_problem, files, scan, stand_in_server, wait_until
from sqlalchemy import MetaData, create_engine, func, select, text
from stocking import check

from checkreader.app.output.snapshot import Snapshot, pixels_of
from checkreader.app.schema.errors import UsageError
from checkreader.service.runtime.settings import Limits
from checkreader.service.store import tables
from checkreader.service.store.batches import Slip, delete_old_batches
from checkreader.service.store.database import Database, url_of
from checkreader.service.store.decisions import Author, Decision, Undo, decide, undo
from checkreader.service.store.intake import Rules, Upload, queue
from checkreader.service.store.items import image_of
from checkreader.service.store.summaries import whole_batch
from checkreader.training.data.datasets import Dataset

on_both = pytest.mark.parametrize("place", ["sqlite", "postgresql"], indirect=True)


@on_both
def test_the_migrations_make_the_tables_of_today(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


@on_both
def test_a_store_of_a_later_version_is_refused(database, place):
    with database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(UsageError, match="needs a newer checkreader"):
        Database(place)


def test_a_store_of_version_1_opens_whole(run, place, tmp_path):
    with closing(sqlite3.connect(place)) as old:
        old.executescript(Path(__file__).with_name("store_version_1.sql").read_text("utf-8"))
    assert run("export", "-o", tmp_path / "all.jsonl", "--database", place).exit_code == 0
    confirmed, waiting, failed = map(json.loads, (tmp_path / "all.jsonl").read_text("utf-8").splitlines())
    assert (confirmed["value"], confirmed["history"][0]["made_by"]) == ("12.50", "api")
    assert (confirmed["currency"], waiting["record"]["currency"], failed["currency"]) == ("USD", "USD", None)
    assert (waiting["duplicate_of"], failed["record"]["error"]["code"]) == (confirmed["id"], "unsupported_format")
    assert run("export", "-o", tmp_path / "set", "--database", place).exit_code == 0
    assert Dataset([tmp_path / "set"])[0].item().content.shape == (41, 10)


@on_both
def test_migrating_keeps_what_version_1_counted_and_its_history(place):
    """Each pair is one check. Its second was kept, allowed, still waits, or waits for a first that was left out."""
    engine, config = create_engine(url_of(place)), Config()
    config.set_main_option("script_location", "checkreader.app.upgrade:store")
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "1")
        (old := MetaData()).reflect(connection)

        def add(table, **values):
            connection.execute(old.tables[table].insert(), values)

        add("batches", id=(batch := "b" * 32), name="", created_by="Ann", created_at=1, changed_at=1, backs=0)
        add("uploads", id="u", batch_id=batch, fingerprint="")
        actions = [[], ["rejected", "undone", "confirmed"], [], [], ["confirmed"], [], ["rejected"], []]
        for number, done in enumerate(actions):
            record, item_id = check(amount := f"{number // 2 + 1}.00"), f"{number:032}"
            if twin := number % 2 and f"{number - 1:032}":
                _, record = collated(record, record, allow=["duplicate"] * (number == 3))
            read = {"record": record.model_dump_json(), "model": "made", "status": record.status, "sampled": False}
            review = {"state": "", "version": len(done) + 1, "corrections": {}, "misread": False, "held_until": 0}
            add("items", id=item_id, batch_id=batch, upload_id="u", duplicate_of=twin or None, **read, **review)
            add("marks", mark=amount, item_id=item_id, corrected=False)
            for action in done:
                values = {"amount": amount} if action == "confirmed" else {}
                add("changes", item_id=item_id, action=action, corrections=values, made_by="Ann", made_at=2)
    engine.dispose()
    with closing(Database(place)) as database, database.writing() as connection:
        items = whole_batch(connection, batch, 0, 10, None).items
        assert [item.state for item in items] == [
            "accepted", "confirmed", "accepted", "accepted", "confirmed", "waiting", "rejected", "accepted",
        ]  # fmt: skip
        assert [(change.version, change.action) for change in items[1].history] == list(enumerate(actions[1], 1))
        assert undo(connection, items[1].id, Undo(version=4), Author("Bob")).group == "duplicates"


@pytest.mark.parametrize("kind", ["fax", "photo"])
def test_a_stored_check_takes_about_the_room_of_its_scan_and_is_served_as_jpeg(office, examples, kind):
    image, content = Image.open(next(examples.glob("*.png"))).convert("L"), io.BytesIO()
    if kind == "fax":
        image.point(lambda level: 255 * (level > 128)).convert("1").save(content, "TIFF", compression="group4")
    else:
        image.save(content, "JPEG", quality=75)
    (item_id,) = office.post("/v1/checks?queue=1", content=content.getvalue()).json()["item_ids"]
    with office.database.reading() as connection:
        stored, _ = image_of(connection, item_id)
    assert len(stored) <= 1.2 * len(content.getvalue())
    difference = abs(pixels_of(stored).astype(int) - pixels_of(content.getvalue()))
    assert difference.max() == 0 if kind == "fax" else difference.mean() < 2
    served = Image.open(io.BytesIO(office.get(f"/v1/items/{item_id}/image").content))
    assert (served.format, served.size) == ("JPEG", image.size)


def test_a_new_store_is_private_and_another_file_is_left_alone(database, place, tmp_path):
    assert Path(place).stat().st_mode & 0o077 == 0
    (other := tmp_path / "notes.txt").write_text("Not a database, but notes.")
    with pytest.raises(UsageError, match="cannot be opened: file is not a database"):
        Database(str(other))
    assert other.read_text() == "Not a database, but notes."


@on_both
def test_retention_deletes_all_of_a_finished_batch_and_nothing_that_waits(client, database, tmp_path):
    done, waiting = (
        client.post("/v1/checks?queue=true", files={"file": (name, content)}).json()
        for name, content in (("forget-me.png", scan(1)), ("b.png", scan(2, "referred")))
    )
    client.post(f"/v1/items/{done['item_ids'][0]}/decision", json={"version": 1, "values": {"amount": "3"}})
    assert (delete_old_batches(database, days=1), delete_old_batches(database, days=0)) == (0, 1)
    assert [batch["id"] for batch in client.get("/v1/batches").json()["batches"]] == [waiting["batch_id"]]
    with database.reading() as connection:
        kept = (tables.uploads, tables.pages, tables.readings, tables.item_states, tables.events)
        assert [connection.scalar(select(func.count()).select_from(table)) for table in kept] == [1, 1, 1, 1, 0]
        with_keys = select(tables.readings.c.id).select_from(tables.duplicate_keys.outerjoin(tables.readings))
        assert set(connection.scalars(with_keys)) == set(waiting["item_ids"])
    assert not any(b"forget-me" in path.read_bytes() for path in tmp_path.glob("store.sqlite*"))


def test_a_dataset_holds_only_what_a_person_confirmed(serve, run, place, tmp_path):
    client, sampling, folder = serve(), serve(review_share=1), tmp_path / "set"
    ids = client.post("/v1/checks?queue=1", files=files(scan(1), *(scan(n, "referred") for n in (2, 3, 4)))).json()
    assert "nothing to train on" in run("export", "-o", folder, "--database", place).stderr
    (drawn,) = sampling.post("/v1/checks?queue=1", content=scan(5)).json()["item_ids"]
    client.post(f"/v1/items/{ids['item_ids'][1]}/decision", json={"version": 1, "values": {"amount": "20"}})
    client.post(f"/v1/items/{ids['item_ids'][2]}/decision", json={"version": 1, "verdict": "rejected"})
    client.post(f"/v1/items/{drawn}/decision", json={"version": 1, "values": {"amount": "5", "payee": PAYEE}})
    assert run("export", "-o", folder, "--database", place).exit_code == 0
    assert [(example.values, example.fair) for example in Dataset([folder])] == [
        ({"amount": "20.00", "sample": "referred"}, False),
        ({"amount": "5.00", "payee": PAYEE, "sample": "random"}, True),
    ]
    assert f"'{PAYEE[:5]}" in (folder / "labels.csv").read_text()
    assert "--overwrite" in run("export", "-o", folder, "--database", place).stderr


def test_each_check_of_a_page_is_cut_out_for_the_dataset(database, run, place, tmp_path):
    records = [made("page", f"{x}.00", polygon=[(x, 0), (x + 100, 0), (x + 100, 80), (x, 80)]) for x in (20, 200)]
    with database.writing() as connection:
        page = records, Snapshot(scan(200), 400, 80)  # stored at half its size
        queued = queue(connection, Upload("key", "", "Clerk", Slip()), [page], Rules())
        decide(connection, queued.item_ids[1], Decision(version=1, values={"amount": "200"}), Author("Clerk"))
    run("export", "-o", tmp_path / "set", "--database", place)
    assert [Image.open(path).size for path in tmp_path.glob("set/*.jpg")] == [(53, 40)]


def test_export_names_what_is_wrong(run, database, place, tmp_path):
    for arguments, cause in {
        ("--database", tmp_path / "none"): "no review store",
        ("--database", place, "--batch", "1"): "no such batch",
        ("--database", place, "--field", "date"): "dataset folder",
    }.items():
        result = run("export", "-o", tmp_path / "out.csv", *arguments)
        assert result.exit_code == 2 and cause in result.stderr and not list(tmp_path.glob("out*"))


@pytest.mark.slow
def test_a_queued_run_is_one_batch_however_often_it_is_resumed(run, workers_here, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    reading = "read", examples, "--queue", "--workers", 1, "-o", tmp_path / "out.csv", "--expect-count", 4
    assert "Queued for review as batch" in run(*reading).stderr
    first = (tmp_path / "out.csv").read_text("utf-8")
    # As after a kill between the store and the journal.
    with closing(sqlite3.connect(tmp_path / ".out.csv.journal")) as journal, journal:
        journal.execute("DELETE FROM pages WHERE rowid > 2")
    assert run(*reading, "--resume").exit_code == 0 and (tmp_path / "out.csv").read_text("utf-8") == first
    assert run("export", "-o", tmp_path / "final.csv").exit_code == 0
    with (tmp_path / "final.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["value"] for row in rows] == [row["value"] for row in csv.DictReader(first.splitlines())]
    assert len({row["batch"] for row in rows}) == 1


@on_both
@pytest.mark.slow
def test_an_upload_that_is_answered_at_once_outlasts_its_server(place, spool, serve, monkeypatch):
    monkeypatch.setattr("checkreader.service.store.inbox.SECONDS_TAKEN", 0.3)
    monkeypatch.setattr("checkreader.service.uploads.backlog._SECONDS_BETWEEN_LOOKS", 0.1)

    def post(client, key, *contents, **params):
        headers = {"Prefer": "respond-async", "Idempotency-Key": key}
        return client.post("/v1/checks", files=files(*contents), params={"queue": 1} | params, headers=headers)

    (stuck := StandIn()).gate.clear()
    stuck.gate.set, release = lambda: None, stuck.gate.set  # so that the server ends with the pages unread
    with closing(Database(place)) as database, stand_in_server(database, spool, stuck) as client:
        answer, retry = (post(client, "a", scan(5), b"", external_id="x") for _ in range(2))
        path = str(answer.url.join(answer.headers["location"]).path)
        assert (answer.status_code, retry.status_code, retry.json()) == (202, 202, answer.json())
        assert (client.get(path).json()["being_read"], client.get(path).json()["items"]) == (1, [])
        assert_problem(client.post(f"{path}/close"), 409, "conflict")
    release()
    client = serve(limits=Limits(checks=2))
    post(client, "b", *[scan(1)] * 3, batch=answer.json()["batch_id"])
    wait_until(lambda: not client.get(path).json()["being_read"])
    items = client.get("/v1/items?external_id=x").json()["items"]
    assert [(item["state"], item["value"]) for item in items] == [("accepted", "5.00"), ("failed", None)]
    assert post(client, "a", scan(5), b"", external_id="x").json()["item_ids"] == [item["id"] for item in items]
    refused = [item["record"]["error"]["code"] for item in client.get(path).json()["items"] if not item["external_id"]]
    assert refused == ["too_large"] * 3
