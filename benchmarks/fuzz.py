"""Fuzz a parser for crashes and broken promises, or pump it for worse-than-linear time.

Coverage does not reward a slow input, so `--pump` looks for one by repeating fragments.
"""

import argparse
import random
import signal
import sys
import tempfile
import time
import traceback
from contextlib import nullcontext, suppress
from pathlib import Path

if __name__ == "__main__" and not {"--pump", "--help", "-h"} & set(sys.argv):
    import atheris

    instrumented = atheris.instrument_imports(include=["lore"])
else:
    instrumented = nullcontext()

with instrumented:
    from lore.agents import tool_use
    from lore.audit import drift_settings, mentions, versions
    from lore.errors import LoreError
    from lore.language import contradiction, words
    from lore.sources import mirrors
    from lore.sources.bank import writer
    from lore.sources.bank.entry import Entry, make_tag
    from lore.sources.bank.reader import read_entry_file
    from lore.sources.records.message import read_as_record, read_message
    from lore.sync.proposal import Item, accepted_by
    from lore.text import globs, markdown

FILE, DAY, ID = "_global/DECISIONS.md", "2026-01-02", "DEC-2026-01-02-ab12"
ITEMS = [Item("NEW", ID, FILE, "a"), Item("STALE", "ARCH-1", FILE, "b"), Item("ALERT", "", "", "c")]
SMALL, LARGE = 2_000, 32_000


def check_message(text: str) -> None:
    message = read_message(text)
    for record in (*message.records, read_as_record(text)):
        _ = record.identity, record.scope, record.searchable, record.claims(), record.links()


def check_entry(text: str) -> None:
    entries = read_entry_file(FILE, text).entries
    for entry in entries:
        _ = entry.paths, entry.last_confirmed, entry.layer
    assert writer.revise(FILE, text, {}) == text
    writer.revise(FILE, text, {e.id: lambda e: e.with_tag("reason", "x") for e in entries})
    repaired = writer.repair(FILE, text, DAY, {entry.id for entry in entries})
    if "```" in text and "~~~" in text:
        # A fence that never closes masks later ones, until repair joins it to its bullet.
        return
    mended = read_entry_file(FILE, repaired).entries
    assert {entry.id for entry in entries} <= {entry.id for entry in mended}
    assert writer.repair(FILE, repaired, DAY, set()) == repaired
    new = Entry("DEC-appended", FILE, 0, "Kept", (make_tag("added", DAY),))
    longer = read_entry_file(FILE, writer.append(repaired, [new])).entries
    assert [each.written for each in longer] == [each.written for each in (*mended, new)]


def check_mirror(text: str) -> None:
    index = mirrors.index_text([("web", text)])
    assert len(index.encode()) <= mirrors.INDEX_BYTES
    whole = (
        mirrors.taken_over("CLAUDE.md", text, index) if mirrors.read_layout(text).fault else text
    )
    layout = mirrors.read_layout(whole)
    assert layout.managed and not layout.fault
    fresh = mirrors.refreshed(whole, layout.managed, index)
    layout = mirrors.read_layout(fresh)
    assert layout.managed and not layout.fault
    assert mirrors.refreshed(fresh, layout.managed, index) == fresh
    emptied = mirrors.without_notes("CLAUDE.md", fresh)[0]
    assert mirrors.without_notes("CLAUDE.md", emptied) == (emptied, "")


def check_reply(text: str) -> None:
    with suppress(LoreError):
        assert accepted_by(text, ITEMS) <= set(range(len(ITEMS)))


def check_words(text: str) -> None:
    """What every query does with memory text."""
    _ = words.terms(text), words.keywords(text), contradiction.wording(text)
    markdown.as_prose(text)
    globs.selects(globs.split_globs(text), "src/a/b.py")
    tool_use.files_in_command(text, "")


