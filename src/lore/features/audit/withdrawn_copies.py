"""Find the entries that were copied from a document which has since withdrawn the statement."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lore.features.audit.copy_wording import is_written_in, written_words
from lore.features.audit.finding import STALE, Finding, place_of
from lore.features.audit.untagged_copies import untagged_copies
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import BANK, GLOBAL
from lore.formats.documents.document import Project
from lore.git.missing import OLD_TEXT, note_loss
from lore.git.process import MissingObjectError
from lore.git.repo import Repo
from lore.index import statements
from lore.memory.originals import fate_of
from lore.memory.session import Memory
from lore.scan.tree import Tree

_PLAIN_DIFF = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")


def copies_of_withdrawn_decisions(memory: Memory) -> Iterator[Finding]:
    causes = {place: copy.withdrawal for place, copy in memory.status.ended_copies.items()}
    for copy, original in untagged_copies(memory):
        if original.ended:
            cause = f"is a copy of {original.ref}, which is {fate_of(original)}"
            causes[copy.file, copy.line] = cause
    for entry in memory.bank.entries:
        if cause := causes.get((entry.file, entry.line), ""):
            yield Finding(STALE, entry, f"{place_of(entry)} {cause}; {_remedy(entry)}")


def copies_of_deleted_rules(
    memory: Memory, entries: Sequence[Entry], tree: Tree
) -> Iterator[Finding]:
    """Find the untagged rules that a document held when they were committed, and none holds now."""
    repo = memory.repo
    entries = [each for each in entries if each.layer == "CONV" and not each.value("source")]
    if not entries or not repo.head or repo.is_partial():
        return
    read = [f for f, noted in statements.notes(memory.db, "document").items() if noted[0] != "adr"]
    try:
        added = _commits_adding(repo)
        edited = _edited_rule_files(repo, next(iter(added.values()), repo.head), read)
    except MissingObjectError:
        note_loss(OLD_TEXT)
        return
    if not edited:
        return
    present = [file for file in {*read, *edited} if file in tree]
    now = _words_in(tree, present)
    # What a file that cannot be read says is unknown, and not withdrawn.
    edited = [file for file in edited if file in now or file not in tree]
    linked = {(copy.file, copy.line) for copy, _ in untagged_copies(memory)}
    entries = [each for each in entries if (each.file, each.line) not in linked]
    missing: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if not any(is_written_in(entry.text, words) for words in now.values()):
            missing[added.get(entry.id, repo.head)].append(entry)
    for commit, own in missing.items():
        then = _words_in(Tree(repo, commit), edited)
        for entry in own:
            holders = (file for file, words in then.items() if is_written_in(entry.text, words))
            if file := next(holders, None):
                cause = f"is a copy of a rule in {file}, which no longer states it"
                yield Finding(STALE, entry, f"{place_of(entry)} {cause}; {_remedy(entry)}")


def _remedy(entry: Entry) -> str:
    return f'run `lore retire {entry.id} --reason "Its document withdrew it"`'


def _commits_adding(repo: Repo) -> dict[str, str]:
    """For each entry's id, the first commit that has it. The oldest come first."""
    folders = f"{BANK}/{GLOBAL}", f"{BANK}/scopes"
    options = "--reverse", "--format=commit %H", "-p", "-U0", *_PLAIN_DIFF
    found: dict[str, str] = {}
    commit = repo.head
    for line in repo.lines("log", *options, repo.head, "--", *folders):
        if line.startswith("commit "):
            commit = line.split()[1]
        elif bullet := re.match(r"\+\W*\[([\w-]+)\]", line):
            found.setdefault(bullet[1], commit)
    return found


def _edited_rule_files(repo: Repo, since: str, read: list[str]) -> list[str]:
    """Those that were changed or deleted after that commit, even if they are younger than it."""
    from lore.formats.documents import rule_files

    options = "-z", "--name-only", "--diff-filter=MD", *_PLAIN_DIFF
    changed = {
        *repo.paths("log", "--format=", *options, f"{since}..{repo.head}", "--"),
        *repo.paths("diff", *options, repo.head, "--"),
    }
    named = rule_files.find(Project(sorted(changed), (), lambda _: "", {}))
    return sorted(changed.intersection([*read, *named]))


def _words_in(tree: Tree, files: Iterable[str]) -> dict[str, str]:
    return {
        file: written_words(content.decode(errors="replace"))
        for file, content in tree.contents(files)
        if isinstance(content, bytes)
    }
