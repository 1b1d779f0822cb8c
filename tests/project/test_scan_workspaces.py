"""Workspaces, and the scopes that find their folders through them."""

import sys

import pytest
from support import LORE
from surveying import survey_of

NODE = {
    "libs/a/package.json": '{"name": "@acme/alpha", "description": "The first"}',
    "libs/b/package.json": "{}",
}
OLD = {"libs/old/package.json": "{}", "libs/a/test/fixtures/x/package.json": "{}"}
GLOBS = '["./libs/**", "!libs/old"]'
KINDS = {
    "pnpm": {"pnpm-workspace.yaml": f"packages: {GLOBS}", **NODE, **OLD},
    "npm": {"package.json": f'{{"workspaces": {GLOBS}}}', **NODE, **OLD},
    "yarn": {
        "package.json": '{"workspaces": {"packages": ["libs/{a,b}/"]}}',
        "yarn.lock": "",
        **NODE,
    },
    "lerna": {"lerna.json": f'{{"packages": {GLOBS}}}', **NODE, **OLD},
    "nx": {
        "nx.json": "{}",
        "libs/a/project.json": '{"name": "alpha"}',
        "libs/b/package.json": "{}",
    },
    "rush": {
        "rush.json": '// Rush\n{"projects": [{"projectFolder": "libs/a"},'
        '{"projectFolder": "libs/b"}]}',
        **NODE,
    },
    "cargo": {
        "Cargo.toml": '[workspace]\nmembers = ["libs/*", "."]\nexclude = ["libs/old"]',
        "libs/a/Cargo.toml": 'package.name = "alpha"',
        **dict.fromkeys(["libs/b/Cargo.toml", "libs/old/Cargo.toml", "libs/a/fuzz/Cargo.toml"], ""),
    },
    "go": {
        "go.work": "go 1.22\nuse (\n\t.\n\t./libs/a\n\t../outside\n)\nuse ./libs/b",
        "libs/a/go.mod": "module example.com/alpha/v2",
        "libs/b/go.mod": "module b",
    },
    "uv": {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/o*"]',
        "libs/a/pyproject.toml": 'project.name = "alpha"',
        **dict.fromkeys(["libs/b/pyproject.toml", "libs/old/pyproject.toml"], ""),
    },
    "maven": {
        "pom.xml": "<project><modules><module>libs/a</module><module>libs/b/pom.xml</module>"
        "</modules></project>",
        "libs/a/pom.xml": "<project><groupId>x</groupId><artifactId>alpha</artifactId></project>",
        "libs/b/pom.xml": "<project/>",
    },
    "gradle": {
        "settings.gradle.kts": 'include(\n":alpha",\n"libs:b")\n// include("libs:old")\n'
        'project(":alpha").projectDir = file("libs/a")',
        **{f"libs/{name}/build.gradle.kts": "" for name in ("a", "b", "old")},
    },
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind(repo, kind):
    survey = survey_of(repo, KINDS[kind])
    found = [(each.name, each.folder, each.kind) for each in survey.workspaces]
    assert found == [("alpha", "libs/a", kind), ("b", "libs/b", kind)]
    assert survey.warnings == []


def test_bazel_gives_the_outermost_packages(repo):
    files = ["MODULE.bazel", "BUILD", "src/BUILD", "src/a/BUILD", "src/a/b/BUILD", "c/BUILD.bazel"]
    files += ["third_party/x/BUILD", "old/BUILD"]
    survey = survey_of(repo, dict.fromkeys(files, "") | {".bazelignore": "old\n"})
    assert [each.folder for each in survey.workspaces] == ["c", "src/a"]


def test_gradle_projects_that_the_script_computes(repo):
    files = {"settings.gradle": "dirs.each { include it.name }", "buildSrc/build.gradle": ""}
    survey = survey_of(repo, files | {"a/build.gradle": ""})
    assert [each.folder for each in survey.workspaces] == ["a"]


def test_names_are_unique_and_safe(repo):
    names = {"apps/ui": "@a/ui", "libs/ui": "@b/ui", "libs/x": "../_Global", "libs/y": "?"}
    files = {f"{folder}/package.json": f'{{"name": "{name}"}}' for folder, name in names.items()}
    survey = survey_of(repo, files | {"package.json": '{"workspaces": ["*/*"]}'})
    assert [each.name for each in survey.workspaces] == ["apps-ui", "libs-ui", "global", "y"]


def test_a_scope_finds_its_folder_by_workspace_or_package(repo):
    files = KINDS["npm"] | {"server/pyproject.toml": 'project.name = "shop_api"'}
    for scope, end in (("alpha", "aaaa"), ("shop-api", "bbbb")):
        files[f".lore/scopes/{scope}/CONVENTIONS.md"] = f"- [CONV-2026-01-01-{end}] Mind {scope}.\n"
    repo.commit(files, "Start")
    brief = repo.out("brief", "libs/a/package.json")
    assert "Mind alpha" in brief and "Mind shop-api" not in brief
    assert "Mind shop-api" in repo.out("brief", "server/pyproject.toml")
    repo.out("add", "Never log tokens.", "--scope", "acme-alpha")
    assert "paths: libs/a" in repo.read(".lore/scopes/acme-alpha/ARCHITECTURE.md")


def test_a_scope_named_after_its_folder_needs_no_scan(repo):
    entry = "- [CONV-2026-01-01-aaaa] Mind the gap.\n"
    repo.commit({".lore/scopes/a/CONVENTIONS.md": entry, **NODE}, "Start")
    # The first call looks for documents.
    repo.out("log")
    result = repo.run(sys.executable, "-v", LORE, "brief", "libs/a/package.json")
    assert "Mind the gap" in result.stdout
    assert "lore.memory.scope" in result.stderr and "lore.project.survey" not in result.stderr
