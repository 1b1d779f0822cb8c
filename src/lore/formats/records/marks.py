"""A quick test that lets most commit messages skip the parser."""

from lore.formats.records.dialects import FOREIGN, LORE
from lore.formats.records.vocabulary import GUIDANCE, WITHDRAWALS

# Every record holds one of these words, in some letter case.
_WORDS = {key.lower() for key in (*GUIDANCE, *WITHDRAWALS, "Confidence")}.union(
    *(dialect.marks for dialect in (LORE, *FOREIGN))
)


def may_hold_memory(message: str) -> bool:
    if "evert" in message or "Reapply" in message:
        return True
    # A key that counts stands below the subject, or after a literal line break in it.
    may_have_keys = ":" in message.strip().partition("\n")[2] or "\\n" in message
    return may_have_keys and any(map(message.lower().__contains__, _WORDS))
