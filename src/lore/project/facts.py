"""Define what the scanner finds, and the names that a dependency goes by."""

import re
from typing import NamedTuple

# Parts of a name that many packages share, and that so name none of them.
_GENERIC = frozenset(
    "api apis app base bom cli client cmd code com common commons config core dependencies dev "  # noqa: SIM905
    "errors github go gradle io java js kit lib library main maven net node org parent pkg "
    "plugin plugins runtime sdk server starter sync sys test testing text time tool tools types "
    "util utils web".split()
)
_ALSO_CALLED = {
    "tailwindcss": ("tailwind", "tailwind css"),
    "next": ("next.js", "nextjs"),
    "nuxt": ("nuxt.js", "nuxtjs"),
    "vue": ("vue.js", "vuejs"),
    "react": ("react.js", "reactjs"),
    "express": ("express.js", "expressjs"),
    "three": ("three.js",),
    "d3": ("d3.js",),
    "moment": ("moment.js",),
    "dayjs": ("day.js",),
    "solid-js": ("solidjs",),
    "@sveltejs/kit": ("sveltekit",),
    "@nestjs/core": ("nest.js",),
    "@biomejs/biome": ("biome",),
    "@mui/material": ("mui", "material ui"),
    "@reduxjs/toolkit": ("redux toolkit", "rtk"),
    "@tanstack/react-query": ("tanstack query",),
    "turbo": ("turborepo",),
    "drizzle-orm": ("drizzle",),
    "beautifulsoup4": ("beautifulsoup", "beautiful soup", "bs4"),
    "djangorestframework": ("django rest framework", "drf"),
    "scikit-learn": ("sklearn",),
    "torch": ("pytorch",),
    "opencv-python": ("opencv", "cv2"),
    "pillow": ("pil",),
    "psycopg2-binary": ("psycopg2",),
    "python-dateutil": ("dateutil",),
    "python-dotenv": ("dotenv",),
    "actix-web": ("actix",),
}
# A JVM library is many artifacts that share a group and a version.
_FAMILIES = {
    "org.springframework.boot": "spring boot",
    "org.springframework.cloud": "spring cloud",
    "org.springframework.security": "spring security",
    "org.springframework.data": "spring data",
    "org.springframework": "spring framework",
    "com.fasterxml.jackson": "jackson",
    "com.fasterxml.jackson.core": "jackson",
    "org.junit.jupiter": "junit",
    "org.hibernate.orm": "hibernate",
}


class Spot(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0]


class Dependency(NamedTuple):
    # As the manifest spells it: `@types/node`, `Flask`, `github.com/spf13/cobra`, `group:artifact`.
    name: str
    # The requirement, with variables and workspace catalogs resolved; empty if there is none.
    version: str
    # `main`, `dev`, `optional` or `indirect`.
    group: str
    # `npm`, `python`, `cargo`, `go` or `jvm`.
    ecosystem: str
    spot: Spot
    # If `name` is only what the code calls it: the registry's name, which is listed too.
    renames: str = ""


class Runtime(NamedTuple):
    """A language or tool version that the project asks for."""

    # In lower case: `python`, `node`, `go`, `rust`, `java`, `kotlin`, `pnpm`, `gradle`, ...
    name: str
    # A minimum is spelled `>=1.70`, and a bare `20` or `1.21` means that version.
    version: str
    spot: Spot


class Script(NamedTuple):
    name: str
    # `npm` (any package.json script), `make`, `just`, `tox`, `nox`, `cargo` (an alias), or `python`
    # (an entry point, or a task of hatch, pdm or poe). A command of `ci` has no name.
    runner: str
    command: str
    spot: Spot


class Setting(NamedTuple):
    """One scalar in a tool's configuration."""

    # In lower case: `typescript`, `prettier`, `eslint`, `ruff`, `mypy`, `editorconfig`, ...
    tool: str
    # Dotted, below the tool's own table: `compilerOptions.strict`, `format.quote-style`.
    key: str
    value: str | int | float | bool
    spot: Spot


class Manifest(NamedTuple):
    file: str
    ecosystem: str
    # The package's own; empty if the file gives none.
    name: str = ""
    description: str = ""
    dependencies: tuple[Dependency, ...] = ()
    runtimes: tuple[Runtime, ...] = ()
    scripts: tuple[Script, ...] = ()


class Workspace(NamedTuple):
    """One package of a larger repository."""

    # Unique, and safe as a scope's name: `web` for `@acme/web`.
    name: str
    folder: str
    description: str
    # `pnpm`, `yarn`, `npm`, `lerna`, `nx`, `rush`, `cargo`, `go`, `uv`, `bazel`, `maven`, `gradle`.
    kind: str
    # Where it is declared.
    spot: Spot


def canonical_name(name: str, ecosystem: str) -> str:
    """Return one name for all the spellings that the ecosystem takes for a package."""
    name = name.strip().lower()
    if ecosystem == "python":
        return re.sub(r"[-_.]+", "-", name)
    if ecosystem == "go":
        # A major version is part of a module's path, but it is still the same library.
        return re.sub(r"[/.]v\d+$", "", name)
    return name.replace("_", "-") if ecosystem == "cargo" else name


def spoken_names(dependency: Dependency) -> list[str]:
    """Return what people call a dependency, in lower case and with its full name first."""
    full = dependency.name.lower()
    name = canonical_name(full, dependency.ecosystem)
    if dependency.ecosystem == "go":
        short = _go_names(name)
    elif dependency.ecosystem == "jvm":
        short = _jvm_names(name)
    elif dependency.ecosystem == "npm":
        short = [*_scoped_names(name), *_ALSO_CALLED.get(name, ())]
    else:
        short = [name.replace("-", "_"), *_ALSO_CALLED.get(name, ())]
    short = [each for each in short if len(each) > 1 and each not in _GENERIC]
    spaced = [each.replace("-", " ") for each in (name, *short) if re.fullmatch(r"[\w-]+", each)]
    return list(dict.fromkeys([full, name, *short, *spaced]))


def _scoped_names(name: str) -> list[str]:
    scope, slash, package = name.removeprefix("@").partition("/")
    if not slash or scope == "types":
        return []
    if package in ("core", "client", "server", "test", "cli", "sdk", scope):
        return [scope] if package in ("core", scope) else [scope, f"{scope} {package}"]
    # `@sentry/react` is not React, but `@tanstack/react-query` is React Query.
    return [package] if "-" in package else [f"{scope} {package}"]


def _go_names(name: str) -> list[str]:
    host, *parts = name.split("/")
    if not parts:
        return []
    is_forge = host in ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")
    # Below a repository, `service/s3` is a part of the library and no library itself.
    last = parts[1] if is_forge and len(parts) > 1 else parts[-1]
    bare = re.sub(r"^(?:go|golang)-|[-.]go$", "", last)
    return ["/".join(parts), *([] if host == "golang.org" else [last, bare])]


def _jvm_names(name: str) -> list[str]:
    group, _, artifact = name.partition(":")
    family = _FAMILIES.get(group)
    owner = group.rpartition(".")[2]
    if not artifact:
        return [family or owner] if "kotlin" not in group else []
    plugin = re.fullmatch(r"maven-(.+)-plugin|(.+)-maven-plugin", artifact)
    bare = re.sub(r"-(?:core|api|bom|all|jvm|java|parent|classic)\b", "", artifact)
    if plugin:
        return [artifact, plugin[2] or f"maven {plugin[1]}"]
    return [artifact, bare, family or "", owner if artifact.startswith(f"{owner}-") else ""]
