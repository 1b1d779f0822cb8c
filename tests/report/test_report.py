"""`lore report`: the file that it writes, and the page in a real browser."""

import os
import re

from playwright.sync_api import expect
from support import full, record

from lore import Project

RULES = ".lore/_global/CONVENTIONS.md"


def titles(page):
    return page.locator("#list h3").all_text_contents()


def test_the_file_leaves_git_status_clean(shop):
    before = shop.git("status", "--porcelain")
    written = shop.json("report", cwd="auth")
    assert shop.out("report") == written["path"] + "\n"
    assert shop.git("status", "--porcelain") == before
    counts = {"decisions": 2, "guidance": 2, "entries": 1, "withdrawn": 3, "links": 3}
    assert written["counts"] == counts | {"findings": len(Project.open(shop.path).audit().findings)}
    shop.out("-C", "auth", "report", "-o", "out/page.html")
    assert os.listdir(shop.path / "auth/out") == ["page.html"]
    from_python = Project.open(shop.path).report("same.html")
    assert from_python.counts._asdict() == written["counts"]
    assert shop.read("same.html") == shop.read("auth/out/page.html")


def test_only_a_regular_file_is_replaced(shop):
    (shop.path / "link.html").symlink_to("web/page.py")
    for name in ("link.html", "auth", "web/page.py/below.html"):
        result = shop.lore("report", "-o", name)
        assert result.returncode == 1 and "-o FILE" in result.stderr
    assert shop.read("link.html").startswith("line")


def test_open_starts_the_users_browser(repo):
    assert "file://" in repo.out("report", "--open", env={"BROWSER": "echo"})


def test_search(show, shop):
    page = show(shop)
    for typed, found in [
        ("RACES timer", ["Push"]),
        ("cafe\u0301", ["Cache"]),
        ("gone.py", ["Route in web/gone.py"]),
        (f"{full('c')}.1", ["Cache"]),
        ("(.*", []),
        ("webhooks", []),
    ]:
        page.get_by_label("Search").fill(typed)
        assert titles(page) == found
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_role("button", name="Show 1 not in force").click()
    assert titles(page) == ["Poll"]
    expect(page.locator("#list mark")).to_have_text("webhooks")


def test_what_is_withdrawn_is_hidden_and_then_marked(show, shop):
    page = show(shop)
    expect(page.get_by_role("status")).to_have_text("2 decisions and 1 entry")
    expect(page.locator("#list")).not_to_contain_text(re.compile("webhooks|Ten a second|tabs"))
    page.get_by_label("Status").select_option("Not in force")
    assert titles(page) == ["Cache", "Use tabs", "Poll"]
    assert page.locator("#list .meta .badge").all_text_contents() == [
        "Retired (stale)",
        "Superseded",
    ]
    expect(page.locator("#list .retired")).to_contain_text("Retired Ten a second")


def test_filters_timeline_and_map(show, shop):
    page = show(shop)
    for choose, found in [
        (lambda: page.select_option("#kind", "Directive"), ["Cache"]),
        (lambda: page.select_option("#kind", "Bank convention"), ["Route in web/gone.py"]),
        (lambda: page.select_option("#author", "ana@example.com"), ["Push"]),
        (lambda: page.fill("#place", "auth/"), ["Push"]),
        (lambda: page.fill("#since", "2026-01-11"), ["Cache", "Push"]),
        (lambda: page.select_option("#kind", "Retirement"), ["Lift"]),
        (lambda: page.fill("#until", "2026-01-11"), ["Push", "Route in web/gone.py"]),
        (page.get_by_label("2026-01-11: 1 in force").click, ["Push"]),
        # The decision follows its file to the new folder.
        (page.get_by_label("web/: 2 in force").click, ["Cache", "Route in web/gone.py"]),
    ]:
        choose()
        assert titles(page) == found
        page.get_by_role("button", name="Clear filters").click()
        assert len(titles(page)) == 3
    expect(page.locator(".gaps li")).to_have_text(["billing/ 3 commits"])
    expect(page.locator("#audit")).to_contain_text("names web/gone.py")


