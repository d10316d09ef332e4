import json
import sqlite3
from contextlib import closing

from made_records import made
from PIL import Image, TiffImagePlugin
from test_results import MODEL, OPTIONS

from checkreader.app.batch.destination import Destination, opened_results
from checkreader.app.batch.journal import ReadPage
from checkreader.app.batch.origin import Origin
from checkreader.app.inputs.folders import scan_files
from checkreader.app.inputs.scans import Scan
from checkreader.app.output.totals import Totals
from checkreader.app.schema.records import Source
from checkreader.app.upgrade.journal import _hash_of


def test_a_run_that_the_first_release_stopped_among_thumbnails_gives_each_page_once(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tiff := tmp_path / "scans.tif", new=True) as file:
        for is_thumbnail in (0, 1) * 3:
            Image.new("L", (6, 3) if is_thumbnail else (60, 30)).save(file, "TIFF", tiffinfo={254: is_thumbnail})
            file.newFrame()
    (file,), output = scan_files(tiff), tmp_path / "out.jsonl"

    def run(amounts, resume):
        to = Destination(output, "jsonl", resume=resume)
        with opened_results(to, MODEL, OPTIONS, Totals(), print, print) as results:
            for page, amount in enumerate(amounts, 1):
                scan = Scan(file, Source(path="scans.tif", page=page))
                if not results.earlier.has_scan(scan):
                    results.add(ReadPage(scan, amount, [made("", amount, source=scan.source)]))
        return [
            (each["source"]["page"], each["amount"]["value"])
            for each in map(json.loads, output.read_text().splitlines())
        ]

    run(["1.00", "0.01", "2.00"], resume=False)  # the second is the first page's thumbnail
    origin = Origin(model=MODEL.name, model_is_shipped=False, options=OPTIONS, queue=False)
    with closing(sqlite3.connect(tmp_path / ".out.jsonl.journal")) as journal, journal:
        journal.execute("UPDATE run SET options = ?", (_hash_of(origin, 0.01),))
        journal.executescript("DROP TABLE sent; PRAGMA user_version = 1")
    for _ in range(2):
        assert run(["9.00", "9.00", "3.00"], resume=True) == [(1, "1.00"), (2, "2.00"), (3, "3.00")]
