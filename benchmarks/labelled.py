"""Score real briefs against tables of model-labelled lines."""

import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

from clones import check_out, git, scratch_checkout

from lore import Project

LABELS = Path(__file__).with_name("relevance")
# A brief is short, so recall counts at most this many wanted lines for a file.
MOST_WANTED = 6


def read_table(table):
    with open(table, encoding="utf-8", newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def prompts(name):
    """Return each prompt of a table, and whether it states a lasting rule. `\\n` breaks a line."""
    rows = read_table(LABELS / name)
    return [(row["text"].replace("\\n", "\n"), row["rule"] == "1") for row in rows]


def grouped(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def labelled_files(clones, table):
    """Yield the project, the path and the rows of each labelled file."""
    for (repository, head), rows in grouped(read_table(table), "repository", "head").items():
        with scratch_checkout(clones, repository, head) as checkout:
            project = Project.open(checkout)
            for (path,), own in grouped(rows, "file").items():
                if path:
                    yield project, path, own


def record_lines(clones, table):
    """Measure the lines of records. `K` marks a line that lasts and concerns the file.

    A row names its line by `text`, or by `commit` and the `line`'s number in that record.
    """
    shown, found, wanted = Counter(), 0, 0
    for project, path, rows in labelled_files(clones, table):
        items = project.brief(path).items
        if "text" in rows[0]:
            text = " ".join(words(item.text) for item in items)
            told = [row for row in rows if words(row["text"].split(" | ")[0]) in text]
        else:
            ids = {each.commit[:12]: each.lore_id for each in project.context(path).atoms}
            refs = {item.ref for item in items}
            told = [row for row in rows if f"{ids.get(row['commit'])}.{row['line']}" in refs]
        labels = Counter(row["label"] for row in told)
        shown += labels
        found += min(MOST_WANTED, labels["K"])
        wanted += min(MOST_WANTED, sum(row["label"] == "K" for row in rows))
    scored = shown["K"] + shown["E"] + shown["O"]
    return {"precision": (shown["K"], scored), "recall": (found, wanted)}


def changes(clones, table):
    """Measure the briefs around real commits. `N` and `X` are noise, and `W` is wanted."""
    shown, kept = Counter(), []
    for (repository,), rows in grouped(read_table(table), "repository").items():
        with scratch_checkout(clones, repository, rows[0]["commit"]) as checkout:
            for (commit, path), own in grouped(rows, "commit", "file").items():
                told = refs_around(checkout, commit, path)
                labels = {row["ref"]: row["label"] for row in own}
                for moment, refs in told.items():
                    exact = {row["ref"]: row["label"] for row in own if row["moment"] == moment}
                    shown.update(filter(None, map((labels | exact).get, refs)))
                wanted = {row["ref"] for row in own if row["label"] == "W"}
                kept += [ref in told["before"] | told["diff"] for ref in wanted]
    return {
        "no noise": (shown["W"] + shown["F"], shown.total()),
        "wanted lines kept": (sum(kept), len(kept)),
    }


def refs_around(checkout, commit, path):
    """Return what a file's brief cites before a commit, and what the commit's own brief cites."""
    check_out(checkout, f"{commit}^")
    before = {item.ref for item in Project.open(checkout).brief(path).items}
    patch = git(checkout, "diff", "--binary", f"{commit}^", commit)
    git(checkout, "apply", "--whitespace=nowarn", stdin=patch)
    after = {item.ref for item in Project.open(checkout).brief(diff="HEAD").items}
    return {"before": before, "diff": after}
