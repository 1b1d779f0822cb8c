"""What is masked or dropped on the way out, and what is left alone. Every token is made up."""

import json
import random
import string
import subprocess
import sys

import pytest

from lore.sources.commits import read_plain
from lore.text.markdown import as_prose
from lore.text.plain import shortened
from lore.text.screen import masked, masked_data, screened
from lore.text.source import Excerpts, Hit

MIXED, HEX = string.ascii_letters + string.digits, "0123456789abcdef"
UPPER, BASE64 = string.ascii_uppercase + string.digits, MIXED + "+/"
KEY = "PRIVATE " + "KEY-----"
# The text around a secret, and its alphabet and length.
SHAPES = [
    ("gh" + "s_{}", MIXED, 36),
    ("gh" + "p_{}", MIXED, 60),
    ("github" + "_pat_{}", MIXED, 82),
    ("AS" + "IA{}", UPPER, 16),
    ("aws_secret_access_key = '{}'", BASE64, 40),
    ("AWS_SECRET_ACCESS_KEY={}", MIXED, 40),
    ("Account" + "Key={}==", BASE64, 86),
    ("gl" + "rt-{}", MIXED, 20),
    ("xo" + "xp-1234567890-1234567890-{}", MIXED, 24),
    ("https://hooks.slack.com/services/T0000/B0000/{}", MIXED, 24),
    ("rk" + "_live_{}", MIXED, 99),
    ("sk" + "-proj-{}", MIXED, 70),
    ("ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", MIXED, 43),
    ("S" + "G.abcdefghijklmnopqrstuv.{}", MIXED, 43),
    ("S" + "K{}", HEX, 32),
    ("{}-us12", HEX, 32),
    ("123456789:{}", MIXED, 35),
    ("M{}.Gh1jkl.abcdefghijklmnopqrstuvwxyz0", MIXED, 23),
    ("//registry.example.com/:_auth" + "Token={}", HEX, 36),
    ("Bearer\n{}", MIXED, 40),
    ("redis://:{}@cache:6379", MIXED, 14),
    ("password: see below; api_key={}", MIXED, 14),
    ('{{"clientSecret": "{}"}}', MIXED, 14),
    ("**Password:** `{}`", MIXED, 14),
    ('setPassword("{}")', MIXED, 14),
    ("'{}' == user.password", MIXED, 14),
    (f"-----BEGIN EC {KEY}\n{'A' * 64}\n{{}}\n-----END EC {KEY}", BASE64, 12),
    (f'"-----BEGIN {KEY}\\n{"A" * 64}\\n{{}}', BASE64, 64),
    (f"-----BEGIN RSA {KEY} Proc-Type: 4,ENCRYPTED {{}}", BASE64, 64),
]


def secret_of(chance, alphabet, length):
    return "7" + alphabet[10] + "".join(chance.choices(alphabet, k=length - 2))


def has_part(text, secret):
    return any(secret[at : at + 8] in text for at in range(len(secret) - 7))


def in_tags(text):
    return "".join(chr(0xE0000 + ord(each)) for each in text)


@pytest.mark.parametrize("number", range(len(SHAPES)))
def test_a_credential_is_masked_wherever_it_stands_and_however_it_is_cut(number):
    chance, (shape, alphabet, length) = random.Random(number), SHAPES[number]
    for _ in range(10):
        secret = secret_of(chance, alphabet, length)
        at = chance.randrange(1, length)
        split = secret[:at] + chance.choice(["", "\u200b", "\u200d", "\u200e", in_tags("x")])
        before = "Go " * chance.randrange(1, 500)
        text = f"{before}{shape.format(split + secret[at:])} and on"
        shown = masked(text)
        assert shown.startswith(before) and shown.endswith(" and on") and "[masked: " in shown
        assert masked(shown) == shown
        cut = shortened(text, len(before) + chance.randrange(1, 90))
        assert not has_part(shown + cut + as_prose(text).replace("\\", ""), secret)


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d👩\u200d👧 👩🏽\u200d💻 ❤\ufe0f\u200d🔥",
        "🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 ©\ufe0f ⚠\ufe0f",
        "🏴" + in_tags("gbsct\x7f"),
        "می\u200cخواهم, क्\u200dष, അവന്\u200d, ශ්\u200dරී",
        "葛\U000e0100飾区, 한국어, ᠠ\u180b",
        "io.shop.leader.LeaderLeaseAutoExtenderTest at 3f786850e387550fdab836ed7e6dc881de23001b",
        "They pass test_that_the_2_workers_never_share_a_lock_1 now",
    ],
    ids=range(7),
)
def test_ordinary_text_is_unchanged(text):
    assert screened(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\u200bb\u200cc\u200dd\u2060e\ufefff\u00adg\u034fh", "abcdefgh"),
        ("a\u3164\uffa0\u115f\U0001d173\u2063\u180eb", "ab"),
        ("😀\ufe0f\ufe01\U000e0142\U000e0143", "😀\ufe0f"),
        ("a\ufe0f1\ufe0fb\U000e0101", "a1b"),
        ("🏴" + in_tags("obey\x7f"), "🏴"),
        ("ی\u200c\u200d\u200cخ", "ی\u200cخ"),
        ("葛\U000e0100\U000e0101飾\U000e0161", "葛\U000e0100飾"),
    ],
    ids=range(7),
)
def test_what_only_a_model_could_read_is_dropped(text, shown):
    assert screened(text) == shown


def test_a_document_keeps_its_shape_and_a_key_can_show_that_its_value_is_secret():
    document = {"trailers": {"Db-Password": ["hunter22abc"]}, "lines": (1, 2), "id": "hunter22abc"}
    assert json.loads(json.dumps(masked_data(document))) == {
        "trailers": {"Db-Password": ["[masked: Password or Key]"]},
        "lines": [1, 2],
        "id": "hunter22abc",
    }


def test_a_plain_message_is_masked_before_its_sentences_are_chosen():
    body = secret_of(random.Random(0), BASE64, 64)
    message = f"Fix login\n\nIt failed with\n-----BEGIN {KEY}\n{body}\n{body}\n\nas it was old."
    told = read_plain(message).told
    assert "It failed with [masked: Private Key]" in told and not has_part(told, body)


def test_an_excerpt_is_masked_by_what_stands_around_it():
    text = f"pwd = 'hunter22abc'\n-----BEGIN {KEY}\n{'Ab1' * 20}\n-----END {KEY}\nrun()\n"
    excerpts = Excerpts(text)
    assert excerpts.of(Hit.starting_at(1, 7, "'hunter")) == "'[masked: Password or Key]"
    assert excerpts.of(Hit(3, 4, 3, 7, "Ab1" * 20)) == "[masked: Private Key]"
    assert excerpts.of(Hit.starting_at(5, 1, "run()")) == "run()"


def test_ordinary_text_does_not_load_the_detector():
    program = (
        "import sys; from lore.text.screen import screened; print(screened(sys.argv[1]));"
        "print('detect_secrets' in sys.modules)"
    )
    text = "The token and password: see RetryingTokenBucketLimiter2 in CONV-2026-01-01-aaaa"
    done = subprocess.run([sys.executable, "-c", program, text], capture_output=True, text=True)
    assert done.stdout == f"{text}\nFalse\n"
