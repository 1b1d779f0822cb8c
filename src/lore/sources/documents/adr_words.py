"""Read the words that ADRs use for their parts and their statuses."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

ACCEPTED, PROPOSED, SUPERSEDED = "accepted", "proposed", "superseded"
STATUSES = {
    SUPERSEDED: r"super[sc]ee?ded|replaced|overridden|overruled|supplanted|subsumed|ersetzt"
    r"|abgelöst|remplacée?|supplantée?|reemplazad[oa]|sustituid[oa]|substitu[ií]d[oa]"
    r"|superad[oa]|sostituit[oa]|superat[oa]|vervangen|замен[её]н[оа]?|zastąpion[yae]|ersatt"
    r"|erstattet|korvattu|置き?換え?|被?取代|被?替代|대체",
    "deprecated": r"deprecated|depreciated|obsoleted?|outdated|out of date|retired|archived"
    r"|historic(?:al)?|inactive|expired|discontinued|sunset|defunct|void|invalid(?:ated)?"
    r"|no longer (?:valid|applies|applicable|relevant|in (?:force|effect|use)|used|current|active)"
    r"|veraltet|überholt|obsolet[oa]?|obsolète|dépréciée?|caduque?|deprecad[oa]|depreciad[oa]"
    r"|descontinuad[oa]|deprecat[oa]|verouderd|vervallen|устарел[оа]?|przestarzał[yae]|föråldrad"
    r"|utdatert|forældet|vanhentunut|廃止|非推奨|[废廢][弃棄]|弃用|废止|过时|폐기|폐지",
    "withdrawn": r"withdrawn|revoked|reverted|reversed|rescinded|retracted|repealed|abandoned"
    r"|cancell?ed|dropped|rolled back|overturned|zurückgezogen|retirée?|abandonnée?|annulée?"
    r"|retirad[oa]|revogad[oa]|cancelad[oa]|ritirat[oa]|ingetrokken|отмен[её]н[оа]?|wycofan[yae]"
    r"|撤回|取り下げ|철회",
    "rejected": r"rejected|declined|denied|refused|discarded|not (?:accepted|adopted|approved)"
    r"|won'?t (?:do|fix)|abgelehnt|verworfen|rejetée?|refusée?|rechazad[oa]|rejeitad[oa]"
    r"|rifiutat[oa]|respint[oa]|afgewezen|verworpen|отклон[её]н[оа]?|odrzucon[yae]|avvisad|avslagen"
    r"|avvist|afvist|hylätty|却下|不採用|否決|拒绝|否决|거부|거절|기각|반려",
    PROPOSED: r"proposed|proposal|draft|pending|open|wip|rfc|idea|(?:work )?in progress|on hold"
    r"|(?:under|in|for) (?:review|discussion|consideration)|deferred|postponed|undecided"
    r"|review|reviewing|tbd|submitted|(?:ready for|needs|awaiting) (?:review|approval)"
    r"|not yet (?:accepted|decided|approved)|vorgeschlagen|vorschlag|entwurf|offen|proposée?"
    r"|brouillon|propuest[oa]|borrador|pendiente|propost[oa]|rascunho|bozza|voorgesteld|voorstel"
    r"|предложен[оа]?|черновик|(?:za)?proponowan[yae]|szkic|föreslagen|utkast|udkast|foreslått?"
    r"|foreslået|ehdotettu|提案|草案|下書き|検討中|保留|提议|草稿|제안|초안",
    ACCEPTED: r"accepted|approved|agreed|adopted|active|decided|implemented|final(?:i[sz]ed)?|done"
    r"|ratified|confirmed|current|in (?:force|effect|use)|effective|completed?|amended|shipped"
    r"|provisional(?:ly accepted)?|(?:partially|partly|conditionally) (?:implemented|accepted)"
    r"|reinstated|enacted|valid|locked|settled|angenommen|akzeptiert|beschlossen|entschieden"
    r"|genehmigt|umgesetzt|gültig|aktiv|acceptée?|approuvée?|adoptée?|validée?|aceptad[oa]"
    r"|aprobad[oa]|vigente|aceit[oa]|aceite|aprovad[oa]|implementad[oa]|accettat[oa]|approvat[oa]"
    r"|geaccepteerd|aanvaard|aangenomen|goedgekeurd|принят[оа]?|утвержд[её]н[оа]?"
    r"|zaakceptowan[yae]|przyjęt[yae]|zatwierdzon[yae]|accepterad|godkänd|beslutad|antagen"
    r"|akseptert|godkjent|vedtatt|accepteret|godkendt|vedtaget|hyväksytty|承認|採用|採択|受理"
    r"|決定|確定|接受|采纳|通过|批准|승인|채택|수락|확정|生效|有效|完成|暫定|暂定|採納",
}
_CJK = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_STATUS_WORD = (
    "已?(?:" + "|".join(f"(?P<{name}>{words})" for name, words in STATUSES.items()) + ")"
    rf"(?:(?<=[{_CJK}])(?:済み?|됨|됐음|されました|中)?|\b)"
)
STATUS_LABEL = (
    r"(?:(?:current|decision|adr|document) )?(?:status|state)(?: history| log| and date)?|statut"
    r"|état|estado|estatus|situação|stato|zustand|статус|состояние|stan|tila|ステータス|状態|状态"
    r"|狀態|상태"
)
DECISION_LABEL = (
    r"(?:(?:the|our|final|architecture|architectural|proposed) )?decisions?"
    r"(?: (?:outcome|made|taken|statement|summary|record|(?:and )?(?:rationale|justification)"
    r"|and \w+))?|chosen (?:option|solution|approach)|outcome|resolution|what we decided"
    r"|entscheidung(?:sergebnis)?|ergebnis der entscheidung|décisions?|decisi[oó]n|decisão"
    r"|decisione|besluit|beslissing|решение|decyzja|beslut(?:ning)?|päätös|決定(?:事項|内容)?"
    r"|决策|决定|決策|결정(?: ?사항)?"
)
CONTEXT_LABEL = (
    r"(?:conte[sx]t[eo]?|kontext|kontekst|контекст|background|problem|consequences|rationale"
    r"|alternatives|背景|コンテキスト|上下文|배경|맥락)(?: and \w+(?: \w+)?| considered)?"
)
# Sections that describe the record itself, and so are read like the lines under its title.
ABOUT_LABEL = (
    r"meta(?:data)?|date|authors?|deciders|(?:document )?info(?:rmation)?|change ?log|history"
    r"|revision history|links|related(?: \w+)?|notice|warning|note|updates?"
)
REPLACED_BY = (
    r"(?:super[sc]ee?ded|replaced|obsoleted|deprecated|overridden)[ _-]?by|successor|ersetzt durch"
    r"|abgelöst durch|remplacée? par|(?:reemplazad|sustituid|substitu[ií]d)[oa] p(?:or|el[oa])"
    r"|sostituit[oa] da|vervangen door"
)
REPLACES = (
    r"super[sc]ee?des|superseding|replaces|obsoletes|deprecates|overrides|reverses|revokes"
    r"|ersetzt(?! durch)|remplace|reemplaza(?: a)?|sustituye(?: a)?|substitui|sostituisce|vervangt"
    r"|заменяет|zastępuje|ersätter|erstatter|取代|替代"
)
IN_PART = (
    r"\b(?:partial(?:ly)?|partly|in parts?|parts? of|portions? of|teilweise|partiellement"
    r"|en partie|parcialmente|parzialmente|gedeeltelijk|частично|częściowo|delvis)\b|一部|部分|일부"
)
THIS_RECORD = (
    r"(?:this|the present|diese[rs]?|cette|cet|ce|est[ae]|quest[oa]) "
    r"(?:architecture |architectural )?(?:decision record|adr|record|decision|document|proposal"
    r"|page|entscheidung|décision|decisi[oó]n|decisão|decisione)"
)
LINK = r"\[([^\[\]]*+)\]\(<?([^()\s<>]*+)[^()\[\]]*+\)"
_TAGS = (
    r"(?i)</?(?:a|b|i|p|br|em|strong|span|div|font|mark|sup|sub|ins|u|kbd|center|h\d|img|ul|li"
    r"|table|tbody|thead|tr|td|th|dl|dt|dd|aside|blockquote|details|summary|badge)\b[^<>]*+>"
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = rf"(?:{_MONTHS.replace(' ', '|')})[a-z]{{0,6}}\.?"
DATE = (
    r"\b(?:(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|(?:\d\d?(?:st|nd|rd|th)? )?{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}|(?:19|20)\d\d)\b"
)
_FILLER = (
    rf"(?:[\W\d]|(?:{THIS_RECORD}|this|it|is|was|has|have|been|now|later|then|since|as of"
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


def leading_status(text: str) -> tuple[str, str] | None:
    """Return the status that lower-case text opens with, and the text after it."""
    found = re.match(_STATUS_WORD, text)
    return (str(found.lastgroup), text[found.end() :].strip()) if found else None


@cache
def named_status(name: str) -> str | None:
    """Return the status that a folder's name or a heading gives to the records under it."""
    name = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    name = re.sub(r" (?:adrs?|decisions?|records?|questions|ideas|alternatives)$", "", name)
    if name in ("archive", "archives", "archiv", "attic", "old", "legacy", "graveyard", "trash"):
        return "archived"
    found = leading_status(name) or leading_status(name.removesuffix("s"))
    if found and re.match(r"(?:and|or) |$", found[1]):
        return found[0]
    return found[0] if found and leading_status(found[1]) else None


