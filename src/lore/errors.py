"""The errors that lore expects. Each names its cause and, where there is one, the next step."""

import errno

_READ_ONLY = "the git directory cannot be written, most likely because of an agent's sandbox"
_LEAVE_SANDBOX = (
    "ask the user to approve this command outside the sandbox, or to run it; "
    "if there is no sandbox, check the directory's permissions"
)
_DENIALS = (errno.EROFS, errno.EACCES, errno.EPERM)
_GIT_DENIALS = ("Read-only file system", "Permission denied", "Operation not permitted")
_GIT_WRITES = ("could not lock config file", ".lock'", "COMMIT_EDITMSG")


class LoreError(Exception):
    """Bad usage or input. `field` names the argument or key at fault."""

    exit_code = 1

    def __init__(self, message: str, *, hint: str = "", field: str | None = None) -> None:
        super().__init__(f"{message}; {hint}" if hint else message)
        self.field = field


class UnknownEntryError(LoreError):
    """A reference names no entry of the bank, or several."""


class UnknownScopeError(LoreError):
    """The bank has no such scope."""


class NothingStagedError(LoreError):
    """There is nothing to commit."""

    exit_code = 3


class GitError(LoreError):
    """Git refused, or could not be run."""

    exit_code = 2

    def __init__(self, message: str, *, hint: str = "", field: str | None = None) -> None:
        is_denied = any(
            line.endswith(_GIT_DENIALS) and any(write in line for write in _GIT_WRITES)
            for line in message.splitlines()
        )
        if is_denied and not hint:
            hint = f"{_READ_ONLY}; {_LEAVE_SANDBOX}"
        super().__init__(message, hint=hint, field=field)


class GitMissingError(GitError):
    """There is no `git` program."""


class NoRepositoryError(GitError):
    """The folder is in no git work tree."""


def is_denial(error: OSError) -> bool:
    return error.errno in _DENIALS


def in_git_directory(error: OSError, git_dir: str) -> OSError:
    """Return the error of a write under the git directory, explained if the write was denied."""
    if not is_denial(error):
        return error
    return OSError(error.errno, f"{error.strerror}: {_READ_ONLY}; {_LEAVE_SANDBOX}", git_dir)


def library_error(error: ImportError) -> LoreError:
    """Explain that a library is missing, or that its compiled part does not load on this system."""
    return LoreError(
        f"cannot load the library {error.name or 'that this command needs'}: {error}",
        hint="install lore again with this Python, so that its libraries suit this system",
    )


def describe_os_error(error: OSError) -> str:
    """Return the file and the cause, without Python's `[Errno N]`."""
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}"


def require_count(name: str, value: int | None, least: int = 1) -> None:
    if value is not None and value < least:
        flag = "--" + name.replace("_", "-")
        raise LoreError(f"{flag} must be {least} or more, not {value}", field=name)
