"""`Project.edit`."""

from lore import Project


def test_edit_keeps_what_is_not_named_and_clears_what_is_empty(repo):
    repo.commit({"src/a.py": "import requests\n"}, "Start")
    project = Project.open(repo.path)
    added = project.add("Never use requests", paths="src/**", forbid_import="requests")
    assert project.edit(added.id, "Always use the shared client").id == added.id
    assert [v.rule for v in project.check(all=True).violations] == ["Always use the shared client"]
    project.edit(added.id, forbid_import=[])
    assert not project.check(all=True).violations
