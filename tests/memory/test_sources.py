"""One model of a statement, whatever its source."""

import json
import re
import shutil
from pathlib import Path

import pytest
from every_command import told_by_hook
from mcp_client import serving
from support import LORE, record

import lore

RULES = ".lore/_global/CONVENTIONS.md"
TOY = '''
from pathlib import Path

from lore.statement import Reading, Statement


class Toy:
    """Each line of a `.toy` file is a rule for the folder that the file is named after."""

    def __init__(self, root):
        self.root = Path(root)

    def versions(self):
        return {file.name: file.read_text() for file in self.root.glob("*.toy")}

    def read(self, unit):
        lines = enumerate((self.root / unit).read_text().splitlines(), start=1)
        where = {"file": unit, "paths": (unit.removesuffix(".toy"),)}
        return Reading([
            Statement(f"{unit}:{n}", "toy", "convention", text, line=n, is_added=True, **where,
                      ended="stale" if "~~" in text else None)
            for n, text in lines
        ])


def open_source(repo, config, revision):
    return Toy(repo.root)
'''


def test_a_new_source_is_one_module_and_one_line(repo, tmp_path, monkeypatch):
    package = shutil.copytree(Path(lore.__file__).parent, tmp_path / "source" / "lore")
    (package / "sources/toy.py").write_text(TOY)
    registry = package / "sources/__init__.py"
    line = 'SOURCES = {\n    "toy": "lore.sources.toy",'
    registry.write_text(registry.read_text().replace("SOURCES = {", line))
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    rule, ended = "Never wind the robot twice", "~~Paint the robot red~~"
    repo.commit({"src.toy": f"{rule}\n{ended}\n", "src/a.py": "", "b.py": ""}, "Start")

    def out(*args):
        return repo.run(LORE, *args).stdout

    with serving(repo.path) as agent:
        agent._call("brief", {"targets": ["src/a.py"]})
    for said in (out("brief", "src/a.py"), out("query", "robot"), agent.text):
        assert rule in said and "[src.toy:1]" in said and ended not in said
    assert rule in told_by_hook(repo, "src/a.py")
    assert rule not in out("brief", "b.py")
    page = Path(json.loads(out("report", "--json"))["path"]).read_text()
    assert '"src.toy:1","toy","Toy convention","active"' in page
    assert '"src.toy:2","toy","Toy convention","stale"' in page
    repo.write("src.toy", "Always oil the robot\n")
    assert "oil the robot" in out("query", "robot") and rule not in out("brief", "src/a.py")


def test_a_promoted_line_keeps_its_kind_and_its_warning(repo):
    lines = "Rejected: Redis queue | one more server", "Directive: [until:v2] Keep the queue shim"
    repo.commit("a.py", record("a", *lines))
    repo.git("tag", "-a", "-m", "Two", "v2")
    for _ in range(2):
        told = {item["kind"] == "rejected": item for item in repo.json("brief", "a.py")["items"]}
        found = {hit["kind"] == "rejected": hit for hit in repo.json("query", "queue")["results"]}
        assert "Redis" in told[True]["text"] and "Redis" in found[True]["text"]
        assert [told[False]["note"]] == found[False]["notes"] == ["until v2: tagged"]
        repo.out("sync", "--promote", "0000000a", "--reply", "accept all")
    assert {told[True]["source"], found[True]["source"]} == {"bank"}


def test_a_retired_entry_has_one_status(repo):
    repo.commit({RULES: "- [CONV-2026-01-01-aaaa] Never sleep\n"}, "Start")
    repo.out("retire", "aaaa", "--reason", "We have threads")
    (hit,) = repo.json("query", "--all", "sleep")["results"]
    page = Path(repo.json("report")["path"]).read_text()
    assert f'"CONV-2026-01-01-aaaa","bank","Bank convention","{hit["status"]}"' in page


@pytest.mark.parametrize("glob", ["src/*.{ts,tsx}", "{src,lib}/[ab].ts*", "*.{ts,tsx}"])
def test_braces_mean_the_same_everywhere(repo, glob):
    bank = f"- [CONV-2026-01-01-aaaa] Type the props #paths:`{glob}`\n"
    repo.commit({RULES: bank, "src/a.ts": "", "src/b.tsx": "", "src/c.py": ""}, "Start")
    repo.commit([], record("a", "Directive: Keep components pure", f"Applies-to: {glob}"))
    targets = "src/a.ts", "src/b.tsx", "src/c.py", "src/*.{tsx,go}"
    assert [len(repo.json("brief", each)["items"]) for each in targets] == [2, 2, 0, 2]


def test_a_task_matches_whole_words(repo):
    entries = (
        "- [CONV-2026-01-01-aaaa] Keep logging brief\n- [CONV-2026-01-02-bbbb] Sort catalogs\n"
    )
    repo.commit({RULES: entries, "a.py": ""}, "Start")
    assert "logging" in repo.json("brief", "a.py", "--task", "log")["items"][0]["text"]


@pytest.mark.parametrize("original", ["0000000a.1", "AGENTS.md:1"])
def test_a_copy_ends_with_its_original_whatever_the_source(repo, original):
    rules = {"0000000a.1": "Never wind the robot twice", "AGENTS.md:1": "Always oil the robot"}
    files = {"a.py": "", "AGENTS.md": f"- {rules['AGENTS.md:1']}\n"}
    repo.commit(files, record("a", f"Constraint: {rules['0000000a.1']}"))
    repo.out("sync", "--promote", original, "--reply", "accept all")
    told = [item for item in repo.json("brief", "a.py")["items"] if rules[original] in item["text"]]
    assert [item["source"] for item in told] == ["bank"]

    repo.commit({"AGENTS.md": "- Keep the robot dry\n"}, record("b", "Supersedes: 0000000a"))
    brief = repo.out("brief", "a.py", "--all")
    assert "Keep the robot dry" in brief and rules[original] not in brief
    assert repo.lore("audit").stdout.count(f"lore retire {told[0]['ref']}") == 1
    assert [item["marker"] for item in repo.json("sync")["items"]].count("STALE") == 1


def test_a_warm_brief_loads_neither_the_banks_parser_nor_its_writer(repo, monkeypatch):
    repo.commit({RULES: "- [CONV-2026-01-01-aaaa] Never sleep #paths:a.py\n", "a.py": ""}, "Start")
    repo.out("brief", "a.py")
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    warm = repo.lore("brief", "a.py")
    loaded = set(re.findall(r"import 'lore\.([\w.]+)'", warm.stderr))
    assert "Never sleep" in warm.stdout and "sources.bank.source" in loaded
    assert not loaded & {"memory.bank", "sources.bank.reader", "sources.bank.writer"}
