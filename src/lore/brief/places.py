"""Gather the lines of a brief that is about files or folders."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from lore.brief.documents import from_documents
from lore.brief.guidance import FileGuidance, worth_showing
from lore.brief.judged import Line
from lore.brief.render import BriefItem, item_of, key_of
from lore.brief.request import Gathered, Request
from lore.brief.reverts import lasting_reverts, told_reverts
from lore.files import is_folder
from lore.index import record_rows
from lore.index.files import Tenure
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory
from lore.memory.targets import Reach, Target, explain_absence, files_of, reach_of, records_in
from lore.statement import Statement
from lore.text.globs import names_symbols

if TYPE_CHECKING:
    from lore.brief.anchored import Anchored
    from lore.git.diff import Patch

# The files after these are judged together, as a folder is.
_MOST_FILES_JUDGED = 12
_MOST_RECORDS_OF_FOLDER = 300
_MOST_REVERTS, _MOST_WITH_FIXES = 3, 3
# So many entries that are aimed at the file go before its commits' lines, and the others after.
_LEADING_ENTRIES = 5
# Project-wide rules fill a brief up to this many lines, though a few always get in.
_USUAL_LINES, _LEAST_GENERAL = 9, 3


class Places:
    def __init__(self, memory: Memory, targets: Sequence[Target], request: Request) -> None:
        self._memory, self._targets, self._request = memory, targets, request
        self._files: list[FileGuidance] = []
        # The folders, globs, new files and whatever else is not judged by its own text.
        self._rest, self._together = list[Target](), Reach([], set())
        self._lineage: set[Tenure] = set()
        self._is_rough = False
        # The refs of the statements that are anchored to symbols which were not asked about.
        self._elsewhere: set[str] = set()
        has_records = record_rows.has_any(memory.db)
        for target in targets:
            reach, is_new = self._reach(target, has_records)
            self._lineage |= set() if is_new else reach.lineage
            is_file = target.kind in ("file", "line-range") and target.exists and not is_new
            if has_records and is_file and len(self._files) < _MOST_FILES_JUDGED:
                self._files.append(FileGuidance(memory, target, reach, request.deadline))
            elif has_records:
                self._rest.append(
                    target._replace(path=_folder_of(target.path)) if is_new else target
                )
                self._together.paths.extend(reach.paths)
                self._together.lineage.update(reach.lineage)

    def gather(self) -> Gathered:
        memory, request = self._memory, self._request
        stored = memory.statements_in(files_of(memory, self._targets)) if memory.has_bank else []
        if anchored := self._anchored(stored):
            self._elsewhere = anchored.left_out
            stored = [each for each in stored if each.ref not in self._elsewhere]
        behind, untested = self._behind()
        undone, explaining = self._plain_history(behind)
        own = [self._item(line) for line in self._chosen_lines()]
        reverts = lasting_reverts(memory, self._lineage)
        tried = told_reverts(memory, reverts, request.budget // 20 if request.everything else 8)
        documents = from_documents(memory, self._targets, request)
        aimed = general = others = list[BriefItem]()
        if stored:
            from lore.brief.written import choose

            choice = choose(memory, stored, self._targets, request.task)
            room = max(_USUAL_LINES - len(own) - len(choice.aimed), _LEAST_GENERAL)
            left = [*choice.general[room:], *choice.others] if request.everything else []
            aimed, general, others = (
                [item_of(memory, each) for each in part]
                for part in (choice.aimed, choice.general[:room], left)
            )
        leading, trailing = aimed[:_LEADING_ENTRIES], aimed[_LEADING_ENTRIES:]
        items = [*undone, *behind, *explaining, *leading, *own, *trailing, *general]
        items += documents.chosen
        items += [*tried[:_MOST_REVERTS], *untested, *([] if own or aimed else self._past_fixes())]
        if request.everything:
            items += [
                *map(self._item, self._lines(whole=True)),
                *tried,
                *others,
                *documents.others,
                *self._untested(),
            ]
        keys = {key for file in self._files for key in file.keys}
        keys.update(key_of(line.statement.text) for line in self._rest_lines)
        keys.update(item.key for item in tried)
        if stored:
            promoted = {entry.ref for entry in memory.status.promoted.values()}
            keys.update(key_of(s.text) for s in stored if s.ref not in promoted or not self._files)
        unread = sum(
            record.shown.guidance_lines for record in self._rest_records[self._most_read :]
        )
        unread += documents.left
        if anchored:
            items, keys = anchored.noted(items), keys - anchored.left_out_keys
        return Gathered(
            items, keys, unread, is_rough=self._is_rough or any(f.is_rough for f in self._files)
        )

    def _anchored(self, stored: list[Statement]) -> "Anchored | None":
        memory = self._memory
        if not (
            any(names_symbols(s.paths) for s in stored) or record_rows.claiming_symbols(memory.db)
        ):
            return None
        from lore.brief.anchored import Anchored

        names = {
            file.target.path: {memory.files.path_of(each.path_id) for each in file.reach.lineage}
            for file in self._files
        }
        return Anchored(memory, self._targets, stored, names)

    def _chosen_lines(self) -> list[Line]:
        task = self._request.task
        lines = self._lines(whole=bool(task))
        if task:
            from lore.brief.boost import for_task

            lines = for_task(lines, task)
        count = len(self._files) + len(self._rest)
        return worth_showing(lines, max(count, 1))

    def _lines(self, *, whole: bool) -> list[Line]:
        lines = list(self._rest_lines)
        for file in self._files:
            own = file.lines if whole else file.best
            if file.target.is_changed or self._request.part:
                from lore.brief.boost import as_it_stands

                own = as_it_stands(self._memory, file, own, self._request)
            lines += own
        lines = [line for line in lines if line.statement.ref not in self._elsewhere]
        ranked = sorted(lines, key=lambda line: -line.worth)
        return _first_of_each(ranked)

    def _item(self, line: Line) -> BriefItem:
        overturned = line.overturned_by and f"overturned by {line.overturned_by}"
        return item_of(self._memory, line.statement, overturned, "code gone" * bool(line.gone))

    def _behind(self) -> tuple[list[BriefItem], list[BriefItem]]:
        """What the records behind the changed or given lines say, and what they left untested."""
        files = [each for each in self._files if each.target.lines or each.target.is_changed]
        if not files:
            return [], []
        from lore.brief.behind import records_behind, untested_behind
        from lore.brief.touched import authors_in

        found = authors_in(self._memory, files, self._patches, self._request)
        authors = sum(found.values(), Counter[str]())
        if not record_rows.in_commits(self._memory.db, authors):
            return [], []
        # Of a line that several files have, the judgement that is kindest to it counts.
        judged = sorted(
            (line for f in files if found.get(f) for line in f.lines), key=lambda j: j.worth
        )
        return records_behind(self._memory, authors, judged), untested_behind(self._memory, authors)

    @cached_property
    def _patches(self) -> "list[Patch]":
        changed = [target.path for target in self._targets if target.is_changed and not target.link]
        if not (changed and self._request.base):
            return []
        from lore.git.diff import working_patches

        # Asking for all files, git also sees what moved between them.
        paths = changed if self._request.is_unasked else ()
        found = working_patches(self._memory.repo, self._request.base, paths)
        return [each.only(self._request.replaced) for each in found]

    def _plain_history(self, behind: list[BriefItem]) -> tuple[list[BriefItem], list[BriefItem]]:
        """The commits that the change undoes, and those that explain its lines."""
        asked = [target for target in self._targets if target.lines and target.exists]
        if not (self._memory.repo.head and (asked or self._patches)):
            return [], []
        from lore.brief.repeat import kept_about_lines

        told = {item.ref.partition(".")[0] for item in behind}
        try:
            return kept_about_lines(self._memory, self._patches, asked, self._request, told)
        except TimeoutError:
            self._is_rough = True
            return [], []

    def _past_fixes(self) -> list[BriefItem]:
        files = [
            t.path for t in self._targets if t.kind == "file" and t.exists and not t.is_changed
        ]
        if self._request.is_unasked or not (
            self._memory.repo.head and 0 < len(files) <= _MOST_WITH_FIXES
        ):
            return []
        from lore.brief.fixes import past_fixes

        return [
            each
            for path in files
            for each in past_fixes(self._memory, path, self._request.task, len(files) > 1)
        ]

    def _untested(self) -> list[BriefItem]:
        from lore.brief.behind import untested

        records = {
            a for file in self._files for a in records_in(self._memory, file.reach) if a.is_active
        }
        return untested(
            self._memory, [a.shown for a in newest_first(records.union(self._rest_records))]
        )

    @property
    def _most_read(self) -> int:
        return max(_MOST_RECORDS_OF_FOLDER, self._request.budget // 10 * self._request.everything)

    @cached_property
    def _rest_records(self) -> list[Standing]:
        found = records_in(self._memory, self._together) if self._rest else ()
        return newest_first(record for record in found if record.is_active)

    @cached_property
    def _rest_lines(self) -> list[Line]:
        if not (records := self._rest_records[: self._most_read]):
            return []
        from lore.brief.folder_lines import judge_folder

        names = {self._memory.files.path_of(each.path_id) for each in self._together.lineage}
        return judge_folder(
            self._memory, records, names.__contains__, all(t.kind == "file" for t in self._rest)
        )

    def _reach(self, target: Target, has_records: bool) -> tuple[Reach, bool]:
        """Also whether it is a new file, which gets the guidance of the files beside it."""
        memory = self._memory
        # Without records, a staged rename is not worth a git process to find.
        reach = reach_of(memory, target if has_records else target._replace(is_changed=True))
        if not target.exists and not target.is_changed:
            explain_absence(memory, target, reach)
        if target.kind != "file" or memory.files.has_history(t.path_id for t in reach.lineage):
            return reach, False
        if target.exists and (
            target.is_changed or not has_records or memory.repo.has_file(target.path)
        ):
            return reach, False
        if not target.exists:
            memory.warn(f"{target.typed} is treated as a new file, so it gets its folder's rules")
        reach.lineage.update(_neighbours(memory, target.path))
        return reach, True


def _first_of_each(lines: Iterable[Line]) -> list[Line]:
    found: dict[str, Line] = {}
    for line in lines:
        found.setdefault(key_of(line.statement.text), line)
    return list(found.values())


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _neighbours(memory: Memory, path: str) -> set[Tenure]:
    """The files beside one that is still to be made, in the nearest folder that exists."""
    files, repo, folder = memory.files, memory.repo, _folder_of(path)
    while folder and not is_folder(repo.root, repo.real_name(folder)):
        folder = _folder_of(folder)
    below = files.below(folder).items()
    beside = (files.tenure_at(path_id) for name, path_id in below if _folder_of(name) == folder)
    return files.with_earlier_names(tenure for tenure in beside if not files.renamed_to(tenure))
