"""Checks a second and memory of `checkreader read` on a folder, a PDF or a cash letter; or its start-up time."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pypdfium2 as pdfium
from PIL import Image
from ways import black_and_white, saved

from checkreader.app.grammars.field_kinds import field_kind
from checkreader.training.data.datasets import Dataset
from checkreader.training.synth.cash_letter import write_cash_letter

COMMAND = [sys.executable, "-m", "checkreader"]


def folder_of(images: list[Path], count: int, work: Path) -> Path:
    (folder := work / "scans").mkdir()
    for number, image in enumerate(islice(cycle(images), count)):
        (folder / f"{number:06d}{image.suffix}").symlink_to(image.resolve())
    return folder


def pdf_of(images: list[Path], count: int, work: Path) -> Path:
    """Each page has its own copy of its picture."""
    pages, pdf = (
        [saved(Image.open(image).convert("RGB"), "PDF", resolution=200) for image in images],
        pdfium.PdfDocument.new(),
    )
    for page in islice(cycle(pages), count):
        pdf.import_pages(pdfium.PdfDocument(page))
    pdf.save(work / "scans.pdf")
    return work / "scans.pdf"


def letter_of(images: list[Path], count: int, work: Path) -> Path:
    """Uncompressed backs bring it to half a megabyte an item."""
    fronts = [255 * np.uint8(black_and_white(Image.open(image))) for image in images]
    with (work / "scans.x937").open("wb") as file:
        checks = ((front, {"amount": "0.00"}) for front in islice(cycle(fronts), count))
        write_cash_letter(file, checks, back=saved(Image.new("L", (1100, 500), 255), "TIFF"))
    return work / "scans.x937"


class Memory(NamedTuple):
    """Megabytes, summed over a process and all its workers."""

    proportional: float  # PSS: a page that several of them share counts once
    resident: float  # RSS: it counts for each

    @classmethod
    def of(cls, process: psutil.Process) -> "Memory":
        parts = []
        with suppress(psutil.NoSuchProcess):
            parts += (each.memory_full_info() for each in (process, *process.children(recursive=True)))
        return cls(sum(each.pss for each in parts) / 1e6, sum(each.rss for each in parts) / 1e6)

    @classmethod
    def peak(cls, samples: Iterable["Memory"]) -> "Memory":
        return cls(*map(max, zip(*samples, strict=True)))

    def __str__(self) -> str:
        return f"{self.proportional:.0f} MB PSS, {self.resident:.0f} MB RSS"


def processor_seconds(process: psutil.Process) -> float:
    """Returns those of a running process and all its workers."""
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))


def measure(scans: Path, output: Path, options: list[str]) -> str:
    started, samples, spent = time.perf_counter(), [], 0.0
    process = psutil.Popen([*COMMAND, "read", scans, "-o", output, "--overwrite", *options], stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            spent = max(spent, processor_seconds(process))
        samples.append(Memory.of(process))
        with suppress(psutil.TimeoutExpired):
            process.wait(1)
    if not output.exists():
        sys.exit(process.stderr.read().decode())
    seconds, count = time.perf_counter() - started, output.read_bytes().count(b"\n")
    quarter = max(len(samples) // 4, 1)
    second, last = (Memory.peak(part) for part in (samples[quarter:][:quarter] or samples, samples[-quarter:]))
    return (
        f"{count} records in {seconds:.1f} s on {len(os.sched_getaffinity(0))} cores: {count / seconds:.1f} a second, "
        f"{1000 * spent / count:.0f} ms of processor time each\n"
        f"At the peak {Memory.peak(samples)}; in the second quarter {second}; in the last {last}"
    )


def start_up(image: Path, options: list[str], rounds: int = 7) -> str:
    """The commands take turns, so that they meet the same machine. The first round may compile, and is not counted."""
    commands = {
        "--help": [*COMMAND, "--help"],
        "import torch": [sys.executable, "-c", "import torch"],
        "read, one check": [*COMMAND, "read", image, *options],
    }
    times = defaultdict(list)
    for name, command in [*commands.items()] * (rounds + 1):
        started = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        times[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(own[1:]) for name, own in times.items()}
    times_torch = medians["read, one check"] / medians["import torch"]
    return "; ".join(f"{name}: {each:.2f} s" for name, each in medians.items()) + f", or {times_torch:.2f} times that"


INPUTS = {"folder": folder_of, "pdf": pdf_of, "x9": letter_of}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `checkreader read`.")
    parser.add_argument("dataset", type=Path, help="Whole checks, which are repeated up to the count")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--input", choices=INPUTS, default="folder")
    parser.add_argument("--field", help="The dataset has crops of this field")
    parser.add_argument("--start", action="store_true", help="Time the start instead, as medians of 7")
    options, others = parser.parse_known_args()
    images = [example.path for example in Dataset([options.dataset], field_kind(options.field))]
    others += ["--field", options.field] if options.field else []
    if options.start:
        return print(start_up(images[0], others))
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        measure(images[0], work / "first.jsonl", others)  # the very first start compiles the kernels
        scans = INPUTS[options.input](images, options.count, work)
        print(f"{options.input}, {scans.stat().st_size / 1e6:.0f} MB: " * scans.is_file(), end="")
        return print(measure(scans, work / "results.jsonl", others))


if __name__ == "__main__":
    main()
