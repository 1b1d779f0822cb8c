"""Two clones of one remote go through a team's week, and no rule is lost on the way."""

import json

from support import Repo

LOCAL = ("-c", "protocol.file.allow=always")
CART = "class Cart:\n    def total(self):\n        return 1\n"
RECORD = "Charge once\n\nDirective: Always send an idempotency key with a charge"


def violated(repo, path, line):
    """The ids of the rules that an added line breaks. The file is put back."""
    before = repo.read(path)
    repo.write(path, before + line)
    result = repo.lore("check", "--json")
    repo.write(path, before)
    found = json.loads(result.stdout)["violations"]
    assert result.returncode == bool(found), result.stderr
    return {each["id"] for each in found}


def share(repo, message):
    repo.commit({}, message)
    repo.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    repo.git("push", "-q", "origin", "main")


def test_add_edit_branch_squash_rescue_and_a_shared_update(tmp_path):
    standards, remote = Repo.create(tmp_path / "standards"), Repo.create(tmp_path / "hub", "--bare")
    standards.commit({"sample.py": "x = 1\n"}, "Start")
    no_eval = standards.json("add", "Never call eval", "--forbid", "eval($$$)")["id"]
    standards.commit({}, "Forbid eval")

    one = Repo.create(tmp_path / "one")
    one.git("remote", "add", "origin", remote.path)
    one.git(*LOCAL, "submodule", "-q", "add", standards.path, "standards")
    one.commit(
        {"src/cart.py": CART, ".lore/config.toml": '[shared]\ninclude = ["standards"]\n'}, "Start"
    )
    no_print = one.json("add", "No print", "--paths", "src/**", "--forbid", "print($$$)")["id"]
    one.commit({}, "Forbid print")
    one.git("push", "-q", "origin", "main")
    one.git(*LOCAL, "clone", "-q", "--recurse-submodules", remote.path, tmp_path / "two")
    two = Repo(tmp_path / "two")

    # One rewords a rule while the other adds one beside it.
    one.out("edit", no_print, "Log, and never print")
    share(one, "Reword the rule")
    anchored = ("--paths", "src/cart.py::Cart.total", "--forbid", "round($$$)")
    no_round = two.json("add", "Totals are never rounded", *anchored)["id"]
    share(two, "Forbid rounding")

    # A branch with a record is squashed to its title. Only its author still has the commits.
    two.git("switch", "-qc", "pay")
    two.commit({"src/pay.py": "def charge(key): ...\n"}, RECORD)
    assert two.lore("review", "main", "--fail-on-loss").returncode == 1
    two.git("push", "-q", "origin", "pay")
    one.git("pull", "-q", "--no-rebase", "origin", "main")
    one.git("fetch", "-q", "origin")
    one.git("merge", "-q", "--squash", "origin/pay")
    share(one, "Payments (#7)")
    one.git("push", "-q", "origin", "--delete", "pay")
    two.git("switch", "-q", "main")
    two.git("pull", "-q", "--prune", "--no-rebase", "origin", "main")
    two.git("branch", "-qD", "pay")
    assert "idempotency" not in two.out("brief", "src/pay.py")
    two.out("sync", "--rescue", "--reply", "accept all")

    # The company adds a rule, and this project opts out of the earlier one.
    no_exec = standards.json("add", "Never call exec", "--forbid", "exec($$$)")["id"]
    standards.commit({}, "Forbid exec")
    assert violated(two, "src/cart.py", "eval(x)\n") == {f"standards:{no_eval}"}
    two.out("retire", f"standards:{no_eval}", "--reason", "The calculator needs it")
    two.git(*LOCAL, "submodule", "-q", "update", "--remote")
    share(two, "Rescue a rule, and update the standards")
    one.git(*LOCAL, "pull", "-q", "--no-rebase", "origin", "main")
    one.git(*LOCAL, "submodule", "-q", "update")

    for clone in (one, two):
        assert "idempotency key" in clone.out("brief", "src/pay.py")
        brief = clone.out("brief", "src/cart.py")
        assert "Log, and never print" in brief and "No print" not in brief and "eval" not in brief
        inside = "        print(round(eval(x)), exec(x))\n"
        assert violated(clone, "src/cart.py", inside) == {
            no_print,
            no_round,
            f"standards:{no_exec}",
        }
        assert violated(clone, "src/cart.py", "y = round(2)\n") == set()
        assert clone.git("status", "--porcelain") == ""


def test_a_slip_of_the_hand_neither_rewords_a_rule_nor_switches_one_off(repo):
    repo.commit({"src/a.py": "x = 1\n", "src/b.py": "y = 1\n"}, "Start")
    rule = repo.json("add", "No print", "--forbid", "print($$$)")["id"]
    assert "is a path" in repo.lore("edit", rule, "--paths", "src/a.py", "src/b.py").stderr
    assert "single quotes" in repo.lore("edit", rule, "--forbid", "print(8910$)").stderr
    assert violated(repo, "src/a.py", "print(x)\n") == {rule} and "No print" in repo.out("list")
    repo.write(".lore/config.toml", '[shared]\nincludes = ["standards"]\n')
    refused = repo.lore("check")
    assert refused.returncode and "line 2: shared.includes must be named include" in refused.stderr
