"""Keep a commit-graph of lore's own, whose changed-path filters let git skip most commits.

It lies in an otherwise empty object folder, which borrows the repository's objects. So git writes
nothing to the user's data. Git itself ignores a graph in a shallow clone and where commits are
grafted or replaced, and it reads commits that are newer than the graph in the usual way.
"""

import os
from collections.abc import Sequence
from contextlib import suppress

from lore.git.process import attempt
from lore.git.repo import Repo
from lore.locks import locked

# Git compares about so many commits in the time that the graph takes to load.
_MOST_NEW_COMMITS = 200


def attempt_with_filters(
    repo: Repo, args: Sequence[str], seconds: float | None
) -> tuple[int, bytes, bytes]:
    """Run a command that walks the history of a path, as `attempt` does."""
    if has_filters(repo):
        answer = attempt(repo.root, args, seconds=seconds, variables=_variables(repo))
        # The graph may be damaged, so only a failure without it counts.
        if not answer[0]:
            return answer
    return attempt(repo.root, args, seconds=seconds)


def has_filters(repo: Repo) -> bool:
    return os.path.exists(_graph_file(repo))


def refresh_filters(repo: Repo) -> None:
    """Write the graph if it is missing or far behind HEAD, unless another process is at it."""
    with suppress(OSError), locked(repo.common_dir, "graph/writer") as note:
        if not note:
            return
        # The note names the HEAD of the last try, so a graph that git refuses is not tried again.
        note.seek(0)
        newer = ["rev-list", "--count", repo.head, f"^{note.read().decode('ascii', 'ignore')}"]
        code, count, _ = attempt(repo.root, [*newer, "--"])
        if not code and int(count) <= _MOST_NEW_COMMITS:
            return
        # Git leaves this behind when it is killed.
        with suppress(FileNotFoundError):
            os.remove(f"{_graph_file(repo)}.lock")
        write = ["commit-graph", "write", "--stdin-commits", "--changed-paths", "--no-progress"]
        if attempt(repo.root, write, repo.head.encode(), variables=_variables(repo))[0]:
            # Git builds on the old graph, which may be what it failed over.
            with suppress(FileNotFoundError):
                os.remove(_graph_file(repo))
        note.truncate(0)
        note.write(repo.head.encode())


def _graph_file(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "lore", "graph", "info", "commit-graph")


def _variables(repo: Repo) -> dict[str, str]:
    """Put lore's folder first, because git reads only the first graph that it finds."""
    objects = os.getenv("GIT_OBJECT_DIRECTORY") or os.path.join(repo.common_dir, "objects")
    # In quotes, a folder's name may hold the separator.
    quoted = '"{}"'.format(objects.replace("\\", "\\\\").replace('"', '\\"'))
    others = os.getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES", "")
    return {
        "GIT_OBJECT_DIRECTORY": os.path.join(repo.common_dir, "lore", "graph"),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": f"{quoted}{os.pathsep}{others}",
    }
