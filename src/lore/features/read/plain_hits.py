"""The ordinary commits that answer a question."""

from collections.abc import Collection, Mapping
from math import log

from lore.features.read.hits import Hit
from lore.git.history import stream_commits
from lore.git.missing import FILE_LISTS, note_loss
from lore.git.process import MissingObjectError
from lore.index import commits
from lore.index.plain_words import Holders, PlainWords
from lore.memory.session import Memory
from lore.text.terms import Keyword, terms

_MOST_KEYWORDS = 12
# A long history has every word somewhere, so one message must have most of the question.
_LEAST_COVERAGE = 0.6
# The words that are quoted must show by themselves why the commit is listed.
_LEAST_TOLD = 0.45
_LEAST_SHARE_OF_BEST = 0.7
_SUBJECT_BONUS = 0.3
_SPARE_CANDIDATES, _MOST_CANDIDATES = 14, 400


def plain_hits(
    memory: Memory, asked: Collection[Keyword], count: int
) -> tuple[list[Hit], set[Keyword]]:
    """Up to `count` hits, the best first, and the question's words that some message has."""
    index = PlainWords(memory.db, memory.repo)
    holders = {word: index.holders(word) for word in list(asked)[:_MOST_KEYWORDS]}
    rarities = {
        word: log(1 + index.total / len(held.anywhere))
        for word, held in holders.items()
        if held.anywhere
    }
    # A word that no message has counts against each as much as the rarest one that some have.
    whole = sum(rarities.values()) + max(rarities.values(), default=0) * (
        len(holders) - len(rarities)
    )
    shares = {word: rarity / whole for word, rarity in rarities.items()}
    most = min(count + _SPARE_CANDIDATES, _MOST_CANDIDATES)
    hashes = _candidates(index, holders, shares, most)
    return _told(memory, hashes, shares)[:count] if hashes else [], set(rarities)


def _candidates(
    index: PlainWords,
    holders: Mapping[Keyword, Holders],
    shares: Mapping[Keyword, float],
    most: int,
) -> list[str]:
    """Messages are scored in groups that have the same words, as a word may be in thousands."""
    everything = set().union(*(held.anywhere for held in holders.values()))
    # Each group has the share of the question that it lacks, its score and its messages.
    groups = [(1 - sum(shares.values()), 0.0, everything)]
    for word in sorted(shares, key=lambda word: -shares[word]):
        share, (in_subject, anywhere) = shares[word], holders[word]
        groups = [
            group
            for lacking, score, ids in groups
            for group in (
                (lacking, score + share * (1 + _SUBJECT_BONUS), ids & in_subject),
                (lacking, score + share, (ids & anywhere) - in_subject),
                (lacking + share, score, ids - anywhere),
            )
            if group[2] and group[0] <= 1 - _LEAST_COVERAGE
        ]
    found: dict[str, None] = {}
    for _, _, ids in sorted(groups, key=lambda group: -group[1]):
        found |= dict.fromkeys(index.newest(ids, most - len(found)))
        if len(found) == most:
            break
    return list(found)


def _outside_bank(memory: Memory, hashes: list[str]) -> list[str]:
    """The message of a commit that changed the bank may state an entry that has ended since."""
    if not (memory.has_bank and hashes):
        return hashes
    try:
        batches = stream_commits(memory.repo, ["--no-walk", *hashes, "--", ".lore"])
        inside = {raw[0] for batch in batches for raw in batch}
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return []
    return [commit for commit in hashes if commit not in inside]


def _told(memory: Memory, hashes: list[str], shares: Mapping[Keyword, float]) -> list[Hit]:
    from lore.memory.sources import history
    from lore.memory.targets import atoms_of_commits

    def share_in(text: str) -> float:
        held = terms(text)
        return sum(
            share
            for word, share in shares.items()
            if word.term in held or (word.parts and held.issuperset(word.parts))
        )

    db, scored = memory.db, []
    # A record answers through its guidance, which has a status of its own.
    plain = [commit for commit in hashes if not atoms_of_commits(memory, [commit])]
    read = history.read_commits(memory, _outside_bank(memory, plain))
    for commit, message in zip(read, history.messages_of(memory, read), strict=True):
        kind = "change"
        if commits.revert_of(db, commit.hash):
            reverted = history.revert_message(memory, commit)
            if not (reverted and commits.lasting_reverts(db, commits.rows(db, [commit.hash]))):
                continue
            kind, message = "reverted", reverted
        if message.says_nothing or (share := share_in(message.told)) < _LEAST_TOLD:
            continue
        if not history.is_withdrawn(memory, commit.hash, ()):
            score = share + _SUBJECT_BONUS * share_in(message.subject)
            # A commit that gives a reason answers more than one that only names its change.
            score *= 1 if message.reason else 0.8
            scored.append((score, history.as_statement(commit, message, kind)))
    scored.sort(key=lambda pair: -pair[0])
    found: dict[str, Hit] = {}
    for score, told in scored:
        if score >= scored[0][0] * _LEAST_SHARE_OF_BEST:
            hit = Hit(*told[:4], f"commit {told.ref}", told.day, "active", told.layer, None)
            found.setdefault(told.text, hit._replace(commit=told.commit))
    return list(found.values())
