"""A statement of a rule file is whole: it has what limits it and what completes it."""

import random

import pytest

from lore.sources.documents import rule_files
from lore.sources.documents.document import Project
from lore.text.globs import ancestors

FILES = ["src/old/a.py", "web/a.ts", "tests/conftest.py"]
LONG_RULE = "Never cast. " + "The sky is blue. " * 300 + "Tests are an exception."
LONG_CODE = "```\n" + "call(something)\n" * 20 + "```"


def passages(text, path="AGENTS.md"):
    folders = {folder for file in FILES for folder in ancestors(file)[1:-1]}
    project = Project({path, *FILES}, folders, lambda path: "", {})
    return rule_files.settle({path: rule_files.read(path, text)}, project)[path].passages


def texts(text, path="AGENTS.md"):
    found = [passage.text for passage in passages(text, path)]
    assert found == [passage.text for passage in passages(text.replace("\n", "\r\n"), path)]
    return found


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("When a, b or c:\n- Call `audit` first.", ["When a, b or c: Call `audit` first."]),
        ("# A\n## Style (spikes only)\n### Rules\n- Use `x`.", ["Style (spikes only): Use `x`."]),
        ("# A\n## Web\n### Forms\n#### Dates\n- Use `x`.", ["Forms: Dates: Use `x`."]),
        (f"# A\n## Web\n### {'Forms' * 16}\n- Use `x`.", [f"{'Forms' * 16}: Use `x`."]),
        ("- New work? File it:\n  - Link it to yours.", ["New work? File it: Link it to yours."]),
        ("# A\n## CDP\n- CDP: Use `x`.", ["CDP: Use `x`."]),
        ("# Web\n- Use `x`.\n# API\n- Use `y`.", ["Web: Use `x`.", "API: Use `y`."]),
        ("# Backports only\n- Add no API.", ["Backports only: Add no API."]),
        ("- Naming:\n  - Use nouns.\n- Sort it.", ["Naming: Use nouns.", "Sort it."]),
        ("**Jobs**\n\nRetry twice.\n\nSort it.", ["Jobs: Retry twice.", "Sort it."]),
        ("@docs/style.md\n\n- Never cast.", ["@docs/style.md", "Never cast."]),
        ("@docs/style.md\n@docs/a.md\n- Never x.", ["@docs/style.md", "@docs/a.md", "Never x."]),
        (
            "We ship. For backports.\n\n- Add no API.\n\nSort it.",
            [
                "We ship. For backports.",
                "For backports: Add no API.",
                "Sort it.",
            ],
        ),
        (
            "Never cast. Exceptions:\n- Tests may cast.",
            ["Never cast.", "Never cast. Exceptions: Tests may cast."],
        ),
        ("Build it so:\n```\nmake\n```\n- Never x.", ["Build it so: `make`", "Never x."]),
        ("# A\n## Pages\n1. Create it.\n2. List it.", ["Pages: Create it.", "Pages: List it."]),
        ("<rules>\n- Never cast.\n</rules>\n<example>\n- Never x.\n</example>", ["Never cast."]),
    ],
)
def test_a_statement_has_the_condition_that_limits_it_and_no_other(text, rules):
    assert texts(text) == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("- Jobs must have:\n  - a name\n  - a limit", ["Jobs must have: a name; a limit"]),
        ("Banned calls:\n\n- util::a\n- `b`", ["Banned calls: util::a; `b`"]),
        ("- Never mock `a`.\n  - Except in CI.", ["Never mock `a`. Except in CI."]),
        ("- Never mock `a`.\n\n  Except in CI.", ["Never mock `a`. Except in CI."]),
        ('Or else write:\n> "Irreversible"', ['Or else write: "Irreversible"']),
        ("Never cast. Run:\n```\na\n  b\n```", ["Never cast. Run: `a ↵ b`"]),
        ("| Use | Avoid |\n|-|-|\n| `a` | `b` |", ["Use: `a`; Avoid: `b`"]),
        ("# A\n## Never use default exports\n## B", ["Never use default exports"]),
        (f"# A\n## Context Without A Provider\n{LONG_CODE}", []),
        ("- ≥85% coverage\n- 🔒 Lock it.", ["≥85% coverage", "Lock it."]),
        ("<p>Never <b>cast</b>.</p>", ["Never cast."]),
        ("Never cast.\nExcept in tests.", ["Never cast. Except in tests."]),
        ("Never cast\nUse tabs in Go", ["Never cast", "Use tabs in Go"]),
        ("- [ ] **Never** put logic in __init__.py.", ["Never put logic in __init__.py."]),
        ("- 金额必须用整数。", ["金额必须用整数。"]),
        (LONG_RULE, [LONG_RULE]),
    ],
)
def test_a_statement_has_what_completes_it(text, rules):
    assert texts(text) == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("## Don't\n- Use `any`\n- Never cast", ["Don't: Use `any`", "Never cast"]),
        ("## Don't\n- Disable a test", ["Don't: Disable a test"]),
        ("## Don't\n- Cast if you do not know", ["Don't: Cast if you do not know"]),
        ("## Don't\n- No-op a handler", ["Don't: No-op a handler"]),
        ("## Never\n### A\n#### B\n- Cast it.", ["Never: A: B: Cast it."]),
        ("# Anti-patterns\n- Cast it.", ["Anti-patterns: Cast it."]),
        ("## Don't\n- ✅ Use `a`\n- ❌ Use `b`", ["Use `a`", "Don't: Use `b`"]),
        ("## Mistakes\n- ✅ Use `a`\n- ❌ Never x", ["Mistakes: ✅ Use `a`", "Mistakes: Never x"]),
        ("- ❌ Use `a`.\n  - ✅ Use `b`.", ["Don't: Use `a`. ✅ Use `b`."]),
        ("❌ Use `a`.\n✅ Use `b`.", ["Don't: Use `a`.", "Use `b`."]),
        ("- ❌ Не логируйте токены.\n- ❌ 禁止打印", ["❌ Не логируйте токены.", "禁止打印"]),
    ],
)
def test_no_heading_or_mark_turns_a_rule_round(text, rules):
    assert texts(text) == rules


