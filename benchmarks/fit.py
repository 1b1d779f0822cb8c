"""Rebuild src/lore/language/model.json from the rows in benchmarks/model/.

Each table is also fitted with some repositories left out, and measured on those. To add a table,
write its rows with `rows.write` and give it a line in `TABLES`.
"""

import argparse
import json
from collections import Counter, defaultdict
from functools import partial
from math import log
from pathlib import Path

import numpy
import rows
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from lore.language import model

FOLDS = 5
# A word in this share of files or fewer is as rare as can be.
RARE_SHARE = 0.025
# The share of the prompts without a rule that may get the cue.
FALSE_CUES = 0.05


def logistic(examples, strength, smallest=0.01):
    """Return the weights for the chance of a true label, less those under `smallest`."""
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([row.signals for row in examples])
    fitted = LogisticRegression(C=strength, max_iter=2000, tol=1e-6)
    fitted.fit(matrix, [row.label for row in examples])
    named = zip(vectorizer.feature_names_, fitted.coef_[0], strict=True)
    return {"": fitted.intercept_[0]} | {name: w for name, w in named if abs(w) >= smallest}


def ranking(examples):
    """Return the weights under which a true row is likeliest to come first in its case."""
    vectorizer = DictVectorizer(sparse=False).fit([row.signals for row in examples])
    cases = [
        (vectorizer.transform([row.signals for row in case]), [row.label for row in case])
        for case in solvable_cases(examples)
    ]

    def loss(weights):
        odds = ((numpy.exp(signals @ weights), right) for signals, right in cases)
        return sum(log(each.sum() / each[right].sum()) for each, right in odds) + weights @ weights

    best = minimize(loss, numpy.zeros(len(vectorizer.feature_names_))).x
    return dict(zip(vectorizer.feature_names_, best, strict=True))


def rarities(examples):
    """Return how little a word tells, for those that many projects' source files have."""
    holders, shares = Counter(), Counter()
    for row in examples:
        holders.update(word for word, share in row.signals.items() if share)
        shares.update(row.signals)
    usual = {w: shares[w] / len(examples) for w in holders if holders[w] * 2 >= len(examples)}
    found = {word: max(log(share) / log(RARE_SHARE), 0.05) for word, share in usual.items()}
    return {word: rarity for word, rarity in found.items() if rarity < 0.9}


def by_best_sentence(examples):
    """Return the weights for sentences, when only each whole prompt has a label.

    Prompts of one sentence give a first fit, which picks the rule in each of the longer ones.
    """
    fit = partial(logistic, strength=3, smallest=0.15)
    others, cases = [row for row in examples if not row.label], solvable_cases(examples)
    first = fit(others + [case[0] for case in cases if len(case) == 1])
    return fit(others + [max(case, key=partial(score, first)) for case in cases])


def cross_validated(examples):
    """Return the threshold for `FALSE_CUES`, and the share of the rules that then are found."""
    scores = {False: defaultdict(list), True: defaultdict(list)}
    for fold in range(FOLDS):
        weights = by_best_sentence([row for row in examples if int(row.case) % FOLDS != fold])
        for row in (row for row in examples if int(row.case) % FOLDS == fold):
            scores[row.label][row.case].append(score(weights, row))
    others, rules = ([*map(max, each.values())] for each in scores.values())
    threshold = numpy.quantile(others, 1 - FALSE_CUES)
    return threshold, numpy.mean(numpy.greater(rules, threshold))


def corrections(examples):
    weights = by_best_sentence(examples)
    return weights | {"": weights[""] - cross_validated(examples)[0]}


TABLES = {
    "rarity": rarities,
    "lasts": partial(logistic, strength=0.5, smallest=0.1),
    "concerns": partial(logistic, strength=1),
    "fits": partial(logistic, strength=2),
    "explains": ranking,
    "rules": partial(logistic, strength=2, smallest=0.05),
    "tidies": partial(logistic, strength=4, smallest=0.15),
    "fixes": partial(logistic, strength=3, smallest=0.15),
    "reasons": partial(logistic, strength=1, smallest=0.12),
    "corrects": corrections,
}


def refit(table):
    """Fit one table on all its rows, and write the model."""
    weights = TABLES[table](rows.read(table))
    model.tables()[table] = {name: round(float(weights[name]), 2) for name in sorted(weights)}
    Path(model.FILE).write_text(json.dumps(model.tables(), indent=0, sort_keys=True) + "\n")


def held_out(table, examples):
    """Return a figure for the rows, each scored by weights that never saw its repository."""
    if not any(row.label for row in examples):
        return "has no labels"
    if table == "corrects":
        found = cross_validated(examples)[1]
        return f"of prompts left out, {found:.0%} of the rules and {FALSE_CUES:.0%} of the others"
    repositories, scores = sorted({row.repository for row in examples}), {}
    for fold in range(min(FOLDS, len(repositories))):
        left_out = repositories[fold::FOLDS]
        weights = TABLES[table]([row for row in examples if row.repository not in left_out])
        scores |= {id(row): score(weights, row) for row in examples if row.repository in left_out}
    if examples[0].case:
        cases = solvable_cases(examples)
        best = (sorted(case, key=lambda row: -scores[id(row)])[:3] for case in cases)
        share = numpy.mean([any(row.label for row in three) for three in best])
        return f"a right one in the first three in {share:.0%} of {len(cases)} cases"
    labels, scored = [row.label for row in examples], [scores[id(row)] for row in examples]
    right = numpy.mean(numpy.greater(scored, 0) == labels)
    return f"{right:.0%} right, area under the ROC curve {roc_auc_score(labels, scored):.3f}"


def score(weights, row):
    return weights.get("", 0) + sum(weights.get(name, 0) * v for name, v in row.signals.items())


def solvable_cases(examples):
    cases = defaultdict(list)
    for row in examples:
        cases[row.repository, row.case].append(row)
    return [case for case in cases.values() if any(row.label for row in case)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, help="fit only these tables")
    tables = parser.parse_args().only or TABLES
    print("| Table | Rows | Repositories | On repositories left out |\n|---|---|---|---|")
    for table in tables:
        refit(table)
        examples = rows.read(table)
        repositories = len({row.repository for row in examples})
        print(f"| {table} | {len(examples)} | {repositories} | {held_out(table, examples)} |")


if __name__ == "__main__":
    main()
