"""Credentials are refused, and ordinary technical text is not. Every token here is made up."""

import pytest

from lore.text.screen import find_credential

NOISE = "q7Lm2Zr9Kd4Wb8Tn" * 6
TOKEN = "gh" + "p_" + NOISE[:36]


@pytest.mark.parametrize(
    "secret",
    [
        TOKEN,
        "github" + "_pat_" + NOISE[:82],
        "AK" + "IA" + NOISE[:16].upper(),
        "xo" + "xb-123456789012-123456789012-" + NOISE[:24],
        "sk" + "-ant-api03-" + NOISE[:60],
        "sk" + "_live_" + NOISE[:24],
        "AI" + "za" + NOISE[:35],
        "gl" + "pat-" + NOISE[:20],
        "-----BEGIN RSA " + "PRIVATE KEY-----",
        "postgres://app:" + NOISE[:10] + "@db.example.com/app",
        "password" + f' = "{NOISE[:12]}"',
        "DB_PASS" + f"WORD={NOISE[:12]}",
        "api" + f"_key: {NOISE[:20]}",
        "Authorization: " + f"Bearer {NOISE[:40]}",
        "AK" + "Cp" + NOISE[:69],
        "word " * 235 + TOKEN,
    ],
    ids=range(16),
)
def test_a_credential_is_found(secret):
    assert find_credential(f"Intent\n\nTested: staging with {secret} and it works")


@pytest.mark.parametrize(
    "text",
    [
        "Pinned to 3f786850e387550fdab836ed7e6dc881de23001b, see a7f3b2c1.2",
        "sha256:" + "9f86d081884c7d65" * 4,
        "Request 123e4567-e89b-12d3-a456-426614174000 from 203.0.113.9",
        "password: must have 12 characters",
        "api_key = settings.API_KEY_V2",
        "secret: config/v2/secrets.yaml",
        'password = "${DB_PASSWORD}"',
        "postgres://user:password@localhost/db and https://user:<token>@example.com",
        "Tokens start with ghp_ or sk-ant-",
        "Send Authorization: Bearer <token>, as bearer authentication/authorization requires",
        "password: argon2id with a salt",
        "private_key: ed25519-only",
        "Run AKCalendarViewController and APIv2CompatibilityLayer tests",
        "Keep task-scheduler-runs-every-five-minutes-in-production",
    ],
)
def test_ordinary_text_raises_no_alarm(text):
    assert find_credential(text) is None


@pytest.mark.parametrize(
    "command",
    [
        ("commit", "--allow-empty", "--intent", "Call it", "--tested", TOKEN),
        ("retire", "HEAD_ID", "--reason", TOKEN),
        ("squash", "HEAD~1..HEAD", "--body", TOKEN),
    ],
    ids=lambda command: command[0],
)
def test_writers_name_the_kind_and_not_the_value(repo, command):
    repo.commit("a", "Start")
    head = repo.commit("a", "Decide\n\nConstraint: One\nLore-id: 0000000a")
    command = [word.replace("HEAD_ID", "0000000a") for word in command]
    result = repo.lore(*command)
    assert (result.returncode, repo.head) == (1, head)
    assert "GitHub" in result.stderr
    assert TOKEN not in result.stdout + result.stderr
    repo.out(*command, "--allow-secret")
