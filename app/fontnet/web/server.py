"""Running the explorer's server."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import cast, override

import uvicorn
from fastapi import FastAPI

from fontnet.api.collection import Collection, CollectionLike, open_collection
from fontnet.api.results import Progress
from fontnet.core.cancellation import CancelledError, cancellation_scope, raise_if_cancelled
from fontnet.core.errors import FontnetError
from fontnet.core.progress import ProgressCallback
from fontnet.web.app import create_app
from fontnet.web.registry import CollectionRegistry
from fontnet.web.security import is_loopback
lazy from fontnet.api.building import build_folder, is_font_source
lazy from fontnet.api.user_fonts import delete_orphaned_uploads
lazy from fontnet.api.warmup import precompute_thumbnails, warm_up

_GIL_SWITCH_SECONDS = 0.0003
"""A request releases the GIL dozens of times, and waits this long for it behind a busy thread."""
_WARM_UP_DELAY_SECONDS = 1.5
"""Loading kernels holds the GIL, so the first map is sent before it starts."""
_SHUTDOWN_TIMEOUT_SECONDS = 2
_LOOPBACK_BY_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class _Server(uvicorn.Server):
    @override
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Cancel first, so that requests that wait for long jobs get a response.
        cast(FastAPI, self.config.app).state.registry.close()
        await super().shutdown(sockets)


def serve(
    collection: CollectionLike = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    open_browser: bool = True,
    announce: Callable[[str], None] = print,
    *,
    writable: bool | None = None,
) -> None:
    """Serve the explorer until interrupted.

    Parameters
    ----------
    collection
        A collection, its path, or None for the bundled one. A directory, a zip or a font file is
        built into a collection first.
    host, port
        The address to listen on. Port 0 selects a free port.
    open_browser
        Whether to open the explorer in the default browser.
    announce
        Called with the explorer's URL once the server listens.
    writable
        Whether visitors may change collections. By default, only if `host` is loopback.
    """
    if isinstance(collection, str | os.PathLike) and is_font_source(collection):
        collection, _ = build_folder(collection)
    collection = open_collection(collection)
    with _create_listener(host, port) as listener, ExitStack() as cleanup:
        bound_host, bound_port = listener.getsockname()[:2]
        app = create_app(collection, is_loopback(bound_host), writable)
        config = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS
        )
        url = _format_url(_LOOPBACK_BY_WILDCARD.get(bound_host, bound_host), bound_port)
        announce(url)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        cleanup.callback(_start_background_tasks(app.state.registry).set)
        cleanup.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_GIL_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt):
            _Server(config).run([listener])


def _start_background_tasks(registry: CollectionRegistry) -> threading.Event:
    """Start the warm-up and the clean-up on threads. Setting the returned event cancels them."""
    cancel_event = threading.Event()

    def run_after_delay(task: Callable[[], object]) -> None:
        with cancellation_scope(cancel_event), suppress(CancelledError):
            if not cancel_event.wait(_WARM_UP_DELAY_SECONDS):
                task()

    # Compiling holds the GIL and computing thumbnails does not, so the two use a core each.
    tasks: list[Callable[[], object]] = [
        lambda: _run_warm_up_task(registry, warm_up),
        lambda: _run_warm_up_task(registry, precompute_thumbnails),
    ]
    if registry.writable:
        tasks.append(lambda: delete_orphaned_uploads())
    for task in tasks:
        threading.Thread(target=run_after_delay, args=[task], daemon=True).start()
    return cancel_event


def _run_warm_up_task(
    registry: CollectionRegistry, task: Callable[[Collection, ProgressCallback], None]
) -> None:
    def report_progress(stage: str, done: int, total: int) -> None:
        raise_if_cancelled()
        registry.warm_up_progress[task] = Progress(stage, done, total)

    try:
        task(registry.served.collection, report_progress)
    finally:
        registry.warm_up_progress.pop(task, None)


def _format_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise FontnetError(
                f"port {port} is already in use; choose another with --port"
            ) from error
        raise FontnetError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    # asyncio sets this only on sockets that it creates. Without it, small responses wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
