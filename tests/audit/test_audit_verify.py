"""`audit` reads a setting only into words about code, and `verify` overrules what it infers."""

import lore

RULES = ".lore/_global/CONVENTIONS.md"
PRETTIER = '{"useTabs": false, "printWidth": 100, "tabWidth": 8, "singleQuote": true, "semi": true}'
OTHER_THINGS = [
    "The settings screen has three tabs",
    "Use tabs for navigation",
    "The sidebar width is 240",
    "Lines on the printed receipt wrap at 64",
    "The receipt is narrow and wraps at 64",
    "Address lines hold at most 60 characters",
    "Use a 12-column grid",
    "Each flat gets two spaces in the garage",
    "Search terms in double quotes match exactly",
    "Never separate recipients with semicolons",
    "The plan has 80% coverage of dental costs",
    "Cards have `max-width: 240`",
]
CODE = [
    "Lines wrap at 80",
    "Indent with tabs",
    "Use tabs, not spaces",
    "Max line length is 120 characters",
    "Keep lines under 90 characters because reviews are side by side",
    "TypeScript files use 2-space indentation",
    "Prefer double quotes for strings",
    "No semicolons",
    "Prettier folds whatever passes column 72",
    "Test coverage must stay above 70%",
]


def flagged(repo):
    return {finding.entry.text for finding in lore.Project.open(repo.path).audit().findings}


def test_a_setting_needs_a_subject_about_code(repo):
    texts = enumerate([*OTHER_THINGS, *CODE])
    files = {
        ".prettierrc": PRETTIER,
        "rustfmt.toml": "max_width = 100\n",
        "pyproject.toml": "[tool.coverage.report]\nfail_under = 95\n",
        RULES: "".join(f"- [CONV-{n}] {text} #added:2999-01-01\n" for n, text in texts),
    }
    repo.commit(files, "Start")
    assert flagged(repo) == set(CODE)
    for width in ("240", "64", "100"):
        tabs = "false" if width == "100" else "true"
        repo.commit({".prettierrc": PRETTIER.replace("100", width).replace("false", tabs)}, "Set")
    assert flagged(repo) == set(CODE)


def test_verify_clears_what_audit_infers_until_the_facts_change(repo):
    texts = [
        "Lines wrap at 80",
        "The UI uses React 18",
        "Payments go through `src/pay.ts`",
        "Calls go through `fetchJson()` in `src/a.ts`",
        "Run `npm run e2e` first",
        "Roll out with `maxSurge: 2`",
        "Always retry a payment",
        "Never retry a payment",
        "No raw calls #forbid:`fetch($$$)`",
    ]
    files = {
        ".prettierrc": PRETTIER,
        "package.json": '{"dependencies": {"react": "19.0.0"}, "scripts": {"a": "b"}}',
        "deploy.yaml": "maxSurge: 2\n",
        "src/a.ts": "fetch('/')\n",
        "src/pay.ts": "export const pay = 1\n",
        RULES: "".join(f"- [CONV-{n}] {text} #added:2020-01-01\n" for n, text in enumerate(texts)),
    }
    repo.commit(files, "Start")
    repo.write("deploy.yaml", "maxSurge: 5\n")
    repo.git("rm", "-q", "src/pay.ts")
    project = lore.Project.open(repo.path)
    assert sum(each.severity != "UNVERIFIED" for each in project.audit().findings) == 8
    assert "`lore verify ID` clears its findings, except those of CONV-8" in repo.out("audit")
    done = project.verify(*(f"CONV-{n}" for n in range(len(texts))))
    assert any("printWidth = 100" in warning for warning in done[0].warnings)
    assert flagged(repo) == {"No raw calls"} and "lore verify" not in repo.out("audit")
    repo.git("commit", "-qam", "Confirm")
    repo.write(".prettierrc", "\n\n" + PRETTIER)
    assert flagged(repo) == {"No raw calls"}
    repo.write(".prettierrc", PRETTIER.replace("100", "120"))
    assert flagged(repo) == {"No raw calls", "Lines wrap at 80"}
