"""Choose what is new to a conversation and fits one answer, and note it as told."""

from collections import Counter
from typing import TYPE_CHECKING

from lore.agents.conversation import Conversation, all_is_saved, count_failure, opened
from lore.agents.events import size_in_reply
from lore.agents.findings import MOST_BYTES, Findings
from lore.brief.render import BriefItem, Draft, render
from lore.brief.subject import DEFAULT_BUDGET
from lore.platforms import STOP
from lore.text.plain import one_line, shortened

if TYPE_CHECKING:
    from lore.check.result import Violation

_MOST_ALERT_BYTES = 4_000
_AT_STOP = (
    "Before you stop: lore found the following in files that changed during your work. "
    "Correct it, or tell the user why it stays. If the change is not yours, leave it alone.\n"
)
_HOW_TO_RECORD = (
    "This project keeps its memory with lore. When the user states a lasting rule, offer to keep "
    'it with `lore add "RULE"`. When a commit makes a real decision, make it with `lore commit`.\n'
)
_LONGEST_RULE, _LONGEST_WITHDRAWN, _LONGEST_REASON = 500, 100, 200


def tell(findings: Findings) -> str:
    """Return the text for the agent, which is empty if there is nothing new."""
    if findings.event.kind == STOP:
        return _last_warnings(findings)
    # Other hooks may have spoken since the findings were begun, so the state is read again.
    with opened(findings.repo.git_dir, findings.event.conversation) as conversation:
        for warning in findings.partial:
            # The details after the colon vary with the file in hand.
            if (cause := warning.partition(": ")[0]) not in conversation.warned:
                conversation.warned.append(cause)
                findings.problems.append(warning)
                conversation.owed_notice += f"Project memory: {one_line(warning)}.\n"
        text = _news(conversation, findings)
        if text and findings.event.discards_answer:
            conversation.held.append(text)
            gates = (not each.advisory for own in findings.violations.values() for each in own)
            conversation.holds_warning |= any([*gates, *_undone(findings)])
            return ""
    return text


def _last_warnings(findings: Findings) -> str:
    """Return the alerts and undone commits that are still owed. Nothing else holds up a stop."""
    with opened(findings.repo.git_dir, findings.event.conversation) as conversation:
        if conversation.was_kept or findings.event.discards_answer:
            return ""
        parts = [_AT_STOP, _alerts(conversation, findings.violations, at_stop=True)]
        if conversation.holds_warning:
            _release_held(conversation, parts)
        for draft in _undone(findings):
            _add_news(conversation, draft, parts)
        conversation.was_kept = any(parts[1:])
    # A warning that is not noted as given would come at every stop.
    return "\n".join(filter(None, parts)) if conversation.was_kept and all_is_saved() else ""


def _undone(findings: Findings) -> list[Draft]:
    """Return the briefs that warn of an undone commit, each cut down to its warnings."""
    return [
        Draft(draft.place, items, draft.command)
        for draft in findings.briefs.copy().values()
        if draft and (items := [item for item in draft.items if item.undone])
    ]


def _release_held(conversation: Conversation, parts: list[str]) -> None:
    held = conversation.held
    while held and (not any(parts) or size_in_reply(held[0]) <= _room(parts)):
        parts.append(held.pop(0))
    conversation.holds_warning &= bool(held)


def sync_notice(findings: Findings) -> str:
    """Suggest `lore sync` once in a conversation."""
    if not findings.why_sync_is_due:
        return ""
    event, reason = findings.event, one_line(findings.why_sync_is_due)[:_LONGEST_REASON]
    notice = f"Project memory may be out of date: {reason}. `lore sync` proposes updates.\n"
    with opened(findings.repo.git_dir, event.conversation) as conversation:
        if conversation.had_notice:
            return ""
        conversation.had_notice = True
        conversation.owed_notice = "" if event.shows_notices else notice
    # A notice that is not noted as given would come at every stop.
    return notice if event.shows_notices and all_is_saved() else ""


