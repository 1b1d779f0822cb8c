"""Describe the tools' input. An agent pays for these schemas in every conversation."""

import os
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from lore.errors import LoreError, NoRepositoryError
from lore.memory.session import Session

# Models often send one string where a list is asked for.
Texts = Annotated[
    list[str] | None, BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


def about(description: str) -> Any:
    return Field(description=description)


Cwd = Annotated[str | None, about("Your working folder")]
Offset = Annotated[int, about("Items to skip")]


def lean(schema: dict[str, Any], definitions: dict[str, Any] | None = None) -> dict[str, Any]:
    """Remove references and nulls, which some clients cannot read. A null is still accepted."""
    definitions = schema.get("$defs", definitions or {})
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    kept = {key: value for key, value in schema.items() if key not in ("$defs", "$ref", "title")}
    if not kept.get("default"):
        kept.pop("default", None)
    if len(choices) == 1:
        del kept["anyOf"]
        return lean(choices[0], definitions) | kept
    if "items" in kept:
        kept["items"] = lean(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {k: lean(v, definitions) for k, v in kept["properties"].items()}
        kept["additionalProperties"] = False
    return kept


def open_session(folder: str, cwd: str | None) -> Session:
    """Each call opens its own, and so sees the HEAD and settings of that moment."""
    place = os.path.join(folder, os.path.expanduser(cwd)) if cwd else folder
    if cwd and not os.path.isdir(place):
        raise LoreError(f"cwd: {place} is no folder", hint="give an absolute path", field="cwd")
    try:
        return Session(place)
    except NoRepositoryError as error:
        raise NoRepositoryError(str(error), hint="or pass your repository as `cwd`") from None
