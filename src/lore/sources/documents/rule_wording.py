"""Tell from its words whether a text states a rule, and what a heading does to its section."""

import re
from itertools import pairwise

from lore.text.markdown import without_code


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{pattern})\b")


_VERBS = _words(
    """accept access add adhere aim alias align allow annotate append apply assert assume await
    batch break bump call cap cast catch centralize check choose clean close co-locate colocate
    comment commit compare compute configure confirm consider convert copy cover create declare
    default define delete depend deprecate derive design destructure disable document drop edit
    emit enable encode end enforce ensure escape exclude expose export express extend extract fail
    favor favour fetch fix follow format gate generate give go group guard handle hard-code hardcode
    hash hide hold implement import include indent inherit initialize inject inline insert isolate
    keep leave let limit load localize lock log maintain make map mark match migrate minimize mirror
    mock model modify move name normalize omit open order organize parse pass persist pick pin
    place prefix prepend preserve prioritize propagate protect provide put qualify raise read
    rebuild record redact reference refactor regenerate register reject release rely remember remove
    rename render replace report require reserve resolve respect restrict retry return reuse round
    route run sanitize save scope send separate serialize set share skip sort specify split start
    stay stick stop store strip structure stub suffix surface target test throw track translate
    treat trim try type update use validate verify wait wrap write"""
)
_MODAL = _any_of(
    r"must|mustn't|shall|should|shouldn't|ought|never|may (?:not|only)|ha(?:s|ve) to|needs? to be"
    r"|(?:is|are) (?:strictly )?(?:required|mandatory|forbidden|prohibited|banned|preferred"
    r"|discouraged|disallowed|off[- ]limits|not (?:allowed|permitted|accepted))"
    r"|we (?:always|prefer|avoid|require|do not|don't|try to)|make sure|be sure|belongs? (?:in|to)"
    r"|(?:go|goes) (?:in|into|through|under)"
    r"|muss|müssen|niemals|immer|darf|dürfen|soll(?:te)?n?|verwende\w*|vermeide\w*|doit|doivent"
    r"|jamais|toujours|utilise[rz]|évite[rz]|debe[ns]?|nunca|siempre|evit[ae]r?|deve[m]?|sempre"
    r"|devono|moet|nooit|altijd|nigdy|zawsze|należy|asla|harus|jangan|phải|должн\w+|должен|нельзя"
    r"|никогда|всегда|обязательно|запрещ\w+|использ(?:уй|уйте|овать)|следует"
)
_EASTERN_MODAL = re.compile(
    "必须|必須|禁止|不要|不得|不能|不应|不允许|应该|应当|务必|避免|严禁|优先|只能|一律|统一使用"
    "|ください|べき|しない|使わない|ならない|必ず|[るうすむ]こと|금지|반드시|[어아해]야 |않는다"
    "|마세요|말 것|마라|하세요|사용한다"
)
_EMPHASIS = r"(?:(?:please|also|then|just|simply|first|instead|\w{3,12}ly),? )?"
_FIRM_OPENING = re.compile(
    rf"(?i){_EMPHASIS}(?:always|do not|don't|dont|avoid|prefer|favou?r|refrain|ensure"
    r"|only (?!if|when|the)\w+ )"
)
_CONDITION = r"(?i)(?:when|whenever|if|for|in|inside|under|within|before|after|unless|where|on|to) "
FORBIDS = _any_of(
    r"don'?ts?|do not|never|not to|not (?:allowed|permitted)|(?:must|should|may) not|avoid|no-?nos"
    r"|forbidden|prohibited|banned|disallowed|anti-?patterns?|mistakes|bad practices?"
    r"|\w{0,8}(?:禁止|严禁|不要|금지)\w{0,8}|verboten|interdit\w*|prohibido|запрещено"
)
CROSS = "[❌🚫⛔✗✘❎]"
LIMITS = _any_of(
    r"when|whenever|if|unless|only|except|before|after|while|during|ask first|legacy|frontend"
    r"|front-end|backend|back-end|client|server|python|typescript|javascript|rust|go|java|kotlin"
    r"|swift|ruby|php|sql|css|shell|bash|c|ios|android|windows|tests?|testing|migrations?|scripts"
)
RULE_SECTION = _any_of(
    r"rules?|conventions?|style|standards?|constraints?|invariants?|naming|formatting"
    r"|guardrails|non-negotiables?|always|must|do's|dos|polic(?:y|ies)"
)
# In these sections an imperative is a step to take, and only a firm rule counts.
HOW_TO = _any_of(
    r"commands?|set ?up|install\w*|getting started|quick ?(?:start|reference)|prerequisites|usage"
    r"|how to|steps?|running|building|troubleshooting|debugging|layout|overview|tech stack"
    r"|(?:project|repo|repository|directory|folder|codebase) (?:structure|map)|key files|releas\w+"
    r"|^(?:adding|creating|to \w+)|where to look|resources|references|links|faq|tutorial"
)
WITHDRAWN = re.compile(
    r"(?i)(?:^|[(\[:\u2013\u2014-] ?)\W{0,3}(?:deprecated|obsolete|superseded|outdated|retired"
    r"|archived|withdrawn|no longer (?:appl\w+|used|valid|in \w+)|(?:old|former|previous)(?= \w))"
    r"(?: (?:rules?|conventions?|guid\w+|section|approach|practices?))?"
    r"(?:$|[)\]:,.(]| [(\u2013\u2014-]| (?:by|since|as of|in) )"
    r"|^th(?:is|ese|e following) (?:section|file|document|guide|rules?|conventions?)(?: below)?"
    r" (?:(?:is|are|has been|have been) (?:now )?(?:deprecated|obsolete|outdated|superseded)"
    r"|(?:is |are )?no longer)"
)
NOT_RULES = re.compile(
    r"(?i)^(?:(?:good|bad|code|usage) )?examples?\b|^(?:table of )?contents|^change ?log|^history"
    r"|\b(?:persona|personality|your role|tone|(?:communication|response|output) (?:style|format)"
    r"|sub-?agents?|delegation|agent (?:orchestration|catalog|roles)|model routing)\b|^role$"
    r"|^(?:benefits|advantages|known issues|why this matters)\b"
    r"|^rule (?:content|maintenance|improvement|updates|quality|deprecation|structure)\b"
    r"|^communication$|^(?:recent changes|current (?:status|focus|work)|todo|roadmap)$"
)
_ABOUT_AGENTS = _any_of(
    r"^you(?: are|'re) (?:an?|the) |^(?:act|behave) as|^your (?:role|job|task|goal|mission)"
    r"|sub-?agents?|context window|slash commands?|plan mode|memory bank|todo ?(?:write|list)"
    r"|(?:ask|tell|inform|greet|address|remind|notify|(?:respond|reply|explain|report|confirm"
    r"|check|talk) (?:to|with)) (?:the user|me)(?!'s)|the user (?:asks|says|explicitly|requests)"
    r"|your (?:responses?|answers?|repl(?:y|ies)|reasoning)|apologi[sz]\w+|apologies|step[- ]by"
    r"[- ]step|^(?:always )?(?:respond|reply|answer|speak|communicate) in|hallucinat\w+"
    r"|^be (?:concise|terse|brief|honest|direct|casual)|(?:use|invoke|load) (?:the )?\S+ skill"
    r"|(?:read|grep|glob|edit|bash|task|agent|websearch|webfetch) tool|final (?:answer|response)"
)
_POINTS_ELSEWHERE = re.compile(
    r"(?i)(?:please |also |always )?(?:see|read|refer to|consult|check(?: out)?|follow)\b"
    r".{0,120}(?:\.mdc?\b|https?:|\b(?:guide|below|above|documentation|docs)\b)"
)
_ABOUT_ITSELF = re.compile(
    r"(?i)(?:use )?this (?:rule|file|guide|document|section) (?:to|when\w*|serves|provides|outlines"
    r"|describes|explains|contains|covers|defines|gives|documents|lists)\b"
    r"|provide project context and coding|follow (?:these|the following) steps"
)
_PROCESS = _any_of(
    r"pull requests?|prs?|merge requests?|issues?|bug reports?|fork|clone|branch(?:es)?|rebase"
    r"|commits?|squash|cla|dco|sign-?off|licen[sc]\w+|conduct|discord|slack|mailing list|e-?mail"
    r"|maintainers?|reviewers?|reviews?|contribut\w+|community|vulnerabilit\w+|patch(?:es)?"
    r"|install\w*|releas\w+|discuss\w*|questions?|github|git|thanks?|submit\w*|reporting"
)
_CODE = _any_of(
    r"code|coding|style|functions?|methods?|class(?:es)?|variables?|types?|tests?|imports?|names?"
    r"|naming|comments?|docstrings?|errors?|exceptions?|apis?|modules?|headers?|macros?|indent\w*"
    r"|tabs?|whitespace|lines?|dependenc\w+|interfaces?|structs?|arguments?|parameters?|strings?"
    r"|components?|constants?|pointers?|braces|logging|migrations?|conventions?|generated"
)
# A heading of only these words does not limit its rules.
_GENERIC = _words(
    """a about additional agent agents ai all always and any apply architecture are as assistant
    basic below best boundaries changes claude code codebase coding common constraints contributing
    convention conventions core critical design development do don'ts do's dos edit engineering
    essential file files follow following for free gemini general golden good gotchas guidance guide
    guideline guidelines hard here important in instructions invariants is keep key main mandatory
    md mind misc must my non-negotiable non-negotiables note notes of other our patterns please
    points practices preferences principles project quality remember reminders repo repository
    required requirements rule rules should some specific standard standards strict style summary
    the these things this tips to use we workflow working you your security naming formatting error
    handling database logging performance imports agreements commands build instruction overview
    purpose related warning"""
)
# A rule of only these words asks nothing that anyone would not do anyway.
_EMPTY = _GENERIC | _words(
    """accurate add an appropriate appropriately avoid be bugs clean clear comments complexity
    comprehensive concise consistency consistent correct descriptive documentation dry easy
    efficient elegant ensure errors everything existing focused function functions functional
    gracefully handle high high-quality idiomatic it kiss maintain maintainability maintainable make
    meaningful modern modular names necessary needed new optimize over performant possible prefer
    prioritize proper properly readability readable reusable robust secure self-documenting simple
    simplicity small solid sure technical testable tested tests that things throughout understand
    unnecessary variable well well-documented well-structured well-tested when where with write
    yagni established implement cleverness"""
)
_ENGLISH = _words("the and of to for with is are not use be when that or must never always this")

