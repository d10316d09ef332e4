"""Defaults and limits that the command line shows before it imports torch or pydantic."""

from pathlib import Path
from typing import Literal

Device = Literal["auto", "cpu", "cuda"]
SHIPPED_MODEL = Path(__file__).parents[1] / "model.safetensors"
MODEL_VARIABLE = "CHECKREADER_MODEL"
MOST_ENTRIES, LONGEST_ENTRY = 100_000, 200  # of a list of names
MOST_ROWS = 1_000_000  # of a table of payers or issued checks
MOST_WORKERS = 512
REQUEST_SECONDS = 600
REVIEW_SHARE = 0.02  # of all queued checks, drawn at random
