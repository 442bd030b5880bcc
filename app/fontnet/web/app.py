"""The application factory."""

import mimetypes
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from typing import Any, override

from anyio import to_thread
from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles

from fontnet.api.collection import Collection
from fontnet.core.cancellation import CancelledError
from fontnet.core.errors import FontnetError
from fontnet.core.limits import MAX_WAITING_REQUESTS
from fontnet.core.paths import get_package_path
from fontnet.web import error_handlers
from fontnet.web.openapi import add_result_schemas
from fontnet.web.registry import CollectionRegistry
from fontnet.web.responses import GZIP_LEVEL
from fontnet.web.routes import (
    collections,
    downloads,
    examples,
    faces,
    figures,
    images,
    map,
    networks,
    pages,
    pairs,
    similarity,
    statistics,
    uploads,
)
from fontnet.web.security import SecurityMiddleware

API_PREFIX = "/api"
ROUTERS = (
    networks.router,
    statistics.router,
    faces.router,
    pairs.router,
    images.router,
    examples.router,
    collections.router,
    uploads.router,
    downloads.router,
    map.router,
    similarity.router,
    figures.router,
)
_SPARE_THREAD_COUNT = 60
"""Each request that waits for a network holds a thread. These serve all other requests."""


class _Application(FastAPI):
    @override
    def openapi(self) -> dict[str, Any]:
        if not self.openapi_schema:
            add_result_schemas(super().openapi(), ROUTERS, API_PREFIX)
        return super().openapi()


@cache
def _get_builtin_media_types() -> mimetypes.MimeTypes:
    return mimetypes.MimeTypes()


class _StaticFiles(StaticFiles):
    """Uses Python's own media types: the Windows registry can map `.js` to `text/plain`."""

    @override
    def file_response(self, full_path: str | os.PathLike[str], *args: Any, **kw: Any) -> Response:
        response = super().file_response(full_path, *args, **kw)
        if media_type := _get_builtin_media_types().guess_file_type(full_path)[0]:
            charset = "; charset=utf-8" if media_type.startswith("text/") else ""
            response.headers["Content-Type"] = media_type + charset
        return response


def create_app(collection: Collection, local: bool = True, writable: bool | None = None) -> FastAPI:
    """Create the explorer's ASGI application.

    Parameters
    ----------
    collection
        The collection that a request is about unless it names another.
    local
        Whether the server listens on loopback only.
    writable
        Whether requests may change collections and examples. The default is `local`.
    """
    registry = CollectionRegistry(collection, local, local if writable is None else writable)

    @asynccontextmanager
    async def manage_lifespan(_: FastAPI) -> AsyncIterator[None]:
        thread_limiter = to_thread.current_default_thread_limiter()
        thread_limiter.total_tokens = MAX_WAITING_REQUESTS + _SPARE_THREAD_COUNT
        try:
            yield
        finally:
            registry.close()
            await to_thread.run_sync(registry.upload_jobs.wait_until_stopped)

    app = _Application(
        title="fontnet",
        version=version("fontnet"),
        docs_url=None,
        redoc_url=None,
        lifespan=manage_lifespan,
        responses={
            "4XX": {"model": error_handlers.ErrorBody, "description": "The cause, in one line."}
        },
        exception_handlers={
            FontnetError: error_handlers.handle_input_error,
            RequestValidationError: error_handlers.handle_validation_error,
            CancelledError: error_handlers.handle_cancellation,
        },
    )
    app.state.registry = registry
    for router in ROUTERS:
        app.include_router(router, prefix=API_PREFIX)
    app.include_router(pages.router)
    app.mount("/static", _StaticFiles(directory=get_package_path("static")))
    app.add_middleware(GZipMiddleware, compresslevel=GZIP_LEVEL)
    app.add_middleware(SecurityMiddleware, local=local, writable=registry.writable)
    return app
