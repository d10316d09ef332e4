"""The names that users choose from. The command line needs them long before it needs torch."""

from pathlib import Path
from typing import Literal

from checkreader.app.grammars.countries import COUNTRIES as KNOWN_COUNTRIES
from checkreader.app.records import FIELDS

Device = Literal["auto", "cpu", "cuda"]
# Journals and plans that name this model do not say that it was the default.
FIRST_SHIPPED_MODEL = "checkreader-0.1-1a2f2d825829"
SHIPPED_MODEL = Path(__file__).with_name("model.safetensors")
MODEL_VARIABLE = "CHECKREADER_MODEL"
COUNTRIES = ("auto", *KNOWN_COUNTRIES)
CROP_FIELDS = tuple(name for name, about in FIELDS.items() if about.as_crop)
CHECK_FIELDS = tuple(name for name, about in FIELDS.items() if about.on_check)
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
REVIEW_SHARE = 0.02  # of all queued checks, drawn at random
