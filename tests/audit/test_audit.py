"""`audit`: each kind of drift is found, and what is meant to be absent is not."""

import json
import re

import pytest

import lore
from lore.audit.mentions import Reading

RULES = ".lore/_global/CONVENTIONS.md"
PACKAGE = {
    "name": "shop",
    "engines": {"node": ">=20"},
    "scripts": {"lint": "eslint .", "e2e": "playwright test"},
    "dependencies": {"react": "^18.2.0", "zod": "^3.22.0", "moment": "^2.0.0"},
}
FILES = {
    "package.json": json.dumps(PACKAGE, indent=2),
    "tsconfig.json": '{\n// why\n"compilerOptions": {"strict": true, "target": "es2022"}}',
    ".prettierrc": '{"singleQuote": true, "semi": false, "printWidth": 100}',
    "pyproject.toml": '[project]\nname = "x"\nrequires-python = ">=3.11"\n',
    "deploy.yaml": "maxSurge: 2\n",
    "Makefile": "seed:\n\techo\nall:\n\techo\n",
    ".gitignore": "dist/\n.env\nsrc/generated/\n",
    "src/lib/api.ts": "export function fetchJson(url) {\n  return fetch(url)\n}\n",
    "src/old/cart.ts": "export class Cart {}\nexport const MAX_ITEMS = 9\nfetchJson('/')\n",
    "CHANGELOG.md": "Added fetchJson and MAX_ITEMS\n",
}
TRUE = [
    "Runs on Node.js 20+ with React 18; I/O and/or CI/CD follow https://example.com/a/b.ts.",
    "Chose zod over yup and `io-ts`; reason: inference.",
    "Never use `axios`, `src/lib/http.ts` or `legacyFetch()`; call `fetchJson()` in `lib/api.ts`.",
    "Rejected: `src/store/redux.ts` | too much ceremony",
    "Migrated from React 16 and `gulpfile.ts` to React 18.",
    "`src/shim.ts` was removed, and `oldHelper()` no longer exists.",
    "The bundle is `dist/index.js`; secrets are in `.env`, clients in `src/generated/api.ts`.",
    "Name tests like `src/foo.test.ts`, in `snake_case`, on a `feature/login` branch.",
    "Import `net/http` and `react-dom/client`; read `process.env.DEPLOY_TOKEN`.",
    "We will add `src/billing/tax.ts` once React 19 is out.",
    "Python 3.12 works; commit subjects have at most 72 characters a line.",
    "Use single quotes, not double quotes; no semicolons. Never turn off `strict` in TypeScript.",
    "Make sure that `npm run lint` and `make seed` pass; `npm install` comes first.",
    "Wait a moment before a retry. Do not add Moment for dates.",
    "React 19 breaks the date picker, hold the upgrade.",
    "The redesign is blocked by React 19.",
    "Python 3.7 users should install the last 1.x release.",
    "Zod needs Node 12.",
    "JSX attributes use double quotes.",
    "Note that React 19 drops string refs. In Django, routes go in `urls.py`.",
    "Option A was `x.py`.",
    "Django uses `settings.py`; Next.js expects `app/layout.tsx`.",
    "Pages follow the pattern `app/[slug]/page.tsx`.",
    "Copy with `structuredClone()`, subscribe in `useEffect()` and memoize with `lru_cache()`.",
    "Deep copies go through `structuredClone()`.",
    "Users put their options in `shop.config.ts`.",
    "A shim exists for Node 12 users, and the crash is in React 17 only.",
    "The editor opens files in tabs. Cookies are separated by semicolons.",
]


def write_bank(repo, texts, file=RULES):
    lines = (f"- [CONV-{n:04}] {text} #added:2999-01-01\n" for n, text in enumerate(texts))
    repo.commit({file: "".join(lines)}, "Record")


def findings(repo):
    found = lore.Project.open(repo.path).audit().findings
    for finding in found:
        file, line = re.search(r"([\w./-]+):([0-9]+)", finding.evidence).groups()
        assert int(line) <= len(repo.read(file).splitlines())
    return [(finding.severity, finding.evidence) for finding in found]


@pytest.fixture
def shop(repo):
    repo.commit(FILES, "Start")
    return repo


def test_true_entries_give_no_finding(shop):
    write_bank(shop, TRUE)
    assert findings(shop) == []


