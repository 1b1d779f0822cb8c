"""One file of each kind that the scanner reads. Tests cite their line numbers."""

SAMPLES = {
    "package.json": """{
  "name": "shop", "type": "module", "packageManager": "pnpm@9.1.0+sha512.0",
  "engines": {"node": ">=18"}, "volta": {"node": "20.1.0"},
  "scripts": {"//": ["a note, {with} [marks]"], "test": "vitest run"},
  "dependencies": {
    "react": "catalog:",
    "vue": "catalog:next",
    "alias": "npm:@s/real@^2"
  },
  "devDependencies": {"vitest": "^1"},
  "peerDependencies": {"redux": "*"},
  "peerDependenciesMeta": {"redux": {"optional": true}},
  "prettier": {"tabWidth": 4}, "workspaces": {"packages": ["web"]}
}""",
    "pnpm-workspace.yaml": """packages: [web]
catalog: {react: ^18.2.0}
catalogs:
  next: {vue: 3.4}""",
    "pyproject.toml": '''[project]
name = "shop"
requires-python = ">=3.11"
description = """Two
[lines]""" '''
    """
dependencies = ["Flask[async] >= 3, <4 ; os_name != 'nt'", # a [comment]
  "lib @ git+https://example.com/lib@v1",
]
optional-dependencies.cli = ["rich", "shop[other]"]
[dependency-groups]
test = [{include-group = "lint"}, "pytest>=8"]
[build-system]
requires = ["hatchling"]
[tool.poetry.dependencies]
python = "^3.11"
attrs = {version = "^23", optional = true}
"numpy" = [{version = "2", python = ">=3.12"}]
[tool.hatch.envs.default]
dependencies = [
  "ruff"]
[tool.pdm.scripts]
lint = {cmd = ["ruff", "check"]}
[tool.ruff]
format.quote-style = 'single'
[[tool.mypy.overrides]]
strict = true
[[tool.mypy.overrides]]
strict = false
[tool.pytest.ini_options]
xfail_strict = true
[tool.uv.workspace]
members = ["old"]""",
    "requirements.txt": """-r base.pip  # shared
Django==5.0 ; python_version > "3.9" \\
    --hash=sha256:00
    # via -r requirements.in
six==1.16
    # via django
-e git+https://example.com/tool#egg=tool
-e .[dev]
./wheels/a.whl
--no-binary :all:""",
    "base.pip": "celery~=5.3\n-r base.pip",
    "requirements/dev.in": "mypy\n-r ../requirements.txt",
    "setup.cfg": """[metadata]
name = shop
[options]
python_requires = >=3.8
install_requires =
    click>=8  # why
    tomli; python_version<"3.11"
[flake8]
max-line-length = 100
[coverage:run]
branch = True""",
    "old/setup.py": """raise SystemExit("never run")
BASE = ["requests>=2"]
setuptools.setup(
    name="old", version=compute(),
    install_requires=BASE + ["idna", compute()],
    extras_require=dict(test=["nose"]),
    entry_points={"console_scripts": ["old = old:main"]},
)""",
    "Pipfile": '[packages]\nhttpx = "*"\n[dev-packages]\nblack = {version = "==24.1"}',
    "Cargo.toml": """[workspace]
members = ["crates/*"]
package = {edition = "2021", rust-version = "1.70"}
dependencies.serde = {version = "1.0", features = ["derive"]}
lints.rust.unsafe_code = 'forbid'""",
    "crates/a/Cargo.toml": """[package]
name = "a"
rust-version.workspace = true
[dependencies]
serde.workspace = true
random = {package = "rand", version = "0.8", optional = true}
[target.'cfg(target_os = "linux")'.dev-dependencies.libc]
version = '0.2'""",
    "go.mod": """module example.com/shop // the shop
go 1.21
require (
\tgithub.com/spf13/cobra v1.8.0
\tgolang.org/x/sys v0.1.0 // indirect
)
replace example.com/a => ../a""",
    "pom.xml": """<project xmlns="urn:pom">
<parent><groupId>org.acme</groupId><artifactId>base</artifactId><version>3.2</version></parent>
<artifactId>shop</artifactId><modules><module>api</module></modules>
<properties><java.version>1.8</java.version><guava>33.0</guava><junit>4.13</junit></properties>
<dependencyManagement><dependencies><dependency><groupId>com.google.guava</groupId>
<artifactId>guava</artifactId><version>${guava}</version></dependency></dependencies>
</dependencyManagement><build><plugins>
<plugin><artifactId>maven-jar-plugin</artifactId></plugin></plugins></build></project>""",
    "api/pom.xml": """<project><parent><artifactId>shop</artifactId></parent>
<artifactId>api</artifactId>
<dependencies><!-- <dependency><artifactId>gone</artifactId></dependency> -->
<dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId></dependency>
<dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>${junit}</version><scope>test</scope></dependency></dependencies></project>""",
    "settings.gradle": "include ':app'",
    "build.gradle": """plugins { id 'java'; id 'org.springframework.boot' version '3.2.0' }
ext { okioVersion = '3.9' }
dependencies { // implementation 'gone:gone:1'
    implementation("com.squareup.okio:okio:$okioVersion") { exclude 'x:y' }
    api 'a.b:c:1',
        'd.e:f:2'
    testImplementation group: 'junit', name: 'junit', version: '4.13'
}
sourceCompatibility = JavaVersion.VERSION_17""",
    "app/build.gradle.kts": """plugins { alias(libs.plugins.kotlin.jvm) }
dependencies {
    implementation(platform(libs.ktor.server))
    testImplementation(libs.bundles.web)
    api("com.squareup.okio:okio:${property("okioVersion")}")
    api(project(":core")) }
kotlin { jvmToolchain(21) }""",
    "gradle/libs.versions.toml": """versions = {ktor = "2.3"}
libraries.ktor-server = {module = "io.ktor:ktor-server", version.ref = "ktor"}
bundles.web = ["ktor-server"]
plugins.kotlin-jvm = 'org.jetbrains.kotlin.jvm:2.0.0'""",
    "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://x/gradle-8.5-bin.zip",
    ".nvmrc": "v20\n",
    ".tool-versions": "nodejs 20.1.0\njava temurin-21.0.2+13\nrust stable",
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.75"\ncomponents = ["clippy"]',
    "Makefile": """CC := gcc
.PHONY: test
test check: build ## Run tests
\t@pytest \\
\t  -q
%.o: %.c
all: test
all: FLAGS = -g""",
    "justfile": 'set shell := ["sh"]\nserve port="a:80": build\n  run {{port}}\nalias s := serve',
    "tox.ini": """[tox]
envlist = py{311,312}, docs
[testenv]
commands = pytest
[testenv:docs]
commands = mkdocs""",
    "noxfile.py": 'import nox\n@nox.session(name="type-check")\ndef types(session): ...',
    ".cargo/config.toml": '[alias]\nxtask = ["run", "-p", "xtask"]',
    "tsconfig.json": """{ /* two
  lines */
  "compilerOptions": {
    "strict": true, // "strict": false
    "paths": {"@/*": ["./src/*"],},
  },
}""",
    "config/base.json": '{"extends": "../web/tsconfig", "compilerOptions": {"target": "es2022"}}',
    "web/tsconfig.json": """{
"extends": ["../tsconfig.json", "../config/base", "@acme/config"],
"compilerOptions": {"strict": false}}""",
    "web/package.json": '{"name": "@shop/web"}',
    "prettier.config.js": """// semi: true,
export default {
  semi: false,
  printWidth: 40 * 2,
  overrides: [{files: "*.md", options: {tabWidth: 8}}],
}""",
    ".eslintrc.yml": "rules:\n  semi: off\n  quotes: [error, single]",
    "web/.prettierrc.json5": "{semi: false}",
    ".editorconfig": "root = true\n[*.{js,ts}]\nindent_style = space\n  indent_size = 2",
    "lerna.json": '{"packages": ["web"]}',
    "rush.json": '{"projects": [{"packageName": "@shop/web", "projectFolder": "web"}]}',
    "nx.json": '{"workspaceLayout": {"appsDir": "apps"}}',
    "go.work": "go 1.21\nuse ./api",
}
