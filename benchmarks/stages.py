"""Processor time for each stage of reading a check, in one thread, with the networks counted apart."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import torch

from checkreader import Reader
from checkreader.app import pipeline
from checkreader.app.reading import page_graph, segmenting
from checkreader.app.reading.roles import Roles
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.recurrent import Recurrent
from checkreader.recognizer.runtime import Runtime
from checkreader.training.data.datasets import Dataset
from checkreader.training.evaluation.summary import aligned

FILE = "decoding the file"
STAGES = {
    "page graph": [(pipeline, "decode_page"), (pipeline, "slips_of")],
    "lines": [(segmenting, "lines_on_slip"), (page_graph, "read_picture")],
    "field graph": [(page_graph, "segment_slip")],
    "recognize": [(pipeline, "recognize")],
    "compose": [(pipeline, "compose")],
    "decode": [(pipeline, "read_fields")],
    "inspect": [(pipeline, "inspect_slip")],
    "decide": [(pipeline, name) for name in ("decide", "fingerprints", "assess")],
}
NETWORKS = [(Runtime, "__call__"), (LeNet5, "forward"), (Recurrent, "read"), (Roles, "forward")]


class Clock:
    """Time goes to the innermost stage that is running."""

    def __init__(self) -> None:
        self.seconds, self._running, self._since = Counter[tuple[str, bool]](), [(FILE, False)], time.process_time()

    def watch(self, owner: object, name: str, stage: str | None = None) -> None:
        """With no `stage` it is a network, which counts within the stage that calls it."""
        function: Callable = getattr(owner, name)

        def timed(*arguments, **keywords):
            self.book()
            self._running.append((stage or self._running[-1][0], not stage))
            try:
                return function(*arguments, **keywords)
            finally:
                self.book()
                self._running.pop()

        setattr(owner, name, timed)

    def book(self) -> None:
        now = time.process_time()
        self.seconds[self._running[-1]] += now - self._since
        self._since = now


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", type=Path, help="A dataset of whole checks")
    paths = [example.path for example in Dataset([parser.parse_args().checks])]
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    reader = Reader(device="cpu")
    for path in paths[::5]:
        reader.read(path)
    clock = Clock()
    for stage, functions in {**STAGES, None: NETWORKS}.items():
        for owner, name in functions:
            clock.watch(owner, name, stage)
    for path in paths:
        reader.read(path)
    clock.book()
    times = {
        stage: [1000 * clock.seconds[stage, inside] / len(paths) for inside in (True, False)]
        for stage in (FILE, *STAGES)
    }
    times[f"all, over {len(paths)} checks"] = list(map(sum, zip(*times.values(), strict=True)))
    rows = [(stage, *(f"{each:.1f}" for each in own)) for stage, own in times.items()]
    print(aligned([("ms a check", "in the networks", "outside them"), *rows]))


if __name__ == "__main__":
    main()
