"""Which statements earn a place in a brief, at each of its three moments."""

import shutil

import pytest
from support import full, record

RETRY = "def retry_unauthorized(response):\n    return resend_request(response)\n"
COOKIE = "def sign_cookie(session):\n    return hmac_digest(session)\n"
ONE_OFF = "Constraint: No new dependencies in this pass"
BEHIND = "Why these lines are as they are\n"


def texts(repo, *args):
    return [item["text"] for item in repo.json("brief", *args)["items"]]


def bank(repo, name, *entries):
    prefix = {"CONVENTIONS": "CONV", "ARCHITECTURE": "ARCH"}[name]
    lines = (f"- [{prefix}-2026-01-01-{n:04x}] {text}\n" for n, text in enumerate(entries))
    repo.write(f".lore/_global/{name}.md", "".join(lines))


def test_a_one_off_line_is_counted_and_waits_for_all(repo):
    lasting = ["Never log a session token", "令牌不得写入日志"]
    lines = [f"Constraint: {text}" for text in lasting]
    repo.commit("a.py", record("a", ONE_OFF, *lines, "Tested: By hand", "Not-tested: Under load"))
    found = repo.json("brief", "a.py")
    assert ({item["text"] for item in found["items"]}, found["omitted"]) == ({*lasting}, 1)
    assert repo.out("brief", "a.py").endswith("\n1 more: lore brief a.py --all\n")
    whole = repo.out("brief", "a.py", "--all")
    assert "in this pass" in whole and "Under load" in whole
    assert "By hand" not in whole and " more" not in whole
    for command in (("context", "a.py"), ("query", "dependencies"), ("search",)):
        assert "in this pass" in repo.out(*command)
    repo.commit("b.py", "Start")
    bank(repo, "CONVENTIONS", "No new dependencies in this pass. #paths:b.py")
    assert texts(repo, "b.py") == ["No new dependencies in this pass."]


def test_with_nothing_worth_saying_a_brief_is_one_line(repo):
    repo.commit("a.py", record("a", ONE_OFF))
    assert repo.out("brief", "a.py") == "Nothing to note for a.py. 1 more: lore brief a.py --all\n"


def test_a_line_of_a_wide_commit_goes_to_the_file_that_it_is_about(repo):
    cookie = "Never sign a session cookie without `hmac_digest`"
    retry = "Always retry an unauthorized response through `resend_request`"
    files = {f"widgets/w{n}.py": f"colour_{n} = {n}\n" for n in range(8)}
    files |= {"cookies.py": COOKIE, "retry.py": RETRY}
    repo.commit(files, record("a", f"Directive: {cookie}", f"Directive: {retry}"))
    assert [texts(repo, name) for name in ("cookies.py", "retry.py", "widgets/w1.py")] == [
        [cookie],
        [retry],
        [],
    ]
    assert len(texts(repo, "widgets/w1.py", "--all")) == 2


def test_a_line_always_concerns_its_only_source_file_and_its_applies_to(repo):
    along = ["README.md", "uv.lock", *(f"tests/test_{n}.py" for n in range(9))]
    repo.commit(["a.py", *along], record("a", "Directive: Never round a price"))
    assert texts(repo, "a.py") == ["Never round a price"]
    wide = [f"src/m{n}.py" for n in range(12)]
    repo.commit(wide, record("b", "Directive: Never trust a clock", "Applies-to: src/m3.py"))
    assert (texts(repo, "src/m3.py"), texts(repo, "src/m4.py")) == (["Never trust a clock"], [])


def test_a_rule_with_no_room_arrives_when_its_own_lines_change(repo):
    rule = "Never expose the secret of tenant99"
    repo.commit({"a.py": RETRY}, record("a", f"Directive: {rule}", "Not-tested: Under load"))
    others = [f"Directive: Never expose the secret of tenant{n}" for n in range(20)]
    repo.commit({"a.py": RETRY + COOKIE}, record("b", *others))
    opened = texts(repo, "a.py")
    assert 4 <= len(opened) <= 10 and rule not in opened and "Under load" not in opened
    assert rule in texts(repo, "a.py", "--task", "move tenant99")
    first = f"{BEHIND}- {rule} [0000000a.1, 2026-01]\n"
    assert first in repo.out("brief", "a.py:1-2")
    repo.write("a.py", RETRY.replace("resend_request", "again") + COOKIE)
    changed = repo.out("brief", "--diff")
    assert first in changed and "Not tested\n- Under load" in changed


