"""Write a decision into a commit message, so that it reads back exactly as it was given."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.sources.records.message import Revert, read_as_record, read_message
from lore.sources.records.record import Record
from lore.sources.records.vocabulary import KEY_BY_LOWER, KEYS, SCALES, SINGLE, is_lore_id
from lore.text.json_input import expect_keys, expect_text, expect_texts
from lore.text.plain import require_printable

# The limit of commitlint's usual preset. Bytes are counted, which satisfies any way of counting.
LONGEST_LINE = 100
# Narrower than the limit, so that the lines still fit when `git merge --squash` indents them.
_WIDTH = 88
Trailers = tuple[tuple[str, str], ...]
# Git stops looking for trailers at these lines.
_ENDS_MESSAGE = re.compile(r"^(?:---(?:\s|$)|\S -{24} >8 -{24}$)", re.MULTILINE)
# One commit as `git log` prints it: a header, a blank line and the indented message.
_QUOTE = re.compile(
    r"^commit [0-9a-f]{7,64}\b.*\n(?:Author|Merge):.*\n(?:.+\n)*\n(?:(?: {4}.*)?\n)*", re.MULTILINE
)
_QUOTED_TRAILER = re.compile(rf"^((?: {{4}})+)({'|'.join(KEYS)}): (.+)$", re.MULTILINE)
_NO_COMMIT = "0000000 (a message that git had prepared)"


class Draft(NamedTuple):
    """A record that is being written. A part that is None was not given."""

    intent: str | None = None
    body: str | None = None
    trailers: Trailers = ()
    # Keys that were given with an empty list: an amendment removes their lines.
    cleared: tuple[str, ...] = ()

    def values(self, wanted: str) -> list[str]:
        return [value for key, value in self.trailers if key == wanted]

    @property
    def text(self) -> str:
        block = "\n".join(folded(key, value) for key, value in self.trailers)
        return "\n\n".join(filter(None, (self.intent, self.body, block))) + "\n"


class Carried(NamedTuple):
    """What a new message must keep. `quotes` are commits as `git log` prints them, newest first."""

    quotes: str = ""
    reverts: tuple[Revert, ...] = ()


def folded(key: str, value: str, margin: str = "") -> str:
    """Wrap `Key: value` only at spaces, since each line break is read back as a space."""
    whole = f"{margin}{key}: {value}"
    # Forges read a signature such as Co-authored-by from a single line.
    if _size(whole) <= LONGEST_LINE or key.lower().endswith("-by"):
        return whole
    first, *rest = _unbreakable_runs(value)
    lines = [f"{margin}{key}: {first}"]
    for run in rest:
        if _size(f"{lines[-1]} {run}") <= _WIDTH:
            lines[-1] += f" {run}"
        else:
            lines.append(f"{margin}  {run}")
    return "\n".join(lines)


def new_id() -> str:
    return os.urandom(4).hex()


def draft_of(intent: str | None, body: str | None, trailers: Mapping[str, Any]) -> Draft:
    lists = {key: expect_texts(values, f"trailers.{key}") for key, values in trailers.items()}
    pairs = tuple((key, value) for key, values in lists.items() for value in values)
    cleared = (key.lower().replace("_", "-") for key, values in lists.items() if not values)
    return Draft(intent, body, pairs, tuple(key for key in cleared if key != "lore-id"))


def draft_from_json(document: Any) -> Draft:
    given = expect_keys(document, "the input", ("intent", "body", "trailers"))
    intent, body = (expect_text(given.get(name), name) for name in ("intent", "body"))
    return draft_of(intent, body, expect_keys(given.get("trailers", {}), "trailers"))


def draft_from_record(record: Record) -> Draft:
    """Make a record editable. A level keeps the remark that its author put after it."""
    trailers = [
        (key, written if key in SCALES and " " in written else value)
        for key, value, written in record.trailers
        if value and key != "Lore-id"
    ]
    return Draft(record.intent, record.body, (("Lore-id", record.lore_id), *trailers))


def tidied(draft: Draft) -> Draft:
    """Normalise the draft's spelling, or raise an error that names the part at fault."""
    trailers = dict.fromkeys(tidy_trailer(key, value) for key, value in draft.trailers)
    order = {key: position for position, key in enumerate(KEYS)}
    tidy = Draft(
        None if draft.intent is None else tidy_line(draft.intent, "intent"),
        None if draft.body is None else _tidy_body(draft.body),
        tuple(sorted(trailers, key=lambda pair: order.get(pair[0], len(KEYS)))),
        draft.cleared,
    )
    for key in SINGLE:
        if len(tidy.values(key)) > 1:
            raise LoreError(f"{key} takes one value, not {len(tidy.values(key))}", field=key)
    return tidy


