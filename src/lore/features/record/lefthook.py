"""Add lore's lines to lefthook's settings, and remove them again."""

from lore.features.record.hook_script import CHECK_COMMAND, COMMAND
from lore.text.plain import newline_of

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
