"""Start git so that the user's settings cannot change what it prints."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from lore.errors import GitError, GitMissingError
from lore.git.missing import lacks_object, objects_named

# A warm call starts no process, and so need not load this.
if TYPE_CHECKING:
    import subprocess

_READER_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    # A commit's hash must always stand for the same facts.
    "GIT_NO_REPLACE_OBJECTS": "1",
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
    "i18n.logOutputEncoding=UTF-8",
    # These hold git's memory down on a long history. A smaller cache slows diffs of wide trees.
    "core.deltaBaseCacheLimit=56m",
    "core.packedGitWindowSize=8m",
    "core.packedGitLimit=64m",
)
_started_early: "dict[tuple[str, ...], subprocess.Popen[bytes]]" = {}


class MissingObjectError(GitError):
    """Git needs a blob or a tree that this copy of the repository lacks."""

    objects: Sequence[str] = ()


def start(folder: str, args: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start git as the user would, with their settings and hooks."""
    import subprocess

    try:
        return subprocess.Popen(["git", "-C", folder, *args], **options)
    except (FileNotFoundError, PermissionError):
        raise GitMissingError(
            "cannot run git", hint="install git 2.30 or later and put it on your PATH"
        ) from None


def _start_reader(
    folder: str, args: Sequence[str], has_input: bool = False
) -> "subprocess.Popen[bytes]":
    import subprocess

    environment = {name: text for name, text in os.environ.items() if name not in _RIVAL_VARIABLES}
    settings = [word for setting in _READER_SETTINGS for word in ("-c", setting)]
    return start(
        folder,
        [*settings, *args],
        stdin=subprocess.PIPE if has_input else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment | _READER_ENVIRONMENT,
    )


def start_early(folder: str, args: Sequence[str]) -> None:
    """Let git work while Python loads. The next `attempt` of the same command takes its output."""
    _started_early[folder, *args] = _start_reader(folder, args, has_input=True)


def attempt(
    folder: str, args: Sequence[str], stdin: bytes = b"", seconds: float | None = None
) -> tuple[int, bytes, bytes]:
    """Exit code, output and complaints of a git command that only reads."""
    import subprocess

    early = _started_early.pop((folder, *args), None)
    with early or _start_reader(folder, args, has_input=True) as process:
        try:
            output, complaint = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            raise TimeoutError(f"git {args[0]} took too long") from None
    return process.returncode, output, complaint


def read(folder: str, args: Sequence[str], stdin: bytes = b"") -> bytes:
    code, output, complaint = attempt(folder, args, stdin)
    if code:
        raise failure(args[0], complaint)
    return output


@contextmanager
def meanwhile(folder: str, args: Sequence[str]) -> Iterator[Callable[[], list[bytes]]]:
    """Let git work beside the caller. The function waits for its NUL-terminated records."""

    def records() -> list[bytes]:
        output, complaint = process.communicate()
        if process.returncode:
            raise failure(args[0], complaint)
        return output.split(b"\0")[:-1]

    with _start_reader(folder, args) as process:
        yield records


def stream(folder: str, args: Sequence[str], longest: int) -> Iterator[list[bytes]]:
    """Batches of NUL-terminated records. Only the start of one above `longest` is kept."""
    with _start_reader(folder, args) as process:
        assert process.stdout and process.stderr
        unfinished = b""
        while chunk := process.stdout.read(1 << 18):
            records = chunk.split(b"\0")
            records[0] = unfinished + records[0] if len(unfinished) <= longest else unfinished
            unfinished = records.pop()
            yield records
        complaint = process.stderr.read()
    if process.returncode:
        raise failure(args[0], complaint)


def failure(command: str, complaint: bytes) -> GitError:
    lines = decode(complaint).strip().splitlines() or ["no reason given"]
    cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    message, hint = f"git {command} failed: {cause.removeprefix('fatal: ')}", "run `git fsck`"
    if not lacks_object(complaint):
        return GitError(message)
    if b"promisor remote" in complaint or b"lazy fetching disabled" in complaint:
        message = (
            f"git {command} needs objects that this partial clone lacks, and lore never fetches"
        )
        hint = "`git fetch --refetch --no-filter` brings them"
    error = MissingObjectError(message, hint=hint)
    error.objects = objects_named(complaint)
    return error


def as_input(lines: Iterable[str]) -> bytes:
    """For a command that reads one request a line."""
    return "".join(f"{line}\n" for line in lines).encode()


def decode(raw: bytes) -> str:
    return raw.decode("utf-8", "replace")


def decode_path(raw: bytes) -> str:
    """Names that are not UTF-8 stay distinct from each other."""
    return raw.decode("utf-8", "backslashreplace")
