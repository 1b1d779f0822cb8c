"""Find a repository and its HEAD, and ask it small questions."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lore.errors import GitError, LoreError, NoRepositoryError
from lore.git.process import (
    RENAMES,
    MissingObjectError,
    as_input,
    ask,
    attempt,
    decode,
    decode_path,
    failure,
    note_loss,
    read,
)

# So many paths fit on any command line.
_MOST_NAMED = 200
_SPARSE_SETTING = rb"(?im)^\s*sparsecheckout\s*=\s*(\w+)"


class Repo(NamedTuple):
    root: str
    # The caller's folder below the root, with a closing slash unless empty.
    prefix: str
    git_dir: str
    common_dir: str
    # Empty before the first commit.
    head: str
    # Each `git replace` in force, as `OLD -> NEW`.
    replacements: tuple[str, ...] = ()

    def read(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run a command. If `-M` needs a blob that is missing, only exact renames are found."""
        try:
            return read(self.root, args, stdin)
        except MissingObjectError:
            if "-M" not in args:
                raise
        note_loss(RENAMES)
        at = args.index("-M")
        return read(self.root, [*args[:at], "-M100%", *args[at + 1 :]], stdin)

    def lines(self, *args: str) -> list[str]:
        return decode(self.read(*args)).splitlines()

    def paths(self, *args: str) -> list[str]:
        """Return the NUL-terminated paths that a command prints."""
        return decode_path(self.read(*args)).split("\0")[:-1]

    def real_name(self, path: str) -> str:
        """Restore the bytes that `paths` escaped because they are not UTF-8."""
        if "\\x" not in path or os.path.lexists(os.path.join(self.root, path)):
            return path
        spelled = rb"\\x([89a-f][0-9a-f])"
        raw = re.sub(spelled, lambda found: bytes([int(found[1], 16)]), os.fsencode(path))
        return os.fsdecode(raw) if decode_path(raw) == path else path

    def pathspec(self, paths: Collection[str]) -> list[str]:
        """Return arguments that limit git to these paths, or none if they would not fit."""
        is_everything = "" in paths or len(paths) > _MOST_NAMED
        return [] if is_everything else list(map(self.real_name, paths))

    def on_disk(self, path: str) -> str:
        return os.path.join(self.root, self.real_name(path))

    def find_commit(self, revision: str) -> str | None:
        if "\0" in revision or revision.startswith(("-", "^")):
            return None
        args = ["rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}"]
        code, output, complaint = attempt(self.root, args)
        # Git dies over some names that stand for nothing, such as `@{upstream}` with none set.
        if code not in (0, 1) and "@{" not in revision:
            raise failure("rev-parse", complaint)
        return None if code else decode(output).strip()

    def commit(self, revision: str) -> str:
        if found := self.find_commit(revision):
            return found
        raise GitError(f"no such revision: {revision}", hint="name a branch, a tag or a commit")

    def revisions(self, revision_range: str) -> list[str]:
        """Return a range as the hashes that it includes and, after a caret, excludes."""
        is_safe = revision_range and "\0" not in revision_range and revision_range[0] != "-"
        if is_safe:
            code, output, _ = attempt(self.root, ["rev-parse", revision_range, "--"])
            if not code:
                return [
                    f"^{self.commit(word[1:])}" if word.startswith("^") else self.commit(word)
                    for word in decode(output).split()[:-1]
                ]
        raise GitError(f"no such revision range: {revision_range}", hint="give one like main..HEAD")

    def setting(self, name: str) -> str:
        return decode(ask(self.root, ["config", "--get", name]) or b"").rstrip("\n")

    def ignoring_rule(self, *paths: str) -> str:
        """Return `file:line` of a rule that makes git ignore one of these paths."""
        fields = self._check_ignore(paths, "--verbose")
        rules = zip(fields[::4], fields[1::4], fields[2::4], strict=True)
        return next((f"{file}:{line}" for file, line, rule in rules if rule[0] != "!"), "")

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Return the paths that git would ignore, as a file or as a folder."""
        found = self._check_ignore([name for path in paths for name in (path, f"{path}/")])
        return {path.removeprefix("./").rstrip("/") for path in found}

    def _check_ignore(self, paths: Sequence[str], *flags: str) -> list[str]:
        # Git gives up on the whole list at a path that it could not track.
        asked = "".join(f"./{path}\0" for path in paths if self._could_track(path))
        if not asked:
            return []
        # Of all commands, this one refuses to take paths literally.
        args = ["--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z", *flags]
        found = ask(self.root, args, asked.encode(errors="replace")) or b""
        return decode_path(found).split("\0")[:-1]

    def _could_track(self, path: str) -> bool:
        """Return whether a path stays in the work tree, and passes through no link."""
        parts = path.split("/")
        folders = (os.path.join(self.root, *parts[:count]) for count in range(1, len(parts)))
        return ".." not in parts and not any(map(os.path.islink, folders))

    def tracked_files(self) -> list[str]:
        return self.paths("ls-tree", "-r", "-z", "--name-only", self.head) if self.head else []

    def untracked_files(self) -> list[str]:
        return self.paths("ls-files", "-z", "--others", "--exclude-standard")

    def has_file(self, path: str) -> bool:
        """Return whether HEAD has this file."""
        return bool(self.head and self.read("ls-tree", self.head, "--", self.real_name(path)))

    def shallow_boundary(self) -> list[str]:
        """Return the commits whose parents a shallow clone lacks."""
        return sorted(decode(bytes_of(os.path.join(self.common_dir, "shallow"))).split())

    def state_file(self, name: str) -> str:
        """Return the text of a file such as MERGE_MSG, which is empty if git has not written it."""
        return decode(bytes_of(os.path.join(self.git_dir, name)))

    def is_partial(self) -> bool:
        """Say whether objects were left on the server, as by `git clone --filter`."""
        packs = os.path.join(self.common_dir, "objects", "pack")
        return os.path.isdir(packs) and any(n.endswith(".promisor") for n in os.listdir(packs))

    def rename_flag(self) -> str:
        """Find only exact renames in a partial clone, which may lack the content to compare."""
        return "-M100%" if self.is_partial() else "-M"


def bytes_of(path: str, ignoring: type[OSError] = FileNotFoundError) -> bytes:
    """Read one of git's own small files. After the error `ignoring`, it counts as empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except ignoring:
        return b""


