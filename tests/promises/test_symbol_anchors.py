"""`FILE::NAME` in checks, briefs, records and the audit."""

import json

import pytest

from lore.sources.bank.entry import Entry
from lore.sources.bank.tags import split_tags
from lore.text.globs import selects

TOTAL = "    def total(self):\n        return sum(item.price for item in self.items)\n"
LABEL = "    def label(self):\n        return round(2)\n"
CART = f"class Cart:\n{TOTAL}\n{LABEL}"


def anchor(repo, paths="src/cart.py::Cart.total"):
    repo.commit({"src/cart.py": CART}, "Start")
    added = repo.json("add", "Totals are never rounded", "--paths", paths, "--forbid", "round($$$)")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add a rule")
    return added["id"]


def broken_lines(repo, *args):
    return [v["line"] for v in json.loads(repo.lore("check", "--json", *args).stdout)["violations"]]


def test_a_check_holds_inside_its_symbol_and_everywhere_once_that_is_gone(repo):
    anchor(repo)
    assert broken_lines(repo, "--all") == []
    repo.write("src/cart.py", f"class Cart:\n{LABEL}        round(3)\n{TOTAL}        round(4)\n")
    repo.git("add", "-A")
    for args in ((), ("--staged",), ("--base", "HEAD"), ("--all",)):
        assert broken_lines(repo, *args) == [7]
    repo.write("src/cart.py", CART.replace("total", "amount") + "round(5)\n")
    assert broken_lines(repo) == [7]
    assert broken_lines(repo, "--all") == [6, 7]
    assert "has no symbol Cart.total" in repo.lore("check").stderr
    assert "whole file, since Cart.total is gone" in repo.out("brief", "src/cart.py::label")


def test_one_symbol_can_be_left_out(repo):
    anchor(repo, "src/**,!src/cart.py::Cart.label")
    repo.write("src/cart.py", CART + "round(5)\n")
    assert broken_lines(repo, "--all") == [7]
    assert "except Cart.label" in repo.out("brief", "src/cart.py")
    assert "rounded" not in repo.out("brief", "src/cart.py::Cart.label")


def test_briefs_and_records_keep_to_their_symbol(repo):
    anchor(repo)
    commit = ("commit", "--allow-empty", "--intent", "Keep labels short")
    commit += ("--directive", "Labels must fit one line", "--applies-to")
    refused = repo.lore(*commit, "src/cart.py::Cart.lable")
    assert refused.returncode and "src/cart.py::Cart.label" in refused.stderr
    repo.out(*commit, "src/cart.py::Cart.label")
    whole = repo.out("brief", "src/cart.py")
    assert ", in Cart.total]" in whole and ", in Cart.label]" in whole
    assert "in src/cart.py::Cart.total" in repo.out("brief", "src")
    total = repo.out("brief", "src/cart.py::Cart.total")
    assert "rounded" in total and "Labels" not in total
    assert "Labels" in repo.out("context", "src/cart.py::Cart.label")
    assert "Labels" not in repo.out("context", "src/cart.py::Cart.total")
    assert repo.json("why", "src/cart.py::Cart.label")["plain_commits"][0]["lines"] == [[5, 6]]
    assert "nearest is src/cart.py::Cart.total" in repo.lore("brief", "src/cart.py::totl").stderr
    repo.rename("src/cart.py", "src/basket.py")
    assert ", in Cart.label]" in repo.out("brief", "src/basket.py::Cart.label")
    assert "Labels" not in repo.out("brief", "src/basket.py::Cart.total")
    assert "record " not in repo.lore("audit").stderr
    repo.write("src/basket.py", "")
    assert "Cart.label, which was removed" in repo.lore("audit").stderr


def test_the_audit_tells_what_became_of_a_symbol(repo):
    entry = anchor(repo)
    assert "STALE" not in repo.lore("audit").stdout
    edit = f"lore edit {entry} --paths "
    repo.write("src/cart.py", CART.replace("total", "amount"))
    said = repo.lore("audit").stdout.replace("'", "")
    assert "was renamed to `Cart.amount`" in said and f"{edit}src/cart.py::Cart.amount" in said
    repo.commit({"src/cart.py": "class Cart:\n    def other(self):\n        return 2\n"}, "Drop")
    assert "was removed" in repo.lore("audit").stdout
    repo.commit({"src/sums.py": f"class Cart:\n{TOTAL}"}, "Move")
    said = repo.lore("audit").stdout.replace("'", "")
    assert "moved to" in said and f"{edit}src/sums.py::Cart.total" in said


@pytest.mark.parametrize("name", ["__call__", "**call**", r"\_\_call\_\_", "`"])
def test_a_tag_survives_formatters(name):
    glob = "src/a.py::A.__call__"
    blank = Entry("CONV-1", "_global/CONVENTIONS.md", 1, "Text", ())
    written = blank.with_paths([glob]).written if name == "`" else f"Text #paths:src/a.py::A.{name}"
    assert name in written
    assert blank._replace(tags=split_tags(written)[1]).paths == (glob,)


def test_a_file_may_have_two_colons_in_its_name():
    assert selects(["man/Foo::Bar.3"], "man/Foo::Bar.3")
    assert not selects(["man/Foo::Bar.3"], "man/Foo")


def test_add_and_edit_refuse_a_symbol_that_is_not_there(repo):
    entry = anchor(repo)
    for command in (("add", "Keep it pure"), ("edit", entry)):
        refused = repo.lore(*command, "--paths", "src/cart.py::Cart.totl")
        assert refused.returncode and "nearest is src/cart.py::Cart.total" in refused.stderr
    for paths in ("src/cart.py::", "src/none.py::f", "src/*.py::Cart"):
        assert repo.lore("add", "Keep it pure", "--paths", paths).returncode
    repo.write("src/cart.py", CART.replace("total", "amount"))
    repo.out("edit", entry, "--paths", "src/cart.py::Cart.amount")
    assert "STALE" not in repo.lore("audit").stdout
