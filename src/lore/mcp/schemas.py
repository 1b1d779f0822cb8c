"""The tools' input. An agent pays for these schemas in every conversation, so they are lean."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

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
