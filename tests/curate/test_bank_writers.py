"""`add`, `verify` and `retire`: what they write, and what they refuse."""

import json
import os
import subprocess
import time

import pytest
from support import LORE

from lore.sources.bank.entry import text_hash

RULES = ".lore/_global/CONVENTIONS.md"


def today():
    return time.strftime("%Y-%m-%d", time.gmtime())


def refused(repo, *args):
    result = repo.lore(*args)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


def test_add_replace_and_retire(repo):
    text = "Never log tokens"
    first = repo.json("add", text)
    assert first["id"] == f"CONV-{today()}-{text_hash(text)}"
    assert repo.read(RULES) == f"# Conventions\n\n- [{first['id']}] {text} #added:{today()}\n"
    assert "CONVENTIONS.md merge=union" in repo.read(".lore/.gitattributes")
    assert repo.json("add", "never log tokens!")["id"] == first["id"]
    assert repo.read(RULES).endswith(f"#added:{today()} #verified:{today()}\n")
    opposite = repo.json("add", "Always log tokens")
    assert first["id"] in opposite["warnings"][0]
    repo.out("retire", opposite["id"], "--reason", "a `typo`\nof mine")
    assert "already withdrawn" in refused(repo, "retire", opposite["id"], "--reason", "again")
    heir = repo.json("add", "Tokens are hashed in logs", "--replaces", first["id"])
    old, retired, new = repo.json("list")
    assert (old["replaced_by"], old["tags"]["stale"]) == (heir["id"], today())
    assert (retired["tags"]["reason"], new["active"]) == ("a `typo` of mine", True)
    assert heir["id"] in refused(repo, "verify", first["id"])


def test_layers_scopes_and_tags(repo):
    repo.commit("packages/web/a.ts", "Start")
    chosen = repo.json("add", "Chose Vite over webpack", "--scope", "web", cwd="packages")
    assert chosen["file"] == "scopes/web/DECISIONS.md"
    assert repo.read(".lore/scopes/web/ARCHITECTURE.md").startswith("<!-- paths: packages/web -->")
    paths = ("--paths", "packages/web/{a,b}/*.{ts,tsx}", "--allow-unmatched")
    repo.out(
        "add", "The pages are rendered by Next.js", *paths, "--pin", "--forbid-text", "a `b` c"
    )
    (entry,) = repo.json("list", "--scope", "web", "--layer", "arch")
    assert entry["tags"] == {
        "added": today(),
        "paths": [f"packages/web/{a}/*.{b}" for a in "ab" for b in ("ts", "tsx")],
        "pin": True,
        "forbid-text": ["a `b` c"],
    }
    assert "no folder is named api" in repo.lore("add", "It is REST", "--scope", "api").stderr


def test_twenty_writers_at_once(repo):
    repo.commit({RULES: "".join(f"- [CONV-{n}] Rule {n}\n" for n in range(8))}, "Start")
    commands = [["add", f"Fact {n}", "--scope", f"s{n % 2}"] for n in range(6)]
    commands += [["add", f"Never do {n}"] for n in range(6)]
    commands += [["verify", f"CONV-{n}"] for n in range(4)]
    commands += [["retire", f"CONV-{n}", "--reason", "old"] for n in range(4, 8)]
    writers = [subprocess.Popen([LORE, *command], cwd=repo.path) for command in commands]
    assert [writer.wait() for writer in writers] == [0] * 20
    entries = repo.json("list")
    assert len({entry["text"] for entry in entries}) == len(entries) == 20
    assert sum("verified" in entry["tags"] for entry in entries) == 4
    assert sum(not entry["active"] for entry in entries) == 4
    assert ".lore-new" not in repo.git("status", "--porcelain", "-uall")


def test_files_as_people_save_them(repo):
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    repo.write(".lore/config.toml", saved("\n# 設定\n\n[output]\n\ndefault_format = 'json'\n"))
    repo.write(".lore/.config.json", saved('\n{\n\n"заметка": "é",\n"sync_trust": "low"}\n\n'))
    text = "\n# 约定\n\n\n* [CONV-1] 禁止记录令牌。#added:2026-01-01{}\n\n* [CONV-2] لا  تسجل\n"
    repo.write(RULES, saved(text.format("")))
    os.chmod(repo.path / RULES, 0o640)
    repo.out("verify", "CONV-1")
    added = json.loads(repo.out("add", "Всегда UTC", "--layer", "conv"))["id"]
    expected = text.replace("。#", "。 #").format(f" #verified:{today()}")
    assert repo.read(RULES) == saved(f"{expected}* [{added}] Всегда UTC #added:{today()}\n")
    assert os.stat(repo.path / RULES).st_mode & 0o777 == 0o640
    assert repo.json("doctor")["summary"]["warnings"] == 0


