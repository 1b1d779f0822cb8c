"""The entries in `.lore/`, as statements."""

import json
import zlib
from typing import TYPE_CHECKING

from lore.formats.bank.layout import BANK, KINDS
from lore.formats.config import Config
from lore.formats.statement import Reading, Statement
from lore.git.repo import Repo
from lore.store.bank_files import BankFiles, is_entry_file
from lore.store.settled import read_settled_bank

if TYPE_CHECKING:
    from lore.formats.bank.entry import Entry

REJECTED = "Rejected: "


class BankSource:
    def __init__(self, files: BankFiles) -> None:
        self._files = files

    def versions(self) -> dict[str, str]:
        """The content is hashed, because a file's size and time do not show every edit."""
        return {
            name: content if isinstance(content, str) else f"{len(content)}:{zlib.crc32(content)}"
            for name, content in self._files.items()
        }

    def read(self, unit: str) -> Reading:
        from lore.formats.bank.file import read_entry_bytes

        found = read_entry_bytes(unit, self._files[unit])
        notes = found.description, found.paths, found.problems
        return Reading(list(map(as_statement, found.entries)), notes)


def open_source(repo: Repo, config: Config, revision: str | None) -> BankSource:
    if revision is None:
        return BankSource(read_settled_bank(repo.root, repo.git_dir))
    from lore.scan.tree import Tree

    tree, top = Tree(repo, revision), f"{BANK}/"
    paths = [p for p in tree.files if p.startswith(top) and is_entry_file(p.removeprefix(top))]
    return BankSource({path.removeprefix(top): content for path, content in tree.contents(paths)})


def as_statement(entry: "Entry") -> Statement:
    from lore.formats.bank.tag_faults import is_meant_to_check
    from lore.formats.records.vocabulary import split_until

    until, text = split_until(entry.text)
    return Statement(
        entry.id,
        "bank",
        "rejected" if text.startswith(REJECTED) else KINDS[entry.layer],
        text.removeprefix(REJECTED),
        file=entry.file,
        line=entry.line,
        day=entry.last_confirmed or "",
        paths=entry.paths,
        scope=entry.scope,
        layer=entry.layer,
        until=until,
        is_pinned=entry.is_pinned,
        has_checks=is_meant_to_check(entry),
        ended=entry.ending,
        successor=entry.value("superseded-by"),
        promoted_from=entry.value("source"),
        note=entry.value("reason"),
        detail=json.dumps([entry.text, entry.tags]),
    )


def as_entries(statements: list[Statement]) -> "list[Entry]":
    """The entries as they are written, for the commands that check or edit them."""
    if not statements:
        return []
    from lore.formats.bank.entry import Entry, Tag

    written = json.loads("[" + ",".join(each.detail for each in statements) + "]")
    return [
        Entry(each.ref, each.file, each.line, text, tuple(map(Tag._make, tags)))
        for each, (text, tags) in zip(statements, written, strict=True)
    ]
