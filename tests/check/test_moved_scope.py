"""Renaming a folder neither turns off its checks nor makes its entries stale."""

import json

import pytest

HOME = ".lore/scopes/web/ARCHITECTURE.md"
ADVICE = f"write `<!-- paths: apps/site -->` in {HOME}"
ENTRIES = (
    "- [ARCH-1] Input is validated with Zod; run `npm run lint`. #added:2999-01-01\n"
    "- [ARCH-2] No raw calls. #added:2999-01-01 #forbid:`fetch($$$)`\n"
)
PACKAGE = {"name": "shop", "scripts": {"lint": "eslint"}, "dependencies": {"zod": "3.0.0"}}


def start(repo, bank):
    files = {
        "package.json": '{"workspaces": ["apps/*"]}',
        "apps/web/package.json": json.dumps(PACKAGE),
        "apps/web/old.ts": "fetch('/old')\n",
    }
    repo.commit(files | bank, "Start")
    repo.git("switch", "-qc", "topic")


def broken_files(repo, *command):
    found = json.loads(repo.lore(*command, "--json").stdout)
    return [each["file"] for each in found["violations"]], " ".join(found["warnings"])


@pytest.mark.parametrize("note", ["<!-- paths: apps/web -->\n", ""])
@pytest.mark.parametrize("how", ["unstaged", "staged", "twice"])
def test_a_scope_is_followed(repo, note, how):
    start(repo, {HOME: note + ENTRIES})
    if how == "twice":
        repo.rename("apps/web", "apps/next")
        repo.rename("apps/next", "apps/site")
    else:
        repo.run(*["git"] * (how == "staged"), "mv", "apps/web", "apps/site")
    repo.write("apps/site/new.ts", "fetch('/new')\n")
    for command in ("check", "review"):
        files, warnings = broken_files(repo, command)
        assert files == ["apps/site/new.ts"] and ADVICE in warnings
    assert [(f["severity"], f["id"]) for f in repo.json("audit")["findings"]] == [
        ("CONFLICT", "ARCH-2")
    ]
    proposal = repo.json("sync")
    assert ADVICE in " ".join(proposal["warnings"])
    assert "STALE" not in [item["marker"] for item in proposal["items"]]
    assert {item["file"] for item in proposal["items"] if item["id"]} == {HOME[6:]}

    repo.write(HOME, "<!-- paths: apps/site -->\n" + ENTRIES)
    for command in ("check", "review"):
        assert broken_files(repo, command) == (["apps/site/new.ts"], "")


def test_the_paths_of_an_entry_are_followed_and_refined(repo):
    rule = "- [CONV-1] No raw calls. #paths:apps/web/**,!apps/web/old.ts #forbid:`fetch($$$)`\n"
    start(repo, {".lore/_global/CONVENTIONS.md": rule})
    repo.rename("apps/web", "apps/site")
    repo.write("apps/site/new.ts", "fetch('/new')\n")
    files, warnings = broken_files(repo, "check", "--all")
    assert files == ["apps/site/new.ts"] and "lore edit CONV-1 --paths" in warnings
    repo.out("sync")
    repo.out("sync", "--reply", "accept only REFINED")
    refined = repo.read(".lore/_global/CONVENTIONS.md")
    assert "apps/site/**" in refined and "!apps/site/old.ts" in refined and "web" not in refined


def test_a_deleted_scope_says_that_it_checks_nothing(repo):
    start(repo, {HOME: "<!-- paths: apps/web -->\n" + ENTRIES})
    repo.git("rm", "-qr", "apps/web")
    for command in ("check", "review"):
        result = repo.lore(command, "--json")
        assert result.returncode == 1
        assert "ARCH-2 checks nothing" in json.loads(result.stdout)["broken"][0]


def test_a_manifest_that_leaves_a_scope_loses_no_dependency(repo):
    start(repo, {HOME: "<!-- paths: apps/web -->\n" + ENTRIES})
    repo.rename("apps/web/package.json", "apps/site/package.json")
    assert "removed" not in repo.out("audit")


@pytest.mark.parametrize("home", ["apps/web", "apps/front"])
@pytest.mark.parametrize("newcomer", ["web", "docs/web"])
def test_a_new_folder_does_not_take_a_scope_by_its_name(repo, home, newcomer):
    files = {"package.json": '{"workspaces": ["apps/*"]}', HOME: ENTRIES}
    repo.commit(files | {f"{home}/package.json": '{"name": "web"}'}, "Start")
    for folder in (home, newcomer):
        repo.write(f"{folder}/new.ts", "fetch('/new')\n")
    assert broken_files(repo, "check") == ([f"{home}/new.ts"], "")
    repo.commit([], "Add a namesake")
    assert broken_files(repo, "check", "--all") == ([f"{home}/new.ts"], "")
    assert "Zod" in repo.out("brief", f"{home}/new.ts", "--all")


@pytest.mark.parametrize("destination", ["packages/web", "apps/site"])
def test_a_scope_that_moves_is_not_taken_by_a_namesake(repo, destination):
    start(repo, {HOME: ENTRIES})
    repo.rename("apps/web", destination)
    repo.commit({"web/demo.ts": "fetch('/demo')\n"}, "Add a namesake")
    assert broken_files(repo, "check", "--all")[0] == [f"{destination}/old.ts"]


def test_a_scope_that_could_mean_two_folders_says_so(repo):
    start(repo, {HOME: ENTRIES, "docs/web/a.md": "", "api/a.py": "", "docs/api/a.md": ""})
    assert "could mean apps/web or docs/web" in broken_files(repo, "check")[1]
    added = repo.lore("add", "Version each route", "--scope", "api")
    assert "could mean api or docs/api" in added.stderr
    assert "<!-- paths: api -->" in repo.read(".lore/scopes/api/ARCHITECTURE.md")