def test_a_word_is_no_dependency_if_that_left_before_it_was_written(shop):
    shop.commit({"package.json": FILES["package.json"].replace('"moment"', '"dayjs"')}, "Swap")
    write_bank(shop, TRUE)
    assert findings(shop) == []


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("text", "file", "old", "new", "severity", "words"),
    [
        ("The UI uses React 18.", "package.json", "^18.2", "^19.0", "CONFLICT", "react ^19.0.0"),
        (
            "Uses React 18; React 19 breaks it.",
            "package.json",
            "^18.2",
            "^19.0",
            "CONFLICT",
            "t 18",
        ),
        ("Built on `react@18`.", "package.json", "^18.2", "^19.0", "CONFLICT", "package.json:11"),
        ("Needs Node 20 or later.", "package.json", ">=20", ">=22", "CONFLICT", ">=22"),
        ("We target Python 3.11.", "pyproject.toml", "3.11", "3.13", "CONFLICT", ">=3.13"),
        ("TypeScript is in strict mode.", "tsconfig.json", "true", "false", "CONFLICT", "strict"),
        ("Strings take single quotes.", ".prettierrc", "true", "false", "CONFLICT", 'quotes"'),
        ("No semicolons.", ".prettierrc", "false", "true", "CONFLICT", "semi = true"),
        ("Lines wrap at 100.", ".prettierrc", "100", "80", "CONFLICT", "printWidth = 80"),
        ("Roll out with `maxSurge: 2`.", "deploy.yaml", "2", "5", "CONFLICT", "deploy.yaml:1"),
        ("Input is validated with Zod.", "package.json", '"zod"', '"yup"', "STALE", "`zod`"),
        ("Run `pnpm e2e` first.", "package.json", '"e2e"', '"smoke"', "STALE", "script `e2e`"),
        ("`make seed` fills the shop.", "Makefile", "seed", "fill", "STALE", "script `seed`"),
        ("All HTTP uses fetchJson.", "src/lib/api.ts", "fetchJson", "get", "STALE", "api.ts"),
        ("`MAX_ITEMS` caps a cart.", "src/old/cart.ts", "MAX_ITEMS", "CAP", "STALE", "cart.ts"),
        ("The Cart class is pure.", "src/old/cart.ts", "Cart", "Basket", "STALE", "`Cart`"),
    ],
)
def test_a_drift_is_found(shop, is_committed, text, file, old, new, severity, words):
    write_bank(shop, [text])
    assert findings(shop) == []
    shop.write(file, FILES[file].replace(old, new))
    if is_committed:
        shop.commit([], "Drift")
    ((found, evidence),) = findings(shop)
    assert found == severity and words in evidence


def test_a_moved_file_is_traced(shop):
    texts = ["Never edit `src/lib/api.ts` by hand.", "Carts live in src/old/.", "Be pure"]
    write_bank(shop, [*texts[:2], "Be pure #paths:src/old/cart.ts"])
    first = shop.rename("src/lib/api.ts", "src/net/api.ts")
    shop.rename("src/net/api.ts", "src/net/client.ts")
    shop.git("mv", "src/old", "src/cart")
    assert [evidence.partition("which ")[2] for _, evidence in findings(shop)] == [
        f"moved to `src/net/client.ts` in commit {first[:7]}",
        "moved to `src/cart` in an uncommitted change",
        "moved to `src/cart/cart.ts` in an uncommitted change",
    ]


def test_what_never_existed_is_stale_if_it_is_surely_meant(shop):
    named = ["`src/pay.ts`", "`chargeCard()`", "`npm run deploy`", "the `stripe` library"]
    write_bank(shop, [f"Payments go through {name}." for name in named])
    assert [severity for severity, _ in findings(shop)] == ["STALE"] * 4


def test_a_move_is_traced_before_the_new_file_is_added(shop):
    write_bank(shop, ["Carts are in `src/old/cart.ts`."])
    shop.write("src/new/cart.ts", FILES["src/old/cart.ts"] + "// moved\n")
    (shop.path / "src/old/cart.ts").unlink()
    ((_, evidence),) = findings(shop)
    assert evidence.endswith("moved to `src/new/cart.ts` in an uncommitted change")


def test_a_bare_file_name_is_stale_once_history_shows_it_gone(shop):
    write_bank(shop, ["Carts are in `cart.ts`.", "Plugins bring a `plugin.ts`."])
    shop.git("rm", "-q", "src/old/cart.ts")
    ((_, evidence),) = findings(shop)
    assert "`src/old/cart.ts`, which was deleted" in evidence


def test_a_scope_goes_by_its_own_manifest(shop):
    shop.write("web/package.json", '{"dependencies": {"react": "19.1.0"}}')
    write_bank(shop, ["Uses React 19.", "Hooks need React 18."], ".lore/scopes/web/CONVENTIONS.md")
    ((_, evidence),) = findings(shop)
    assert evidence.startswith("web/package.json:1") and "React 18" in evidence


def test_a_malformed_manifest_is_a_warning_and_no_removal(shop):
    write_bank(shop, ["Input is validated with Zod; run `npm run lint`.", "See `src/gone.ts`."])
    shop.write("package.json", "{")
    found = shop.json("audit")
    assert [each["id"] for each in found["findings"]] == ["CONV-0001"]
    assert "package.json" in found["warnings"][0]


