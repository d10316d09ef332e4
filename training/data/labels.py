"""A dataset's table of labels."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from checkreader.app.inputs.table_files import Row, read_table
from checkreader.training.data.label_values import PARSERS

Parsers = Mapping[str, Callable[[str], str]]
_SUFFIXES = (".csv", ".xlsx")


def labels_file(dataset: Path) -> Path | None:
    """Returns the table that the path is, or that its folder holds."""
    paths = [dataset] if dataset.suffix.lower() in _SUFFIXES else [dataset / f"labels{each}" for each in _SUFFIXES]
    return next(filter(Path.is_file, paths), None)


def label_rows(path: Path, warn: Callable[[str], object], parsers: Parsers = PARSERS) -> Iterator[Row]:
    return read_table(path, ["file", *parsers], [["file"]], warn)


def parse_row(folder: Path, row: Row, parsers: Parsers = PARSERS) -> tuple[Path, dict[str, str]]:
    """Returns the image, and its known values in the form that records have. Raises ValueError with the cause."""
    if row.problem:
        raise ValueError(row.problem)
    file = row.cells.get("file", "")
    if not (path := folder / file.replace("\\", "/")).is_file():
        raise ValueError(f"there is no image {file!r}")
    values = {name: parse(row.cells[name]) for name, parse in parsers.items() if row.cells.get(name)}
    return path, {
        "signature" if name == "signed" and parsers is PARSERS else name: value for name, value in values.items()
    }
