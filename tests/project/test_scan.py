"""What the scanner reads from manifests, settings and task files."""

import pytest
from scan_samples import SAMPLES
from surveying import survey_of, tree_of

from lore.errors import LoreError
from lore.project.facts import Dependency, Spot, canonical_name, spoken_names
from lore.project.manifests import is_manifest, read_manifest
from lore.tree import STAGED


def shown(facts, file):
    """Each fact of a file as `LINE field field ...`."""
    return [
        " ".join(
            str(field) for field in (fact.spot.line, *fact[:3]) if field and field != fact.spot
        )
        for fact in facts
        if fact.spot.file == file
    ]


@pytest.fixture(params=["clean", "BOM and CRLF, staged"])
def survey(request, repo):
    if request.param == "clean":
        found = survey_of(repo, SAMPLES)
    else:
        saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in SAMPLES.items()}
        found = survey_of(repo, saved, STAGED)
    yield found
    assert found.warnings == []


DEPENDENCIES = {
    "package.json": [
        "6 react ^18.2.0 main",
        "7 vue 3.4 main",
        "8 @s/real ^2 main",
        "8 alias ^2 main",
        "10 vitest ^1 dev",
        "11 redux * optional",
    ],
    "pyproject.toml": [
        "6 Flask >=3,<4 main",
        "7 lib main",
        "9 rich optional",
        "11 pytest >=8 dev",
        "13 hatchling dev",
        "16 attrs ^23 optional",
        "17 numpy 2 main",
        "20 ruff dev",
    ],
    "requirements.txt": ["2 Django ==5.0 main", "5 six ==1.16 indirect", "7 tool main"],
    "base.pip": ["1 celery ~=5.3 main"],
    "requirements/dev.in": ["1 mypy dev"],
    "setup.cfg": ["6 click >=8 main", "7 tomli main"],
    "old/setup.py": ["2 requests >=2 main", "5 idna main", "6 nose dev"],
    "Pipfile": ["2 httpx main", "4 black ==24.1 dev"],
    "crates/a/Cargo.toml": [
        "5 serde 1.0 main",
        "6 rand 0.8 optional",
        "6 random 0.8 optional",
        "7 libc 0.2 dev",
    ],
    "go.mod": ["4 github.com/spf13/cobra v1.8.0 main", "5 golang.org/x/sys v0.1.0 indirect"],
    "pom.xml": [
        "2 org.acme:base 3.2 main",
        "6 com.google.guava:guava 33.0 indirect",
        "8 org.apache.maven.plugins:maven-jar-plugin dev",
    ],
    "api/pom.xml": ["4 com.google.guava:guava 33.0 main", "5 junit:junit 4.13 dev"],
    "build.gradle": [
        "1 org.springframework.boot 3.2.0 dev",
        "4 com.squareup.okio:okio 3.9 main",
        "5 a.b:c 1 main",
        "6 d.e:f 2 main",
        "7 junit:junit 4.13 dev",
    ],
    "app/build.gradle.kts": [
        "1 org.jetbrains.kotlin.jvm 2.0.0 dev",
        "3 io.ktor:ktor-server 2.3 main",
        "4 io.ktor:ktor-server 2.3 dev",
        "5 com.squareup.okio:okio 3.9 main",
    ],
}
RUNTIMES = {
    "package.json": ["3 node >=18", "3 node 20.1.0", "2 pnpm 9.1.0"],
    "pyproject.toml": ["3 python >=3.11"],
    "setup.cfg": ["4 python >=3.8"],
    "crates/a/Cargo.toml": ["3 rust >=1.70"],
    "go.mod": ["2 go 1.21"],
    "pom.xml": ["4 java 8"],
    "build.gradle": ["9 java 17"],
    "app/build.gradle.kts": ["7 java 21", "1 kotlin 2.0.0"],
    ".nvmrc": ["1 node 20"],
    ".tool-versions": ["1 node 20.1.0", "2 java 21.0.2"],
    "rust-toolchain.toml": ["2 rust 1.75"],
    "gradle/wrapper/gradle-wrapper.properties": ["1 gradle 8.5"],
}
SCRIPTS = {
    "package.json": ["4 test npm vitest run"],
    "pyproject.toml": ["22 lint python ruff check"],
    "old/setup.py": ["7 old python old:main"],
    "Makefile": ["3 test make pytest -q", "3 check make pytest -q", "7 all make"],
    "justfile": ["2 serve just run {{port}}", "4 s just just serve"],
    "tox.ini": ["5 docs tox mkdocs", "2 py311 tox pytest", "2 py312 tox pytest"],
    "noxfile.py": ["3 type-check nox nox -s type-check"],
    ".cargo/config.toml": ["2 xtask cargo cargo run -p xtask"],
}
SETTINGS = {
    ("typescript", "compilerOptions.strict", True, "tsconfig.json:4"),
    ("typescript", "compilerOptions.strict", False, "web/tsconfig.json:3"),
    ("typescript", "compilerOptions.target", "es2022", "web/tsconfig.json:2"),
    ("typescript", "compilerOptions.paths.@/*", "./src/*", "tsconfig.json:5"),
    ("prettier", "semi", False, "prettier.config.js:3"),
    ("prettier", "tabWidth", 4, "package.json:13"),
    ("node", "type", "module", "package.json:2"),
    ("eslint", "rules.semi", "off", ".eslintrc.yml:2"),
    ("eslint", "rules.quotes", "error, single", ".eslintrc.yml:3"),
    ("editorconfig", "*.{js,ts}.indent_size", 2, ".editorconfig:4"),
    ("ruff", "format.quote-style", "single", "pyproject.toml:24"),
    ("mypy", "overrides.1.strict", False, "pyproject.toml:28"),
    ("pytest", "xfail_strict", True, "pyproject.toml:30"),
    ("flake8", "max-line-length", 100, "setup.cfg:9"),
    ("coverage", "run.branch", True, "setup.cfg:11"),
    ("cargo", "edition", "2021", "Cargo.toml:3"),
    ("cargo", "lints.rust.unsafe_code", "forbid", "Cargo.toml:5"),
}


