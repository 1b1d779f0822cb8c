"""The words for statuses, which rule files share with ADRs, and the names of an ADR's parts."""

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
    r"|no longer (?:valid|appl\w+|relevant|in (?:force|effect|use)|used|current|active|holds|true)"
    r"|no longer required|gilt nicht mehr|nicht mehr gültig|ya no (?:está vigente|aplica)"
    r"|veraltet|überholt|obsolet[oa]?|obsolète|dépréciée?|caduque?|deprecad[oa]|depreciad[oa]"
    r"|descontinuad[oa]|deprecat[oa]|verouderd|vervallen|устарел[оа]?|przestarzał[yae]|föråldrad"
    r"|utdatert|forældet|vanhentunut|廃止|非推奨|[废廢][弃棄]|弃用|废止|过时|폐기|폐지",
    "withdrawn": r"withdrawn|revoked|reverted|reversed|rescinded|retracted|repealed|abandoned"
    r"|cancell?ed|dropped|rolled back|overturned|zurückgezogen|retirée?|abandonnée?|annulée?"
    r"|retirad[oa]|revogad[oa]|cancelad[oa]|ritirat[oa]|ingetrokken|отмен[её]н[оа]?|wycofan[yae]"
    r"|undone|backed out|scrapped|annulled|撤回|撤销|作废|推翻|取り下げ|철회",
    "rejected": r"rejected|declined|denied|refused|discarded|not (?:accepted|adopted|approved)"
    r"|won'?t (?:do|fix)|abgelehnt|verworfen|rejetée?|refusée?|rechazad[oa]|rejeitad[oa]"
    r"|rifiutat[oa]|respint[oa]|afgewezen|verworpen|отклон[её]н[оа]?|odrzucon[yae]|avvisad|avslagen"
    r"|avvist|afvist|hylätty|却下|不採用|否決|拒绝|否决|거부|거절|기각|반려",
    PROPOSED: r"proposed|proposal|draft|pending|open|wip|idea|(?:work )?in progress|on hold"
    r"|(?:under|in|for) (?:review|discussion|consideration)|deferred|postponed|undecided"
    r"|review|reviewing|candidate|tbd|submitted|(?:ready for|needs|awaiting) (?:review|approval)"
    r"|not yet (?:accepted|decided|approved)|vorgeschlagen|vorschlag|entwurf|offen|proposée?"
    r"|brouillon|propuest[oa]|borrador|pendiente|propost[oa]|rascunho|bozza|voorgesteld|voorstel"
    r"|предложен[оа]?|черновик|(?:za)?proponowan[yae]|szkic|föreslagen|utkast|udkast|foreslått?"
    r"|foreslået|ehdotettu|提案|草案|下書き|検討中|保留|提议|草稿|제안|초안",
    ACCEPTED: r"accepted|approved|agreed|adopted|active|decided|implemented|final(?:i[sz]ed)?|done"
    r"|ratified|confirmed|current|in (?:force|effect|use)|effective|completed?|amended|shipped"
    r"|provisional(?:ly accepted)?|(?:partially|partly|conditionally) (?:implemented|accepted)"
    r"|finished|resolved|stable|reinstated|enacted|valid|locked|settled|angenommen|akzeptiert|beschlossen|entschieden"
    r"|genehmigt|umgesetzt|gültig|aktiv|acceptée?|approuvée?|adoptée?|validée?|aceptad[oa]"
    r"|aprobad[oa]|vigente|aceit[oa]|aceite|aprovad[oa]|implementad[oa]|accettat[oa]|approvat[oa]"
    r"|geaccepteerd|aanvaard|aangenomen|goedgekeurd|принят[оа]?|утвержд[её]н[оа]?"
    r"|zaakceptowan[yae]|przyjęt[yae]|zatwierdzon[yae]|accepterad|godkänd|beslutad|antagen"
    r"|akseptert|godkjent|vedtatt|accepteret|godkendt|vedtaget|hyväksytty|承認|採用|採択|受理"
    r"|決定|確定|接受|采纳|通过|批准|승인|채택|수락|확정|生效|有效|完成|暫定|暂定|採納",
}
# The statuses that end a text wherever they stand. The others are everyday words in a rule file.
ENDED = (
    r"(?!void|in[av]|expired|cancell?ed|dropped|replaced|overr|rev[eo]|rolled|undone|hist|archiv)"
    rf"(?:{STATUSES[SUPERSEDED]}|{STATUSES['deprecated']}|{STATUSES['withdrawn']})"
)
CROSSES = "❌🚫⛔✗✘❎"
REPLACED_BY = (
    r"(?:super[sc]ee?ded|replaced|obsoleted|deprecated|overridden|reversed)[ _-]?by|successor"
    r"|(?:ersetzt|abgelöst) durch|remplacée? par|sostituit[oa] da|vervangen door"
    r"|(?:reemplazad|sustituid|substitu[ií]d)[oa] p(?:or|el[oa])"
)
REPLACES = (
    r"super[sc]ee?des?|superseding|replac(?:es?|ing)|obsoletes|deprecates?|overrides|overturns"
    r"|(?:revers|revok|retir)es?|(?:revert|withdraw|rescind|cancel)s?|undo(?:es)?|rolls? back"
    r"|ersetzt(?! durch)|remplace|reemplaza|sustituye|substitui|sostituisce|vervangt|заменяет"
    r"|отменяет|zastępuje|ersätter|erstatter|取代|替代|推翻"
)
# The names of the headings and fields of a record, by the part that they open.
_PARTS = {
    "status": r"(?:(?:current|decision|adr|rfc|document) )?status(?: history| log| and date)?|state"
    r"|statut|état|estado|estat(?:us)?|situação|stato|zustand|статус|состояние|sta[nv]|tila|durum"
    r"|trạng thái|ステータス|状態|状态|狀態|상태",
    "decision": r"(?:(?:the|our|final|key|design|architectur\w+|proposed) )?decisions?"
    r"(?: (?:outcome|made|taken|statement|summary|record|rationale|and \w+))?|(?:\w+ )?choice"
    r"|(?:chosen|selected)(?: \w+)?|chose|what(?: (?:we|i|was) (?:decided|chose))?|entscheidung\w*"
    r"|ergebnis der entscheidung|(?:décisions?|decisi[oó]n|decisão|decisione)(?: prise| tomada)?"
    r"|besluit|beslissing|решение|рішення|decyzja|beslut(?:ning)?|päätös|karar|keputusan"
    r"|rozhodnutí|quyết định|(?:決定|决策|决定|決策)(?:事項|内容|结果)?|결정(?: ?사항| 내용)?",
    "proposal": r"(?:proposed )?solution|proposal|outcome|resolution|conclusion|approach|结论|結論",
    "summary": r"summary|abstract|overview|tl dr|synopsis|introduction",
    "context": r"(?:conte[sx]t[eo]?|kontext|kontekst|контекст|background|problem|motivation|issue"
    r"|question|decision drivers|背景|コンテキスト|上下文|배경|맥락)(?: (?:and|et|y|e|und) .*"
    r"| statement)?",
    "reasons": r"(?:positive |negative )?(?:consequences?|conséquences|konsequenzen|consecuencias)"
    r"|(?:rationale|reasons?|reasoning|why|justification)(?: .*)?|trade ?offs?"
    r"|impact|理由|原因|影响",
    "options": r"(?:considered |other |rejected )?(?:options?|alternati[vf]\w+)(?: .*)?"
    r"|pros and cons.*|rejected|ideas considered.*|opciones.*|备选方案|選択肢|대안",
    "update": r"(?:status )?updated?s?(?: on)?|amendments?|addendum|revis(?:ed|ion|ited)|edit"
    r"|correction|postscript|notice|warning|caution|change ?log|(?:revision )?history|更新|追記",
    "about": r"meta(?:data)?|date|decided|authors?|deciders|owners?|tags|(?:document )?info\w*"
    r"|links|references|related(?: \w+)?|notes?|id|datum|fecha|data|дата|日付|日期|날짜",
    "title": r"title|(?:feature )?name",
    "successor": REPLACED_BY,
    "replaces": f"{REPLACES}|amends",
}
IN_PART = (
    r"\b(?:partial(?:ly)?|partly|in parts?|parts? of|portions? of|teilweise|partiellement"
    r"|en partie|parcialmente|parzialmente|gedeeltelijk|частично|częściowo|delvis)\b(?! implement)"
    r"|\b(?:rest|remainder) (?:of|stands|remains|is)\b|一部|部分|일부"
)
THIS_RECORD = (
    r"(?:this|diese[rs]?|cette|cet|ce|est[ae]|quest[oa]) (?:architectur\w+ )?(?:decision record"
    r"|adr|rfc|record|decision|entry|document|proposal|approach|entscheidung|d[eé]cisi?[oóã]\w+)"
)
LINK = r"\[([^\[\]]*+)\]\(<?([^()\s<>]*+)[^()\[\]]*+\)"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = rf"(?:{_MONTHS.replace(' ', '|')})[a-z]{{0,6}}\.?"
DATE = (
    r"\b(?:(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|(?:\d\d?(?:st|nd|rd|th)? )?{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}|(?:19|20)\d\d)\b"
)
_CJK = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
STATUS_WORD = (
    "已?(?:" + "|".join(f"(?P<{name}>{words})" for name, words in STATUSES.items()) + ")"
    rf"(?:(?<=[{_CJK}])(?:済み?|됨|됐음|されました|中)?|\b)"
)
# What may stand before a status without giving it another subject than the record.
FILLER = (
    rf"(?:[\W\d]|(?:{THIS_RECORD}|this|it|is|was|has|have|been|now|later|then|since|as of|as|in"
    r"(?= \d)|fully|entirely|effectively|subsequently|on(?! hold)|status|note|warning|caution"
    r"|important|danger|update|wurde|ist|a été|est|ha sido|fue|foi|está|puis|dann|luego)\b)*+"
)
# What may follow one. In `deprecated login form` the word describes something else.
_AFTER = (
    r" ?(?:$|[^\w\s]|\d)| (?:by|on|in|as|at|since|with|per|via|see|after|because|due|following|adr"
    r"|for|durch|am|par|le|por|pel[oa]|el|e[mn]|da|door|przez|av)\b"
)
_CLAUSE_END = r"[,;:()|/→⇒➜—–。、（·]|\.(?: |$)|[-=]>| - | (?:and|but|then) "
# German and East Asian statuses follow the name of the record that replaced this one.
_AGENT = (
    r"\b(?:durch|wurde) [^.]{1,60} (?=ersetzt|abgelöst)|已?被[^。]{1,60}?(?=取代|替代)"
    r"|^[^。]{1,60}(?:により|によって|に|[으에]?로) ?(?=置き?換|廃止|대체)"
)


