"""Choose what is new to a conversation and fits one answer, and note it as told."""

from collections import Counter
from typing import TYPE_CHECKING

from lore.formats.platforms.hook_payload import size_in_reply
from lore.hooks.conversation import Conversation, count_failure
from lore.hooks.findings import MOST_BYTES, Findings

if TYPE_CHECKING:
    from lore.features.brief.brief import Brief
    from lore.features.brief.layout import BriefItem
    from lore.features.check.violation import Violation

_MOST_ALERT_BYTES = 4_000
_LONGEST_RULE = 500


def tell(conversation: Conversation, findings: Findings) -> str:
    """Other hooks may have spoken since the findings were begun, so all is sifted again."""
    violations, briefs = findings.violations, findings.briefs.copy()
    for path in {*findings.tried_checks} - {*violations}:
        count_failure(conversation.owed_checks, path)
    for path in {*findings.tried_briefs} - {*briefs}:
        count_failure(conversation.owed_briefs, path)

    parts = [_alerts(conversation, violations), conversation.owed_notice]
    conversation.owed_notice = ""
    for path, found in briefs.items():
        stamp, told_before = conversation.briefed.get(path, ("", len(conversation.told)))
        if found and stamp != findings.stamp:
            text, keys = _news(found, set(conversation.told))
            if sum(map(size_in_reply, [*parts, text])) > MOST_BYTES:
                continue
            parts.append(text)
            conversation.told += keys
            conversation.briefed[path] = findings.stamp, told_before
        conversation.owed_briefs.pop(path, None)
    return "\n".join(filter(None, parts))


def _news(found: "Brief", told: set[str]) -> tuple[str, list[str]]:
    new = [item for item in found.items if _key(item) not in told]
    if not new:
        return "", []
    if len(new) == len(found.items):
        return found.text, list(map(_key, new))
    from lore.features.brief.layout import Rest, lay_out

    place = found.targets[0] if found.targets else "this repository"
    layout = lay_out(place, new, (), Rest("lore brief"), found.budget)
    return layout.text, list(map(_key, layout.items))


def _key(item: "BriefItem") -> str:
    """Where a long statement is cut depends on the brief, so its wording cannot stand for it."""
    return item.ref if item.text.endswith("…[cut]") else item.key


def _alerts(conversation: Conversation, violations: "dict[str, list[Violation]]") -> str:
    """A violation is new unless the last check of its file had it, on whatever line."""
    new = []
    for path, found in violations.items():
        conversation.owed_checks.pop(path, None)
        known = Counter(conversation.alerted.pop(path, ()))
        for each in found:
            conversation.alerted.setdefault(path, []).append(key := f"{each.id} {each.text}")
            known[key] -= 1
            if known[key] < 0:
                new.append(each)
    if not new:
        return ""
    from lore.features.check.output import alerts_text

    shown: list[Violation] = []
    for each in new:
        rule = each.rule if len(each.rule) <= _LONGEST_RULE else each.rule[:_LONGEST_RULE] + "…"
        longer = [*shown, each._replace(rule=rule)]
        if size_in_reply(alerts_text(longer)) > _MOST_ALERT_BYTES:
            break
        shown = longer
    left = len(new) - len(shown)
    return alerts_text(shown) + (f"{left} more: lore check\n" if left else "")
