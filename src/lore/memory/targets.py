"""What a typed target means, and which records apply to it."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from lore.errors import LoreError
from lore.files import leads_outside, relative_path, true_case
from lore.git.blame import Blame, as_ranges, blame, line_history
from lore.git.checkout import left_out
from lore.git.diff import staged_renames
from lore.git.process import decode_path, note_loss
from lore.git.repo import Repo
from lore.index import record_rows
from lore.index.commits import NamePeriod
from lore.memory.lifecycle import RecordState, with_successors
from lore.memory.session import Memory
from lore.text.globs import (
    ancestors,
    fixed_folder,
    is_glob,
    is_within,
    matches_pathspec,
    rooted,
    split_symbol,
)
from lore.text.plain import describe_lines, nearest, shell_word
from lore.tree import Tree

if TYPE_CHECKING:
    from lore.memory.anchors import Outline


class Target(NamedTuple):
    """What somebody asks about: a file, a folder, a glob or some lines."""

    typed: str
    # `file`, `directory`, `glob` or `line-range`.
    kind: str
    # From the root, with forward slashes.
    path: str
    exists: bool
    lines: tuple[int, int] | None = None
    # It came from a diff, which also lists the name that a renamed file had.
    is_changed: bool = False
    # The name that was typed, from the root, if it leads to `path` through a symbolic link.
    link: str = ""
    # For `FILE::NAME`, the lines of each definition with that name. `lines` is the first of them.
    spans: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of_file(cls, path: str, *, is_changed: bool = False) -> "Target":
        """Return the target for a file that lore found by itself, and so need not look up."""
        return cls(path, "file", path, exists=True, is_changed=is_changed)

    @property
    def is_file(self) -> bool:
        return self.kind in ("file", "line-range")

    def pieces(self) -> list["Target"]:
        """Return one target for each run of lines, since a symbol's overloads may lie apart."""
        return [self._replace(lines=span, spans=()) for span in self.spans] or [self]

    def links(self) -> list["Target"]:
        """Return the link as a target of its own, since guidance may be about either name."""
        return (
            [Target.of_file(self.link, is_changed=True)._replace(typed=self.typed)]
            if self.link
            else []
        )

    def holds(self, path: str) -> bool:
        if self.kind == "glob":
            return matches_pathspec(self.path, path)
        return is_within(path, self.path)


class CoveredFiles(NamedTuple):
    """The files that a target stands for: by name today, and under every name they had."""

    paths: list[str]
    lineage: set[NamePeriod]


def parse_target(memory: Memory, typed: str) -> Target:
    """Find what a typed target means, and warn if another repository has its memory."""
    target = _read_target(memory, typed)
    if elsewhere := where_to_ask(memory.repo, target):
        memory.warn(elsewhere)
    return target


def from_root(repo: Repo, typed: str) -> str:
    """Turn a path typed in the caller's folder into git's name for it."""
    if not typed or "\0" in typed:
        raise LoreError("the target is empty", hint="name a file or a folder", field="target")
    full = os.path.normpath(repo.on_disk(os.path.join(repo.prefix, typed)))
    # Git knows a link by its own name, but nothing by a name that passes through one.
    folder, name = (full, "") if os.path.isdir(full) else os.path.split(full)
    real = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    relative = relative_path(true_case(repo.root, real), repo.root)
    if leads_outside(relative):
        raise LoreError(f"{typed} is outside the repository at {repo.root}", field="target")
    if ".git" in relative.split("/"):
        raise LoreError(f"{typed} is git's own, and no file of the project", field="target")
    return "" if relative == "." else decode_path(os.fsencode(relative))


def linked_file(repo: Repo, path: str) -> str:
    """Return the project's file that a link leads to. Any other path stands for itself."""
    if not os.path.islink(repo.on_disk(path)):
        return path
    try:
        real = from_root(repo, os.path.realpath(repo.on_disk(path)))
    except LoreError:
        return path
    return real if _kind_of(repo, real) == "file" else path


