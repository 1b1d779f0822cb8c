"""Define what `sync` is asked, what it proposes, and the user's answer."""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from lore.check.result import Backtest, Stop
from lore.errors import LoreError
from lore.sources.bank.entry import CHECK_TAGS, Entry, Tag, split_citation
from lore.sources.bank.writer import Candidate, tidy_text
from lore.text.json_input import expect_keys, expect_text, expect_texts
from lore.text.plain import fold

NEW, STALE, REFINED, SKIPPED, ALERT, NOTICE = MARKERS = (
    "NEW",
    "STALE",
    "REFINED",
    "SKIPPED",
    "ALERT",
    "COMPRESS NOTICE",
)
WRITING_MARKERS = (NEW, STALE, REFINED, SKIPPED)
FORMS = "accept all, accept only NEW, accept NEW + REFINE, drop STALE #id, accept #id, reject all"
_VERBS = {"accept": True, "apply": True, "drop": False, "reject": False, "skip": False}
_MARKERS = {marker.lower(): marker for marker in (*WRITING_MARKERS, ALERT)} | {"refine": REFINED}
_JOINERS = ("+", "&", "and", ",", ";", ".")


class Proposed(NamedTuple):
    """An entry from the caller, with the lead that it answers, if any."""

    candidate: Candidate
    lead: str | None
    quote: str
    # None if the caller did not say.
    advisory: bool | None


class Request(NamedTuple):
    """The changes that the caller asks `sync` to propose."""

    entries: tuple[Proposed, ...] = ()
    # An entry's id, and the evidence against it.
    stale: tuple[tuple[str, str], ...] = ()
    verified: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    promote: tuple[str, ...] = ()
    rescue: bool = False


class Item(NamedTuple):
    """One proposed change. `file` is named from `.lore/`."""

    marker: str
    id: str | None
    file: str | None
    text: str
    evidence: str | None = None
    applied: bool = False
    # For REFINED: the text that it replaces.
    old_text: str | None = None
    # For STALE: the entry that takes its place.
    successor: str | None = None
    # For NEW, all its tags; for REFINED, its new paths and the checks and pin that it gains.
    tags: tuple[Tag, ...] = ()
    # For a NEW that opens a scope: the scope's folders.
    scope_paths: tuple[str, ...] = ()
    # True if a person must accept it, whatever the level of trust.
    is_held: bool = False
    is_from_caller: bool = False
    # The entry as it stood when this was proposed.
    before: str | None = None
    # For an item that brings a check: how many lines break it today, and the first few.
    violations: int | None = None
    examples: tuple[str, ...] = ()
    backtest: Backtest | None = None
    # The id and the ref of the lead that it answers.
    lead: str | None = None
    lead_ref: str = ""

    @property
    def citation(self) -> str:
        return f"{self.file}#{self.id}"

    @property
    def is_tags_only(self) -> bool:
        return self.marker == REFINED and self.text == self.old_text and not self.tags

    @property
    def is_open(self) -> bool:
        return not self.applied and self.marker != NOTICE

    def as_entry(self) -> Entry:
        return Entry(self.id or "", self.file or "", 0, self.text, self.tags)

    def is_trusted(self, trust: str) -> bool:
        if self.is_held or self.marker not in WRITING_MARKERS:
            return False
        return trust == "high" or (trust == "medium" and self.is_tags_only)

    @property
    def fingerprint(self) -> str:
        """Return a hash that is the same on another day, when a new entry's id would differ."""
        subject = self.file if self.marker in (NEW, ALERT) else self.citation
        # Line numbers and commits are removed, since they change while the evidence does not.
        evidence = re.sub(
            r":[0-9]+| in (?:commit \w+|an uncommitted change)", "", f"{self.evidence}"
        )
        # A rule that was rejected for its check may come back with a better one, or other paths.
        entry = self.as_entry()
        checks = [*(tag[:2] for tag in entry.checks), *entry.paths] if entry.checks else []
        identity = (self.marker, subject, self.text, evidence, *checks)
        return sha256(repr(identity).encode()).hexdigest()[:16]


def item_from_state(fields: dict[str, Any]) -> Item:
    item = Item(**{name: value for name, value in fields.items() if name in Item._fields})
    item = item._replace(examples=tuple(item.examples))
    if item.backtest:
        commits, stopped, cause = item.backtest
        item = item._replace(backtest=Backtest(commits, tuple(map(Stop._make, stopped)), cause))
    return item._replace(tags=tuple(map(Tag._make, item.tags)), scope_paths=tuple(item.scope_paths))


def request_from_json(document: Any) -> Request:
    given = expect_keys(document, "the input", ("entries", "stale", "verified", "skipped"))
    entries = [_proposed(each, name) for name, each in _listed(given, "entries")]
    stale = []
    for name, each in _listed(given, "stale"):
        fields = expect_keys(each, name, ("id", "evidence"))
        evidence = tidy_text(_required(fields, "evidence", name), "evidence")
        stale.append((_required(fields, "id", name), evidence))
    verified = expect_texts(given.get("verified", []), "verified")
    skipped = expect_texts(given.get("skipped", []), "skipped")
    return Request(tuple(entries), tuple(stale), tuple(verified), tuple(skipped))


