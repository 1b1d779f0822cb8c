"""Tags survive Markdown formatters, and a mistyped one is either read or named."""

import shutil
import subprocess

import mdformat
import pytest
from support import PROJECT

import lore
from lore.errors import LoreError
from lore.memory.session import Session
from lore.sources.bank.reader import read_entry_file

PRETTIER = PROJECT / ".venv/npm/node_modules/prettier/bin/prettier.cjs"
RULES = ".lore/_global/CONVENTIONS.md"
GLOBS = [
    "src/**/*.py",
    "src/*.py,lib/*.py",
    "*.py,*.ts",
    "**/*.py,**/test_*.py,!**/gen/**",
    "packages/*,apps/*",
    "src/*/a/*/b.py",
    "src/__init__.py,**/__tests__/**",
    "app/[id]/**,a/?.py",
    "*.test.*,test_*.py,*_test.go",
    "**/*test*",
    "*_test.go,*_mock.go",
    "src/*Controller.ts,lib/*.ts",
    "a/__private__/b",
    "apps/*/src/*.ts,!apps/*/gen",
]


def entries(text):
    return read_entry_file("_global/CONVENTIONS.md", text).entries


def typed(tags):
    (entry,) = entries(f"- [CONV-1] Rule. {tags}\n")
    return entry


def faults(entry):
    from lore.sources.bank.tags import tag_faults

    return tag_faults(entry)


def meaning(entry):
    return entry.paths, [tag[:2] for tag in entry.checks]


@pytest.fixture(params=["prettier", "prettier wraps", "mdformat", "mdformat wraps"])
def formatter(request):
    wraps = request.param.endswith("wraps")
    if request.param.startswith("mdformat"):
        return lambda text: mdformat.text(text, options={"wrap": 80 if wraps else "keep"})
    if not (PRETTIER.exists() and shutil.which("node")):
        pytest.skip("needs Prettier: install Node.js with npm, and `make test` fetches it")
    wrap = "always" if wraps else "preserve"
    command = ["node", PRETTIER, "--no-config", "--parser=markdown", f"--prose-wrap={wrap}"]
    return lambda text: subprocess.check_output(command, input=text, encoding="utf-8")


def test_formatters_leave_written_tags_alone(repo, formatter):
    repo.commit({"src/a.py": "x = 1\n"}, "Start")
    project = lore.Project.open(repo.path)
    for number, globs in enumerate(GLOBS):
        project.add(f"Never *mix {number} a_b", paths=globs)
    project.add("Never use a ` here", paths="src/**", forbid="print($$$)")
    patterns = [" a  b ", r"\*_x_[ab]`c`", "a long one " * 12 + "- # end"]
    project.add("Never write these", forbid_text=patterns, forbid_dep=["_a_", "a_b"])
    before = repo.read(RULES)
    after = entries(formatter(before))
    assert [*map(meaning, after)] == [*map(meaning, entries(before))]
    assert len(after) == len(GLOBS) + 2 and not any(map(faults, after))


def test_a_formatted_bare_glob_is_read_or_named(formatter):
    bank = "".join(f"- [CONV-{n}] Rule. #paths:{globs}\n" for n, globs in enumerate(GLOBS))
    assert [",".join(entry.paths) for entry in entries(bank)] == GLOBS
    read = list(zip(GLOBS, entries(formatter(bank)), strict=True))
    changed = [entry for globs, entry in read if ",".join(entry.paths) != globs]
    assert not any(entry in changed for _, entry in read[:8])
    assert all(map(faults, changed)) and not any(map(faults, entries(bank)))


@pytest.mark.parametrize(
    ("tags", "meant"),
    [
        ("#forbid: print($$$)", "#forbid:`print($$$)`"),
        ("#forbid: `print($$$)`", "#forbid:`print($$$)`"),
        ("#forbid:print(a, b) #pin", "#forbid:`print(a, b)`"),
        ("#forbid=`a($$$)`", "#forbid:`a($$$)`"),
        ("#Forbids:`a($$$)`", "#forbid:`a($$$)`"),
        ("#forbid:“a($$$)”", "#forbid:`a($$$)`"),
        ('#forbid:"a(b, $C)"', "#forbid:`a(b, $C)`"),
        ("#forbid_text:`TODO`", "#forbid-text:`TODO`"),
        ("#forbid-deps: moment.", "#forbid-dep:moment"),
        ("#forbid-import:**future**", "#forbid-import:`__future__`"),
        ("now#forbid:`a()`", "#forbid:`a()`"),
        ("#path:src/**", "#paths:`src/**`"),
        ("#paths: src/** #added:2026-01-01", "#paths:`src/**`"),
        ("#paths:a/**, b/**", "#paths:`a/**` #paths:`b/**`"),
        ("#paths:'a/**'", "#paths:`a/**`"),
        ("#paths:`a/**,b/**`", "#paths:`a/**` #paths:`b/**`"),
        ("#paths:`*.{ts,tsx}`", "#paths:`*.ts` #paths:`*.tsx`"),
    ],
)
def test_a_tag_with_one_meaning_is_read(tags, meant):
    assert meaning(typed(tags)) == meaning(typed(meant)) != ((), [])
    assert faults(typed(tags)) == []


