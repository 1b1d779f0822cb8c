"""Inline markup goes, and names that only look like it stay."""

import pytest

from lore.sources.documents.inline import Run, link_definitions, plain_text, runs


@pytest.mark.parametrize(
    "text",
    [
        "Keep __init__.py and __all__ empty.",
        "Never edit **/*.gen.ts or **/*.pb.go.",
        "Lint src/*.ts, lib/*.js, *.py and test_*",
        "Write a*b*c as `**a** [b](c)` or `` `x` ``.",
        "Return Vec<T> from app/[id]/page, for <name>.",
    ],
)
def test_code_and_names_stay_as_written(text):
    assert plain_text(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("**Never** _ever_\n  ***call* `a`** __or b__", "Never ever call `a` or b"),
        ("![logo](a.png) See [the *guide*](a_(b).md 'Title').", "See the guide."),
        ("~~Use [a](a.md).~~ <del>Use b.</del> Use c.", "Use c."),
        ("<b>One</b><br>two &amp; a\\_b", "One two & a_b"),
        ("", ""),
    ],
)
def test_markup_goes(markup, text):
    assert plain_text(markup) == text


def test_a_link_keeps_its_target():
    definitions = link_definitions(["[guide]: docs/规则.md"])
    found = runs("See [it][guide] or <https://a.example>", definitions)
    address = "https://a.example"
    assert found == [Run("See "), Run("it", "docs/规则.md"), Run(" or "), Run(address, address)]
