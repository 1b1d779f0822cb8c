"""Reading git's files gives what git itself says, or gives up."""

import os

import pytest

from lore.errors import LoreError
from lore.git import repo as repository
from lore.git.usual_layout import usual_repository


def answer(folder):
    try:
        return repository.locate(str(folder))
    except LoreError as error:
        return str(error)


@pytest.mark.parametrize(
    ("command", "folder", "is_usual"),
    [
        ("status", ".", True),
        ("pack-refs --all", "src", True),
        ("checkout -q --detach", "src", True),
        ("checkout -q -b topic/é", ".", True),
        ("checkout -q --orphan empty", ".", False),
        ("config core.bare true", ".", False),
        ("config core.worktree ../src", "src", False),
        ("worktree add -q linked", "linked", False),
        ("init -q --bare src/inner", "src/inner/refs", False),
        ("status", ".git/refs", False),
    ],
)
def test_it_agrees_with_git(repo, monkeypatch, command, folder, is_usual):
    repo.commit("src/a.py", "Start")
    repo.git(*command.split())
    monkeypatch.chdir(place := os.path.realpath(repo.path / folder))
    assert bool(usual_repository(place)) == is_usual
    quick = answer(place)
    monkeypatch.setattr(repository, "usual_repository", lambda folder: None)
    assert quick == answer(place)
