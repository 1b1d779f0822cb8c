"""Find the ordinary commits that answer a question, as statements."""

from collections.abc import Collection, Iterator, Mapping
from math import log

from lore.git.log import stream_commits
from lore.git.process import FILE_LISTS, MissingObjectError, note_loss
from lore.index import commits
from lore.index.search import Holders, Words
from lore.language.words import Keyword, terms
from lore.memory import history
from lore.memory.session import Memory
from lore.memory.targets import records_of_commits
from lore.sources.commits import PlainMessage
from lore.statement import Statement

_MOST_KEYWORDS = 12
# A long history has every word somewhere, so one message must have most of the question.
_LEAST_COVERAGE = 0.6
# The words that are quoted must show by themselves why the commit is listed.
_LEAST_TOLD = 0.45
_LEAST_SHARE_OF_BEST = 0.7
_SUBJECT_BONUS = 0.3
# A commit that gives a reason answers more than one that only names its change.
_WITHOUT_REASON = 0.8
# The share of its score that a commit loses if it is surely tidying, such as a version bump.
_FOR_TIDYING = 0.5
_SPARE_CANDIDATES, _MOST_CANDIDATES = 14, 400


def answering_commits(
    memory: Memory, asked: Collection[Keyword], count: int
) -> tuple[list[Statement], set[Keyword]]:
    """Return up to `count` commits, best first, and the question's words that some message has."""
    index = Words(memory.db, commits_of=memory.repo)
    holders = {word: index.holders(word) for word in list(asked)[:_MOST_KEYWORDS]}
    rarities = {
        word: log(1 + index.total / held.total) for word, held in holders.items() if held.total
    }
    # A word that no message has counts against each as much as the rarest one that some have.
    absent = len(holders) - len(rarities)
    whole = sum(rarities.values()) + absent * max(rarities.values(), default=0)
    shares = {word: rarity / whole for word, rarity in rarities.items()}
    most = min(count + _SPARE_CANDIDATES, _MOST_CANDIDATES)
    hashes = _candidates(index, holders, shares, most)
    return _ranked(memory, hashes, shares)[:count], set(rarities)


def _candidates(
    index: Words,
    holders: Mapping[Keyword, Holders],
    shares: Mapping[Keyword, float],
    most: int,
) -> list[str]:
    """Return the commits whose messages hold most of the question, going by the index alone.

    Messages are scored in groups that have the same words, as a word may be in thousands.
    """
    everything = set().union(*(held.anywhere() for held in holders.values()))
    # Each group has the share of the question that it lacks, its score and its messages.
    groups = [(1 - sum(shares.values()), 0.0, everything)]
    for word in sorted(shares, key=lambda word: -shares[word]):
        share = shares[word]
        in_subject, anywhere = set(holders[word].text), holders[word].anywhere()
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
    """Leave out the commits to the bank, whose messages may state an entry that has ended since."""
    if not (memory.has_entries and hashes):
        return hashes
    try:
        batches = stream_commits(memory.repo, ["--no-walk", *hashes, "--", ".lore"])
        inside = {raw[0] for batch in batches for raw in batch}
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return []
    return [commit for commit in hashes if commit not in inside]


def _ranked(memory: Memory, hashes: list[str], shares: Mapping[Keyword, float]) -> list[Statement]:
    """Read the commits, and return those whose own words answer the question, best first."""
    # A record answers through its guidance, which has a status of its own.
    plain = [commit for commit in hashes if not records_of_commits(memory, [commit])]
    scored = []
    for commit, message, kind in _read(memory, _outside_bank(memory, plain)):
        share = _share_in(message.told, shares)
        if message.says_nothing or share < _LEAST_TOLD:
            continue
        if history.is_withdrawn(memory, commit.hash, ()):
            continue
        score = share + _SUBJECT_BONUS * _share_in(message.subject, shares)
        score *= 1 - message.tidying * _FOR_TIDYING
        if not message.reason:
            score *= _WITHOUT_REASON
        scored.append((score, history.as_statement(commit, message, kind)))
    scored.sort(key=lambda pair: -pair[0])
    found: dict[str, Statement] = {}
    for score, statement in scored:
        if score >= scored[0][0] * _LEAST_SHARE_OF_BEST:
            found.setdefault(statement.text, statement)
    return list(found.values())


def _read(
    memory: Memory, hashes: list[str]
) -> Iterator[tuple[history.PlainCommit, PlainMessage, str]]:
    """Yield each commit with its message and kind. A revert counts only while it lasts."""
    db = memory.db
    read = history.read_commits(memory, hashes)
    for commit, message in zip(read, history.messages_of(memory, read), strict=True):
        if not commits.revert_of(db, commit.hash):
            yield commit, message, "change"
            continue
        reverted = history.revert_message(memory, commit)
        if reverted and commits.lasting_reverts(db, commits.rows(db, [commit.hash])):
            yield commit, reverted, "reverted"


def _share_in(text: str, shares: Mapping[Keyword, float]) -> float:
    """Return the share of the question that a text holds."""
    held = terms(text)
    return sum(
        share
        for word, share in shares.items()
        if word.term in held or (word.parts and held.issuperset(word.parts))
    )
