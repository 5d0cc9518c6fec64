import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        try:
            as_root = hasattr(os, "geteuid") and os.geteuid() == 0
            launched = playwright.chromium.launch(executable_path=program, args=QUIET, chromium_sandbox=not as_root)
        except Error:
            if program:
                raise
            pytest.skip("Chromium is not installed; run 'playwright install chromium'")
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page errs, opens a dialog or asks for anything else."""
    context, trouble = browser.new_context(offline=True), []

    def call(path):
        page, address = context.new_page(), path.resolve().as_uri()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith((address, "blob:")) or trouble.append(request.url))
        page.goto(address)
        return page

    yield call
    context.close()
    assert trouble == []