@pytest.mark.parametrize(
    "text",
    [
        "- ~~Never cast.~~\n<!--\n- Never x.\n-->",
        "- [Deprecated] Never cast.\n- Never x (obsolete since May).",
        "## Old rules (deprecated)\n### B\n- Never x.",
        "## Logging - obsolete\n- Never x.",
        "**Deprecated:**\n- Never x.",
        "## B\n> This section is obsolete.\n\n- Never x.\n### C\n- Never z.",
        "## B\n> **Deprecated:** see the wiki.\n\n- Never x.",
        "<!-- BEGIN:tool -->\n- Never x.\n<!-- END:tool -->",
        "<!-- LORE:START -->\n- Never x.\n<!-- LORE:END -->",
        "## Lore (auto-managed)\n- Never x.",
    ],
)
def test_what_is_withdrawn_or_generated_stays_out(text):
    assert texts(f"# A\n{text}\n## My notes (free edit)\n- Never y.") == ["Never y."]


def test_a_rule_about_deprecated_or_generated_code_stays_in():
    assert texts("## Deprecated APIs\n- Never call `x`.") == ["Deprecated APIs: Never call `x`."]
    rules = ["Do not edit generated files.", "Never call `x` (deprecated)."]
    assert texts("".join(f"- {rule}\n" for rule in rules)) == rules
    assert texts("<!-- Generated by a tool. Do not edit. -->\n- Never x.") == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Keep [the parser](src/a.py#L3) pure.", "Keep the parser (src/a.py) pure."),
        ("Keep [`src/a.py`](./src/a.py) pure.", "Keep `src/a.py` pure."),
        ("Keep [it][p] pure.\n\n[p]: ../a.py", "Keep it (../a.py) pure."),
        ("Keep [it](mdc:a.py) [pure](#pure).", "Keep it (a.py) pure."),
        ("Avoid [banned calls](https://a.example).", "Avoid banned calls (https://a.example)."),
        ("Sort it all as in [isort](https://a.example).", "Sort it all as in isort."),
    ],
)
def test_a_link_keeps_the_target_that_the_rule_needs(text, rule):
    assert texts(text) == [rule]


def test_a_rule_that_links_to_a_file_is_told_for_it(repo):
    rules = "".join(f"- Never call `helper_{n}` from a view.\n" for n in range(20))
    rules += "- Never raise an error in [the parser](../src/parse.py).\n"
    repo.commit({"docs/CONTRIBUTING.md": rules, "src/parse.py": "x = 1\n"}, "Start")
    (told,) = repo.json("brief", "src/parse.py")["items"]
    assert told["ref"] == "docs/CONTRIBUTING.md:21"


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("- [Banned functions](https://a.example)", False),
        ("@docs/style.md", False),
        (f"Every handler must follow this pattern:\n{LONG_CODE}", False),
        ("- 404 Not found - The page was not found", False),
        ("- `src/old/` - the first version of the service", False),
        ("- `src/old/` - never add a file here", True),
    ],
)
def test_a_lead_in_a_link_or_a_glossary_is_not_told_alone(text, is_rule):
    (passage,) = passages(text)
    assert (passage.chance >= 0.3) == is_rule


def test_a_required_step_is_a_rule_and_a_benefit_is_none():
    text = "## Schema\n- Run `make lint` after changing a table.\n## Hosts\n- Benefits: Fast set-up"
    step, benefit = passages(text, "CONTRIBUTING.md")
    assert step.chance >= 0.5 > 0.15 > benefit.chance


