"""Find the ADRs by their places, and read what a record's place says about it."""

import posixpath
import re

from lore.sources.documents.adr_words import ACCEPTED, named_status
from lore.sources.documents.document import Project

ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
_FOLDER = (
    r"[._]?(?:\d{1,3}[-_. ]{1,3})?(?:m?adrs?|(?:arch(?:itecture|itectural)?|design|tech(?:nical)?)?"
    r"[-_ ]?decisions?(?:[-_ ]?(?:records?|logs?))?|adr[-_](?:logs?|records|docs)"
    r"|(?:architecture|docs?)[-_]adrs?|(?:architektur)?entscheidungen|décisions|decisiones"
    r"|decis[oõ]es)"
)
_PROPOSALS = r"rf[cd]s?|[a-z]{1,2}[ei]ps|(?:design-)?proposals|enhancements|text"
_FOREIGN = (
    r"node_modules|vendor(?:ed)?|third[-_]?party|site-packages|(?:\w+[-_])?tests?|__\w+__"
    r"|test[-_]?data|(?:test[-_])?fixtures?|_?examples?|samples?|[._]?templates?|skills?|assets"
    r"|skeletons?|scaffolds?|cookiecutter.*|\{\{.*|i18n|versioned_docs"
)
_BLANK_FORM = (
    r"(?:adr|madr|decision|record|[\dxn]+|[\W_])*+(?:template|vorlage|modèle|plantilla)"
    r"(?:[\W_]+(?:adr|madr|short|long|bare|minimal|full|simple|light|nygard|\w\w))*+"
    r"|template.*|\D*template|(?:adr\W)?(?:x{3,}|n{3,}|yyyy).*|(?:empty|blank|example)\Wadr"
)
_DOCS = r"[._]?(?:docs?|documentation|architecture|design|github)"
_MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "composer.json", "Gemfile", "mix.exs"),
)
_SETTINGS = {
    ".adr-dir": r"\A\s*+(.+)",
    ".log4brains.yml": r"adrFolder:[ \t]*+(.+)",
    ".adr.json": r'"path":\s*+"([^"\n]+)"',
}


def find(project: Project) -> list[str]:
    """Return the files whose place or name says that they hold ADRs."""
    named = tuple(_named_folders(project))
    found = [
        path
        for path in project.files
        if path.lower().endswith(ENDINGS)
        and (_is_usual(path.lower()) or (path if "/" in path else f"./{path}").startswith(named))
        and not re.fullmatch(_BLANK_FORM, name_of(path))
    ]
    # Where a record has a folder to itself, the other files there are its attachments.
    numbered = {path for path in found if number_of(name_of(path)) is not None}
    mains = [path for path in numbered if posixpath.dirname(path).lower().endswith(name_of(path))]
    owned = tuple(posixpath.dirname(path) + "/" for path in mains)
    return sorted(path for path in found if path in numbered or not path.startswith(owned))


def find_proposals(project: Project) -> list[str]:
    """Return the numbered files that are records if they have a status, as RFCs do."""
    pages = [path for path in project.files if path.lower().endswith(ENDINGS)]
    # A repository that exists for its records sorts them by topic, with no folder named for them.
    form = r"(?i)(?:[^/]*/)?(?:adr|rfc|0+)[-_]template\.\w+"
    has_form = any(re.fullmatch(form, path) for path in pages)
    return [
        path
        for path in pages
        if (has_form or re.search(rf"(?:^|/)(?:{_PROPOSALS})/|\b(?:rfc|pep)-?\d", path.lower()))
        and number_of(name_of(path)) is not None
        and not re.fullmatch(_BLANK_FORM, name_of(path))
        and not _is_foreign(path.split("/")[:-1])
    ]


def name_of(path: str) -> str:
    """Return the file's name in lower case, or its folder's when each record has a folder."""
    folder, name = posixpath.split(posixpath.splitext(path.lower())[0])
    folder = posixpath.basename(folder)
    is_own_folder = number_of(folder) is not None and not re.fullmatch(_FOLDER + r"|\d{4}", folder)
    is_main_file = name in ("readme", "index", "_index", "adr", "decision")
    return folder if is_own_folder and is_main_file else name


def number_of(name: str) -> int | None:
    """Return the record's number in a name or title. A date is none, as records share dates."""
    found = re.match(
        r"(?i)\W{0,4}(?:(?:[a-z]+-)?adr(?:-[a-z]+)?|decision|dec|rf[cd]|[a-z]{1,2}[ei]p|[a-z]{1,2}(?=-?\d))?"
        r"[-_ #:]{0,3}"
        r"(?!\d{4}-\d\d-\d\d)(\d{1,5})(?![^\W_]|\.\d)",
        name,
    )
    return int(found[1]) if found else None