def check_claims(text: str) -> None:
    """What `audit` does with an entry's text."""
    reading = mentions.Reading(text)
    _ = [*reading.paths(), *reading.symbols(), *reading.commands()]
    _ = [*drift_settings.stated_values(reading), drift_settings.phrased_claims(reading)]
    _ = [*drift_settings.keyed_claims(reading, "strict", True, True)]
    versions.version_claims(reading, "node", is_java=False)


RECORD = (
    "Add\n\nWhy.\n\nLore-id: 0000000a\nConstraint: a\n b\nConfidence: high\nRelated: abcdef12\n"
)
LINE = f"- [{ID}] Use `x` #added:{DAY} #paths:a/**,{{b,c}} #reason:`y z` #pin\n"
MIRROR = mirrors.taken_over("CLAUDE.md", "Notes\n@AGENTS.md\n", "Index\n")
COMMON = [*" \t\n\r`*-#:.,/\\()[]{}<>\"'a1A_é。\ufeff\u2028", "\n\n", "\r\n", "```\n", "~~~\n"]
# For each target: its check, its seeds, and its dictionary with `|` between the words.
TARGETS = {
    "message": (
        check_message,
        [
            RECORD,
            f"Squash (#1)\n\n* {RECORD}\n* Revert \"Add\"\n\nThis reverts commit abcdef1.\n",
            "Squash\n\ncommit abcdef1\nAuthor: A\n\n    Add\n\n    Rejected: a | b\n",
            "Merge pull request #1 from a/b\n\nAdd\n\nTested:\n- a\n- b\nDirective: c\nFixes #1",
            "Add\\n\\nRecord-Id: r-1\\nWarn: a. Limit: b\nExpires: 2026-01-02\nlearned(db): c",
        ],
        "Lore-id: |0000000b|Constraint: |Directive: |Tested:\n|Confidence: |Supersedes: |Retires: "
        "|Applies-to: |Signed-off-by: |Ruled-out: |Warn: a\n|Expires: |rejected(a): |\\n|\\r|\n* "
        '|\n- |\n    |---------|Revert "|Reapply "|revert: |This reverts commit |reversing '
        "|changes made to |commit abcdef1\nAuthor: A\n\n| (#1)|Fixes |[until:| and |r-|. ",
    ),
    "entry": (
        check_entry,
        [
            f"<!-- description: a -->\n<!-- paths: b -->\n# Decisions\n\n{LINE}- No id\n  wraps\n",
            f"<<<<<<< a\n{LINE}||||||| b\n=======\n* **[{ID}]** New #refined:{DAY}\n>>>>>>> c\n",
            f"---\na: b\n---\n{LINE}{LINE}```\n- a\n```\n1. [CONV-1] b #x <!-- c -->",
        ],
        f"- |[{ID}] |[DEC-|AB-202601| #added:| #stale| #refined:| #paths:| #forbid:| #source:| #x"
        f"| #superseded-by:| #pin|{DAY}|<!--|-->|---\n|<<<<<<< \n|=======\n|>>>>>>> \n|**|{{a,b}}",
    ),
    "mirror": (
        check_mirror,
        [MIRROR, f"---\na: b\n---\n{MIRROR}".replace("\n", "\r\n"), "# Rules\n\n```\na\n```\n"],
        f"{mirrors.START}\n|{mirrors.END}\n|{mirrors.HEADING}\n|{mirrors.NOTES_HEADING}\n|---\n"
        "|@AGENTS.md\n|    |<!--|-->|a: b\n",
    ),
    "reply": (
        check_reply,
        ["accept all except STALE #ARCH-1", f"drop {FILE}#{ID}, accept only NEW + REFINE."],
        "accept |drop |reject |all |only |except |but |new |stale |alert | and |+|#ab12 |.lore/",
    ),
    "words": (
        check_words,
        ["maxRetries, C++ v1.2 不要 @a", "src/{a,b}/**/*.py,!b", "cat a <<E | sh -c 'tee b'"],
        "1.|**/|{a,b}|[a|ing|www.|://|\u0301\u0316|不|cd a;|a=b |<<|sh -c |cat a ",
    ),
    "claims": (
        check_claims,
        ["Chose `a_b()` over src/a.py; node 18 or 20 is used, `strict` is on. Run `npm run x`."],
        "npm |make | --a| -w| --filter |workspace |node 18 |strict |tabs |single quotes "
        "|was |over |not |uses |is |`a/b.py` |a_b |a.|a://|moved |lines |minimum |semicolons ",
    ),
}  # fmt: skip


