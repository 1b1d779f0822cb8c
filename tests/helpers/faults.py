"""Ways to make the real command fail. `fault_site/sitecustomize.py` lists the kinds."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import LORE, Repo, ahead_on_python_path


def fault(kind, value):
    """The environment for one run."""
    site = Path(__file__).with_name("fault_site")
    return {"PYTHONPATH": ahead_on_python_path(site), "FAULT": f"{kind} {value}"}


def copy_of(repo, name):
    return Repo(shutil.copytree(repo.path, repo.path.with_name(str(name)), symlinks=True))


@contextmanager
def read_only(repo, folder="."):
    """Gives a function that runs lore. Root gives up the power to ignore modes."""
    command = [LORE]
    if os.geteuid() == 0:
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", LORE]
        if not shutil.which("setpriv"):
            pytest.skip("modes do not bind root, and there is no setpriv")

    def lore(*args, **options):
        result = repo.run(*command, *args, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    repo.run("chmod", "-R", "a-w", folder)
    try:
        if repo.run(*command[:-1], "touch", f"{folder}/probe").returncode == 0:
            pytest.skip("modes do not bind here")
        yield lore
    finally:
        repo.run("chmod", "-R", "u+w", folder)
