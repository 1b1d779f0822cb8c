"""Start git so that the user's settings cannot change what it prints."""

import os
import re
import subprocess
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from lore.errors import GitError, GitMissingError

# An answer may lose these. Each completes "the answer is partial: ...".
RENAMES = "a file that was renamed and edited in one commit may count as new"
FILE_LISTS = "it is unknown which files some commits changed"
OLD_TEXT = "the earlier text of some files was not read"

HOW_TO_FETCH = "`git fetch --refetch --no-filter` brings them, or before git 2.36 a full clone"

_REFUSED_FETCH = rb"promisor remote|lazy fetching disabled|transport '\w+' not allowed"
_COMPLAINT = (
    rb"[Uu]nable to read (?:tree|root tree|[0-9a-f]{40})"
    rb"|[Cc]annot read blob|bad tree object|not a tree object|[Cc]ould not read [0-9a-f]{40}"
    rb"|object .* is corrupt"
)
# Losses come to light deep inside a query, far from the code that reports them.
_losses: ContextVar[list[str]] = ContextVar("losses")
# Windows would pass the arguments of a `git.cmd` through its shell.
_GIT = "git.exe" if os.name == "nt" else "git"
_READER_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    # A partial clone must not fetch. Older gits know only the second switch.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    # Into a pipe, git would otherwise write each commit on its own.
    "GIT_FLUSH": "0",
}
_RIVAL_VARIABLES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_READER_SETTINGS = (
    "color.ui=never",
    "core.quotePath=false",
    "log.showSignature=false",
    "log.follow=false",
    "diff.orderFile=/dev/null",
    # `git diff` ignores GIT_OPTIONAL_LOCKS, and would otherwise lock and rewrite the index.
    "diff.autoRefreshIndex=false",
    "i18n.logOutputEncoding=UTF-8",
    # These hold git's memory down on a long history. A smaller cache slows diffs of wide trees.
    "core.deltaBaseCacheLimit=56m",
    "core.packedGitWindowSize=8m",
    "core.packedGitLimit=64m",
)
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")


class MissingObjectError(GitError):
    """Git needs a blob or a tree that this copy of the repository lacks."""

    objects: Sequence[str] = ()


def attempt(
    folder: str,
    args: Sequence[str],
    stdin: bytes = b"",
    seconds: float | None = None,
    variables: Mapping[str, str] = {},
) -> tuple[int, bytes, bytes]:
    """Run a git command that only reads, and return its exit code, output and complaints.

    The caller must raise `failure` for every exit code that it cannot explain.
    """
    with _reader(folder, args, variables) as process:
        try:
            output, complaint = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            raise TimeoutError(f"git {_command_in(args)} took too long") from None
    return process.returncode, output, complaint


def read(folder: str, args: Sequence[str], stdin: bytes = b"") -> bytes:
    code, output, complaint = attempt(folder, args, stdin)
    if code:
        raise failure(_command_in(args), complaint)
    return output


def ask(folder: str, args: Sequence[str], stdin: bytes = b"") -> bytes | None:
    """Return the output of a command that says no with exit code 1, or None if it says no."""
    code, output, complaint = attempt(folder, args, stdin)
    if code not in (0, 1):
        raise failure(_command_in(args), complaint)
    return None if code else output


def read_available(
    folder: str, args: Sequence[str], loss: str, stdin: bytes = b"", seconds: float | None = None
) -> tuple[bytes, bool]:
    """Return what git printed, and whether that is all. A missing object is noted as `loss`."""
    code, output, complaint = attempt(folder, args, stdin, seconds)
    if code and not lacks_object(complaint):
        raise failure(_command_in(args), complaint)
    if code:
        note_loss(loss)
    return output, not code


def stream(
    folder: str, args: Sequence[str], longest: int, stdin: bytes = b""
) -> Iterator[list[bytes]]:
    """Yield batches of NUL-terminated records. Only the start of one above `longest` is kept."""
    with _reader(folder, args) as process:
        assert process.stdin and process.stdout and process.stderr
        # Git reads all of its input before it answers. If it fails first, its exit code says so.
        with suppress(OSError), process.stdin:
            process.stdin.write(stdin)
        unfinished = b""
        while chunk := process.stdout.read(1 << 18):
            records = chunk.split(b"\0")
            records[0] = unfinished + records[0] if len(unfinished) <= longest else unfinished
            unfinished = records.pop()
            yield records
        complaint = process.stderr.read()
    if process.returncode:
        raise failure(args[0], complaint)


