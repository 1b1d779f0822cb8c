"""No file stops the scan."""

import json
import random
import re
import tomllib

import pytest
import tomlkit
from scan_samples import SAMPLES
from surveying import survey_of

PARTS = ("dependencies", "runtimes", "scripts", "settings", "workspaces")
WRONG = [7, 1.5, True, "", "x", "!", [], [7], [[]], [{}], {}, {"": 7}, {"a": {"b": []}}]
NOISE = [b"\xff", b"\0", b"\n", b"\r", b'"', b"'", b"[", b"]", b"{", b"}", b"(", b"=", b"\\", b"<"]
NOISE += [b"\\ud800", b"/*", b"*a", b"${", b" ", b":", b"9" * 5000]


def facts_of(survey):
    assert survey.tools
    return [fact for part in PARTS for fact in getattr(survey, part)]


def with_wrong_type(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.15:
        return chance.choice(WRONG)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_wrong_type(value[key], chance)
    return value


def damaged(name, chance):
    text = SAMPLES[name]
    if chance.random() < 0.6 and name.endswith(".json") and name != "tsconfig.json":
        return json.dumps(with_wrong_type(json.loads(text), chance), indent=1).encode()
    if chance.random() < 0.6 and name.endswith((".toml", "Pipfile")):
        value = with_wrong_type(tomllib.loads(text), chance)
        return tomlkit.dumps(value if isinstance(value, dict) else {}).encode()
    content, at = text.encode(), chance.randrange(len(text))
    return content[:at] + chance.choice(NOISE) + content[at + chance.choice([0, 1, 9, 999]) :]


@pytest.mark.parametrize("seed", range(4))
def test_damage_costs_at_most_one_warning_a_file(repo, seed):
    chance, warned = random.Random(seed), 0
    for _ in range(40):
        broken = {name: damaged(name, chance) for name in chance.sample(list(SAMPLES), 12)}
        files = {name: text.encode() for name, text in SAMPLES.items()} | broken
        survey = survey_of(repo, files | {"sound/go.mod": "module a\nrequire sound v1"})
        facts = facts_of(survey)
        named = [re.split("[,:]", warning)[0] for warning in survey.warnings]
        assert len(named) == len(set(named)) and set(named) <= set(broken)
        assert "sound" in [each.name for each in survey.dependencies]
        assert "".join(map(str, [*survey.warnings, *(f for fact in facts for f in fact)])).encode()
        for file, line in {fact.spot for fact in facts} - {("sound/go.mod", 2)}:
            assert 1 <= line <= len(files[file].splitlines())
        warned += len(named)
    assert warned > 100


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", "[" * 100_000),
        ("package.json", "[]"),
        ("package.json", b'{"name": "\xe9"}'),
        ("tsconfig.json", '{"a":' * 500 + "1" + "}" * 500),
        ("pyproject.toml", "a = " + "[" * 100_000),
        ("pyproject.toml", 'project.dependencies = "flask"'),
        ("Cargo.toml", "dependencies.a = 1"),
        ("pnpm-workspace.yaml", "- " * 100_000),
        ("setup.py", "(" * 100_000),
        ("setup.py", "a = [b, b]\nb = [a, a]\nsetup(install_requires=a)"),
        ("setup.cfg", "what"),
        ("requirements.txt", "<<<<<<< HEAD"),
        ("go.mod", "module a\nrequire (\n"),
        ("pom.xml", "<a>" * 100_000 + "</a>" * 100_000),
        ("build.gradle", "dependencies {"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_is_named_once(repo, name, content):
    survey = survey_of(repo, {name: content, "Makefile": "all:"})
    assert [fact.name for fact in facts_of(survey)] == ["all"]
    assert survey.malformed == [name] and survey.warnings[0].startswith(name)


def test_a_broken_catalog_costs_only_its_versions(repo):
    survey = survey_of(repo, {"package.json": SAMPLES["package.json"], "pnpm-workspace.yaml": "["})
    assert survey.dependencies[0][:2] == ("react", "")
    assert survey.malformed == ["pnpm-workspace.yaml"]
