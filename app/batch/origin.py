"""What a run was started with, and whether a later call may go on with it. Defaults may change in between."""

import hashlib

from pydantic import BaseModel

from checkreader.app.choices import FIRST_SHIPPED_MODEL
from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import ReadOptions

# The defaults that went into the hash in a journal of format 1.
_MAX_ERROR_1 = 0.01
_REFERRING_1 = (
    "amount_mismatch", "keyed_mismatch", "not_a_check", "too_complex", "unsigned", "unexpected_payee", "duplicate",
)  # fmt: skip


class Origin(BaseModel):
    """What the user chose. No default is stored."""

    model: str
    model_is_shipped: bool
    options: ReadOptions
    queue: bool

    def check_resumes(self, version: int, model: str, stored: str, max_error: float) -> None:
        """Raises UsageError unless the journal's `model` and options are ours. `max_error` is our model's own."""
        if version == 1:
            was_shipped = model == FIRST_SHIPPED_MODEL
            same_options = stored == self._hash_1(_MAX_ERROR_1 if was_shipped else max_error)
        else:
            before = Origin.model_validate_json(stored)
            was_shipped = before.model_is_shipped
            same_options = before._meaning(max_error) == self._meaning(max_error)
        same_model = model == self.model or (was_shipped and self.model_is_shipped)
        if not (same_model and same_options):
            changed = "other options" if same_model else f"the model {model}"
            raise UsageError(f"The run was started with {changed}. Pass the same to resume it, or choose a new output.")

    def _meaning(self, max_error: float) -> dict[str, object]:
        """Returns what the options mean under today's defaults, however they were spelled."""
        options = self.options
        given = {name: sorted(value) if isinstance(value, list) else value for name, value in options}
        rules = {"max_error": options.max_error or max_error, "refer_on": options.referring(), "allow": None}
        return given | rules | {"queue": self.queue}

    def _hash_1(self, max_error: float) -> str:
        options = self.options
        country = None if options.country == "auto" else options.country
        rules = [options.max_error or max_error, sorted(options.require), sorted(options.referring(_REFERRING_1))]
        lists = [sorted(names) or None for names in (options.payees, options.payers)]
        said = [options.field, country, str(options.business_date), *rules, *lists]
        return hashlib.sha256(repr(said).encode()).hexdigest() + " queued" * self.queue