def test_of_two_lines_that_contradict_the_later_is_shown(repo):
    repo.commit("a.py", record("a", "Directive: Always retry failed uploads"))
    repo.commit("a.py", record("b", "Directive: Never retry failed uploads"))
    for asked in (["a.py"], ["a.py:1"], ["."], ["--task", "retry failed uploads"]):
        told = [text for text in texts(repo, *asked) if not text.startswith("Decide")]
        assert told == ["Never retry failed uploads"]
    assert "[0000000a.1, 2026-01, overturned by 0000000b.1]" in repo.out("brief", "a.py", "--all")
    named = repo.lore("doctor").stdout
    assert "0000000a.1" in named and "0000000b.1" in named


def test_guidance_whose_code_is_gone_waits_for_all_or_for_its_return(repo):
    rule = "Never resend a request twice"
    repo.commit({"a.py": COOKIE}, "Start")
    repo.commit({"a.py": COOKIE + RETRY}, record("a", f"Directive: {rule}"))
    repo.commit({"a.py": COOKIE}, record("b", "Directive: Never hide a failure"))
    assert texts(repo, "a.py") == ["Never hide a failure"]
    assert f"{rule} [0000000a.1, 2026-01, code gone]" in repo.out("brief", "a.py", "--all")
    repo.write("a.py", COOKIE + "other = 1\n")
    assert rule not in texts(repo, "--diff")
    repo.write("a.py", COOKIE + RETRY)
    assert rule in texts(repo, "--diff")


def test_an_empty_commit_that_corrects_a_line_holds_where_that_line_did(repo):
    repo.commit("b.py", "Start")
    repo.commit("a.py", record("a", "Directive: Never round a price"))
    repo.commit([], record("b", "Directive: Always keep whole cents", f"Retires: {full('a')}.1"))
    assert texts(repo, "a.py") == texts(repo, "a.py:1") == ["Always keep whole cents"]
    assert texts(repo, "b.py") == []


def test_facts_and_project_wide_rules_come_only_where_they_could_apply(repo):
    repo.commit({"a.py": "import httpx\n", "b.py": COOKIE, "ui.ts": "let a\n"}, "Start")
    rule, fact = "Python functions have docstrings.", "Depends on `httpx`."
    bank(repo, "CONVENTIONS", rule)
    bank(repo, "ARCHITECTURE", fact)
    assert f"Facts\n- {fact}" in repo.out("brief", "a.py")
    assert (texts(repo, "b.py"), texts(repo, "ui.ts"), texts(repo)) == ([rule], [], [rule])
    assert texts(repo, "b.py", "--task", "upgrade httpx") == [rule, fact]
    assert repo.json("brief", "ui.ts")["omitted"] == 2
    assert texts(repo, "ui.ts", "--all") == [rule, fact]


def test_a_task_gets_pinned_rules_its_matches_and_its_files_each_with_its_place(repo):
    repo.commit("pay/hooks.py", record("a", "Directive: Always verify webhook signatures"))
    repo.commit("db/pool.py", record("b", "Directive: Never share a connection"))
    repo.out("add", "Never drop a column", "--pin", "--paths", "db/**")
    assert texts(repo) == ["Never drop a column"]
    matched = repo.out("brief", "--task", "change how webhook signatures are verified")
    assert "signatures [0000000a.1, 2026-01, in pay/hooks.py]" in matched
    assert ", in db/**]" in matched and "connection" not in matched
    assert "[0000000b.1, 2026-01, in db/pool.py]" in repo.out("brief", "--task", "tidy pool.py")
    assert ", in " not in repo.out("brief", "db/pool.py")


