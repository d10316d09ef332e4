"""What a server is started with."""

from dataclasses import dataclass, field
from typing import Any

from checkreader.app.batch.workers.job import JobSettings
from checkreader.app.batch.workers.readers import WorkerSettings
from checkreader.app.choices import REQUEST_SECONDS
from checkreader.app.inputs.settings import Settings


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
class Credentials:
    api_key: str | None = field(default=None, repr=False)
    reviewers: dict[str, str] = field(default_factory=dict, repr=False)
    allow_anonymous: bool = False

    def secret_of(self, name: str) -> str | None:
        """Returns the password or its hash, or None for a name that may not sign in."""
        return self.reviewers.get(name) if self.reviewers else self.api_key or ""


@dataclass(frozen=True)
class ServerSettings:
    reading: JobSettings
    workers: WorkerSettings = field(default_factory=WorkerSettings)
    credentials: Credentials = field(default_factory=Credentials)
    limits: Limits = field(default_factory=Limits)
    review_share: float = 0
    retention_days: float | None = None
    office: Settings = field(default_factory=Settings)  # those of the settings file
    request_defaults: dict[str, Any] = field(default_factory=dict)  # for the parameters of a reading
