"""What a reader does with the page, in Chromium and in Firefox. All tests share one report."""

from functools import cache
from pathlib import Path
from urllib.parse import quote

import pytest
from marionette_driver import Wait
from support import Repo, full, record

from lore import Project
from lore.statement import checksum_of

START = "def fetch(session, url):\n    response = session.get(url)\n    return response.json()\n"
RETRY = "    if response.status_code == 401:\n        response = retry_later(session, url)\n"
FIX = (
    "Fix logins that fail with 401\n\n"
    "Retry once, because the provider rejects a new token for a second."
)
RULE = "Never call `time.sleep` in a handler."
GUIDE = f"# Rules\n\n- Always run the linter before a commit.\n- {RULE}\n- Never edit dist files.\n"
BANK = f"""\
- [CONV-2026-01-01-aaaa] Never print #forbid-text:`print` #paths:src/**
- [CONV-2026-01-01-bbbb] Avoid eval #forbid-text:`eval` #advisory #lead:`https://example.com/pull/1`
- [CONV-2026-01-01-cccc] Never edit dist files #source:`AGENTS.md@{checksum_of("Never edit dist files")}`
- [CONV-2026-01-01-dddd] Use tabs
- [CONV-2026-01-01-eeee] 重试之前必须等待 #paths:`src/**/*.p[x-z]` #paths:`!src/deep/**`
"""  # noqa: E501
CARDS = """[...document.querySelectorAll(arguments[0] + " .card")].map((card) => ({
  id: card.dataset.id,
  title: card.querySelector("h3").textContent,
  refs: [...card.querySelectorAll(".ref")].map((ref) => ref.textContent),
  marks: [...card.querySelectorAll(".meta .badge")].map((badge) => badge.textContent),
}))"""


def adr(number, title, status, decision):
    text = f"# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"
    return {f"docs/adr/{number:04}-{title.split()[-1].lower()}.md": text}


def build(repo):
    # Each revert changes a file of its own, so that none overtakes another.
    repo.import_history(
        (f"tries/t{n}.txt", message)
        for n in range(60)
        for message in (f"Try option {n}", f'Revert "Try option {n}"')
    )
    repo.commit({"old/client.py": START}, "Add the client")
    repo.fix = repo.commit({"old/client.py": START.replace("    ret", RETRY + "    ret")}, FIX)
    repo.rename("old/client.py", "lib/client.py")
    lines = "Rejected: A timer | it races with `flush`", "Constraint: Keep `push` calls idempotent"
    repo.decided = repo.commit("src/a.py", record("a", *lines, intent="Push"))
    repo.commit("src/deep/b.py", record("b", "Constraint: Never block here", intent="Deep"))
    repo.commit("setup.py", record("c", "Constraint: Never pin versions", intent="Top"))
    repo.commit([], record("d", "Constraint: Name each index", "Applies-to: *.sql", intent="SQL"))
    repo.tried = repo.commit({"src/cache.py": "RESPONSES = shelve.open(path)\n"}, "Cache on disk")
    repo.revert(repo.tried)
    documents = {
        "AGENTS.md": GUIDE,
        ".lore/_global/CONVENTIONS.md": BANK,
        **adr(1, "Use MySQL", "Superseded by [ADR 2](0002-postgres.md)", "We will use MySQL."),
        **adr(2, "Use Postgres", "Accepted", "We will use Postgres."),
        **adr(3, "Use Kafka", "Proposed", "We will use Kafka."),
        **adr(4, "Use Mongo", "Rejected", "We will use Mongo."),
        **adr(5, "Use REST", "Accepted\n\nPartially superseded by ADR 2", "We will use REST."),
        **adr(6, "Use one queue", "Accepted", "All jobs must go through `src/deep/b.py`."),
    }
    repo.commit(documents, "Write the rules down")
    repo.out("retire", "dddd", "--reason", "We use spaces")
    earlier = Repo.create(repo.path.with_name("earlier"))
    earlier.commit({"AGENTS.md": GUIDE}, "Write the rules down")
    earlier.out("report", "-o", "../before.html")
    repo.write("AGENTS.md", GUIDE.replace("\n\n", "\n\n- Always sign each release.\n"))
    repo.out("report", "-o", "../page.html")
    return repo


@pytest.fixture(scope="module")
def built():
    return []


@pytest.fixture
def project(built, tmp_path_factory):
    """Built by the first test, since only a test has the sealed environment."""
    if not built:
        built.append(build(Repo.create(tmp_path_factory.mktemp("page") / "project")))
    return built[0]