def test_a_kept_brief_equals_a_fresh_one(repo):
    seen = set()

    def check():
        asked = (["a.py"], ["a.py", "--all"], ["--task", "round a price"])
        kept = [repo.out("brief", *each) for each in asked]
        assert [repo.out("brief", *each) for each in asked[:1]] == kept[:1]
        shutil.rmtree(repo.index_file.parent)
        assert [repo.out("brief", *each) for each in asked] == kept
        assert kept[0] not in seen
        seen.add(kept[0])

    repo.commit("a.py", record("a", "Directive: Never round a price"))
    check()
    repo.commit("a.py", record("b", "Directive: Never trust a clock", ONE_OFF))
    check()
    repo.commit([], record("c", f"Retires: {full('a')}.1"))
    check()
    bank(repo, "CONVENTIONS", "Never trust a clock. #paths:a.py")
    check()
    bank(repo, "CONVENTIONS", "Never block the event loop. #paths:a.py")
    check()


def test_a_new_file_gets_its_scope_s_rules_among_many_global_ones(repo):
    repo.commit("web/a.ts", "Start")
    bank(repo, "CONVENTIONS", *(f"Never expose tenant{n}." for n in range(30)))
    repo.write(".lore/scopes/web/CONVENTIONS.md", "- [CONV-1] Never inline a colour.\n")
    told = texts(repo, "web/new.ts")
    assert (told[0], len(told)) == ("Never inline a colour.", 31)


@pytest.mark.parametrize(
    "rule",
    [
        "Always close the handle before opening another",
        "Never force-push a cache key",
        "Always validate PR numbers before you submit the form",
        "Tests of equality must use `same_amount`",
    ],
)
def test_no_guess_about_its_wording_hides_a_rule_that_a_person_added(repo, rule):
    repo.commit("a.py", "Start")
    bank(repo, "CONVENTIONS", *(f"Never expose tenant{n}." for n in range(12)), rule)
    assert rule in texts(repo, "a.py")


@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        ("Never inline a colour.", "Always inline a colour.", 2),
        ("Never cache prices.", "Never cache prices, stock levels or addresses.", 2),
        ("Wrap lines at 80 columns.", "Wrap lines at 100 columns.", 2),
        ("Never inline a colour.", "Do not inline colours.", 1),
    ],
)
def test_a_rule_in_two_files_is_told_once_unless_the_two_differ(repo, first, second, told):
    repo.commit({"a.py": "", "AGENTS.md": f"- {first}\n", "CLAUDE.md": f"- {second}\n"}, "Start")
    assert len(texts(repo, "a.py")) == told
    assert sorted(texts(repo, "a.py", "--all")) == sorted([first, second])


def test_diff_before_a_path_briefs_the_change_to_that_path(repo):
    repo.commit({"src/a.py": RETRY}, record("a", "Directive: Never resend a request twice"))
    repo.commit({"b.py": COOKIE}, record("b", "Directive: Never log a cookie"))
    repo.write("src/a.py", RETRY.replace("resend_request", "again"))
    repo.write("b.py", COOKIE.replace("hmac_digest", "md5"))
    for path in ("src/a.py", "src"):
        told = repo.out("brief", "--diff", path)
        assert f"{BEHIND}- Never resend" in told and "cookie" not in told
    assert "no such revision: c.py" in repo.lore("brief", "--diff", "c.py").stderr


def test_a_task_gets_the_later_of_two_opposite_lines_from_one_day(repo):
    repo.commit("a.py", record("a", "Directive: Always cache tokens in Redis"))
    repo.commit("a.py", record("b", "Directive: Never cache tokens in Redis"))
    told = repo.out("brief", "--task", "cache tokens in redis")
    assert "Never cache" in told and "Always cache" not in told


def test_one_rare_word_answers_a_short_task_and_a_global_rule_names_no_file(repo):
    repo.commit("src/a.py", "Start")
    repo.out("add", "Chose Vite over Webpack; reason: rebuilds of the storefront took two minutes")
    repo.out("add", "Never commit generated files")
    assert "Chose Vite" in repo.out("brief", "--task", "switch to webpack")
    assert ", in src" not in repo.out("brief", "--task", "tidy src/a.py")
