"""Two browsers, and a small project to show in them."""

import shutil
from pathlib import Path

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright
from support import full, record

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
RULES = ".lore/_global/CONVENTIONS.md"
DAY = 86_400


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("needs chromium or google-chrome on PATH: on Debian, `apt install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox on PATH: on Debian, `apt install firefox-esr`")
    home = tmp_path_factory.mktemp("firefox")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        # With port 0, Firefox picks a free one.
        log = str(home / "firefox.log")
        client = Marionette(bin=program, port=0, headless=True, gecko_log=log, workspace=str(home))
    try:
        client.start_session()
        yield client
    finally:
        client.cleanup()


@pytest.fixture
def show(browser):
    """Opens a repository's report. No page may log an error or ask for anything but itself."""
    context = browser.new_context(offline=True)
    faults = []

    def open_report(repo):
        address = Path(repo.json("report")["path"]).as_uri()
        page = context.new_page()
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        page.faults = faults
        return page

    yield open_report
    context.close()
    assert faults == []


@pytest.fixture
def shop(repo):
    for _ in range(3):
        repo.commit("billing/tax.py", "Plain work")
    repo.commit("auth/poll.py", record("a", "Constraint: No webhooks", intent="Poll"))
    repo.clock += 10 * DAY
    push = record("b", "Rejected: A timer | it races", f"Supersedes: {full('a')}", intent="Push")
    repo.commit("auth/push.py", push, "--author", "Ana <ana@example.com>")
    repo.clock += 10 * DAY
    lines = "Directive: Keep the Café open", "Constraint: Ten a second", f"Depends-on: {full('b')}"
    repo.commit("old/page.py", record("c", *lines, intent="Cache"))
    repo.commit([], record("d", f"Retires: {full('c')}.2", intent="Lift"))
    repo.rename("old/page.py", "web/page.py")
    repo.write(
        RULES,
        "- [CONV-2026-01-05-aaaa] Route in `web/gone.py` #paths:web/**\n"
        "- [CONV-2026-01-04-bbbb] Use tabs #stale:2026-01-06\n",
    )
    return repo
