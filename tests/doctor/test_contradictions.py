"""Lines that a later one overturns: `doctor` names them, and nothing promotes them unasked."""

import json
import shlex

from support import full, record

OLD = "Directive: Always cache session tokens in Redis"
NEW = "Directive: Never cache session tokens in Redis"
ONE_OFF = "Constraint: No new dependencies in this pass"


def contradictions(repo):
    checks = json.loads(repo.out("doctor", "--json"))["checks"]
    return next(check["details"] for check in checks if check["name"] == "Contradictions")


def test_doctor_names_a_pair_in_one_file_and_its_command_settles_it(repo):
    repo.commit("src/a.py", record("a", OLD))
    repo.commit("lib/b.py", record("b", NEW))
    assert contradictions(repo) == []
    repo.commit({}, record("c", NEW, "Applies-to: src"))
    repo.commit("other.py", record("d", OLD))
    (found,) = contradictions(repo)
    assert found.startswith(f"{full('c')}.1") and f"retire {full('a')}.1" in found
    repo.out(*shlex.split(found.split("`")[1])[1:])
    assert contradictions(repo) == []


def test_only_the_user_promotes_a_one_off_or_overturned_line(repo):
    repo.commit("a.py", "Start")
    repo.git("switch", "-qc", "topic")
    for name, line in zip("abcd", (OLD, OLD, NEW, NEW), strict=True):
        repo.commit("a.py", record(name, line, ONE_OFF))
    promote = json.loads(repo.out("review", "--json"))["promote"]
    assert promote == f"lore sync --promote {full('c')}.1 {full('d')}.1"
    repo.out("init")
    repo.out("init", "--accept")
    for said in (repo.out("list"), repo.out("sync") + repo.out("list")):
        assert "Never cache" in said
        assert "Always cache" not in said and "this pass" not in said
    asked = repo.lore("sync", "--promote", full("a"))
    assert "this pass" in asked.stdout and "contradicted by the later line" in asked.stderr


def test_doctor_names_pairs_across_records_entries_and_documents(repo):
    repo.write("AGENTS.md", "# Rules\n\n- Never inline SVG icons\n")
    repo.commit("src/a.py", record("a", NEW))
    repo.git("add", "AGENTS.md")
    repo.out("add", "Always cache session tokens in Redis", "--paths", "lib/**")
    assert contradictions(repo) == []
    repo.out("add", "Cache session tokens in Redis")
    repo.out("add", "Always inline SVG icons")
    icons, tokens = sorted(contradictions(repo), key=lambda found: "tokens" in found)
    assert "AGENTS.md:3" in icons and "Always inline SVG icons" in icons
    assert f"{full('a')}.1" in tokens and '"Cache session tokens in Redis"' in tokens


def test_rules_under_one_heading_can_contradict(repo):
    rules = "# A\n## Sessions\n- Always cache tokens in Redis.\n- Never cache tokens in Redis.\n"
    repo.commit({"AGENTS.md": rules + "## Jobs\n- Always cache tokens in Redis.\n"}, "Start")
    (found,) = contradictions(repo)
    assert "AGENTS.md:3" in found and "AGENTS.md:4" in found
