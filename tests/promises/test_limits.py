"""Input past each limit, and long chains. The system ends a command that takes too much."""

import json
import os

import pytest
from every_command import ATOM, RULES, entry, tell_story
from support import LORE, full, record

LONG = 10_000
# Several times what the slowest case needs, and far less than quadratic work would.
CPU_SECONDS, MEMORY_KIB = 20, 512 << 10


def capped(repo, *args, stdin=os.devnull):
    script = f'ulimit -t {CPU_SECONDS}; ulimit -d {MEMORY_KIB}; exec "$@" < "$0"'
    result = repo.run("sh", "-c", script, stdin, LORE, *args)
    assert 0 <= result.returncode < 128 and "Traceback" not in result.stderr, (args, result.stderr)
    return result


def printed(repo, *args):
    result = capped(repo, *args)
    assert result.returncode in (0, 1) and result.stdout, (args, result.stderr)
    return result.stdout


def make_huge(repo, name):
    """Larger than the cap on memory. It is sparse, so it takes no room."""
    repo.write(name, "")
    os.truncate(repo.path / name, 600 << 20)


@pytest.mark.parametrize(
    "command", ["commit --file -", "commit --file huge", "sync --from -", "sync --from huge"]
)
def test_json_past_5_mib(repo, command):
    repo.out("add", "Never sleep")
    repo.stage("a.py")
    make_huge(repo, "huge")
    result = capped(repo, *command.split(), stdin="huge")
    assert result.returncode == 1 and "5 MiB" in result.stderr


def test_the_hook_passes_over_a_huge_event(repo):
    make_huge(repo, "huge")
    result = capped(repo, "hook", stdin="huge")
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        (RULES, ["brief", "query x", "add Never", "compress", "doctor", "init --force --yes"]),
        (".lore/config.toml", ["log", "doctor"]),
        (".lore/.config.json", ["list", "add Never"]),
        (".lore/SUMMARY.md", ["compress", "doctor"]),
        ("AGENTS.md", ["mirror"]),
        (".mcp.json", ["setup claude"]),
    ],
)
def test_a_file_past_20_mib(repo, name, commands):
    repo.commit({RULES: entry("aaaa", "Never sleep")}, "Start")
    make_huge(repo, name)
    for command in commands:
        result = capped(repo, *command.split())
        assert " MiB" in result.stdout + result.stderr, command


def test_a_huge_source_file_is_passed_over(repo):
    tell_story(repo)
    for name in ("huge.py", "package.json", ".git-blame-ignore-revs"):
        make_huge(repo, name)
    assert "huge.py was not checked" in capped(repo, "check").stderr
    assert "First rule" in printed(repo, "why", "src/a.py")
    assert "not committed" in capped(repo, "why", "huge.py").stderr
    printed(repo, "sync")


def test_an_entry_past_10000_characters(repo):
    text = "Never " + "x" * LONG
    repo.commit({RULES: entry("aaaa", "Never sleep")}, record("a", f"Constraint: {text}"))
    repo.write("request", json.dumps({"entries": [{"text": text}]}))
    for command in (["add", text], ["sync", "--from", "request"], ["sync", "--promote", ATOM]):
        assert "10,000" in capped(repo, *command).stderr
    assert repo.read(RULES) == entry("aaaa", "Never sleep")


def test_a_message_past_1_mib(repo):
    huge = record("b", f"Supersedes: {ATOM}", "Constraint: " + "word " * (1 << 19))
    repo.import_history([("a.py", record("a", "Constraint: Kept")), ("a.py", huge)])
    repo.write(RULES, entry("aaaa", "Never sleep"))
    for command in ("brief a.py", "why a.py", "history a.py", "review HEAD~", "validate", "doctor"):
        result = capped(repo, *command.split())
        assert "1 MiB" in result.stdout + result.stderr, command
        assert len(result.stdout) < 10_000, command


@pytest.mark.parametrize("is_cycle", [False, True])
def test_a_long_chain_of_decisions(repo, is_cycle):
    ids = [full(f"{n + 1:x}") for n in range(LONG)]
    links = [[f"Supersedes: {ids[n - 1]}"] if n or is_cycle else [] for n in range(LONG)]
    story = [("a.py", record(ids[n], f"Constraint: Rule {n}", *links[n])) for n in range(LONG)]
    repo.import_history([("a.py", "Start"), *story])
    found = json.loads(printed(repo, "context", "a.py", "--json"))["results"]
    assert len(found) == (LONG if is_cycle else 1)
    assert "Rule 9999" in printed(repo, "brief", "a.py")
    assert ids[0] in printed(repo, "trace", ids[-1], "--max-depth", "20000")
    for command in ["doctor"] if is_cycle else ["query rule", "stale", f"review HEAD~{LONG}"]:
        printed(repo, *command.split())


@pytest.mark.parametrize("shape", ["chain", "cycle", "broken"])
def test_a_long_chain_of_entries(repo, shape):
    def successor(n):
        later = {"chain": n + 1, "cycle": (n + 1) % LONG, "broken": n + 2 * LONG}[shape]
        return f"#superseded-by:{later:04x}"

    old = [entry(f"{n:04x}", f"Old rule {n}", successor(n)) for n in range(LONG)]
    repo.commit({RULES: "".join(old) + entry(f"{LONG:04x}", "Newest")}, "Start")
    assert ("Newest" in printed(repo, "query", "old", "--limit", "50")) == (shape == "chain")
    links = json.loads(printed(repo, "history", "0000", "--follow-superseded", "--json"))["chain"]
    assert len(links) == {"chain": LONG + 1, "cycle": LONG, "broken": 1}[shape]
    assert ("every successor exists" in printed(repo, "doctor")) == (shape == "chain")
    printed(repo, "audit")


def test_a_commit_that_touches_50000_files(repo):
    names = [f"d{n % 200}/{n}.py" for n in range(50_000)]
    repo.import_history([("a.py", "Start"), (names, record("a", "Constraint: Wide rule"))])
    for command in ("brief d7/7.py", "brief --diff HEAD~", "context .", "why d7/7.py"):
        assert "Wide rule" in printed(repo, *command.split())
    repo.write(RULES, entry("aaaa", "Keep `d7/7.py` small"))
    for command in ("history aaaa", "review HEAD~", "validate"):
        printed(repo, *command.split())