def tidy_line(text: str, field: str) -> str:
    if len(text.strip().splitlines()) > 1:
        hint = "keep it on one line, or give each line as a value of its own"
        raise LoreError(f"{field} holds a line break", hint=hint, field=field)
    require_printable(text.strip(), field)
    if not text.split():
        raise LoreError(f"{field} is empty", hint="give it some text", field=field)
    return " ".join(text.split())


def tidy_trailer(key: str, value: str) -> tuple[str, str]:
    key = KEY_BY_LOWER.get(key.strip().lower().replace("_", "-"), key.strip())
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", key):
        hint = "use letters, digits and hyphens, as in Reviewed-by"
        raise LoreError(f"{key!r} cannot be a trailer key", hint=hint, field="trailers")
    value = tidy_line(value, key)
    if key in SCALES and (value := value.lower()) not in SCALES[key]:
        raise LoreError(f"{key} takes {', '.join(SCALES[key])}, not {value!r}", field=key)
    if key == "Lore-id" and not is_lore_id(value):
        hint = "leave it out, and lore chooses one"
        raise LoreError("a Lore-id is 8 lower-case hex digits", hint=hint, field=key)
    return key, value


def amended(old: Draft, new: Draft) -> Draft:
    """Replace each given key where it stood, so that other lines keep their numbers."""
    given: dict[str, list[tuple[str, str]]] = {}
    for key, value in new.trailers:
        given.setdefault(key.lower(), []).append((key, value))
    replaced = {*given, *new.cleared}
    trailers: list[tuple[str, str]] = []
    for key, value in old.trailers:
        trailers += given.pop(key.lower(), []) if key.lower() in replaced else [(key, value)]
    trailers += [pair for pairs in given.values() for pair in pairs]
    body = old.body if new.body is None else new.body
    return Draft(new.intent or old.intent, body, tuple(trailers))


def require_faithful(draft: Draft) -> None:
    """Refuse a draft whose message would read as anything but the draft."""
    if ending := _ENDS_MESSAGE.search(f"{draft.intent}\n{draft.body or ''}"):
        raise LoreError(
            f"git would not see the trailers below the line {ending[0].strip()!r}",
            hint="remove that line or indent it",
            field="body",
        )
    if reads_back(draft):
        return
    field = next(name for name, part in _parts(draft) if not reads_back(part))
    if field == "body":
        hint = "give a line such as `Key: value` as a trailer, or put it in a code fence"
        raise LoreError("part of the body would not be read as prose", hint=hint, field=field)
    hint = "reword it so that no `Key:` follows a full stop or a literal \\n"
    raise LoreError(f"{field} would not read back as it was given", hint=hint, field=field)


def reads_back(draft: Draft) -> bool:
    records = read_message(draft.text).records
    if len(records) != 1:
        return False
    (record,) = records
    return (
        record.intent == draft.intent
        and record.body.split() == (draft.body or "").split()
        and tuple((key, written) for key, _, written in record.trailers) == draft.trailers
    )


def gathered(text: str) -> str | None:
    """Rewrite a loosely typed record as one closing block of trailers with its id.

    Return None for a squash of several records or another tool's dialect, which stay as they are.
    """
    records = read_message(text).records
    if len(records) != 1 or records[0].is_foreign or records[0] != read_as_record(text):
        return None
    draft = draft_from_record(records[0])
    return draft.text if reads_back(draft) else None


