"""The parts of a running server, as its routes get them."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from checkreader.app.inputs.settings import Settings
from checkreader.service.http.limits import Admission
from checkreader.service.runtime.engine import Engine
from checkreader.service.runtime.metrics import Metrics
from checkreader.service.runtime.settings import ServerSettings
from checkreader.service.store.database import Database
from checkreader.service.store.office import with_stored


@dataclass(frozen=True)
class Parts:
    settings: ServerSettings
    engine: Engine
    database: Database
    admission: Admission
    metrics: Metrics
    spool: Path  # a folder for the files of requests under way
    arrivals: asyncio.Event = field(default_factory=asyncio.Event)  # set when an upload is stored to be read later

    def office(self) -> Settings:
        """Returns the settings as they are now."""
        with self.database.reading() as connection:
            return with_stored(connection, self.settings.office)


async def _parts(request: Request) -> Parts:
    return request.app.state.parts


Server = Annotated[Parts, Depends(_parts)]
