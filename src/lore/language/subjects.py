"""Tell the kinds of file apart, and which of them a rule speaks of."""

import re
from functools import cache

TEST_FILE = r"(?i:(?:^|[/._-])(?:tests?|specs?|e2e|__tests__|conftest)(?:[/._-]|$))|Tests?\.\w+$"
_NOT_SOURCE = (
    r"(?i)\.(?:md|mdx|rst|txt|adoc|lock|sum|snap|log|jsonl|csv|tsv|png|jpe?g|gif|svg|webp|ico|pdf)$"
    r"|(?:^|/)(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|requirements[\w-]*\.txt)$"
    r"|-lock\.(?:json|yaml)$|(?:^|/)\.(?:lore|omx|omc)/|(?:^|/)(?:LICENSE|CHANGELOG|\.gitignore)$"
)
_DATA = r"(?i)\.(?:json|ya?ml|toml|xml|ini|cfg|po|pot)$"
_SCRIPT = "[cm]?[jt]sx?|vue|svelte|astro"
# The words that name a language, and the extensions of its files. At the start of a sentence, a
# capital does not show that an ordinary word is a name.
_LANGUAGES = {
    "Python|pytest|mypy|[Rr]uff|[Dd]ocstrings?|Django|FastAPI|[Pp]ydantic|PEP ?\\d+": "pyi?|ipynb",
    "TypeScript|JavaScript|JSDoc|ESLint|ESM|CommonJS": _SCRIPT,
    "(?<!^)React|JSX|Vue|Svelte|Jest|[Vv]itest": _SCRIPT,
    "Rust|[Cc]lippy|rustfmt|crates?": "rs",
    "(?<!^)Go|Golang|goroutines?|gofmt": "go",
    "Java|Javadoc|Kotlin|KDoc|JUnit|(?<!^)Spring|Lombok": "java|kts?|scala",
    "C(?= (?:programs|code|[Cc]oding|files))": "[ch]",
    "Perl": "p[lm]|perl",
    "C#": "cs|razor",
    "C\\+\\+": "cc|cpp|cxx|h|hpp",
    "Ruby|Rails|RSpec|RuboCop": "rb|erb|rake",
    "PHP|Laravel|Symfony": "php",
    "(?<!^)Swift|SwiftUI": "swift",
    "CSS|Tailwind|SCSS": f"s?css|sass|less|html|{_SCRIPT}",
    "Markdown|README|CHANGELOG": "mdx?|rst|adoc",
    "[Ss]hell scripts?|Bash|[Ss]hell[Cc]heck": "sh|bash",
    "Terraform": "tf|tfvars",
}


def languages_of(rule: str) -> str:
    """Return an expression for the files of the languages that a rule names, if it names any."""
    named = (ends for words, ends in _LANGUAGES.items() if re.search(rf"\b(?:{words})(?!\w)", rule))
    return f"\\.(?:{extensions})$" if (extensions := "|".join(named)) else ""


def is_test(path: str) -> bool:
    return bool(re.search(TEST_FILE, path))


@cache
def is_source(path: str) -> bool:
    """Say whether a file is code, and not a test, a document or a manifest."""
    return not (is_test(path) or re.search(_NOT_SOURCE, path))


def is_code_file(path: str) -> bool:
    """Say whether a file can call something, as source and tests can."""
    return not (re.search(_NOT_SOURCE, path) or re.search(_DATA, path))
