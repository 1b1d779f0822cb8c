"""A quick test that spares most commit messages the parser."""

# Every record or revert holds one of these, in some letter case.
_WORDS = (
    *("lore-id", "constraint", "rejected", "directive", "confidence", "scope-risk", "not-tested"),
    *("reversibility", "supersedes", "retires", "record-id", "ruled-out"),
)


def may_hold_memory(message: str) -> bool:
    if "evert" in message or "Reapply" in message:
        return True
    # A key that counts stands below the subject, or after a literal line break in it.
    may_have_keys = ":" in message.strip().partition("\n")[2] or "\\n" in message
    return may_have_keys and any(map(message.lower().__contains__, _WORDS))
