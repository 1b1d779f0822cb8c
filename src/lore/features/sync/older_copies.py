"""Give a `#source` tag to the entries that an earlier release copied from a document."""

from functools import partial

from lore.features.audit.untagged_copies import untagged_copies
from lore.formats.bank.entry import Entry
from lore.memory.bank_edit import BankEdit, edit_bank
from lore.memory.originals import source_of
from lore.memory.session import Memory, Session
from lore.memory.sources.bank import as_entries


def tag_older_copies(session: Session) -> list[str]:
    """Write the tags, and return a sentence for each.

    An entry with a check or a pin gets none: a person made it more than a copy, and a guess must
    not be what ends it.
    """

    def plan(memory: Memory, edit: BankEdit) -> list[str]:
        done = []
        for copy, original in untagged_copies(memory):
            if not (copy.has_checks or copy.is_pinned):
                edit.revise(as_entries([copy])[0], partial(_tagged, source_of(original)))
                done.append(f"tagged {copy.ref} as a copy of {original.ref}, with which it ends")
        return done

    return edit_bank(session, plan)


def _tagged(source: str, entry: Entry) -> Entry:
    return entry.with_tag("source", source)
