"""`checkreader serve` on loopback: throughput beside the command's, a lone request beside the library, and overload."""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import httpx
import psutil
from speed import COMMAND, Memory, folder_of, processor_seconds

from checkreader import Reader
from checkreader.training.data.datasets import Dataset

CLIENTS = 16
OVERLOAD_FACTOR = 10


@contextmanager
def server(work: Path, device: str, *more: str) -> Iterator[tuple[str, psutil.Process]]:
    options = ["--port", "0", "--device", device, "--database", work / "store.sqlite", *more]
    with (log := work / "log").open("w") as stream:
        process = psutil.Popen([*COMMAND, "serve", *options], stderr=stream)
    try:
        while '"ready"' not in log.read_text():
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.2)
        yield f"{json.loads(log.read_text().splitlines()[0])['url']}/v1/checks", process
    finally:
        process.terminate()
        process.wait()


def command_rate(folder: Path, count: int, device: str) -> tuple[float, float]:
    """Returns the command's checks a second, and the processor seconds of each. The first fifth only warms it."""
    command, marks = [*COMMAND, "read", folder, "--format", "jsonl", "--device", device], []
    first, last = count // 5, count - 5  # it still runs then
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for number, _ in enumerate(process.stdout):
            if number in (first, last):
                marks.append((time.perf_counter(), processor_seconds(process)))
    seconds, spent = (end - start for start, end in zip(*marks, strict=True))
    return (last - first) / seconds, spent / (last - first)


def service_rate(url: str, bodies: list[bytes], count: int, process: psutil.Process) -> tuple[float, float]:
    """Returns the same of the service, on the same checks."""
    asyncio.run(posted(url, list(islice(cycle(bodies), count // 5))))
    started, before = time.perf_counter(), processor_seconds(process)
    checks = asyncio.run(posted(url, list(islice(cycle(bodies), count // 5, count - 5))))
    return checks / (time.perf_counter() - started), (processor_seconds(process) - before) / checks


def new_client() -> httpx.AsyncClient:
    return httpx.AsyncClient(timeout=None, trust_env=False, limits=httpx.Limits(max_keepalive_connections=CLIENTS))


async def posted(url: str, bodies: list[bytes]) -> int:
    left = iter(bodies)

    async def records_of_one_client() -> int:
        return sum([len((await client.post(url, content=body)).raise_for_status().json()["checks"]) for body in left])

    async with new_client() as client:
        counts = await asyncio.gather(*(records_of_one_client() for _ in range(CLIENTS)))
    return sum(counts)


def lone_requests(url: str, bodies: list[bytes], device: str) -> str:
    """Each check goes to both in turn, so that they meet the same machine."""
    reader, pairs = Reader(device=device), []
    with httpx.Client(timeout=None, trust_env=False) as client:
        for body in [*bodies[:5], *bodies]:
            started = time.perf_counter()
            reader.read(body)
            library = time.perf_counter() - started
            time.sleep(0.05)  # its threads spin for a while
            started = time.perf_counter()
            client.post(url, content=body).raise_for_status()
            pairs.append((library, time.perf_counter() - started))
            time.sleep(0.05)
    library, request = (1000 * statistics.median(times) for times in zip(*pairs[5:], strict=True))
    gap = 1000 * statistics.median(second - first for first, second in pairs[5:])
    return f"{request:.0f} ms, the library {library:.0f} ms, the difference {gap:.0f} ms (medians of {len(bodies)})"


async def overload(url: str, bodies: list[bytes], rate: float, seconds: float, process: psutil.Process) -> str:
    async def outcome(request: httpx.Request) -> str:
        try:
            return str((await client.send(request)).status_code)
        except httpx.TransportError as error:
            return type(error).__name__

    async def watch() -> None:
        while True:
            started = time.perf_counter()
            (await client.get(httpx.URL(url).join("/healthz"))).raise_for_status()
            samples.append((time.perf_counter() - started, Memory.of(process)))
            await asyncio.sleep(1)

    samples, requests, started = [], [], time.perf_counter()
    async with new_client() as client:
        watching = asyncio.create_task(watch())
        for number, body in enumerate(islice(cycle(bodies), round(rate * seconds))):
            await asyncio.sleep(started + number / rate - time.perf_counter())
            requests.append(asyncio.create_task(outcome(client.build_request("POST", url, content=body))))
        sending = time.perf_counter() - started
        outcomes = Counter(await asyncio.gather(*requests))
        if not watching.cancel():
            watching.result()
    waits, sizes = zip(*samples, strict=True)
    early, late = Memory.peak(sizes[: len(sizes) // 2]), Memory.peak(sizes[len(sizes) // 2 :])
    return (
        f"{len(requests)} requests in {sending:.0f} s got {dict(outcomes)}; "
        f"/healthz took {1000 * max(waits):.0f} ms at most\n"
        f"At the peak of the first half {early}; of the second {late}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="Whole checks, which are repeated up to the count")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--seconds", type=float, default=60, help="Of overload")
    options = parser.parse_args()
    images = [example.path for example in Dataset([options.dataset])]
    bodies = [image.read_bytes() for image in images[: options.count]]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        by_command, its_cost = command_rate(folder_of(images, options.count, work), options.count, options.device)
        with server(work, options.device) as (url, process):
            rate, cost = service_rate(url, bodies, options.count, process)
            print(f"Throughput: {rate:.1f} a second, {rate / by_command:.0%} of the command's {by_command:.1f}")
            print(f"Processor time: {1000 * cost:.0f} ms a check, against the command's {1000 * its_cost:.0f} ms")
            print("A lone request:", lone_requests(url, bodies, options.device))
            print("Overload:", asyncio.run(overload(url, bodies, OVERLOAD_FACTOR * rate, options.seconds, process)))


if __name__ == "__main__":
    main()
