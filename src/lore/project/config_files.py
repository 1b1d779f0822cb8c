"""Read each configuration file of a tree once, and say which tool it configures."""

import codecs
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar, cast

from lore.project.facts import Manifest
from lore.project.syntaxes import MalformedError
from lore.text.globs import ancestors
from lore.tree import Tree

T = TypeVar("T")
# Any number of tools may keep a table in these.
SHARED_FILES = ("package.json", "pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml")
_NAMED = {
    "typescript": r"[tj]sconfig(?:[.-][\w.-]+)?\.json",
    "editorconfig": r"\.editorconfig",
    "biome": r"biome\.jsonc?",
    "ruff": r"\.?ruff\.toml",
    "isort": r"\.isort\.cfg",
    "flake8": r"\.flake8",
    "mypy": r"\.?mypy\.ini",
    "pyright": r"pyrightconfig\.json",
    "pytest": r"\.?pytest\.(?:ini|toml)",
    "coverage": r"\.coveragerc",
    "pylint": r"\.?pylintrc",
    "tox": r"tox\.toml",
    "nox": r"noxfile\.py",
    "hatch": r"hatch\.toml",
    "rustfmt": r"\.?rustfmt\.toml",
    "clippy": r"\.?clippy\.toml",
    "cargo-deny": r"deny\.toml",
    "golangci-lint": r"\.golangci\.(?:ya?ml|toml|json)",
    "goreleaser": r"\.?goreleaser\.ya?ml",
    "checkstyle": r"checkstyle\.xml",
    "detekt": r"detekt\.ya?ml",
    "pre-commit": r"\.pre-commit-config\.ya?ml",
    "lefthook": r"\.?lefthook\.ya?ml",
    "lint-staged": r"\.lintstagedrc(?:\.\w+)?",
    "turbo": r"turbo\.jsonc?",
    "nx": r"nx\.json",
    "lerna": r"lerna\.json",
    "rush": r"rush\.json",
    "deno": r"deno\.jsonc?",
    "bazel": r"MODULE\.bazel|WORKSPACE(?:\.bazel)?",
    "maven": r"pom\.xml",
    "gradle": r"(?:build|settings)\.gradle(?:\.kts)?",
    "make": r"(?:GNUm|[Mm])akefile",
    "just": r"\.?[Jj]ustfile",
    "docker": r"Dockerfile|(?:docker-)?compose\.ya?ml",
    "mkdocs": r"mkdocs\.ya?ml",
}
# Those that follow the custom of `.NAMErc` and `NAME.config.js`.
_BY_CUSTOM = (
    "prettier|eslint|oxlint|stylelint|commitlint|markdownlint|lint-staged|babel|swc|jest|vitest"
    "|mocha|nyc|playwright|cypress|vite|webpack|rollup|tsup|tsdown|postcss|tailwind|next|nuxt"
    "|svelte|astro|drizzle"
)
_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile": "pipenv",
    "Cargo.lock": "cargo",
}
# Of two in one folder, the earlier is taken to be in use.
NODE_MANAGERS = ("pnpm", "yarn", "bun", "npm")
PYTHON_MANAGERS = ("uv", "poetry", "pdm", "pipenv")
_ANY_NAMED = re.compile("|".join(f"({pattern})" for pattern in _NAMED.values()))
_CUSTOMARY = re.compile(
    rf"\.({_BY_CUSTOM})rc(?:\.(?:json[c5]?|ya?ml|toml|[cm]?[jt]s))?"
    rf"|({_BY_CUSTOM})\.config\.(?:[cm]?[jt]s|json)"
)


class Sources:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.faults: dict[str, str] = {}
        self.manifests: dict[str, Manifest] = {}
        self._contents: dict[str, bytes | str] = {}
        self._parsed: dict[tuple[str, object], object] = {}

    def fetch(self, paths: Iterable[str]) -> None:
        """Read ahead: from the index or a commit, each call costs a git process."""
        if missing := [path for path in paths if path not in self._contents]:
            self._contents.update(self.tree.contents(missing))

    def text(self, path: str) -> str:
        self.fetch([path])
        content = self._contents[path]
        if isinstance(content, str):
            raise MalformedError(path, content)
        try:
            return content.decode(_encoding(path, content)).replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise MalformedError(path, "not UTF-8; save it as UTF-8", line) from None

    def parsed(self, path: str, parse: Callable[[str, str], T]) -> T:
        if (key := (path, parse)) not in self._parsed:
            try:
                self._parsed[key] = parse(path, self.text(path))
            except MalformedError as error:
                self._parsed[key] = error
            except (RecursionError, MemoryError):
                self._parsed[key] = MalformedError(path, "it is nested too deeply")
            except (ValueError, OverflowError) as error:
                self._parsed[key] = MalformedError(path, f"it cannot be parsed: {error}")
        if isinstance(found := self._parsed[key], MalformedError):
            raise found
        return cast(T, found)

    def above(self, path: str, name: str) -> list[str]:
        """List the files of that name in the folder of `path` and above it, nearest first."""
        candidates = (joined(folder, name) for folder in reversed(ancestors(folder_of(path))))
        return [each for each in candidates if each in self.tree]

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        """Note a malformed file, once, and go on after the block."""
        try:
            yield
        except MalformedError as error:
            self.faults.setdefault(error.file, str(error))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def joined(folder: str, relative: str) -> str:
    """Return the path from the root, which is itself the empty string."""
    path = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if path == "." else path


@lru_cache(maxsize=4)
def sources_of(tree: Tree) -> Sources:
    """Return the tree's one reader, since all packages of a workspace consult its root."""
    return Sources(tree)


def tool_of(path: str) -> str:
    return _tool_named(name_of(path))


def _encoding(path: str, content: bytes) -> str:
    # What `pip freeze > requirements.txt` writes in PowerShell, and pip reads.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16" if path.endswith((".txt", ".in", ".xml")) else "utf-8"
    if content.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    declares_latin = path.endswith(".xml") and re.match(rb"(?i)<\?xml[^>]*(8859-1|1252)", content)
    return "latin-1" if declares_latin or path.endswith(".properties") else "utf-8"


@lru_cache(maxsize=1 << 16)
def _tool_named(name: str) -> str:
    if (match := _ANY_NAMED.fullmatch(name)) and match.lastindex:
        return list(_NAMED)[match.lastindex - 1]
    if match := _CUSTOMARY.fullmatch(name):
        return match[1] or match[2]
    return _LOCK_FILES.get(name, "")
