"""Measure what lore tells, on labelled lines and replayed edits, and fail if a figure has dropped.

CLONES is a folder with a full clone of each repository that the tables and this file name, under
the name after the slash. The clones are only read. `quality.json` holds the accepted figures.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import drift
import history_replay
import hook_replay
import labelled
import questions
import replay
from clones import scratch_checkout

from lore.language.prompts import states_rule

ACCEPTED = Path(__file__).with_suffix(".json")
# A figure may fall this many points below the accepted one.
TOLERANCE = 2
WITH_RECORDS = {
    "IYENTeam/clawhip": "f09c95fa2b02",
    "bluetape4k/bluetape4k-leader": "b1e3aa0c30a1",
}
WITHOUT_RECORDS = {
    "util-linux/util-linux": "39465c780eed",
    "libgit2/libgit2": "0551dfd4ad98",
}
CASES_OF_EACH_KIND = 30
FIRST_VISITS = 10


def records(args):
    return labelled.record_lines(args.clones, labelled.LABELS / "labels.tsv")


def relevance(args):
    return labelled.record_lines(args.clones, args.cases / "relevance.tsv")


def changes(args):
    return labelled.changes(args.clones, args.cases / "changes.tsv")


def own_changes(args):
    return labelled.changes(args.clones, labelled.LABELS / "changes.tsv")


def edits(args):
    scored = []
    for repository, head in WITH_RECORDS.items():
        with scratch_checkout(args.clones, repository, head) as clone:
            scored += [replay.shares(clone, *edit) for edit in replay.edits(clone)]
    _, by_file, by_task, by_diff = map(sum, zip(*scored, strict=True))
    return {
        "brief FILE": (by_file, len(scored)),
        "brief FILE --task": (by_task, len(scored)),
        "brief --diff": (by_diff, len(scored)),
    }


def history(args):
    cited, undone, heart, ordinary = [], [], [], []
    for repository, head in WITHOUT_RECORDS.items():
        with scratch_checkout(args.clones, repository, head) as clone:
            played = history_replay.Replay(clone, seed=1, tip=head)
            cited += [is_told for is_told, _ in played.cited(CASES_OF_EACH_KIND)]
            undone += [is_marked for (is_marked,) in played.undone(CASES_OF_EACH_KIND)]
            heart += [is_marked for (is_marked,) in played.heart(CASES_OF_EACH_KIND)]
            ordinary += [not is_marked for is_marked, _ in played.ordinary(CASES_OF_EACH_KIND)]
    return {
        "cited commit told": (sum(cited), len(cited)),
        "undone fix marked": (sum(undone), len(undone)),
        "fix without its main statement marked": (sum(heart), len(heart)),
        "ordinary edit unmarked": (sum(ordinary), len(ordinary)),
    }


def hook(args):
    visits = []
    for repository, head in WITHOUT_RECORDS.items():
        with scratch_checkout(args.clones, repository, head) as clone:
            played = history_replay.Replay(clone, seed=1, tip=head)
            visits += hook_replay.first_visits(played, FIRST_VISITS)
    return {"warned with the edit": (sum(each.is_warned for each in visits), len(visits))}


def answers(args):
    ranks = []
    for repository, head in WITH_RECORDS.items():
        if asked := questions.questions(repository.rpartition("/")[2]):
            with scratch_checkout(args.clones, repository, head) as clone:
                ranks += [questions.rank(clone, refs, text) for _, refs, text in asked]
    found = list(filter(None, ranks))
    return {
        "right one first": (found.count(1), len(ranks)),
        "right one in five": (sum(rank <= 5 for rank in found), len(ranks)),
    }


def audit(args):
    with tempfile.TemporaryDirectory() as work:
        entries, findings = drift.try_projects(args.clones / "packages", Path(work))
    real = sum(finding.is_real for finding in findings)
    planted = sum(entry.drift is not None for entry in entries)
    return {"drift found": (real, planted), "findings real": (real, len(findings))}


def cue(args):
    judged = [(is_rule, states_rule(p)) for p, is_rule in labelled.prompts("held_out_prompts.tsv")]
    found = [is_cued for is_rule, is_cued in judged if is_rule]
    passed = [not is_cued for is_rule, is_cued in judged if not is_rule]
    return {
        "lasting rule found": (sum(found), len(found)),
        "other prompt left alone": (sum(passed), len(passed)),
    }


OWN_MEASURES = (history, hook, edits, records, own_changes, answers, audit, cue)
CASE_MEASURES = (relevance, changes)


def main():
    measures = {each.__name__: each for each in (*OWN_MEASURES, *CASE_MEASURES)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--cases", type=Path, help="a folder with relevance.tsv and changes.tsv")
    parser.add_argument("--only", nargs="+", choices=measures, help="run only these measures")
    parser.add_argument("--jobs", type=int, default=2, help="how many measures run at once")
    parser.add_argument("--accept", action="store_true", help="write the figures to quality.json")
    args = parser.parse_args()
    chosen = [measures[name] for name in args.only or measures]
    if not args.cases:
        if args.only and set(chosen) & set(CASE_MEASURES):
            parser.error("relevance and changes need --cases")
        chosen = [each for each in chosen if each in OWN_MEASURES]

    accepted, dropped = json.loads(ACCEPTED.read_text()), []
    print("| Figure | Count | Now | Accepted |\n|---|---|---|---|")
    with ProcessPoolExecutor(args.jobs) as pool:
        for measure, result in [(each, pool.submit(each, args)) for each in chosen]:
            for label, (part, whole) in result.result().items():
                name, now = f"{measure.__name__}: {label}", round(100 * part / max(whole, 1), 1)
                before = accepted.get(name, "none")
                print(f"| {name} | {part:.0f} of {whole} | {now} | {before} |", flush=True)
                if name not in accepted or now < before - TOLERANCE:
                    dropped.append(name)
                accepted[name] = now
    if args.accept:
        ACCEPTED.write_text(json.dumps(accepted, indent=2, sort_keys=True) + "\n")
    elif dropped:
        sys.exit(f"These figures have dropped, or were never accepted: {'; '.join(dropped)}")


if __name__ == "__main__":
    main()
