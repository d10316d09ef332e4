"""The application: its routes, its pages, and what surrounds them."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from checkreader.service.http.limits import LimitedBodies
from checkreader.service.http.problems import PROBLEMS, Problem, answer_with_problems
from checkreader.service.routes import access, batches, downloads, payers, reading, review, setup
from checkreader.service.runtime.context import Parts, Server
from checkreader.service.runtime.metrics import Observed

_PAGES = Path(__file__).parents[1] / "pages"
_probes = APIRouter(tags=["Operation"])


class Health(BaseModel):
    status: str = "ok"


class Readiness(Health):
    device: str
    model: str
    workers: int


@_probes.get("/healthz")
async def health(server: Server) -> Health:
    """The server is alive."""
    if (pool := server.engine.pool) and (pool.readers.is_gone or pool.decoders.is_gone):
        raise Problem("no_workers", "No worker is left, and none could be started.")
    return Health()


@_probes.get("/readyz")
async def readiness(server: Server) -> Readiness:
    """The model is loaded and warm, and the review store answers."""
    await health(server)
    if not (pool := server.engine.pool):
        raise Problem("not_ready", "The model is loading.")
    await run_in_threadpool(server.database.probe)
    return Readiness(device=pool.model.device, model=pool.model.name, workers=pool.readers.size)


@_probes.get("/metrics", dependencies=[access.needs_access], response_class=Response)
async def metrics(server: Server) -> Response:
    """Returns the metrics in Prometheus's format."""
    return Response(server.metrics.text(), media_type=CONTENT_TYPE_LATEST)


async def _first_page() -> FileResponse:
    return FileResponse(_PAGES / "index.html")


async def _docs_page() -> Response:
    """Swagger UI, with relative addresses, which hold behind a proxy's prefix."""
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="checkreader API",
        swagger_js_url="static-offline-docs/swagger-ui-bundle.js",
        swagger_css_url="static-offline-docs/swagger-ui.css",
        swagger_favicon_url="pages/icon.svg",
        swagger_ui_parameters={"validatorUrl": None},
    )


def create_app(parts: Parts) -> FastAPI:
    app = FastAPIOffline(
        title="checkreader",
        summary="Reads bank checks, and accepts them or refers them to a person.",
        version=version("checkreader"),
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],
        responses=PROBLEMS,
        generate_unique_id_function=lambda route: route.name,
        # A host's OpenTelemetry agent would get queries and error messages, which may name an account.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.parts = parts
    for routes in (reading, batches, downloads, review, setup, payers, access):
        app.include_router(routes.router)
    app.include_router(_probes)

    app.add_api_route("/", _first_page, include_in_schema=False)
    app.add_api_route("/docs", _docs_page, include_in_schema=False)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, and a browser runs no such module
    app.mount("/pages", StaticFiles(directory=_PAGES))
    answer_with_problems(app)
    app.add_middleware(LimitedBodies, limits=parts.settings.limits)
    app.add_middleware(Observed, metrics=parts.metrics)
    return app
