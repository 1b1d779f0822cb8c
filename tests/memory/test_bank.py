"""Reading the bank: `list`, `id`, citations, `brief`, and one lifecycle with the commits."""

import json
import os

import pytest
from support import full, record

from lore.sources.bank.entry import text_hash

RULES = ".lore/_global/CONVENTIONS.md"
RULE = "Tokens expire within an hour"
PROMOTED = f"CONV-2026-01-01-{text_hash(RULE)}"


def briefed(repo, *args, **options):
    return [item["text"] for item in repo.json("brief", *args, **options)["items"]]


def test_list_and_id(repo):
    assert repo.json("list") == []
    repo.write(RULES, "- [CONV-2026-01-01-aaaa] Old #superseded-by:CONV-2026-01-02-bbbb\n- no id\n")
    repo.write(".lore/scopes/web/DECISIONS.md", "* [DEC-2026-01-03-cccc] New #verified:2026-02-01")
    result = repo.lore("list", "--json")
    old, new = json.loads(result.stdout)
    assert "CONVENTIONS.md, line 2" in result.stderr
    assert (old["replaced_by"], old["active"]) == ("CONV-2026-01-02-bbbb", False)
    assert (
        new.items()
        >= {
            "id": "DEC-2026-01-03-cccc",
            "layer": "DEC",
            "layer_file": "DECISIONS",
            "scope": "web",
            "file": "scopes/web/DECISIONS.md",
            "text": "New",
            "tags": {"added": "2026-01-03", "verified": "2026-02-01"},
            "last_verified": "2026-02-01",
            "replaced_by": None,
        }.items()
    )
    assert repo.json("list", "--scope", "WEB") == repo.json("list", "--layer", "dec") == [new]
    assert "there are web" in repo.lore("list", "--scope", "api").stderr
    assert repo.out("id", "abc #added:2026-01-01") == "ba78\n"


def test_citations_in_every_form(repo):
    name, file = "DEC-2026-02-03-7c19", "scopes/web/DECISIONS.md"
    repo.write(f".lore/{file}", f"- [{name}] One\n- [DEC-20261004-RETRY-IS-A-NO-OP] Two\n")
    forms = [name, name.lower(), f"[{name}]", "#7c19", "7c19", "02-03-7c19", f"[{file}#{name}]"]
    forms += [f"{start}{file}#7c19" for start in (".lore/", "./.lore/", f"{repo.path}/.lore/")]
    forms += [f".lore\\scopes\\web\\DECISIONS.md#{name}"]
    assert repo.json("verify", *forms)["verified"] == [{"id": name, "file": file}]
    assert "DEC-20261004" in repo.out("retire", "#retry-is-a-no-op", "--reason", "it retries")
    repo.write(RULES, "- [CONV-2026-01-01-7c19] Three\n")
    assert f"{file}#{name}" in repo.lore("verify", "#7c19").stderr
    assert "CONV-2026" in repo.out("verify", "CONVENTIONS.md#7c19")
    assert f"did you mean {name}" in repo.lore("verify", "DEC-2026-02-03-7c18").stderr


