"""Print docs/commands.md from the commands' own parsers."""

import argparse

from lore.cli.main import GROUPS, bare_parser, command_parser

INTRODUCTION = """# Commands

<!-- Written by `make docs`. Edit the commands, not this page. -->

`lore` alone shows the state of the repository's memory and the next useful step. These flags work
before or after any command:
"""


def spelled(action):
    """argparse's own spelling differs between versions of Python."""
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    shapes = {0: "", "?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}
    return f"{', '.join(action.option_strings)} {shapes.get(action.nargs, value)}".strip()


def row(*cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def argument_rows(command, actions, owners):
    """`owners` keeps the first command of each argument, so that each is explained once."""
    rows, repeated = [], {}
    for action in actions:
        if action.help == argparse.SUPPRESS or action.dest == "help":
            continue
        cells = f"`{spelled(action)}`", (action.help or "") % vars(action)
        owner = owners.setdefault(cells, command)
        if owner == command:
            rows.append(row(*cells))
        else:
            repeated.setdefault(owner, []).append(cells[0])
    return rows + [row(", ".join(names), f"as for `{owner}`") for owner, names in repeated.items()]


def reference():
    common = [action for action in bare_parser()._actions if action.dest != "version"]
    known = set(map(spelled, common))
    firsts, owners = {}, {}
    lines = [INTRODUCTION, "| Argument | Meaning |", "|---|---|"]
    lines += [*argument_rows("lore", common, owners), ""]
    for title, group in GROUPS.items():
        lines += [f"## {title}", "", "| Command or argument | Meaning |", "|---|---|"]
        for name, command in group.items():
            own = [each for each in command_parser(name)._actions if spelled(each) not in known]
            first = firsts.setdefault((command.code, *argument_rows(name, own, {})), name)
            summary = f"{command.summary}: `lore {command.example}`"
            if first != name:
                summary, own = f"{summary}. It takes the arguments of `{first}`.", []
            lines += [row(f"**lore {name}**", summary), *argument_rows(name, own, owners)]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