def test_the_report_and_the_gate(shop):
    shop.write(
        RULES,
        "- [CONV-1] Always retry a payment #added:2999-01-01\n"
        "- [CONV-2] Never retry a payment #added:2999-01-02\n"
        "- [CONV-3] Old <b>rule</b> #added:2001-01-01\n"
        "- [CONV-4] Gone #superseded-by:CONV-9\n"
        "- [CONV-5] No raw calls #added:2999-01-01 #forbid:`fetch($$$)`\n",
    )
    shop.commit([], "Record")
    found = shop.json("audit")
    assert [(each["severity"], each["id"]) for each in found["findings"]] == [
        ("CONFLICT", "CONV-1"),
        ("CONFLICT", "CONV-5"),
        ("BROKEN_CHAIN", "CONV-4"),
        ("UNVERIFIED", "CONV-3"),
    ]
    assert shop.git("status", "--porcelain", "-uall") == f"?? {found['report']}"
    report = shop.read(found["report"])
    assert "| CONFLICT | 2 |" in report and "## Global" in report and r"\<b\>" in report
    failed = shop.lore("audit", "--fail-on", "stale")
    assert failed.returncode == 1 and "src/lib/api.ts:2" in failed.stdout
    assert "[ALERT]" not in failed.stdout
    shop.write(RULES, "- [CONV-3] Old #added:2001-01-01\n")
    gates = ("conflict", "unverified")
    assert [shop.lore("audit", "--fail-on", gate).returncode for gate in gates] == [0, 1]


def test_numbers_clash_only_within_a_scope(shop):
    write_bank(shop, ["Targets Go 1.22.", "Retry a job 3 times.", "Retry a job 5 times."])
    shop.write(".lore/scopes/src/ARCHITECTURE.md", "- [ARCH-1] Targets Go 1.21. #added:2999-01-01")
    assert [each["id"] for each in shop.json("audit")["findings"]] == ["CONV-0001"]


def test_a_scope_may_give_the_version_of_another_package(shop):
    shop.write("web/package.json", '{"dependencies": {"react": "19.1.0"}}')
    shop.write("admin/package.json", '{"dependencies": {"react": "17.0.2"}}')
    texts = ["Share no hooks: admin still uses React 17.", "Uses React 17; React 19 is slow."]
    write_bank(shop, texts, ".lore/scopes/web/CONVENTIONS.md")
    assert [each["id"] for each in shop.json("audit")["findings"]] == ["CONV-0001"]


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        ("a.py", "class {0}:\n    def {1}(self):\n        pass\n"),
        ("a.ts", "export class {0} {{\n  {1}() {{\n  }}\n}}\n"),
        ("a.go", "type {0} struct {{}}\nfunc (x *{0}) {1}() {{\n}}\n"),
        ("a.rs", "struct {0};\nimpl {0} {{\n    fn {1}(&self) {{}}\n}}\n"),
    ],
)
def test_a_namesake_does_not_stand_for_a_method(shop, file, shape):
    namesake = shape.format("Order", "total")
    shop.write(file, shape.format("Bill", "total") + namesake)
    write_bank(shop, ["`Bill.total()` adds tax.", "`Order.total()` does not."])
    shop.write(file, shape.format("Bill", "sum") + namesake)
    ((_, evidence),) = findings(shop)
    assert f"`Bill.total`, which was removed from {file}" in evidence


def test_a_method_may_move_to_a_base_class(shop):
    method = "    def total(self):\n        pass\n"
    shop.write("a.py", f"class Bill:\n{method}")
    write_bank(shop, ["`Bill.total()` adds tax."])
    shop.write("a.py", f"class Sum:\n{method}class Taxed(Sum): ...\nclass Bill(Taxed): ...\n")
    assert findings(shop) == []


def test_evidence_names_the_file_that_defined_a_symbol(shop):
    shop.write("src/app.ts", "fetchJson('/')\n")
    write_bank(shop, ["Call `fetchJson()`."])
    for file in ("src/app.ts", "src/lib/api.ts", "src/old/cart.ts"):
        shop.write(file, shop.read(file).replace("fetchJson", "get"))
    assert "removed from src/lib/api.ts" in findings(shop)[0][1]


@pytest.mark.parametrize("unit", [" --a", " -w", " --dir=a", "a", "a-", " `a/b.py`", " was"])
def test_repetition_does_not_hang_the_reading_of_an_entry(unit):
    reading = Reading(f"`make seed`; npm{unit * 100_000}")
    mentions = [*reading.commands(), *reading.paths(), *reading.symbols()]
    assert ("seed", True, "make") in mentions
