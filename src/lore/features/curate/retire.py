"""`retire`: withdraw an entry or, with an empty commit, an atom or one of its guidance lines."""

import re
import textwrap

from lore.errors import LoreError
from lore.features.curate.entries import EntryChange, retire_entry
from lore.features.curate.opt_out import opt_out
from lore.features.record.commit import Committed, commit_draft
from lore.features.record.git_state import require_idle, turn_to_commit
from lore.formats.bank.layout import BANK, SUMMARY_FILE
from lore.formats.records.draft import Draft, new_id, reads_back, tidy_line
from lore.formats.records.folding import LONGEST_LINE
from lore.formats.records.vocabulary import split_line_ref
from lore.index import records
from lore.memory.atoms import present
from lore.memory.catalog import Catalog
from lore.memory.lifecycle import Standing
from lore.memory.references import problem_with
from lore.memory.session import Memory, Session
from lore.memory.summary import withdrawn_in_summary
from lore.store.places import is_file, is_folder
from lore.text.credentials import refuse_credentials
from lore.text.plain import fold


def names_entry(root: str, ref: str) -> bool:
    """Whether `ref` names an entry. Atom ids and commit hashes have more hex digits."""
    names_atom = re.fullmatch(r"(?i)\[?(?:[0-9a-f]{5,64}|r-[\w-]+)(?:\.[0-9]+)?\]?", ref.strip())
    return not names_atom and ("-" in ref or ":" in ref or is_folder(root, BANK))


def retire(
    session: Session, ref: str, reason: str, allow_secret: bool = False
) -> Committed | EntryChange:
    if ":" in ref:
        return opt_out(session, ref, reason, allow_secret)
    withdraw = retire_entry if names_entry(session.repo.root, ref) else _retire_atom
    done = withdraw(session, ref, reason, allow_secret)
    if not is_file(session.repo.root, SUMMARY_FILE):
        return done
    if listed := Session(session.repo.root, config=session.config).ask(withdrawn_in_summary):
        warning = f"{SUMMARY_FILE} still lists {', '.join(listed)}; run `lore compress`"
        return done._replace(warnings=(*done.warnings, warning))
    return done


def _retire_atom(session: Session, ref: str, reason: str, allow_secret: bool) -> Committed:
    reason = tidy_line(" ".join(reason.split()), "reason")
    if not allow_secret:
        refuse_credentials(reason, "the reason")
    with turn_to_commit(session) as current:
        return _commit_retirement(current, ref, reason)


def _commit_retirement(session: Session, ref: str, reason: str) -> Committed:
    links, warnings = session.ask(lambda memory: plan_atom_retirement(memory, ref))
    title = "Retire " + ", ".join(target for _, target in links)
    # The retired words are not quoted, or a search would find them again.
    draft = Draft(f"{title}: {reason}", None, (("Lore-id", new_id()), *links))
    is_too_long = len(draft.intent or "") > session.config.validation_intent_max_length
    if is_too_long or not reads_back(draft):
        draft = draft._replace(intent=title, body=reason)
        lines = textwrap.wrap(reason, 72, break_long_words=False, break_on_hyphens=False)
        wrapped = draft._replace(body="\n".join(lines))
        if len(reason.encode()) > LONGEST_LINE and reads_back(wrapped):
            draft = wrapped
    # With no path, `--only` commits nothing of what is staged.
    return commit_draft(session, draft, ["--allow-empty", "--only"], warnings)


def plan_atom_retirement(memory: Memory, ref: str) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the trailers that would withdraw the atom or line, and any warnings."""
    require_idle(memory.repo)
    ref = tidy_line(ref, "ref").strip("[]").lower()
    name, line = split_line_ref(ref)
    key = "Supersedes" if line is None else "Retires"
    catalog = Catalog(memory)
    if problem := problem_with(catalog, key, ref):
        raise LoreError(problem, field="ref")
    atoms = memory.lifecycle.settle(memory.lifecycle.resolve(name))
    if not atoms:
        hint = "retire it on the branch that holds it"
        raise LoreError(f"{name} is not in this branch's history", hint=hint, field="ref")
    if len(atoms) > 1:
        choices = ", ".join(f"{atom.shown.lore_id} in {atom.shown.commit[:7]}" for atom in atoms)
        hint = "name one by the id or commit that is its alone"
        raise LoreError(f"{name} names several decisions: {choices}", hint=hint, field="ref")
    (atom,) = atoms
    if not atom.is_active or line in atom.withdrawn:
        state = "retired" if atom.is_active else atom.status
        raise LoreError(f"{ref} is already {state}", hint=f"see `lore trace {name}`", field="ref")
    links = [(key, target) for target in catalog.lasting_refs(ref)]
    return links, _repeats(memory, atom, line)


def _repeats(memory: Memory, atom: Standing, line: int | None) -> list[str]:
    """Return a warning for each retired line whose words stay in force in another atom."""
    (shown,) = present(memory, [atom], show_withdrawn=False)
    retired = [each for each in shown.guidance if line in (None, split_line_ref(each.ref)[1])]
    warnings = []
    for gone in retired:
        holders = memory.lifecycle.settle(records.matching(memory.db, fold(gone.text)))
        others = [each for each in holders if each.is_active and each is not atom]
        refs = [
            each.ref
            for other in present(memory, others, show_withdrawn=False)
            for each in other.guidance
            if fold(each.text) == fold(gone.text)
        ]
        if refs:
            warnings.append(f"the words of {gone.ref} are still in force as {', '.join(refs)}")
    return warnings
