"""Turn the marked-up text of an ADR into plain words, labels and sentences."""

import re

LINK = r"\[([^\[\]]*+)\]\(<?([^()\s<>]*+)[^()\[\]]*+\)"
_TAGS = (
    r"(?i)</?(?:a|b|i|p|br|em|strong|span|div|font|mark|sup|sub|ins|u|kbd|center|h\d|img|ul|li"
    r"|table|tbody|thead|tr|td|th|dl|dt|dd|aside|blockquote|details|summary|badge)\b[^<>]*+>"
)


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
    """One line of the same words, with links reduced to their text and code left as it is."""
    text = re.sub(r"\[([^\[\]]++)\]\[[^\[\]]*+\](?![^`]{0,80}`)", r"\1", text)
    pieces = re.split(r"(`[^`]*+`)", re.sub("!?" + LINK, lambda m: m[1].strip(), text))
    pieces[::2] = [
        re.sub(r"(?<![/*])\*\*(?![/*])", "", re.sub(_TAGS, " ", piece)) for piece in pieces[::2]
    ]
    return " ".join("".join(pieces).split())


def bare(text: str) -> str:
    """Lower-case words without emphasis or emoji codes, for comparing with known words."""
    text = re.sub(r"(?<!\w):[a-z_+-]++:|[*`]|\{[#:][^{}]*+\}", "", without_markup(text).lower())
    return " ".join(text.replace("_", " ").split())


def label_of(text: str) -> str:
    """A heading or a field's name, without its number, symbols or translation in brackets."""
    words = re.sub(r"^\W*+(?:[\d.]++|[ivx]++\.)", "", bare(text[:200])).replace("&", "and")
    return " ".join(re.findall(r"[^\W\d]+", re.split(r"(?<=[\w ])[(（/]", words)[0]))


def split_field(line: str) -> tuple[str, str]:
    """The label and the value of `Label: value` or `**Label** value`. The label may be empty."""
    line = re.sub(r"^\W{0,3}:[a-z_]++: ", "", line)
    found = re.match(r"([^:：]{1,60}+)[:：]++(?!//)(?:\*\*|__|[*_](?= ))?(.*)", line, re.S)
    bold = re.match(r"\W{0,4}?(?:\*\*|__)([^*_:]{1,40})(?:\*\*|__)(?!\s?:)(.*)", line, re.S)
    found = bold or found
    return (label_of(found[1]), found[2].strip()) if found else ("", line)


def sentences(text: str) -> list[str]:
    """Split at full stops, except in links, code, quotations and common abbreviations."""
    kept = r'\[[^\[\]]*+\]|`[^`]*+`|"[^"]*+"|\([^()]*+\)|\b(?:e\.g|i\.e|vs|etc|cf|incl|\w)\.'
    found, start = [], 0
    for mark in re.finditer(rf"{kept}|(?P<end>[.!?](?= [^a-z])|。)", text):
        if mark["end"]:
            found.append(text[start : mark.end()].strip())
            start = mark.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]
