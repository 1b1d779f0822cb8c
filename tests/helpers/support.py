"""A real repository, and the real command run in it."""

import io
import itertools
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from filelock import FileLock

LORE = str(Path(sys.executable).with_name("lore"))
PROJECT = Path(__file__).resolve().parents[2]
START = 1_767_225_600  # 2026-01-01
_ticks, _turns = itertools.count(), itertools.count()
_CODEC = {"encoding": "utf-8", "errors": "surrogateescape"}
# conftest.py fills this list. While it is empty, every call starts the installed executable.
fork_servers = []


def _next_fork_server(env):
    """None where only a new process will do."""
    if not fork_servers or threading.current_thread() is not threading.main_thread():
        return None
    server = fork_servers[next(_turns) % len(fork_servers)]
    return server if server.can_run(env) else None


def _as_text(output):
    """Decodes as `subprocess.run` does, line ends included."""
    return io.TextIOWrapper(io.BytesIO(output), **_CODEC).read()


def ahead_on_python_path(folder):
    """A PYTHONPATH that adds a folder, and still names the source under test."""
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def record(lore_id, *trailers, intent=None):
    """A message for an atom; a short id such as "a" is padded to eight digits."""
    lines = [f"Lore-id: {full(lore_id)}", *trailers]
    return f"{intent or 'Decide ' + lore_id}\n\n" + "\n".join(lines)


def full(lore_id):
    return lore_id.rjust(8, "0")


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.clock = START

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", *options)
        return repo

    def run(self, *command, stdin="", cwd=".", env=None):
        self.clock += 60
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.clock} +0000")
        words = [str(word) for word in command]
        folder, env = self.path / cwd, os.environ | dates | (env or {})
        if words[0] == LORE and (server := _next_fork_server(env)):
            result = server.run(words, folder, env, stdin.encode(**_CODEC))
            result.stdout, result.stderr = _as_text(result.stdout), _as_text(result.stderr)
            return result
        return subprocess.run(
            words, cwd=folder, env=env, input=stdin, capture_output=True, **_CODEC
        )

    def git(self, *args, **options):
        result = self.run("git", *args, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def lore(self, *args, **options):
        result = self.run(LORE, *args, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def out(self, *args, **options):
        result = self.lore(*args, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def json(self, *args, **options):
        return json.loads(self.out("--json", *args, **options))

    def ids(self, *args, **options):
        """The ids that a query lists, less their padding."""
        return [atom["lore_id"].lstrip("0") for atom in self.json(*args, **options)["results"]]

    def statuses(self):
        return {a["lore_id"].lstrip("0"): a["status"] for a in self.json("log")["results"]}

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def stage(self, *names):
        """Add a line, unlike any other, to each file."""
        for name in names:
            path = self.path / name
            old = path.read_bytes() if path.exists() else b""
            self.write(name, old + f"line {next(_ticks)} {os.urandom(8).hex()}\n".encode())
        self.git("add", "-A")

    def commit(self, files, message, *options, **run_options):
        """`files` is a name, a list of names to touch, or a dict of name and content."""
        if isinstance(files, dict):
            for name, content in files.items():
                self.write(name, content)
            files = []
        self.stage(*([files] if isinstance(files, str) else files))
        flags = ("-q", "--allow-empty", "--cleanup=verbatim", "-F", "-")
        self.git("commit", *flags, *options, stdin=message, **run_options)
        return self.head

    def import_history(self, commits):
        """Many commits at once, on main. Each is a file to rewrite, or several, and a message."""
        stream = []
        for files, message in commits:
            self.clock += 60
            stream += [
                f"commit refs/heads/main\ncommitter Dev <dev@example.com> {self.clock} +0000\n",
                f"data {len(message.encode())}\n{message}\n",
            ]
            for name in [files] if isinstance(files, str) else files:
                stream.append(f"M 644 inline {name}\ndata 11\n{self.clock}\n\n")
        self.git("fast-import", "--quiet", stdin="".join(stream))
        self.git("reset", "-q", "--hard")

    def rename(self, old, new, message="Move a file"):
        (self.path / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)
        return self.commit([], message)

    def revert(self, *args):
        self.git("revert", "--no-edit", *args)
        return self.head

    def merge(self, branch, message="Merge"):
        self.git("merge", "-q", "--no-ff", "-m", message, branch)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    @property
    def index_file(self):
        return Path(self.git("rev-parse", "--absolute-git-dir")) / "lore" / "index.sqlite"


def partial_clone(origin, kind):
    origin.git("config", "uploadpack.allowFilter", "true")
    path = origin.path.with_name("clone")
    origin.git("clone", "-q", f"--filter={kind}", origin.path.as_uri(), path)
    return Repo(path)


def wait_for_background(repo):
    """Return once the processes that the hook left its work to have given up their places."""
    for worker in ("background", "reader-1", "reader-2", "reader-3"):
        with FileLock(repo.index_file.with_name(f"{worker}.lock")):
            pass
