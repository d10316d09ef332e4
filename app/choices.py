"""The names that users choose from. The command line needs them before it needs torch or pydantic."""

from pathlib import Path
from typing import Literal

from checkreader.app.schema.countries import COUNTRIES as KNOWN_COUNTRIES

Device = Literal["auto", "cpu", "cuda"]
Format = Literal["table", "jsonl", "csv", "xlsx"]
TextFormat = Literal["text", "json", "jsonl"]
# Journals and plans that name this model do not say that it was the default.
FIRST_SHIPPED_MODEL = "checkreader-0.1-1a2f2d825829"
SHIPPED_MODEL = Path(__file__).with_name("model.safetensors")
MODEL_VARIABLE = "CHECKREADER_MODEL"
COUNTRIES = ("auto", *KNOWN_COUNTRIES)
# As in `records.Fields`, to which a test holds them.
CROP_FIELDS = ("courtesy_amount", "legal_amount", "date", "micr", "digits", "text")
CHECK_FIELDS = (
    "courtesy_amount", "legal_amount", "date", "micr", "check_number", "payee", "payer", "memo", "signature",
    "payer_address", "bank",
)  # fmt: skip
REFERRING_FLAGS = (
    "amount_mismatch", "keyed_mismatch", "not_a_check", "too_complex", "unsigned", "unexpected_payee", "duplicate",
    "foreign", "serial_reused", "void", "obscured", "words_missing", "overlapping", "poor_image", "over_limit",
    "not_issued", "issue_mismatch",
)  # fmt: skip
INFORMING_FLAGS = (
    "bad_routing", "stale_date", "post_dated", "unexpected_payer", "incomplete_micr", "no_payee", "unendorsed",
    "unmatched_payer",
)  # fmt: skip
MOST_ENTRIES, LONGEST_ENTRY = 100_000, 200  # of a list of names
MOST_ROWS = 1_000_000  # of a table of payers or issued checks
# Under which heading each list stands, if its file is a table.
LIST_HEADINGS = {
    "payees": ("payee", "payee_name", "name"), "payers": ("payer", "payer_name", "name"), "lexicon": ("word", "name"),
}  # fmt: skip
MOST_WORKERS = 512
REQUEST_SECONDS = 600
REVIEW_SHARE = 0.02  # of all queued checks, drawn at random
