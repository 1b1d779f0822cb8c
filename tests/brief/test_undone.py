"""The warning covers the heart of a fix, and stays silent for a move."""

import pytest

FILE = "src/store.py"
START = """\
def save(order, disk):
    body = encode(order)
    disk.write(order.key, body)
    return order.key
"""
GUARD = "    if order.is_frozen():\n        raise Frozen(order.key)\n"
OTHER = "\n\ndef frozen_orders(orders):\n    return select(orders, frozen=True, limit=PAGE)\n"
FIXED = START.replace("    body", GUARD + "    body", 1) + OTHER
FIX = "Fix lost refunds\n\nA frozen order was overwritten, because the disk does not lock it."
UNGUARDED = FIXED.replace(GUARD, "")


@pytest.fixture
def fix(repo):
    repo.commit({FILE: START, "tests/test_store.py": "x = 1\n"}, "Start")
    return repo.commit({FILE: FIXED, "tests/test_store.py": "x = 2\n"}, FIX)[:7]


def warnings(repo, *args):
    items = repo.json("brief", "--diff", *args)["items"]
    return {item["ref"]: item.get("note") for item in items if item.get("undone")}


@pytest.mark.parametrize(
    "edited",
    [
        UNGUARDED,
        FIXED.replace(GUARD, "    # if order.is_frozen():\n    #     raise Frozen(order.key)\n"),
        FIXED.replace(GUARD, "    #if order.is_frozen():\n    #    raise Frozen(order.key)\n"),
        FIXED.replace(GUARD, f'    """\n{GUARD}    """\n'),
        FIXED.replace(GUARD, "    metrics.count('saves', tags=TAGS)\n"),
    ],
)
def test_losing_only_the_guard_undoes_the_fix_and_names_its_test(repo, fix, edited):
    repo.write(FILE, edited)
    assert warnings(repo) == {fix: "tested in tests/test_store.py"}


def test_a_test_that_is_gone_is_not_named(repo, fix):
    repo.git("rm", "-q", "tests/test_store.py")
    repo.commit({}, "Drop a test")
    repo.write(FILE, UNGUARDED)
    assert warnings(repo) == {fix: None}


def test_a_later_touch_and_a_later_move_do_not_hide_the_fix(repo, fix):
    touched = FIXED.replace("is_frozen()", "is_frozen(now)")
    repo.commit({FILE: touched}, "Pass the time along")
    repo.commit({FILE: OTHER, "src/saving.py": touched.replace(OTHER, "")}, "Split the module")
    repo.write("src/saving.py", START)
    assert fix in warnings(repo)


def test_dropping_a_flag_undoes_the_fix_that_added_it(repo):
    repo.commit({FILE: START}, "Start")
    flagged = START.replace("body)", "body, fsync)")
    fix = repo.commit({FILE: flagged + OTHER}, FIX)[:7]
    repo.commit({FILE: flagged.replace("disk.write", "self.disk.write") + OTHER}, "Use a field")
    repo.write(FILE, START.replace("disk.write", "self.disk.write") + OTHER)
    assert list(warnings(repo)) == [fix]


def test_putting_back_a_line_that_a_fix_removed_undoes_it(repo):
    harmful = START.replace("    return", "    disk.forget_locks(order)\n    return")
    repo.commit({FILE: harmful}, "Start")
    fix = repo.commit({FILE: START + OTHER}, FIX)[:7]
    repo.write(FILE, harmful + OTHER)
    assert list(warnings(repo)) == [fix]


def test_a_guard_that_moves_to_an_untracked_file_is_not_undone(repo, fix):
    repo.write(FILE, UNGUARDED)
    repo.write("src/guards.py", "def require_open(order):\n" + GUARD)
    assert warnings(repo) == warnings(repo, FILE) == {}


def test_one_line_of_a_feature_or_of_a_sweep_is_no_heart(repo):
    repo.commit({FILE: START}, "Start")
    repo.commit({FILE: FIXED}, "Add frozen orders")
    repo.write(FILE, UNGUARDED)
    assert warnings(repo) == {}
    repo.commit({}, "Allow them again")
    repo.commit({FILE: FIXED} | {f"src/{n}.py": "x = 1\n" for n in range(25)}, FIX)
    repo.write(FILE, UNGUARDED)
    assert warnings(repo) == {}


def test_a_directive_is_told_as_undone_when_its_code_goes(repo):
    repo.commit({FILE: START}, "Start")
    directives = "Directive: Keep refusing frozen orders\nDirective: Page sizes follow the gateway"
    repo.commit({FILE: FIXED}, f"Add a rule\n\nLore-id: 0000000a\n{directives}")
    repo.write(FILE, UNGUARDED)
    assert list(warnings(repo)) == ["0000000a.1"]


def test_what_was_not_looked_at_is_named(repo, fix):
    many = {f"src/{n}.py": "x = 1\n" for n in range(61)}
    repo.commit({".gitattributes": "store.py -diff\n", **many}, "Add modules")
    repo.write(FILE, UNGUARDED)
    assert f"not looked for in {FILE}" in repo.json("brief", "--diff")["warnings"][0]
    for path in many:
        repo.write(path, "x = 2\n")
    assert "60 of the 61 changed files" in repo.json("brief", "--diff")["warnings"][0]


def test_swapping_back_two_lines_undoes_the_fix_that_swapped_them(repo):
    lines = START.splitlines(keepends=True)
    swapped = "".join([lines[0], lines[2], lines[1], lines[3]])
    repo.commit({FILE: swapped}, "Start")
    fix = repo.commit({FILE: START}, FIX)[:7]
    repo.write(FILE, START.replace("    ", "\t"))
    assert warnings(repo) == {}
    repo.write(FILE, swapped)
    assert list(warnings(repo)) == [fix]
