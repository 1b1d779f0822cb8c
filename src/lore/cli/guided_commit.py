"""Ask for a decision, part by part."""

from collections.abc import Iterator

from lore.cli.console import Console
from lore.cli.prompts import ask_choice, ask_text, ask_yes
from lore.features.record.commit import CommitOptions, with_checked_ids
from lore.formats.records.draft import Draft, amended, require_faithful, tidied
from lore.formats.records.vocabulary import SCALES
from lore.text.credentials import refuse_credentials
from lore.text.screen import screened

_LISTS = {
    "Constraint": "a rule that shaped this change",
    "Rejected": "an alternative that you turned down",
    "Directive": "an instruction for whoever comes next",
    "Tested": "what you verified",
    "Not-tested": "what you did not verify",
    "Supersedes": "the id of a decision that this replaces",
}
_MEANINGS = {
    "high": "tested thoroughly",
    "medium": "tried locally, or taken from documentation",
    "low": "a guess, not yet verified",
    "narrow": "one file, with no outside callers",
    "moderate": "one module, with known callers",
    "wide": "a public interface, a schema or shared infrastructure",
    "clean": "a revert undoes it",
    "migration-needed": "undoing it takes a migration or coordination",
    "irreversible": "it cannot be undone",
}


def ask_for_draft(console: Console, given: Draft, options: CommitOptions) -> Draft | None:
    """Ask for the parts that `given` lacks. Return None if the user declines to commit."""

    def check(part: Draft) -> None:
        part = tidied(part)
        require_faithful(amended(Draft("Intent", None, (("Lore-id", "0" * 8),)), part))
        if not options.allow_secret:
            refuse_credentials(part.text, "this")
        if part.values("Supersedes"):
            console.ask(lambda memory: with_checked_ids(memory, part, options))

    def values_of(key: str) -> Iterator[str]:
        question = f"{key}, {_LISTS[key]}:"
        while value := ask_text(question, lambda text: check(Draft(trailers=((key, text),)))):
            if key == "Rejected" and "|" not in value:
                reason = ask_text("  Why not?", lambda text: check(Draft(trailers=((key, text),))))
                value += f" | {reason}" if reason else ""
            yield value
            question = f"Another {key}:"

    given = tidied(given)
    print(f"Enter {'keeps what the last commit says' if options.amend else 'skips a question'}.")
    intent = given.intent or ask_text(
        "Intent, the reason for this change in one line:",
        lambda text: check(Draft(text)),
        required=not options.amend,
    )
    body = given.body or ask_text("Body, more context:", lambda text: check(Draft(body=text)))
    trailers = list(given.trailers)
    for key in _LISTS:
        trailers += [] if given.values(key) else [(key, value) for value in values_of(key)]
    for key, levels in SCALES.items():
        labels = {"skip": "skip"} | {level: f"{level}: {_MEANINGS[level]}" for level in levels}
        if not given.values(key) and (level := ask_choice(f"{key}:", labels)) != "skip":
            trailers.append((key, level))
    draft = tidied(Draft(intent or None, body or None, tuple(trailers)))
    print(f"\n{screened(draft.text)}")
    return draft if ask_yes("Commit this?") else None
