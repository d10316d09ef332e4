"""checkreader, RapidOCR and Tesseract on the same whole checks and crops. Each gets a one-thread process per core."""

import argparse
import csv
import io
import multiprocessing
import os
import re
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from checkreader import Reader
from checkreader.app.grammars.field_kinds import DIGITS
from checkreader.app.system.cores import core_count
from checkreader.training.data.datasets import Dataset
from checkreader.training.data.examples import Example
from checkreader.training.evaluation.outcomes import Outcome
from checkreader.training.evaluation.read_rates import Ranking


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def amounts_in(lines: list[str]) -> set[str]:
    """A general reader cannot tell which line is the amount, so any will do, with or without its point."""
    numbers = {digits_of(part) for line in lines for part in (line, *re.findall(r"\d[\d,. ]*", line), *line.split())}
    return {amount for number in numbers - {""} for amount in (f"{int(number)}.00", f"{int(number) / 100:.2f}")}


class Ours:
    def __init__(self) -> None:
        self.reader = Reader(device="cpu")

    def amounts(self, path: Path) -> set[str]:
        return {self.reader.read(path)[0].amount.value}

    def digits(self, path: Path) -> tuple[str, float]:
        reading = self.reader.read(path, field="digits")[0].fields.digits
        return reading.value, reading.confidence


class Rapid:
    def __init__(self) -> None:
        from rapidocr import RapidOCR

        threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
        self.ocr = RapidOCR(params={"Global.log_level": "error", "Global.text_score": 0, **threads})

    def amounts(self, path: Path) -> set[str]:
        return amounts_in(self._read(path, whole=True).txts or [])

    def digits(self, path: Path) -> tuple[str, float]:
        line = self._read(path, whole=False)
        return digits_of(line.txts[0]), line.scores[0]

    def _read(self, path: Path, whole: bool):
        pixels = np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))[..., ::-1]
        return self.ocr(pixels.copy(), use_det=whole, use_cls=whole)


class Tesseract:
    def amounts(self, path: Path) -> set[str]:
        return amounts_in(self._run(path, "--psm", "11").splitlines())

    def digits(self, path: Path) -> tuple[str, float]:
        table = csv.DictReader(
            io.StringIO(self._run(path, "--psm", "7", "tsv")), delimiter="\t", quoting=csv.QUOTE_NONE
        )
        words = [row for row in table if digits_of(row["text"])]
        return "".join(digits_of(row["text"]) for row in words), min((float(row["conf"]) for row in words), default=0)

    def _run(self, path: Path, *options: str) -> str:
        return subprocess.run(["tesseract", path, "-", *options], capture_output=True, check=True, text=True).stdout


READERS = {"checkreader": Ours, "RapidOCR": Rapid, "Tesseract": Tesseract}


@cache
def reader_named(name: str) -> Ours | Rapid | Tesseract:
    return READERS[name]()


def ask(name: str, method: str, path: Path) -> object:
    return getattr(reader_named(name), method)(path)


def warm_up(name: str, method: str, path: Path, all_warm) -> None:
    ask(name, method, path)
    all_warm.wait()


def timed(name: str, method: str, examples: list[Example]) -> tuple[list, float]:
    """The answers, and how many came in a second, start-up aside."""
    context, paths = multiprocessing.get_context("spawn"), [example.path for example in examples]
    with ProcessPoolExecutor(
        core_count(), context, warm_up, (name, method, paths[0], context.Barrier(core_count()))
    ) as pool:
        list(pool.map(time.sleep, [0.5] * core_count()))
        started = time.perf_counter()
        answers = list(pool.map(partial(ask, name, method), paths))
        return answers, len(paths) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", type=Path, help="A dataset of whole checks")
    parser.add_argument("crops", type=Path, help="A dataset of crops with `digits`")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OMP_THREAD_LIMIT="1", OPENCV_FOR_THREADS_NUM="1")
    checks = [example for example in Dataset([options.checks]) if "amount" in example.values]
    crops = list(Dataset([options.crops], DIGITS))
    print(
        f"| On {core_count()} cores | Checks a second | Amount right, of {len(checks)} | Crops a second "
        f"| Crops right, of {len(crops)} | Read at 1% error |"
    )
    for name in READERS:
        amounts, checks_rate = timed(name, "amounts", checks)
        found = sum(check.values["amount"] in each for check, each in zip(checks, amounts, strict=True))
        digits, crops_rate = timed(name, "digits", crops)
        outcomes = [
            Outcome(crop, crop.values["digits"], value or None, value == crop.values["digits"], confidence, False, [])
            for crop, (value, confidence) in zip(crops, digits, strict=True)
        ]
        right, read = np.mean([each.right for each in outcomes]), Ranking(outcomes).read_rate(0.01)
        print(f"| {name} | {checks_rate:.2f} | {found} | {crops_rate:.0f} | {right:.1%} | {read:.1%} |", flush=True)


if __name__ == "__main__":
    main()
