"""A search brings the word index up to date itself."""

from lore.index.search import Words
from lore.language.words import keywords
from lore.memory.session import Session


def commits_about(memory, word):
    index = Words(memory.db, commits_of=memory.repo)
    (keyword,) = keywords(word)
    return index.newest(index.holders(keyword).anywhere(), 10)


def test_a_search_runs_once_and_follows_the_history(repo):
    def search():
        runs = []

        def query(memory):
            runs.append(memory)
            return commits_about(memory, "throttle")

        found = Session(str(repo.path)).ask(query)
        assert len(runs) == 1
        return set(found)

    first = repo.commit("a.py", "Throttle the uploads")
    assert search() == {first}
    second = repo.commit("b.py", "Slow the downloads\n\nThe provider would throttle us.")
    assert search() == {first, second}
    repo.git("reset", "--hard", first)
    repo.commit("c.py", "Compress the uploads")
    assert search() == {first}


def test_a_search_answers_for_its_own_head_if_the_index_moves_under_it(repo):
    first = repo.commit("a.py", "Throttle the uploads")
    earlier = Session(str(repo.path))
    repo.commit("b.py", "Throttle the downloads")
    outputs = []

    def let_another_process_in(sql):
        if sql == "BEGIN IMMEDIATE" and not outputs:
            outputs.append(repo.out("log"))

    def query(memory):
        memory.db.set_trace_callback(let_another_process_in)
        return commits_about(memory, "throttle")

    assert earlier.ask(query) == [first]
    assert outputs
