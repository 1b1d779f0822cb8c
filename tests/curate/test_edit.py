"""`edit`, and the counts that help a team to adopt a rule."""

import json
from pathlib import Path

from support import LORE

RULES = ".lore/_global/CONVENTIONS.md"


def start(repo):
    repo.commit({"src/a.py": "print(1)\nprint(2)\neval(x)\n", "lib/b.py": "eval(y)\n"}, "Start")
    said = repo.out("add", "Never print", "--paths", "src/**", "--forbid", "print($$$)", "--pin")
    assert "2 existing lines break it" in said and "`lore review` judge only new lines" in said
    assert "`lore audit` and `lore sync` report the old ones too" in said
    return said.split()[1]


def refused(repo, *args):
    before, result = repo.read(RULES), repo.lore("edit", *args)
    assert (result.returncode, result.stdout, repo.read(RULES)) == (1, "", before)
    return result.stderr


def broken(repo):
    found = json.loads(repo.lore("check", "--all", "--json").stdout)
    return [(each["violations"], each["files"]) for each in found["by_rule"]]


def test_an_edit_keeps_what_it_does_not_name(repo):
    ref = start(repo)
    repo.write(RULES, repo.read(RULES).replace(" #pin", "") + "  - Not even in scripts\n")
    repo.out("edit", ref, "Always log")
    first, below = repo.read(RULES).splitlines()[2:]
    assert first.startswith(f"- [{ref}] Always log #added") and "print($$$)" in first
    assert below == "  - Not even in scripts"
    assert f"2 in 1 file  {ref}" in repo.lore("check", "--all").stdout
    done = repo.json("edit", ref, "--forbid", "eval($$$)", "--no-paths", "--pin")
    assert (done["id"], done["matches"][0]["lines"], broken(repo)) == (ref, 2, [(2, 2)])
    assert "\n  - Not even in scripts #" in repo.read(RULES)
    assert repo.json("edit", ref, "Always log", "--pin")["action"] == "unchanged"
    assert "cannot match" in refused(repo, ref, "--paths", "nowhere/**")
    assert "--allow-secret" in refused(repo, ref, "Use ghp_" + "a1B2c3D4e5F6" * 3)
    assert "empty" in refused(repo, ref, "")
    assert "shared rule set" in refused(repo, f"standards:{ref}", "Other")
    later = repo.json("add", "Use the logger", "--replaces", ref)["id"]
    assert f"its successor is {later}" in refused(repo, ref, "Other")


def test_the_editor_never_loses_what_was_typed(repo, monkeypatch):
    ref = start(repo)

    def typing(script):
        monkeypatch.setenv("GIT_EDITOR", script)

    typing("sed -i.bak -e 's/Never print/Always log/' -e '/^#pin/d'")
    repo.out("edit", ref)
    assert "Always log" in repo.read(RULES) and "#pin" not in repo.read(RULES)
    assert broken(repo) == [(2, 1)]
    typing("sed -i.bak s/src/nowhere/")
    assert "nowhere" in Path(refused(repo, ref).split("kept in ")[1].strip()).read_text()
    typing(f"{LORE} edit {ref} 'Log it all' && sed -i.bak s/Always/Do/")
    said = repo.lore("edit", ref).stderr
    assert "was changed while" in said and "Log it all" in repo.read(RULES)
    assert "Do log" in Path(said.split("kept in ")[1].strip()).read_text()


def test_a_merge_keeps_the_edits_of_both_branches(repo):
    ref = start(repo)
    repo.out("edit", ref, "Do not print")
    repo.git("add", ".")
    repo.git("commit", "-m", "Add a rule")
    repo.git("switch", "-c", "other")
    repo.out("edit", ref, "--paths", "lib/**", "--forbid", "eval($$$)", "--unpin")
    repo.git("commit", "-am", "Change its check")
    note = repo.json("review", "main")["changed"][0]["note"]
    assert "drops #forbid:`print($$$)`" in note and "paths went" in note
    repo.git("switch", "main")
    repo.out("edit", ref, "Never evaluate")
    repo.git("commit", "-am", "Reword it")
    repo.git("merge", "other", "-m", "Merge")
    assert repo.read(RULES).count(ref) == 2
    (entry,) = repo.json("list")
    assert (entry["text"], broken(repo)) == ("Never evaluate", [(1, 1)])
    repo.out("edit", ref, "--forbid", "print($$$)", "--paths", "src/**")
    assert repo.read(RULES).count(ref) == 1 and "#pin" not in repo.read(RULES)
    assert broken(repo) == [(2, 1)]