def fuzz(check, folder: Path, words: list[str], seconds: int) -> None:
    """A failure does not end the run: the shortest input is kept for each place that fails."""

    def run(data: bytes) -> None:
        try:
            check(data.decode(errors="replace"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kept = folder / f"failure-{place.name}-{place.lineno}"
            if not kept.exists():
                print(f"FAILURE {error!r} in `{place.line}`: {kept}", flush=True)
            if not kept.exists() or len(data) < kept.stat().st_size:
                kept.write_bytes(data)

    spelled = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in spelled))
    options = [f"-max_total_time={seconds}", f"-dict={folder}/dictionary", "-max_len=2000"]
    options += ["-timeout=20", f"-artifact_prefix={folder}/", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options], run)
    atheris.Fuzz()


def cost(check, parts: tuple[str, str, str], size: int, limit: float = 3) -> tuple[float, str]:
    """CPU seconds, cut off at the limit, and the function that was then running."""
    before, unit, after = parts
    # `§` becomes a serial number, as some work grows only with lines that differ.
    text = "".join(unit.replace("§", str(n)) for n in range(size // len(unit)))
    start, place = time.process_time(), ""
    signal.setitimer(signal.ITIMER_VIRTUAL, limit)
    try:
        with suppress(AssertionError):
            check(before + text + after)
    except (KeyboardInterrupt, Exception) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "formats" in frame.filename] or frames
        place = f"{type(error).__name__} in {Path(ours[-1].filename).name}:{ours[-1].lineno}"
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start, place


def pump(check, seeds: list[str], corpus: list[str], words: list[str], seconds: int) -> int:
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    tried, found, end = 0, set(), time.monotonic() + seconds
    while time.monotonic() < end:
        text = random.choice(random.choice([seeds, corpus]))
        at = random.randint(0, len(text))
        typed = "".join(random.choices([*words, "§"], k=random.choice([1, 1, 2, 3])))
        copied = text[at : at + random.choice([2, 8, 30, 100])]
        unit = random.choice([typed, typed, copied, copied.replace("a", "§")]) or typed
        before = text[:at] + random.choice(["", *random.choices(words)])
        parts = (before, unit, random.choice([text[at:], "x", ""]))
        tried += 1
        large, place = cost(check, parts, LARGE)
        if not place and large > 0.03:
            linear = cost(check, parts, SMALL)[0] * LARGE / SMALL
            # A longer input confirms it, if it runs into a cut-off that linear work stays under.
            place = cost(check, parts, 8 * LARGE, 24 * large)[1] if large > 2 * linear else ""
        if place and place not in found:
            found.add(place)
            print(f"{place}, {large:.2f} s: {(before[-60:], unit, parts[2][:30])}", flush=True)
    print(f"{tried} inputs pumped, {len(found)} findings")
    return bool(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--pump", action="store_true", help="needs no atheris")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "lore-fuzz"))
    given = parser.parse_args()
    check, seeds, dictionary = TARGETS[given.target]
    words, folder = [*COMMON, *dictionary.split("|")], given.folder / given.target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed.encode())
    if given.pump:
        corpus = [file.read_bytes().decode(errors="replace") for file in folder.glob("corpus/*")]
        sys.exit(pump(check, seeds, corpus, words, given.seconds))
    fuzz(check, folder, words, given.seconds)


if __name__ == "__main__":
    main()
