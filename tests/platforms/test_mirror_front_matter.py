"""Front matter stays first in a mirror, but prose between two rules is not front matter."""

from lore.sources.mirrors import taken_over


def test_only_settings_stay_above_the_index():
    settings, prose = "---\n# Mine\nglobs: src\n---\n", "---\nSome prose.\n---\n"
    assert taken_over("AGENTS.md", settings + "Notes\n", "INDEX\n").startswith(settings)
    mirror = taken_over("AGENTS.md", prose + "Notes\n", "INDEX\n")
    assert mirror.index("INDEX") < mirror.index(prose)
