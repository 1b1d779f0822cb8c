"""Find the entries that were copied from a document, and those whose original was withdrawn."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from lore.audit.finding import STALE, Finding, place_of
from lore.errors import LoreError
from lore.git.process import OLD_TEXT, MissingObjectError, note_loss
from lore.git.repo import Repo
from lore.index import statements
from lore.memory.copies import fate_of
from lore.memory.session import Memory
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK, GLOBAL
from lore.sources.documents.document import Project
from lore.sources.mirrors import END, START
from lore.statement import Statement
from lore.text.plain import fold
from lore.tree import Tree

# `sync --promote` copies a statement whole. The `init` of release 0.1.0 took one or two sentences,
# and put a heading, a condition or an ADR's title before them. Words must be equal and in order,
# since two rules that differ in one word may be opposites.

_WORD = r"[^\W_]+|[!=<>+&|]{2,}|[=<+]"
_CLAUSE_END = r"[.!?:;][\"”)*]*\s+|[。！？：；]"
_LEFT_OUT = r"\bplease\b|\((?:see|cf)\b[^()]*\)|\]\([^()\s]*\)|['’]"
_NOT_SAID = rf"(?s){re.escape(START)}.*?(?:{re.escape(END)}|\Z)|<!--.*?-->|~~[^~\n]+~~"
_BINDING = frozenset(
    "never not no always must should avoid only unless except exception if when but "  # noqa: SIM905
    "use prefer keep".split()
)
_FEWEST_WORDS = 3


def spaced_words(text: str) -> str:
    """The words, each between spaces, so that `in` finds whole words only."""
    words = " ".join(re.findall(_WORD, re.sub(_LEFT_OUT, "", fold(text))))
    return re.sub(r" (?:do not|donts?)(?= )", " never", f" {words} ")


def written_words(document: str) -> str:
    """The words of a whole file, without comments, struck text and lore's own mirror block."""
    return spaced_words(re.sub(_NOT_SAID, " ", document))


def quoted_parts(text: str) -> Iterator[tuple[str, str]]:
    """The ways to read an entry as the words of a heading and then those of a quotation."""
    yield "", spaced_words(text)
    heading, _, rest = text.partition(": ")
    if rest:
        yield spaced_words(heading), spaced_words(rest)


def is_written_in(text: str, written: str) -> bool:
    """Whether a file with these `written_words` holds the rule."""
    for heading, quoted in quoted_parts(text):
        # The items of a list under "Never:" do not repeat that word.
        item = quoted.removeprefix(" never") if " never " in written else quoted
        is_telling = len(quoted.split()) >= _FEWEST_WORDS
        if is_telling and heading in written and item in written:
            return True
    return False


def repeats_rule(text: str, rule: Statement) -> bool:
    """Whether the entry says the rule, and leaves out nothing that binds or limits."""
    clauses = [spaced_words(each).split() for each in re.split(_CLAUSE_END, rule.text)]
    around = spaced_words(f"{rule.title} {rule.text}")
    for heading, quoted in quoted_parts(text):
        if heading not in around:
            continue
        wanted = quoted.split()
        for first in range(len(clauses)):
            said: list[str] = []
            last = first
            while last < len(clauses) and len(said) < len(wanted):
                said += clauses[last]
                last += 1
            rest = {word for clause in clauses[:first] + clauses[last:] for word in clause}
            if said and said == wanted and _BINDING.isdisjoint(rest - set(heading.split())):
                return True
    return False


def names_decision(text: str, title: str) -> bool:
    """Every copy of an ADR has the longer words of its title."""
    words = spaced_words(title).split()
    return bool(words) and {w for w in words if len(w) > 3} <= set(spaced_words(text).split())


def repeats_decision(text: str, title: str, written: str) -> bool:
    """Whether the entry is made of the ADR's title and of words that are in `written`."""
    words, named = spaced_words(text), spaced_words(title)
    if words == f" decided to{named}":
        return True
    if words == named:
        return " chosen " in written
    if not words.startswith(named):
        return len(words.split()) >= _FEWEST_WORDS and words in written
    rest = words[len(named) - 1 :]
    if chosen := re.fullmatch(r" chose( .+? )((?:because|since) .*)?", rest):
        return chosen[1] in written and (chosen[2] or "") in written
    return words in written or (len(rest.split()) >= _FEWEST_WORDS and rest in written)


# `sync` and `doctor --fix` write the result down, and `audit` reports it. No other command guesses.

# An entry may well state what an ADR only proposes, so such an ADR withdraws nothing.
_UNDECIDED = ("proposed", "draft")