@pytest.mark.parametrize(
    "tags",
    [
        "#forbid:`print($$$)",
        "#forbid:`print($$$) #paths:`src/**`",
        "#forbid:print(a, #added:2026-01-01",
        "#forbid:import os",
        "#forbid:",
        "#forbid: #added:2026-01-01",
        "#forbid `a()`",
        "#forbid:`a()`, `b()`",
        '#forbid-text:"use strict"',
        r"#forbid-text:a.b\\d*x\*",
        "#forbid-regex:`a`",
        "#frobid:`a()`",
        "forbid:`a()`",
        "now#forbid-dep:moment",
        "#paths:",
        "#paths:a/** b/**",
        "#paths src/**",
        r"#paths:src\api",
        "_a #paths:src/_",
    ],
)
def test_any_other_is_named_with_the_fix(tags):
    (fault,) = faults(typed(tags))
    assert "in the form #" in fault


@pytest.mark.parametrize(
    "text",
    [
        "See #123, #forbidden, #path and C#; the #paths tag is #patch:2 #owner:web",
        "Write `#forbid: x` or `#paths:` and `b`; we forbid: `eval`",
        "See https://example.com/#path=a/b and docs.html#paths:x, or #[forbid(unsafe_code)]",
        "#paths:.husky/_",
        "#paths:pages/_app.tsx,_posts/**,**/__*.py",
    ],
)
def test_ordinary_text_is_no_fault(text):
    assert faults(typed(text)) == [] and not typed(text).checks


def test_damaged_checks_reach_the_gates_and_doctor_respells_the_rest(repo):
    repo.commit({"src/a.py": "x = 1\n"}, "Start")
    damaged = "- [CONV-2] Two. #forbid:import os #paths:src/**\n"
    repo.write(
        RULES,
        "- \\[CONV-1\\] One. #paths:src/\\*\\*/\\*.py #forbids: print($$$)\n"
        f"{damaged}"
        "- [CONV-3] Three. #forbid:`a() #stale:2026-01-01\n"
        "- Four. #forbid:`b()`\n\n"
        "  #forbid:`c()`\n",
    )
    checked = Session(str(repo.path)).ask(lambda memory: list(memory.bank.with_checks()))
    found = [(entry.line, len(faults(entry))) for entry in checked]
    assert found == [(1, 0), (2, 1), (4, 1), (6, 1)]
    assert "respelled the tags of 1 entry" in repo.lore("doctor", "--fix").stdout
    assert f"One. #paths:`src/**/*.py` #forbid:`print($$$)`\n{damaged}" in repo.read(RULES)
    project = lore.Project.open(repo.path)
    for text in ("No printing #forbid: print($$$)", "No os #forbid:import os", "No #path:a/**"):
        refused = repo.lore("add", text)
        assert refused.returncode == 1 and "--forbid" in refused.stderr
    with pytest.raises(LoreError, match="CONV-2 has a damaged tag"):
        project.add("Second", replaces="CONV-2")
    project.add("Second", replaces="CONV-2", forbid="import os")


def test_a_successor_keeps_what_is_not_given_anew(repo):
    repo.commit({"src/a.py": "x = 1\n"}, "Start")
    project = lore.Project.open(repo.path)

    def active():
        (entry,) = (each for each in entries(repo.read(RULES)) if not each.is_marked_inactive)
        assert entry.is_pinned and entry.paths == ("src/**",)
        assert {tag[:2] for tag in entry.checks} == {("forbid", "b()"), ("forbid-text", "TODO")}
        return entry.id

    old = project.add("Never a", paths="src/**", pin=True, forbid="a()", forbid_text="TODO")
    project.add("Keep it quiet", replaces=old.id, forbid="b()")
    for text, how in [("Use the logger", "replaces"), ("Use one logger", "refines")]:
        project.sync({"entries": [{"text": text, how: active()}]}, reply="accept all")
    last = active()
    twin = project.add("Write output in one place", paths="src/**")
    request = {"entries": [{"text": "Write output in one place", "replaces": last}]}
    project.sync(request, reply="accept all")
    assert active() == twin.id


def test_advisory_and_a_rule_file_are_tags():
    (entry,) = entries("- [CONV-1] Rule. #advisory #forbid-rule:rules/sleep.yml\n")
    assert (entry.text, entry.is_advisory) == ("Rule.", True)
    assert [check[:2] for check in entry.checks] == [("forbid-rule", "rules/sleep.yml")]
