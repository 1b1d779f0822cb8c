"""Which lines of the records are one-off. Judging thousands takes seconds, so answers are kept."""

import os
from collections.abc import Iterable

from lore.git.repo import Repo
from lore.index.kept import keep, load_kept
from lore.memory import lasting, weights
from lore.memory.atoms import Atom


def one_off_refs(repo: Repo, atoms: Iterable[Atom]) -> list[list[str]]:
    """For each record, the refs of its one-off lines."""
    # Another release may judge differently.
    stamp = [os.path.getmtime(file) for file in (lasting.__file__, weights.FILE)]
    kept = load_kept(repo, "one-off", "lines")
    known: dict[str, list[str]] = kept[1] if kept and kept[0] == stamp else {}
    judged, found = {}, []
    for atom in atoms:
        key = f"{atom.commit} {atom.lore_id}"
        if (refs := known.get(key)) is None:
            refs = [line.ref for line in atom.guidance if lasting.is_one_off(line.key, line.text)]
        judged[key] = refs
        found.append(refs)
    if judged != known:
        keep(repo, "one-off", "lines", [stamp, judged])
    return found
