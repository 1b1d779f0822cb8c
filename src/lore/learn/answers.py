"""Verify an agent's answer to a lead, and tie its entry to the source."""

import re
from functools import cached_property

from lore.errors import LoreError
from lore.language.contradiction import outright_bans
from lore.language.words import code_names, identifiers
from lore.learn.lead import Lead, bare_words
from lore.learn.reviews import offered_reviews
from lore.learn.sections import Section, sections
from lore.memory.copies import source_of
from lore.memory.session import Memory
from lore.sources.bank.entry import CHECK_TAGS
from lore.sources.bank.writer import Candidate
from lore.statement import Statement
from lore.text.screen import screened


class KnownLeads:
    """The sections of today's documents, and the comments that `learn` offered."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def find(self, name: str) -> Lead:
        if section := self._sections.get(name):
            return section.lead
        if lead := self._reviews.get(name):
            return lead
        hint = "its text may have changed, so run `lore learn` again"
        raise LoreError(f"there is no lead {name[:40]!r}", hint=hint, field="lead")

    def citing(self, given: Candidate, lead: Lead, quote: str, advisory: bool | None) -> Candidate:
        """Add the tags that cite the lead, and `advisory` unless the check may fail a gate."""
        words = bare_words(quote)
        if not re.search(r"\w", words) or words not in bare_words(screened(lead.text)):
            cause = f"the quote {quote[:80]!r} is not in the lead {lead.id}"
            raise LoreError(cause, hint="copy its words exactly", field="quote")
        checks = [tag for tag in given.tags if tag[0] in CHECK_TAGS]
        tags, is_banned = [("lead", screened(lead.ref))], False
        if section := self._sections.get(lead.id):
            original = section.statement_with(quote)
            tags = [("source", source_of(original)), ("lead", lead.id)]
            is_banned = all(_is_banned(original, *check) for check in checks)
            if not (given.paths or given.scope or given.replaces or given.refines):
                given = given._replace(paths=original.paths)
        if checks and advisory is None and not is_banned:
            tags.append(("advisory", ""))
        return given._replace(tags=(*given.tags, *tags))

    @cached_property
    def _sections(self) -> dict[str, Section]:
        # Of equal sections, `learn` shows the first.
        return {each.lead.id: each for each in reversed(list(sections(self._memory)))}

    @cached_property
    def _reviews(self) -> dict[str, Lead]:
        return {lead.id: lead for lead in offered_reviews(self._memory.repo)}


def _is_banned(statement: Statement, kind: str, check: str) -> bool:
    """Say whether a check names code that the statement firmly bans, and names nothing else."""
    if kind == "forbid-rule" or not statement.is_firm:
        return False
    # A pattern's variables and a regex's escapes name no code.
    checked = identifiers(re.sub(r"\$+[A-Z_0-9]*|\\[a-zA-Z]", " ", check))
    for ban in outright_bans(statement.text):
        named = [*code_names(ban), *ban.split("`")[1::2], *re.findall(r"\b\w+(?:::\w+)+", ban)]
        callees = (identifiers(name.partition("(")[0]) for name in named)
        if checked <= identifiers(" ".join(named)) and any(e and e <= checked for e in callees):
            return True
    return False
