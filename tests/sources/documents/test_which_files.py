"""Which files are read as rule files and guides, where they hold, and who has them already."""

import json

import pytest

RULE = "- Never log a `session_token`.\n"
CODE = {"a.py": "", "core/a.py": "", "web/a.py": ""}


def holds(repo, path):
    return "session_token" in repo.out("brief", path, "--all")


def listed(repo):
    return {each["file"]: each for each in repo.json("doctor")["documents"]}


def link(repo, name, target):
    (repo.path / name).parent.mkdir(exist_ok=True)
    (repo.path / name).symlink_to(target)


def on_read(repo, path, **fields):
    event = {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(repo.path)}
    event |= {"tool_name": "Read", "tool_input": {"file_path": str(repo.path / path)}}
    result = repo.lore("hook", stdin=json.dumps(event | fields))
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {".codex/config.toml": 'project_doc_fallback_filenames = ["B.md"]', "core/B.md": RULE},
        {".gemini/settings.json": '{"context": {"fileName": ["B.md"]}}', "core/B.md": RULE},
        {".gemini/settings.json": '{"contextFileName": "B.md"}', "core/B.md": RULE},
        {".continue/config.yaml": "", "core/rules.md": RULE},
        {".ai/rules/a.md": f"---\npaths:\n  - core/**\n---\n{RULE}"},
        {"core/CLAUDE.md": "@../docs/House\\ Rules.md\n", "docs/House Rules.md": RULE},
        {"core/AGENTS.md": "Alles steht in `../docs/b.md`.\n", "docs/b.md": RULE},
        {"core/CONTRIBUTING.md": "[Errors](../docs/b%20c.md#top)\n", "docs/b c.md": RULE},
        {"core/CONTRIBUTING.md": "See [it].\n\n[it]: /docs/b.md\n", "docs/b.md": RULE},
        {"core/HACKING.md": "[It](https://a.test/o/r/blob/main/docs/b.md)\n", "docs/b.md": RULE},
        {"core/HACKING.rst": "See :doc:`the errors <b>`.\n", "core/b.rst": RULE},
        {"core/HACKING.adoc": "See xref:b.adoc[the errors].\n", "core/b.adoc": RULE},
        {"core/HACKING.md": "[A](d/index.md)", "core/d/index.md": "[B](b.md)", "core/d/b.md": RULE},
    ],
)
def test_a_file_that_is_named_or_linked_holds_in_its_folder(repo, files):
    repo.commit(CODE | files, "Start")
    assert holds(repo, "core/a.py")
    assert not holds(repo, "web/a.py")


def test_opencode_names_files_by_path_and_by_glob(repo):
    settings = '{"instructions": ["./b.md", "team/**/*.md", "docs/*.md",], // ours\n}'
    named = dict.fromkeys(["b.md", "team/db/c.md", "docs/d.md"], RULE)
    others = dict.fromkeys(["web/b.md", "docs/e/f.md", "core/rules.md"], RULE)
    repo.commit(CODE | named | others | {"opencode.jsonc": settings}, "Start")
    assert listed(repo).keys() == named.keys()
    repo.write("opencode.jsonc", "{")
    assert not holds(repo, "a.py")
    assert "does not parse" in listed(repo)["opencode.jsonc"]["problems"][0]


def test_a_guide_leads_to_no_readme_and_widens_no_rule_file(repo):
    pages = ["b.md", "docs/README.md", "CHANGELOG.md", "CODE_OF_CONDUCT.md", "core/AGENTS.md"]
    guide = "".join(f"- See [this]({page}).\n" for page in pages)
    files = dict.fromkeys([*pages, "far.md"], RULE) | {"b.md": "[Far](far.md)\n"}
    repo.commit(CODE | files | {"CONTRIBUTING.md": guide}, "Start")
    genres = {file: each["genre"] for file, each in listed(repo).items()}
    assert genres == {"CONTRIBUTING.md": "guide", "b.md": "guide", "core/AGENTS.md": "rules"}
    assert not holds(repo, "web/a.py")