NONE, IMPERATIVE, FIRM = range(3)


def prose(text: str) -> str:
    """The words to judge by: no code, no quotations, and no symbols before the first word."""
    words = re.sub(r'"[^"]{1,200}"', "X", without_code(text, "X")).replace("\u2019", "'")
    return re.sub(r"^[\W\d_]+", "", words)


def sentences(text: str) -> list[str]:
    ends = re.finditer(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?] (?![a-z])|。", without_code(text))
    edges = [0, *(end.end() for end in ends), len(text)]
    return [part for a, b in pairwise(edges) if (part := text[a:b].strip())]


def force(text: str) -> int:
    """How plainly the text states a rule: not at all, as an imperative, or firmly."""
    return max((_force(prose(sentence)) for sentence in sentences(text)), default=NONE)


def _force(sentence: str) -> int:
    if sentence.endswith("?"):
        return NONE
    if _MODAL.search(sentence) or _EASTERN_MODAL.search(sentence):
        return FIRM
    if re.match(r"(?i)no (?!need|longer)", sentence):
        return NONE if re.search(r"(?i)\b(?:required|needed|necessary|yet)\b", sentence) else FIRM
    clauses = re.split(r"[:;] | [-\u2013\u2014]{1,2} |\u2014", sentence)
    clauses += [c for each in clauses if re.match(_CONDITION, each) for c in each.split(", ")[1:]]
    if any(_FIRM_OPENING.match(clause) for clause in clauses):
        return FIRM
    # In "Test files: ...", the words before the colon are a label.
    is_label = len(clauses) > 1 and len(clauses[0].split()) <= 3 and "X" not in clauses[0].split()
    # Two words after a dash, as in "Fresh install - clean slate", are a remark.
    clauses = [c for c in clauses[is_label:] if c.count(" ") > 1 or f"- {c}" not in sentence]
    return IMPERATIVE if any(map(_is_imperative, clauses)) else NONE