class Page:
    """The same few actions in either browser."""

    def __init__(self, folder, navigate, execute):
        self._folder, self._navigate, self._execute = folder, navigate, execute

    def go(self, state="", name="page.html"):
        address = (self._folder / name).as_uri()
        if not self.run("location.href").startswith(address):
            return self._navigate(f"{address}#{state}")
        # This is what the browser does for a link within the page, but without the wait.
        self.run("history.replaceState(null, '', arguments[0])", f"{address}#{state}")
        return self.run("dispatchEvent(new PopStateEvent('popstate'))")

    def run(self, expression, *arguments):
        return self._execute(f"return {expression}", list(arguments))

    def send(self, field, value, kind="InputEvent", name="input", **options):
        script = """((field) => {
          field.value = arguments[1];
          field.dispatchEvent(new window[arguments[2]](arguments[3], arguments[4]));
        })(document.getElementById(arguments[0]))"""
        self.run(script, field, value, kind, name, {"bubbles": True, **options})

    def click(self, selector):
        self.run("document.querySelector(arguments[0]).click()", selector)

    def text(self, selector):
        return self.run("document.querySelector(arguments[0]).innerText", selector)

    def cards(self, within="#list"):
        return self.run(CARDS, within)

    def titles(self, within="#list"):
        return [card["title"] for card in self.cards(within)]

    def refs(self):
        """Return the lines of each page of the list."""
        found = [ref for card in self.cards() for ref in card["refs"] or [card["id"]]]
        if self.run("document.getElementById('older').disabled"):
            return found
        self.click("#older")
        return found + self.refs()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(has_touch=True)


@pytest.fixture(params=["chromium", "firefox"])
def page(request, project):
    folder = project.path.parent
    if request.param == "firefox":
        firefox = request.getfixturevalue("firefox")

        def navigate(address):
            # Marionette may take an earlier change of the address for the end of this load.
            firefox.navigate(address)
            script = "return document.readyState === 'complete' && location.href"
            Wait(firefox, timeout=20).until(lambda _: firefox.execute_script(script) == address)

        return Page(folder, navigate, firefox.execute_script)
    tab = request.getfixturevalue("tab")
    call = "(given) => (function () {{ {} }})(...given)".format
    return Page(folder, tab.goto, lambda script, given: tab.evaluate(call(script), given))


@cache
def told(project, *targets, **options):
    return [item.ref for item in Project.open(project.path).brief(*targets, **options).items]


def test_a_file_starts_with_its_brief_and_goes_on_with_the_rest(page, project):
    page.go()
    for file in ("lib/client.py", "src/a.py", "setup.py", "src/deep/b.py"):
        page.send("place", file)
        brief, listed = told(project, file), page.refs()
        assert listed[: len(brief)] == brief
        assert sorted(listed) == sorted({*brief, *told(project, file, all=True, budget=9999)})
    adrs = [ref for ref in listed if ref.startswith("docs/adr")]
    assert adrs[0] == "docs/adr/0006-queue.md:1" and adrs[0] in brief and len(adrs) == 3


def test_a_past_fix_is_shown_and_found(page, project):
    for state in ("place=lib/client.py", "words=provider+rejects", f"words={project.fix}"):
        page.go(state)
        assert project.fix[:7] in page.refs()
    page.go("place=lib/client.py")
    assert "Past fixes" in page.text("#list") and "line 3" in page.text("#list")


def test_a_superseded_adr_links_to_its_successor_and_back(page):
    page.go("status=all&words=will+mysql")
    for title in ("Use Postgres", "Use MySQL"):
        page.click(f"{'#detail' if 'My' in title else '#list'} .facts button")
        assert page.titles("#detail[open]")[0].startswith(title)
    assert "supersedes" in page.text("#graph") and "No decision names" not in page.text("#graph")


def test_statuses_checks_and_origins_are_marked(page):
    page.go("status=all")
    for words, marks in {
        "will REST": ["Partly superseded"],
        "Kafka": ["Proposed"],
        "Mongo": ["Rejected"],
        "tabs": ["Retired (stale)"],
        "aaaa print": ["Checked"],
        "bbbb eval": ["Advisory check", "From a review"],
        "cccc dist": ["From a document"],
    }.items():
        page.send("words", words)
        assert [card["marks"] for card in page.cards()] == [marks]
    assert "ithdrawn" not in page.text("main")