def test_facts_and_their_lines(survey):
    assert {f: sorted(shown(survey.dependencies, f)) for f in DEPENDENCIES} == {
        file: sorted(facts) for file, facts in DEPENDENCIES.items()
    }
    assert {file: shown(survey.runtimes, file) for file in RUNTIMES} == RUNTIMES
    assert {file: shown(survey.scripts, file) for file in SCRIPTS} == SCRIPTS
    assert {(*each[:3], str(each.spot)) for each in survey.settings} >= SETTINGS
    assert shown(survey.settings, "prettier.config.js") == ["3 prettier semi"]


def test_tools_are_known_by_their_files_and_tables(repo):
    files = dict.fromkeys(["eslint.config.mjs", "web/vite.config.ts", "yarn.lock", "uv.lock"], "")
    files["package.json"] = '{"engines": {"npm": "9"},\n"packageManager": "pnpm@9"}'
    files["pyproject.toml"] = "\n[tool.black]"
    assert {tool: str(spot) for tool, spot in survey_of(repo, files).tools.items()} == {
        "pnpm": "package.json:2",
        "eslint": "eslint.config.mjs:1",
        "uv": "uv.lock:1",
        "black": "pyproject.toml:2",
        "vite": "web/vite.config.ts:1",
    }


def test_what_a_project_only_carries_gives_no_facts(repo):
    carried = ["node_modules/x", "examples/a", "test/fixtures/a", "tests/case1", "template-vue"]
    own = ["demo", "tests/e2e", "web"]
    files = {f"{folder}/package.json": "{}" for folder in own}
    files |= {f"{folder}/package.json": "broken" for folder in carried}
    files |= dict.fromkeys(["examples/a/a.js", "web/a.js", "src/core/a.py", "tests/a.py"], "")
    files |= {"package.json": '{"workspaces": ["demo"]}', "src/core/setup.py": "x = 1"}
    survey = survey_of(repo, files)
    assert sorted(each.file.rpartition("/")[0] for each in survey.manifests) == ["", *own]
    assert survey.modules == ["src", "src/core", "web"]
    assert survey.warnings == []
    assert survey.is_incidental("demo/fixtures/a.js")
    assert not survey.is_incidental("src/main/java/com/example/App.java")


def test_other_encodings_that_the_tools_themselves_read(repo):
    pom = '<?xml version="1.0" encoding="ISO-8859-1"?><project><description>é&oslash;</description>'
    files = {
        "requirements.txt": "six\n".encode("utf-16"),
        "pom.xml": f"{pom}</project>".encode("latin-1"),
    }
    survey = survey_of(repo, files)
    assert [each.name for each in survey.dependencies] == ["six"]
    assert survey.manifests[0].description == "é"


def test_a_malformed_manifest_is_an_error_with_its_line(repo):
    repo.write("a/package.json", '{\n"dependencies": {\n"x": 1}}')
    with pytest.raises(LoreError, match=r"a/package\.json, line 3: `dependencies\.x` should be a"):
        read_manifest(tree_of(repo), "a/package.json")


def test_which_text_files_are_manifests():
    names = ["dev-requirements.txt", "a/requirements_ci.in", "requirements/base.txt"]
    others = ["MANIFEST.in", "requirements/README.txt", "a.egg-info/requires.txt"]
    assert list(filter(is_manifest, names + others)) == names


@pytest.mark.parametrize(
    ("name", "ecosystem", "spoken", "unspoken"),
    [
        ("github.com/go-chi/chi/v5", "go", "chi", "v5"),
        ("com.google.guava:guava", "jvm", "guava", "google"),
        ("org.springframework.boot:spring-boot-starter-web", "jvm", "spring boot", "web"),
        ("next", "npm", "next.js", "js"),
        ("@sentry/react", "npm", "sentry react", "react"),
        ("@angular/core", "npm", "angular", "core"),
        ("Typing_Extensions", "python", "typing-extensions", "typing"),
    ],
)
def test_spoken_names(name, ecosystem, spoken, unspoken):
    names = spoken_names(Dependency(name, "", "main", ecosystem, Spot("", 1)))
    assert names[:1] == [name.lower()] and canonical_name(name, ecosystem) in names
    assert spoken in names and unspoken not in names
