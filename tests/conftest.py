import os
import sys

import pytest
import support
from fork_server import ForkServer
from hypothesis import HealthCheck, settings
from support import Repo

# Without bytecode, every start of lore would compile its source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there would hide a gap."""
    report = yield
    if report.skipped and os.environ.get("LORE_TESTS_NO_SKIP") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"LORE_TESTS_NO_SKIP is set. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def sealed_environment(tmp_path_factory, monkeypatch):
    """No setting of the machine's user reaches git or lore."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n"
    )
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_")) or name in ("NO_COLOR", "EDITOR", "VISUAL"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("TERM", "xterm")
    # However busy the machine is, the hook has the time to answer.
    monkeypatch.setenv("LORE_HOOK_SECONDS", "60")


@pytest.fixture(scope="session")
def fork_servers():
    """Two take turns, so that output which depends on Python's hash seed differs between runs."""
    can_fork = sys.platform == "linux" and not os.environ.get("LORE_TESTS_NO_FORK")
    servers = [ForkServer(), ForkServer()] if can_fork else []
    yield servers
    for server in servers:
        server.stop()


@pytest.fixture(autouse=True)
def way_to_start_lore(request, fork_servers):
    support.fork_servers = [] if request.node.get_closest_marker("no_fork") else fork_servers


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "project")
