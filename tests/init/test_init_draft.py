"""What `init` drafts, and what it leaves out."""

import json

import pytest
from support import record


def drafted(repo, files):
    """Each entry by its text. The bank that results must pass an audit."""
    repo.commit({n: c if isinstance(c, str) else json.dumps(c) for n, c in files.items()}, "Start")
    done = repo.json("init", "--yes")
    assert repo.json("audit")["findings"] == []
    return {entry["text"]: entry for entry in done["entries"]}


def test_guidance_is_drafted_only_if_it_recurs(repo):
    rule = "Constraint: Charges carry an idempotency key"
    repo.commit("pay.py", record("a", rule, "Constraint: Said only once"))
    repo.commit("pay.py", record("b", rule))
    assert list(drafted(repo, {})) == ["Charges carry an idempotency key"]
    assert "#source:0000000b.1" in repo.read(".lore/_global/CONVENTIONS.md")


@pytest.mark.parametrize(
    ("lock", "extra", "command"),
    [
        ("package-lock.json", {}, "npm test"),
        ("pnpm-lock.yaml", {}, "pnpm test"),
        ("bun.lock", {}, "bun run test"),
        ("package-lock.json", {"packageManager": "yarn@4.1.0"}, "yarn test"),
    ],
)
def test_commands_name_the_real_package_manager(repo, lock, extra, command):
    manifest = {"scripts": {"test": "node --test", "lint": "echo none"}} | extra
    entries = drafted(repo, {"package.json": manifest, lock: "{}"})
    assert [text for text in entries if "`" in text] == [f"Run the tests with `{command}`."]


WORKFLOW = """on: [push]
jobs:
  test:
    steps:
      - run: uv sync && uv run pytest -q
      - run: |
          echo "$HOME"
          uv run ruff check .
      - run: mypy ${{ matrix.folder }}
      - {run: pylint x, continue-on-error: true}
      - {run: flake8, working-directory: docs}
"""


def test_stack_settings_and_ci(repo):
    manifest = '[project]\nname = "a"\nrequires-python = ">=3.11"\ndependencies = ["flask~=3.0"]\n'
    files = {"pyproject.toml": manifest + "[tool.ruff]\nline-length = 100\n", "uv.lock": ""}
    entries = drafted(repo, files | {".github/workflows/ci.yml": WORKFLOW})
    assert {text: entry["evidence"] for text, entry in entries.items()} == {
        "Requires Python 3.11 or later.": "pyproject.toml:3",
        "Depends on `flask` 3.": "pyproject.toml:4",
        "CI runs the tests with `uv run pytest -q`.": ".github/workflows/ci.yml:5",
        "CI checks changes with `uv run ruff check .`.": ".github/workflows/ci.yml:8",
        "Ruff is set to a line length of 100.": "pyproject.toml:6",
        "Manage dependencies with uv.": "uv.lock:1",
    }


def test_a_malformed_file_is_named_and_the_scan_goes_on(repo):
    broken = {"package.json": "{,", ".gitlab-ci.yml": "a: ["}
    repo.commit(broken | {"Makefile": "test:\n\tprove\n"}, "Start")
    result = repo.lore("init", "--yes")
    assert result.returncode == 0 and "`make test`" in result.stdout
    assert all(f"warning: {name}" in result.stderr for name in broken)


NODE = {f"libs/{name}/package.json": {"name": f"@x/{name}"} for name in "ab"}
RUSH = [{"packageName": f"@x/{name}", "projectFolder": f"libs/{name}"} for name in "ab"]
MODULES = "<module>libs/a</module><module>libs/b</module>"
WORKSPACES = {
    "pnpm": NODE | {"package.json": {}, "pnpm-workspace.yaml": "packages:\n  - libs/*\n"},
    "yarn": NODE | {"package.json": {"workspaces": {"packages": ["libs/*"]}}, "yarn.lock": ""},
    "npm": NODE | {"package.json": {"workspaces": ["libs/*"]}},
    "lerna": NODE | {"lerna.json": {"packages": ["libs/*"]}},
    "nx": {"nx.json": {}} | {f"libs/{name}/project.json": {"name": name} for name in "ab"},
    "rush": NODE | {"rush.json": {"projects": RUSH}},
    "cargo": {"Cargo.toml": '[workspace]\nmembers = ["libs/*"]\n'}
    | {f"libs/{name}/Cargo.toml": f'[package]\nname = "{name}"\n' for name in "ab"},
    "go": {"go.work": "go 1.22\nuse (\n\t./libs/a\n\t./libs/b\n)\n"}
    | {f"libs/{name}/go.mod": f"module example.com/{name}\n" for name in "ab"},
    "uv": {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n'}
    | {f"libs/{name}/pyproject.toml": f'[project]\nname = "{name}"\n' for name in "ab"},
    "gradle": {"settings.gradle.kts": 'include(":libs:a", ":libs:b")\n'}
    | {f"libs/{name}/build.gradle.kts": "plugins { java }\n" for name in "ab"},
    "maven": {"pom.xml": f"<project><modules>{MODULES}</modules></project>"}
    | {f"libs/{n}/pom.xml": f"<project><artifactId>{n}</artifactId></project>" for n in "ab"},
    "bazel": {"MODULE.bazel": "", "a/BUILD.bazel": "", "b/BUILD": ""},
}


@pytest.mark.parametrize("kind", WORKSPACES)
def test_each_kind_of_workspace_gives_scopes(repo, kind):
    drafted(repo, WORKSPACES[kind])
    for name in "ab":
        folder = name if kind == "bazel" else f"libs/{name}"
        assert f"<!-- paths: {folder} -->" in repo.read(f".lore/scopes/{name}/ARCHITECTURE.md")


def test_sixty_packages_give_a_short_draft(repo):
    files = {"package.json": {"workspaces": ["apps/*", "libs/*"], "scripts": {"test": "jest"}}}
    for number in range(60):
        folder, needs = ("apps", {"react": "^18.2.0"}) if number % 2 else ("libs", {})
        manifest = {
            "name": f"p{number}",
            "description": f"Does job {number}",
            "dependencies": needs,
        }
        files[f"{folder}/p{number}/package.json"] = manifest | {"scripts": {"test": "jest"}}
        files[f"{folder}/p{number}/tsconfig.json"] = {"compilerOptions": {"strict": True}}
    assert {text: entry["paths"] for text, entry in drafted(repo, files).items()} == {
        "Depends on `react` 18.": ["/apps/"],
        "Run the tests with `npm test`.": [],
        "Code must pass TypeScript in strict mode.": [],
    }


def test_lerna_names_the_package_manager(repo):
    files = {"lerna.json": {"npmClient": "yarn"}, "package.json": {"scripts": {"test": "jest"}}}
    assert "Run the tests with `yarn test`." in drafted(repo, files)
