"""What a run was started with, and whether a later call may go on with it. Defaults may change in between."""

from pydantic import BaseModel

from checkreader.app.schema.errors import UsageError
from checkreader.app.schema.options import USAGES, Options


class Origin(BaseModel):
    """What the user chose. No default is stored."""

    model: str
    model_is_shipped: bool
    options: Options
    queue: bool

    def check_resumes(self, began: "Origin", max_error: float) -> None:
        """Raises UsageError unless the run began with our model and options. `max_error` is our model's own."""
        same_model = began.model == self.model or (began.model_is_shipped and self.model_is_shipped)
        if not (same_model and began._meaning(max_error) == self._meaning(max_error)):
            raise not_resumable("other options" if same_model else f"the model {began.model}")

    def _meaning(self, max_error: float) -> dict[str, object]:
        """Returns what the options mean under today's defaults. Pages are paired anew, so `duplex` may differ."""
        options = self.options
        given = {
            name: sorted(value) if isinstance(value := getattr(options, name), tuple) else value for name in USAGES
        }
        rules = {"max_error": options.max_error or max_error, "refer_on": options.referring, "allow": None}
        return given | rules | {"queue": self.queue, "duplex": None}


def not_resumable(difference: str) -> UsageError:
    return UsageError(f"The run was started with {difference}. Pass the same to resume it, or choose a new output.")
