"""Say what to know before changing some code, within a budget."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from lore.brief.candidate import Candidate, Evidence
from lore.brief.gather import Gathered, gather, gather_past_fixes
from lore.brief.judge import judge
from lore.brief.rank import rank
from lore.brief.render import BriefItem, Draft, budget_for, first_few, item_of, place_note, render
from lore.brief.subject import DEFAULT_BUDGET, Request, Subject
from lore.errors import LoreError, require_count
from lore.git.diff import changed_since, fork_point
from lore.memory.session import Memory
from lore.memory.targets import Target, parse_target, where_to_ask
from lore.sources.bank.layout import GLOBAL
from lore.text.plain import Document, as_document, shell_word

_NAMED_IN_HEADER = 3
# With a line of these kinds, a file needs no past fixes to have a brief.
_OWN_EVIDENCE = (Evidence.PINNED, Evidence.AIMED_HERE, Evidence.COMMITTED_WITH_THE_FILE)


class Brief(NamedTuple):
    """`text` is the brief as it is printed, and `items` the statements in it."""

    targets: tuple[str, ...]
    budget: int
    items: tuple[BriefItem, ...]
    omitted: int
    text: str
    warnings: tuple[str, ...]


def brief(
    memory: Memory,
    typed: Sequence[str],
    diff: str | None = None,
    task: str | None = None,
    budget: int = DEFAULT_BUDGET,
    shows_all: bool = False,
) -> Brief:
    """Brief the typed targets. `diff` adds the files changed since HEAD left that revision."""
    require_count("budget", budget)
    subject = subject_of(memory, typed, diff, Request(task or "", budget, shows_all))
    if diff is not None and not subject.targets:
        draft = Draft("this change: no file differs", [], "")
    else:
        draft = choose(subject, command_for(typed, diff))
    page = render(draft, budget)
    if draft.items and not page.items:
        memory.warn(f"no statement fits a budget of {budget}")
    if not draft.items:
        _refuse_other_repositories(subject)
    names = tuple(dict.fromkeys(target.typed for target in subject.targets))
    return Brief(names, budget, page.items, page.omitted, page.text, memory.warnings())


def choose(subject: Subject, command: str) -> Draft:
    """Gather, judge and rank the lines of a brief. `command` asks for the same brief."""
    gathered = gather(subject)
    judged = judge(gathered.candidates, subject)
    if not any(each.evidence in _OWN_EVIDENCE and not each.hidden_because for each in judged):
        judged += gather_past_fixes(subject)
    if subject.request.task and not subject.targets:
        judged += _called_for(subject, least_words=1)
    return _drafted(rank(judged, subject), gathered, subject, command)


def choose_for_prompt(subject: Subject) -> Draft:
    """Choose only what a prompt calls for. Most prompts are no task, so one word is too little."""
    ranked = rank(_called_for(subject, least_words=2), subject)
    items = [item_of(subject.memory, each) for each in ranked if not each.hidden_because]
    return Draft("this task", items, "lore query WORDS")


def subject_of(memory: Memory, typed: Sequence[str], diff: str | None, request: Request) -> Subject:
    """Work out what the typed targets and the revision of `--diff` stand for."""
    if diff and not typed and _is_only_a_path(memory, diff):
        # `--diff FILE` takes the file for its optional revision.
        path = parse_target(memory, diff)
        changed = [each for each in changed_since(memory.repo, "HEAD") if path.holds(each)]
        targets = [Target.of_file(each, is_changed=True) for each in changed]
        return Subject(memory, targets or [path], request._replace(base=memory.repo.head))
    targets = [t for each in dict.fromkeys(typed) for t in parse_target(memory, each).pieces()]
    targets += [link for target in targets for link in target.links()]
    if diff is not None:
        base = memory.repo.head if diff == "HEAD" else fork_point(memory.repo, diff)
        request = request._replace(base=base)
        changed = changed_since(memory.repo, diff)
        targets += [Target.of_file(each, is_changed=True) for each in changed]
    return Subject(memory, targets, request)


def command_for(typed: Sequence[str], diff: str | None) -> str:
    words = ["lore brief", *map(shell_word, typed)]
    if diff is not None:
        words += ["--diff"] if diff == "HEAD" else ["--diff", shell_word(diff)]
    return " ".join(words)


def brief_document(found: Brief) -> Document:
    document = as_document(found, omit_none=True)
    del document["text"]
    return document


def _drafted(ranked: list[Candidate], gathered: Gathered, subject: Subject, command: str) -> Draft:
    shows_all = subject.request.shows_all
    shown = [each for each in ranked if shows_all or not each.hidden_because]
    items = [item_of(subject.memory, each) for each in shown]
    total = len(ranked) + gathered.unread
    command += " --all"
    if shows_all and items:
        command += f" --budget {budget_for(items, total)}"
    names = list(dict.fromkeys(target.typed for target in subject.targets))
    place = first_few(names, _NAMED_IN_HEADER) or "this repository"
    return Draft(place, items, command, total - len(items), gathered.has_uncounted)


def _is_only_a_path(memory: Memory, word: str) -> bool:
    repo = memory.repo
    is_path = os.path.lexists(repo.on_disk(os.path.join(repo.prefix, word)))
    return is_path and not repo.find_commit(word)


def _refuse_other_repositories(subject: Subject) -> None:
    """Raise where another repository has the memory, since "nothing to note" would be false."""
    for target in subject.targets:
        if not target.is_changed and (elsewhere := where_to_ask(subject.memory.repo, target)):
            raise LoreError(elsewhere, field="target")


def _called_for(subject: Subject, least_words: int) -> list[Candidate]:
    """Return what matches the task, and the lines of the briefs of the files that it names."""
    from lore.brief.task import matching, named_files

    memory, request = subject.memory, subject.request
    found = matching(memory, request.task, least_words)
    for path in named_files(memory, request.task):
        file = Subject(memory, [Target.of_file(path)], request)
        for each in rank(judge(gather(file).candidates, file), file):
            statement = each.statement
            is_general = not (statement.commit or statement.paths) and statement.scope in (
                "",
                GLOBAL,
            )
            line = Candidate(statement, Evidence.OF_A_NAMED_FILE, note=each.note)
            if not each.hidden_because:
                found.append(line if is_general else line.noted(place_note([path])))
        subject.ran_out_of_time |= file.ran_out_of_time
    return found
