"""The search for names in a project's files."""

from lore.audit.drift_symbols import Presence, find_names


def test_a_file_that_could_not_be_read_is_passed_over():
    contents = [("big.py", "it is over 5 MiB"), ("a.py", b"def charge_card():\n    pass\n")]
    assert find_names(contents, ["charge_card"])["charge_card"].presence == Presence.DEFINED
