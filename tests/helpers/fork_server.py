"""Runs `lore` in a fork of a process that has already imported it.

Starting Python and importing take most of a short command's time. The fork runs the same entry
point as the installed executable, with its own arguments, environment, folder, pipes and exit code.
"""

import atexit
import gc
import importlib
import os
import pickle
import pkgutil
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle

# Python reads these as it starts, so a fork cannot take on other values.
START_UP_VARIABLES = ("PYTHON", "LANG", "LC_", "LD_")
# Only the MCP server and terminals need these. Their libraries would make every fork slower.
NOT_PRELOADED = ("lore.mcp", "lore.cli.guided", "lore.cli.prompts")
# Lore imports these inside functions.
LIBRARIES = ("filelock", "markdown_it", "re2", "tomllib", "yaml")


def start_up_settings(env):
    return {name: text for name, text in env.items() if name.startswith(START_UP_VARIABLES)}


class ForkServer:
    """The tests' side. It runs one command at a time."""

    def __init__(self):
        self._env = dict(os.environ)
        self._process = None

    def can_run(self, env):
        return start_up_settings(env) == start_up_settings(self._env)

    def run(self, command, cwd, env, stdin):
        """Like `subprocess.run` with captured output, in bytes."""
        if not self._process:
            self._start()
        (child_in, to_child), (out, child_out), (err, child_err) = os.pipe(), os.pipe(), os.pipe()
        self._connection.send((command, str(cwd), {name: str(env[name]) for name in env}))
        for descriptor in (child_in, child_out, child_err):
            send_handle(self._connection, descriptor, self._process.pid)
            os.close(descriptor)
        with ThreadPoolExecutor() as pool:
            pool.submit(_feed, to_child, stdin)
            outputs = pool.map(_drain, (out, err))
            try:
                code = self._connection.recv()
            except BaseException:
                # The answer to this command must not be taken for that of the next one.
                os.killpg(self._process.pid, signal.SIGKILL)
                self.stop()
                raise
            return subprocess.CompletedProcess(command, code, *outputs)

    def stop(self):
        if self._process:
            self._connection.close()
            self._process.wait()
            self._process = None

    def _start(self):
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                env=self._env,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )


def _feed(descriptor, data):
    with open(descriptor, "wb") as pipe:
        pipe.write(data)


def _drain(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


def _preload():
    for name in ("lore", "detect_secrets.plugins"):
        package = importlib.import_module(name)
        for module in pkgutil.walk_packages(package.__path__, f"{name}."):
            if not module.name.startswith(NOT_PRELOADED):
                importlib.import_module(module.name)
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()


def _become_lore(command, cwd, env, descriptors):
    """Returns the exit code that Python would give."""
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    for name, number in (("stdin", 0), ("stdout", 1), ("stderr", 2)):
        old = getattr(sys, name)
        buffering = 1 if name == "stderr" else -1
        options = {"encoding": old.encoding, "errors": old.errors, "newline": "\n"}
        setattr(sys, name, open(number, old.mode, buffering, closefd=False, **options))  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = command
    from lore.__main__ import run

    try:
        code = run()
    except SystemExit as stop:
        code = stop.code
    atexit._run_exitfuncs()
    sys.stdout.flush()
    return int(code or 0)


def _patterns():
    """The arguments of each `re.compile` that Python has cached. It has no public way to ask."""
    return {(pattern, flags) for _, pattern, flags in re._cache}


def _serve(connection):
    _preload()
    # Compiling patterns is half of a short command, so the next fork inherits those of the last.
    re._MAXCACHE = sys.maxsize
    while True:
        try:
            request = connection.recv()
        except EOFError:
            return
        descriptors = [recv_handle(connection) for _ in range(3)]
        known, notes = _patterns(), tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        child = os.fork()
        if not child:
            code = 1
            try:
                connection.close()
                code = _become_lore(*request, descriptors)
                notes.write(pickle.dumps(_patterns() - known))
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stderr.flush()
                os._exit(code)
        for descriptor in descriptors:
            os.close(descriptor)
        connection.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        with notes, suppress(EOFError):
            notes.seek(0)
            for pattern, flags in pickle.load(notes):
                re.compile(pattern, flags)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
