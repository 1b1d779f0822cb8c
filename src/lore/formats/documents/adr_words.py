"""The words that ADRs use for their parts and statuses, as patterns for lower-case text."""

import re
from functools import cache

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


def leading_status(text: str) -> tuple[str, str] | None:
    """The status that lower-case text opens with, and the text after it."""
    found = re.match(_STATUS_WORD, text)
    return (str(found.lastgroup), text[found.end() :].strip()) if found else None


@cache
def named_status(name: str) -> str | None:
    """The status that a folder's name or a heading gives to the records under it."""
    name = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    name = re.sub(r" (?:adrs?|decisions?|records?|questions|ideas|alternatives)$", "", name)
    if name in ("archive", "archives", "archiv", "attic", "old", "legacy", "graveyard", "trash"):
        return "archived"
    found = leading_status(name) or leading_status(name.removesuffix("s"))
    if found and re.match(r"(?:and|or) |$", found[1]):
        return found[0]
    return found[0] if found and leading_status(found[1]) else None