def test_a_newer_schema_is_read_and_not_written(repo):
    repo.write(RULES, text := "- [CONV-1] Rule\n- no id\n")
    repo.write(".lore/.config.json", '{"schema_version": 2}')
    listed = repo.lore("list")
    assert "Rule" in listed.stdout and "schema_version 2" in listed.stderr
    for command in (["add", "More"], ["verify", "CONV-1"], ["retire", "CONV-1", "--reason", "x"]):
        assert "upgrade lore" in refused(repo, *command)
    assert "upgrade lore" in repo.lore("doctor", "--fix").stdout
    assert repo.read(RULES) == text and not (repo.path / ".lore/.gitattributes").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["x" * 10_001], "10,000 characters"),
        ([" "], "empty"),
        (["Red \x1b[31m"], "control character"),
        (["Old #stale:2026-01-01"], "read as a tag"),
        (["Text", "--scope", "../web"], "cannot name a scope"),
        (["Text", "--paths", "../web"], "holds `..`"),
        (["Text", "--layer", "rule"], "arch, dec or conv"),
        (["Text", "--replaces", "#7c19"], "no entry has"),
        (["Use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"], "--allow-secret"),
    ],
)
def test_bad_input_writes_nothing(repo, args, cause):
    assert cause in refused(repo, "add", *args)
    assert not (repo.path / ".lore").exists()


def test_limits(repo):
    assert "above 240" in repo.lore("add", "x" * 10_000, "--layer", "conv").stderr
    repo.write(RULES, "x" * (20 << 20))
    assert "would pass the limit of 20 MiB" in refused(repo, "add", "Never more")
    repo.write(RULES, "x" * ((20 << 20) + 1))
    assert "over the limit of 20 MiB" in refused(repo, "list")


@pytest.mark.parametrize("link", [".lore", ".lore/_global", RULES, ".lore/.gitattributes"])
def test_no_link_leads_out_of_the_repository(repo, tmp_path, link):
    outside = tmp_path / "outside" / RULES
    outside.parent.mkdir(parents=True)
    outside.write_text(text := "- [CONV-1] Private\n- no id\n")
    (repo.path / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / link).symlink_to(tmp_path / "outside" / link)
    assert "outside the work tree" in refused(repo, "add", "Never mind")
    assert "Private" not in repo.lore("list").stdout
    repo.lore("doctor", "--fix")
    assert [p for p in (tmp_path / "outside").rglob("*") if p.is_file()] == [outside]
    assert outside.read_text() == text


def test_only_a_glob_that_starts_with_the_root_loses_it(repo):
    """In a checkout at /app, `src/app/` is a folder like any other."""
    root = repo.path.resolve()
    repo.out("add", "Never poll", "--paths", f"src{root}/x,{root}/lib/**,!{root}/lib/old")
    (entry,) = repo.json("list")
    assert entry["tags"]["paths"] == [f"src{root}/x", "/lib/**", "!/lib/old"]


def test_a_sign_or_a_first_word_does_not_lose_a_rule(repo):
    repo.commit({"a.py": "x = 1\n"}, "Start")
    rules = ["Keep the offset at -1", "Keep the offset at 1", "React to failures within a second"]
    for rule in rules:
        repo.out("add", rule)
    assert {item["text"] for item in repo.json("brief", "a.py")["items"]} == set(rules)


def test_a_rule_that_git_would_ignore_comes_with_the_remedy(repo):
    repo.commit({"a.py": "x = 1\n"}, "Start")
    repo.write(".gitignore", ".*\n")
    assert "`!/.lore/`" in repo.lore("add", "Amounts are integer cents").stderr
    repo.write(".gitignore", ".*\n!/.lore/\n")
    assert "ignore" not in repo.lore("add", "Times are in UTC").stderr
    assert ".lore/_global/" in repo.git("status", "--porcelain", "-uall")
