"""`doctor`: each check, sound and unsound."""

import json
import re

from support import full, record


def checks(repo, *args, code=0):
    result = repo.lore("doctor", "--json", *args)
    assert result.returncode == code, result.stdout + result.stderr
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def findings(repo, *args, code=0):
    """The text of each warning and error, by its check."""
    return {
        name: "\n".join([check["message"], *check["details"]])
        for name, check in checks(repo, *args, code=code).items()
        if check["status"] in ("warning", "error")
    }


def test_a_sound_repository(repo):
    assert checks(repo)["Commit hook"]["status"] == "info"
    repo.commit("f", record("a", "Constraint: x"))
    repo.commit("f", record("b", f"Depends-on: {full('a')}"))
    repo.commit("f", record("c", f"Supersedes: {full('a')}", "Constraint: y"))
    repo.out("hooks", "install")
    assert {check["status"] for check in checks(repo).values()} == {"ok"}
    assert repo.out("doctor").endswith("\n0 errors, 0 warnings.\n")


def test_faults_in_the_records(repo):
    for message in (
        record("a", "Constraint: one"),
        record("a", "Constraint: another", intent="Something else"),
        record("b", "Depends-on: deadbeef"),
        record("c", f"Supersedes: {full('d')}"),
        record("d", f"Supersedes: {full('c')}"),
        record("e", "Constraint: needed"),
        record("f", f"Depends-on: {full('e')}"),
        record("1a", f"Squashes: {full('1b')}", "Constraint: x"),
        record("1c", f"Supersedes: {full('1b')}"),
        record("1d", "Depends-on: feedface"),
    ):
        repo.commit("f", message)
    repo.commit({}, record("1e", f"Supersedes: {full('e')}", f"Supersedes: {full('1d')}"))
    found = findings(repo)
    expected = {
        "Lore-id uniqueness": full("a"),
        "Reference resolution": "deadbeef",
        "Squashed ids": full("1a"),
        "Supersession cycles": full("c"),
        "Orphaned dependencies": f"{full('f')} depends on {full('e')}",
    }
    assert found.keys() == expected.keys()
    assert all(words in found[name] for name, words in expected.items()), found
    assert "feedface" not in found["Reference resolution"]
    assert "feedface" in findings(repo, "--all")["Reference resolution"]


def test_a_broken_config_and_an_ignored_folder(repo):
    repo.write(".gitignore", "build\n.lore/\n")
    repo.write(".lore/config.toml", "[hooks]\nenforce = 3\n")
    found = findings(repo, code=1)
    assert "line 2" in found["Config file"] and ".gitignore:2" in found["Sharing"]
    repo.write(".lore/config.toml", "[hooks]\nskip_patterns = ['(']\n")
    assert "skip_patterns" in findings(repo, code=1)["Config file"]


def test_the_index(repo):
    repo.commit("f", record("a"))
    repo.commit("f", record("b"))
    repo.out("doctor")
    repo.index_file.write_bytes(b"not a database" * 999)
    assert checks(repo, "--fix")["Index"]["message"] == "2 commits"
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), "../shallow")
    repo.path = repo.path.parent / "shallow"
    assert "missing" in findings(repo)["Index"]
    repo.git("clone", "-q", "../project", "../blocked")
    repo.path = repo.path.parent / "blocked"
    repo.write(".git/lore", "a file in the folder's place")
    assert "cannot write" in findings(repo)["Index"]


def test_faults_in_the_bank(repo):
    rules = ".lore/_global/CONVENTIONS.md"
    kept = (
        "- [CONV-1] Twice\n- [CONV-2] Lost #superseded-by:CONV-9\n"
        "- [CONV-3] One #superseded-by:CONV-4\n- [CONV-4] Other #superseded-by:CONV-3\n"
    )
    repo.write(rules, kept + "* Never\n  guess\n")
    repo.write(".lore/scopes/web/CONVENTIONS.md", "- [CONV-1] Twice\n")
    repo.write(".lore/scopes/api/ARCHITECTURE.md", "<!-- paths: server -->\n")
    repo.write(".lore/scopes/old/ARCHITECTURE.md", "- [ARCH-1] Gone #stale:2026-01-01\n")
    found = findings(repo)
    expected = {
        "Bank files": [f"{rules}, line 5"],
        "Entry ids": ["CONV-1", "scopes/web/CONVENTIONS.md, line 1"],
        "Successor chains": ["3 problems", "CONV-9 names no entry", "CONV-4 leads back"],
        "Scopes": ["2 problems", "named web", "names server"],
        "Merge attributes": ["missing"],
    }
    assert found.keys() == expected.keys()
    assert all(words in found[name] for name in expected for words in expected[name]), found
    assert findings(repo, "--fix").keys() == {"Entry ids", "Successor chains", "Scopes"}
    named = r"\* \[CONV-([0-9-]{10})-[0-9a-f]{4}\] Never guess #added:\1\n"
    assert re.fullmatch(re.escape(kept) + named, repo.read(rules))
    assert repo.json("doctor", "--fix")["fixed"] == []


def test_what_cannot_be_read_is_reported_and_the_rest_repaired(repo):
    assert repo.json("doctor", "--fix")["fixed"] == [] and not (repo.path / ".lore").exists()
    repo.write(".lore/_global/ARCHITECTURE.md", b"# T\n- caf\xe9\n")
    repo.write(".lore/_global/DECISIONS.md", "- Chose tea\n")
    repo.write(".lore/SUMMARY.md", "<<<<<<< a\n=======\n>>>>>>> b\n")
    repo.write(".lore/.config.json", '{\n"sync_trust": "total"}')
    found = findings(repo, "--fix", code=1)
    assert "line 2" in found["Bank config"] and "left as it was" in found["Repair"]
    repo.write(".lore/.config.json", "{}")
    (faults,) = findings(repo, "--fix", code=1).values()
    assert "ARCHITECTURE.md, line 2: not UTF-8" in faults and "lore compress" in faults
    assert repo.read(".lore/_global/DECISIONS.md").startswith("- [DEC-")


def test_a_mirror_that_fell_behind(repo):
    def mirrors():
        (check,) = [each for each in repo.json("doctor")["checks"] if each["name"] == "Mirrors"]
        return check["status"], check["details"]

    repo.commit({"CLAUDE.md": "Mine\n", "web/a.ts": ""}, "Start")
    repo.out("add", "Never log tokens")
    assert mirrors() == ("ok", [])
    repo.out("mirror", "--takeover")
    repo.out("add", "Use Vite", "--scope", "web")
    assert mirrors() == ("warning", ["CLAUDE.md is out of date; run `lore mirror`"])
