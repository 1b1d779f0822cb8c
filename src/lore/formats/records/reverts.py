"""Read what a commit message says it reverts."""

import re
from typing import NamedTuple

from lore.formats.records.lines import fenced_lines
from lore.formats.records.record import without_pull_number
from lore.formats.records.sections import Section

_NAMED = re.compile(
    r"^This reverts commit ([0-9a-f]{7,64})\b"
    r"(?:[^\n]{0,200}reversing\s+changes made to ([0-9a-f]{7,64}))?",
    re.MULTILINE,
)


class Revert(NamedTuple):
    """Each part is empty where the message does not give it."""

    commit: str
    subject: str
    # For a merge: the parent that was kept.
    mainline: str


def read_reverts(section: Section) -> list[Revert]:
    fenced = fenced_lines(section.lines)
    text = "\n".join(line for number, line in enumerate(section.lines) if number not in fenced)
    named = _NAMED.findall(text)
    subject = _quoted_subject(section.subject)
    if named:
        if not subject and section.subject.lower().startswith("revert: "):
            subject = without_pull_number(section.subject[len("revert: ") :]).strip('"')
        # The subject can stand in for only one of the hashes.
        return [
            Revert(commit, "" if position else subject, mainline)
            for position, (commit, mainline) in enumerate(named)
        ]
    partial = re.search(r"\bpart(?:ial(?:ly)?|ly|s? of)\b", text, re.IGNORECASE)
    return [Revert("", subject, "")] if subject and not partial else []


def _quoted_subject(subject: str) -> str:
    found = re.fullmatch(r'(Revert|Reapply) "(.+)"', without_pull_number(subject))
    if not found:
        return ""
    # Since 2.43 git titles the revert of `Revert "X"` as `Reapply "X"`.
    return found[2] if found[1] == "Revert" else f'Revert "{found[2]}"'
