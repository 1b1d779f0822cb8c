"""Fit the weights by which a brief judges lines, and measure them on repositories left out.

It needs scikit-learn, and in CLONES a checkout of each labelled repository at the table's `head`,
named as the part after the slash. A table has the columns repository, head, file, commit and label,
and either `text` or `line`, the number of the guidance line in that commit. The labels are K (it
lasts and concerns the file), E (it lasts and concerns other code), O (one-off) and L (it lasts, and
no file was judged). `relevance/labels.tsv` is model-labelled.
"""

import argparse
import csv
import json
import re
import subprocess
from collections import Counter, defaultdict
from math import log
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from lore.brief.file_lines import evidence_for, lines_from
from lore.brief.guidance import worth_showing
from lore.brief.judged import distinct, in_force
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from lore.language import model
from lore.language.model import lasting_signals
from lore.language.subjects import is_source
from lore.language.words import cues
from lore.memory.session import Session
from lore.memory.targets import parse_target, reach_of
from lore.syntax.languages import LENIENT, language_of

OWN_LABELS = Path(__file__).parent / "relevance" / "labels.tsv"
# A brief is short, so recall counts at most this many wanted lines for a file.
WANTED = 6
# A word must be in this many repositories, so that the table learns no project's own vocabulary.
LEAST_REPOSITORIES = 3
SMALLEST_WEIGHT = 0.1


class LabelledFile(NamedTuple):
    repository: str
    evidence: list
    # By the words of a line.
    labels: dict


class Data(NamedTuple):
    files: list
    # Each line once: its repository, kind and text, and whether it lasts.
    lines: list


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def read_table(table):
    with open(table, encoding="utf-8", newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def gather(clones, rows):
    by_repository = defaultdict(list)
    for row in rows:
        by_repository[row["repository"]].append(row)
    data = Data([], [])
    for name, own in by_repository.items():
        session = Session(str(clones / name.split("/")[1]))
        found = session.ask(lambda memory, name=name, own=own: gather_one(memory, name, own))
        data.files.extend(found.files)
        data.lines.extend(found.lines)
    return data


def gather_one(memory, name, rows):
    every = [s for own in in_force(memory, memory.lifecycle.settle_all()).values() for s in own]
    known = {(each.commit[:12], str(each.line)): each for each in every}
    known |= {words(each.text): each for each in every}
    by_file, lasting = defaultdict(dict), {}
    for row in rows:
        line = known.get(words(row["text"]) if "text" in row else (row["commit"], row["line"]))
        if line and row["label"] != "?":
            by_file[row["file"]][words(line.text)] = row["label"]
            lasting[words(line.text)] = name, line.kind, line.text, row["label"] != "O"
    files = []
    for path in filter(None, by_file):
        reach = reach_of(memory, parse_target(memory, path))
        files.append(LabelledFile(name, evidence_for(memory, path, reach, None)[0], by_file[path]))
    return Data(files, list(lasting.values()))


def rarities(clones, names):
    """For the words that many projects' source files have: how little such a word tells."""
    shares = defaultdict(list)
    for name in names:
        clone = clones / name.split("/")[1]
        listed = (
            subprocess.check_output(["git", "-C", clone, "ls-files", "-z"]).decode().split("\0")
        )
        paths = [p for p in listed if language_of(p) not in (None, *LENIENT) and is_source(p)]
        files = [clone / p for p in paths[:: len(paths) // 150 + 1] if (clone / p).is_file()]
        counts = Counter(c for f in files for c in cues(f.read_text(errors="replace")[:50_000]))
        for cue in filter(str.isascii, counts):
            shares[cue].append(counts[cue] / len(files))
    usual = {c: sum(own) / len(names) for c, own in shares.items() if len(own) * 2 >= len(names)}
    found = {cue: round(max(log(share) / log(0.025), 0.05), 2) for cue, share in usual.items()}
    return {cue: found[cue] for cue in sorted(found) if found[cue] < 0.9}


def logistic(examples, strength):
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([signals for signals, _ in examples])
    model = LogisticRegression(C=strength, max_iter=2000).fit(matrix, [y for _, y in examples])
    named = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    return {"": round(model.intercept_[0], 2)} | {name: round(w, 2) for name, w in named}


def fit(data, left_out=()):
    lines = [(n, lasting_signals(k, text), y) for n, k, text, y in data.lines if n not in left_out]
    spread = Counter(signal for _, signal in {(name, s) for name, own, _ in lines for s in own})
    examples = [
        ({s: value for s, value in own.items() if spread[s] >= LEAST_REPOSITORIES}, y)
        for _, own, y in lines
    ]
    lasts = {s: w for s, w in logistic(examples, 0.5).items() if not s or abs(w) >= SMALLEST_WEIGHT}
    pairs = [
        (each.signals, label == "K")
        for file in data.files
        for each in file.evidence
        if file.repository not in left_out and each.certain is None
        if (label := file.labels.get(words(each.statement.text))) in ("K", "E")
    ]
    return {"lasts": lasts, "concerns": logistic(pairs, 1)}


def score(file, choose=worth_showing):
    """With the weights that are loaded: K lines shown, labelled lines shown, found and wanted."""
    shown = choose(distinct(lines_from(file.evidence)))
    labels = Counter(file.labels.get(words(line.statement.text)) for line in shown)
    wanted = min(WANTED, list(file.labels.values()).count("K"))
    return labels["K"], len(shown) - labels[None], min(WANTED, labels["K"]), wanted, len(shown)


def summary(scores):
    kept, shown, found, wanted, _ = map(sum, zip(*scores, strict=True))
    lines = mean(each[-1] for each in scores)
    return (
        f"{len(scores)} | {kept / max(shown, 1):.0%} | {found / max(wanted, 1):.0%} | {lines:.1f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("table", type=Path, help="the labels to measure on, a repository at a time")
    parser.add_argument("--write", action="store_true", help="fit on all and write weights.json")
    args = parser.parse_args()
    measured, own = read_table(args.table), read_table(OWN_LABELS)
    tables = model.tables()
    tables["rarity"] = rarities(args.clones, {row["repository"] for row in measured + own})
    data, every = gather(args.clones, measured + own), []
    print("| Left out | Files | Precision | Recall | Lines a brief |\n|---|---|---|---|---|")
    for name in dict.fromkeys(row["repository"] for row in measured):
        tables.update(fit(data, left_out=[name]))
        scores = [score(file) for file in data.files if file.repository == name]
        print(f"| {name} | {summary(scores)} |")
        every += scores
    print(f"| All | {summary(every)} |")
    if args.write:
        tables.update(fit(data))
        Path(model.FILE).write_text(json.dumps(tables, indent=0) + "\n")


if __name__ == "__main__":
    main()
