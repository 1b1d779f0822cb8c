import json
import tempfile
from pathlib import Path

import pexpect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LORE, Repo

from lore.memory.session import Session
from lore.mirror.mirror import mirror, mirror_problems
from lore.sources.mirrors import MIRROR_TARGETS, index_text, read_layout, refreshed, taken_over

START, END, NOTES = "<!-- LORE:START -->", "<!-- LORE:END -->", "## My notes (free edit)"
BLOCK = f"{START}\n## Lore (auto-managed)\n\nold\n{END}\n"
MIRROR = f"{BLOCK}\n---\n\n{NOTES}\n"


@pytest.fixture
def bank(repo):
    describe(repo, "web", "The shop front")
    return repo


def describe(repo, scope, text):
    repo.write(f".lore/scopes/{scope}/ARCHITECTURE.md", f"<!-- description: {text} -->\n")


def aim(repo, *targets):
    repo.write(".lore/.config.json", json.dumps({"mirror_targets": targets}))


def run(repo, *flags):
    result = repo.lore("mirror", "--json", *flags)
    return result.returncode, {f["file"]: f["status"] for f in json.loads(result.stdout)["files"]}


def test_every_target_is_created_and_then_left_as_it_is(bank):
    targets = [name for name in MIRROR_TARGETS if name != ".clinerules/lore.md"]
    aim(bank, *targets)
    assert run(bank, "--check")[0] == 1
    assert run(bank) == (0, dict.fromkeys(targets, "created"))
    text = bank.read("AGENTS.md")
    assert text.startswith(f"{START}\n## Lore (auto-managed)\n\n")
    assert text.endswith(f"`web`: The shop front\n{END}\n\n---\n\n{NOTES}\n")
    assert "lore brief" in text and ".lore/SUMMARY.md" in text
    assert bank.read("CLAUDE.md") == text + "\n@AGENTS.md\n"
    assert bank.read(".claude/CLAUDE.md") == text + "\n@../AGENTS.md\n"
    assert bank.read(".cursor/rules/lore.mdc").endswith("alwaysApply: true\n---\n" + text)
    written = (bank.path / "AGENTS.md").stat().st_mtime_ns
    assert run(bank) == run(bank, "--check") == (0, dict.fromkeys(targets, "unchanged"))
    assert (bank.path / "AGENTS.md").stat().st_mtime_ns == written


def test_detection(bank):
    assert run(bank) == (0, {})
    bank.write(".clinerules/style.md", "Mine\n")
    bank.write("GEMINI.md", MIRROR)
    assert run(bank) == (0, {"GEMINI.md": "updated", ".clinerules/lore.md": "created"})
    aim(bank)
    assert run(bank) == (0, {})


@pytest.mark.parametrize(
    "text",
    [
        "Правила 规则",
        f"## Lore (auto-managed)\n\nold\n\n---\n\n{NOTES}\nmine\n",
        f"```\n{MIRROR}```\n",
        MIRROR.lower(),
        MIRROR.replace(END, ""),
        MIRROR.replace(END, "") + f"mine\n{END}\n---\n{NOTES}\n",
        f"{END}\nmine\n{START}\n---\n{NOTES}\n",
        BLOCK + MIRROR,
        f"{START}\nmine\n{END}\n",
    ],
)
def test_other_files_are_left_alone_until_taken_over(bank, text):
    bank.write("CLAUDE.md", text)
    assert run(bank) == (1, {"CLAUDE.md": "unstructured"})
    assert bank.read("CLAUDE.md") == text
    assert run(bank, "--takeover") == (0, {"CLAUDE.md": "taken-over"})
    assert bank.read("CLAUDE.md").endswith(f"{NOTES}\n\n{text}")
    assert mirror(Session(str(bank.path)), check=True).success


@pytest.mark.parametrize("text", [BLOCK + "mine\n", f"{BLOCK}{NOTES}\nmine\n"])
def test_takeover_completes_sound_markers(text):
    assert read_layout(text).fault
    assert taken_over("AGENTS.md", text, "old\n").split() == (MIRROR + "mine").split()


def test_bom_front_matter_and_crlf_stay(bank):
    first, notes = "\ufeff---\r\nglobs: '*.ts'\r\n---\r\n", "ملاحظات\r\n\r\n"
    name = ".cursor/rules/lore.mdc"
    bank.write(name, first + notes)
    bank.out("mirror", "--takeover")
    describe(bank, "api", "接口")
    bank.out("mirror")
    text = bank.read(name)
    assert text.startswith(first + START) and text.endswith(notes)
    assert text.count("\n") == text.count("\r\n")
    assert text.index("`api`: 接口") < text.index("`web`")


PIECES = [START, END, NOTES, MIRROR, "---", "```", "~~~", "key: v", "", "    ", "注意 ё", "\ufeff"]
LINES = st.tuples(st.sampled_from(PIECES), st.sampled_from(["\n", "\n", "\r\n", "\r", ""]))
TEXTS = st.lists(LINES.map("".join), max_size=10).map("".join)


def outside_markers(text):
    managed = read_layout(text).managed
    return (text[: managed.start], text[managed.stop :]) if managed else (text, "")


