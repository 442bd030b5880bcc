import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.explorer import TIMEOUT_MS, Explorer
from tests.support.servers import run_server

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="package")
def find_browser():
    """A function that returns the path of a browser. Without it, tests skip, or fail in CI."""

    def find_executable(variable, *names):
        path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
        if not path:
            stop_test = pytest.fail if os.environ.get("CI") else pytest.skip
            stop_test(f"{names[0]} is not on the PATH; install it, or set {variable} to its path")
        return path

    return find_executable


@pytest.fixture(scope="package")
def browser(playwright, find_browser):
    path = find_browser("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(
        executable_path=path, args=["--disable-background-networking"]
    )


@pytest.fixture(scope="package")
def address(tmp_path_factory):
    """A server of the bundled collection, with an empty data directory."""
    environment = os.environ | {"FONTNET_DATA": str(tmp_path_factory.mktemp("data"))}
    with run_server(env=environment) as server_address:
        yield server_address


@pytest.fixture
def open_explorer(browser, address):
    """A function that opens the explorer, in a new profile unless it is given a `context`.

    The test fails if the page logs an unexpected error or sends a request to another host.
    """
    explorers = []

    def create_explorer(query="", address=address, context=None, has_map=True, **context_options):
        defaults = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
        context = context or browser.new_context(**defaults | context_options)
        explorers.append(Explorer(context.new_page(), address, query))
        if has_map:
            explorers[-1].wait_for_map()
        return explorers[-1]

    yield create_explorer
    for explorer in explorers:
        explorer.page.context.close()
    for explorer in explorers:
        assert explorer.errors == [], "\n".join(explorer.errors)
        assert all(
            url.removeprefix("blob:").startswith(explorer.address) for url in explorer.requests
        )
