"""`brief` and `hook` on the busiest file of a history: warm, after an edit, and cold."""

import fcntl
import itertools
import json
import subprocess
import time

from harness import timer

BRIEF_LIMIT, HOOK_LIMIT, COLD_SECONDS = 5.5, 6, 2


def measure(bench, history):
    file, cache = history.folder / history.busiest, history.folder / ".git" / "lore"
    original, numbers = file.read_bytes(), itertools.count()

    def hook(name="PostToolUse", tool="Read", session=None):
        """Seconds and answer. A new conversation each time, since a known file costs less."""
        event = {"hook_event_name": name, "session_id": session or f"s{next(numbers)}"}
        event |= {"tool_name": tool, "tool_input": {"file_path": str(file)}}
        start = time.perf_counter()
        # Through pipes, as an agent runs it: a process that kept one open would show.
        result = subprocess.run(
            [bench.lore, "hook"],
            cwd=history.folder,
            input=json.dumps(event).encode(),
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - start, result.stdout

    def answered(**event):
        seconds, answer = hook(**event)
        if not answer:
            raise SystemExit(f"the hook gave no brief for {event} in {history.folder}")
        return seconds

    def edit():
        file.write_bytes(original + b"edited = %d\n" % next(numbers))

    def after_edit():
        edit()
        return answered(tool="Edit")

    def wait_for_background():
        for held in [*sorted(cache.glob("*.lock")), *cache.glob("graph/*.lock")]:
            with open(held, "ab") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)

    def cold(lack):
        seconds, answer = hook(session=lack)
        wait_for_background()
        comes = "at once" if answer else "with the next event"
        holds = seconds <= COLD_SECONDS and bool(answer or hook(tool="Bash", session=lack)[1])
        work = f"`hook` with {lack}, {history.label}"
        bench.report.row(work, f"brief {comes}", "", f"{seconds:.1f} s", f"{COLD_SECONDS} s", holds)

    history.drop_index()
    cold("no index")
    history.drop_cached_results()
    cold("no cached blame")

    # The busiest file's plain history takes longer to read than a hook may wait.
    edit()
    subprocess.run([bench.lore, "brief", "--diff"], cwd=history.folder, capture_output=True)
    file.write_bytes(original)

    brief = [bench.lore, "brief", history.busiest]
    warm = {
        "`brief`": timer(brief, history.folder),
        "`hook` at a start": lambda: hook(name="SessionStart")[0],
        "`hook` on a read": answered,
        "`brief` after an edit": timer(brief, history.folder, before=edit),
        "`hook` on an edit": after_edit,
        "`hook` on a file that it has briefed": lambda: hook(session="known")[0],
        "`hook` on a command that names no file": lambda: hook(tool="Bash", session="known")[0],
    }
    for work, measurement in warm.items():
        limit = HOOK_LIMIT if work.startswith("`hook`") else BRIEF_LIMIT
        bench.against_python(f"warm {work}, {history.label}", measurement, limit)
    file.write_bytes(original)
