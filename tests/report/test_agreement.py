"""For every folder and file, the page lists what the commands give."""

from support import full, record

# Chooses a place as typing does, and reads each page of the list.
READ_LIST = """(place) => {
  const [field, next] = ["place", "older"].map((id) => document.getElementById(id));
  field.value = place;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  const found = [];
  for (;; next.click()) {
    for (const card of document.querySelectorAll("#list .card")) {
      const refs = [...card.querySelectorAll(".ref")].map((ref) => ref.textContent);
      found.push([card.dataset.source, card.dataset.id, refs]);
    }
    if (next.disabled) return found;
  }
}"""


def every_place(repo):
    """Each name that a file or a folder has, or ever had."""
    names = repo.git("log", "--format=", "--name-only", "--no-renames", "-z") + repo.git(
        "ls-files", "-z"
    )
    paths = [name.strip("\n").split("/") for name in names.split("\0") if name.strip("\n")]
    return sorted({".", *("/".join(p[: n + 1]) for p in paths for n in range(len(p)))})


def on_page(page, place):
    cards = page.evaluate(READ_LIST, place)
    records = {name: sorted(refs) for source, name, refs in cards if source == "commit"}
    return records, {name for source, name, _ in cards if source not in ("commit", "revert")}


def from_commands(repo, place):
    """`context` gives the records, less the commits that only retire. `brief` gives the rest."""
    records = {
        atom["lore_id"]: sorted(ref for refs in atom["refs"].values() for ref in refs)
        for atom in repo.json("context", place)["results"]
        if atom["files_changed"] or atom["refs"] or "supersedes" not in atom["trailers"]
    }
    told = repo.json("brief", place, "--all", "--budget", "1000000")["items"]
    return records, {
        item["ref"].rpartition("#")[2] if item["source"] == "bank" else item["ref"]
        for item in told
        if item["source"] != "commit"
    }


def build_history(repo):
    def decide(name, files, *trailers):
        return repo.commit(files, record(name, f"Constraint: Rule {name} holds", *trailers))

    repo.commit(["README", "quiet/plain.py"], "Start")
    decide("1", ["api/users.py", "api/v1/old.py"], "Directive: Page all lists")
    decide("2", "api/v1/dropped.py")
    decide("3", ["legacy/a.py", "legacy/deep/b.py"])
    decide("4", "api/moving.py")
    repo.git("rm", "-q", "api/v1/dropped.py", "legacy/deep/b.py")
    repo.commit([], "Delete two files")
    repo.rename("legacy/a.py", "core/a.py")
    repo.rename("api/moving.py", "web/moved.py")
    repo.rename("api/v1/old.py", "api/v2/new.py")
    decide("5", "api/v1/old.py")
    decide("6", "README", "Applies-to: web/**")
    decide("7", [], "Applies-to: *.sql")
    decide("8", [], "Applies-to: **")
    decide("9", [], "Applies-to: core/a.py")
    repo.rename("core/a.py", "core/inner/a.py")
    decide("a", "db/schema.sql")
    decide("b", "web/app.py", f"Supersedes: {full('a')}")
    repo.revert(decide("c", "web/app.py", f"Supersedes: {full('4')}"))
    decide("d", [], f"Retires: {full('1')}.2")
    decide("e", "api-docs/café menu.md")
    decide("f", "api-docs/ended.md")
    repo.commit([], record("10", f"Supersedes: {full('f')}"))
    repo.git("switch", "-qc", "side")
    decide("11", ["web/moved.py", "tools/staged.py"])
    repo.git("switch", "-q", "main")
    repo.rename("web/moved.py", "web/views/moved.py")
    repo.merge("side")
    (repo.path / "quiet/link.py").symlink_to("../api/users.py")
    written = {
        ".lore/_global/CONVENTIONS.md": (
            "- [CONV-2026-01-01-aaaa] Write in English\n"
            "- [CONV-2025-01-01-bbbb] Never log tokens #pin\n"
            "- [CONV-2026-01-01-cccc] Validate input #paths:api/**,!api/v2/**\n"
            "- [CONV-2026-01-01-dddd] Name each index #paths:*.sql\n"
            "- [CONV-2026-01-01-eeee] Use tabs #stale:2026-01-02\n"
        ),
        ".lore/scopes/web/CONVENTIONS.md": "- [CONV-2026-01-01-ffff] Escape all output\n",
        ".lore/config.toml": '[shared]\ninclude = ["standards"]\n',
        "standards/.lore/_global/CONVENTIONS.md": (
            "- [CONV-2026-01-01-1111] Pin each dependency\n"
            "- [CONV-2026-01-01-2222] Keep the core pure #paths:core/**\n"
        ),
        "db/AGENTS.md": "# Rules\n\n- Never drop a column in the release that stops using it.\n",
    }
    repo.commit(written, "Write the rules down")
    repo.git("mv", "tools/staged.py", "quiet/staged.py")


def test_the_page_agrees_with_the_commands(show, repo):
    build_history(repo)
    page = show(repo)
    for place in every_place(repo):
        listed, told = on_page(page, place), from_commands(repo, place)
        # A brief does not quote a document to someone who is reading it.
        own = {ref for ref in listed[1] if ref.startswith(f"{place}:") and place.endswith(".md")}
        assert (listed[0], listed[1] - own) == told, place

    records, written = on_page(page, "api")
    assert sorted(name.lstrip("0") for name in records) == ["1", "2", "5", "8", "d"]
    assert sorted(ref[-4:] for ref in written) == ["1111", "aaaa", "bbbb", "cccc"]
    page.fill("#place", "./db/")
    assert page.locator("#list h3").first.text_content() == "Never log tokens"
    summary = "3 decisions, 3 entries, 1 shared entry, and 1 statement from a document"
    assert page.get_by_role("status").text_content() == summary
    page.select_option("#source", "Reverts")
    for place, count in (("db", 0), ("web", 1)):
        page.fill("#place", place)
        assert page.locator("#list .card").count() == count