def test_graph(show, shop):
    page = show(shop)
    assert page.locator(".node-title").all_text_contents() == ["Lift", "Cache", "Push", "Poll"]
    labels = page.locator(".drawing text").all_text_contents()
    assert labels == ["retires a line of", "depends on", "supersedes"]
    page.locator(".node.withdrawn", has_text="superseded").click()
    page.get_by_role("dialog").get_by_role("button", name="Push").click()
    expect(page.get_by_role("dialog")).to_contain_text("it races")


def test_search_finds_every_file_its_later_names_and_a_whole_hash(show, repo):
    commit = repo.commit([f"lib/f{n:02}.py" for n in range(30)], record("a", intent="Wide"))
    repo.rename("lib/f29.py", "lib/middle.py")
    repo.rename("lib/middle.py", "core/last.py")
    repo.commit("lib/f29.py", record("b", intent="The name again"))
    page = show(repo)
    for typed in ("f28.py", "middle.py", "core/last.py", commit):
        page.fill("#words", typed)
        assert titles(page) == ["Wide"]
        expect(page.locator("#list mark")).to_have_text(typed)
        expect(page.locator("#list mark")).to_be_visible()


def test_the_address_keeps_the_view(show, shop):
    page = show(shop)
    dialog = page.get_by_role("dialog")
    page.select_option("#status", "all")
    page.fill("#place", "auth")
    page.locator("#words").press_sequentially("timer")
    page.get_by_role("link", name="Audit").click()
    page.get_by_role("button", name=full("b")).click()
    start, _, state = page.url.partition("#")
    assert state == f"words=timer&place=auth&status=all&open={full('b')}"
    page.reload()
    expect(dialog).to_contain_text("it races")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("open="))
    page.go_back()
    expect(dialog).to_be_visible()
    page.go_back()
    expect(dialog).to_be_hidden()
    assert titles(page) == ["Push"]
    # All of the typing was one step.
    page.go_back()
    expect(page.locator("#list h3")).to_have_text(["Push", "Poll", "Use tabs"])
    page.goto(f"{start}#status=x&page=99&x=%&open=lost&place=no/such")
    expect(page.locator("#lost")).to_contain_text("names lost")
    expect(page.locator("#about-place")).to_contain_text("no file or folder")
    expect(page.locator("#status")).to_have_value("active")


def test_a_revert_restores_and_a_retirement_decides_nothing(show, repo):
    repo.commit("a.py", record("a", "Constraint: One at a time", intent="Old"))
    repo.revert(repo.commit("a.py", record("b", f"Supersedes: {full('a')}", intent="New")))
    repo.commit("c.py", record("c", "Constraint: Never twice", intent="Ended"))
    repo.commit([], record("d", f"Supersedes: {full('c')}", intent="End it"))
    page = show(repo)
    restored = page.locator(f"[data-id='{full('a')}']")
    expect(restored).to_contain_text("Reverted replacement")
    expect(restored).not_to_contain_text("Superseded")
    expect(page.get_by_role("status")).to_have_text("1 decision and 1 reverted change")
    page.select_option("#status", "withdrawn")
    expect(page.locator(f"[data-id='{full('c')}']")).to_contain_text("Retired byEnd it")


def test_code_dates_advice_and_one_off_lines(show, repo):
    lasting = "Directive: Never log `token`, since it must not leak"
    passing = "Constraint: The user asked for a minimal change in this pass"
    repo.commit("a.py", record("a", lasting, passing, intent="Use ``a`<b>`` and one ` tick"))
    repo.write(
        RULES,
        "- [CONV-2020-01-05-aaaa] Prefer `<i>` to a lone ` tick #added:2020-01-05\n"
        "- [CONV-2020-01-04-bbbb] Use tabs #superseded-by:CONV-2020-01-09-ffff\n",
    )
    page = show(repo)
    card = page.locator(f"[data-id='{full('a')}']")
    assert card.locator("code.span").all_text_contents() == ["a`<b>", "token"]
    expect(card.locator("code.span").first).to_have_css("background-color", "rgb(243, 241, 235)")
    expect(card.locator("time")).to_have_text("2026-01-01 UTC")
    expect(card.locator(".one-off")).to_contain_text("One-off The user asked")
    for choice, text in (("Lasting", "Never log"), ("One-off", "The user asked")):
        page.select_option("#lines", label=choice)
        expect(card.locator(".lines dd")).to_contain_text(text)
    unverified = page.locator(".findings", has_text="Unverified")
    expect(unverified.locator("li p").first).to_have_text("Prefer <i> to a lone ` tick")
    expect(unverified.locator(".advice code")).to_have_text(["lore verify ID"])
    expect(page.locator(".findings", has_text="Broken chain")).not_to_contain_text("verify")