def with_markdown_links(text: str) -> str:
    """Respell the links of HTML, reStructuredText, AsciiDoc and wikis, and drop comments."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)
    text = re.sub(r'<a href="([^"<>]*+)"[^<>]*+>([^<>]*+)</a>', r"[\2](\1)", text)
    text = re.sub(r"(?::(?:doc|ref):)?`([^`<>]++)(?<=\s)<([^`<>]++)>`_{0,2}", r"[\1](\2)", text)
    text = re.sub(r":(?:doc|ref):`([^`]++)`", r"[\1](\1)", text)
    text = re.sub(r"`([^`]++)`_{1,2}(?![\w`])", r"\1", text)
    text = re.sub(r"(?:link:|xref:)([^\s\[\]]{1,200}+)\[([^\[\]]*+)\]", r"[\2](\1)", text)
    return re.sub(r"(?<!`)\[\[([^\[\]|]++)\|?[^\[\]]*+\]\]", r"[\1](\1)", text)


def without_markup(text: str) -> str:
    """Return the text on one line, with links reduced to their words and code left as it is."""
    text = re.sub(r"\[([^\[\]]++)\]\[[^\[\]]*+\](?![^`]{0,80}`)", r"\1", text)
    pieces = re.split(r"(`[^`]*+`)", re.sub("!?" + LINK, lambda m: m[1].strip(), text))
    pieces[::2] = [
        re.sub(r"(?<![/*])\*\*(?![/*])", "", re.sub(_TAGS, " ", piece)) for piece in pieces[::2]
    ]
    return " ".join("".join(pieces).split())


def bare(text: str) -> str:
    """Return lower-case words without emphasis or emoji codes, for comparing with known words."""
    text = re.sub(r"(?<!\w):[a-z_+-]++:|[*`]|\{[#:][^{}]*+\}", "", without_markup(text).lower())
    return " ".join(text.replace("_", " ").split())


def label_of(text: str) -> str:
    """Return a heading or a field's name, without its number, symbols or bracketed aside."""
    words = re.sub(r"^\W*+(?:[\d.]++|[ivx]++\.)", "", bare(text[:200])).replace("&", "and")
    return " ".join(re.findall(r"[^\W\d]+", re.split(r"(?<=[\w ])[(（/]", words)[0]))


