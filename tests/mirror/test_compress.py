import time

import pexpect
import pytest
from support import LORE, Repo

from lore.sources.bank.summary import last_compressed

SUMMARY = ".lore/SUMMARY.md"
RULES = ".lore/_global/CONVENTIONS.md"


@pytest.fixture
def bank(repo):
    repo.write(RULES, "- [CONV-2026-01-01-aaaa] 令牌不写入日志 #added:2026-01-01\n")
    return repo


def backups(repo):
    return sorted(path.read_bytes().decode() for path in repo.path.glob(".lore/.archive/*"))


def test_layout_and_ranking(repo):
    tags = [
        "#pin",
        "#forbid-text:`eval`",
        "#verified:2026-03-01",
        "",
        "",
        "",
        "",
        "#stale:2026-03-01",
    ]
    rules = "".join(f"- [CONV-2026-01-0{n}-000{n}] Rule {n} {t}\n" for n, t in enumerate(tags, 1))
    repo.write(RULES, rules)
    repo.write(".lore/scopes/Web/DECISIONS.md", "- [DEC-2026-01-01-bbbb] No <img> or `<b>`\n")
    repo.out("compress")
    cited = [f"- Rule {n} — [_global/CONVENTIONS.md#CONV-2026-01-0{n}-000{n}]" for n in "12376"]
    assert [line for line in repo.read(SUMMARY).splitlines() if line][:-1] == [
        "# .lore SUMMARY",
        f"> Last compressed: {time.strftime('%Y-%m-%d', time.gmtime())}",
        "> Total entries: 8 across 2 scopes",
        "## Global (`_global/`)",
        "### Conventions",
        *cited,
        "2 more left out; see `_global/CONVENTIONS.md`.",
        "## Scope: Web",
        "### Decisions",
        r"- No \<img> or `<b>` — [scopes/Web/DECISIONS.md#DEC-2026-01-01-bbbb]",
    ]
    assert repo.read(RULES) == rules
    repo.write(RULES, "\ufeff" + "\r\n\r\n".join(reversed(rules.splitlines())))
    assert repo.json("compress")["status"] == "unchanged"


def test_check_passes_over_the_date_and_a_run_renews_it(bank):
    assert bank.lore("compress", "--check").returncode == 1
    assert not (bank.path / SUMMARY).exists()
    bank.out("compress")
    fresh = bank.read(SUMMARY)
    bank.write(SUMMARY, fresh.replace(last_compressed(fresh), "2020-02-02", 1))
    bank.out("compress", "--check")
    bank.out("compress")
    assert (bank.read(SUMMARY), backups(bank)) == (fresh, [])
    bank.write(RULES, "")
    assert bank.lore("compress", "--check").returncode == 1
    assert bank.read(SUMMARY) == fresh


def test_each_edited_summary_is_archived(bank):
    edits = ["# Written by hand\r\n"]
    bank.write(SUMMARY, edits[0])
    bank.out("compress")
    for old, new in [("日志 —", "日志! —"), ("-->", "-->\nA note")]:
        edits.append(bank.read(SUMMARY).replace(old, new))
        bank.write(SUMMARY, edits[-1])
        archive = bank.json("compress")["archive"]
    assert archive.endswith("-3.md")
    assert backups(bank) == sorted(edits)


def test_unedited_summary_is_not_archived_in_a_fresh_crlf_clone(bank, tmp_path):
    bank.out("compress")
    bank.commit([], "Add the bank")
    bank.git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.write(SUMMARY, "\ufeff" + clone.read(SUMMARY))
    clone.out("compress", "--check")
    clone.write(RULES, "- [CONV-2026-01-01-cccc] Another rule\n")
    assert clone.json("compress")["archive"] is None
    text = clone.read(SUMMARY)
    assert text.startswith("\ufeff#") and "Another rule" in text
    assert text.count("\n") == text.count("\r\n")


def test_mirrors_follow_only_by_setting_or_consent(bank):
    bank.write(".lore/.config.json", '{"mirror_targets": ["AGENTS.md"]}')
    assert "lore mirror" in bank.lore("compress").stderr
    for answer in "ny":
        assert not (bank.path / "AGENTS.md").exists()
        terminal = pexpect.spawn(LORE, ["compress"], cwd=bank.path, timeout=30)
        terminal.expect("Update AGENTS.md")
        terminal.sendline(answer)
        terminal.expect(pexpect.EOF)
    assert "lore brief" in bank.read("AGENTS.md")
    bank.write(".lore/.config.json", '{"auto_mirror": true, "mirror_targets": ["GEMINI.md"]}')
    assert bank.json("compress")["mirrors"][0]["status"] == "created"


def test_refusals(repo):
    assert "lore init" in repo.lore("compress").stderr
    repo.write(RULES, "# Conventions\n")
    (repo.path / SUMMARY).symlink_to("_global/CONVENTIONS.md")
    assert "link to an entry file" in repo.lore("compress").stderr
    repo.write(".lore/.config.json", '{"schema_version": 2}')
    assert "upgrade lore" in repo.lore("compress").stderr
    assert repo.read(RULES) == "# Conventions\n"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("\ufeff# S\r\n\r\n> Last compressed: 2026-07-09\r\n", "2026-07-09"),
        ("**Last compressed:** 2026-07-09", "2026-07-09"),
        ("> Last compressed: 2026-13-45", None),
        ("- Last compressed: 2026-07-09 is an entry", None),
    ],
)
def test_last_compressed(text, day):
    assert last_compressed(text) == day
