"""Put lore's server and hooks into an agent's JSON settings, and take them out again."""

import re
from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase
from typing import Any

from lore.platforms import (
    HOOK_COMMAND,
    SERVER_NAME,
    Hooks,
    Part,
    Permissions,
    ServerList,
    is_lores_server,
)
from lore.text.json_spans import SPACE, Dialect, JsonText, Keys
from lore.text.plain import newline_of

# `users_own` names what would look like a leftover of lore's, but was there before and so stays.
# An empty container is named as `/` or `/KEY...`, and the rest by these.
BLANK_FILE = "blank file"
_OWN_VERSION, _NO_VERSION = "had a version", "had no version"
_ALLOWED_ALL = "allowed all"

_LORES_COMMAND = re.compile(rf"{HOOK_COMMAND}(?: +(?!-C)[\w=-]+)*(?: [;#&]| exit 0)*")
_RUNS_HOOK = re.compile(r"""(?<![\w.-])lore(?:\.exe)?["']? +(?:-C +\S+ +)?hook(?![\w-])""")


def with_part(text: str, part: Part) -> str:
    settings = _opened(text, part)
    if not settings.root:
        newline = newline_of(text)
        if text.rpartition("\n")[2].strip(SPACE + "\ufeff"):
            text += newline
        settings = _opened(text + "{}" + newline, part)
    if isinstance(part, ServerList):
        _put_server(settings, part)
    elif isinstance(part, Permissions):
        _put_permissions(settings, part)
    else:
        _put_hooks(settings, part)
    return settings.text


def without_part(text: str, part: Part, users_own: Collection[str]) -> str | None:
    """Return the text without lore's part, or None if the file held nothing else."""
    settings = _opened(text, part)
    if isinstance(part, Hooks):
        _remove_hooks(settings, part, users_own)
    elif isinstance(part, Permissions):
        for tool in part.tools:
            if settings.get((part.key, tool)) == "ask" and had(part, tool) not in users_own:
                settings.remove((part.key, tool))
                _prune(settings, (part.key,), users_own)
        if _ALLOWED_ALL in users_own and settings.get((part.key,)) == {"*": "allow"}:
            settings.put((part.key,), "allow")
    elif is_lores_server(settings.shaped((part.key,), dict).get(SERVER_NAME)):
        settings.remove((part.key, SERVER_NAME))
        _prune(settings, (part.key,), users_own)
    if settings.text == text or not settings.root or not settings.is_blank(()):
        return settings.text
    before, after = text[: settings.root.start], settings.text[settings.root.end :]
    if BLANK_FILE in users_own and not after.strip(SPACE):
        return before
    if "/" in users_own or (before + after).strip(SPACE):
        return before + "{}" + after
    return None


def empty_parts(text: str, parts: Sequence[Part]) -> list[str]:
    """Return the names for `users_own`, given settings that hold nothing of lore's yet."""
    settings = _opened(text, parts[0])
    if not settings.root:
        return [BLANK_FILE]
    names = []
    containers: list[Keys] = [()]
    for part in parts:
        if not isinstance(part, Hooks):
            containers.append((part.key,))
            names += [_ALLOWED_ALL] if settings.get((part.key,)) == "allow" else []
            continue
        containers += [("hooks",), *(("hooks", event) for event in part.kinds)]
        if part.is_flat:
            names.append(_OWN_VERSION if settings.has(("version",)) else _NO_VERSION)
    return names + [_pointer(keys) for keys in containers if settings.is_blank(keys)]


def had(part: ServerList | Permissions, entry: str = SERVER_NAME) -> str:
    """Return the name in `users_own` of an entry that the user wrote as lore would have."""
    return f"had {_pointer((part.key, entry))}"


def named_rules(text: str, part: Permissions) -> dict[str, Any]:
    rules = {tool: _opened(text, part).get((part.key, tool)) for tool in part.tools}
    return {tool: action for tool, action in rules.items() if action}


def fitted(part: Permissions, read: Callable[[str], str | None]) -> Permissions:
    """Aim at the file that the project uses, and leave out each tool that any file denies."""
    texts = {file: text for file in part.merged if (text := read(file)) is not None}
    files = [_opened(text, part._replace(file=file)) for file, text in texts.items()]
    # Under `tools`, `false` is the older spelling of a deny.
    rules = [settings.get((key,)) for settings in files for key in (part.key, "tools")]
    tools = (t for t in part.tools if all(_action(r, t) not in ("deny", False) for r in rules))
    in_use = sorted(texts, key=lambda file: not named_rules(texts[file], part))
    return part._replace(file=next(iter(in_use), part.file), tools=tuple(tools))


