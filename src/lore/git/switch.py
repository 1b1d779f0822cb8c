"""Read `git config lore.enabled`, which turns the hook off."""

import os

from lore.git.process import attempt
from lore.git.repo import Repo, bytes_of


def is_switched_off(repo: Repo) -> bool:
    """Git is asked only if one of its files could hold the setting, which spares a process."""
    home = os.path.expanduser("~")
    files = (
        os.path.join(repo.common_dir, "config"),
        os.path.join(repo.git_dir, "config.worktree"),
        os.path.join(home, ".gitconfig"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "git", "config"),
        "/etc/gitconfig",
    )
    written = b"".join(bytes_of(file, OSError) for file in files).lower()
    given = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")
    if not (b"enabled" in written or b"[include" in written or any(map(os.getenv, given))):
        return False
    return attempt(repo.root, ["config", "--type=bool", "lore.enabled"])[1].strip() == b"false"
