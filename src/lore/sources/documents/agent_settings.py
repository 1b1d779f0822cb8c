"""Read which rule files the agents' own settings, at a project's root, name or switch off."""

import posixpath
import tomllib
from collections.abc import Iterator
from typing import Any

from lore.errors import LoreError
from lore.platforms import AGENTS, AGENTS_FILE, AGENTS_OVERRIDE
from lore.sources.documents.document import Project
from lore.text.globs import covers
from lore.text.json_spans import Dialect, JsonText

CLAUDE, _CODEX, _GEMINI = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"
_OPENCODE = [
    top + name for top in ("", ".opencode/") for name in ("opencode.json", "opencode.jsonc")
]


class AgentSettings:
    def __init__(self, project: Project) -> None:
        self._project = project
        # Why a settings file could not be read, by its path.
        self.problems: dict[str, str] = {}
        self._excluded = self._texts(CLAUDE, "claudeMdExcludes")
        self._globs = [glob for file in _OPENCODE for glob in self._texts(file, "instructions")]
        self._fallbacks = self._texts(_CODEX, "project_doc_fallback_filenames")
        self._gemini_names = self._texts(_GEMINI, "context", "fileName")
        self._gemini_names = self._gemini_names or self._texts(_GEMINI, "contextFileName")

    def named_files(self) -> Iterator[tuple[str, str]]:
        """Yield each rule file that the settings name, with the folder that it governs."""
        files = self._project.files
        for glob in map(posixpath.normpath, self._globs):
            # A glob that matches a folder names none of the files in it.
            matches = (path for path in files if covers(glob, path))
            deep = "**" in glob
            yield from (
                (path, "") for path in matches if deep or path.count("/") == glob.count("/")
            )
        for_codex = [AGENTS_OVERRIDE, AGENTS_FILE, *self._fallbacks]
        for_continue = ["rules.md"] if ".continue" in self._project.folders else []
        for folder in ("", *self._project.folders):
            top = f"{folder}/" if folder else ""
            first = [name for name in for_codex if top + name in files][:1]
            names = (*first, *self._gemini_names, *for_continue)
            yield from ((top + name, folder) for name in names if top + name in files)

    def is_excluded_by_claude(self, path: str) -> bool:
        """Claude Code matches absolute paths, so only a glob from `**/` holds on every machine."""
        return any(glob.startswith("**/") and covers(glob, path) for glob in self._excluded)

    def loaded_first(self, agent: str) -> list[str]:
        """Return the files at the root that an agent is certain to load when it starts."""
        choices = AGENTS[agent].loads
        if agent == "gemini" and self._gemini_names:
            choices = tuple((name,) for name in self._gemini_names)
        files, unlisted = self._project.files, self._project.unlisted
        present = (
            [name for name in names if name in files or name in unlisted] for names in choices
        )
        return [names[0] for names in present if names]

    def most_bytes(self, agent: str) -> int | None:
        """Return the size beyond which an agent may not load all of a file."""
        usual = AGENTS[agent].most_bytes
        own = self._value(_CODEX, "project_doc_max_bytes") if agent == "codex" else None
        return min(own, usual) if usual and isinstance(own, int) else usual

    def _texts(self, file: str, *keys: str) -> list[str]:
        value = self._value(file, *keys)
        listed = value if isinstance(value, list) else [value]
        return [each for each in listed if each and isinstance(each, str)]

    def _value(self, file: str, *keys: str) -> Any:
        text = self._project.text(file) if file in self._project.files else ""
        try:
            if file == _CODEX:
                return tomllib.loads(text).get(keys[0])
            return JsonText(file, text, Dialect(comments=True, trailing_commas=True)).get(keys)
        except (LoreError, tomllib.TOMLDecodeError, RecursionError):
            self.problems[file] = "it does not parse, so lore cannot tell which rule files it names"
            return None
