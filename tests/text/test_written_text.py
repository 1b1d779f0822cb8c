"""Files that people wrote are read in the encodings that their editors save."""

import random

import pytest

from lore.text.source import written_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["a", "€5", "# Café\n", "Never use “smart” quotes — ever.\n"])
def test_a_short_file_is_read_in_each_encoding(text, encoding):
    assert written_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_valid_unicode_is_never_taken_for_another_encoding(encoding):
    chance = random.Random(1)
    pieces = [*"aé€—»✅🦋語я\x1b#\n", "|---|", "plain words ", "# coding: cp1252\n"]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=chance.choice([0, 1, 2, 5, 400])))
        assert written_text(text.encode(encoding)) == text


def test_pasted_spaces_and_windows_line_ends_become_plain():
    assert written_text("-\xa0Wait 5\u202fs\u200b.\r\n".encode()) == "- Wait 5 s.\n"


def test_an_accent_is_composed_with_its_letter():
    assert written_text("Cafe\u0301".encode()) == "Caf\xe9"


def test_bytes_in_no_known_encoding_give_no_text():
    assert written_text(b"a\x81b\xff") is None
