"""Whether words such as "tabs", "width" and "lines" speak of source code.

They also describe screens and receipts. They count when the entry names a formatter or the like,
or when their clause names nothing else that they could be about.
"""

import re

_NAMES_CODE = re.compile(
    r"(?i)\b(?:prettier|eslint|biome|oxlint|editorconfig|ruff|isort|flake8|pylint|rustfmt|clippy"
    r"|gofmt|pytest|cargo|rust|crates?|formatters?|linters?|pep ?8|codebase|string literals?"
    r"|source (?:code|files?|lines?)|cod(?:e|ing) (?:style|format\w*)|lines? of code"
    r"|(?:test|branch|line|code) coverage)\b"
)
_CLAUSE_END = re.compile(
    r"(?i)[;.!?,](?:\s|$)|\s[(—–-]|\b(?:and|but|because|since|so|as|except|unless|reason"
    r"|to (?:keep|match|avoid|stay)|for (?:readability|consistency))\b"
)
# Sentences about code style consist of these words, ignoring a final "s".
_STYLE_WORD = re.compile(
    r"a|an|the|our|we|i|it|is|are|be|ha|have|of|at|to|in|on|by|for|with|without|within|per|or"
    r"|than|over|up|all|any|each|every|no|not|never|alway|only|both|instead|rather|don|doe|do|t"
    r"|must|should|shall|may|can|cannot|please|here|everywhere|throughout|acros|thi|that|new"
    r"|us(?:e|ed|ing)|prefer(?:red)?|chose|keep|kept|stay|stick|take|get|put|add|omit(?:ted)?"
    r"|avoid|write|written|set|require[d]?|enforce[d]?|allow(?:ed)?|forbidden|mandatory|banned"
    r"|limit(?:ed)?|cap(?:ped)?|max|maximum|min|minimum|most|least|under|below|above|exceed|fit"
    r"|go|run|past|beyond|les|more|fewer|long(?:er)?|short(?:er)?|wide[r]?|hard|soft|default"
    r"|standard|strict|consistent(?:ly)?|convention|rule|style|format(?:ted|ting)?|lint|black"
    r"|line|length|width|wrap(?:ped|ping)?|break|col(?:umn)?|char(?:acter)?|print|level|size"
    r"|tab|space|indent\w*|single|double|quote[d]?|semicolon|trailing|comma|two|four|eight"
    r"|lf|crlf|unix|end(?:ing)?|terminate[d]?|edition|coverage|test|ci|fail|floor|threshold"
    r"|code|source|file|string|literal|statement|import|multi(?:line)?|argument|attribute|prop"
    r"|python|typescript|javascript|[jt]sx?|project|repo(?:sitory)?|package|module|team"
    r"|backend|frontend|target|build|off|enabled|disabled|[0-9]+"
)


def names_code(text: str) -> bool:
    return bool(_NAMES_CODE.search(text))


def speaks_of_code(text: str, start: int, end: int) -> bool:
    """Whether the phrase `text[start:end]` is about source code."""
    return names_code(text) or _is_style(_head(text, start, end) + _CLAUSE_END.split(text[end:])[0])


def has_no_other_subject(text: str, start: int, end: int) -> bool:
    """Whether the clause is about code up to the end of the phrase, whatever follows."""
    return _is_style(_head(text, start, end) + re.split(r"\W", text[end:])[0])


def _head(text: str, start: int, end: int) -> str:
    # A clause that goes on from an earlier one, as "and wraps at 64" does, has that one's subject.
    sentence = re.split(r"[;.!?]\s", text[:start])[-1]
    clause = _CLAUSE_END.split(sentence)[-1]
    has_subject = clause.strip() or re.match(r"(?i)lines?\b", text[start:end])
    is_continued = not has_subject or re.match(r"(?i)\s*(?:has|is|uses|wraps)\b", clause)
    return (sentence if is_continued else clause) + text[start:end]


def _is_style(clause: str) -> bool:
    words = re.findall(r"[^\W_]+", re.sub(r"`[^`]*`|\S+[./]\w\S*", " ", clause.lower()))
    return all(
        _STYLE_WORD.fullmatch(word) or _STYLE_WORD.fullmatch(word.removesuffix("s"))
        for word in words
    )
