from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import launch_browser, serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield (chromium := launch_browser(playwright))
        chromium.close()


@pytest.fixture
def page(browser, serve):
    """Fails the test on a script error, or on a request to another host. It closes before `serve` stops."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    tab, faults = context.new_page(), []
    local = ("http://127.0.0.1", "http://localhost", "file:", "data:", "blob:")
    tab.on("pageerror", lambda error: faults.append(error.message))
    tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield tab
    context.close()
    assert faults == []


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving(*arguments))[0]


@pytest.fixture(scope="session")
def demo():
    with serving() as (address, _):
        yield address