def test_a_long_tangled_history_is_paged_and_bounded(show, repo):
    def message(n):
        others = {(n + step) % 95 + 1 for step in (0, 7, 93)}
        return record(str(n), *(f"Depends-on: {full(str(other))}" for other in others))

    repo.import_history((f"part{n}/a.py", message(n)) for n in range(1, 96))
    page = show(repo)
    assert titles(page) == [f"Decide {n}" for n in range(95, 85, -1)]
    page.get_by_role("button", name="Next").click()
    page.reload()
    assert titles(page)[0] == "Decide 85"
    expect(page.locator("#graph")).to_contain_text("of 285 links")
    expect(page.locator("#folders")).to_contain_text("55 quieter folders")
    boxes = [node.bounding_box() for node in page.locator(".node").all()]
    assert len(boxes) == 12
    for at, one in enumerate(boxes):
        assert all(one["y"] != b["y"] or abs(one["x"] - b["x"]) >= b["width"] for b in boxes[:at])


def test_keyboard(show, shop):
    page = show(shop)
    focused = page.locator(":focus")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        expect(focused).to_have_css("outline-style", "solid")

    # Five links, and then the map is a single stop.
    press(*["Tab"] * 6, "ArrowRight", "Enter")
    expect(focused).to_have_value("auth/")
    press("Shift+Tab")
    expect(focused).to_have_id("words")
    press(*["Shift+Tab"] * 3, "Enter", "Tab", "End", "Home", "ArrowDown", "ArrowDown", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("it races")
    press("Escape")
    expect(focused).to_contain_text("Push")
    press("/", "x", "/")
    expect(focused).to_have_value("x/")


def test_hostile_text_stays_text(show, repo):
    text = '</script><!--<script>"><img src=x onerror=console.log(1)>{{7*7}}\u202e\x1b'
    shown = text.replace("\u202e", "\\u202e").replace("\x1b", "\\u001b")
    folder = '"><img src=x>\u202e'
    for _ in range(3):
        repo.commit([f"{folder}/a.py", f"gap{folder}/a.py"], "Plain work")
    repo.commit(f"{folder}/a.py", record("a", intent=text), "--author", 'A <"\u202e@example.com>')
    lines = f"Constraint: {text}", f"Tested: {text}", f"Related: {full('a')}"
    repo.commit([], record("b", *lines, intent=f"{text}\n\n{text}"))
    repo.write(RULES, f"- [CONV-2020-02-39-aaaa] {text}\n")
    page = show(repo)
    assert titles(page) == [shown] * 3
    for place in ("#list .lines", "#graph", "#audit"):
        expect(page.locator(place)).to_contain_text(shown)
    page.fill("#words", "<img")
    page.locator(".node").first.click()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert not re.search("[\u202e\x1b]", page.content())


def test_the_policy_refuses_what_the_page_did_not_bring(show, shop):
    page = show(shop)
    assert page.evaluate("fetch('data:,x').then(() => 'loaded', () => 'refused')") == "refused"
    assert "default-src 'none'" in page.faults[0]
    page.faults.clear()


def test_empty_sections_say_what_would_fill_them(show, repo):
    page = show(repo)
    for advice in ("first commit", "--rejected", "--supersedes ID", "lore init"):
        expect(page.get_by_text(advice)).to_be_visible()


def test_dark_and_narrow(show, shop):
    page = show(shop)
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 25, 27)")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
