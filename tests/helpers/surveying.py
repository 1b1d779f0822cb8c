"""The scanner's view of a test repository."""

from lore.git.repo import Repo
from lore.project.survey import Survey
from lore.tree import Tree


def tree_of(repo, revision=None):
    git_dir = str(repo.path / ".git")
    return Tree(Repo(str(repo.path), "", git_dir, git_dir, ""), revision)


def survey_of(repo, files, revision=None):
    for name, content in files.items():
        repo.write(name, content)
    if revision:
        repo.git("add", "-A")
    return Survey(tree_of(repo, revision))
