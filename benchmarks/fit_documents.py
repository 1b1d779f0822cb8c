"""Fit the weights of `brief/document_signals.py` to model-labelled lines. It needs scikit-learn.

CLONES is a folder with a clone of each repository in `relevance/documents.tsv`, at its `head`.
A line is wanted if an edit of the file could follow or break it, and its reader would care.
"""

import csv
import json
import sys
from itertools import groupby
from pathlib import Path

from lore.brief.document_fit import LEAST_SCORE
from lore.brief.document_signals import signals_of
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from lore.brief.subject import Subject
from lore.memory.session import Session
from lore.memory.targets import Target


def labelled(clone, file, rows):
    def ask(memory):
        subject = Subject(memory.repo, [Target(file, "file", file, True)], "")
        return signals_of(memory.statements_in([file], of_documents=True), subject)

    signals = {s.ref: v for s, v in Session(clone).ask(ask).items()}
    return [(signals[r["line"]], r["wanted"] == "1", clone) for r in rows if r["line"] in signals]


def main(clones):
    with open(Path(__file__).with_name("relevance") / "documents.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    cases = [
        case
        for (name, file), own in groupby(rows, lambda row: (row["repository"], row["file"]))
        for case in labelled(f"{clones}/{name.rpartition('/')[2]}", file, own)
    ]
    signals, wanted, groups = zip(*cases, strict=True)
    names, model = DictVectorizer(), LogisticRegression(C=2, max_iter=500)
    matrix = names.fit_transform(signals)
    scores = cross_val_predict(
        model, matrix, wanted, groups=groups, cv=LeaveOneGroupOut(), method="decision_function"
    )
    for bar in (LEAST_SCORE - 0.4, LEAST_SCORE, LEAST_SCORE + 0.4):
        shown = [is_wanted for is_wanted, score in zip(wanted, scores, strict=True) if score >= bar]
        print(
            f"left out, from {bar:.1f}: {sum(shown)} wanted of {len(shown)}; all has {sum(wanted)}"
        )
    model.fit(matrix, wanted)
    weights = zip(["", *names.feature_names_], [*model.intercept_, *model.coef_[0]], strict=True)
    print(json.dumps({name: round(float(weight), 2) for name, weight in weights}, indent=4))


if __name__ == "__main__":
    main(sys.argv[1])
