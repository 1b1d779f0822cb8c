"""What `sync` draws from the tree, and when it is due."""

import json

import pytest

RULES = ".lore/_global/CONVENTIONS.md"


def package(**dependencies):
    return json.dumps({"workspaces": ["apps/*"], "dependencies": dependencies})


def proposed(repo, *flags):
    items = repo.json("sync", *flags)["items"]
    return [(i["marker"], i["text"], i["applied"]) for i in items if i["id"]]


@pytest.fixture
def project(repo):
    bank = "- [CONV-1] The UI is React 18.\n- [CONV-2] Calls go through `src/api.ts`.\n"
    files = {"package.json": package(react="^18.0.0"), "src/api.ts": "export {}\n", RULES: bank}
    repo.commit(files, "Start")
    return repo


def test_what_came_is_proposed_once(project):
    project.commit({"package.json": package(react="^18.0.0", zod="^3.1.0")}, "Validate")
    project.write("apps/web/package.json", '{"name": "@x/web", "dependencies": {"vue": "3.4.0"}}')
    project.write("billing/tax.ts", "export {}\n")
    project.write(".prettierrc", '{"singleQuote": true}')
    project.out("sync")
    assert {text for _, text, _ in proposed(project, "--reply", "accept all")} == {
        "`apps/web/` holds the web package.",
        "`billing/` is a top-level module.",
        "Depends on `zod` 3.",
        "Depends on `vue` 3.",
        "Prettier is set to single quotes.",
        "Format code with Prettier.",
    }
    scope = project.path / ".lore/scopes/web"
    assert len(list(scope.iterdir())) == 3
    assert "`vue` 3" in project.out("brief", "apps/web/main.ts", "--all")
    assert proposed(project) == [] and project.json("audit")["findings"][0]["id"] == "CONV-1"
    project.commit([], "Grow")
    assert proposed(project) == []
    project.git("rm", "-q", ".prettierrc")
    assert [marker for marker, _, _ in proposed(project)] == ["STALE", "STALE"]


def test_findings_wait_for_a_person_at_any_trust(project):
    project.write(".lore/.config.json", '{"sync_trust": "high"}')
    project.write("package.json", package(react="^19.0.0"))
    project.git("mv", "src/api.ts", "src/client.ts")
    assert [item[::2] for item in proposed(project)] == [("STALE", False), ("ALERT", False)]
    project.out("sync", "--reply", "reject all")
    project.commit([], "Move on")
    assert proposed(project) == []


@pytest.mark.parametrize(
    ("files", "is_due"),
    [
        ({"src/a.ts": "x\n" * 500}, False),
        ({"src/a.ts": "x\n" * 20, "src/b/c.ts": "x\n" * 20}, False),
        ({"src/a.ts": "x\n" * 30, "src/b/c.ts": "x\n" * 30}, True),
        ({"src/a.ts": "x\n", ".lore/notes.md": "x\n" * 99, "AGENTS.md": "x\n" * 99}, False),
        ({"package.json": package(react="^18.1.0")}, False),
        ({"package.json": package()}, True),
        ({"tools/run.py": "pass\n"}, True),
    ],
)
def test_if_needed(project, files, is_due):
    for name, content in files.items():
        project.write(name, content)
    assert bool(project.out("sync", "--if-needed")) == is_due


def test_a_renamed_crate_is_one_dependency_and_a_barred_one_is_no_news(repo):
    crate = '[package]\nname = "x"\n[dependencies]\n'
    repo.commit({"Cargo.toml": crate, RULES: "- [CONV-1] Stay pure. #forbid-dep:openssl\n"}, "Go")
    added = 'json = { package = "serde_json", version = "1" }\nssl = { package = "openssl" }\n'
    repo.write("Cargo.toml", crate + added)
    assert [item[:2] for item in proposed(repo)] == [
        ("NEW", "Depends on `serde_json` 1."),
        ("ALERT", "Stay pure."),
    ]
