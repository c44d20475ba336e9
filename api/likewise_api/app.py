"""Putting the app together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI

from likewise.service.backend import Backend
from likewise.settings import Settings
from likewise_api.problems import PROBLEM_RESPONSES, handle_errors
from likewise_api.request_log import RequestLog
from likewise_api.routes import datasets, deleting, evaluations, operation, people, projects, rows, subsets, team
from likewise_api.waiting import Watcher
from likewise_api.web import pages


def create_app(settings: Settings) -> FastAPI:
    backend = Backend.connect(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(backend):
            yield

    app = FastAPI(
        title="Likewise",
        version=version("likewise"),
        lifespan=lifespan,
        responses=PROBLEM_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages need no token and load scripts from a CDN.
        openapi_url=None,
        telemetry={"auto_configure": False},
    )
    app.state.backend = backend
    app.state.watcher = Watcher(backend.database)
    app.add_middleware(RequestLog)
    handle_errors(app)
    for module in (datasets, evaluations, rows, subsets, projects, team, people, deleting, operation):
        app.include_router(module.router)
    for router in (operation.health_router, *pages.ROUTERS):
        app.include_router(router)
    return app
