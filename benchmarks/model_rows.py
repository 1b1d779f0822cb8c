"""Measure the signals of the labelled lines again, and write the rows in benchmarks/model/.

CLONES is a folder with a full clone of each repository that `quality.py` needs. They are only read.
The labels in relevance/ are model-labelled. In labels.tsv, K lasts and concerns the file, E lasts
and concerns other code, O is one-off, and L lasts with no file judged. In messages.tsv, F is a
fix, T is tidying and O is neither, and `reasons` numbers the sentences that say why, with 0 for the
subject. `explains` needs no labels: the right commit is the one that an edit's author cited.
"""

import argparse
from collections import Counter
from pathlib import Path

import rows
from clones import git, scratch_checkout
from fit import TABLES, refit
from history_replay import Replay
from labelled import LABELS, grouped, prompts, read_table, words
from quality import WITHOUT_RECORDS
from rows import Row

from lore.brief.explain import gather_signals
from lore.brief.mentions import ties
from lore.brief.record_lines import measure_lines
from lore.brief.subject import Request, Subject
from lore.git.checkout import content_at
from lore.git.diff import commit_patches
from lore.language.messages import fix_signals, reason_signals, subject_signals
from lore.language.model import lasting_signals
from lore.language.prompts import prompt_signals
from lore.language.rule_chance import Prose, rule_signals
from lore.language.subjects import is_source
from lore.language.words import cues
from lore.memory.records import lines_in_force
from lore.memory.session import Session
from lore.memory.targets import Target, parse_target
from lore.sources.commits import subject_and_sentences
from lore.sources.documents.blocks import parse_document
from lore.sources.documents.handwritten import handwritten
from lore.sources.documents.rule_files import is_guide
from lore.sources.documents.rule_outline import outline
from lore.sources.documents.rule_passages import passages, take_withdrawn
from lore.syntax.languages import LENIENT, language_of

SENTENCES_LABELLED = 6
RARITY = "rarity of the name"
FILES_SAMPLED, LONGEST_READ, EDITS_REPLAYED = 150, 50_000, 100


