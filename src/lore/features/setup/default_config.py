"""The `.lore/config.toml` that `init` writes."""

import json

from lore.formats.config import Config


def default_config_text() -> str:
    """List every setting at its default, for the user to change."""
    sections: dict[str, list[str]] = {}
    for field, default in Config._field_defaults.items():
        section, _, key = field.partition("_")
        # These values are spelled alike in JSON and TOML.
        sections.setdefault(section, []).append(f"{key} = {json.dumps(default)}\n")
    tables = (f"\n[{section}]\n{''.join(lines)}" for section, lines in sections.items())
    return "# Settings for lore. Each is optional.\n" + "".join(tables)
