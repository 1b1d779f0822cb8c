"""Find tool settings that differ from what entries say about them."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache

from lore.features.audit.finding import CONFLICT, Finding, place_of
from lore.features.audit.setting_claims import (
    SettingClaim,
    holds,
    keyed_claims,
    phrased_claims,
    plain,
    stated_values,
)
from lore.features.audit.subject import Subject
from lore.scan.facts import Setting, Spot
from lore.scan.past import Past
from lore.scan.survey import Survey
from lore.scan.tree import Tree

_SETTINGS_FILE = re.compile(
    r"(?<![.-]lock)\.(?:jsonc?|ya?ml|toml|xml|ini|cfg|conf|properties|gradle|kts)$|rc$|[./]config\.\w+$"
)
_ALIASES = {"typescript": "typescript|tsconfig|tsc|ts", "cargo": "cargo|rust|crate"}


def differing_settings(
    subjects: Sequence[Subject], survey: Survey, past: Past
) -> Iterator[Finding]:
    by_key: dict[str, list[Setting]] = {}
    for setting in survey.settings:
        if not setting.key.startswith("overrides."):
            by_key.setdefault(plain(_leaf(setting)), []).append(setting)
    earlier = cache(lambda file: past.surveys(lambda path: path == file))

    def agreed_before(subject: Subject, setting: Setting, claims: list[SettingClaim]) -> bool:
        return any(
            old[:2] == setting[:2] and _agrees(claims, old) and past.follows(change, subject.entry)
            for change, before in earlier(setting.spot.file)
            for old in before.settings
        )

    for subject in subjects if by_key else ():
        judged = list(_judged(subject, by_key))
        for setting, claims in judged:
            if _agrees(claims, setting):
                continue
            # "Single quotes" is true of a project if one of its formatters says so.
            rivals = [other for other, theirs in judged if theirs[0].words == claims[0].words]
            is_lone = not any(_agrees(theirs, o) for o, theirs in judged if o in rivals)
            is_sure = is_lone and any(claim.is_sure for claim in claims)
            if is_sure or agreed_before(subject, setting, claims):
                actual = f"{setting.spot} has {setting.key} = {json.dumps(setting.value)}"
                said = f'{place_of(subject.entry)} says "{claims[0].words}"'
                yield Finding(CONFLICT, subject.entry, f"{actual}, and {said}", setting.spot[:1])
                break


def changed_values(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    """Yield conflicts for tools that the scanner does not know, if history shows a change."""
    stated = cache(lambda: [(s, *pair) for s in subjects for pair in stated_values(s.reading)])
    for change, content in past.contents(lambda path: bool(_SETTINGS_FILE.search(path))):
        if change.path not in tree:
            continue
        old = content.decode(errors="replace")
        for subject, key, value in stated():
            if key not in old or value not in old:
                continue
            assigned = rf"(?<![\w-]){re.escape(key)}['\"]?\s*[=:>]\s*['\"]?([\w.-]*\w)"
            if value not in re.findall(assigned, old) or not subject.sees(change.path):
                continue
            ((_, now),) = tree.contents([change.path])
            text = now.decode(errors="replace") if isinstance(now, bytes) else ""
            found = list(re.finditer(assigned, text))
            is_changed = found and value not in (each[1] for each in found)
            if is_changed and past.follows(change, subject.entry):
                spot = Spot(change.path, text.count("\n", 0, found[0].start()) + 1)
                said = f"{place_of(subject.entry)} says {value}"
                evidence = f"{spot} has {key} = {found[0][1]}, and {said}"
                yield Finding(CONFLICT, subject.entry, evidence, (change.path,))


def _judged(
    subject: Subject, by_key: dict[str, list[Setting]]
) -> Iterator[tuple[Setting, list[SettingClaim]]]:
    """Yield each setting that the entry mentions, with the entry's claims about it."""
    phrased, squeezed = phrased_claims(subject.reading), plain(subject.lowered)
    keys = [key for key in by_key if key in phrased or (len(key) > 2 and key in squeezed)]
    tools = {setting.tool for settings in by_key.values() for setting in settings} if keys else ()
    named = {
        tool
        for tool in tools
        if re.search(rf"\b(?:{_ALIASES.get(tool, re.escape(tool))})\b", subject.lowered)
    }
    for key in keys:
        settings = [setting for setting in by_key[key] if setting.tool in named] or by_key[key]
        for setting in subject.closest(settings):
            is_named = setting.tool in named or subject.names_file(setting.spot.file)
            keyed = keyed_claims(subject.reading, _leaf(setting), setting.value, is_named)
            claims = [*phrased.get(key, ()), *keyed]
            if named - {"typescript", "cargo"} and not is_named:
                claims = [claim._replace(is_sure=False) for claim in claims]
            if claims:
                yield setting, claims


def _leaf(setting: Setting) -> str:
    return setting.key.rpartition(".")[2]


def _agrees(claims: list[SettingClaim], setting: Setting) -> bool:
    return any(holds(claim.value, setting.value) for claim in claims)
