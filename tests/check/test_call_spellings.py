"""A rule against a call holds for every spelling of that call, and for nothing else."""

import json
from collections import Counter

import pytest
from call_spellings import SPELLINGS

from lore.syntax.patterns import Code


@pytest.mark.parametrize("extension", SPELLINGS)
def test_every_spelling_of_a_call_is_reported_once(repo, extension):
    frame, table = SPELLINGS[extension]
    entries, statements = [], {}
    for number, (pattern, spellings) in enumerate(table.items()):
        tags = f"#added:2026-01-20 #paths:p{number}/** #forbid:`{pattern}`"
        entries.append(f"- [CONV-2026-01-20-{number:04x}] Rule {number}. {tags}\n")
        for each, spelling in enumerate(spellings):
            path = f"p{number}/s{each}.{extension}"
            statements[path] = spelling
            repo.write(path, frame.replace("§", spelling.removeprefix("- ")) + "\n")
    repo.commit({".lore/_global/CONVENTIONS.md": "# Conventions\n\n" + "".join(entries)}, "Start")

    result = json.loads(repo.lore("check", "--all", "--format", "json").stdout)

    assert result["broken"] == []
    counts = Counter(violation["file"] for violation in result["violations"])
    wrong = {
        spelling: counts[path]
        for path, spelling in statements.items()
        if counts[path] != (0 if spelling.startswith("- ") else 1)
    }
    assert wrong == {}


def test_a_call_inside_rust_macros_is_reported_where_it_stands():
    text = 'fn f() {\n    a!("é", b![get(1),\n  c!(get(2))]);\n}\n'
    hits = Code("a.rs", text, "rust").find("get($$$)")
    assert [(hit.line, hit.column, hit.text) for hit in hits] == [
        (2, 16, "get(1)"),
        (3, 6, "get(2)"),
    ]
