"""Time per check, peak memory and start-up time of `checkreader read` on a folder of whole checks."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path


def measure(folder: Path) -> tuple[float, float, float, int]:
    """Seconds to the first record, milliseconds for each later one, peak megabytes, and the number of records."""
    command = [sys.executable, "-m", "checkreader", "read", str(folder), "--format", "jsonl", "--device", "cpu"]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    assert process.stdout
    times = [time.perf_counter() for _ in process.stdout]
    _, status, usage = os.wait4(process.pid, 0)
    if status or len(times) < 2:
        sys.exit("The folder needs at least two checks, and no file that fails.")
    return times[0] - started, 1000 * (times[-1] - times[0]) / (len(times) - 1), usage.ru_maxrss / 1024, len(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure(options.folder)  # the very first start compiles the kernels
    runs = [measure(options.folder) for _ in range(options.runs)]
    start, each, memory, count = map(statistics.median, zip(*runs, strict=True))
    print(f"{count:.0f} checks on {len(os.sched_getaffinity(0))} cores, median of {options.runs} runs")
    print(f"{each:.0f} ms per check, {memory:.0f} MB at the peak, {start:.1f} s to the first record")


if __name__ == "__main__":
    main()