def test_a_link_to_a_rule_survives_a_line_above_it(page):
    page.go("words=time.sleep", "before.html")
    page.click("#list .meta button")
    page.go(page.run("location.hash")[1:])
    assert [card["id"] for card in page.cards("#detail[open]")] == ["AGENTS.md:5"]
    assert page.titles("#detail[open]") == [RULE.replace("`", "")]
    for name, notice in (("AGENTS.md:4", "lines move"), ("AGENTS.md@0123abcd", "reworded")):
        page.go(f"open={quote(name)}")
        assert notice in page.text("#lost") and not page.cards("#detail[open]")


def test_search_takes_what_is_pasted(page):
    page.go()
    for typed in (
        "Rejected: A timer | it races with `flush`",
        f"Rejected A timer — it races with flush {full('a')}.1",
        f"- A timer | it races with `flush` [{full('a')}.1]",
        '"keep push calls"',
        "“Keep `push` calls”",
        "./src/a.py",
    ):
        page.send("words", typed)
        assert page.titles() == ["Push"], typed
    page.send("words", '"calls push keep"')
    assert page.titles() == []


def test_every_revert_is_there(page):
    page.go("source=revert")
    assert page.text("#summary") == "61 reverted changes"


def test_tiles_of_own_files_and_new_files_give_what_the_commands_give(page, project):
    def assert_lists(*files):
        assert set(page.refs()) == set(told(project, *files, all=True, budget=9999))

    page.go()
    page.click(".tile[data-folder='./*']")
    assert_lists("setup.py")
    page.send("place", "src/*")
    assert_lists("src/a.py")
    for file in ("src/new.py", "src/deep/new.py", "src/more/new.txt", "db/new.sql"):
        page.send("place", file)
        assert "new file" in page.text("#about-place")
        assert_lists(file)


def test_links_by_a_line_or_a_hash_open(page, project):
    for name, title in (
        (f"{full('a')}.2", "Push"),
        (project.decided[:7], "Push"),
        (project.fix, "Fix logins"),
        (project.tried[:7], "Cache on disk"),
    ):
        page.go(f"open={name}")
        assert page.titles("#detail[open]")[0].startswith(title)
    page.go(f"words={project.tried}")
    assert page.titles() == ["Cache on disk"]


def test_composed_input_searches_once_the_word_is_chosen(page):
    page.go()
    before = page.titles()
    page.send("words", "", "CompositionEvent", "compositionstart")
    for spelling in ("chong", "chong'shi", "重试"):
        page.send("words", spelling, "CompositionEvent", "compositionupdate", data=spelling)
        page.send("words", spelling, isComposing=True, inputType="insertCompositionText")
        assert page.titles() == before and not page.run("location.hash")
    page.send("words", "重试", "CompositionEvent", "compositionend", data="重试")
    assert page.titles() == ["重试之前必须等待"]


def test_chromiums_own_input_method(tab, project):
    tab.goto((project.path.parent / "page.html").as_uri())
    tab.focus("#words")
    keyboard = tab.context.new_cdp_session(tab)
    keyboard.send("Input.imeSetComposition", {"text": "ch", "selectionStart": 2, "selectionEnd": 2})
    assert tab.input_value("#words") == "ch" and "words" not in tab.url
    keyboard.send("Input.insertText", {"text": "重试"})
    assert tab.locator("#list h3").all_text_contents() == ["重试之前必须等待"]


def test_a_tap_on_a_phone_brings_the_results_into_view(browser, project):
    phone = browser.new_page(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    phone.goto((project.path.parent / "page.html").as_uri())
    phone.tap(".tile")
    assert 0 < phone.locator("#list h3").first.bounding_box()["y"] < 500
    assert phone.evaluate("document.activeElement.id") == "summary"
    phone.close()


def test_the_page_names_what_there_was_no_time_for(tab, project, monkeypatch, tmp_path):
    monkeypatch.setattr("lore.report.briefs._SECONDS", 0)
    monkeypatch.setattr("lore.report.items._SECONDS_FOR_REVERTS", 0)
    written = Project.open(project.path).report(tmp_path / "late.html")
    tab.goto(Path(written.path).as_uri() + "#place=lib/client.py")
    assert "no time to read 61 older reverts" in tab.inner_text("main")
    assert "lib/client.py" in tab.text_content("#unbriefed")
    assert "no time to brief this file" in tab.inner_text("#about-place")


def test_a_new_personal_document_stays_out_of_the_briefs(repo):
    repo.commit("a/b/c/d/e/f.py", "Start")
    repo.out("brief")
    repo.write("a/b/c/d/e/CLAUDE.local.md", "# Mine\n\n- Always use the zzpersonal account.\n")
    assert "zzpersonal" not in Path(repo.json("report", cwd="a")["path"]).read_text("utf-8")
    assert "zzpersonal" in repo.out("brief", "a/b/c/d/e/f.py")
