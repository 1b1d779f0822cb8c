"""Add lore's lines to git's commit-msg hook, and remove them again."""

import re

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