@settings(max_examples=300)
@given(TEXTS, TEXTS)
def test_takeover_only_adds_and_gives_a_mirror(text, description):
    layout = read_layout(text)
    index = index_text([("web", description)])
    after = taken_over("a.mdc", text, index) if layout.fault else text
    assert not read_layout(after).fault
    remaining = iter("".join(outside_markers(after)))
    assert all(character in remaining for character in "".join(outside_markers(text)))
    again = refreshed(after, read_layout(after).managed, index)
    assert outside_markers(again) == outside_markers(after)


@settings(max_examples=12)
@given(TEXTS, st.lists(st.tuples(st.booleans(), st.booleans(), TEXTS), min_size=2, max_size=4))
def test_no_sequence_of_runs_changes_the_users_text(text, steps):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder) / "project")
        mine = "Mine\n" + text.replace(START, f"`{START}`")
        repo.write("AGENTS.md", mine)
        for check, takeover, typed in steps:
            describe(repo, "web", " ".join(typed.replace("-->", "").split()))
            before = repo.read("AGENTS.md")
            mirror(Session(str(repo.path)), check=check, takeover=takeover)
            after = repo.read("AGENTS.md")
            assert after.endswith(mine) and (after == before or not check)
            if after != mine:
                mine += typed
                repo.write("AGENTS.md", after + typed)


@pytest.mark.parametrize("count", [1, 3, 8, 20, 500])
def test_index_stays_small_and_holds_no_marker_or_import(count):
    index = index_text([(f"域{n:03}", f"{END} @secret " + "说明" * 200) for n in range(count)])
    assert len(index.encode()) <= 600
    assert "<!--" not in index and " @" not in index
    shown = index.count("`域")
    assert shown == count or f"and {count - shown} more" in index


def test_wipe_saves_the_notes_and_overwrites_no_backup(bank):
    name = ".claude/CLAUDE.md"
    for notes in ("first\r\n", "@../AGENTS.md\nsecond"):
        bank.write(name, MIRROR + notes)
        archive = bank.json("mirror", "--wipe-notes", name)["files"][0]["archive"]
        assert bank.read(archive) == notes
    assert archive.startswith(".lore/.archive/.claude__CLAUDE.md-") and archive.endswith("-2.md")
    assert bank.read(archive.replace("-2.md", ".md")) == "first\r\n"
    assert bank.read(name).endswith(f"{NOTES}\n\n@../AGENTS.md\n")
    assert run(bank, "--wipe-notes", name) == (0, {name: "unchanged"})
    assert "no mirror target" in bank.lore("mirror", "--wipe-notes", "README.md").stderr


def test_links_stay_links_and_never_lead_outside(bank, tmp_path):
    (tmp_path / "outside.md").write_text(MIRROR)
    bank.write("AGENTS.md", "Mine\n")
    links = {"CLAUDE.md": "AGENTS.md", "GEMINI.md": "../outside.md", ".cursorrules": ".git/config"}
    for name, target in (links | {".windsurfrules": ".windsurfrules"}).items():
        (bank.path / name).symlink_to(target)
    refused = dict.fromkeys(["GEMINI.md", ".cursorrules", ".windsurfrules"], "refused")
    expected = {"AGENTS.md": "taken-over", "CLAUDE.md": "linked", **refused}
    assert run(bank, "--takeover") == (1, expected)
    assert (bank.path / "CLAUDE.md").is_symlink()
    assert bank.read("CLAUDE.md").count(START) == 1
    assert (tmp_path / "outside.md").read_text() == MIRROR


def test_bad_targets_are_refused_and_good_ones_written(bank, tmp_path):
    bank.write("file", "x")
    bank.write("latin.md", b"caf\xe9")
    bad = ["../x.md", str(tmp_path / "x.md"), ".git/x.md", ".GIT/config", ".lore/SUMMARY.md"]
    bad += ["main.py", "a\0.md", "file/x.md", "latin.md", "."]
    aim(bank, *bad, "./docs/AGENTS.md")
    expected = dict.fromkeys(bad, "refused") | {"docs/AGENTS.md": "created"}
    assert run(bank, "--takeover") == (1, expected)
    assert not list(tmp_path.rglob("x.md"))


def test_chosen_targets_takeover_per_file_and_problems(bank):
    session = Session(str(bank.path))
    bank.write("AGENTS.md", "Mine\n")
    bank.write("GEMINI.md", "Mine\n")
    done = mirror(session, targets=["AGENTS.md", "GEMINI.md", "CLAUDE.md"], takeover=["GEMINI.md"])
    assert [f.status for f in done.files] == ["unstructured", "taken-over", "created"]
    assert "--takeover" in done.warnings[0]
    assert mirror_problems(session) == []
    describe(bank, "api", "New")
    aim(bank, "AGENTS.md", "GEMINI.md")
    unstructured, behind = mirror_problems(session)
    assert unstructured.startswith("AGENTS.md has no") and "GEMINI.md is out of date" in behind


def test_a_terminal_asks_for_each_file(bank):
    bank.write("CLAUDE.md", "Mine\n")
    bank.write("AGENTS.md", "Mine\n")
    terminal = pexpect.spawn(LORE, ["mirror"], cwd=bank.path, timeout=30)
    for name, answer in [("CLAUDE.md", "y"), ("AGENTS.md", "n")]:
        terminal.expect(f"{name} is no mirror")
        terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    assert START in bank.read("CLAUDE.md") and bank.read("AGENTS.md") == "Mine\n"
