"""Measure how much planted drift `lore audit` finds, and how many of its findings are real.

Each file in drift/ holds model-labelled entries about one project of projects.py. `lasting` entries
stay true. A `drift` has an `entry` that is true until its edits are made: `move = [FROM, TO]`,
`delete = [PATH, ...]` and `replace = [[PATHSPECS, REGEX, TEXT], ...]`. What an entry says of the
code is checked against it; the reasons that it gives are only plausible.

Tune audit on the tuning half alone. Exits 1 below 90% recall or 95% precision.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from datetime import date
from pathlib import Path
from typing import NamedTuple

from projects import fetch, git

MIN_RECALL, MIN_PRECISION = 0.90, 0.95
_KINDS = ("moved", "deleted", "symbol", "script", "dependency", "version", "setting")
_LAYERS = {"ARCH": "ARCHITECTURE", "DEC": "DECISIONS", "CONV": "CONVENTIONS"}
_UNCOMMITTED_ONE_IN = 5


class Entry(NamedTuple):
    project: str
    layer: str
    text: str
    drift: dict | None = None

    @property
    def id(self):
        return f"{self.layer}-{date.today()}-{hashlib.sha256(self.text.encode()).hexdigest()[:4]}"


class Finding(NamedTuple):
    entry: Entry
    severity: str
    evidence: str
    after_drift: bool

    @property
    def is_real(self):
        return self.after_drift and self.entry.drift is not None


def read_entries(project, data):
    lasting = data["lasting"].items()
    entries = [Entry(project, layer, text) for layer, texts in lasting for text in texts]
    for drift in data["drift"]:
        entry = Entry(project, drift.get("layer", "ARCH"), drift["entry"], drift)
        if drift["kind"] not in _KINDS:
            raise SystemExit(f"{project}: unknown kind {drift['kind']}")
        entries.append(entry)
    if len({entry.id for entry in entries}) < len(entries):
        raise SystemExit(f"{project}: two entries have one id; reword one")
    # In order of id, so that an entry's place says nothing about its label.
    return sorted(entries, key=lambda entry: entry.id)


def write_bank(folder, entries):
    bank = folder / ".lore" / "_global"
    bank.mkdir(parents=True)
    for layer, name in _LAYERS.items():
        lines = [
            f"- [{e.id}] {e.text} #added:{date.today()}\n" for e in entries if e.layer == layer
        ]
        (bank / f"{name}.md").write_text(f"# {name.title()}\n\n{''.join(lines)}", encoding="utf-8")


def commit(folder, subject):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", subject)


def replace(folder, pathspecs, pattern, replacement):
    listed = git(folder, "ls-files", "-z", "-co", "--exclude-standard", "--", *pathspecs.split())
    changed = False
    for file in filter(Path.is_file, (folder / path for path in listed.split("\0"))):
        before = file.read_bytes()
        after = re.sub(pattern.encode(), replacement.encode(), before, flags=re.MULTILINE)
        if after != before:
            file.write_bytes(after)
            changed = True
    if not changed:
        raise SystemExit(f"{folder.name}: {pattern} changes nothing in {pathspecs}")


def plant(folder, drift):
    if "move" in drift:
        source, target = (folder / path for path in drift["move"])
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    for path in drift.get("delete", ()):
        (shutil.rmtree if (folder / path).is_dir() else Path.unlink)(folder / path)
    for edit in drift.get("replace", ()):
        replace(folder, *edit)


def plant_all(folder, entries):
    drifts = [entry.drift for entry in entries if entry.drift]
    for number, drift in enumerate(drifts):
        plant(folder, drift)
        if number < len(drifts) - len(drifts) // _UNCOMMITTED_ONE_IN:
            commit(folder, "Change the code")


def audit(lore, folder, entries, after_drift):
    """One finding for each entry that audit calls CONFLICT or STALE, however often it does."""
    done = subprocess.run([lore, "audit", "--json"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(
            f"{folder.name}: audit exited {done.returncode}\n{done.stdout}{done.stderr}"
        )
    # The report quotes the entries, and must not be committed along with a drift.
    shutil.rmtree(folder / ".lore" / "audit")
    by_id = {entry.id: entry for entry in entries}
    return {
        found["id"]: Finding(by_id[found["id"]], found["severity"], found["evidence"], after_drift)
        for found in json.loads(done.stdout)["findings"]
        if found["severity"] in ("CONFLICT", "STALE")
    }


def try_project(lore, original, folder, entries):
    shutil.copytree(original, folder, symlinks=True)
    write_bank(folder, entries)
    commit(folder, "Add the bank")
    before = audit(lore, folder, entries, after_drift=False)
    plant_all(folder, entries)
    # An entry that was flagged while it was true counts once, as false, and earns no recall.
    return list((audit(lore, folder, entries, after_drift=True) | before).values())


def try_projects(originals, work, half=None):
    """Return the entries of every project in one half or both, and what audit found."""
    lore = Path(sys.executable).with_name("lore")
    entries, findings = [], []
    for file in sorted(Path(__file__).with_name("drift").glob("*.toml")):
        data = tomllib.loads(file.read_text(encoding="utf-8"))
        if half in (None, data["half"]):
            own = read_entries(file.stem, data)
            findings += try_project(lore, fetch(file.stem, originals), work / file.stem, own)
            entries += own
    return entries, findings


def _share(part, whole):
    return f"{part} of {whole} | {part / whole:.1%}" if whole else "0 of 0 | none"


def report(entries, findings, details):
    """Prints the results, and returns whether they meet both limits."""
    drifted = [entry for entry in entries if entry.drift]
    caught = [finding.entry for finding in findings if finding.is_real]
    projects = len({entry.project for entry in entries})
    print(f"{projects} projects, {len(entries) - len(drifted)} lasting entries\n")
    print("| Measure | Count | Share |\n|---|---|---|")
    for kind in _KINDS:
        counts = (sum(e.drift["kind"] == kind for e in group) for group in (caught, drifted))
        print(f"| Recall: {kind} | {_share(*counts)} |")
    print(f"| Recall | {_share(len(caught), len(drifted))} |")
    print(f"| Precision | {_share(len(caught), len(findings))} |\n")
    if details:
        for entry in drifted:
            if entry not in caught:
                print(f"missed ({entry.project}, {entry.drift['kind']}): {entry.text}")
        for finding in findings:
            if not finding.is_real:
                when = "after" if finding.after_drift else "before"
                print(f"false ({finding.entry.project}, {when} drift): {finding.entry.text}")
                print(f"    {finding.severity}: {finding.evidence}")
    return len(caught) >= max(MIN_RECALL * len(drifted), MIN_PRECISION * len(findings))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--projects", metavar="DIR", type=Path, help="keep fetched projects here")
    parser.add_argument("--half", choices=("tuning", "held-out"), help="default: both")
    parser.add_argument("--totals", action="store_true", help="quote no entry")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="leave the drifted copies here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        originals = args.projects or Path(work, "originals")
        entries, findings = try_projects(originals, Path(args.keep or work), args.half)
    return not report(entries, findings, details=not args.totals)


if __name__ == "__main__":
    sys.exit(main())
