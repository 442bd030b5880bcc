"""Servers and HTTP clients for tests."""

import socket
import threading
import time
from contextlib import contextmanager

lazy import httpx2
lazy import uvicorn
lazy from starlette.testclient import TestClient

from benchmarks.server import run_server, start_server
lazy from fontnet.web.app import create_app

__all__ = ["create_client", "run_server", "run_server_in_thread", "start_server", "wait_until"]

TIMEOUT_SECONDS = 120


def create_client(collection, host="localhost", **options):
    """Return an in-process client whose base URL is the API of a new application."""
    return TestClient(create_app(collection, **options), f"http://{host}/api/")


@contextmanager
def run_server_in_thread(collection):
    """Yield a client of a real server in this process, where monkeypatches apply."""
    server = uvicorn.Server(uvicorn.Config(create_app(collection), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api/"
        try:
            with httpx2.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
