from datetime import UTC, datetime, timedelta


def ago(days):
    return (datetime.now(UTC).date() - timedelta(days)).isoformat()


def ends(entries):
    return [entry["id"][-4:] for entry in entries]


def test_the_keys_are_there_without_a_bank(repo):
    found = repo.json("stale")
    assert (found["threshold_days"], found["as_of"], found["chains"]) == (90, ago(0), {})
    assert found["stale"] == found["pending_review"] == found["broken_chains"] == []
    assert repo.lore("stale", "--days=-1").returncode == 1


def test_age_and_target(repo):
    bank = (
        f"- [DEC-2020-01-01-aaaa] On the edge #verified:{ago(90)}\n"
        f"- [DEC-2020-01-01-bbbb] Over it #verified:{ago(91)} #paths:web/\n"
        "- [DEC-2020-01-01-cccc] No readable day #verified:soon #paths:api/\n"
        "- [DEC-2020-01-01-dddd] Ended #stale:2020-02-01 #paths:api/\n"
    )
    repo.commit({".lore/_global/DECISIONS.md": bank, "web/a.js": "", "api/a.py": ""}, "Start")
    found = repo.json("stale")
    assert (ends(found["stale"]), ends(found["pending_review"])) == (["cccc", "bbbb"], ["dddd"])
    found = repo.json("stale", "web", "--days", "10")
    assert (ends(found["stale"]), found["pending_review"]) == (["bbbb", "aaaa"], [])
    assert repo.json("stale", "--days", "99999999999")["stale"] == []
    assert "2 of 3 active entries" in repo.out("stale")


def test_chains(repo):
    links = {"aaaa": "cccc", "bbbb": "cccc", "dddd": "0000", "1111": "eeee"}
    links |= {"eeee": "ffff", "ffff": "eeee"}
    day = "DEC-2020-01-01-"
    lines = [f"- [{day}{old}] Old #superseded-by:{day}{new}\n" for old, new in links.items()]
    repo.write(".lore/_global/DECISIONS.md", "".join(lines) + f"- [{day}cccc] New\n")
    found = repo.json("stale")
    assert found["chains"][f"{day}cccc"] == [f"{day}aaaa", f"{day}bbbb"]
    broken = {each["id"][-4:]: each["problem"] for each in found["broken_chains"]}
    assert broken == {"dddd": "missing", "eeee": "loop", "ffff": "loop"}
    assert f"{day}0000 names no entry" in repo.out("stale")
