"""Fetches the public originals of the training material into a folder laid out as `load_material` expects."""

import json
import logging
import re
import shutil
import tempfile
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote_plus
from urllib.request import urlopen

import numpy as np
from platformdirs import user_cache_path

from checkreader.app.schema.errors import CheckReaderError
from checkreader.app.system.files import atomically, unpack
from checkreader.training.material.mnist import read_idx
from checkreader.training.material.unipen_import import CHARACTER_CATEGORIES, WORD_CATEGORIES, import_unipen

log = logging.getLogger(__name__)

_WRITER_COLUMN = 2
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Sources:
    mnist: str = "https://ossci-datasets.s3.amazonaws.com/mnist/"
    qmnist: str = "https://raw.githubusercontent.com/facebookresearch/qmnist/master/"
    unipen_record: str = "https://zenodo.org/api/records/1195803/files"
    font_styles: str = "https://fonts.googleapis.com/css2?family="
    font_families: tuple[str, ...] = tuple(Path(__file__).with_name("google_fonts.txt").read_text().splitlines())


def fetch_material(folder: Path | None = None, sources: Sources | None = None) -> Path:
    """What is already in the folder is not fetched again, so an interrupted run goes on where it stopped."""
    folder, sources = folder or user_cache_path("checkreader") / "material", sources or Sources()
    _fetch_mnist(folder / "mnist", sources)
    _fetch_unipen(folder / "unipen", sources)
    _fetch_fonts(folder / "fonts" / "google", sources)
    return folder


def _download(url: str, path: Path) -> Path:
    if not path.exists():
        log.info("Fetching %s", url)
        try:
            with (
                atomically(path) as partial,
                urlopen(url, timeout=_TIMEOUT_SECONDS) as body,
                partial.open("wb") as file,
            ):
                shutil.copyfileobj(body, file)
                if body.length:  # reading in blocks does not notice a connection that closes early
                    raise HTTPException(f"the last {body.length} bytes are missing")
        except (OSError, HTTPException) as error:
            raise _failed(url, str(error)) from error
    return path


def _text(url: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        return _download(url, Path(scratch) / "text").read_text("utf-8")


def _failed(url: str, cause: str) -> CheckReaderError:
    return CheckReaderError("download_failed", f"Fetching {url} failed: {cause}. Try again, or pass --material.")


def _fetch_mnist(folder: Path, sources: Sources) -> None:
    writers = {}
    for half, extended in (("train", "train"), ("t10k", "test")):
        _, labels = (
            _download(sources.mnist + name, folder / name)
            for name in (f"{half}-images-idx3-ubyte.gz", f"{half}-labels-idx1-ubyte.gz")
        )
        # QMNIST lists MNIST's digits in the same order, with their writers.
        name = f"qmnist-{extended}-labels-idx2-int.gz"
        writers[half] = read_idx(_download(sources.qmnist + name, folder / name))[
            : len(read_idx(labels)), _WRITER_COLUMN
        ]
    with atomically(folder / "writers.npz") as partial, partial.open("wb") as file:
        np.savez(file, train=writers["train"], t10k=writers["t10k"])


def _fetch_unipen(folder: Path, sources: Sources) -> None:
    outputs = {folder / "chars.npz": CHARACTER_CATEGORIES, folder / "words.npz": WORD_CATEGORIES}
    if all(path.exists() for path in outputs):
        return
    entries = json.loads(_text(sources.unipen_record))["entries"]
    archives = [entry for entry in entries if re.search(r"\.(tgz|tar(\.\w+)?)$", entry["key"])]
    if not archives:
        raise _failed(sources.unipen_record, "the record lists no tar archive")
    archive = _download(max(archives, key=lambda entry: entry["size"])["links"]["content"], folder / "original.tar")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        unpack(archive, Path(scratch))
        root = next((path.parents[1] for path in sorted(Path(scratch).rglob("data/1a"))), None)
        if root is None:
            raise _failed(sources.unipen_record, "the archive has no folder data/1a")
        for path, categories in outputs.items():
            with atomically(path) as partial, partial.open("wb") as file:
                import_unipen(root, categories, file)


def _fetch_fonts(folder: Path, sources: Sources) -> None:
    for family in sources.font_families:
        path = folder / f"{family.replace(' ', '')}-Regular.ttf"
        if not path.exists():
            url = sources.font_styles + quote_plus(family.replace("Molle", "Molle:ital@1"), safe=":@")  # italic only
            if not (source := re.search(r"url\((http[^)]+)\)", _text(url))):
                raise _failed(url, "the style sheet names no font file")
            _download(source[1], path)
