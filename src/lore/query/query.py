"""Find the statements, and then the ordinary commits, that best answer a question."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from math import log
from typing import NamedTuple

from lore.errors import LoreError, UnknownScopeError, require_count
from lore.index import record_rows, search
from lore.index.search import Holders
from lore.language.words import MOST_KEYWORDS, keywords
from lore.memory.session import Memory
from lore.query.commits import answering_commits
from lore.query.hits import Hit, HitReader, hit_of
from lore.sources.bank.layout import GLOBAL, bare_scope, parse_layer
from lore.text.plain import fold, one_line
from lore.text.style import Style

DEFAULT_LIMIT = 10
# What scores under this share of the best hit only happens to share a word with the question.
_LEAST_SHARE = 0.35
# In tenths: what a keyword counts for in a record's intent, and in its body and file names.
_INTENT_WEIGHT, _BACKGROUND_WEIGHT = 5, 3
# A statement of this many terms has weight 1, and length changes the weight this strongly.
_USUAL_SIZE, _SIZE_EFFECT = 16, 0.25
# A match must reach this share of what the question's rarest words would score, those that no
# statement has included. One everyday word in a question about something else is no answer.
_LEAST_COVERAGE, _RAREST = 0.15, 4


class Answer(NamedTuple):
    """`unmatched` are the question's words that no statement has; `more` says the limit cut it."""

    question: str
    scope: str | None
    results: tuple[Hit, ...]
    more: bool
    unmatched: tuple[str, ...]
    warnings: tuple[str, ...]


def query(
    memory: Memory,
    question: str,
    scope: str | None = None,
    layer: str | None = None,
    all: bool = False,
    limit: int = DEFAULT_LIMIT,
) -> Answer:
    """Answer a question, which may begin with `SCOPE:`. `all` adds what is no longer in force."""
    require_count("limit", limit)
    layer = None if layer is None else parse_layer(layer)
    scope, question = _scope_and_question(memory, scope, question.strip())
    if not question:
        raise LoreError("the question is empty", hint="try: lore query 'why SQLite?'")
    index = search.Words(memory.db)
    holders = {word: index.holders(word) for word in keywords(question)}
    reader = HitReader(memory, scope, layer, with_inactive=all)
    batches = index.best_matches(by_score(holders.values(), index.sizes), min(limit + 1, 100))
    hits = _leading(reader, batches, limit + 1)
    unknown = [word for word, held in holders.items() if not held.total]
    # An ordinary commit counts as a decision, and belongs to no scope.
    if holders and len(hits) < limit and scope is None and layer in (None, "DEC"):
        plain, known = answering_commits(memory, holders, limit + 1 - len(hits))
        hits += [hit_of(memory, each)._replace(citation=f"commit {each.ref}") for each in plain]
        unknown = [word for word in unknown if not (plain and word in known)]
    unmatched = tuple(word.typed for word in unknown)
    more = len(hits) > limit
    return Answer(question, scope, tuple(hits[:limit]), more, unmatched, memory.warnings())


def answer_text(answer: Answer, style: Style) -> str:
    if not answer.results:
        place = f" in {answer.scope}" if answer.scope else ""
        missed = one_line(f'No entry or guidance{place} matches "{answer.question}".')
        return f"{missed} Try other words.\n"
    blocks = [_hit_text(hit, style) for hit in answer.results]
    closing = []
    if answer.unmatched:
        closing.append(f"No statement mentions: {', '.join(answer.unmatched)}.")
    if answer.more:
        closing.append("More match; raise --limit to see them.")
    if closing:
        blocks.append(style.faint(one_line(" ".join(closing))) + "\n")
    return "\n".join(blocks)