def claimed_globs(
    memory: Memory, record: RecordState, earlier_names: Mapping[str, set[str]]
) -> list[str]:
    """Return a record's `Applies-to` as globs from the root, with each file's name of today."""
    today = {old: path for path, names in earlier_names.items() for old in names}
    (content,) = record_rows.contents(memory.db, [record.shown.id]).values()
    globs = []
    for pattern in content.values("Applies-to"):
        file, name = split_symbol(rooted(pattern))
        glob = "/" + (today.get(file, file) or "**")
        globs.append(f"{glob}::{name}" if name else glob)
    return globs


def covered_files(memory: Memory, target: Target, *, past_too: bool = False) -> CoveredFiles:
    """Return a target's files. With `past_too`, those that have left its names count as well."""
    files = memory.files
    is_single = target.kind in ("file", "line-range")
    folder = fixed_folder(target.path) if target.kind == "glob" else target.path

    named = {} if is_single else {p: i for p, i in files.below(folder).items() if target.holds(p)}
    # A submodule is a folder on disk and a single name to git.
    if own_id := files.id_of(target.path):
        named[target.path] = own_id
    old_name = None
    may_be_renamed = is_single and target.exists and not target.is_changed
    if may_be_renamed and not (own_id and files.has_history([own_id])):
        old_name = staged_renames(memory.repo).get(target.path)
    if old_name and (old_id := files.id_of(old_name)):
        named[old_name] = old_id
    periods = []
    for path, path_id in named.items():
        last = files.period_at(path_id)
        if past_too:
            periods += files.all_periods(path_id)
        elif is_single or not _has_moved_out(memory, target, path, last):
            periods.append(last)
    paths = [] if target.kind == "glob" else [target.path, *filter(None, [old_name])]
    in_doubt = target.kind == "glob" and not files.has_history(t.path_id for t in periods)
    if not is_single and (in_doubt or files.has_claims()):
        paths += filter(target.holds, memory.repo.tracked_files())
    return CoveredFiles(paths, files.with_earlier_names(periods))


def files_of(memory: Memory, targets: Iterable[Target]) -> list[str]:
    """Return the names that targets stand for today. A folder stands for itself too."""
    names: list[str] = []
    tracked: list[str] | None = None
    for target in targets:
        names += [] if target.kind == "glob" else [target.path]
        if target.kind in ("glob", "directory"):
            tracked = memory.repo.tracked_files() if tracked is None else tracked
            names += filter(target.holds, tracked)
    return names


def where_to_ask(repo: Repo, target: Target, command: str = "brief") -> str | None:
    """Say where the memory is of a target in a submodule, or a nested work tree or repository."""
    for folder in reversed(ancestors(target.path)[1:]):
        if not os.path.lexists(repo.on_disk(f"{folder}/.git")):
            continue
        # A folder whose files this repository tracks is its own, whatever else lies in it.
        if set(repo.paths("ls-files", "-z", "--", repo.real_name(folder))) - {folder}:
            continue
        place = shell_word(relative_path(repo.on_disk(folder), repo.on_disk(repo.prefix)))
        name = shell_word(target.path[len(folder) + 1 :] or ".")
        return (
            f"{target.path} belongs to the repository in {folder}, which has its own memory; "
            f"ask there, as in `lore -C {place} {command} {name}`"
        )
    return None


def records_in(memory: Memory, covered: CoveredFiles) -> set[RecordState]:
    """Return the records that changed or claim these files, and those that took their place."""
    identities = memory.files.records_touching(covered.lineage)
    if memory.files.has_claims():
        identities |= memory.files.records_claiming(covered.paths, covered.lineage)
    found = fresh = with_successors(memory.lifecycle.settle(identities))
    # An empty commit that corrects a line holds where that line did.
    while True:
        correctors = {each for record in fresh for each in record.correctors}
        later = {each for each in correctors - found if not each.shown.has_claims}
        if not later:
            return found
        changed = memory.files.changed_by(record.shown.commit_id for record in later)
        empty = (record.shown.identity for record in later if record.shown.commit_id not in changed)
        fresh = with_successors(memory.lifecycle.settle(empty)) - found
        found = found | fresh


