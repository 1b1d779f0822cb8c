"""Read the comments on pull requests, and remember those that were offered as leads."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from lore.cache import cached
from lore.errors import LoreError
from lore.git.repo import Repo
from lore.learn.lead import Lead, lead_id

_MEMBERS = ("OWNER", "MEMBER", "COLLABORATOR")
_HUNK_LINES = 6
_MOST_REMEMBERED = 1000
_SHAPES = (
    "give the output of `gh api --paginate repos/OWNER/REPO/pulls/comments`, "
    "or JSON lines with url, path and text"
)


def read_reviews(file: str) -> Iterator[tuple[Lead, str]]:
    """Yield a lead for each comment of a member, with the comment's own words."""
    for number, comment in enumerate(_values(file), start=1):
        given = comment if isinstance(comment, dict) else {}
        is_github = "author_association" in given
        url, body = map(given.get, ("html_url", "body") if is_github else ("url", "text"))
        path, hunk = given.get("path") or "", given.get("diff_hunk") or ""
        user = given.get("user") or {}
        is_sound = isinstance(user, dict) and isinstance(path, str) and isinstance(hunk, str)
        if not (is_sound and url and isinstance(url, str) and isinstance(body, str)):
            cause = f"{file}: item {number:,} is no review comment"
            raise LoreError(cause, hint=_SHAPES, field="reviews")
        is_stranger = is_github and given["author_association"] not in _MEMBERS
        if body.strip() and not is_stranger and user.get("type") != "Bot":
            code = "\n".join(hunk.rsplit("\n", _HUNK_LINES)[-_HUNK_LINES:])
            text = f"{body.strip()}\n\nOn this code:\n{code}" if code else body.strip()
            yield Lead(lead_id(body), "review", url, text, path or None), body


def offered_reviews(repo: Repo, more: Sequence[Lead] = ()) -> list[Lead]:
    """Return the comments that were offered lately, and add `more` to them.

    `sync` is not given the file of comments, and needs them in order to verify a quote.
    """

    def with_more(kept: list[Any]) -> list[Any]:
        rows = {row[0]: row for row in [*kept, *more]}
        return list(rows.values())[-max(_MOST_REMEMBERED, len(more)) :] if more else kept

    rows = cached(repo, "leads", "reviews", lambda: with_more([]) or None, update=with_more)
    return list(map(Lead._make, rows or ()))


def _values(file: str) -> Iterator[Any]:
    """Yield each JSON value of a file. An array is a page, and stands for its items."""
    decoder, start = json.JSONDecoder(), re.compile(r"\S")
    try:
        with open(file, "rb") as stream:
            raw = stream.read()
        text, at = raw.decode(json.detect_encoding(raw)), 0
        while found := start.search(text, at):
            value, at = decoder.raw_decode(text, found.start())
            yield from value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{file} is not JSON: {error}", hint=_SHAPES, field="reviews") from None