def accepts_nothing_there(reply: str, items: Sequence[Item]) -> bool:
    """Say whether the reply accepts no item, as `accept only STALE` does if all are NEW."""
    means_to_accept = any(verb in fold(reply) for verb, accepts in _VERBS.items() if accepts)
    return bool(items) and means_to_accept and not accepted_by(reply, items)


def accepted_by(reply: str, items: Sequence[Item]) -> set[int]:
    """Return the accepted items' positions. A reply that starts with `drop` accepts the rest."""
    clauses = _clauses(reply)
    accepted = set() if clauses[0][0] else set(range(len(items)))
    for accepts, words in clauses:
        named = _named(words, items, reply)
        accepted = accepted | named if accepts else accepted - named
    return accepted


def _listed(given: dict[str, Any], key: str) -> list[tuple[str, Any]]:
    values = given.get(key, [])
    if not isinstance(values, list | tuple):
        raise LoreError(f"{key} must be a list", field=key)
    return [(f"{key}[{number}]", value) for number, value in enumerate(values)]


def _proposed(value: Any, name: str) -> Proposed:
    if isinstance(value, dict):
        # A check may be spelled as its flag is, or as its MCP argument is.
        spellings = {tag.replace("-", "_"): tag for tag in CHECK_TAGS}
        for key, tag in spellings.items():
            if key != tag and key in value and tag in value:
                raise LoreError(f"{name} has both {key} and {tag}", field=f"{name}.{key}")
        value = {spellings.get(key, key): each for key, each in value.items()}
    known = ("text", "layer", "scope", "paths", "replaces", "refines", "advisory", *CHECK_TAGS)
    fields = expect_keys(value, name, (*known, "lead", "quote"))
    checks = tuple(
        (tag, check)
        for tag in CHECK_TAGS
        for check in expect_texts(fields.get(tag, []), f"{name}.{tag}")
    )
    if not isinstance(advisory := fields.get("advisory"), bool | None):
        raise LoreError(f"{name}.advisory must be true or false", field=f"{name}.advisory")
    checks += (("advisory", ""),) if advisory and checks else ()
    layer, scope, replaces, refines = (
        expect_text(fields.get(key), f"{name}.{key}")
        for key in ("layer", "scope", "replaces", "refines")
    )
    paths = tuple(expect_texts(fields.get("paths", []), f"{name}.paths"))
    text = _required(fields, "text", name)
    lead, quote = None, ""
    if "lead" in fields or "quote" in fields:
        lead, quote = _required(fields, "lead", name), _required(fields, "quote", name)
    candidate = Candidate(text, layer, scope, paths, replaces, refines, checks)
    return Proposed(candidate, lead, quote, advisory)


def _required(fields: dict[str, Any], key: str, name: str) -> str:
    value = expect_text(fields.get(key), f"{name}.{key}")
    if value is None:
        raise LoreError(f"{name} lacks its {key!r}", field=f"{name}.{key}")
    return value


def _clauses(reply: str) -> list[tuple[bool, list[str]]]:
    clauses: list[tuple[bool, list[str]]] = []
    words = re.findall(r"[+&,;]|[^\s+&,;]+", fold(reply))
    for word in filter(None, (word.strip("\"'`“”‘’[]!.。") for word in words)):
        if word in _VERBS:
            clauses.append((_VERBS[word], []))
        elif not clauses:
            raise _unclear(reply, "it does not start with accept, drop or reject")
        elif word in ("except", "but"):
            clauses.append((not clauses[-1][0], []))
        else:
            clauses[-1][1].append(word)
    if not clauses:
        raise _unclear(reply, "it is empty")
    return clauses


def _named(words: list[str], items: Sequence[Item], reply: str) -> set[int]:
    """Return the positions that the words name. A marker without ids names all its items."""
    words = [word for word in words if word != "only"]
    if all(word in _JOINERS for word in words):
        raise _unclear(reply, "it names no item")
    named: set[int] = set()
    marker = None
    for word, following in zip(words, [*words[1:], ","], strict=True):
        stands_alone = following in _JOINERS or following in _MARKERS
        if word in _JOINERS:
            marker = None
        elif word == "all":
            # `all NEW` means the same as `NEW`, and `all #id` means nothing.
            if not stands_alone:
                raise _unclear(reply, f"{following!r} cannot follow `all`")
            named.update(() if following in _MARKERS else range(len(items)))
        elif word in _MARKERS:
            marker = _MARKERS[word]
            named.update(
                n for n, item in enumerate(items) if stands_alone and item.marker == marker
            )
        else:
            named.update(_with_id(word, marker, items, reply))
    return named


def _with_id(word: str, marker: str | None, items: Sequence[Item], reply: str) -> list[int]:
    file, name = split_citation(word)
    found = [
        number
        for number, item in enumerate(items)
        if item.id
        and marker in (None, item.marker)
        and f"-{item.id.lower()}".endswith(f"-{name}")
        and (item.file or "").lower().endswith(file)
    ]
    if not found:
        raise _unclear(reply, f"no open {marker + ' ' if marker else ''}item is called {word}")
    if len({items[number].citation for number in found}) > 1:
        raise _unclear(reply, f"{word} fits several items, so give the whole id")
    return found


def _unclear(reply: str, cause: str) -> LoreError:
    message = f"nothing was written, as the reply {reply[:80]!r} is unclear: {cause}"
    return LoreError(message, hint=f"say one of: {FORMS}", field="reply")