def quoted(message: str, commit: str | None, author: str) -> str:
    lines = (f"    {line}".rstrip() for line in message.strip("\n").split("\n"))
    return "\n".join([f"commit {commit or _NO_COMMIT}", f"Author: {author}", "", *lines, "", ""])


def split_quotes(message: str) -> tuple[str, str]:
    """Return a message's own text, and the commits that it quotes."""
    text = message.rstrip("\n") + "\n"
    return _QUOTE.sub("", text), "".join(_QUOTE.findall(text))


def message_carrying(draft: Draft, carried: Carried, author: str) -> str:
    """Write the draft's message, with the carried commits between its body and its trailers.

    They are quoted as `git merge --squash` quotes commits. So each record keeps its intent, its id
    and its line numbers, and stays one decision with its original if the two ever meet.
    """
    for quotes in (_with_folded_trailers(carried.quotes), carried.quotes):
        text = _with_paragraphs(draft, quotes)
        lost = [each for each in carried.reverts if each not in read_message(text).reverts]
        lines = "\n".join(_revert_line(each) for each in lost if each.commit)
        # Once a rebase has changed the reverted commit's hash, only its subject can find it.
        titled = [quoted(_revert_message(each), None, author) for each in lost]
        for text in (
            _with_paragraphs(draft, lines, quotes),
            _with_paragraphs(draft, quotes, *titled),
        ):
            if _keeps_all(text, draft, carried):
                return text
    raise LoreError(
        "this message cannot also keep the records or reverts of the one that it would replace",
        hint="commit with git itself, and then add yours with `lore commit --allow-empty`",
    )


def _unbreakable_runs(value: str) -> list[str]:
    """Split at the spaces before words that neither open a code fence nor pass for a key."""
    runs: list[str] = []
    for word in value.split(" "):
        if runs and (not word or word.startswith(("```", "~~~", ":")) or word.endswith(":")):
            runs[-1] += f" {word}"
        else:
            runs.append(word)
    return runs


def _size(line: str) -> int:
    return len(line.encode(errors="replace"))


def _tidy_body(body: str) -> str:
    body = re.sub(r"\r\n?", "\n", body)
    require_printable(body, "body")
    return "\n".join(line.rstrip() for line in body.split("\n")).strip("\n")


def _parts(draft: Draft) -> Iterable[tuple[str, Draft]]:
    """Yield each part alone in a valid draft, to find the faulty one, and then the whole."""
    sound = Draft("Intent", None, (("Lore-id", "0" * 8),))
    yield "intent", sound._replace(intent=draft.intent)
    for key, value in draft.trailers:
        yield key, sound._replace(trailers=(*sound.trailers, (key, value)))
    yield "body", draft


def _with_paragraphs(draft: Draft, *paragraphs: str) -> str:
    parts = (part.strip("\n") for part in (draft.body or "", *paragraphs))
    return draft._replace(body="\n\n".join(filter(None, parts))).text


def _with_folded_trailers(quotes: str) -> str:
    return _QUOTED_TRAILER.sub(lambda found: folded(found[2], found[3], found[1]), quotes)


def _revert_line(revert: Revert) -> str:
    mainline = f", reversing\nchanges made to {revert.mainline}" if revert.mainline else ""
    return f"This reverts commit {revert.commit}{mainline}."


def _revert_message(revert: Revert) -> str:
    title = f'Revert "{revert.subject}"' if revert.subject else "Undo a commit"
    return f"{title}\n\n{_revert_line(revert)}" if revert.commit else title


def _keeps_all(text: str, draft: Draft, carried: Carried) -> bool:
    found, old = read_message(text), read_message(f"Subject\n\n{carried.quotes}")
    wanted = [*read_message(draft.text).records, *old.records]
    said, meant = (
        [(record.intent, record.trailers, record.undone) for record in records]
        for records in (found.records, wanted)
    )
    return said == meant and {*carried.reverts, *old.reverts} <= set(found.reverts)
