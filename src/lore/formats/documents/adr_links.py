"""Read how one ADR names another, and what it says it replaces."""

import posixpath
import re
from urllib.parse import unquote

from lore.formats.documents import adr_words as words
from lore.formats.documents.adr_places import log_of, number_of
from lore.formats.documents.adr_status import DATE
from lore.formats.documents.adr_text import LINK, bare, sentences, without_markup

# A way to name a record: `file:`, `name:`, `number:`, `title:` or `about:` (some words of a title),
# and then the value. A reference lists the ways in which it can be taken, the surest first.
Reference = list[str]

_NAME = r"(?<![\w./-])(?:[\w.-]++/)*+(?:adr[-_]?)?\d++[-_](?:\d++-)*+[^\W\d][\w-]*+(?:\.[a-z]++)?"
_ID = r"\b(?:adrs?|decisions?|records?|dec|dr|d)[-_ #]{0,2}\d{1,5}\b(?!-\d\d-)"
_REFERENCE = (
    rf"(?i){LINK}|(?P<name>{_NAME})|(?P<id>{_ID})|(?P<date>{DATE})|(?P<number>\b\d{{1,5}}\b)"
)
_OTHER_RELATION = (
    r"\b(?:amend|see\b|relate|extend|but\b|keep|build|complement|refine|clarif|depend|because"
    r"|while|which|not\b|unlike|leav|super[sc]eded|per\b|as (?:describ|decid|requir))|;"
)
_WHOLE = (
    r"(?:\W|\b(?:the|both|our|earlier|previous|old|original|decisions?|made|recorded|in|of|from|and"
    r"|all|fully|entirely|approach|following|adrs?|l|la|le|el|o|a|die|den|das)\b)*+"
)
_PART = (
    r"§|['’]s\b|\b(?:only|sections?|clause|paragraph|item|point|for|regarding|except|where|insofar"
    r"|with respect to|otherwise|(?:rest|remainder) (?:of|stands|remains|is))\b"
)


def references(text: str, path: str, *, allow_bare: bool = True) -> list[Reference]:
    found: list[Reference] = []
    end = 0
    for match in re.finditer(_REFERENCE, text):
        target = match[2] or match["name"]
        if target:
            target = unquote(target).split("#")[0]
            file = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            ways = [f"file:{file.lower().lstrip('/')}"]
            if "://" not in target:
                name = re.sub(r"\.[a-z]+$", "", posixpath.basename(file.lower()))
                # A link that leads to another log must not match a namesake in this one.
                is_near = "/" not in target.lstrip("./") or log_of(file) == log_of(path)
                ways += [f"name:{name}"] * is_near
                number = number_of(name) or number_of(match[1] or "")
                ways += [f"number:{number}"] * (is_near and number is not None)
            found.append(ways)
        elif match["id"] or (
            match["number"]
            and (found or allow_bare)
            and re.fullmatch(r"(?:[\s,&#*\[\]]|and|und|et|y|e)*+", text[end : match.start()])
            and not re.match(r"\.\d| (?!and |in |und )[a-z]", text[match.end() : match.end() + 5])
        ):
            found.append([f"number:{int(re.sub(r'[^0-9]', '', match[0]) or 0)}"])
        end = match.end()
    if not found and allow_bare and (title := title_key(text)):
        found.append([f"title:{title}"])
    return found


def title_key(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", bare(text)))


def replaced(sentence: str, path: str, *, is_field: bool) -> list[tuple[Reference, bool]]:
    """The records that a sentence says this one replaces, each with whether only in part."""
    sentence = sentence[:1000]
    masked = re.sub(LINK, lambda link: "@" * len(link[0]), sentence).lower()
    subject = rf"(?:^|[,;(:—–.-]|\b(?:{words.THIS_RECORD}|this|it|and|we)\b)[\W_]{{0,6}}"
    adverb = rf"(?:(?:also|hereby|fully|therefore|thus|now|completely|{words.IN_PART}) ){{0,2}}"
    verb = rf"(?:{words.REPLACES}|(?<=we )(?:supersede|replace)|(?P<amends>amends))(?![a-z])"
    found = []
    for claim in re.finditer(subject + adverb + verb, masked):
        if re.search(r"\b(?:if|would|might|unless|whether)\b(?! accepted)", masked[: claim.end()]):
            continue
        stop = re.search(rf"{_OTHER_RELATION}|{verb}", masked[claim.end() :])
        span = slice(claim.end(), claim.end() + stop.start() if stop else None)
        named = sentence[span].lstrip(" :*_")
        first = re.search(_REFERENCE, named)
        lead = bare(named[: first.start()]) if first else ""
        # `Replaces Redis with the store of ADR 4` does not replace ADR 4.
        if re.search(r"\b(?:with|by|using)\b", lead) or len(lead) > 80:
            continue
        is_part = bool(
            claim["amends"]
            or re.search(words.IN_PART, claim[0] + masked[span])
            or re.search(
                _PART,
                re.sub(
                    r": [^()]++|\((?![^()]{0,80}(?:only|§|section))[^()]++\)", "", masked[span][2:]
                ),
            )
            or re.search(r"\b(?:rest|remainder) (?:of|stands|remains|is)\b", masked)
            or not re.fullmatch(_WHOLE, lead)
        )
        found += [(ways, is_part) for ways in references(named, path, allow_bare=is_field)]
    return found


def replaced_in_title(title: str, path: str) -> list[tuple[Reference, bool]]:
    """What a title such as `Use cookies (supersedes the token guidance)` says it replaces."""
    if named := replaced(title, path, is_field=False):
        return named
    claim = re.search(r"(?:\(|[-–—] )super[sc]edes ([^()]++)", bare(title[:500]))
    if not claim:
        return []
    vague = r"\b(?:the|our|earlier|previous|old|guidance|decision|approach|entry|above|below)\b"
    subject = title_key(re.sub(vague, "", claim[1]))
    return [([f"about:{subject}"], False)] if subject else []


def replaced_in_row(cell: str, path: str) -> list[tuple[Reference, bool]]:
    """The rows that a table cell replaces. A correction replaces the row that it names."""
    row = r"(?:(?:rows?|entry|entries) #?|#)(?=\d)"
    cell = re.sub(rf"(?i)(?<!\w){row}", "decision ", without_markup(cell[:1000]))
    cell = re.sub(
        r"(?i)\b(?:corrects|correcting|correction (?:of|to)|replacing)\b", "replaces", cell
    )
    done = r"(?:is|was) (?:hereby |now )?(?:corrected|replaced|super[sc]eded)\b(?! by)"
    cell = re.sub(rf"(?i)(^|[.;:(] ?)({_ID}) {done}", r"\1replaces \2", cell)
    return [claim for each in sentences(cell) for claim in replaced(each, path, is_field=False)]