def split_field(line: str) -> tuple[str, str]:
    """Split `Label: value` or `**Label** value`. The label is empty if there is none."""
    line = re.sub(r"^\W{0,3}:[a-z_]++: ", "", line)
    found = re.match(r"([^:：]{1,60}+)[:：]++(?!//)(?:\*\*|__|[*_](?= ))?(.*)", line, re.S)
    bold = re.match(r"\W{0,4}?(?:\*\*|__)([^*_:]{1,40})(?:\*\*|__)(?!\s?:)(.*)", line, re.S)
    found = bold or found
    return (label_of(found[1]), found[2].strip()) if found else ("", line)


def is_in_part(text: str) -> bool:
    """Say whether a sentence about being replaced limits that to a part."""
    text = re.split(r"\b(?:which|because|kept|retained)\b", bare(re.sub(LINK, "link", text)))[0]
    return bool(re.search(rf"(?:{IN_PART})(?! implement)|\brest (?:stands|remains)", text))


def is_only_preamble(text: str) -> bool:
    """Say whether text such as `Update, May 2024: now` names no subject other than the record."""
    return bool(re.fullmatch(_FILLER, re.sub(DATE, "", bare(text))))


def events(entry: str, *, is_status_field: bool = True) -> list[Event]:
    """Return the statuses that one entry gives to its record, in the order written."""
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
        said = leading_status(re.sub("^" + _FILLER, "", clause))
        if not said:
            continue
        status, rest = said
        if at == 0 and is_status_field and not re.match(r"if|once|when|unless|pending", rest):
            found.append(status)
        elif status in (ACCEPTED, PROPOSED) and (found or not is_status_field):
            if re.fullmatch(r"(?:on |in |again )?[\W\d]*", rest):
                found.append(status)
        elif re.match(_AFTER, rest):
            found.append(status)
    if not found and any(event.status == ACCEPTED for event in struck):
        return [Event("struck")]
    if len(dates) == len(found):
        return [Event(status, date) for status, date in zip(found, dates, strict=True)]
    return [Event(status) for status in found]


def newest(history: Sequence[Event]) -> str | None:
    """Return the last status. Without dates, a record goes from proposed to accepted to ended."""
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
    """Say whether a template's choice of statuses was left as it stood."""
    choices = [events(choice) for choice in re.split(r"[|/]| or ", entry[:1000])]
    return len({found[0].status for found in choices if found and not found[0].date}) > 1


def _date(text: str) -> tuple[int, ...]:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    year = numbers.pop(numbers.index(max(numbers)))
    if month := re.search(_MONTH, text):
        return (year, _MONTHS.split().index(month[0][:3]) + 1, *numbers)
    if text.startswith(str(year)):
        return (year, *numbers)
    # With slashes, the day and the month cannot be told apart.
    return (year,) if "/" in text else (year, *reversed(numbers))
