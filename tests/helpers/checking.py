"""A bank with one checked rule, and what `check` says of it."""

import json

ID = "CONV-2026-01-20-b1e8"
BANK = ".lore/_global/CONVENTIONS.md"
PRINT = "#forbid:`print($$$)`"
FILLER = "".join(f"value_{n} = {n}\n" for n in range(10))


def rule(repo, tags, files=None, text="Use the logger."):
    repo.commit({BANK: f"- [{ID}] {text} {tags}\n", **(files or {})}, "Set a rule")


def check(repo, *args, **options):
    result = repo.lore("check", "--json", *args, **options)
    document = json.loads(result.stdout)
    assert result.returncode == bool(document["violations"] or document["broken"]), result.stderr
    assert document["broken"] or all(warning in result.stderr for warning in document["warnings"])
    return document


def places(repo, *args, **options):
    document = check(repo, *args, **options)
    assert document["warnings"] == document["broken"] == []
    return [f"{each['file']}:{each['line']}" for each in document["violations"]]
