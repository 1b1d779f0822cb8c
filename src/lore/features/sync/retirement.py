"""Work out what `retire` would withdraw, without writing anything."""

from typing import NamedTuple

from lore.features.curate.entries import retiring
from lore.features.curate.retire import names_entry, plan_atom_retirement
from lore.features.sync.proposal import STALE, Item
from lore.formats.bank.candidate import tidy_text
from lore.formats.records.draft import tidy_line
from lore.formats.records.vocabulary import split_line_ref
from lore.git.branch import current_branch
from lore.memory.atoms import present
from lore.memory.session import Memory
from lore.text.credentials import refuse_credentials


class Retirement(NamedTuple):
    """`ref` is what `retire` is given. `file` is named from `.lore/`, and None for an atom."""

    branch: str
    ref: str
    reason: str
    id: str
    file: str | None
    text: str
    # An entry as it stands, tags included.
    before: str | None = None
    # For a whole atom: the lines that end with it, each with its citation.
    guidance: tuple[str, ...] = ()

    @property
    def item(self) -> Item:
        return Item(STALE, self.id, self.file, self.text, self.reason)


def draft_retirement(memory: Memory, ref: str, reason: str) -> Retirement:
    """Refuses what `retire` would refuse, so that the user is not asked in vain."""
    refuse_credentials(" ".join(reason.split()), "the reason")
    return (_of_entry if names_entry(memory.repo.root, ref) else _of_atom)(memory, ref, reason)


def _of_entry(memory: Memory, ref: str, reason: str) -> Retirement:
    reason = tidy_text(reason, "reason")
    memory.bank.require_writable()
    entry = memory.bank.find(ref)
    # The result is discarded. This only raises the errors that retiring would raise.
    retiring(entry, memory.today, reason)(entry)
    for line, promoted in memory.bank.promoted.items():
        if promoted == entry:
            memory.warn(f"its source, {line}, ends with it")
    branch = current_branch(memory.repo)
    return Retirement(
        branch, entry.citation, reason, entry.id, entry.file, entry.text, entry.written
    )


def _of_atom(memory: Memory, ref: str, reason: str) -> Retirement:
    reason = tidy_line(" ".join(reason.split()), "reason")
    _, warnings = plan_atom_retirement(memory, ref)
    ref = ref.strip().strip("[]").lower()
    name, number = split_line_ref(ref)
    standings = memory.lifecycle.settle(memory.lifecycle.resolve(name))
    (atom,) = present(memory, standings, show_withdrawn=False)
    lines = [line for line in atom.guidance if number in (None, split_line_ref(line.ref)[1])]
    for line in lines:
        if memory.has_bank and (entry := memory.bank.promoted.get(line.ref)):
            warnings.append(f"{entry.id}, which was promoted from {line.ref}, ends with it")
    for warning in warnings:
        memory.warn(warning)
    whole = Retirement(current_branch(memory.repo), ref, reason, atom.lore_id, None, atom.intent)
    if number is None:
        return whole._replace(guidance=tuple(f"[{g.ref}] {g.key}: {g.text}" for g in lines))
    (line,) = lines
    return whole._replace(id=line.ref, text=f"{line.key}: {line.text}")
