"""Break long trailers into indented lines, which git joins again when it reads them."""

# The limit of commitlint's usual preset. Bytes are counted, which satisfies any way of counting.
LONGEST_LINE = 100
# Narrower than the limit, so that the lines still fit when `git merge --squash` indents them.
_WIDTH = 88


def folded(key: str, value: str, margin: str = "") -> str:
    """Wrap `Key: value` only at spaces, since each line break is read back as a space."""
    whole = f"{margin}{key}: {value}"
    # Forges read a signature such as Co-authored-by from a single line.
    if _size(whole) <= LONGEST_LINE or key.lower().endswith("-by"):
        return whole
    first, *rest = _unbreakable_runs(value)
    lines = [f"{margin}{key}: {first}"]
    for run in rest:
        if _size(f"{lines[-1]} {run}") <= _WIDTH:
            lines[-1] += f" {run}"
        else:
            lines.append(f"{margin}  {run}")
    return "\n".join(lines)


def _unbreakable_runs(value: str) -> list[str]:
    """No line may start with a word that would open a code fence or pass for a key."""
    runs: list[str] = []
    for word in value.split(" "):
        if runs and (not word or word.startswith(("```", "~~~", ":")) or word.endswith(":")):
            runs[-1] += f" {word}"
        else:
            runs.append(word)
    return runs


def _size(line: str) -> int:
    return len(line.encode(errors="replace"))
