"""`history` as text and JSON."""

from typing import Any

from lore.features.read.history import Commit, History
from lore.text.plain import counted, one_line
from lore.text.style import Style, heading, paragraphs, quoted

_LONGEST_BODY = 12


def history_document(history: History) -> dict[str, Any]:
    return history._asdict() | {
        "commits": [commit._asdict() for commit in history.commits],
        "earlier": [commit._asdict() for commit in history.earlier],
        "chain": history.chain and [link._asdict() for link in history.chain],
        "added_in": history.added_in and history.added_in._asdict(),
        "source": history.source and history.source._asdict(),
    }


def history_text(history: History, style: Style) -> str:
    links = history.chain or (history,)
    names = dict.fromkeys(link.code_file for link in links if link.code_file)
    code = ", ".join("the repository" if name == "." else name for name in names) or "its code"
    since = f" since {history.since}" if history.since else ""
    blocks = [_entry(history, style)] if history.entry_id else []
    title = f"{counted(len(history.commits), 'commit')} to {code}{since}"
    blocks.append([style.strong(one_line(title))])
    blocks += [_commit(commit, style) for commit in history.commits]
    if history.earlier:
        blocks.append([style.strong("Just before")])
        blocks += [_commit(commit, style) for commit in history.earlier]
    return paragraphs(blocks)


def _entry(history: History, style: Style) -> list[str]:
    facts = {}
    if added := history.added_in:
        facts["Added in"] = f"{added.short} {added.subject} ({added.date[:10]}, {added.author})"
    if source := history.source:
        state = "" if source.status == "active" else f", {source.status}"
        facts["Source"] = f"{source.ref} {source.intent} (commit {source.commit[:7]}{state})"
    if history.chain:
        facts["Chain"] = " -> ".join(link.entry_id or "" for link in history.chain)
    title = heading(style, history.entry_id or "", history.text or "", history.lore_file or "")
    return title + [f"  {style.key(key + ':')} {one_line(text)}" for key, text in facts.items()]


def _commit(commit: Commit, style: Style) -> list[str]:
    title = heading(style, commit.short, commit.subject, commit.date[:10], commit.author)
    return title + quoted(commit.body, _LONGEST_BODY, f"… `git show {commit.short}` has the rest")