class Event(NamedTuple):
    status: str
    # Year, month and day, as far as they are given.
    date: tuple[int, ...] = ()


def bare(text: str) -> str:
    """Return lower-case words without markup or emoji codes, for comparing with known words."""
    markup = r"~~[^~]++~~|</?\w[^<>]*+>|(?<!\w):[a-z_+-]++:|[*`]|\{[#:][^{}]*+\}"
    text = re.sub(markup, "", re.sub(LINK, r"\1", text[:1000].lower()))
    return " ".join(text.replace("_", " ").split())


def label_of(text: str) -> str:
    """Return a heading or a field's name, without its number, date, symbols or bracketed aside."""
    words = re.sub(rf"^\W*+[ivx]++\.|{DATE}", "", bare(text[:200].replace("~~", "")))
    words = re.split(r"(?<=\w) ?[(（/]", words.replace("&", "and"))[0]
    return " ".join(re.findall(r"[^\W\d]+", words))


@cache
def part_named(name: str) -> str:
    """Return the part of a record that a heading or a label opens, or nothing if it is unknown."""
    label = label_of(name)
    return next((part for part, names in _PARTS.items() if re.fullmatch(names, label)), "")


@cache
def named_status(name: str) -> str | None:
    """Return the status that a folder's name or a heading gives to the records under it."""
    name = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    name = re.sub(r" (?:adrs?|rfcs|decisions?|records?|questions|ideas|alternatives)$", "", name)
    if name in ("archive", "archives", "archiv", "attic", "old", "legacy", "graveyard", "trash"):
        return "archived"
    found = re.match(rf"{STATUS_WORD}(?:$| (?:and|or) | (?:{'|'.join(STATUSES.values())})$)", name)
    found = found or re.fullmatch(STATUS_WORD, name.removesuffix("s"))
    return found.lastgroup if found else None