def test_in_plain_text_an_indented_paragraph_does_not_end_a_list():
    plain = "For C:\n\n - Never use `a`.\n\n It is slow.\n\n - Never use `b`.\n\nSort it."
    rules = ["Never use `a`.", "It is slow.", "It is slow: Never use `b`."]
    assert texts(plain, "HACKING") == [*(f"For C: {rule}" for rule in rules), "Sort it."]


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("In `src/old/`, never add a file.", ("/src/old/",)),
        ("For `*.ts` files, use tabs.", ("/**/*.ts",)),
        ("When editing `web/` or `tests/`:\n- Use tabs.", ("/web/", "/tests/")),
        ("## Frontend (`web/`)\n### A\n#### B\n- Use tabs.", ("/web/",)),
        ("## Rules for src/old/\n- Use tabs.", ("/src/old/",)),
        ("## `tests/conftest.py`\n- Use tabs.", ("/tests/conftest.py",)),
        ("## `web/`\n- In `tests/`, use tabs.", ("/web/",)),
        ("## Fixtures (`tests/conftest.py`)\n- Use `db`.", ()),
        ("Import helpers from `web/`:\n- Sort them all.", ()),
        ("## Not for `web/`\n- Use tabs.", ()),
        ("## Except in `web/`\n- Use tabs.", ()),
        ("Put fixtures in `tests/conftest.py`.", ()),
        ("Fixtures go in `tests/`: they are shared.", ()),
        ("Outside `web/`, never use the DOM.", ()),
        ("Code in `src/old/` must not be imported.", ()),
        ("In `web/` or `gone/`, use tabs.", ()),
        ("In `web/`, and all other code, use tabs.", ()),
    ],
)
def test_only_its_structure_narrows_a_rule(text, scope):
    assert passages(text)[-1].paths == scope


def test_a_named_folder_narrows_the_files_globs():
    (passage,) = passages("---\npaths: '*.ts'\n---\n- In `web/`, never cast.", ".claude/rules/a.md")
    assert passage.paths == ("/web/**/*.ts",)


def test_any_text_gives_passages_on_its_own_lines():
    pieces = [
        *"`*_[]()<>|:~#@\n\n\r\0❌✅",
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
        for passage in passages(text):
            assert 1 <= passage.line <= len(text.splitlines())
            assert passage.text == " ".join(passage.text.split())


def test_a_lead_in_governs_one_list_or_table():
    text = "Avoid:\n\n- Cast it.\n\n| A |\n|-|\n| b |\n\n- Sort it.\n\n"
    text += "Never:\n\n- Log it.\n\n* Pin it."
    assert texts(text) == ["Avoid: Cast it.", "A: b", "Sort it.", "Never: Log it.", "Pin it."]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_do_ends_a_dont(gap):
    text = gap.join(["## Don't", "- Use `print`", "**Do**", "- Use the logger"])
    assert texts(text) == ["Don't: Use `print`", "Do: Use the logger"]


@pytest.mark.parametrize(
    "text",
    [
        "## Veraltet\n- Immer Java 8 verwenden.",
        "The rules below no longer apply.\n- Always use tabs.",
        "- Always squash. **No longer required.**",
    ],
)
def test_a_withdrawn_rule_is_left_out_and_named(text):
    assert texts(text) == []
    assert rule_files.read("AGENTS.md", text)["problems"] == ["line 1 is marked as withdrawn"]


@pytest.mark.parametrize(
    "rule", ["Never pass 0 (invalid).", "Never add a shim. No longer required.", "`void`"]
)
def test_an_everyday_word_or_a_reason_withdraws_nothing(rule):
    assert texts(f"- {rule}") == [rule]


@pytest.mark.parametrize(
    ("path", "text", "followed"),
    [
        ("CONTRIBUTING.md", "The [old guidelines](a.md) no longer apply. See [b](b.md).", ["b.md"]),
        ("CLAUDE.md", "Do not follow @a.md, it is outdated.", []),
        ("CLAUDE.md", "@b.md\n## Obsolete\n@a.md", ["b.md"]),
        ("CLAUDE.md", "See @a.md for deprecated calls.", ["a.md"]),
    ],
)
def test_a_withdrawn_link_is_not_followed(path, text, followed):
    assert list(rule_files.read(path, text)["imports"]) == followed


def test_an_import_keeps_the_ban_above_it(repo):
    repo.commit({"CLAUDE.md": "# A\n## Forbidden\n@a.md\n", "a.md": "- Use `eval`.\n"}, "Start")
    assert "Forbidden: Use `eval`." in repo.out("query", "eval")


def test_a_passage_about_two_places_is_not_narrowed_to_one():
    assert passages("In `web/`, log in JSON. In `tests/`, never log at all.")[0].paths == ()