def _action(rules: Any, tool: str) -> Any:
    """Return what the rules say of a tool. The last pattern that matches it decides."""
    if not isinstance(rules, dict):
        return rules or "allow"
    return next((rules[each] for each in reversed(rules) if fnmatchcase(tool, each)), "allow")


def server_entry(text: str, part: ServerList) -> Any:
    return _opened(text, part).get((part.key, SERVER_NAME))


def runs_hook(text: str) -> bool:
    """Say whether the text calls `lore hook` in any spelling, even if it is not valid JSON."""
    return any(
        _RUNS_HOOK.search(line.replace('\\"', '"'))
        for line in text.splitlines()
        if not line.lstrip().startswith("//")
    )


def _opened(text: str, part: Part) -> JsonText:
    dialect = Dialect("comments" in part.leniency, "commas" in part.leniency)
    settings = JsonText(part.file, text, dialect)
    settings.shaped((), dict)
    return settings


def _put_server(settings: JsonText, part: ServerList) -> None:
    keys = (part.key, SERVER_NAME)
    if SERVER_NAME not in settings.shaped(keys[:1], dict):
        settings.put(keys, part.lores_entry)
    elif is_lores_server(settings.get(keys)):
        for name, value in part.lores_entry.items():
            settings.put((*keys, name), value)


def _put_permissions(settings: JsonText, part: Permissions) -> None:
    """Make each tool ask that would run unasked, unless the user has a rule that names it."""
    for tool in part.tools:
        if settings.get((part.key,)) == "allow":
            settings.put((part.key,), {"*": "allow"})
        if not isinstance(settings.get((part.key,)), str):
            rules = settings.shaped((part.key,), dict)
            if tool not in rules and _action(rules, tool) == "allow":
                settings.put((part.key, tool), "ask")


def _put_hooks(settings: JsonText, platform: Hooks) -> None:
    if platform.is_flat and not settings.has(("version",)):
        settings.put(("version",), 1)
    for event, matcher in platform.events:
        _put_hook(settings, platform, event, matcher)
    for event in _events(settings):
        if event not in platform.kinds:
            _remove_event(settings, platform, event, ())


def _put_hook(settings: JsonText, platform: Hooks, event: str, matcher: str | None) -> None:
    settings.shaped(("hooks",), dict)
    for index in range(len(settings.shaped(("hooks", event), list))):
        settings.shaped(("hooks", event, index), dict)
        if not platform.is_flat:
            settings.shaped(("hooks", event, index, "hooks"), list)
    handler = {"command": platform.command, **platform.fields}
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


def _remove_hooks(settings: JsonText, platform: Hooks, users_own: Collection[str]) -> None:
    before = settings.text
    for event in reversed(_events(settings)):
        _remove_event(settings, platform, event, users_own)
    if settings.text == before:
        return
    _prune(settings, ("hooks",), users_own)
    if platform.is_flat and settings.get(("version",)) == 1 and _OWN_VERSION not in users_own:
        is_alone = len(settings.get(())) == 1
        if is_alone or _NO_VERSION in users_own:
            settings.remove(("version",))


def _remove_event(
    settings: JsonText, platform: Hooks, event: str, users_own: Collection[str]
) -> None:
    if lores := _lores_handlers(settings, platform, event):
        for keys in reversed(lores):
            _remove_handler(settings, keys)
        _prune(settings, ("hooks", event), users_own)


def _remove_handler(settings: JsonText, keys: Keys) -> None:
    settings.remove(keys[:3] if len(settings.get(keys[:-1])) == 1 else keys)


def _prune(settings: JsonText, keys: Keys, users_own: Collection[str]) -> None:
    if not settings.is_blank(keys):
        return
    if _pointer(keys) in users_own:
        settings.set_inside(keys, "")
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
    """Say whether the user calls the hook in their own way, such as `uv run lore hook`."""
    values = handler.values() if isinstance(handler, dict) else ()
    return any(isinstance(value, str) and _RUNS_HOOK.search(value) for value in values)