def start(folder: str, args: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start git as the user would, with their settings and hooks."""
    if not (git := find_program(_GIT)):
        raise GitMissingError(
            "cannot run git", hint="install git 2.30 or later and put it on your PATH"
        )
    return subprocess.Popen([git, "-C", folder, *args], **options)


def start_detached(module: str, args: Sequence[str], stdin: int) -> None:
    """Start a module of lore with no pipe to the caller, since an agent waits until those close."""
    subprocess.Popen(
        # Without -P, a folder named `lore` in the user's project would be run in our place.
        [sys.executable, "-P", "-m", module, *args],
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
    )


def failure(command: str, complaint: bytes) -> GitError:
    """Turn git's complaint into an error with its cause and the next step."""
    lines = decode(complaint).strip().splitlines() or ["no reason given"]
    cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    message, hint = f"git {command} failed: {cause.removeprefix('fatal: ')}", "run `git fsck`"
    if b"safe.directory" in complaint:
        advice = " ".join(" ".join(lines[lines.index(cause) + 1 :]).split())
        return GitError(message, hint=advice)
    if not lacks_object(complaint):
        return GitError(message)
    if was_fetch_refused(complaint):
        message = (
            f"git {command} needs objects that this partial clone lacks, and lore never fetches"
        )
        hint = HOW_TO_FETCH
    error = MissingObjectError(message, hint=hint)
    error.objects = objects_named(complaint)
    return error


def collect_losses() -> list[str]:
    """Return the list to which this thread's `note_loss` adds from now on."""
    _losses.set(losses := list[str]())
    return losses


def note_loss(loss: str) -> None:
    _losses.get([]).append(loss)


def lacks_object(complaint: bytes) -> bool:
    """Say whether git gave up because it could not read a blob or a tree."""
    return was_fetch_refused(complaint) or bool(re.search(_COMPLAINT, complaint))


def was_fetch_refused(complaint: bytes) -> bool:
    """Return whether git wanted an object that a partial clone left on the server."""
    return bool(re.search(_REFUSED_FETCH, complaint))


def objects_named(complaint: bytes) -> list[str]:
    return re.findall(r"\b[0-9a-f]{40,64}\b", complaint.decode(errors="replace"))


def arrival_stamp(common_dir: str, awaited: Iterable[str]) -> int:
    """Return a number that changes when any pack arrives, or one of these objects."""
    own = os.path.join(common_dir, "objects")
    stores = [own]
    with suppress(OSError), open(os.path.join(own, "info", "alternates"), "rb") as file:
        stores += [os.path.join(own, os.fsdecode(line)) for line in file.read().splitlines()]
    found = []
    for store in stores:
        with suppress(OSError):
            found += sorted(n for n in os.listdir(f"{store}/pack") if n.endswith(".idx"))
    for name in awaited:
        for store in stores:
            with suppress(OSError):
                found.append(f"{name} {os.stat(f'{store}/{name[:2]}/{name[2:]}').st_size}")
    return zlib.crc32(repr(found).encode())


def find_program(name: str, folders: Sequence[str] | None = None) -> str | None:
    """Return the absolute path of a program in these folders, which default to those of PATH.

    The system would also look in the current folder: always on Windows, and elsewhere for an empty
    or relative entry of PATH.
    """
    endings = [""]
    if os.name == "nt" and not os.path.splitext(name)[1]:
        endings = os.environ.get("PATHEXT", ".EXE").split(os.pathsep)
    for folder in _path_folders() if folders is None else folders:
        for ending in endings:
            file = os.path.join(folder, name + ending)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None


def search_variables() -> dict[str, str]:
    """Return the variables that make another program search as `find_program` does."""
    # An empty PATH would itself mean the current folder.
    path = os.pathsep.join(_path_folders()) or os.devnull
    return {"PATH": path, "NoDefaultCurrentDirectoryInExePath": "1"}


def as_input(lines: Iterable[str]) -> bytes:
    """Join lines for a command that reads one request a line."""
    return "".join(f"{line}\n" for line in lines).encode()


def decode(raw: bytes) -> str:
    return raw.decode("utf-8", "replace")


def decode_path(raw: bytes) -> str:
    """Decode a path so that names that are not UTF-8 stay distinct from each other."""
    return raw.decode("utf-8", "backslashreplace")


@contextmanager
def _reader(
    folder: str, args: Sequence[str], variables: Mapping[str, str] = {}
) -> Iterator[subprocess.Popen[bytes]]:
    environment = {name: text for name, text in os.environ.items() if name not in _RIVAL_VARIABLES}
    environment |= search_variables() | _READER_ENVIRONMENT | dict(variables)
    settings = [word for setting in _READER_SETTINGS for word in ("-c", setting)]
    with ExitStack() as stack:
        # Only with this setting does git leave out a file that was touched and is unchanged.
        may_refresh = _command_in(args) == "diff" and not {"--cached", "--no-index"} & set(args)
        if may_refresh and (index := _copy_of_index(folder, stack)):
            environment["GIT_INDEX_FILE"] = index
            settings += ["-c", "diff.autoRefreshIndex=true"]
        with start(
            folder,
            [*settings, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
        ) as process:
            yield process


def _copy_of_index(folder: str, stack: ExitStack) -> str | None:
    """Copy git's index for as long as `stack` is open. None if there is none, or no room for it."""
    # These take longer to load than most reads take, and only `git diff` needs them.
    import shutil
    import tempfile

    index = os.fsdecode(read(folder, ["rev-parse", "--git-path", "index"]).removesuffix(b"\n"))
    try:
        copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "index")
        # Git goes by the index's own time to tell which files it must read again.
        shutil.copy2(os.path.join(folder, index), copy)
        # Finding it locked, git writes nothing and runs no hook.
        open(f"{copy}.lock", "x").close()
    except OSError:
        return None
    return copy


def _command_in(args: Sequence[str]) -> str:
    """Return the name of the git command, which follows git's own options."""
    pairs = zip(["", *args], args, strict=False)
    names = (word for before, word in pairs if before not in ("-c", "-C") and word[:1] != "-")
    return next(names, "")


def _path_folders() -> list[str]:
    # Windows allows quotes around an entry.
    entries = (entry.strip('"') for entry in os.get_exec_path())
    return [entry for entry in entries if os.path.isabs(entry)]
