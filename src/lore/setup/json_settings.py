"""Put lore's server and hooks into an agent's JSON settings, and take them out again."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lore.platforms import Hooks, Part, ServerList
from lore.setup.json_edit import SPACE, JsonText, Keys
from lore.setup.plugins import SERVER_NAME, dialect_of, is_lores_server, lores_server
from lore.text.plain import newline_of

# Marks note how a file was before lore's edit, so that removal can restore it to the byte.
# `/` and `/KEY...` give the white space of a blank container, and BLANK_FILE that of a blank file.
Marks = Mapping[str, str]
BLANK_FILE = "blank file"
_OWN_VERSION, _NO_VERSION = "had a version", "had no version"

HOOK_COMMAND = "lore hook"
_LORES_COMMAND = re.compile(rf"{HOOK_COMMAND}(?: +(?!-C)[\w=-]+)*")
_RUNS_HOOK = re.compile(r"""(?<![\w.-])lore(?:\.exe)?["']? +(?:-C +\S+ +)?hook(?![\w-])""")


def with_part(text: str, part: Part) -> str:
    settings = _opened(text, part)
    if not settings.root:
        newline = newline_of(text)
        is_line_open = text.rpartition("\n")[2].strip(SPACE + "\ufeff")
        settings = _opened(text + newline * bool(is_line_open) + "{}" + newline, part)
    if isinstance(part, ServerList):
        _put_server(settings, part)
    else:
        _put_hooks(settings, part)
    return settings.text


def without_part(text: str, part: Part, marks: Marks) -> str | None:
    """Return the text without lore's part, or None if the file held nothing else."""
    settings = _opened(text, part)
    if isinstance(part, Hooks):
        _remove_hooks(settings, part, marks)
    elif is_lores_server(settings.shaped((part.key,), dict).get(SERVER_NAME)):
        settings.remove((part.key, SERVER_NAME))
        _prune(settings, (part.key,), marks)
    if settings.text == text or not settings.root or settings.blank_inside(()) is None:
        return settings.text
    before, after = text[: settings.root.start], settings.text[settings.root.end :]
    if BLANK_FILE in marks and not after.strip(SPACE):
        return before.rstrip(SPACE) + marks[BLANK_FILE]
    if "/" not in marks and not (before + after).strip(SPACE):
        return None
    settings.set_inside((), marks.get("/", ""))
    return settings.text


def marks_of(text: str, parts: Sequence[Part]) -> dict[str, str]:
    """Note the blank containers of settings that hold nothing of lore's yet."""
    settings = _opened(text, parts[0])
    if not settings.root:
        return {BLANK_FILE: text[len(text.rstrip(SPACE)) :]}
    marks = {}
    containers: list[Keys] = [()]
    for part in parts:
        if isinstance(part, ServerList):
            containers.append((part.key,))
            continue
        containers += [("hooks",), *(("hooks", event) for event in part.kinds)]
        if part.is_flat:
            marks[_OWN_VERSION if settings.has(("version",)) else _NO_VERSION] = ""
    blanks = {_pointer(keys): settings.blank_inside(keys) for keys in containers}
    return marks | {pointer: inside for pointer, inside in blanks.items() if inside is not None}


def server_entry(text: str, part: ServerList) -> Any:
    return _opened(text, part).get((part.key, SERVER_NAME))


def runs_hook(text: str) -> bool:
    """Whether the text calls `lore hook` in any spelling, even if it is not valid JSON."""
    return any(
        _RUNS_HOOK.search(line.replace('\\"', '"'))
        for line in text.splitlines()
        if not line.lstrip().startswith("//")
    )


def _opened(text: str, part: Part) -> JsonText:
    settings = JsonText(part.file, text, dialect_of(part.file))
    settings.shaped((), dict)
    return settings


def _put_server(settings: JsonText, part: ServerList) -> None:
    keys = (part.key, SERVER_NAME)
    if SERVER_NAME not in settings.shaped(keys[:1], dict):
        settings.put(keys, lores_server(part))
    elif is_lores_server(settings.get(keys)):
        for name, value in lores_server(part).items():
            settings.put((*keys, name), value)


