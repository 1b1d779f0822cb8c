"""Values are read with their lines, whatever the file's syntax."""

import json
import random

from surveying import survey_of

from lore.project import syntaxes


def test_each_json_value_knows_its_line():
    chance = random.Random(1)
    for _ in range(50):
        values = {f"k{n}": chance.choice([n, 1.5, "a // b", "{,", True]) for n in range(6)}
        gaps = ["\n", "\n\n", " // why\n", " /* a\nb */ ", " "]
        pairs = (f'{chance.choice(gaps)}"{k}": {json.dumps(v)},' for k, v in values.items())
        text = '{"top": {' + "".join(pairs) + "}}"
        found = dict(syntaxes.commented_json("a.json", text).at("top").items())
        assert json.dumps({key: node.value for key, node in found.items()}) == json.dumps(values)
        for key, node in found.items():
            assert f'"{key}"' in text.split("\n")[node.spot.line - 1]


def test_prettier_settings_in_json5(repo):
    survey = survey_of(repo, {".prettierrc.json5": "// ours\n{\n  endOfLine: 'lf',\n}\n"})
    assert survey.settings == [("prettier", "endOfLine", "lf", (".prettierrc.json5", 3))]


def test_ci_commands_after_a_header_and_through_an_anchor(repo):
    pipeline = (
        "spec: {}\n---\n"
        ".base: &base\n  script:\n    - make lint\n"
        "unit:\n  <<: *base\n  script: |\n    make deps\n    make test\n"
        "flaky:\n  allow_failure: true\n  script: make soak\n"
    )
    commands = survey_of(repo, {".gitlab-ci.yml": pipeline}).ci_commands
    found = [(each.command, each.spot.line) for each in commands]
    assert found == [("make lint", 5), ("make deps", 9), ("make test", 10)]
