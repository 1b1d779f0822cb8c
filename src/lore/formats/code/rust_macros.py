"""Parse the arguments of Rust macros as code, since the grammar leaves them as bare tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

# These macros quote their arguments and do not run them.
_QUOTING = ("stringify", "quote", "quote_spanned", "parse_quote", "cfg")
_AS_A_LIST = {":": ",", ";": ",", "=>": ", ", "{": "(", "}": ")"}


class MacroBody(NamedTuple):
    root: SgNode
    # These offsets turn a line of the body, and a column on its first line, into the file's.
    lines: int
    columns: int


def macro_bodies(root: SgNode, word: str) -> Iterator[MacroBody]:
    """Yield the macro bodies that contain the word, however deeply they are nested."""
    waiting = [MacroBody(root, 0, 0)]
    while waiting:
        outer = waiting.pop()
        for macro in outer.root.find_all(kind="macro_invocation", regex=re.escape(word) or "."):
            name, tokens = macro.children()[0].text().rpartition("::")[2], macro.children()[-1]
            if name in _QUOTING or tokens.kind() != "token_tree" or word not in tokens.text():
                continue
            start = tokens.range().start
            columns = start.column + 1 + (outer.columns if start.line == 1 else 0)
            body = MacroBody(_parse(name, tokens), outer.lines + start.line - 1, columns)
            waiting.append(body)
            yield body


def _parse(name: str, tokens: SgNode) -> SgNode:
    """Parse the arguments, which then start on the second line and keep their columns."""
    code = tokens.text()[1:-1]
    pieces = tokens.children()
    comma = next((piece for piece in pieces if piece.kind() == ","), None)
    if name.endswith("matches") and comma:
        # `Some(x)` after the comma is a pattern, not a call.
        at = comma.range().start.index - pieces[0].range().end.index
        arm = code[at + 1 :].rstrip().rstrip(",")
        return _in_function("match", f"{code[:at]}{{{arm}", "=> ()}")
    as_list, as_block = ("[", code, "]"), ("", code, "")
    for attempt in (as_list, as_block):
        if not (root := _in_function(*attempt)).find(kind="ERROR"):
            return root
    if re.search(r"\b(?:fn|struct|enum)\b", code):
        return root
    return _in_function("[", _as_list(tokens)[1:-1], "]")


def _as_list(tokens: SgNode) -> str:
    """Turn the separators of a macro's own syntax, as in `json!({"a": f(x)})`, into commas."""
    text, offset = list(tokens.text()), tokens.range().start.index
    for token in tokens.find_all(regex=r"^(?:[:;{}]|=>)$"):
        if not token.is_named():
            span = token.range()
            text[span.start.index - offset : span.end.index - offset] = _AS_A_LIST[token.text()]
    return "".join(text)


def _in_function(before: str, code: str, after: str) -> SgNode:
    return SgRoot(f"fn _f() {{ {before}\n{code}\n{after} }}", "rust").root()
