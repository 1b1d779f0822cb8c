"""Add lore's lines to git's commit-msg hook or to lefthook's settings, and remove them again."""

import re

from lore.text.plain import newline_of

COMMAND = "validate --fix --commit-msg-file"
CHECK_COMMAND = "check --staged"
_CHECK_LINE = f"""\
  lore_alerts=$("$lore_command" {CHECK_COMMAND}) || {{ printf '%s\\n' "$lore_alerts" >&2; exit 1; }}
"""
_BLOCK = f"""\
# >>> lore >>> `lore hooks uninstall` removes these lines.
lore_command=$(git config lore.command || true)
[ -x "$lore_command" ] || lore_command=$(command -v lore || true)
if [ -n "$lore_command" ]; then
  "$lore_command" {COMMAND} "$1" || exit 1
else
  echo "lore is not installed, so this message was not checked" >&2
fi
# <<< lore <<<
"""
_ANY_BLOCK = re.compile(r"^# >>> lore >>>.*?^# <<< lore <<<\r?\n", re.MULTILINE | re.DOTALL)
_SHELL = re.compile(r"#![ \t]*\S*/(?:env[ \t]+(?:-S[ \t]+)?)?(?:ba|da|k|z)?sh\b[^\n]*\n")
NEW_HOOK = "#!/bin/sh\n# Made by `lore hooks install`.\n"

KEPT_SUFFIX = ".before-lore"
WRAPPER = f"""{NEW_HOOK}\
# The earlier hook keeps its name and its neighbours, since it may find files by $0.
hooks=$(cd "$(dirname "$0")" && pwd -P)
kept=$hooks{KEPT_SUFFIX}
for file in "$hooks"/* "$hooks"/.[!.]*; do
  link=$kept/${{file##*/}}
  [ ! -e "$file" ] || [ -e "$link" ] || [ -L "$link" ] || ln -s "../${{hooks##*/}}/${{file##*/}}" "$link"
done
[ ! -x "$kept/commit-msg" ] || exec "$kept/commit-msg" "$@"
"""  # noqa: E501


def has_block(script: str) -> bool:
    return _ANY_BLOCK.search(script) is not None


def with_block(script: str, checks_code: bool) -> str | None:
    """Put lore's block first, so no `exit` or `exec` skips it. Return None if it is not shell."""
    script = without_block(script)
    block = _BLOCK.replace("else\n", _CHECK_LINE * checks_code + "else\n")
    if shebang := _SHELL.match(script):
        return shebang[0] + block + script[shebang.end() :]
    return None if script.startswith("#!") or "\0" in script else block + script


def block_checks_code(script: str) -> bool:
    return any(CHECK_COMMAND in block for block in _ANY_BLOCK.findall(script))


def without_block(script: str) -> str:
    return _ANY_BLOCK.sub("", script)


def runs_lore(text: str) -> bool:
    """Whether a script or a hook manager's settings call `validate` on the message."""
    return re.search(r"(?m)^[^#\n]*\bvalidate\b.*--commit-msg-file", text) is not None


_MARK = "# added by lore"


def lefthook_command(checks_code: bool) -> str:
    return f'lore {COMMAND} "{{1}}"' + f" && lore {CHECK_COMMAND}" * checks_code


def with_lefthook_lines(settings: str, checks_code: bool) -> str | None:
    """Return the settings with lore's command, or None if it cannot be added as whole lines."""
    import yaml

    lines = settings.splitlines(keepends=True)
    ending = newline_of(settings)
    try:
        node = yaml.compose(settings)
        missing = ["commit-msg", "commands", "lore"]
        first_key = None
        while isinstance(node, yaml.MappingNode) and not node.flow_style and missing:
            first_key = node.value[0][0]
            below = [value for key, value in node.value if key.value == missing[0]]
            if not below:
                break
            node, missing = below[0], missing[1:]
        else:
            if node is not None:
                return None
        at, column = (
            (first_key.start_mark.line, first_key.start_mark.column) if first_key else (0, 0)
        )
        added = [f"{key}:" for key in missing] + [f"run: {lefthook_command(checks_code)}"]
        # A byte order mark must stay first.
        mark = "\ufeff" if at == 0 and settings.startswith("\ufeff") else ""
        ours = [f"{' ' * (column + 2 * n)}{text} {_MARK}{ending}" for n, text in enumerate(added)]
        rest = "".join(lines[at:]).removeprefix(mark)
        edited = "".join([*lines[:at], mark, *ours, rest])
        yaml.compose(edited)
    except yaml.YAMLError:
        return None
    return edited


def without_lefthook_lines(settings: str) -> str:
    """Remove lore's command. A key that lore added stays if other commands now use it."""
    body = settings.removeprefix("\ufeff")
    kept: list[str] = []
    for line in reversed(body.splitlines(keepends=True)):
        if not line.rstrip().endswith(_MARK):
            kept.insert(0, line)
        elif line.split()[0] == "lore:":
            del kept[: _lines_under(line, kept)]
        elif _lines_under(line, kept):
            kept.insert(0, line.replace(f" {_MARK}", ""))
    return settings.removesuffix(body) + "".join(kept)


def _lines_under(key: str, following: list[str]) -> int:
    """How many of the lines that follow a YAML key belong to it."""
    count = 0
    for number, line in enumerate(following, start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            if len(line) - len(line.lstrip()) <= len(key) - len(key.lstrip()):
                break
            count = number
    return count
