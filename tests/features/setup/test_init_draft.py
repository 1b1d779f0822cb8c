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


GUIDE = """# Contributing

Thanks! Always be kind. You must fork the repository first.

## Reporting bugs

- Always include the version of each dependency.

## Code style

Imports must be absolute,
e.g. from the package root. This must never change.

- Never catch a bare exception. The only exception is the top-level handler.
- Write clean, readable code.
- Wrap errors like so:

  ```
  - Never use code from a fence.
  ```
- ~~Always indent with tabs.~~

<!-- - Never use code from a comment. -->

When adding a migration:

- Keep the old column for one version of the schema.

Never:

- Edit generated files by hand

## Changelog

- Refer to functions by their full names.
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_rules_stand_alone_and_boilerplate_stays_out(repo, saved):
    entries = drafted(repo, {".github/CONTRIBUTING.md": saved(GUIDE)})
    assert {text: entry["evidence"].split(":")[1] for text, entry in entries.items()} == {
        "Imports must be absolute, e.g. from the package root.": "11",
        "Never catch a bare exception. The only exception is the top-level handler.": "14",
        "When adding a migration: keep the old column for one version of the schema.": "27",
        "Never edit generated files by hand.": "31",
        "Changelog: refer to functions by their full names.": "35",
    }


def test_agent_files_give_rules_where_they_hold(repo):
    mirror = "<!-- LORE:START -->\n- Always run lore first.\n<!-- LORE:END -->\n"
    files = {
        "AGENTS.md": f"{mirror}\n- Never log tokens.\n- Always send ghp_{'a1B2' * 9} along.\n"
        "- Always register routes in `src/gone/routes.py`.\n"
        "\n## Anti-patterns\n\n- Use global state for the cache\n",
        "CLAUDE.md": "- never log tokens\n",
        "src/AGENTS.md": "- Handlers must not block.\n",
        "src/app.py": "",
        "tests/fixtures/AGENTS.md": "- Always answer in French.\n",
        ".cursor/rules/py.mdc": "---\nglobs: *.py\nalwaysApply: false\n---\n- No star imports.\n",
        ".cursor/rules/ask.mdc": "---\nalwaysApply: false\n---\n- Never write any code.\n",
        "CONTRIBUTING.rst": "Style\n~~~~~\n\n- Functions must have `types <types.html>`_.\n",
    }
    assert {text: entry["paths"] for text, entry in drafted(repo, files).items()} == {
        "Never log tokens.": [],
        "Handlers must not block.": ["/src/"],
        "No star imports.": ["*.py"],
        "Functions must have types.": [],
    }


def nygard(title, status, decision):
    return (
        f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\nSome.\n\n## Decision\n\n{decision}\n"
    )


def test_only_decisions_in_force_are_drafted(repo):
    outcome = "## Decision Outcome\n\nChosen option: "
    records = {
        "0001-record": nygard("1. Record architecture decisions", "Accepted", "We will use ADRs."),
        "0002-a": nygard(
            "2. Queue", "Accepted\n\nSuperseded by [3](0003-b.md)", "We will poll it."
        ),
        "0003-b": nygard(
            "3. Queue", "Accepted\n\nSupersedes 4. Cron", "We will push jobs to workers."
        ),
        "0004-c": nygard("4. Cron", "Accepted", "We will run jobs nightly."),
        "0005-d": nygard("5. Cache", "Proposed", "We will cache every page."),
        "0006-e": nygard("ADR-6: Use UTC everywhere", "Accepted", "We will do the following:"),
        "0007-f": f"---\nstatus: accepted\n---\n# Storage\n\n{outcome}"
        '"SQLite", because one file is easy.',
        "0008-g": f'---\nstatus: "rejected"\n---\n# Search\n\n{outcome}"Solr", because it is fast.',
        "20260101-h": f'# Ids\n\n- Status: accepted\n- Tags: db\n\n{outcome}"ULID", because\n\n- a',
        "20260102-i": f'# Keys\n\n- Status: draft\n\n{outcome}"UUID".',
        "template": f'# Title\n\n{outcome}"Some option", because it comes out best.',
    }
    entries = drafted(repo, {f"docs/adr/{name}.md": text for name, text in records.items()})
    assert list(entries) == [
        'Ids: chose "ULID".',
        'Storage: chose "SQLite", because one file is easy.',
        "Decided to use UTC everywhere.",
        "Queue: We will push jobs to workers.",
    ]
    assert {entry["layer"] for entry in entries.values()} == {"DEC"}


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
    broken = {"package.json": "{,", ".gitlab-ci.yml": "a: [", "AGENTS.md": b"caf\xe9"}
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
