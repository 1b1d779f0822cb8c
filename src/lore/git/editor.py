"""Find and run the user's editor, as git does."""

import os

from lore.errors import GitError, LoreError
from lore.git.process import start
from lore.git.programs import search_variables
from lore.git.repo import Repo


def find_editor(repo: Repo, has_terminal: bool, otherwise: str) -> str:
    """`otherwise` says what a user with no editor can do."""
    is_chosen = any(map(os.environ.get, ("GIT_EDITOR", "VISUAL", "EDITOR")))
    # Git's default editor would wait for ever in a script.
    if not (has_terminal or is_chosen or repo.setting("core.editor")):
        raise LoreError("there is no terminal to open an editor in", hint=otherwise)
    try:
        return repo.lines("var", "GIT_EDITOR")[0]
    except (GitError, IndexError):
        raise LoreError("git knows no editor", hint=f"set core.editor, or {otherwise}") from None


def run_editor(repo: Repo, editor: str, file: str) -> None:
    # Git runs an alias as it runs an editor, in a shell that it finds without PATH.
    # The closing space makes it use that shell even for a single word, such as `:`.
    args = ["-c", f"alias.lore-editor=!{editor} ", "lore-editor", file]
    with start(repo.root, args, env=os.environ | search_variables()) as process:
        if process.wait():
            raise LoreError(f"the editor `{editor}` failed")