def _news(conversation: Conversation, findings: Findings) -> str:
    """Join as much of the news as fits one answer, the most urgent first."""
    # The copy stays as it is if the gathering still goes on.
    violations, briefs = findings.violations, findings.briefs.copy()
    for path in {*findings.tried_checks} - {*violations}:
        count_failure(conversation.owed_checks, path)
    for path in {*findings.tried_briefs} - {*briefs}:
        count_failure(conversation.owed_briefs, path)

    parts = [_alerts(conversation, violations), conversation.owed_notice]
    conversation.owed_notice = ""
    if not conversation.owed_checks:
        conversation.check_base = ""
    held, is_heard = conversation.held, not findings.event.discards_answer
    if is_heard:
        _release_held(conversation, parts)
    # A rule that is still held back must not come after the news of its withdrawal.
    if not (held and is_heard):
        parts.append(_withdrawals(conversation, findings, _room(parts)))
    if findings.invites_records and not conversation.had_note:
        conversation.had_note = True
        parts.append(_HOW_TO_RECORD)
    if findings.for_prompt:
        _add_news(conversation, findings.for_prompt, parts)
    for path, found in briefs.items():
        if found and not _add_news(conversation, found, parts):
            continue
        if path in findings.unfinished:
            # What its history adds comes with a later event.
            count_failure(conversation.owed_briefs, path)
        else:
            conversation.briefed[path] = findings.stamp
            conversation.owed_briefs.pop(path, None)
    return "\n".join(filter(None, parts))


def _room(parts: list[str]) -> int:
    return MOST_BYTES - sum(map(size_in_reply, parts))


def _withdrawals(conversation: Conversation, findings: Findings, room: int) -> str:
    if findings.withdrawn is None:
        return ""
    text = heading = "Project memory: these were told earlier and no longer hold.\n"
    for key in (key for key in findings.withdrawn if key in conversation.rules):
        ref, _, words = conversation.rules[key]
        start = shortened(words, _LONGEST_WITHDRAWN)
        line = one_line(f"- Withdrawn: {start} [{ref}]") + "\n"
        if size_in_reply(text + line) > room:
            break
        text += line
        del conversation.rules[key]
        conversation.told = [each for each in conversation.told if each != key]
        # If the rule is restored, the memory has again the stamp at which its files were briefed.
        conversation.briefed = {}
    else:
        conversation.stamp = findings.stamp
    return text if text != heading else ""


def _add_news(conversation: Conversation, draft: Draft, parts: list[str]) -> bool:
    """Add the lines that the agent has not been told, and say whether there was room for them."""
    told = set(conversation.told)
    # What overflows the whole brief stays out, or each later answer would bring the next of it.
    whole = render(draft, DEFAULT_BUDGET)
    unknown = [item for item in whole.uncut if _key(item) not in told]
    if not unknown:
        return True
    news = whole
    if len(unknown) < len(whole.uncut):
        # After an edit, the count of the file's other statements would be no news.
        left_out = 0 if unknown[-1].section == "lines" else whole.omitted
        news = render(Draft(draft.place, unknown, draft.command, left_out), DEFAULT_BUDGET)
    if size_in_reply(news.text) > _room(parts):
        return False
    parts.append(news.text)
    conversation.told += map(_key, news.uncut)
    for item in news.uncut:
        is_rule = item.kind not in ("change", "reverted", "not_tested")
        if is_rule and _key(item) == item.key:
            conversation.rules[item.key] = [item.ref, item.source, item.text]
    return True


def _key(item: BriefItem) -> str:
    """Return what marks a line as told. That an edit undoes a commit is news a second time."""
    return f"{item.key}!" if item.undone else item.key


def _alerts(
    conversation: Conversation, violations: "dict[str, list[Violation]]", *, at_stop: bool = False
) -> str:
    """Word the violations that the last check of their file did not have, on whatever line."""
    new = []
    for path, found in violations.items():
        conversation.owed_checks.pop(path, None)
        known = Counter(conversation.alerted.pop(path, ()))
        for each in found:
            key = f"{each.id} {each.text}"
            known[key] -= 1
            if known[key] < 0 and at_stop and each.advisory:
                continue
            conversation.alerted.setdefault(path, []).append(key)
            if known[key] < 0:
                new.append(each)
    if not new:
        return ""
    from lore.check.result import alerts_text

    shown: list[Violation] = []
    for each in sorted(new, key=lambda each: each.advisory):
        rule = shortened(each.rule, _LONGEST_RULE)
        longer = [*shown, each._replace(rule=rule)]
        if size_in_reply(alerts_text(longer)) > _MOST_ALERT_BYTES:
            break
        shown = longer
    left = len(new) - len(shown)
    return alerts_text(shown) + (f"{left} more: lore check\n" if left else "")