def records_for(memory: Memory, target: Target, *, past_too: bool = False) -> set[RecordState]:
    """Return every record that applies to a target, whatever its status."""
    if target.lines:
        spans, is_whole = blame_target(memory, target)
        commits = {span.commit for span in spans}
        if past_too:
            for lines in target.spans or [target.lines]:
                commits.update(line_history(memory.repo, target.path, lines))
        records = with_successors(records_of_commits(memory, commits))
        records = _with_anchored(memory, target, records)
        return records if is_whole else records | records_in(memory, covered_files(memory, target))
    covered = covered_files(memory, target, past_too=past_too)
    if not target.exists:
        explain_absence(memory, target, covered)
    by_link = (records_for(memory, link, past_too=past_too) for link in target.links())
    return records_in(memory, covered).union(*by_link)


def blame_target(memory: Memory, target: Target) -> Blame:
    """Return who wrote a target's lines. Unless that is whole, all the file's records count."""
    if not target.exists:
        raise LoreError(f"no such file: {target.path}", field="target")
    if elsewhere := where_to_ask(memory.repo, target):
        raise LoreError(elsewhere, field="target")
    blamed = [blame(memory.repo, target.path, piece.lines) for piece in target.pieces()]
    spans = [span for each in blamed for span in each.spans]
    is_whole = all(each.is_whole for each in blamed)
    if not is_whole:
        note_loss(f"some lines of {target.path} cannot be traced, so all its decisions count")
    if uncommitted := as_ranges(span for span in spans if not span.commit):
        memory.warn(f"{target.path}: {describe_lines(uncommitted)} not committed yet")
    return Blame(spans, is_whole)


def records_of_commits(memory: Memory, hashes: Iterable[str]) -> list[RecordState]:
    found = record_rows.in_commits(memory.db, hashes)
    return memory.lifecycle.settle(identity for _, identity in found)


def explain_absence(memory: Memory, target: Target, covered: CoveredFiles) -> None:
    """Warn that a target does not exist, so that it does not pass for one with no rules."""
    files = memory.files
    has_history = files.has_history(period.path_id for period in covered.lineage)
    if target.kind == "glob":
        if not has_history and not covered.paths:
            memory.warn(f"{target.typed} matches no file")
    elif not has_history:
        meant = _likely_meant(memory.repo, target.path)
        hint = f"; did you mean {meant}?" if meant else ""
        memory.warn(f"{target.typed} does not exist, and no record's commit touched it{hint}")
    elif path_id := files.id_of(target.path):
        later = files.with_later_names(files.renamed_to(files.period_at(path_id)))
        names = sorted(files.path_of(last.path_id) for last in later if not files.renamed_to(last))
        if names:
            memory.warn(f"{target.typed} was renamed to {', '.join(names)}")


def _kind_of(repo: Repo, path: str) -> str | None:
    """Return `file`, `directory` or None. What a sparse checkout leaves out still exists."""
    if os.path.lexists(repo.on_disk(path)):
        return "directory" if os.path.isdir(repo.on_disk(path)) else "file"
    if hidden := left_out(repo.root, path):
        return "file" if path in hidden else "directory"
    return None


def _existing(repo: Repo, typed: str) -> Target | None:
    named = from_root(repo, typed)
    if not (kind := _kind_of(repo, named)):
        return None
    path = linked_file(repo, named)
    full = true_case(repo.root, os.path.normpath(repo.on_disk(os.path.join(repo.prefix, typed))))
    spelled = decode_path(os.fsencode(relative_path(full, repo.root)))
    # The repository itself may have been reached through a link.
    link = named if spelled == "." or leads_outside(spelled) else spelled
    return Target(typed, kind, path, exists=True, link=link if link != path else "")