def _is_imperative(clause: str) -> bool:
    found = re.match(rf"(?i){_EMPHASIS}(?:we (?=use|keep|follow))?([\w-]+) (.+)", clause)
    if not found or found[1].lower() not in _VERBS:
        return False
    # In "Test files are ...", the first word is a noun.
    return not re.match(r"(?:[\w-]+ )?(?:is|are|was|has|have|lives?|uses|runs|of)\b", found[2])


def _only(text: str, words: frozenset[str]) -> bool:
    found = re.findall(r"[^\W\d][\w'-]*", text.lower().replace("\u2019", "'"))
    return "`" not in text and not re.search(r"\d", text) and words.issuperset(found)


def is_generic(heading: str) -> bool:
    return _only(heading, _GENERIC)


def is_idle(text: str) -> bool:
    """Whether the text is a platitude, a pointer, or about the agent and not the code."""
    words = prose(text)
    is_pointer = _POINTS_ELSEWHERE.match(text) and len(sentences(text)) == 1
    is_aside = is_pointer or _ABOUT_ITSELF.match(words)
    return bool(is_aside or _ABOUT_AGENTS.search(words)) or _only(text, _EMPTY)


def is_about_code(text: str, headings: list[str]) -> bool:
    """A guide also tells people how to report, submit and behave."""
    nearest = next((h for h in reversed(headings) if _CODE.search(h) or _PROCESS.search(h)), "")
    if _CODE.search(nearest) and not _PROCESS.search(nearest):
        return not _PROCESS.search(prose(sentences(text)[0]))
    words = prose(text)
    is_firm = force(text) == FIRM
    if nearest and "contribut" not in nearest.lower():
        is_code = bool(_CODE.search(words)) and (is_firm or "test" in words)
    else:
        is_code = bool(_CODE.search(words)) or ("`" in text and is_firm)
    return is_code and not _PROCESS.search(words)


def is_english(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", without_code(text, " ").lower())
    if sum(not word.isascii() for word in words) * 8 > len(words):
        return False
    common = sum(word in _ENGLISH or word in _VERBS for word in words)
    return len(words) < 12 or common * 25 > len(words)
