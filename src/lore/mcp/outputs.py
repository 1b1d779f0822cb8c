"""The tools' typed output: the keys of the commands' JSON."""

from typing import NotRequired

# Before Python 3.12, pydantic cannot read the standard library's.
from typing_extensions import TypedDict


class Output(TypedDict):
    lore_version: str
    warnings: list[str]


class Statement(TypedDict):
    ref: str
    source: str
    kind: str
    text: str


class BriefItem(Statement):
    note: NotRequired[str]


class Brief(Output):
    targets: list[str]
    budget: int
    items: list[BriefItem]
    omitted: int


class Hit(Statement):
    citation: str
    date: str | None
    status: str
    layer: str
    scope: str | None
    superseded_by: str | None
    replaces: str | None
    commit: str | None
    intent: str | None
    notes: list[str]


class Answer(Output):
    question: str
    scope: str | None
    results: list[Hit]
    more: bool
    unmatched: list[str]


class Blamed(TypedDict):
    commit: str
    date: str
    author: str
    body: str
    lines: list[list[int]]


class PlainCommit(Blamed):
    subject: str


class Atom(Blamed):
    lore_id: str
    intent: str
    trailers: dict[str, str | list[str]]
    refs: dict[str, list[str]]
    withdrawn: list[int]
    expired: dict[str, str]
    files_changed: list[str]
    superseded: bool
    superseded_by: str | None
    status: str
    id_source: str
    flags: list[str]


class Meta(TypedDict):
    total_atoms: int
    filtered_atoms: int
    oldest: str | None
    newest: str | None


class Why(Output):
    command: str
    target: str
    target_type: str
    meta: Meta
    results: list[Atom]
    plain_commits: list[PlainCommit]
    uncommitted_lines: list[list[int]]


class Violation(TypedDict):
    id: str
    file: str
    line: int
    text: str
    column: int
    end_line: int
    end_column: int
    citation: str
    rule: str
    allowed: NotRequired[str]


class Check(Output):
    violations: list[Violation]
    allowed: list[Violation]
    broken: list[str]
    checks: int
    idle: int
    files: int


class Commit(TypedDict):
    hash: str
    short: str
    author: str
    date: str
    subject: str
    body: str
    refs: list[str]


class Link(TypedDict):
    entry_id: str | None
    lore_file: str | None
    code_file: str | None
    since: str | None


class Source(TypedDict):
    ref: str
    lore_id: str
    commit: str
    intent: str
    status: str


class History(Output, Link):
    since_source: str
    commits: list[Commit]
    earlier: list[Commit]
    text: str | None
    chain: list[Link] | None
    added_in: Commit | None
    source: Source | None


class Finding(TypedDict):
    severity: str
    id: str
    file: str
    evidence: str
    line: int
    text: str


class Audit(Output):
    report: str | None
    findings: list[Finding]
    checked: int


class Item(TypedDict):
    marker: str
    id: str | None
    file: str | None
    text: str
    applied: bool
    evidence: NotRequired[str]
    old_text: NotRequired[str]
    superseded_by: NotRequired[str]
    paths: NotRequired[list[str]]
    guidance: NotRequired[list[str]]


class Proposal(Output):
    proposal: str | None
    next_step: NotRequired[str]
    items: list[Item]
    pending: bool
    omitted: int


class Applied(Proposal):
    hash: NotRequired[str]
    lore_id: NotRequired[str]
    hook_output: NotRequired[str]


class Committed(Output):
    hash: str
    lore_id: str
    hook_output: NotRequired[str]
