"""What a server is started with."""

from dataclasses import dataclass, field

from checkreader.app.batch.workers.job import JobSettings
from checkreader.app.batch.workers.readers import WorkerSettings
from checkreader.app.inputs.settings import Settings, options_of
from checkreader.app.output.columns import Columns
from checkreader.app.schema.defaults import REQUEST_SECONDS
from checkreader.app.schema.options import Options
from checkreader.service.runtime.credentials import Credentials


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 100_000_000
    large_bytes: int = 10_000_000  # larger bodies take turns
    json_bytes: int = 64_000
    checks: int = 500
    # Of all the requests that have been taken and not yet answered.
    queued_requests: int = 100
    queued_pages: int = 1000
    queued_bytes: int = 400_000_000
    silent_seconds: float = 30  # in the middle of a body
    request_seconds: float = REQUEST_SECONDS


@dataclass(frozen=True)
class ServerSettings:
    reading: JobSettings
    workers: WorkerSettings = field(default_factory=WorkerSettings)
    credentials: Credentials = field(default_factory=Credentials)
    limits: Limits = field(default_factory=Limits)
    review_share: float = 0
    retention_days: float | None = None
    office: Settings = field(default_factory=Settings)  # those of the settings file
    request_defaults: Options = field(init=False)  # for what a request leaves unsaid

    def __post_init__(self) -> None:
        """Raises UsageError at the start for what would be wrong in every request."""
        Columns.of(self.office.defaults("export").get("columns"))
        object.__setattr__(self, "request_defaults", options_of(self.office.reading()))