def _put_hooks(settings: JsonText, platform: Hooks) -> None:
    if platform.is_flat and not settings.has(("version",)):
        settings.put(("version",), 1)
    for event, matcher in platform.events:
        _put_hook(settings, platform, event, matcher)
    for event in _events(settings):
        if event not in platform.kinds:
            _remove_event(settings, platform, event, {})


def _put_hook(settings: JsonText, platform: Hooks, event: str, matcher: str | None) -> None:
    settings.shaped(("hooks",), dict)
    for index in range(len(settings.shaped(("hooks", event), list))):
        settings.shaped(("hooks", event, index), dict)
        if not platform.is_flat:
            settings.shaped(("hooks", event, index, "hooks"), list)
    handler = {"command": HOOK_COMMAND, **platform.fields}
    lores = _lores_handlers(settings, platform, event)
    # The entry that holds the matcher may run the user's commands too.
    updatable = [
        keys
        for keys in lores[:1]
        if platform.is_flat
        or len(settings.get(keys[:-1])) == 1
        or settings.get((*keys[:3], "matcher")) == matcher
    ]
    for keys in reversed(lores[len(updatable) :]):
        _remove_handler(settings, keys)
    if updatable:
        for name, value in handler.items():
            settings.put((*updatable[0], name), value)
        matcher_keys = (*updatable[0][:3], "matcher")
        if matcher is not None:
            settings.put(matcher_keys, matcher)
        elif settings.get(matcher_keys):
            settings.remove(matcher_keys)
    elif not any(_is_users_call(settings.get(k)) for k in _handlers(settings, platform, event)):
        entry: dict[str, Any] = {} if matcher is None else {"matcher": matcher}
        entry |= handler if platform.is_flat else {"hooks": [handler]}
        if settings.has(("hooks", event)):
            settings.add(("hooks", event), entry)
        else:
            settings.put(("hooks", event), [entry])


def _remove_hooks(settings: JsonText, platform: Hooks, marks: Marks) -> None:
    before = settings.text
    for event in reversed(_events(settings)):
        _remove_event(settings, platform, event, marks)
    if settings.text == before:
        return
    _prune(settings, ("hooks",), marks)
    if platform.is_flat and settings.get(("version",)) == 1 and _OWN_VERSION not in marks:
        is_alone = len(settings.get(())) == 1
        if is_alone or _NO_VERSION in marks:
            settings.remove(("version",))


def _remove_event(settings: JsonText, platform: Hooks, event: str, marks: Marks) -> None:
    if lores := _lores_handlers(settings, platform, event):
        for keys in reversed(lores):
            _remove_handler(settings, keys)
        _prune(settings, ("hooks", event), marks)


def _remove_handler(settings: JsonText, keys: Keys) -> None:
    settings.remove(keys[:3] if len(settings.get(keys[:-1])) == 1 else keys)


def _prune(settings: JsonText, keys: Keys, marks: Marks) -> None:
    if settings.blank_inside(keys) is None:
        return
    if _pointer(keys) in marks:
        settings.set_inside(keys, marks[_pointer(keys)])
    else:
        settings.remove(keys)


def _pointer(keys: Keys) -> str:
    return "/" + "/".join(map(str, keys))


def _events(settings: JsonText) -> list[str]:
    return list(settings.shaped(("hooks",), dict))


def _handlers(settings: JsonText, platform: Hooks, event: str) -> list[Keys]:
    def items(keys: Keys) -> list[Keys]:
        found = settings.get(keys)
        return [(*keys, index) for index in range(len(found))] if isinstance(found, list) else []

    entries = items(("hooks", event))
    return entries if platform.is_flat else [k for keys in entries for k in items((*keys, "hooks"))]


def _lores_handlers(settings: JsonText, platform: Hooks, event: str) -> list[Keys]:
    return [
        keys
        for keys in _handlers(settings, platform, event)
        if _LORES_COMMAND.fullmatch(str(settings.get((*keys, "command"))))
    ]


def _is_users_call(handler: Any) -> bool:
    """Whether the user already calls the hook in their own way, such as `uv run lore hook`."""
    values = handler.values() if isinstance(handler, dict) else ()
    return any(isinstance(value, str) and _RUNS_HOOK.search(value) for value in values)
