"""Start an agent with an empty environment, in a network that holds only the scripted model.

`run_sealed` starts this file again inside the new network, where it serves the model.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from scripted_model import AFTER_THE_END, ScriptedModel

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
# Only root may make a network without a user namespace.
UNSHARE = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
SERVER_PORT = 8098
_SECONDS, _SECONDS_AFTER_THE_CLIENT = 90, 10


def run_sealed(logs, folder, environment, command, *, steps=(), server=(), typed=""):
    """Run the command, and return its exit code with the requests that the model got.

    `server` is a command to run beside it, for an agent whose own server does the work.
    """
    logs.mkdir(parents=True, exist_ok=True)
    job = {"command": command, "steps": steps, "server": server, "typed": typed}
    (logs / "job.json").write_text(json.dumps(job, indent=1))
    inside = [*UNSHARE, sys.executable, __file__, str(logs)]
    subprocess.run(inside, cwd=folder, env=environment, check=True)
    outcome = json.loads((logs / "outcome.json").read_text())
    return outcome["code"], outcome["requests"]


def _run_inside(logs):
    if [name for _, name in socket.if_nameindex() if _is_up(name)]:
        sys.exit("this network is not a new one, so no agent was started")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    job = json.loads((logs / "job.json").read_text())
    model = ScriptedModel(job["steps"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    started, code = [], None
    with (logs / "agent.log").open("w") as log:

        def start(command):
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
            started.append(subprocess.Popen(command, start_new_session=True, **streams))
            return started[-1]

        try:
            if job["server"]:
                start(job["server"])
                _wait_until(_server_listens, _SECONDS)
            agent = start(job["command"])
            with suppress(subprocess.TimeoutExpired):
                agent.communicate(job["typed"].encode(), timeout=_SECONDS)
            code = agent.returncode
            if job["server"]:
                _wait_until(lambda: _was_kept_going(model), _SECONDS_AFTER_THE_CLIENT)
        finally:
            for process in started:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    (logs / "outcome.json").write_text(json.dumps({"code": code, "requests": model.requests}))


def _is_up(interface):
    shown = subprocess.run(["ip", "link", "show", interface, "up"], capture_output=True, check=True)
    return bool(shown.stdout.strip())


def _server_listens():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", SERVER_PORT)) == 0


def _was_kept_going(model):
    return any(request["label"] == AFTER_THE_END["label"] for request in model.requests)


def _wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)


if __name__ == "__main__":
    _run_inside(Path(sys.argv[1]))
