from typing import NamedTuple

from lore.text.plain import as_document
from lore.text.screen import masked_data


class Place(NamedTuple):
    file: str
    line: int | None = None


class Found(NamedTuple):
    places: tuple[Place, ...]
    by_rule: dict[str, Place]
    note: str | None = None


FOUND = Found((Place("a.py", 3), Place("b.py")), {"rule": Place("c.py")})


def test_named_tuples_become_objects_at_every_depth():
    assert as_document(FOUND) == {
        "places": [{"file": "a.py", "line": 3}, {"file": "b.py", "line": None}],
        "by_rule": {"rule": {"file": "c.py", "line": None}},
        "note": None,
    }


def test_only_the_empty_fields_of_named_tuples_are_omitted():
    assert as_document({"first": FOUND.places[1], "note": None}, omit_none=True) == {
        "first": {"file": "b.py"},
        "note": None,
    }


def test_a_value_is_masked_by_the_key_that_it_stands_under():
    trailers = {"Db-Password": ("hunter22abc",), "Secret-Of-Success": "hunter22abc", "n": 1}
    assert masked_data(trailers) == trailers | {"Db-Password": ("[masked: Password or Key]",)}