def events(text: str, *, is_field: bool = False) -> list[Event]:
    """Return the statuses that open the clauses of a text. A field's first word always counts."""
    text = bare(re.sub(r"(?:\[ \]|☐)[^\[]*+|\[[xX]\]", " ", re.sub(r"(?<=\w )" + LINK, "#", text)))
    dates, found = [_date(date) for date in re.findall(DATE, text)], list[str]()
    for at, clause in enumerate(re.split(_CLAUSE_END, re.sub(_AGENT, "", re.sub(DATE, "0", text)))):
        if not (said := re.match(FILLER + STATUS_WORD, clause)):
            continue
        status, rest = str(said.lastgroup), clause[said.end() :]
        if is_field and not at:
            counts = not re.match(r" (?:if|once|when|unless|pending)\b", rest)
        elif status in (ACCEPTED, PROPOSED):
            counts = bool(re.fullmatch(r"(?: on| in| again)?[\W\d]*", rest))
        else:
            counts = bool(re.match(_AFTER, rest))
        found += [status] * counts
    if len(dates) != len(found):
        dates = [()] * len(found)
    return list(map(Event, found, dates))


def newest(history: Sequence[Event]) -> str | None:
    """Return the last status. Without dates, a record goes from proposed to accepted to ended."""
    if history and all(event.date for event in history):
        known = min(len(event.date) for event in history)
        last = max(event.date[:known] for event in history)
        history = [event for event in history if event.date[:known] == last]
    order = {PROPOSED: 0, ACCEPTED: 1, SUPERSEDED: 3}
    statuses = (event.status for event in history)
    return max(statuses, key=lambda status: order.get(status, 2), default=None)


def _date(text: str) -> tuple[int, ...]:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    year = numbers.pop(numbers.index(max(numbers)))
    if month := re.search(_MONTH, text):
        return (year, _MONTHS.split().index(month[0][:3]) + 1, *numbers)
    if text.startswith(str(year)):
        return (year, *numbers)
    # With slashes, the day and the month cannot be told apart.
    return (year,) if "/" in text else (year, *reversed(numbers))
