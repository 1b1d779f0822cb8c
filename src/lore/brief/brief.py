"""`brief`: what to know before changing some code, within a budget.

When a task starts, `project.py` and `task.py` gather the lines. When a file
is opened or its lines change, `places.py` does.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lore.brief.render import BYTES_PER_TOKEN, BriefItem, Rest, lay_out
from lore.brief.request import DEFAULT_BUDGET, Gathered, Request
from lore.errors import LoreError
from lore.memory.filters import require_count
from lore.memory.session import Memory
from lore.memory.targets import Target, parse_target, where_to_ask
from lore.sources.bank.layout import GLOBAL
from lore.text.plain import Document, given_fields, shell_word

_NAMED_IN_HEADER = 3
# More than the citation and notes of a usual line.
_FRAME_BYTES = 60


class Brief(NamedTuple):
    """`text` is the brief as it is printed, and `items` the statements in it."""

    targets: tuple[str, ...]
    budget: int
    items: tuple[BriefItem, ...]
    omitted: int
    text: str
    warnings: tuple[str, ...]
    # Whether time ran out before the file's history was read.
    is_rough: bool = False
    # What the header calls the targets, and the command that the last line gives.
    place: str = ""
    command: str = ""


def brief(
    memory: Memory,
    typed: Sequence[str],
    diff: str | None = None,
    task: str | None = None,
    budget: int = DEFAULT_BUDGET,
    everything: bool = False,
) -> Brief:
    """`diff` adds the files that differ from where HEAD and that revision parted."""
    require_count("budget", budget)
    request = Request(task, budget, everything)
    targets = [t for each in dict.fromkeys(typed) for t in parse_target(memory, each).pieces()]
    targets += [link for target in targets for link in target.links()]
    words = ["lore brief", *map(shell_word, typed)]
    if diff is not None:
        from lore.git.diff import changed_since, fork_point

        base = memory.repo.head if diff == "HEAD" else fork_point(memory.repo, diff)
        request = request._replace(base=base)
        targets += [
            Target(p, "file", p, True, is_changed=True) for p in changed_since(memory.repo, diff)
        ]
        words += ["--diff", *[shell_word(diff)] * (diff != "HEAD")]
        if not targets:
            return _laid_out(
                memory, (), "this change: no file differs", Gathered([], ()), "", request
            )
    found = brief_for(memory, targets, request, " ".join(words))
    # To say that there is no memory would be false if another repository has it.
    for target in targets if not found.items else ():
        if not target.is_changed and (elsewhere := where_to_ask(memory.repo, target)):
            raise LoreError(elsewhere, field="target")
    return found


def brief_for(memory: Memory, targets: Sequence[Target], request: Request, command: str) -> Brief:
    """`command` asks for the same brief. With no targets, it is for the start of a task."""
    if "document" in memory.sources:
        for warning in memory.status.documents.unread.values():
            memory.warn(warning)
    if targets:
        from lore.brief.places import Places

        found = Places(memory, targets, request).gather()
    else:
        from lore.brief.project import project_wide

        found = project_wide(memory, request)
        if request.task:
            called_for = _called_for(memory, request, least_words=1)
            found = found._replace(items=[*called_for.items, *found.items])
    names = tuple(dict.fromkeys(target.typed for target in targets))
    unnamed = len(names) - _NAMED_IN_HEADER
    place = ", ".join(names[:_NAMED_IN_HEADER]) + f" and {unnamed} more" * (unnamed > 0)
    return _laid_out(memory, names, place or "this repository", found, command, request)


def brief_for_prompt(memory: Memory, request: Request) -> Brief:
    """Only what the task calls for. Most prompts are no task, so one shared word is too little."""
    return _laid_out(memory, (), "this task", _called_for(memory, request, 2), "", request)


def _called_for(memory: Memory, request: Request, least_words: int) -> Gathered:
    from lore.brief.places import Places
    from lore.brief.render import place_note
    from lore.brief.task import matching, named_files

    assert request.task
    items, is_rough = matching(memory, request.task, least_words, request.agent), False
    for path in named_files(memory, request.task):
        own = Places(memory, [Target(path, "file", path, True)], request).gather()
        is_rough = is_rough or own.is_rough
        stored = [*memory.statements_in([path]), *memory.statements_in([path], of_documents=True)]
        general = {s.ref for s in stored if not s.paths and s.scope in ("", GLOBAL)}
        for item in own.items:
            place = None if item.ref in general else place_note([path])
            items.append(item._replace(note=", ".join(filter(None, [item.note, place])) or None))
    return Gathered(items, (), is_rough=is_rough)


def _laid_out(
    memory: Memory,
    names: tuple[str, ...],
    place: str,
    found: Gathered,
    command: str,
    request: Request,
) -> Brief:
    shown: dict[str, BriefItem] = {}
    for item in found.items:
        shown.setdefault(item.key, item)
    left = sum(key not in shown for key in found.keys) + found.unread
    command += " --all"
    if request.everything and shown:
        usual = sum(len(item.text.encode()) for item in shown.values()) // len(shown) + _FRAME_BYTES
        command += f" --budget {(usual * (len(shown) + left) // BYTES_PER_TOKEN // 100 + 2) * 100}"
    rest = Rest(
        command.strip() if command[0] != " " else "lore query WORDS", left, found.has_uncounted
    )
    layout = lay_out(place, list(shown.values()), rest, request.budget)
    if shown and not layout.items:
        memory.warn(f"no statement fits a budget of {request.budget}")
    return Brief(
        names, request.budget, *layout, memory.warnings(), found.is_rough, place, rest.command
    )


def without(found: Brief, is_known: Callable[[BriefItem], bool]) -> Brief:
    """The same brief for a reader who knows some of its lines."""
    items = [item for item in found.items if not is_known(item)]
    if len(items) == len(found.items):
        return found
    rest = Rest(found.command, found.omitted * (not items or items[-1].section != "lines"))
    return found._replace(**lay_out(found.place, items, rest, found.budget)._asdict())


def brief_document(found: Brief) -> Document:
    return {
        "targets": found.targets,
        "budget": found.budget,
        "items": list(map(given_fields, found.items)),
        "omitted": found.omitted,
        "warnings": found.warnings,
    }