def untagged_copies(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    """Yield each unended entry with the statement that it copies, if possible one in force."""
    if not memory.has_entries:
        return
    documents, tree = statements.every(memory.db, "document"), Tree(memory.repo)
    decisions = [each for each in documents if each.is_adr]
    by_word: dict[str, list[Statement]] = defaultdict(list)
    for each in documents:
        for word in set(spaced_words(each.text).split()):
            by_word[word].append(each)
    by_title_word: dict[str, list[Statement]] = defaultdict(list)
    for each in decisions:
        longest = max(spaced_words(each.title).split(), key=len, default="")
        by_title_word[longest].append(each)

    @cache
    def whole_file(path: str) -> str:
        try:
            return written_words(tree.text(path))
        except LoreError:
            return ""

    for entry in statements.every(memory.db, "bank"):
        if entry.ended or entry.promoted_from or entry.kind == "rejected":
            continue
        *_, (_, quoted) = quoted_parts(entry.text)
        alike = min((by_word[word] for word in quoted.split()), key=len, default=[])
        words = spaced_words(entry.text)
        found = [
            each
            for each in alike
            if words == spaced_words(each.text)
            or (not each.is_adr and repeats_rule(entry.text, each))
        ]
        if entry.layer == "DEC" and not found:
            titled = [each for word in dict.fromkeys(words.split()) for each in by_title_word[word]]
            found = _copied_decisions(entry, titled, whole_file)
        if holding := [each for each in found if not each.ended]:
            found = [each for each in holding if memory.scopes.holds_wherever(entry, each)]
        elif entry.layer != "DEC" or any(each.ended in _UNDECIDED for each in found):
            continue
        if found:
            yield entry, found[0]


def _copied_decisions(
    entry: Statement, decisions: list[Statement], whole_file: Callable[[str], str]
) -> list[Statement]:
    named = [each for each in decisions if names_decision(entry.text, each.title)]

    def found_in(words_of: Callable[[Statement], str]) -> list[Statement]:
        return [e for e in named if repeats_decision(entry.text, e.title, words_of(e))]

    if found := found_in(lambda each: spaced_words(each.text)):
        return found
    # A statement may lack the decision. The file has it, but a successor may quote it as well.
    found = found_in(lambda each: whole_file(each.file))
    return found if len(found) == 1 else []


_PLAIN_DIFF = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")


def copies_of_withdrawn_decisions(memory: Memory) -> Iterator[Finding]:
    causes = {place: copy.withdrawal for place, copy in memory.status.ended_copies.items()}
    for copy, original in untagged_copies(memory):
        if original.ended:
            cause = f"is a copy of {original.ref}, which is {fate_of(original)}"
            causes[copy.file, copy.line] = cause
    for entry in memory.bank.entries:
        if cause := causes.get((entry.file, entry.line), ""):
            yield Finding(STALE, entry, f"{place_of(entry)} {cause}; {_remedy(entry)}")


def copies_of_deleted_rules(
    memory: Memory, entries: Sequence[Entry], tree: Tree
) -> Iterator[Finding]:
    """Find the untagged rules that a document held when they were committed, and none holds now."""
    repo = memory.repo
    entries = [each for each in entries if each.layer == "CONV" and not each.value("source")]
    if not entries or not repo.head or repo.is_partial():
        return
    read = [f for f, noted in statements.notes(memory.db, "document").items() if noted[0] != "adr"]
    try:
        added = _commits_adding(repo)
        edited = _edited_rule_files(repo, next(iter(added.values()), repo.head), read)
    except MissingObjectError:
        note_loss(OLD_TEXT)
        return
    if not edited:
        return
    present = [file for file in {*read, *edited} if file in tree]
    now = _words_in(tree, present)
    # What a file that cannot be read says is unknown, and not withdrawn.
    edited = [file for file in edited if file in now or file not in tree]
    linked = {(copy.file, copy.line) for copy, _ in untagged_copies(memory)}
    entries = [each for each in entries if (each.file, each.line) not in linked]
    missing: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if not any(is_written_in(entry.text, words) for words in now.values()):
            missing[added.get(entry.id, repo.head)].append(entry)
    for commit, own in missing.items():
        then = _words_in(Tree(repo, commit), edited)
        for entry in own:
            holders = (file for file, words in then.items() if is_written_in(entry.text, words))
            if file := next(holders, None):
                cause = f"is a copy of a rule in {file}, which no longer states it"
                yield Finding(STALE, entry, f"{place_of(entry)} {cause}; {_remedy(entry)}")


def _remedy(entry: Entry) -> str:
    return f'run `lore retire {entry.id} --reason "Its source withdrew it"`'


def _commits_adding(repo: Repo) -> dict[str, str]:
    """For each entry's id, the first commit that has it. The oldest come first."""
    folders = f"{BANK}/{GLOBAL}", f"{BANK}/scopes"
    options = "--reverse", "--format=commit %H", "-p", "-U0", *_PLAIN_DIFF
    found: dict[str, str] = {}
    commit = repo.head
    for line in repo.lines("log", *options, repo.head, "--", *folders):
        if line.startswith("commit "):
            commit = line.split()[1]
        elif bullet := re.match(r"\+\W*\[([\w-]+)\]", line):
            found.setdefault(bullet[1], commit)
    return found


def _edited_rule_files(repo: Repo, since: str, read: list[str]) -> list[str]:
    """Those that were changed or deleted after that commit, even if they are younger than it."""
    from lore.sources.documents import rule_files

    options = "-z", "--name-only", "--diff-filter=MD", *_PLAIN_DIFF
    changed = {
        *repo.paths("log", "--format=", *options, f"{since}..{repo.head}", "--"),
        *repo.paths("diff", *options, repo.head, "--"),
    }
    named = rule_files.find(Project(sorted(changed), (), lambda _: "", {}))
    return sorted(changed.intersection([*read, *named]))


def _words_in(tree: Tree, files: Iterable[str]) -> dict[str, str]:
    return {
        file: written_words(content.decode(errors="replace"))
        for file, content in tree.contents(files)
        if isinstance(content, bytes)
    }
