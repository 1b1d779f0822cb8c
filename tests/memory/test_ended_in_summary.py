"""An ended entry that SUMMARY.md still lists is pointed out."""


def test_doctor_names_only_the_ended_entry_that_is_listed(repo):
    file = ".lore/_global/CONVENTIONS.md"
    listed, unlisted = "CONV-2026-01-01-aaaa", "CONV-2026-01-01-bbbb"
    repo.commit({file: f"- [{listed}] Use tabs. #added:2026-01-01\n"}, "Start")
    repo.out("compress")
    ended = "#added:2026-01-01 #stale:2026-01-02\n"
    repo.write(file, f"- [{listed}] Use tabs. {ended}- [{unlisted}] Log as JSON. {ended}")
    said = [line for line in repo.lore("doctor").stdout.splitlines() if "SUMMARY" in line]
    assert any(listed in line for line in said)
    assert not any(unlisted in line for line in said)
