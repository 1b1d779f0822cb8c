"""Tell whether what a file imports is a given module or one of its submodules."""

import posixpath
import re

from lore.formats.code.import_syntax import SYNTAX
from lore.formats.code.languages import JAVASCRIPT_FAMILY, language_of

Parts = tuple[str, ...]

# Folders that hold modules and are no part of their names.
_SOURCE_ROOTS = ("src", "lib", "lua")
# No package of Go's standard library starts with these, so they name a project's own folders.
_GO_FOLDERS = ("internal/", "pkg/", "cmd/")
_SCRIPT_ALIAS = r"[@~]/|\$(?=lib\b)"
# A file can import a module without spelling these words of its name.
_IMPLIED_WORDS = ("index", "init", "mod", "crate", "node", *_SOURCE_ROOTS)


def telling_word(name: str) -> str:
    """Return a lower-case word that is in the text or path of any file importing the module."""
    stem = name.rpartition(".")[0] if language_of(name) else name
    words = re.findall(r"[^\W_]+", stem.lower())
    return next((word for word in reversed(words) if word not in _IMPLIED_WORDS), "")


class Module:
    """The module that a rule names, as seen from one file."""

    def __init__(self, name: str, path: str, language: str) -> None:
        self._path, self._language = path, language
        self._folder = posixpath.dirname(path)
        self._is_path = "/" in name
        self._name = posixpath.normpath(self._without_prefix(name))
        self.spellings = self._spellings()

    def split(self, written: str) -> Parts:
        """Split a name into its parts, normalising differences that the language ignores."""
        if self._language == "php":
            written = written.lower()
        elif self._language in ("rust", "python"):
            written = written.replace("-", "_")
        return tuple(part for part in re.split(r"[./\\]|::", written) if part)

    def depth_in(self, parts: Parts) -> int | None:
        """Return how many of the leading parts name the module, or None if they do not name it."""
        return next((len(each) for each in self.spellings if parts[: len(each)] == each), None)

    def is_file(self, written: str, is_nearby: bool) -> bool:
        """Whether a string that is imported names the module."""
        written = self._without_prefix(written)
        if self._language in JAVASCRIPT_FAMILY:
            # Strip a version, as in `npm:a@2`, and a bundler's query, as in `a?raw`.
            written = re.sub(r"(?<=\w)@[^/]*|\?.*", "", written)
        elif self._language == "hcl":
            written = written.partition("?")[0]
        is_relative = bool(re.match(r"\.\.?(?:/|$)", written))
        if self._language == "lua" and not is_relative and self.depth_in(self.split(written)):
            return True
        if self._language == "go" and self._name.startswith(_GO_FOLDERS):
            return f"/{self._name}/" in f"/{written}/"
        is_sought = not is_nearby or SYNTAX[self._language].has_search_path
        places = [written] if is_sought and not is_relative else []
        if is_relative or is_nearby:
            place = posixpath.normpath(posixpath.join(self._folder, written))
            # `./moment` is a file of the project, even at its top, and `moment` is a package.
            if self._is_path or self._folder or "/" in place:
                places.append(place)
        elif self._language in JAVASCRIPT_FAMILY and (alias := re.match(_SCRIPT_ALIAS, written)):
            above = f"/{self._folder}/".rpartition("/src/")[0].lstrip("/")
            rest = written[alias.end() :]
            places += [posixpath.join(above, "src", rest), *[rest] * self._is_path]
        return any(self._holds(place) for place in places)

    def python_package(self, dots: int) -> list[Parts]:
        """Return the names that the package of a relative import may have."""
        folders = self.split(self._folder)
        base = folders[: max(len(folders) - dots + 1, 0)]
        # The path does not say where the top package starts. A name of several parts is
        # distinct enough to be sought at any depth; `requests` is not.
        is_distinct = all(len(each) > 1 for each in self.spellings)
        return [
            base[start:]
            for start in range(len(base))
            if is_distinct or start == 0 or base[start - 1] in _SOURCE_ROOTS
        ]

    def rust_module(self) -> Parts:
        """Return the file's module path within its crate."""
        parts = self.split(self._stem(f"/{self._path}".rpartition("/src/")[2]))
        return ("crate", *(parts[:-1] if parts[-1:] in [("mod",), ("lib",), ("main",)] else parts))

    def _holds(self, place: str) -> bool:
        # `chart.js` is another package than `chart`.
        is_package = self._language in JAVASCRIPT_FAMILY and "/" not in place and not self._is_path
        stem = place if is_package else self._stem(place)
        names = (self._name, self._stem(self._name)) if self._is_path else (self._name,)
        return f"{place}/".startswith(f"{self._name}/") or stem in names or f"{stem}/index" in names

    def _spellings(self) -> list[Parts]:
        parts = self.split(self._stem(self._name) if self._is_path else self._name)
        if not self._is_path:
            return [parts] if parts else []
        if parts[-1:] in [("__init__",), ("mod",)]:
            parts = parts[:-1]
        roots = [n + 1 for n, part in enumerate(parts[:-1]) if part in _SOURCE_ROOTS]
        top = ("crate",) if self._language == "rust" else ()
        return [each for each in (parts, *((*top, *parts[n:]) for n in roots)) if each]

    def _stem(self, place: str) -> str:
        """Strip the extension if it belongs to the importing file's language."""
        families = (JAVASCRIPT_FAMILY, ("c", "cpp"), (self._language,))
        family = next(each for each in families if self._language in each)
        return place.rpartition(".")[0] if language_of(place) in family else place

    def _without_prefix(self, written: str) -> str:
        return re.sub(f"^(?:{SYNTAX[self._language].prefix})", "", written)
