import json
import random

import pytest

from lore.sources.documents import rule_files
from lore.sources.documents.document import Project, named_scope
from lore.text.globs import ancestors, selects

RULE = "- Never log a `token`.\n"
LONG_RULE = "Never cast. " + "The sky is blue. " * 300 + "Tests are an exception."


def project_of(paths, links=None):
    folders = {folder for path in paths for folder in ancestors(path)[1:-1]}
    return Project(set(paths), folders, lambda path: "", links or {})


def settled(files, links=None, included=()):
    project = project_of([*files, *(links or ())], links)
    readings, waiting = {}, [*rule_files.find(project), *included]
    while waiting:
        if (path := waiting.pop()) in files and path not in readings:
            readings[path] = json.loads(json.dumps(rule_files.read(path, files[path])))
            waiting += rule_files.imports(readings[path])
    return rule_files.settle(readings, project, included)


def texts(text, path="AGENTS.md"):
    return [passage.text for passage in settled({path: text})[path].passages]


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


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("- **Never** put [logic](x.md) in __init__.py.", ["Never put logic in __init__.py."]),
        ("- Never edit **/*.gen.ts or **/*.pb.go.", ["Never edit **/*.gen.ts or **/*.pb.go."]),
        ("When a, b or c:\n- Call `audit` first.", ["When a, b or c: Call `audit` first."]),
        ("# A\n## Style (spikes only)\n### Rules\n- Use `x`.", ["Style (spikes only): Use `x`."]),
        ("# A\n## Don't\n- Use `any`\n- Never cast", ["Don't: Use `any`", "Never cast"]),
        ("# A\n## Do's and Don'ts\n- ✅ Use `a`\n- ❌ Use `b`", ["Use `a`", "Don't: Use `b`"]),
        ("# A\n## Forbidden\n- `eval`", ["Forbidden: `eval`"]),
        ("**Never:**\n- Commit `dist/`\n- Call `x`", ["Never: Commit `dist/`", "Never: Call `x`"]),
        ("- Jobs must have:\n  - a name\n  - a limit", ["Jobs must have: a name; a limit"]),
        ("- Never mock `a`.\n  - Except in CI.", ["Never mock `a`. Except in CI"]),
        ("| Use | Avoid |\n|-|-|\n| `a` | `b` |", ["Use: `a`; Avoid: `b`"]),
        ("<rules>\n- Never cast.\n</rules>\n<example>\n- Never x.\n</example>", ["Never cast."]),
        ("Use these rules when:\n- in CSS\n\nNever x.", ["Use these rules when: in CSS: Never x."]),
        ("Never cast.\nUse tabs in Go.", ["Never cast.", "Use tabs in Go."]),
        ("- 金额必须用整数。", ["金额必须用整数。"]),
        ("- Do not edit generated files.", ["Do not edit generated files."]),
        (LONG_RULE, [LONG_RULE]),
        ("# A\n## Pages\n1. Create it.\n2. List it.", ["Pages: Create it.", "Pages: List it."]),
        ("Never cast. Do it so:\n```\n- Never x.\n```", ["Never cast.", "Do it so"]),
        ("- ~~Never cast.~~ Allowed since May.\n<!--\n- Never x.\n-->", []),
        ("# A\n## Old rules (deprecated)\n### B\n- Never x.\n## Rules\n- Never y.", ["Never y."]),
        ("# A\n## B\n> This section is obsolete.\n\n- Never x.", []),
        ("# A\n## Deprecated APIs\n- Never call `x`.", ["Deprecated APIs: Never call `x`."]),
        ("<!-- BEGIN:tool -->\n- Never x.\n<!-- END:tool -->\n- Never y.", ["Never y."]),
        ("<!-- LORE:START -->\n- Never x.\n<!-- LORE:END -->\n- Never y.", ["Never y."]),
        ("## Lore (auto-managed)\n- Never x.\n## My notes (free edit)\n- Never y.", ["Never y."]),
        ("<!-- Generated by a tool. Do not edit. -->\n- Never x.", []),
    ],
)
def test_a_passage_is_a_whole_rule(text, rules):
    assert texts(text) == texts(text.replace("\n", "\r\n")) == rules


def test_a_guide_in_plain_text_has_sections():
    plain = "For C:\n\n - Never use `a`.\n\nIt is slow.\n\n - Never use `b`."
    plain += "\n\nOutput\n\n - Never use `c`."
    rules = ["For C: Never use `a`.", "For C: It is slow.", "For C: Never use `b`."]
    rules += ["Output", "Output: Never use `c`."]
    assert texts(plain, "HACKING") == rules


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("In `src/old/`, never add a file.", ("/src/old/",)),
        ("When editing `web/` or `tests/`: Use tabs.", ("/web/", "/tests/")),
        ("Frontend (`web/`): Use tabs.", ("/web/",)),
        ("Files under src/old/ must stay ASCII.", ("/src/old/",)),
        ("Use cents: Amounts in `src/old/` are integer cents", ("/src/old/",)),
        ("For `*.ts` files, use tabs.", ("/**/*.ts",)),
        ("Put fixtures in `tests/conftest.py`.", ()),
        ("Fixtures go in `tests/`: they are shared.", ()),
        ("Outside `web/`, never use the DOM.", ()),
        ("Code in `src/old/` must not be imported.", ()),
        ("In `gone/`, use tabs.", ()),
    ],
)
def test_a_statement_can_name_its_own_scope(text, scope):
    project = project_of(["src/old/a.py", "web/a.ts", "tests/conftest.py"])
    assert named_scope(text, project) == scope


def test_a_named_folder_narrows_the_files_globs():
    path = ".claude/rules/a.md"
    files = {path: "---\npaths: '*.ts'\n---\n- In `web/`, never cast.", "web/a.ts": ""}
    assert settled(files)[path].passages[0].paths == ("/web/**/*.ts",)


def test_any_text_gives_passages_on_its_own_lines():
    pieces = [
        *"`*_[]()<>|:~#@\n\n\r\0❌",
        "- ",
        "  ",
        "Never x",
        "---\n",
        "<!--",
        "-->",
        "a/b",
        ". ",
    ]
    chance = random.Random(1)
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=40))
        for passage in settled({"AGENTS.md": text})["AGENTS.md"].passages:
            assert 1 <= passage.line <= len(text.splitlines())
            assert passage.text == " ".join(passage.text.split())
