"""The review store at size: lists and searches over HTTP, the desk in Chromium, a check's room, and large uploads."""

import argparse
import io
import itertools
import random
import shutil
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
from PIL import Image
from playwright.sync_api import sync_playwright
from serve import server

from checkreader import Reader, Record
from checkreader.app.inputs.decoder import Decoder
from checkreader.app.inputs.scans import File, scans_in
from checkreader.app.output.snapshot import Snapshot, snapshot_of
from checkreader.app.schema.defaults import SHIPPED_MODEL
from checkreader.service.store.batches import Slip
from checkreader.service.store.database import Database
from checkreader.service.store.intake import Rules, Upload, queue

EXAMPLE = Path(__file__).parents[1] / "examples/check-000002.png"
LARGE_BATCH, USUAL_BATCH, REFERRED = 10_000, 400, 0.1
REPEATS, KEYED, SECONDS_A_CHECK = 9, 40, 0.7
# From the key press to the frame after the one that first shows another check with its picture.
STOPWATCH = """
window.times = [];
addEventListener("keydown", ({ key, timeStamp }) => {
  const shown = () => document.querySelector("[data-picture=ready]");
  const before = shown();
  const stop = () => times.push(performance.now() - timeStamp);
  const look = () => (shown() && shown() !== before ? setTimeout(stop) : requestAnimationFrame(look));
  if (key === "Enter") requestAnimationFrame(look);
}, true);
"""


def stored(content: bytes) -> Snapshot:
    with closing(Decoder()) as decoder:
        scan = next(scans_in(File(content, None), decoder.count_pages))
        return snapshot_of(decoder.decode(scan), scan)


def varied(record: Record, number: int, rng: random.Random) -> Record:
    record = record.model_copy(deep=True)
    record.source.path, record.fingerprint, fields = f"scan-{number}.png", None, record.fields
    record.amount.value = fields.courtesy_amount.value = fields.legal_amount.value = f"{rng.uniform(5, 900):.2f}"
    fields.micr.account, fields.check_number.value = f"{number:09}", str(rng.randrange(100, 9999))
    fields.micr.value, fields.micr.alternatives = f"⑆011000015⑆ {number:09}⑈ {fields.check_number.value}", []
    fields.payer.value = " ".join("".join(rng.choices("aeioulmnrst", k=6)).title() for _ in range(2))
    is_referred = rng.random() < REFERRED
    record.status, record.reasons = ("referred", ["low_confidence"]) if is_referred else ("accepted", [])
    return record


def fill(path: Path, count: int, model: Path) -> None:
    """Stores variants of one reading. Only the large batch's referred checks get a picture, to spare the disk."""
    (record,), picture, rng = Reader(model, "cpu").read(EXAMPLE), stored(EXAMPLE.read_bytes()), random.Random(0)
    starts = [*range(0, count - LARGE_BATCH, USUAL_BATCH), count - LARGE_BATCH, count]
    with closing(Database(str(path))) as database:
        for start, end in itertools.pairwise(starts):
            records = (varied(record, number, rng) for number in range(start, end))
            pages = (([each], picture if end == count and each.reasons else None) for each in records)
            with database.writing() as connection:
                queue(connection, Upload(str(start), "", "Scanner", Slip(expected_total="1000")), pages, Rules())


def spread(milliseconds: list[float]) -> str:
    return f"{statistics.median(milliseconds):.0f} ms, {max(milliseconds):.0f} at most"


def time_lists(client: httpx.Client, batch: str) -> None:
    for what, path in {
        "The first page's batches": "batches?limit=26",
        "100 batches": "batches",
        "The large batch, as its page asks": f"batches/{batch}?limit=25",
        "Its last page": f"batches/{batch}?limit=25&offset={LARGE_BATCH - 25}",
        "Its first 1,000 items": f"batches/{batch}",
        "A search for a common name": "items?q=mo&order=newest&limit=25",
        "A search for an amount": "items?q=123.45",
        "A search that finds nothing": "items?q=zzz",
        "A search for a name, a date and an account": "items?q=mo+3/4/2026+0004&order=newest&limit=25",
        "A search for a deposit's total": "batches?q=1234.56&limit=25",
        "The remembered choices": "payers/choices",
    }.items():
        times = [client.get(f"/v1/{path}").raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)]
        print(f"{what}: {spread([1000 * each for each in times])}")


def time_desk(client: httpx.Client, batch: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{client.base_url}/#/review/{batch}")
        page.locator("#sign-in [name=name]").fill("Clerk")
        page.keyboard.press("Enter")
        page.locator("[data-picture=ready]").wait_for()
        page.evaluate(STOPWATCH)
        for done in range(KEYED):
            time.sleep(SECONDS_A_CHECK)
            page.keyboard.press("Enter")
            page.wait_for_function(f"() => times.length > {done}")
        print(f"From Enter to the next check, {KEYED} times: {spread(page.evaluate('times'))}")


def measure_room() -> None:
    grey = Image.open(EXAMPLE).convert("L")
    bilevel = grey.point(lambda level: 255 * (level > 100)).convert("1")
    for what, (image, kind, options) in {
        "Group 4 TIFF": (bilevel, "TIFF", {"compression": "group4"}),
        "Black and white PDF": (bilevel, "PDF", {"resolution": 200}),
        "JPEG": (grey, "JPEG", {}),
        "PNG": (grey, "PNG", {}),
    }.items():
        image.save(content := io.BytesIO(), kind, **options)
        print(f"{what} of {content.tell() / 1000:.1f} kB: {len(stored(content.getvalue()).image) / 1000:.1f} kB stored")


def send_large_uploads(client: httpx.Client) -> None:
    body = EXAMPLE.read_bytes().ljust(90_000_000, b"\0")
    with ThreadPoolExecutor(5) as pool:
        answers = pool.map(lambda _: client.post("/v1/checks", content=body), range(5))
    print("Five uploads of 90 MB at once:", dict(Counter(answer.status_code for answer in answers)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50_000, help=f"Items, of which {LARGE_BATCH} are in one batch")
    parser.add_argument("--keep", type=Path, help="A folder for the store, which a later run need not fill again")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    options = parser.parse_args()
    measure_room()
    with tempfile.TemporaryDirectory() as folder:
        if not ((work := options.keep or Path(folder)) / "store.sqlite").exists():
            fill(work / "store.sqlite", options.count, options.model)
        with (
            server(work, "cpu", "--workers", "1", "--model", str(options.model)) as (url, _),
            httpx.Client(base_url=url.removesuffix("/v1/checks"), timeout=None, trust_env=False) as client,
        ):
            batch = client.get("/v1/batches?limit=1").json()["batches"][0]["id"]
            time_lists(client, batch)
            time_desk(client, batch)
            send_large_uploads(client)


if __name__ == "__main__":
    main()
