"""Front matter and blocks keep their meaning and their line numbers."""

from lore.sources.documents.blocks import parse_document


def test_front_matter_that_is_not_strict_yaml_keeps_its_values():
    for ending in ("\n", "\r\n"):
        text = "---\nGlobs: *.py  \npaths:\n  - **/a\n---\n# Title\n".replace("\n", ending)
        front, (title,) = parse_document("a.md", text)
        assert front == {"globs": "*.py", "paths": ["**/a"]}
        assert (title.text, title.line) == ("Title", 6)


def test_each_markup_gives_the_same_blocks():
    spellings = {
        "a.md": "# Title\n\n\n- One\n",
        "a.rst": "Title\n=====\n\n* One\n",
        "a.adoc": "= Title\n\n\n. One\n",
    }
    for path, text in spellings.items():
        found = [block[:3] for block in parse_document(path, text)[1]]
        assert found == [("heading", "Title", 1), ("item", "One", 4)]
