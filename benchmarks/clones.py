"""Make scratch checkouts of the repositories that the quality figures are measured on."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def git(clone, *args, stdin=None, check=True):
    done = subprocess.run(["git", "-C", clone, *args], input=stdin, capture_output=True)
    if check and done.returncode:
        raise SystemExit(f"git {args[0]} failed in {clone}: {done.stderr.decode(errors='replace')}")
    return done.stdout


@contextmanager
def scratch_checkout(clones, repository, revision):
    """Yield a checkout that shares its objects with the clone, which stays as it is."""
    original = Path(clones, repository.rpartition("/")[2])
    if not original.is_dir():
        raise SystemExit(f"{original} is missing: clone {repository} there, with its whole history")
    with tempfile.TemporaryDirectory() as folder:
        checkout = Path(folder, original.name)
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", original.resolve(), checkout)
        check_out(checkout, revision)
        yield checkout


def check_out(clone, revision):
    """Check out a commit. Files whose content the clone lacks are left out."""
    git(clone, "update-ref", "--no-deref", "HEAD", git(clone, "rev-parse", revision).strip())
    git(clone, "read-tree", "HEAD")
    git(clone, "checkout-index", "--all", "--force", "--quiet", "--index", check=False)
    git(clone, "clean", "-fdxq")
    absent = git(clone, "ls-files", "--deleted", "-z")
    git(clone, "update-index", "--skip-worktree", "-z", "--stdin", stdin=absent)
