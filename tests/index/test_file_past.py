"""A file's past can be read by line, without parsing every commit."""

import random

from lore.index.file_history import file_past
from lore.memory.session import Session
from lore.text.line_prints import line_print


def subjects(repo, lines):
    prints = None if lines is None else set(map(line_print, lines))
    past = Session(str(repo.path)).ask(lambda m: file_past(m.repo, m.db, "a.py", None, prints))
    return [commit.subject for commit in past]


def test_the_commits_found_by_line_are_those_that_added_or_removed_it(repo):
    rng, every = random.Random(4), [f"value_{n} = {n}" for n in range(12)]
    held, changed = set(), {}
    for number in range(6):
        changed[f"Step {number}"] = toggled = set(rng.sample(every, 3))
        held ^= toggled
        text = "".join(f"{line}\n" for line in every if line in held)
        repo.commit({"a.py": f"import os\n{text}"}, f"Step {number}")
        asked = rng.sample(every, 2)
        expected = [subject for subject, lines in changed.items() if lines.intersection(asked)]
        assert subjects(repo, asked) == expected[::-1]
    assert subjects(repo, None) == list(changed)[::-1]


def test_a_line_leads_to_its_commit_through_a_rewrap_and_every_revert_is_kept(repo):
    repo.commit({"a.py": "start = 1\n"}, "Start")
    repo.commit({"a.py": "start = 1\nwait(first, second)\n"}, "Wait")
    wrapped = "start = 1\nwait(\n    first,\n    second,\n)\n"
    repo.commit({"a.py": wrapped}, "Format")
    repo.commit({"a.py": wrapped + "stop = 1\n"}, "Stop\n\nThis reverts commit 1234567.")
    assert subjects(repo, ["first,"]) == ["Stop", "Format", "Wait"]