@pytest.mark.parametrize(
    ("name", "target"), [(".cursor/rules", "../team/rules"), (".cursor", "team")]
)
def test_a_rule_folder_may_be_a_link(repo, name, target):
    link(repo, name, target)
    repo.git("add", name)
    repo.commit(CODE | {"team/rules/a.mdc": f"---\nglobs: core/**\n---\n{RULE}"}, "Start")
    assert holds(repo, "core/a.py")
    assert not holds(repo, "web/a.py")
    repo.commit({"team/rules/a.mdc": ""}, "Drop the rule")
    assert "session_token" in repo.lore("review", "HEAD~1").stdout


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({".clinerules/a.md": f"---\ndisabled: true\n---\n{RULE}"}, "switches it off"),
        ({".clinerules/a.md": f"---\nenabled: false\n---\n{RULE}"}, "switches it off"),
        (
            {
                "core/CLAUDE.md": RULE,
                ".claude/settings.json": '{"claudeMdExcludes": ["**/core/**"]}',
            },
            "claudeMdExcludes",
        ),
    ],
)
def test_doctor_says_why_a_file_is_switched_off(repo, files, reason):
    repo.commit(CODE | files, "Start")
    assert not holds(repo, "core/a.py")
    assert reason in repo.lore("doctor").stdout


@pytest.mark.parametrize(("agent", "is_told"), [("cloud-agent", False), ("code-review", True)])
def test_only_a_query_finds_the_rules_for_copilots_reviewer(repo, agent, is_told):
    text = f'---\napplyTo: "**"\nexcludeAgent: "{agent}"\n---\n{RULE}'
    repo.commit(CODE | {".github/instructions/a.instructions.md": text}, "Start")
    assert holds(repo, "a.py") == is_told
    assert "Never log" in repo.out("query", "session_token")


def test_a_glob_without_a_folder_means_the_root_to_cline(repo):
    repo.commit(CODE | {".clinerules/a.md": f"---\npaths: ['*.py']\n---\n{RULE}"}, "Start")
    assert holds(repo, "a.py")
    assert not holds(repo, "core/a.py")


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("[slug]", {"app/[slug]/AGENTS.md": RULE}),
        ("{s,t}", {"app/{s,t}/AGENTS.md": RULE}),
        ("[slug]", {".cursor/rules/a.mdc": f"---\nglobs: app/[slug]/**\n---\n{RULE}"}),
        ("[slug]", {"AGENTS.md": "- In `app/[slug]/`, never log a `session_token`.\n"}),
    ],
)
def test_a_folders_name_is_no_glob(repo, folder, files):
    repo.commit({f"app/{folder}/a.py": "", "app/s/a.py": ""} | files, "Start")
    assert holds(repo, f"app/{folder}/a.py")
    assert not holds(repo, "app/s/a.py")


@pytest.mark.parametrize("name", ["AGENTS.md", ".claude/rules/a.md"])
def test_a_new_document_in_a_deep_folder_is_seen_before_it_is_added(repo, name):
    repo.commit({f"pkg/m{n}/src/a.py": "" for n in range(260)}, "Start")
    assert not any(holds(repo, "pkg/m99/src/a.py") for _ in range(2))
    repo.write(f"pkg/m99/src/{name}", RULE)
    assert holds(repo, "pkg/m99/src/a.py")


def test_an_unread_file_is_named_only_where_it_would_hold(repo):
    files = {"core/CLAUDE.md": "@../b.md\n", "b.md": b"\x81", "web/AGENTS.md": b"\x81"}
    repo.commit(CODE | files, "Start")
    for path, names in {"a.py": [], "core/a.py": ["b.md"], "web/a.py": ["web/AGENTS.md"]}.items():
        warnings = repo.json("brief", path)["warnings"]
        assert [each.split()[0] for each in warnings] == names
        said = on_read(repo, path)
        assert [name for name in ("b.md", "web/AGENTS.md") if name in said] == names


def test_the_hook_tells_what_the_agent_may_not_have(repo):
    repo.commit(CODE | {"AGENTS.md": RULE, ".gitignore": "CLAUDE.local.md\n"}, "Start")
    repo.out("brief", "a.py")
    assert "session_token" not in on_read(repo, "a.py")
    assert "session_token" in on_read(repo, "a.py", agent_id="1", agent_type="Plan")
    repo.write("CLAUDE.local.md", "")
    assert "session_token" in on_read(repo, "a.py", session_id="two")
    (repo.path / "CLAUDE.local.md").unlink()
    repo.write("AGENTS.md", RULE.encode("utf-16"))
    assert "session_token" in on_read(repo, "a.py", session_id="three")


def test_a_kept_brief_follows_the_file_and_counts_the_rest(repo):
    rules = "".join(f"- Never call `fetch_{n}` in a loop.\n" for n in range(20))
    repo.commit(CODE | {"AGENTS.md": rules + "- Keep `core/a.py` free of imports.\n"}, "Start")
    first, again = (repo.json("brief", "core/a.py") for _ in range(2))
    assert first == again
    assert (len(first["items"]), first["omitted"]) == (1, 20)
    repo.write("AGENTS.md", rules)
    assert repo.json("brief", "core/a.py")["items"] == []
