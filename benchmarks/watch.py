"""A watched folder that gets its files slowly and in pieces, while the watcher is killed again and again."""

import argparse
import io
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil
from PIL import Image
from sqlalchemy import select

from checkreader.service.store.database import Database
from checkreader.service.store.tables import item_states

EXAMPLE = Path(__file__).parents[1] / "examples/check-000002.png"
AT_ONCE, PIECES, MOST_UNREAD = 20, 3, 80


def scan(number: int) -> bytes:
    """Returns the example with pixels of its own."""
    picture = Image.open(EXAMPLE).convert("L")
    picture.paste(number % 251, (8 * (number // 251), 0, 8 * (number // 251) + 8, 8))
    picture.save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def write_slowly(folder: Path, numbers: range, rng: random.Random) -> None:
    """Some pauses are so long that the watcher tries a file that is not whole."""
    contents = {folder / f"scan-{number}.jpg": scan(number) for number in numbers}
    for piece in range(PIECES):
        for path, content in contents.items():
            with path.open("ab") as file:
                file.write(content[len(content) * piece // PIECES : len(content) * (piece + 1) // PIECES])
        time.sleep(rng.choice([0.2, 0.5, 1, 4]))


def stored(place: Path) -> list[tuple[str, str]]:
    with closing(Database(str(place))) as database, database.reading() as connection:
        return [(place, state) for place, state in connection.execute(select(item_states.c.place, item_states.c.state))]


def megabytes(watcher: subprocess.Popen) -> str:
    main = psutil.Process(watcher.pid)
    workers = sum(each.memory_info().rss for each in main.children(recursive=True))
    return f"{main.memory_info().rss / 1e6:.0f} MB, and its workers {workers / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    count, rng = parser.parse_args().count, random.Random(0)
    with tempfile.TemporaryDirectory() as work:
        (folder := Path(work, "scans")).mkdir()
        stored(place := Path(work, "store.sqlite"))
        command = [sys.executable, "-m", "checkreader", "read", folder, "--watch", "--queue", "--database", place]

        def start() -> subprocess.Popen:
            return subprocess.Popen([*command, "--workers", "1"], stdout=subprocess.DEVNULL, start_new_session=True)

        watcher, kills = start(), {count * tenths // 10 // AT_ONCE * AT_ONCE for tenths in (1, 2, 3)}
        try:
            for written in range(0, count, AT_ONCE):
                write_slowly(folder, range(written, min(written + AT_ONCE, count)), rng)
                if written in kills:
                    os.killpg(watcher.pid, signal.SIGKILL)
                    watcher = start()
                elif written > max(kills) and written % (10 * AT_ONCE) == 0:
                    print(f"After {written} files the watcher has {megabytes(watcher)}", flush=True)
                while len(stored(place)) < written - MOST_UNREAD and watcher.poll() is None:
                    time.sleep(1)
            while len(stored(place)) < count and watcher.poll() is None:
                time.sleep(1)
            time.sleep(10)  # for anything that it would read again
            print(f"In the end it has {megabytes(watcher)}")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(watcher.pid, signal.SIGKILL)
        places, states = zip(*stored(place), strict=True)
        times = Counter(Counter(places).values())
        print(
            f"Of {count} files, after {len(kills)} kills: {times[1]} have one item, and {states.count('failed')} failed"
        )


if __name__ == "__main__":
    main()
