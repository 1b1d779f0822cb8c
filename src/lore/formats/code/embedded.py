"""Cut the code out of a page or a component, so that lines and columns stay the same."""

import re

from lore.text.patterns import compile_pattern

_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^>"'])*"""
_COMMENT = r"<!--.*?-->"
_BODY = r">(.*?)(?:</script|\z)"
_DATA_SCRIPT = r"""<script\b[^>]*\stype=["']?[^"'\s>]*(?:json|templ|html|importmap).*?</script"""
_PAGE_SCRIPT = rf"{_DATA_SCRIPT}|<script\b{_ATTRIBUTES}{_BODY}"
_COMPONENT_SCRIPT = rf"(?:^|>)[ \t]*<script\b{_ATTRIBUTES}{_BODY}"
_FRONT_MATTER = r"\A\s*---\n(.*?)^---"
_NOT_MARKUP = rf"{_COMMENT}|<script\b.*?</script|<style\b.*?</style"
_VALUE = r"""\s*=\s*(?:"([^"]*)"|'([^']*)')"""
_SCRIPT_LINK = r"""=\s*(?:"\s*javascript:([^"]*)"|'\s*javascript:([^']*)')"""
_HANDLER = rf"\son[a-z]+{_VALUE}|{_SCRIPT_LINK}"
_NESTED = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
# Svelte opens a block with a keyword, as in `{#if ready}`.
_BRACES = rf"\{{(?:[#:@/]\w+(?: if)?|\.\.\.)?({_NESTED})\}}"
_PAGE = f"{_COMMENT}|{_PAGE_SCRIPT}|{_HANDLER}"

# In each of these expressions, the group that takes part in a match is code.
_SCRIPTS = {
    "vue": _COMPONENT_SCRIPT,
    "svelte": _COMPONENT_SCRIPT,
    "astro": f"{_FRONT_MATTER}|{_COMPONENT_SCRIPT}",
}
_MARKUP_CODE = {
    "html": _PAGE,
    "htm": _PAGE,
    "php": rf"<\?(?:php|=).*?(?:\?>|\z)|{_PAGE}",
    "vue": rf"{_NOT_MARKUP}|{_HANDLER}|\s(?:[@:#]|v-)[^\s=>]*{_VALUE}|\{{\{{(.*?)\}}\}}",
    "svelte": f"{_NOT_MARKUP}|{_BRACES}",
    "astro": rf"\A\s*---\n.*?^---|{_NOT_MARKUP}|{_HANDLER}|{_BRACES}",
}
# ast-grep's grammar knows PHP without the page around it.
_PHP = r"""<\?(?:php|=)((?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|.)*?)(?:\?>|\z)"""


def main_code(path: str, text: str, language: str) -> str:
    """Return the part of a file that is written in its own language."""
    blocks = _PHP if language == "php" else _SCRIPTS.get(_ending(path))
    return _code_only(text, blocks) if blocks else text


def has_markup(path: str) -> bool:
    return _ending(path) in _MARKUP_CODE


def markup_code(path: str, text: str) -> str:
    """Return a page's scripts and event handlers, or the expressions in a component's markup."""
    return _code_only(text, _MARKUP_CODE[_ending(path)])


def _ending(path: str) -> str:
    return path.rpartition(".")[2].lower()


def _code_only(text: str, blocks: str) -> str:
    kept, at = [], 0
    for block in compile_pattern(f"(?ims){blocks}", "a block of code").finditer(text):
        if not block.lastindex:
            continue
        start, end = block.span(block.lastindex)
        # The end of a block also ends its last statement.
        gap = re.sub(r".", " ", text[at:start])
        kept += [gap.replace(" ", ";", 1) if at else gap, text[start:end]]
        at = end
    return "".join(kept) + "\n;" * (at < len(text))
