"""Ask git whether it ignores or tracks one path."""

from lore.git.process import attempt, failure, read


def is_ignored(root: str, path: str) -> bool:
    """Return whether a rule ignores the path, and git does not track it all the same."""
    # With its index, git would refuse a path in a submodule. It never takes these literally.
    args = ["--no-literal-pathspecs", "check-ignore", "--quiet", "--no-index", "--", f"./{path}"]
    code, _, complaint = attempt(root, args)
    if code > 1:
        raise failure("check-ignore", complaint)
    return code == 0 and not is_tracked(root, path)


def is_tracked(root: str, path: str) -> bool:
    return bool(read(root, ["ls-files", "--recurse-submodules", "--", path]))