def locate(folder: str) -> Repo:
    """Find the work tree that holds a folder, as git does."""
    folder = os.path.realpath(folder)
    if not os.path.isdir(folder):
        raise LoreError(f"no such folder: {folder}")
    asked = ["--show-toplevel", "--show-prefix", "--git-dir", "--git-common-dir"]
    asked.append(f"--glob={os.environ.get('GIT_REPLACE_REF_BASE') or 'refs/replace/'}*")
    code, output, complaint = attempt(folder, ["rev-parse", *asked, "-q", "--verify", "HEAD"])
    lines = os.fsdecode(output).split("\n")
    # With no commit yet git exits 1, having printed all but HEAD.
    if code not in (0, 1) or len(lines) < 5:
        if b"not a git repository" in complaint or b"run in a work tree" in complaint:
            raise NoRepositoryError(
                f"{folder} is not in a git repository's work tree",
                hint="run lore inside one, or name one with -C DIR",
            )
        raise failure("rev-parse", complaint)
    root, prefix, git_dir, common_dir, *objects = lines[:-1]
    head = "" if code else objects.pop()
    git_dir, common_dir = (os.path.normpath(os.path.join(folder, d)) for d in (git_dir, common_dir))
    # On Windows git prints C:/repo, while the paths compared with it are spelled C:\repo.
    root = os.path.realpath(root)
    return Repo(root, prefix, git_dir, common_dir, head, _replacements(root) if objects else ())


def history_shape(repo: Repo) -> str:
    """Return a text that changes whenever the same commits get other parents or contents."""
    return repr([repo.shallow_boundary(), _grafts(repo), repo.replacements])


def cut_points(repo: Repo) -> set[str]:
    """Return the commits whose parents are hidden, so that they seem to have written every line."""
    return {*repo.shallow_boundary(), *grafted_roots(repo)}


def grafted_roots(repo: Repo) -> list[str]:
    """Return the commits whose parents a graft or a replacement hides."""
    return [graft for graft in _grafts(repo) if " " not in graft] + _replaced_roots(repo)


def may_be_sparse(root: str) -> bool:
    """Say whether this may be a sparse checkout. Every query asks, so no process starts."""
    git_dir = git_dir_of(root)
    if not os.path.exists(os.path.join(git_dir, "info", "sparse-checkout")):
        return False
    # `git sparse-checkout disable` keeps the patterns, and turns the setting off.
    for name in ("config.worktree", "config"):
        if values := re.findall(_SPARSE_SETTING, bytes_of(os.path.join(git_dir, name), OSError)):
            return values[-1].lower() not in (b"false", b"no", b"off", b"0")
    return True


def git_dir_of(root: str) -> str:
    """Return the git directory. In a linked work tree or a submodule, the file `.git` names it."""
    path = os.path.join(root, os.environ.get("GIT_DIR") or ".git")
    if os.path.isdir(path):
        return path
    return os.path.join(root, os.fsdecode(bytes_of(path, OSError).removeprefix(b"gitdir:").strip()))


def is_switched_off(repo: Repo) -> bool:
    return ask(repo.root, ["config", "--type=bool", "lore.enabled"]) == b"false\n"


def _replacements(root: str) -> tuple[str, ...]:
    is_off = ask(root, ["config", "--type=bool", "core.useReplaceRefs"]) == b"false\n"
    if is_off or "GIT_NO_REPLACE_OBJECTS" in os.environ:
        return ()
    return tuple(decode(read(root, ["replace", "--list", "--format=medium"])).splitlines())


def _grafts(repo: Repo) -> list[str]:
    """Return each graft as a commit and the parents that git gives it, with spaces between."""
    file = os.environ.get("GIT_GRAFT_FILE") or os.path.join(repo.common_dir, "info", "grafts")
    lines = decode(bytes_of(os.path.join(repo.root, file), OSError)).lower().splitlines()
    return [" ".join(line.split()) for line in lines if line.strip() and line[0] != "#"]


def _replaced_roots(repo: Repo) -> list[str]:
    if not repo.replacements:
        return []
    listing = ("rev-list", "--no-walk", "--ignore-missing", "--stdin")
    replaced = as_input(line.split()[0] for line in repo.replacements)
    roots = repo.read(*listing, "--max-parents=0", stdin=replaced)
    with_parents = ("--no-replace-objects", *listing, "--min-parents=1")
    return decode(repo.read(*with_parents, stdin=roots)).split() if roots else []