def rarity(args):
    """Yield a row for each repository, with the share of its source files that has each word."""
    for repository, checkout, _ in checkouts(args.clones, read_table(LABELS / "labels.tsv")):
        listed = git(checkout, "ls-files", "-z").decode().split("\0")
        paths = [p for p in listed if language_of(p) not in (None, *LENIENT) and is_source(p)]
        sample = [checkout / path for path in paths[:: len(paths) // FILES_SAMPLED + 1]]
        texts = [f.read_text(errors="replace")[:LONGEST_READ] for f in sample if f.is_file()]
        counts = Counter(cue for text in texts for cue in cues(text) if cue.isascii())
        yield Row(repository, {cue: n / len(texts) for cue, n in counts.items() if n > 1})


def lasts(args):
    for repository, checkout, labelled in checkouts(args.clones, record_labels(args)):
        labels = {key_of_row(row): row["label"] for row in labelled}
        in_force = Session(str(checkout)).ask(
            lambda memory: lines_in_force(memory, memory.lifecycle.settle_all())
        )
        lines = {key: line for own in in_force.values() for line in own for key in keys_of(line)}
        by_text = {lines[key].text: key for key in labels if key in lines}
        for text, key in by_text.items():
            yield Row(repository, lasting_signals(lines[key].kind, text), labels[key] != "O")


def concerns(args):
    def measure(subject):
        found = (each for file in subject.files for each in measure_lines(subject, file))
        return {key: signals for line, signals in found for key in keys_of(line.statement)}

    for repository, row, measured in measured_files(args.clones, record_labels(args), measure):
        if row["label"] in ("K", "E") and (signals := measured.get(key_of_row(row))):
            yield Row(repository, signals, row["label"] == "K")


class PastChange(Subject):
    """A file as a commit left it, with that commit's change unless it is only `opened`."""

    def __init__(self, memory, commit, path, is_opened):
        super().__init__(memory, [Target.of_file(path, is_changed=True)], Request())
        self._content = content_at(memory.repo, commit, path).decode(errors="replace")
        self.patches = [] if is_opened else commit_patches(memory.repo, [commit], [path])[commit]

    def text_of(self, path):
        return self._content

    def strongest_ties(self):
        """Return each statement's strongest tie, by its ref."""
        found = ties(self.memory.statements_in([self.targets[0].path]), self)
        ranked = sorted(found, key=lambda e: (-e[1].evidence, e[1].signals.get(RARITY, 0)))
        return {statement.ref: (statement, tie) for statement, tie in ranked}


def fits(args):
    table = read_table(LABELS / "mentions.tsv")
    for repository, checkout, labelled in checkouts(args.clones, table):
        session = Session(str(checkout))
        for (commit, path, moment), own in grouped(labelled, "commit", "file", "moment").items():

            def measure(memory, commit=commit, path=path, moment=moment):
                full = memory.repo.commit(commit)
                return PastChange(memory, full, path, moment == "before").strongest_ties()

            found = session.ask(measure)
            for row in (row for row in own if row["ref"] in found):
                yield Row(repository, found[row["ref"]][1].signals, row["label"] in ("W", "F"))


def explains(args):
    for repository, head in WITHOUT_RECORDS.items():
        with scratch_checkout(args.clones, repository, head) as checkout:
            # Another seed than that of `quality.py`, which replays the same histories.
            replay = Replay(checkout, seed=2, tip=head)
            for edit, cited in replay.citing(EDITS_REPLAYED):
                for commit, signals in gather_signals(replay.candidates(edit), edit.task):
                    yield Row(repository, signals, commit.hash[:7] in cited, edit.hash[:7])


def rules(args):
    """Yield the labelled passages of real documents, and then the examples written for lore."""
    files = grouped(read_table(LABELS / "rules.tsv"), "repository", "head", "file")
    for (repository, head, path), labelled in files.items():
        content = git(args.clones / repository.rpartition("/")[2], "show", f"{head}:{path}")
        text, _ = handwritten(content.decode(errors="replace"))
        nodes = outline(parse_document(path, text)[1], text.split("\n"))
        list(take_withdrawn(nodes))
        found = passages(nodes)
        measured = rule_signals(list(found.values()), is_guide(path))
        by_line = {str(each.line): signals for each, signals in zip(found, measured, strict=True)}
        for row in labelled:
            if signals := by_line.get(row["line"]):
                yield Row(repository, signals, row["rule"] == "1")
    sections = grouped(read_table(LABELS / "written_rules.tsv"), "guide", "heading")
    for (guide, heading), own in sections.items():
        items = [Prose(row["text"], "item", (heading,), False) for row in own]
        for row, signals in zip(own, rule_signals(items, guide == "1"), strict=True):
            yield Row(rows.WRITTEN, signals, row["rule"] == "1")


def tidies(args):
    for repository, subject, _, row in labelled_messages(args.clones):
        yield Row(repository, subject_signals(subject), row["kind"] == "T")


def fixes(args):
    for repository, subject, sentences, row in labelled_messages(args.clones):
        yield Row(repository, fix_signals(subject, sentences), row["kind"] == "F")


def reasons(args):
    for repository, subject, sentences, row in labelled_messages(args.clones):
        for number, signals in enumerate(reason_signals(subject, sentences[:SENTENCES_LABELLED])):
            yield Row(repository, signals, str(number) in row["reasons"].split(","))


def corrects(args):
    for number, (prompt, is_rule) in enumerate(prompts("written_prompts.tsv")):
        yield from (Row(rows.WRITTEN, s, is_rule, str(number)) for s in prompt_signals(prompt))


def labelled_messages(clones):
    """Yield the real messages of messages.tsv, and then the examples written for lore."""
    table = read_table(LABELS / "messages.tsv")
    for (repository,), labelled in grouped(table, "repository").items():
        clone, commits = clones / repository.rpartition("/")[2], [r["commit"] for r in labelled]
        log = git(clone, "log", "--no-walk=unsorted", "-z", "--format=%B", *commits)
        for row, message in zip(labelled, log.decode(errors="replace").split("\0"), strict=False):
            yield repository, *subject_and_sentences(message), row
    for row in read_table(LABELS / "written_messages.tsv"):
        yield rows.WRITTEN, *subject_and_sentences(f"{row['subject']}\n\n{row['body']}"), row


def record_labels(args):
    more = read_table(args.cases / "relevance.tsv") if args.cases else []
    return [row for row in read_table(LABELS / "labels.tsv") + more if row["label"] != "?"]


def checkouts(clones, table):
    for (repository, head), labelled in grouped(table, "repository", "head").items():
        with scratch_checkout(clones, repository, head) as checkout:
            yield repository, checkout, labelled


def measured_files(clones, table, measure):
    """Yield each labelled row with its repository, and with what `measure` finds in its file."""
    for repository, checkout, labelled in checkouts(clones, table):
        session = Session(str(checkout))
        for (path,), own in grouped((row for row in labelled if row["file"]), "file").items():

            def ask(memory, path=path):
                return measure(Subject(memory, [parse_target(memory, path)], Request()))

            measured = session.ask(ask)
            yield from ((repository, row, measured) for row in own)


def key_of_row(row):
    """A row names its line by its text, or by its commit and its number there."""
    return words(row["text"]) if "text" in row else (row["commit"], row["line"])


def keys_of(line):
    return words(line.text), (line.commit[:12], str(line.number))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--cases", type=Path, help="a folder with more labels, in relevance.tsv")
    parser.add_argument("--only", nargs="+", choices=TABLES, help="measure only these tables")
    args = parser.parse_args()
    measures = (rarity, lasts, concerns, rules, tidies, fixes, reasons, fits, explains, corrects)
    for measure in measures:
        if measure.__name__ in (args.only or TABLES):
            rows.write(measure.__name__, measure(args))
            # The signals of the later tables depend on the earlier ones.
            refit(measure.__name__)


if __name__ == "__main__":
    main()
