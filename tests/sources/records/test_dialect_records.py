"""Each dialect's record is all that the parser needs to read it."""

import pytest

from lore.sources.records.message import read_message
from lore.sources.records.vocabulary import FOREIGN, may_hold_memory


@pytest.mark.parametrize("value", [" a value", "\n- a value"])
@pytest.mark.parametrize("dialect", FOREIGN)
def test_a_mark_makes_a_foreign_record_also_above_a_list(dialect, value):
    mark = dialect.marks[0]
    text = f"Subject\n\n{mark}{'(api)' * dialect.is_scoped}:{value}\n"
    (record,) = read_message(text).records
    assert may_hold_memory(text)
    assert record.is_foreign
    assert [found.key for found in record.trailers] == [dialect.keys[mark]]
