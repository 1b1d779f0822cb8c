"""See whether the warning comes with the edit, on a file's first visit in a long history.

An agent reads a file, and a few seconds later undoes a real fix in it. The index is ready, but no
file has been asked about. The agent's wait for both answers is compared with one `git blame` of the
file. CLONE's work tree is overwritten, and lore's caches in it are deleted.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from filelock import FileLock
from history_replay import Replay

from lore.agents.errands import INDEXER, READERS

LORE = Path(sys.executable).with_name("lore")
SECONDS_TO_THINK = 3


class Visit(NamedTuple):
    is_warned: bool
    # In seconds.
    read: float
    edit: float
    blame: float


def timed(clone, *command, stdin=""):
    # Without compiled modules, each call would mostly measure Python's compiler.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=clone, input=stdin.encode(), env=variables, capture_output=True, check=True
    )
    return done.stdout.decode(errors="replace"), time.perf_counter() - started


def use_tool(clone, tool, path):
    event = {"hook_event_name": "PostToolUse", "session_id": path, "cwd": str(clone)}
    event |= {"tool_name": tool, "tool_input": {"file_path": str(clone / path)}}
    return timed(clone, LORE, "hook", stdin=json.dumps(event))


def first_visits(replay, most):
    clone, visits = Path(replay.clone).resolve(), {}
    caches = clone / ".git" / "lore"
    shutil.rmtree(caches, ignore_errors=True)
    replay.git("checkout", "--quiet", "--force", replay.tip)
    timed(clone, LORE, "brief")
    fresh = ((f, p) for f, p in replay.fixes() if len(f.edited) == 1 and f.edited[0] not in visits)
    for fix, patch in islice(fresh, most):
        (path,) = fix.edited
        _, read = use_tool(clone, "Read", path)
        time.sleep(SECONDS_TO_THINK)
        replay.git("apply", "-R", stdin=patch)
        answer, edit = use_tool(clone, "Write", path)
        lines = (line for line in answer.split("\\n") if "undoes" in line)
        is_warned = any(fix.hash[:7] in line for line in lines)
        visits[path] = Visit(is_warned, read, edit, timed(clone, "git", "blame", "HEAD", path)[1])
    # The caller may delete the clone, so the background work must have ended.
    for name in (INDEXER, *READERS, "graph/writer"):
        FileLock(caches / f"{name}.lock").acquire().lock.release()
    return list(visits.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--cases", type=int, default=20, help="for each history")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    print("| History | Warned with the edit | Read | Edit | `git blame` | Wait, in blames |")
    for clone in args.clones:
        visits = first_visits(Replay(clone, args.seed, "HEAD"), args.cases)
        warned, *seconds = zip(*visits, strict=True)
        times = " | ".join(f"{median(each):.2f} s" for each in seconds)
        wait = median((each.read + each.edit) / each.blame for each in visits)
        print(
            f"| {clone.name} | {sum(warned)} of {len(visits)} | {times} | {wait:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
