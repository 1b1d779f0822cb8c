"""Respell the structure of reStructuredText and AsciiDoc as Markdown, keeping the line numbers."""

import re


def as_markdown(path: str, text: str) -> str:
    lines = text.split("\n")
    return "\n".join(_from_rst(lines) if path.lower().endswith("st") else _from_asciidoc(lines))


def _from_rst(lines: list[str]) -> list[str]:
    found: list[str] = []
    styles: list[str] = []
    is_in_notice = False
    for line in lines:
        is_in_notice = is_in_notice and (not line or line[0].isspace())
        if re.fullmatch(r"([=~^\"'`#*+_-])\1{2,}\s*", line):
            if found and found[-1].strip() and not found[-1].startswith("#"):
                styles += [line[0]] * (line[0] not in styles)
                found[-1] = "#" * min(styles.index(line[0]) + 1, 6) + " " + found[-1].strip()
            found.append("")
        elif notice := re.match(
            r"\.\. +(?!code|image|figure|toctree|include)([\w-]+):: *(.*)", line
        ):
            is_in_notice = True
            found.append(f"> {notice[1]}: {notice[2]}")
        elif is_in_notice:
            found.append(f"> {line.strip()}" if line or found[-1].endswith(": ") else ">")
        else:
            line = re.sub(r"^:([\w -]+):( |$)", r"- \1: ", line).replace("``", "`")
            found.append("" if line.startswith(".. ") else line)
    return found


def _from_asciidoc(lines: list[str]) -> list[str]:
    found: list[str] = []
    for line in _with_tables_as_fields(lines):
        line = re.sub(r"^(={1,6}) ", lambda marks: "#" * len(marks[1]) + " ", line)
        line = re.sub(r"^(?:-{4,}|\.{4,})\s*$", "```", line)
        line = re.sub(r"^(?:={4,}|\*{4,}|_{4,}|//.*|\[\[.*]]|\[source.*])\s*$", "", line)
        line = re.sub(r"^(\*{2,5}|\.{1,5}) ", lambda m: "  " * (len(m[1]) - 1) + "- ", line)
        line = re.sub(r"^\*(\w[^*]{0,40}:)\*(?= |$)", r"**\1**", line).replace("{plus}", "+")
        line = re.sub(r"^(NOTE|WARNING|CAUTION|IMPORTANT): ", r"> \1: ", line)
        found.append(re.sub(r"^:([\w -]+): ", r"- \1: ", line))
    return found


def _with_tables_as_fields(lines: list[str]) -> list[str]:
    """Respell the rows of AsciiDoc tables as list items of the form `name: value`."""
    found = list(lines)
    rows: list[list[int]] = []
    is_inside = False
    for at, line in enumerate(lines):
        if line.startswith("|==="):
            is_inside, found[at] = not is_inside, ""
        elif is_inside and re.match(r"[ah]?\|", line):
            continues = rows and rows[-1][-1] == at - 1 and line.count("|") == 1
            if continues and len(rows[-1]) % 2:
                rows[-1].append(at)
            else:
                rows.append([at])
    names: list[str] = []
    for row in rows:
        cells = [cell.strip() for at in row for cell in lines[at].split("|")[1:]]
        for at in row:
            found[at] = ""
        if len(cells) == 2:
            found[row[0]] = f"* {cells[0].rstrip(':')}: {cells[1]}"
        elif len(cells) == len(names):
            found[row[0]] = "* " + "<br>".join(map(": ".join, zip(names, cells, strict=True)))
        else:
            names, found[row[0]] = cells, " ".join(cells)
    return found
