"""What `doctor` says of each coding agent: whether its hook has fired, and is up to date."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from lore.errors import LoreError
from lore.features.doctor.health import HealthCheck
from lore.formats.platforms.agent_files import AGENT_FILES
from lore.formats.platforms.agent_json import runs_hook, with_part
from lore.formats.platforms.agent_scripts import (
    has_stamp,
    is_lores_script,
    plain_script,
    script_text,
)
from lore.formats.platforms.agents import Platform
from lore.git.repo import Repo
from lore.store.files import read_text
from lore.store.heartbeat import last_calls
from lore.store.places import exists


def agent_checks(repo: Repo) -> list[HealthCheck]:
    """A hook can also fire without `setup`, when a plugin or the user's own settings run it."""
    calls, checks = last_calls(repo.common_dir), []
    for name, agent in AGENT_FILES.items():
        texts = _files_that_call_lore(repo.root, agent)
        if name in calls:
            when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(calls[name]))
            status, message = "ok", f"{agent.title} last ran it in this clone on {when}"
        elif texts:
            status = "info"
            message = f"{agent.title} is set up, but has not run it in this clone; {agent.approval}"
        else:
            continue
        faults = tuple(_faults(repo.root, name, texts)) if texts else ()
        checks.append(HealthCheck("Agent hook", "warning" if faults else status, message, faults))
    return checks


def _files_that_call_lore(root: str, agent: Platform) -> dict[str, str]:
    texts = {}
    for file in [agent.hooks.file] if agent.hooks else [each.file for each in agent.scripts]:
        with suppress(LoreError, OSError):
            texts[file] = read_text(root, file) or ""
    return {file: text for file, text in texts.items() if runs_hook(text) or has_stamp(text)}


def _faults(root: str, name: str, texts: dict[str, str]) -> Iterator[str]:
    agent, advice = AGENT_FILES[name], f"run `lore setup {name}`"
    if hooks := agent.hooks:
        try:
            if with_part(texts[hooks.file], hooks) != texts[hooks.file]:
                yield f"{hooks.file} is out of date; {advice}"
        except LoreError as error:
            yield str(error)
    for script in agent.scripts:
        file, text = script.file, texts.get(script.file, "")
        if not exists(root, file):
            yield f"{file} is missing; {advice}"
        elif not text:
            yield f"{file} is your own, and does not call `lore hook`"
        elif is_lores_script(text) and plain_script(text) != script_text(script):
            yield f"{file} is out of date; {advice}"
        elif script.is_executable and not os.access(os.path.join(root, file), os.X_OK):
            yield f"{file} is switched off; `chmod +x` switches it on"
