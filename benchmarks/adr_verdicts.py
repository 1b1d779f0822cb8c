"""Print what lore makes of each ADR in a folder, to be read against the files.

Usage: python benchmarks/adr_verdicts.py FOLDER...
"""

import sys
from pathlib import Path

from lore.sources.documents import adr_file, adr_places, adrs
from lore.sources.documents.document import Project


def show(root: Path) -> None:
    def text(path: str) -> str:
        return (root / path).read_text("utf-8-sig", "replace")

    entries = {path.relative_to(root).as_posix(): path.is_file() for path in root.rglob("*")}
    files = {path for path, is_file in entries.items() if is_file}
    project = Project(files, entries.keys() - files, text, {})
    readings = {path: adr_file.read(path, text(path)) for path in adr_places.find(project)}
    for path in set(adr_places.find_proposals(project)) - readings.keys():
        readings[path] = adr_file.read(path, text(path), is_proposal=True)
    for path, document in sorted(adrs.settle(readings, project).items()):
        verdicts = [
            f"{each.ended or 'in force'}\t{each.line}\t{each.text}\t{each.note or ''}"
            for each in document.passages
        ]
        verdicts += [f"left out\t{problem}" for problem in document.problems]
        for verdict in verdicts or ["no record"]:
            print(f"{root / path}\t{verdict}")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        show(Path(folder))
