"""Long trailers fit commitlint's limit, and read back whole."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support import full, record

from lore import Project
from lore.sources.records.draft import Draft, reads_back
from lore.sources.records.message import read_message

RULE = "The provider drops any request that is retried more than twice in a minute, " * 3 + "sadly"
# Each of these would mean something at the start of a line.
WORDS = "```, ~~~ ``` # --- * - Ruled-out: Ticket: Fixes #12 commit é 設定 retry provider".split()  # noqa: SIM905


def assert_fits(message):
    assert max(len(line.encode()) for line in message.split("\n")) <= 100


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=25, max_size=60))
def test_folding_changes_neither_the_value_nor_the_derived_id(words):
    value = " ".join(f"{word} and" for word in words)
    draft = Draft("Why", None, (("Constraint", value), ("Directive", value)))
    assert_fits(draft.text)
    assert reads_back(draft)
    unfolded = read_message(f"Why\n\nConstraint: {value}\nDirective: {value}\n")
    assert read_message(draft.text) == unfolded


def test_every_writer_folds(repo):
    project = Project.open(repo.path)
    base = repo.commit("a", record("a", "Constraint: Old"))
    repo.git("switch", "-qc", "side")
    repo.commit("b", record("b", f"Directive: {RULE}"))
    repo.stage("c")
    assert_fits(project.commit("Retry", trailers={"Constraint": RULE}).message)
    assert repo.git("log", "-1", "--format=%(trailers:key=Constraint,unfold,valueonly)") == RULE
    assert project.validate(strict=True).valid
    assert_fits(project.retire(full("a"), RULE).message)
    assert_fits(project.squash(f"{base}..side").message)
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "side")
    assert_fits(project.commit("Add retries").message)
    assert [line.text for atom in project.context("b").atoms for line in atom.guidance] == [
        RULE
    ] * 2

    loose = f"Why\n\nConstraint: {RULE}\n\nTested: Unit\n"
    repo.write("message", loose)
    repo.out("validate", "--fix", "--commit-msg-file", "message")
    assert_fits(repo.read("message"))
    assert f"Lore-id: {read_message(loose).records[0].derived_id}" in repo.read("message")
