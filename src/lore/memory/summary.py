"""Find the statements that SUMMARY.md still lists after they have ended."""

from lore.formats.bank.layout import SUMMARY_FILE
from lore.memory.session import Memory
from lore.store.files import read_text


def withdrawn_in_summary(memory: Memory) -> list[str]:
    """Agents read the summary, so it must not keep a rule that has ended."""
    bank, summary = memory.unchecked_bank, read_text(memory.repo.root, SUMMARY_FILE)
    ended = (entry for entry in (bank.entries if summary else ()) if not bank.is_active(entry))
    return [entry.id for entry in ended if f"{entry.citation}]" in (summary or "")]
