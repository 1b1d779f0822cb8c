"""Name the command that has an answer when another has none. Each is tried before it is named."""

from lore.brief.brief import brief, command_for
from lore.errors import LoreError
from lore.git.process import ask
from lore.memory.records import Filters
from lore.memory.session import Memory
from lore.memory.targets import parse_target
from lore.query.listing import Criteria, search
from lore.query.query import query
from lore.text.plain import one_line, shell_word


def for_words(memory: Memory, words: str) -> str:
    if search(memory, Criteria(text=words), Filters(limit=1)).atoms:
        return _line(f"lore search {shell_word(words)}", "finds it in a record's message")
    if query(memory, words, limit=1).results:
        return _line(f"lore query {shell_word(words)}", "has an answer from outside the records")
    grep = ["log", "-i", "-F", f"--grep={words}"]
    if memory.repo.head and ask(memory.repo.root, [*grep, "-1", "--format=%H"]):
        return _line(f"git log -i -F --grep={shell_word(words)}", "finds it in a commit message")
    return ""


def for_target(memory: Memory, typed: str, only_rejections: bool) -> str:
    target = parse_target(memory, typed)
    for flag in ("", " --all"):
        try:
            items = brief(memory, [typed], shows_all=bool(flag)).items
        except LoreError:
            # The listing has already warned of a target in another repository.
            return ""
        if any(each.kind in ("rejected", "reverted") or not only_rejections for each in items):
            told = "what was rejected or reverted" if only_rejections else "what else lore knows"
            return _line(command_for([typed], None) + flag, f"tells {told}")
    last = ["log", "-1", "--format=%H", "--", target.path or "."]
    if only_rejections or not (target.exists and memory.repo.head and ask(memory.repo.root, last)):
        return ""
    command = "lore why" if target.kind in ("file", "line-range") else "git log --"
    return _line(f"{command} {shell_word(typed)}", "shows the commits behind it")


def _line(command: str, promise: str) -> str:
    return one_line(f"`{command}` {promise}.") + "\n"
