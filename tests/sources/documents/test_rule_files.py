import json

import pytest

from lore.sources.documents import rule_files
from lore.sources.documents.document import Project
from lore.text.globs import ancestors, selects

RULE = "- Never log a `token`.\n"


def project_of(paths, links=None):
    folders = {folder for path in paths for folder in ancestors(path)[1:-1]}
    return Project(set(paths), folders, lambda path: "", links or {})


def settled(files, links=None, included=()):
    project = project_of([*files, *(links or ())], links)
    readings, waiting = {}, [*rule_files.find(project), *included]
    while waiting:
        if (path := waiting.pop()) in files and path not in readings:
            readings[path] = json.loads(json.dumps(rule_files.read(path, files[path])))
            waiting += readings[path]["imports"]
    return rule_files.settle(readings, project, included)


def test_files_are_known_by_name_and_place():
    wanted = [
        "AGENTS.md",
        "a/b/CLAUDE.md",
        ".claude/rules/x/y.md",
        "web/.cursor/rules/a.mdc",
        ".cursorrules",
        ".github/instructions/a.instructions.md",
        ".clinerules",
        ".roo/rules/a.md",
        ".kiro/steering/a.md",
        ".rules",
        "memory-bank/systemPatterns.md",
        "docs/contributing.rst",
        "Documentation/CodingGuidelines",
        "HACKING",
        "Agents.md",
        ".junie/guidelines.md",
        ".amazonq/rules/a.md",
        "STYLE_GUIDE.md",
    ]
    unwanted = [
        "node_modules/x/AGENTS.md",
        "tests/fixtures/a/CLAUDE.md",
        "examples/a/.cursorrules",
        "memory-bank/activeContext.md",
        "docs/agents.md",
        "src/style.css",
        "bin/style",
        "templates/AGENTS.md",
        ".agents/skills/a/AGENTS.md",
        "docs/zh/contributing.md",
        "CONTRIBUTORS.md",
        "README.md",
    ]
    assert rule_files.find(project_of(wanted + unwanted)) == sorted(wanted)


@pytest.mark.parametrize(
    ("front", "inside", "outside"),
    [
        ("globs: *.ts, *.tsx", "web/a/b.tsx", "api/b.ts"),
        ("globs: src/**/*.{ts,{c,m}js},lib/**", "web/src/a.mjs", "src/a.ts"),
        ('Globs: "**/*.[ch]"', "web/a.h", "web/a.py"),
        ('globs: ["**/*", "!scripts/**"]', "web/a.ts", "web/scripts/a.ts"),
        ("globs: [**/*.ts, **/*.go]", "web/a.go", "web/a.py"),
        ("globs:\n  - **/*.ts\n  - lib/**", "web/lib/a.py", "web/a.py"),
        ("globs: web/app/[id]/**  # routes", "web/app/[id]/a.ts", "web/app/a.ts"),
        ("globs: '!*.md'", "web/a.ts", "web/a.md"),
        ("description: Use: always\nglobs: *.go\nalwaysApply: True", "web/a.ts", "a.go"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_globs_hold_within_their_package(front, inside, outside, newline):
    path = "web/.cursor/rules/a.mdc"
    document = settled({path: f"---\n{front}\n---\n{RULE}".replace("\n", newline)})[path]
    (passage,) = document.passages
    assert (document.genre, passage.line) == ("rules", front.count("\n") + 4)
    assert selects(passage.paths, inside)
    assert not selects(passage.paths, outside)


@pytest.mark.parametrize(
    ("path", "front", "genre"),
    [
        (".cursor/rules/a.mdc", "description: Spikes\nglobs:", "on demand"),
        (".cursor/rules/a.mdc", "globs: **/*", "rules"),
        (".cursor/rules/a.md", "alwaysApply: true", "rules"),
        (".github/instructions/a.instructions.md", "name: A", "on demand"),
        (".github/instructions/a.instructions.md", "applyTo: '**'", "rules"),
        (".windsurf/rules/a.md", "trigger: model_decision", "on demand"),
        (".kiro/steering/a.md", "inclusion: manual", "on demand"),
        (".clinerules/workflows/a.md", "name: A", "on demand"),
        (".claude/rules/a.md", "description: A", "rules"),
    ],
)
def test_front_matter_says_when_a_rule_applies(path, front, genre):
    document = settled({path: f"---\n{front}\n---\n{RULE}"})[path]
    assert (document.genre, document.loaded_by) == (genre, [])
    assert [passage.paths for passage in document.passages] == [()]


def test_each_agent_loads_its_own_files():
    def loads(agent, files, links=None):
        return {path for path, d in settled(files, links).items() if agent in d.loaded_by}

    files = {"AGENTS.md": RULE, "a/AGENTS.md": RULE}
    assert loads("codex", files) == {"AGENTS.md"}
    assert loads("claude", files) == {"AGENTS.md"}
    assert loads("claude", files | {"CLAUDE.md": RULE}) == {"CLAUDE.md"}
    assert loads("codex", {"AGENTS.md": RULE + "\n" * 33_000}) == set()
    assert loads("codex", files | {"AGENTS.override.md": RULE}) == {"AGENTS.override.md"}
    assert not settled(files | {"a/AGENTS.override.md": RULE})["a/AGENTS.md"].passages
    assert loads("gemini", files, {"GEMINI.md": "AGENTS.md"}) == {"AGENTS.md"}
    assert "AGENTS.md" in loads("claude", files | {"CLAUDE.md": "Follow @AGENTS.md here."})
    for pointer in ("See [the rules](AGENTS.md).", "AGENTS.md", "See @AGENTS.md.", "(@AGENTS.md)"):
        assert loads("claude", files | {"CLAUDE.md": pointer}) == {"CLAUDE.md"}
    chain = {f"{n}.md": f"@{n + 1}.md" for n in range(1, 7)} | {"CLAUDE.md": "@1.md"}
    assert loads("claude", chain) == {"CLAUDE.md", "1.md", "2.md", "3.md", "4.md"}
    others = {".cursorrules": RULE, ".clinerules/a/b.md": RULE}
    assert loads("cline", files | others) == {"AGENTS.md"}
    assert loads("codex", {"AGENTS.md": "@b.md", "b.md": RULE}) == {"AGENTS.md"}


def test_imports_take_the_scope_of_every_importer():
    files = {
        "a/CLAUDE.md": "@../doc/1.md, not `@../no.md` or @../../out.md",
        "b/GEMINI.md": "@../doc/1.md",
        "no.md": RULE,
        "wiki.md": RULE,
    } | {f"doc/{n}.md": f"{RULE}\n@{n + 1}.md @1.md" for n in range(1, 7)}
    documents = settled(files, included=["wiki.md"])
    assert documents["doc/4.md"].passages[0].paths == ("/a/", "/b/")
    assert documents["doc/4.md"].loaded_by == []
    assert not documents["doc/6.md"].passages
    assert "no.md" not in documents
    assert documents["wiki.md"].passages[0].paths == ()