def by_score(holders: Collection[Holders], sizes: bytes) -> dict[float, list[int]]:
    """Group the statements that match a question by their score.

    A keyword counts once, by its rarity. BM25 would hold a long commit body against each line.
    """
    total = len(sizes) - sizes.count(0)
    ranked = sorted(holders, key=lambda each: each.total)
    # Whole numbers, whose sum does not depend on their order.
    rarities = [1 + round(1000 * log(1 + total / max(each.total, 1))) for each in ranked]
    least = _LEAST_COVERAGE * sum(rarities[:_RAREST])
    present = [pair for pair in zip(ranked, rarities, strict=True) if pair[0].total]
    own, around = [0] * len(sizes), [0] * len(sizes)
    for each, rarity in present[:MOST_KEYWORDS]:
        _add(own, each.text, rarity)
        _add(around, each.intent, rarity * _INTENT_WEIGHT)
        _add(around, each.background, rarity * _BACKGROUND_WEIGHT)
    lengths = [1 + _SIZE_EFFECT * (size - _USUAL_SIZE) / _USUAL_SIZE for size in range(256)]
    found: dict[float, list[int]] = defaultdict(list)
    for id_ in {id_ for each, _ in present[:MOST_KEYWORDS] for ids in each[:2] for id_ in ids}:
        score = own[id_] / lengths[sizes[id_]] + around[id_] / 10
        if score >= least or own[id_] >= least:
            found[score].append(id_)
    return found


def _add(sums: list[int], ids: Iterable[int], amount: int) -> None:
    for id_ in ids:
        sums[id_] += amount


def _leading(reader: HitReader, batches: Iterable[list[search.Match]], count: int) -> list[Hit]:
    """Return the best hits. Only what is in force sets the bar, so nothing withdrawn hides any."""
    found: dict[object, Hit] = {}
    least = 0.0
    for batch in batches:
        for score, hit in reader.read(batch):
            if score < least or len(found) == count:
                return list(found.values())
            # Guidance that is repeated from commit to commit is one statement.
            wording = (hit.kind, fold(hit.text).rstrip(".。"), hit.status)
            is_entry = hit.source in ("bank", "shared")
            found.setdefault((hit.citation, hit.text) if is_entry else wording, hit)
            if hit.status == "active":
                least = least or score * _LEAST_SHARE
        if batch[-1].score < least:
            break
    return list(found.values())


def _scope_and_question(memory: Memory, scope: str | None, question: str) -> tuple[str | None, str]:
    chosen = None if scope is None else _require_scope(memory, scope)
    prefix, colon, rest = question.partition(":")
    # `std::vector` and `http://` are words, even beside a scope of that name.
    if colon and rest.strip() and not rest.startswith((":", "//")):
        named = _find_scope(memory, prefix)
        if named and chosen in (None, named):
            return named, rest.strip()
    return chosen, question


def _scope_names(memory: Memory) -> Iterator[str]:
    """Yield the bank's scopes, then those of conventional commits."""
    yield GLOBAL
    yield from memory.bank.scopes
    listed = record_rows.commit_scopes(memory.db)
    yield from sorted({name.strip() for names in listed for name in names.split(",")} - {""})


def _find_scope(memory: Memory, typed: str) -> str | None:
    wanted = fold(bare_scope(typed))
    return next(
        (name for name in _scope_names(memory) if fold(name) in (wanted, f"_{wanted}")), None
    )


def _require_scope(memory: Memory, typed: str) -> str:
    if found := _find_scope(memory, typed):
        return found
    names = list(dict.fromkeys(_scope_names(memory)))
    hint = f"there are {', '.join(names[:20])}" + (" and more" if names[20:] else "")
    raise UnknownScopeError(f"there is no scope {typed!r}", hint=hint, field="scope")


def _hit_text(hit: Hit, style: Style) -> str:
    state = f"superseded by {hit.superseded_by}" if hit.superseded_by else hit.status
    mark = "" if hit.status == "active" else style.alarm(one_line(f"[{state}]")) + " "
    details = [hit.date, hit.intent, hit.replaces and f"replaces {hit.replaces}"]
    return (
        f"{mark}{style.key(hit.kind.capitalize() + ':')} {one_line(hit.text)}\n"
        f"  {style.ref(one_line(f'[{hit.citation}]'))}"
        f" {style.faint(one_line('  '.join(filter(None, details))))}\n"
    ) + "".join(f"  {style.alarm(one_line(note))}\n" for note in hit.notes)