def _read_target(memory: Memory, typed: str) -> Target:
    repo = memory.repo
    if found := _existing(repo, typed):
        return found
    if split_symbol(typed)[1]:
        return _symbol_target(repo, typed)
    path = from_root(repo, typed)
    if ranged := re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", typed, re.DOTALL):
        first, last = int(ranged[2]), int(ranged[3] or ranged[2])
        if not 0 < first <= last:
            hint = "lines count from 1, and the first comes first"
            raise LoreError(f"{typed} is no line range", hint=hint, field="target")
        if (file := _existing(repo, ranged[1])) and file.kind == "file":
            return file._replace(typed=typed, kind="line-range", lines=(first, last))
        return Target(
            typed, "line-range", from_root(repo, ranged[1]), exists=False, lines=(first, last)
        )
    path_id = memory.files.id_of(path)
    if path_id and memory.files.has_history([path_id]):
        return Target(typed, "file", path, exists=False)
    if memory.files.has_history(memory.files.below(path).values()):
        return Target(typed, "directory", path, exists=False)
    if is_glob(typed):
        return Target(typed, "glob", path, exists=False)
    return Target(
        typed, "directory" if typed.endswith(("/", os.sep)) else "file", path, exists=False
    )


def _symbol_target(repo: Repo, typed: str) -> Target:
    path, name = split_symbol(typed)
    if not (file := _existing(repo, path)) or file.kind != "file":
        meant = _likely_meant(repo, from_root(repo, path))
        hint = f"did you mean {meant}?" if meant else "a symbol is named as FILE::NAME"
        raise LoreError(f"no such file: {path}", hint=hint, field="target")
    spans = tuple(_outline(repo, file.path).require(name, "target"))
    return file._replace(typed=typed, kind="line-range", lines=spans[0], spans=spans)


def _outline(repo: Repo, path: str) -> "Outline":
    from lore.memory.anchors import Outline

    return Outline.read(Tree(repo), path)


def _has_moved_out(memory: Memory, target: Target, path: str, period: NamePeriod) -> bool:
    if target.kind == "directory" and not target.exists:
        return False
    moved = memory.files.renamed_to(period)
    return bool(moved) and not os.path.lexists(memory.repo.on_disk(path))


def _with_anchored(memory: Memory, target: Target, records: set[RecordState]) -> set[RecordState]:
    """Add the records that name a symbol in these lines, and drop those that name another."""
    if not (anchored := set(memory.lifecycle.settle(record_rows.claiming_symbols(memory.db)))):
        return records
    outline, covered = _outline(memory.repo, target.path), covered_files(memory, target)
    names = {target.path: {memory.files.path_of(each.path_id) for each in covered.lineage}}
    asked = [piece.lines for piece in target.pieces() if piece.lines]
    found = set(records)
    for record in anchored & records_in(memory, covered):
        globs = claimed_globs(memory, record, names)
        if any(outline.limits(globs)):
            is_held = any(outline.holds_in(globs, lines) for lines in asked)
            found = found | {record} if is_held else found - {record}
    return found


def _likely_meant(repo: Repo, path: str) -> str | None:
    """Return the tracked path that differs only in spelling, or in its start, or by a slip."""
    name = path.rpartition("/")[2]
    folder = path.removesuffix(name)
    # Agents create files all day, so a folder that exists spares the list of all files.
    within = [repo.real_name(folder)] if folder and os.path.isdir(repo.on_disk(folder)) else []
    files = repo.paths("ls-files", "-z", "--", *within)
    # Another system may ignore letter case, and separate folders with a backslash.
    spelled = path.replace("\\", "/").lower()
    alike = (file[: len(path)] for file in files if is_within(file.lower(), spelled))
    if respelled := next((each for each in alike if each != path), None):
        return respelled
    if len(deeper := [file for file in files if file.endswith(f"/{path}")]) == 1:
        return deeper[0]
    below = (file.removeprefix(folder) for file in files if file.startswith(folder))
    neighbours = [each for each in below if "/" not in each and each != name]
    near = nearest(name, neighbours, cutoff=0.85)
    return folder + near[0] if near else None
