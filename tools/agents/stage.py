"""Give one agent, on one route, a scratch home and repositories, and record what it sends."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from seal import SYSTEM_PATH, run_sealed

LORE = Path(sys.executable).with_name("lore")
# It notes the calls that reach the server. The hook gets more time, since agents share the cores.
_LORE_WRAPPER = """\
#!/bin/sh
export LORE_HOOK_SECONDS=8
if [ "$1" = mcp ]; then tee -a {calls} | {lore} "$@"; else exec {lore} "$@"; fi
"""


class Recording(NamedTuple):
    code: int | None
    requests: list[dict]
    # The MCP tools whose calls reached lore's server.
    called: set[str]

    def first_has(self, *texts):
        return bool(self.requests) and all(text in self._sent(0) for text in texts)

    def step_brought(self, label, *texts):
        """Say whether the very next request after that step holds more of each text."""
        labels = [request["label"] for request in self.requests[:-1]]
        if label not in labels:
            return False
        before, after = self._sent(labels.index(label)), self._sent(labels.index(label) + 1)
        return all(after.count(text) > before.count(text) for text in texts)

    def _sent(self, number):
        return json.dumps(self.requests[number]["body"])


class Stage:
    def __init__(self, agent, route, folder, modules):
        self.agent, self.route, self.folder = agent, route, folder
        self._program = str(modules / agent.program)
        self._home, self._calls = folder / "home", folder / "mcp-calls.jsonl"
        for name in ("home", "tmp", "bin", "lore-bin"):
            (folder / name).mkdir(parents=True)
        (self._home / ".gitconfig").write_text("[user]\nname = Test\nemail = t@example.invalid\n")
        for tool in ("node", "rg", "git"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        wrapper = folder / "lore-bin/lore"
        calls, lore = shlex.quote(str(self._calls)), shlex.quote(str(LORE))
        wrapper.write_text(_LORE_WRAPPER.format(calls=calls, lore=lore))
        wrapper.chmod(0o755)

    def run(self, folder, *command):
        """Run git or lore, as the user would between two conversations."""
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        subprocess.run(command, cwd=folder, env=self._environment(), check=True, **quiet)

    def commit(self, repo, message):
        self.run(repo, "git", "add", "--all")
        self.run(repo, "git", "commit", "--quiet", "--allow-empty", "--message", message)

    def clone(self, origin, name):
        self.run(self.folder, "git", "clone", "--quiet", str(origin), name)
        return self.folder / name

    def install_plugin(self, source):
        own = self.agent.configure(self._home, source, self.route, ())
        for number, arguments in enumerate(self.agent.plugin_commands(str(source))):
            logs, command = self.folder / f"logs/plugin-{number}", [self._program, *arguments]
            code, _ = run_sealed(logs, source, self._environment() | own, command, typed="y\n" * 5)
            if code != 0:
                print(f"The plugin was not installed: see {logs}/agent.log", file=sys.stderr)

    def play(self, repo, prompt, steps, *, approved=(), has_lore=True, outlives_turn=False):
        agent = self.agent
        own = agent.configure(self._home, repo, self.route, approved)
        command, server = [self._program, *agent.arguments(prompt, self.route, approved)], []
        if outlives_turn and agent.server:
            command, server = [*command, *agent.joins_server], [self._program, *agent.server]
        self._calls.write_text("")
        logs, environment = self.folder / "logs" / repo.name, self._environment(has_lore) | own
        code, requests = run_sealed(logs, repo, environment, command, steps=steps, server=server)
        messages = map(json.loads, self._calls.read_text().splitlines())
        called = {each["params"]["name"] for each in messages if each.get("method") == "tools/call"}
        return Recording(code, requests, called)

    def _environment(self, has_lore=True):
        path = f"{self.folder}/bin:{SYSTEM_PATH}"
        return {
            "HOME": str(self._home),
            "TMPDIR": str(self.folder / "tmp"),
            "PATH": f"{self.folder}/lore-bin:{path}" if has_lore else path,
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
        }
