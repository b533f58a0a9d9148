"""Chromium, and the screens that every feature is tried on."""

import os
import shutil

import pytest
from browsing import DEADLINE_MS, SCREENS, tab
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=DEADLINE_MS)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "these tests need `chromium` on PATH, or a Chrome in CHROMIUM"
    # No name resolves, so neither a page nor the browser itself can reach another machine.
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=offline)


@pytest.fixture(params=SCREENS)
def screen(request):
    return SCREENS[request.param]


@pytest.fixture
def page(browser, screen):
    with tab(browser, **screen) as page:
        yield page
