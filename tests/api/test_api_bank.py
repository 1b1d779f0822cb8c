"""The bank through the library."""

from support import record

import lore


def test_every_public_name_resolves():
    assert all(getattr(lore, name).__name__ == name for name in lore.__all__)


def test_the_life_of_an_entry(repo):
    repo.commit("pay.py", record("a", "Constraint: Charges are idempotent"))
    project = lore.Project.open(repo.path)
    added = project.add("Never log tokens", paths="*.py", pin=True)
    assert [change.id for change in project.verify(added.id[-4:])] == [added.id]
    assert project.sync({"entries": [{"text": "Chose tea"}]}, promote="0000000a.1").pending
    assert sum(item.applied for item in project.sync(reply="accept all").items) == 2
    assert project.query("logging").results[0].ref == added.id
    assert project.duplicates(candidate="Always log tokens").pairs[0].reason == "opposite"
    assert project.history(added.id).entry_id == added.id
    assert project.retire(added.id, "Logs are gone").action == "retired"
    assert [entry.active for entry in project.entries(layer="conv").entries] == [False, True]
    assert project.compress().entries == 2
    assert project.mirror(check=True).success


def test_init_check_and_review(repo):
    repo.commit({"package.json": '{"scripts": {"test": "jest"}}', "a.js": "let a\n"}, "Start")
    project = lore.Project.open(repo.path)
    assert project.init("yes").status == "accepted"
    project.add("No raw calls", forbid="fetch($$$)")
    repo.commit([], "Record")
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.js": "fetch('/')\n"}, "Call")
    assert project.check().passed and not project.check(base="main").passed
    assert [violation.file for violation in project.review("main").violations] == ["a.js"]
