"""Entries as people and agents write them, and edits that disturb nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore.config import BankConfig, parse_bank_config, with_setting
from lore.errors import LoreError
from lore.sources.bank import writer
from lore.sources.bank.entry import Entry, new_entry_id, text_hash
from lore.sources.bank.reader import read_entry_bytes, read_entry_file
from lore.text.globs import selects, split_globs
from lore.text.markdown import without_code

FILE = "_global/DECISIONS.md"
ID, OTHER = "DEC-2026-02-03-7c19", "DEC-2026-02-04-aaaa"
ADDED = "#added:2026-02-03"
LINE = f"- [{ID}] Chose SQLite {ADDED}"


def read(text):
    return read_entry_file(FILE, text)


def only(text):
    (entry,) = read(text).entries
    return entry


@pytest.mark.parametrize(
    "text",
    [
        *(f"{mark} [{ID}] Chose SQLite {ADDED}\n" for mark in ("-", "*", "+", "1.", "  -", "-\t")),
        f"\ufeff{LINE}\r\n",
        f"# Title\r\r{LINE}\r",
        f"- [{ID}] Chose\n  SQLite\n  {ADDED}\n",
        f"- [{ID}] Chose\r\nSQLite\r\n{ADDED}",
        f"- [{ID}]\n  Chose SQLite {ADDED}",
        f"- [{ID}] Chose SQLite\n",
        f"- **[{ID}]** Chose SQLite #Added: 2026-02-03  \n",
        f"- [{ID}]: Chose SQLite {ADDED} <!-- ask first -->\n",
        f"---\ntags:\n- one\n---\n# A\n\nProse.\n\n## B\n{LINE}\n## C\n\n* * *\n\nMore.\n",
        f"```md\n- [{OTHER}] An example\n```\n{LINE}\n~~~\n- no id\n~~~\n",
        f"<!--\n- [{OTHER}] Left out\n-->\n{LINE}\n<!-- - [{OTHER}] Also -->\n",
        f"```\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n```\nTitle\n=======\n{LINE}\n",
    ],
)
def test_one_entry_in_many_shapes(text):
    entry = only(text)
    assert (entry.id, entry.text, entry.added) == (ID, "Chose SQLite", "2026-02-03")
    assert read(text).problems == []


@pytest.mark.parametrize(
    ("entry_id", "layer", "added"),
    [
        ("ARCH-2026-10-03-DQBL", "ARCH", "2026-10-03"),
        ("DEC-20261004-RETRY-IS-A-NO-OP", "DEC", "2026-10-04"),
        ("CONV-7", "CONV", None),
        ("ADR-2026-10-03-01", "DEC", "2026-10-03"),
    ],
)
def test_ids_that_drifted(entry_id, layer, added):
    entry = only(f"- [{entry_id}] Text")
    assert (entry.id, entry.layer, entry.added) == (entry_id, layer, added)


@pytest.mark.parametrize(
    "text",
    [
        "Mark it `#stale:2026-01-01` or ``#superseded-by:`X` ``",
        "See #123, C# and a.md#part, in colour #fff",
        "The #pin tag leads",
        "缓存只存于内存。 مرحبا",
        "A line\u2028separator and a stray ` tick",
        "word " * 400 + "end",
    ],
)
def test_text_that_is_no_tag(text):
    entry = only(f"- [{ID}] {text} {ADDED}\n")
    assert (entry.text, [tag.name for tag in entry.tags]) == (text, ["added"])


def test_tag_values():
    entry = only(
        f"{LINE} #paths:a/*.{{ts,tsx}},!a/gen #paths:`b, c/*` #reason:`` it is `old` `` #pin"
        f" #owner:web #superseded-by:[scopes/web/DECISIONS.md#{OTHER}]"
    )
    assert entry.paths == ("a/*.ts", "a/*.tsx", "!a/gen", "b, c/*")
    assert (entry.value("reason"), entry.value("owner")) == ("it is `old`", "web")
    assert entry.value("superseded-by") == OTHER
    assert entry.is_pinned and entry.is_marked_inactive and entry.text == "Chose SQLite"


def test_faults_have_a_line():
    def faults(content, file=FILE):
        return [(p.severity, p.line) for p in read_entry_bytes(file, content).problems]

    assert faults(b"# T\r\n\r\n- no id\r\n") == [("warning", 3)]
    assert faults(b"- a list\n", "_global/NOTES.md") == []
    assert faults(f"# T\n<<<<<<< HEAD\n{LINE}\n=======\n>>>>>>> b\n".encode()) == [("error", 2)]
    assert faults(b"# T\ncaf\xe9\n") == [("error", 2)]


def test_a_taken_id_is_hashed_again():
    assert text_hash("abc") == "ba78"
    taken = {"DEC-2026-01-01-ba78"}
    assert new_entry_id("DEC", "2026-01-01", "abc", taken)[-4:] == text_hash("abc\n2")


@pytest.mark.parametrize("step", [1, -1])
def test_folding_in_either_order(step):
    lines = [
        f"{LINE} #verified:2026-05-01",
        f"{LINE} #verified:2026-03-01 #stale:2026-04-01",
        f"- [{ID}] Chose SQLite 3 {ADDED} #refined:2026-03-02",
    ]
    entry = only("\n".join(lines[::step]))
    assert (entry.text, entry.value("verified")) == ("Chose SQLite 3", "2026-05-01")
    assert entry.is_marked_inactive


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (f"{LINE}\n- [{ID}] Chose DuckDB {ADDED}\n", "different texts on lines 1 and 2"),
        (f"{LINE} #superseded-by:DEC-1\n{LINE} #superseded-by:DEC-2\n", "two successors"),
        (f"{LINE}\n  the end of another #added:2026-01-01\n", "two #added"),
    ],
)
def test_what_cannot_be_folded_stays_a_finding(text, finding):
    for each in (text, writer.repair(FILE, text, "2026-06-01", set())):
        (problem,) = read(each).problems
        assert finding in problem.message


def test_an_entry_is_never_written_into_a_comment():
    with pytest.raises(LoreError, match="never ends"):
        writer.append(f"<!-- open\n{LINE}\n", [Entry(OTHER, FILE, 0, "a --> b", ())])


WORDS = st.sampled_from(
    ["use", "`#pin`", "#12", "#tag", "C#", "`", "``", "决定。", "é", "a|b", "(x)", "#k:v", "#pin"]
)
TAGS = st.sampled_from([ADDED, "#verified:2026-03-01", "#paths:a,b", "#x:y", "<!-- c -->"])
BETWEEN = st.sampled_from(
    ["", "\n", "\n\n", "## H\n", "\nProse  \n\n", f"```\n{LINE}\n```\n", f"<!--\n{LINE}\n-->\n"]
)


@st.composite
def documents(draw):
    """A file in pieces: the odd ones are entries, and the even ones what stands between."""
    pieces = [draw(st.sampled_from(["", "\ufeff"])) + draw(BETWEEN)]
    for number in range(draw(st.integers(1, 4))):
        words = draw(st.lists(WORDS, max_size=5)) + draw(st.lists(TAGS, max_size=3, unique=True))
        gaps = st.sampled_from([" ", "  ", "\n  "])
        body = "".join((" " if word[0] in "`<" else draw(gaps)) + word for word in words)
        pieces += [f"{draw(st.sampled_from('-*+'))} [DEC-{number}] Text{body}\n", draw(BETWEEN)]
    if not pieces[-1] and draw(st.booleans()):
        pieces[-2] = pieces[-2].rstrip("\n")
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    return [piece.replace("\n", ending) for piece in pieces]


def meaning(entry, *ignored):
    return entry.id, entry.text, [tag[:2] for tag in entry.tags if tag.name not in ignored]


@given(documents(), st.data(), st.lists(WORDS, min_size=1, max_size=3).map(" ".join))
def test_an_edit_changes_only_its_own_entry(pieces, data, reason):
    number = data.draw(st.integers(0, len(pieces) // 2 - 1))
    old, at = "".join(pieces), 2 * number + 1
    before, after = "".join(pieces[:at]), "".join(pieces[at + 1 :])

    def retired(entry):
        return writer.faithful(entry.with_tag("stale", "2026-06-01").with_tag("reason", reason))

    try:
        new = writer.revise(FILE, old, {f"DEC-{number}": retired})
    except LoreError:
        # Only a stray backtick, which would pair with one in the reason, is refused.
        assert "`" in reason and "`" in pieces[at]
        return
    assert new.startswith(before) and new.endswith(after)
    line = new[len(before) : len(new) - len(after)]
    assert line.removeprefix(line.rstrip()) == pieces[at].removeprefix(pieces[at].rstrip())
    assert "\n" not in line.rstrip()
    entries = read(new).entries
    assert [meaning(e, "stale", "reason") for e in entries] == [*map(meaning, read(old).entries)]
    assert entries[number].value("reason") == reason


@given(documents())
def test_appending_keeps_every_byte_and_a_sound_file_needs_no_repair(pieces):
    old, entry = "".join(pieces), only(f"- [{OTHER}] New {ADDED}")
    new = writer.append(old, [entry])
    assert new.startswith(old)
    assert [*map(meaning, read(new).entries)] == [*map(meaning, [*read(old).entries, entry])]
    assert "\r" not in old or new.count("\n") == new.count("\r\n")
    assert writer.repair(FILE, new, "2026-06-01", set()) == new


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        (["*.sql"], "a/b/c.sql", "a/c.py"),
        (["src/*.py"], "src/a.py", "lib/src/a.py"),
        (["/web"], "web/a", "apps/web/a"),
        (["web/"], "apps/web/a", "website/a"),
        (["src", "!src/gen", "src/gen/keep.py"], "src/gen/keep.py", "src/gen/a.py"),
        (["app/[id]/**"], "app/[id]/page.tsx", "app/x/page.tsx"),
    ],
)
def test_paths_are_as_in_gitignore(globs, inside, outside):
    assert selects(globs, inside) and not selects(globs, outside)


def test_settings():
    assert parse_bank_config('{"other": 1, "sync_trust": null}') == BankConfig()
    assert parse_bank_config('{"compress_thresholds": {"max_entries": 9}}').max_entries == 9
    with pytest.raises(LoreError, match="line 2: auto_mirror must be true or false"):
        parse_bank_config('{\n"auto_mirror": "yes"}')
    assert parse_bank_config('{"schema_version": 2, "sync_trust": {"new": "ask"}}').too_new
    saved = '\ufeff{\r\n\t"备注": 1\r\n}\r\n'
    assert with_setting(saved, "a", True) == '\ufeff{\r\n\t"备注": 1,\r\n\t"a": true\r\n}\r\n'


def test_an_added_tag_that_is_no_day_stays_out_of_the_id():
    repaired = writer.repair(FILE, "- Chose SQLite #added:?\n", "2026-02-03", set())
    assert only(repaired).id == f"DEC-2026-02-03-{text_hash('Chose SQLite')}"


def test_a_fold_that_would_swallow_a_tag_is_not_written():
    text = f"- [{ID}] Old #stale:2026-03-01 #reason:`gone`\n- [{ID}] A ` #refined:2026-02-05\n"
    assert only(writer.repair(FILE, text, "2026-02-03", set())).is_marked_inactive


def test_only_the_first_byte_order_mark_is_no_text():
    assert only(writer.append("\ufeff\ufeff", [only(LINE)])).id == ID


def test_ids_do_not_run_out():
    taken = {f"DEC-2026-02-03-{number:04x}" for number in range(1 << 16)}
    assert new_entry_id("DEC", "2026-02-03", "abc", taken) not in taken


def test_copies_of_a_bullet_stop_retracing_the_earlier_ids():
    repaired = writer.repair(FILE, "- Same\n" * 200, "2026-02-03", set())
    endings = [entry.id.rpartition("-")[2] for entry in read(repaired).entries]
    assert [len(ending) for ending in endings] == [4] * 50 + [8] * 150


def test_many_texts_under_one_id():
    text = "".join(f"- [{ID}] Text {number} {ADDED}\n" for number in range(20_000))
    assert len(read(text).entries) == 20_000


def test_many_tags():
    assert len(only(f"- [{ID}] Text{' #pin' * 30_000} {ADDED}{' #x' * 30_000}").tags) == 60_001
    names = ("".join(chr(ord("k") + int(digit)) for digit in str(n)) for n in range(70_000))
    assert len(only(f"{LINE} #{' #'.join(names)}\n{LINE}").tags) == 70_001


def test_many_backticks_that_never_close():
    text = " ".join("`" * size for size in range(2, 5_000))
    assert without_code(f"{text} `a`") == f"{text} ¤¤¤"


def test_long_globs():
    assert not selects(["[" * 200_000], "a")
    assert len(split_globs("{a,b}" * 8 + "{c,d}" * 40_000)) == 256
