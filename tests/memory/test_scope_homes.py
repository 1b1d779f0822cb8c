"""The folder of a scope that names no paths."""

BANK = {".lore/scopes/web/CONVENTIONS.md": "- [CONV-2026-01-01-aaaa] Render on the server.\n"}


def test_a_scope_older_than_its_folders_covers_the_first_to_come(repo):
    repo.commit(BANK, "Start")
    repo.commit("apps/web/a.py", "Add the app")
    repo.commit("web/b.py", "Add a less deep namesake")
    assert "Render on the server" in repo.out("brief", "apps/web/a.py")
    assert "Render on the server" not in repo.out("brief", "web/b.py")


def test_a_scope_follows_its_folder_to_a_new_parent(repo):
    repo.commit({**BANK, "web/a.py": "x = 1\n"}, "Start")
    repo.rename("web", "apps/web")
    repo.commit("apps/web/new.py", "Add a file")
    assert "Render on the server" in repo.out("brief", "apps/web/new.py")
