"""The user's answer to a proposal."""

import re
from collections.abc import Sequence

from lore.errors import LoreError
from lore.features.sync.proposal import ALERT, NEW, REFINED, STALE, Item
from lore.formats.bank.entry import split_citation
from lore.text.plain import fold

FORMS = "accept all, accept only NEW, accept NEW + REFINE, drop STALE #id, accept #id, reject all"
_VERBS = {"accept": True, "apply": True, "drop": False, "reject": False, "skip": False}
_MARKERS = {"new": NEW, "stale": STALE, "refine": REFINED, "refined": REFINED, "alert": ALERT}
_JOINERS = ("+", "&", "and", ",", ";", ".")


def accepts_nothing_there(reply: str, items: Sequence[Item]) -> bool:
    """Whether the reply accepts no item, as `accept only STALE` does if all are NEW."""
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
