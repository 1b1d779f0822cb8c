"""Read `git config lore.enabled`, which turns the hook off."""

from lore.git.process import ask
from lore.git.repo import Repo


def is_switched_off(repo: Repo) -> bool:
    return ask(repo.root, ["config", "--type=bool", "lore.enabled"]) == b"false\n"