def test_an_edit_of_the_same_size_and_time_shows(repo):
    repo.write(RULES, "- [CONV-1] Use Node 18\n")
    before = os.stat(repo.path / RULES)
    assert briefed(repo) == ["Use Node 18"]
    repo.write(RULES, "- [CONV-1] Use Node 20\n")
    os.utime(repo.path / RULES, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert briefed(repo) == ["Use Node 20"]
    os.remove(repo.path / RULES)
    assert briefed(repo) == []


def test_brief_goes_by_scope_and_paths(repo):
    repo.commit(["apps/web/a.ts", "apps/web/gen/b.ts", "server/c.py", "db/d.sql"], "Start")
    repo.write(
        RULES,
        "- [CONV-1] Everywhere\n- [CONV-2] Queries #paths:*.sql\n- [CONV-3] Pinned #pin\n"
        "- [CONV-4] Gone #stale:2026-01-01\n- [CONV-5] Replaced #superseded-by:CONV-1\n",
    )
    repo.write(".lore/scopes/web/CONVENTIONS.md", "- [CONV-6] Web\n- [CONV-7] Own #paths:!gen\n")
    repo.write(".lore/scopes/api/ARCHITECTURE.md", "<!-- paths: server -->\n- [ARCH-1] Api\n")
    assert briefed(repo, "apps/web/a.ts") == ["Pinned", "Web", "Own", "Everywhere"]
    assert briefed(repo, "apps/web/gen/b.ts") == ["Pinned", "Web", "Everywhere"]
    assert briefed(repo, "new.py", cwd="server") == ["Pinned", "Everywhere"]
    assert "Api" in repo.out("brief", "new.py", "--all", cwd="server")
    assert briefed(repo, "db") == ["Pinned", "Queries", "Everywhere"]


@pytest.fixture
def promoted(repo):
    repo.commit("base", "Start")
    repo.git("switch", "-qc", "topic")
    repo.commit("auth.py", record("a", "Constraint: Log each login", f"Constraint: {RULE}"))
    entry = f"- [{PROMOTED}] {RULE} #added:2026-01-01 #source:{full('a')}.2\n"
    repo.commit({RULES: entry}, "Promote")
    return repo


def holds(repo):
    """Whether the rule is in force, on which both stores must agree."""
    shown = [item["ref"] for item in repo.json("brief", "auth.py")["items"] if RULE in item["text"]]
    is_active = repo.json("list")[0]["active"]
    assert shown == [PROMOTED] * is_active
    assert (RULE in repo.out("constraints", "auth.py")) == is_active
    return is_active


def squash(repo):
    message = repo.json("squash", "main..topic")["message"]
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.commit([], message)


def test_retiring_the_entry_withdraws_its_line_in_every_command(promoted):
    assert holds(promoted)
    promoted.out("retire", PROMOTED, "--reason", "sessions replace them")
    assert not holds(promoted)
    for command in (["context", "auth.py"], ["why", "auth.py:1"], ["squash", "main..topic"]):
        shown = promoted.out(*command)
        assert RULE not in shown and "Log each login" in shown
    assert promoted.ids("search", "--text", "expire") == []
    assert promoted.json("log")["results"][0]["withdrawn"] == [2]


@pytest.mark.parametrize("trailer", [f"Retires: {full('a')}.2", f"Supersedes: {full('a')}"])
def test_withdrawing_the_line_ends_the_entry(promoted, trailer):
    promoted.commit({}, record("b", trailer))
    assert not holds(promoted)
    assert "no longer active" in promoted.lore("verify", PROMOTED).stderr
    squash(promoted)
    assert not holds(promoted)


def test_a_line_carried_forward_is_not_withdrawn(promoted):
    promoted.commit("auth.py", record("b", f"Supersedes: {full('a')}", f"Constraint: {RULE}"))
    assert holds(promoted)
    promoted.commit({}, record("c", f"Retires: {full('b')}.1"))
    assert not holds(promoted)
    promoted.git("reset", "-q", "--hard", "HEAD~")
    promoted.out("retire", PROMOTED, "--reason", "sessions replace them")
    assert not holds(promoted)


@pytest.mark.parametrize("text", [RULE, f"{RULE}, at most #refined:2026-02-01"])
def test_the_link_survives_a_squash(promoted, text):
    promoted.commit({RULES: promoted.read(RULES).replace(RULE, text)}, "Refine")
    squash(promoted)
    assert holds(promoted)
    promoted.out("retire", PROMOTED, "--reason", "sessions replace them")
    assert not holds(promoted)


def test_an_entry_outlives_a_source_that_the_history_lacks(promoted):
    promoted.git("switch", "-q", "main")
    promoted.git("merge", "-q", "--squash", "topic")
    promoted.commit([], "Only a title")
    assert briefed(promoted, "auth.py") == [RULE]


def test_paths_that_would_miss_their_files_are_pointed_out(repo):
    repo.commit("src/a.py", "Start")
    assert "matches no file" in repo.lore("add", "Be brief", "--paths", "scr/**").stderr
    repo.out("add", "Stay calm", "--paths", repo.path / "src/a.py")
    assert briefed(repo, "src/a.py") == ["Stay calm"]
    slips = ["#paths:`src/**", "#paths:lib/** src/**", "#pahts:src/**", "#added:2026-13-45"]
    repo.write(RULES, "".join(f"- [CONV-{n}] Rule {slip}\n" for n, slip in enumerate(slips)))
    assert all(f"CONV-{n} has" in repo.out("doctor") for n in range(len(slips)))


def test_a_successor_keeps_the_pin_and_an_outdated_summary_is_named(repo):
    old = repo.json("add", "Never log tokens", "--pin")["id"]
    new = repo.json("add", "Print no keys", "--replaces", old)["id"]
    assert repo.json("list")[-1]["tags"]["pin"]
    repo.out("compress")
    assert "lore compress" in repo.lore("retire", new, "--reason", "moot").stderr
    assert new in repo.out("sync") and new in repo.out("doctor")
