"""Find the statements that match a task strongly, and the files that it names."""

import os
import re
from collections import Counter
from math import log, sqrt

from lore.brief.candidate import Candidate, Evidence
from lore.brief.render import place_note
from lore.brief.signals import name_fit
from lore.errors import LoreError
from lore.index import record_rows, statements
from lore.index.search import Words
from lore.language.contradiction import overturned
from lore.language.model import ONE_OFF, lasts
from lore.language.subjects import is_source
from lore.language.words import keywords
from lore.memory.lifecycle import newest_first
from lore.memory.records import lines_in_force
from lore.memory.session import Memory
from lore.memory.targets import from_root
from lore.statement import Statement

_MOST_FILES, _MOST_MATCHES, _MOST_READ = 5, 4, 40
_LONGEST_TASK = 4_000
# The share of words that a task and a statement must have in common, each counted by its rarity.
_STRONG = 0.3
# Less will do if one of the words is in hardly any other statement.
_STRONG_IF_RARE = 0.18
# A long statement, or a long task, is not held to more words than this.
_MOST_WORDS = 16
_PATH = r"(?<![\w/.:-])(?:[\w.@\[\]-]*/)*[\w@\[\]-][\w.@\[\]-]*\.[A-Za-z]\w{0,9}\b"


def named_files(memory: Memory, task: str) -> list[str]:
    """Return the files that a task names by their path, or by an ending that only one has."""
    repo, found, unplaced = memory.repo, [], []
    for word in dict.fromkeys(re.findall(_PATH, task[:_LONGEST_TASK].replace("\\", "/"))):
        for name in dict.fromkeys([word, word.removeprefix("@")]):
            try:
                path = from_root(repo, name)
            except LoreError:
                continue
            if os.path.isfile(repo.on_disk(path)):
                found.append(path)
            else:
                unplaced.append(f"/{name.removeprefix('./')}")
    files = [f"/{path}" for path in repo.paths("ls-files", "-z")] if unplaced else []
    for ending in unplaced[: 4 * _MOST_FILES]:
        if len(same := [path for path in files if path.endswith(ending)]) == 1:
            found.append(same[0][1:])
    return list(dict.fromkeys(found))[:_MOST_FILES]


def matching(memory: Memory, task: str, least_words: int) -> list[Candidate]:
    """Return the lasting statements that share enough words with the task, each with its place."""
    index, wanted = Words(memory.db), keywords(task[:_LONGEST_TASK])
    total = len(index.sizes) - index.sizes.count(0)
    weight: Counter[int] = Counter()
    shared: Counter[int] = Counter()
    rare: set[int] = set()
    for holders in (index.holders(word).text for word in wanted):
        rarity = round(1000 * log(1 + total / max(len(holders), 1)) / log(2 + total))
        weight.update(dict.fromkeys(holders, rarity))
        shared.update(holders)
        rare.update(holders if len(holders) <= 2 + total // 500 else ())
    by_score: dict[float, list[int]] = {}
    for each, count in shared.items():
        sizes = min(len(wanted), _MOST_WORDS) * min(index.sizes[each], _MOST_WORDS)
        # Where there are few statements, no word is common, and the count alone must tell.
        score = max(weight[each] / 1000, count * (total < _MOST_WORDS)) / sqrt(sizes)
        bar = _STRONG_IF_RARE if each in rare and (count > 1 or len(wanted) < 4) else _STRONG
        is_named = each in rare and len(wanted) < 4 and score >= _STRONG_IF_RARE * 0.75
        if count >= least_words and (score >= bar or is_named or count == len(wanted)):
            by_score.setdefault(score, []).append(each)
    matches = next(index.best_matches(by_score, _MOST_READ), [])
    stored = statements.in_rows(memory.db, (match.row for match in matches if not match.identity))
    records = memory.lifecycle.settle(match.identity for match in matches if match.identity)
    lines = {
        (a.shown.id, s.number): s
        for a, own in lines_in_force(memory, newest_first({*records})).items()
        for s in own
    }
    outdated = overturned(reversed(lines.values()))
    found: dict[str, Candidate] = {}
    for match in matches:
        line = lines.get((match.row, match.number)) if match.identity else stored[match.row]
        if line and line not in outdated and len(found) < _MOST_MATCHES and _is_told(memory, line):
            candidate = Candidate(line, Evidence.MATCHES_THE_TASK)
            found.setdefault(line.text, candidate.noted(place_note(_paths_of(memory, line))))
    return list(found.values())


def _is_told(memory: Memory, statement: Statement) -> bool:
    is_one_off = bool(statement.commit) and lasts(statement.kind, statement.text) < ONE_OFF
    return memory.status.holds(statement) and not (is_one_off or statement.is_on_demand)


def _paths_of(memory: Memory, statement: Statement) -> list[str]:
    if not statement.commit:
        return list(memory.scopes.globs_of(statement.paths, statement.scope))

    (record,) = memory.lifecycle.settle([statement.record])
    if record.shown.has_claims:
        return record_rows.contents(memory.db, [record.shown.id])[record.shown.id].values(
            "Applies-to"
        )
    paths = memory.files.changed_by([record.shown.commit_id]).get(record.shown.commit_id, {})
    there = [path for path in sorted(paths) if os.path.lexists(memory.repo.on_disk(path))]
    sources = [*filter(is_source, there)] or there
    return sorted(sources, key=lambda path: -name_fit(statement.text, path))
