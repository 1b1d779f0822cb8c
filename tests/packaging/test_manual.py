"""What the README and the tour show is what happens."""

import os
import re
import runpy
import sys
from pathlib import Path

import pytest
from support import LORE, PROJECT, Repo

# Ids, commit hashes and days differ from run to run.
VARYING = r"\b(?:[0-9a-f]{7,8}|\d{4}-\d\d(?:-\d\d)?)\b"
COMMAND = r"(?:.*\\\n)*.*\n"


def blocks(page, language):
    text = (PROJECT / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def shell(repo, command):
    path = f"{Path(LORE).parent}{os.pathsep}{os.environ['PATH']}"
    return repo.run("bash", "-c", f"exec 2>&1\n{command}", env={"PATH": path})


def replay(repo, page):
    """Each command must print what is shown. A shown id stands for the real one from then on."""
    real = {}
    for block in blocks(page, "console"):
        for command, shown in re.findall(rf"(?m)^\$ ({COMMAND})((?:(?!\$ ).*\n)*)", block):
            result = shell(repo, re.sub(VARYING, lambda found: real[found[0]], command))
            assert result.returncode == ("[ALERT]" in shown), command + result.stdout
            printed = result.stdout.rstrip()
            assert re.sub(VARYING, "…", printed) == re.sub(VARYING, "…", shown.rstrip()), command
            real.update(zip(re.findall(VARYING, shown), re.findall(VARYING, printed), strict=True))


def test_the_tour(tmp_path):
    (tmp_path / "shop").mkdir()
    replay(Repo(tmp_path / "shop"), "docs/tour.md")


def test_make_run_shows_the_first_example_of_the_readme(repo):
    result = repo.run(sys.executable, PROJECT / "tools/demo.py")
    assert result.returncode == 0, result.stderr
    shown = blocks("README.md", "console")[0]
    assert "Your change undoes this" in shown
    assert re.sub(VARYING, "…", shown) in re.sub(VARYING, "…", result.stdout)
    assert "Current code: src/users.py:1" in result.stdout.partition("$ lore add")[2]


def test_the_readme(repo):
    demo = runpy.run_path(str(PROJECT / "tools/demo.py"))
    demo["make_example"](repo.path)
    edited = repo.read("src/client.py")
    repo.git("restore", ".")
    repo.commit("src/auth.py", "Add the login")
    repo.write("src/client.py", edited)
    replay(repo, "README.md")
    repo.git("restore", ".")
    (commands,) = blocks("README.md", "sh")
    for command in re.findall(COMMAND, commands):
        result = shell(repo, command)
        assert result.returncode == 0, command + result.stdout
    (program,) = blocks("README.md", "python")
    told = repo.run(sys.executable, "-c", program).stdout
    assert "Never cache with shelve" in told


@pytest.mark.parametrize(
    "page", ["README.md", *sorted(PROJECT.glob("docs/*.md"))], ids=os.path.basename
)
def test_links_lead_somewhere(page):
    text = (PROJECT / page).read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = ((PROJECT / page).parent / file if file else page).read_text(encoding="utf-8")
        headings = re.findall(r"(?m)^#+ (.*)", target.lower())
        assert not anchor or anchor in (
            re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings
        )
