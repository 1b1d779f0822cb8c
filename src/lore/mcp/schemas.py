"""Describe the tools' input and output. An agent pays for these in every conversation.

An output schema is generated from its result type. Keys are written out only where a command's
JSON differs from that type.
"""

from functools import reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, NotRequired, get_args, get_origin, get_type_hints

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from lore.audit import audit
from lore.brief import brief
from lore.check import result as check_result
from lore.curate.entries import EntryChange
from lore.learn import learn
from lore.query import history, query
from lore.query.why import PlainCommit

# The JSON of these types leaves out a field that has no value.
_SPARSE = ("Brief", "BriefItem", "Lead", "Violation")
_UNSAID = ("$defs", "$ref", "title", "default")
# Models often send one string where a list is asked for.
Texts = Annotated[
    list[str] | None, BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


def about(description: str) -> Any:
    return Field(description=description)


def lean(schema: dict[str, Any], definitions: dict[str, Any] | None = None) -> dict[str, Any]:
    """Remove references and nulls, which some clients cannot read, and what an agent need not know.

    A null is still accepted, and an unknown key still refused.
    """
    definitions = schema.get("$defs", definitions or {})
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    kept = {key: value for key, value in schema.items() if key not in _UNSAID}
    if len(choices) == 1:
        del kept["anyOf"]
        return lean(choices[0], definitions) | kept
    if "items" in kept:
        kept["items"] = lean(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {k: lean(v, definitions) for k, v in kept["properties"].items()}
        kept.pop("additionalProperties", None)
    return kept


def _object(name: str, /, **keys: Any) -> Any:
    # Before Python 3.12, pydantic cannot read the standard library's TypedDict.
    return TypedDict(name, keys)  # type: ignore[operator]


def _keys(result: Any, *left_out: str) -> dict[str, Any]:
    """Return the JSON type of each field of a named tuple."""
    optional = result._field_defaults if result.__name__ in _SPARSE else ()
    return {
        name: NotRequired[_as_json(hint)] if name in optional else _as_json(hint)
        for name, hint in get_type_hints(result).items()
        if name not in left_out
    }


def _as_json(hint: Any) -> Any:
    """Turn named tuples into objects and other tuples into lists, at any depth."""
    if hasattr(hint, "_fields"):
        return _object(hint.__name__, **_keys(hint))
    origin, parts = get_origin(hint), [_as_json(part) for part in get_args(hint) if part is not ...]
    if origin in (tuple, UnionType):
        either = reduce(or_, parts)
        return list[either] if origin is tuple else either  # type: ignore[valid-type]
    return origin[tuple(parts)] if origin else hint


def _output(name: str, /, **keys: Any) -> Any:
    common = {"lore_version": str, "warnings": list[str], "rest": NotRequired[str]}
    return _object(name, **common | keys)


def _paged(name: str, /, **keys: Any) -> Any:
    return _output(name, **keys, next_offset=NotRequired[int])


def _list_of(name: str, /, **keys: Any) -> Any:
    return _as_json(tuple[_object(name, **keys), ...])  # type: ignore[misc]


Brief = _output("Brief", **_keys(brief.Brief, "text"))
Answer = _output("Answer", **_keys(query.Answer))
Leads = _output("Leads", **_keys(learn.Leads))
Added = _output("Added", **_keys(EntryChange), branch=str | None)
Check = _paged("Check", **_keys(check_result.Check))
History = _paged("History", **_keys(history.History))
Audit = _paged(
    "Audit",
    **_keys(audit.Audit, "findings", "day"),
    findings=_list_of("Finding", severity=str, id=str, file=str, evidence=str, line=int, text=str),
)
Why = _paged(
    "Why",
    **dict.fromkeys(("command", "target", "target_type"), str),
    meta=_object("Meta", total_atoms=int, filtered_atoms=int, oldest=str | None, newest=str | None),
    results=_list_of(
        "ListedRecord",
        **_keys(PlainCommit, "subject", "note"),
        **dict.fromkeys(("lore_id", "intent", "status", "id_source"), str),
        trailers=dict[str, str | list[str]],
        refs=dict[str, list[str]],
        withdrawn=list[int],
        expired=dict[str, str],
        files_changed=list[str],
        superseded=bool,
        superseded_by=str | None,
        flags=list[str],
    ),
    plain_commits=_list_of("PlainCommit", **_keys(PlainCommit)),
    uncommitted_lines=list[list[int]],
)
_PROPOSAL: dict[str, Any] = {
    "branch": str | None,
    "proposal": str | None,
    "next_step": NotRequired[str],
    "items": _list_of(
        "Item",
        marker=str,
        id=str | None,
        file=str | None,
        text=str,
        applied=bool,
        **dict.fromkeys(("evidence", "old_text", "superseded_by"), NotRequired[str]),
        **dict.fromkeys(("paths", "guidance", "checks", "examples"), NotRequired[list[str]]),
        violations=NotRequired[int],
        backtest=NotRequired[_as_json(check_result.Backtest)],
    ),
    "pending": bool,
    "omitted": int,
}
Proposal = _output("Proposal", **_PROPOSAL)
Applied = _output(
    "Applied", **_PROPOSAL, **dict.fromkeys(("hash", "lore_id", "hook_output"), NotRequired[str])
)
Committed = _output(
    "Committed",
    branch=str | None,
    hash=str,
    lore_id=str,
    hook_output=NotRequired[str],
    hints=NotRequired[list[str]],
)
