"""Read and write the rows that the model is fitted on, one file for each table.

A file has tabs between its cells. After `repository`, `case` and `label`, the header names the
signals that most rows have. A row's other signals follow those cells, as `NAME` for the value 1
or as `NAME=VALUE`.
"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("model")
# A signal must occur in this many repositories, so that no project's own words are kept or learned.
LEAST_REPOSITORIES = 3
# This stands for the repository of an example that was written for lore. All its words are kept.
WRITTEN = "model-written"


class Row(NamedTuple):
    repository: str
    signals: dict
    label: bool = False
    # Rows with the same case compete for one place.
    case: str = ""


def read(table):
    header, *lines = (FOLDER / f"{table}.tsv").read_text(encoding="utf-8").splitlines()
    columns, found = header.split("\t")[3:], []
    for line in lines:
        repository, case, label, *cells = line.split("\t")
        signals = dict(zip(columns, map(float, cells[: len(columns)]), strict=True))
        for cell in cells[len(columns) :]:
            name, _, value = cell.partition("=")
            signals[name] = float(value or 1)
        found.append(Row(repository, signals, label == "1", case))
    return found


def write(table, rows):
    rows = list(rows)
    seen = {(row.repository, name) for row in rows for name in row.signals if row.signals[name]}
    spread = Counter(name for _, name in seen)
    spread.update({name: LEAST_REPOSITORIES for origin, name in seen if origin == WRITTEN})
    least = min(LEAST_REPOSITORIES, len({row.repository for row in rows}))
    counts = Counter(name for row in rows for name in row.signals if spread[name] >= least)
    columns = sorted(name for name, count in counts.items() if count * 2 > len(rows))
    rare = counts.keys() - columns
    lines = [["repository", "case", "label", *columns]]
    for row in rows:
        values = {name: f"{round(value, 2):g}" for name, value in row.signals.items() if value}
        cells = [values.get(name, "0") for name in columns]
        cells += [f"{name}={values[name]}".removesuffix("=1") for name in sorted(rare & {*values})]
        lines.append([row.repository, row.case, str(int(row.label)), *cells])
    text = "".join("\t".join(line) + "\n" for line in lines)
    (FOLDER / f"{table}.tsv").write_text(text, encoding="utf-8")