def is_index(path: str) -> bool:
    names = r"_?(?:readme|index|toc|summary|overview|sidebar|contributing|agents|claude)"
    return bool(re.fullmatch(rf"(?:adr[-_])?(?:0+[-_])?{names}(?:[._-]\w\w)?", name_of(path)))


def is_single_log(path: str) -> bool:
    name = name_of(path)
    return bool(re.fullmatch(_FOLDER, name.removesuffix("-archive").removesuffix("_archive")))


def log_of(path: str) -> str:
    """Return what the records that share one series of numbers have in common."""
    folders = path.split("/")[:-1]
    if is_single_log(path):
        return path
    if folders and folders[-1].lower() == name_of(path):
        folders.pop()
    while folders and (named_status(folders[-1]) or re.fullmatch(r"\d{4}", folders[-1])):
        folders.pop()
    return "/".join(folders)


def status_by_place(path: str) -> str | None:
    """Return the status given by a folder such as `archive`, or a mark in the file's name."""
    name = name_of(path)
    marks = re.findall(r"[.(\[]([a-z]+)[)\]]?$|^\W?([a-z]+)\W{1,2}(?:adr|\d)", name)
    marks += re.findall(r"(?:[-_](superseded|archive)$)|--([a-z]+)$", name)
    shouted = re.findall(r"(?<![A-Za-z])[A-Z]{5,}(?![A-Za-z])", posixpath.basename(path))
    names = [*path.split("/")[:-1], *map("".join, marks), *(shouted if len(shouted) == 1 else ())]
    found = [named_status(name) for name in names]
    # Above the log, such words as `legacy` and `open` name a part of the product.
    logs = (at for at, n in enumerate(names) if re.fullmatch(f"{_FOLDER}|{_PROPOSALS}", n.lower()))
    start = next(logs, -1) + 1
    found = [
        status
        for at, status in enumerate(found)
        if status and (at >= start or names[at].lower().lstrip("._").startswith("archiv"))
    ]
    return next((status for status in found if status != ACCEPTED), ACCEPTED if found else None)


def package_of(path: str, project: Project) -> tuple[str, ...]:
    """Return the package of a monorepo that holds this log, as a glob."""
    folders = path.split("/")[:-1]
    ends = (at for at, f in enumerate(folders) if re.fullmatch(f"{_DOCS}|{_FOLDER}", f.lower()))
    folders = folders[: next(ends, len(folders))]
    groups = r"packages|services|apps|libs|modules|crates|components|plugins|projects|src"
    while folders and not re.fullmatch(r"(?:web)?site|www|wiki|handbook|.*docs", folders[-1]):
        folder = "/".join(folders)
        if any(f"{folder}/{name}" in project.files for name in _MANIFESTS) or (
            len(folders) > 1 and re.fullmatch(groups, folders[-2])
        ):
            return (f"/{folder}/",)
        if f"{folder}/src" in project.folders or f"{folder}/__init__.py" in project.files:
            return (f"/{folder}/",)
        folders.pop()
    return ()


def _is_usual(path: str) -> bool:
    if not re.search(r"adr|d[eé]cis|entscheid", path):
        return False
    folders = path.split("/")[:-1]
    for at, folder in enumerate(folders):
        if re.fullmatch(_FOLDER, folder):
            # Inside a log, `tests` and `assets` are topics.
            inside = [name for name in folders[at:] if not re.fullmatch(r"tests?|assets", name)]
            return not _is_foreign(folders[:at] + inside)
    is_named = re.match(r"(?:[a-z]+[-_])?adr[-_ ]?\d", name_of(path)) or is_single_log(path)
    return bool(is_named) and not _is_foreign(folders)


def _is_foreign(folders: list[str]) -> bool:
    return any(re.fullmatch(_FOREIGN, folder.lower()) for folder in folders)


def _named_folders(project: Project) -> list[str]:
    """Return the folders that ADR tools' settings name, as the starts of their files' paths."""
    found = []
    for path in project.files:
        if not path.endswith(tuple(_SETTINGS)):
            continue
        *folders, name = path.split("/")
        if name in _SETTINGS and not _is_foreign(folders):
            for value in re.findall(_SETTINGS[name], project.text(path)):
                value = value.strip(" \t\r'\"").replace("\\", "/")
                folder = posixpath.normpath(posixpath.join(".", *folders, value))
                # In the root, only a numbered file is a record.
                found += ["./0", "./1"] if folder == "." else [folder + "/"]
    return found
