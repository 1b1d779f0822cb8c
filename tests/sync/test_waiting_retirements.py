"""What a proposed retirement shows, and how several of them wait."""

from support import full, record

from lore.memory.session import Session
from lore.sync.consent import answer_retirement, propose_retirement


def test_each_proposal_shows_its_line_and_a_second_keeps_the_first(repo):
    repo.commit("a.py", record("a", "Constraint: Rule alpha", "Constraint: Rule bravo"))
    session = Session(str(repo.path))
    first = propose_retirement(session, f"{full('a')}.1", "Gone")
    second = propose_retirement(session, f"{full('a')}.2", "Gone")
    assert second.retirement.text == "Constraint: Rule bravo"
    assert answer_retirement(session, first.name, "accept all").done
    told = repo.out("brief", "a.py")
    assert "alpha" not in told and "bravo" in told
