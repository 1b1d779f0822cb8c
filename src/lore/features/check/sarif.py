"""A check's result as SARIF 2.1.0."""

import re
from collections import Counter
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from lore import __version__
from lore.features.check.output import ACTION
from lore.features.check.violation import Check, Violation
from lore.text.json_output import json_text
from lore.text.screen import masked_data

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif(found: Check) -> str:
    found = masked_data(found)
    by_entry = {violation.id: violation for violation in found.violations}
    notices = [
        {"level": level, "message": _message(text)}
        for level, texts in (("error", found.broken), ("warning", found.warnings))
        for text in texts
    ]
    rules = list(map(_rule, by_entry.values()))
    seen: Counter[str] = Counter()
    run = {
        "tool": {"driver": {"name": "lore", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not found.broken, "toolExecutionNotifications": notices}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(violation, seen) for violation in found.violations],
    }
    document = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json_text(document, indent=2)


def _rule(violation: Violation) -> dict[str, Any]:
    return {
        "id": violation.id,
        # GitHub's limit for a description.
        "shortDescription": {"text": (violation.rule or violation.id)[:1024]},
        "fullDescription": {"text": (violation.rule or violation.id)[:1024]},
        "help": {"text": f"From .lore/{violation.citation}. Action: {ACTION}"},
    }


def _result(violation: Violation, seen: Counter[str]) -> dict[str, Any]:
    """The fingerprint leaves the line out, so that a finding is the same one after it moves."""
    facts = "\n".join([violation.id, violation.file, violation.text])
    seen[digest := sha256(facts.encode()).hexdigest()[:16]] += 1
    region = {
        "startLine": violation.line,
        "startColumn": violation.column,
        "endLine": violation.end_line,
        "endColumn": violation.end_column,
    }
    place = {"artifactLocation": {"uri": quote(violation.file)}, "region": region}
    return {
        "ruleId": violation.id,
        "level": "error",
        "message": _message(f"{violation.rule} Found: {violation.text}"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"lore/v1": f"{digest}:{seen[digest]}"},
    }


def _message(text: str) -> dict[str, str]:
    """Escape brackets and braces, which SARIF would read as links and placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))}
