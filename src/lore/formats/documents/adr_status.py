"""Read the words that give a status, from a single word to a dated history."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lore.formats.documents import adr_words as words
from lore.formats.documents.adr_text import LINK, bare
from lore.formats.documents.adr_words import ACCEPTED, PROPOSED, SUPERSEDED

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = rf"(?:{_MONTHS.replace(' ', '|')})[a-z]{{0,6}}\.?"
DATE = (
    r"\b(?:(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|(?:\d\d?(?:st|nd|rd|th)? )?{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}|(?:19|20)\d\d)\b"
)
_FILLER = (
    rf"(?:[\W\d]|(?:{words.THIS_RECORD}|this|it|is|was|has|have|been|now|later|then|since|as of"
    r"|fully|completely|entirely|effectively|formally|officially|subsequently|considered|marked"
    r"|on(?! hold)|kept for (?:history|reference)"
    r"|as|status|note|warning|caution|important|attention|danger|info|update|admonition"
    r"|wurde|ist|a été|est|ha sido|fue|foi|está)\b)*+"
)
# What can follow a status. In `deprecated login form` the word describes something else.
_AFTER = (
    r"$|\W|\d|(?:by|on|in|as|at|since|with|per|via|see|after|because|due|following|again|adr|for"
    r"|durch|am|par|le|por|pel[oa]|el|em|da|door|przez|av)\b"
)
_CLAUSE_END = r"[,;:()|/→⇒➜—–。、（]|\.(?: |$)|[-=]>| - | (?:and|but|then) "


class Event(NamedTuple):
    status: str
    # Year, month and day, as far as they are given.
    date: tuple[int, ...] = ()


def is_in_part(text: str) -> bool:
    """Whether a sentence about being replaced limits that to a part."""
    text = re.split(r"\b(?:which|because|kept|retained)\b", bare(re.sub(LINK, "link", text)))[0]
    return bool(re.search(rf"(?:{words.IN_PART})(?! implement)|\brest (?:stands|remains)", text))


def is_only_preamble(text: str) -> bool:
    """Whether text such as `Update, May 2024: now` names no subject other than the record."""
    return bool(re.fullmatch(_FILLER, re.sub(DATE, "", bare(text))))


def events(entry: str, *, is_status_field: bool = True) -> list[Event]:
    """The statuses that one entry gives to its record, in the order written."""
    entry = re.sub(r"(?i)</?(?:s|del|strike)>", "~~", entry[:1000])
    if re.match(r"\[ \]|☐", entry):
        return []
    struck = [e for text in re.findall(r"~~([^~]++)~~", entry) for e in events(text)]
    text = re.sub(r"~~[^~]++~~|^\[[xX]\]|\[ \][^\[]*+", " ", entry)
    text = bare(re.sub(r"(?<=\w )" + LINK, "#", text).replace("[x]", "").replace("[X]", ""))
    dates = [_date(date) for date in re.findall(DATE, text)]
    text = re.sub(r"\b(durch|wurde) [^.]{1,60} (ersetzt|abgelöst)", r"\2", re.sub(DATE, "0", text))
    text = re.sub(
        r"^[^。]{1,60}(?:により|によって|に|被|[으에]?로) ?(?=置き?換|取代|替代|廃止|대체)",
        "",
        text,
    )
    text = re.sub(r"已?被[^。]{1,60}?(?=取代|替代)", "", text)
    found = []
    for at, clause in enumerate(re.split(_CLAUSE_END, text)):
        said = words.leading_status(re.sub("^" + _FILLER, "", clause))
        if not said:
            continue
        status, rest = said
        if at == 0 and is_status_field and not re.match(r"if|once|when|unless|pending", rest):
            found.append(status)
        elif status in (ACCEPTED, PROPOSED) and (found or not is_status_field):
            found += [status] * bool(re.fullmatch(r"(?:on |in |again )?[\W\d]*", rest))
        elif re.match(_AFTER, rest):
            found.append(status)
    if not found and any(event.status == ACCEPTED for event in struck):
        return [Event("struck")]
    if len(dates) == len(found):
        return [Event(status, date) for status, date in zip(found, dates, strict=True)]
    return [Event(status) for status in found]


def _date(text: str) -> tuple[int, ...]:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    year = numbers.pop(numbers.index(max(numbers)))
    if month := re.search(_MONTH, text):
        return (year, _MONTHS.split().index(month[0][:3]) + 1, *numbers)
    if text.startswith(str(year)):
        return (year, *numbers)
    # With slashes, the day and the month cannot be told apart.
    return (year,) if "/" in text else (year, *reversed(numbers))


def newest(history: Sequence[Event]) -> str | None:
    """The last status. Without dates, a record goes from proposed to accepted to ended."""
    if len(history) > 1:
        history = [event for event in history if event.status != "struck"] or history
    if history and all(event.date for event in history):
        known = min(len(event.date) for event in history)
        last = max(event.date[:known] for event in history)
        history = [event for event in history if event.date[:known] == last]
    statuses = [event.status.replace("struck", "withdrawn") for event in history]
    order = {PROPOSED: 0, ACCEPTED: 1, SUPERSEDED: 3}
    return max(statuses, key=lambda status: order.get(status, 2), default=None)


def is_menu(entry: str) -> bool:
    """Whether a template's choice of statuses was left as it stood."""
    choices = [events(choice) for choice in re.split(r"[|/]| or ", entry[:1000])]
    return len({found[0].status for found in choices if found and not found[0].date}) > 1
