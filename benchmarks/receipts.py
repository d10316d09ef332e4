"""Word F1 of `ocr` on real receipts, and of Tesseract if it is installed. Order and letter case do not count."""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path

from ocr import page_readers
from PIL import Image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("words", type=Path, help="A table with the columns `file` and `text`")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    readers = page_readers(options.model)
    with options.words.open(encoding="utf-8", newline="") as file:
        truths = {row["file"]: Counter(row["text"].upper().split()) for row in csv.DictReader(file)}
    written = sum(truth.total() for truth in truths.values())
    print(f"{f'{len(truths)} receipts':<12} precision  recall    F1  seconds a page")
    for name, read in readers.items():
        started = time.perf_counter()
        words = {file: Counter(read(Image.open(options.pictures / file)).upper().split()) for file in truths}
        right = sum((words[file] & truth).total() for file, truth in truths.items())
        found, seconds = sum(each.total() for each in words.values()), (time.perf_counter() - started) / len(truths)
        shares = f"{right / found:9.3f} {right / written:7.3f} {2 * right / (found + written):5.3f}"
        print(f"{name:<12} {shares} {seconds:15.2f}")


if __name__ == "__main__":
    main()
