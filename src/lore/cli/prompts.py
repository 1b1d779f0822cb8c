"""Ask questions on a terminal. Ctrl-C and Ctrl-D end the command with nothing written."""

from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any

from lore.cli.console import Console
from lore.errors import LoreError
from lore.record.commit import CommitOptions, with_checked_ids
from lore.sources.records.draft import Draft, amended, require_faithful, tidied
from lore.sources.records.vocabulary import SCALES
from lore.text.screen import refuse_credentials, screened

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


def ask_text(question: str, check: Callable[[str], object], *, required: bool = False) -> str:
    """Ask for a line of text. If `check` raises, the answer stays there to be corrected."""

    def verdict(answer: str) -> bool | str:
        try:
            if required or answer.strip():
                check(answer)
        except LoreError as error:
            return str(error)
        return True

    return str(_ask("text", question, validate=verdict, validate_while_typing=False)).strip()


def ask_choice(question: str, choices: Mapping[str, str]) -> str:
    """Return the value that the user picks. `choices` maps each value to its label."""
    options = [{"name": label, "value": value} for value, label in choices.items()]
    return str(_ask("select", question, choices=options))


def ask_several(
    question: str, choices: Mapping[str, str], ticked: Container[str] = ()
) -> list[str]:
    options = [
        {"name": label, "value": value, "checked": value in ticked}
        for value, label in choices.items()
    ]
    return list(_ask("checkbox", question, choices=options))


def ask_yes(question: str, default: bool = True) -> bool:
    return bool(_ask("confirm", question, default=default, auto_enter=False))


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
        if not given.values(key):
            trailers += [(key, value) for value in values_of(key)]
    for key, levels in SCALES.items():
        labels = {"skip": "skip"} | {level: f"{level}: {_MEANINGS[level]}" for level in levels}
        if not given.values(key) and (level := ask_choice(f"{key}:", labels)) != "skip":
            trailers.append((key, level))
    draft = tidied(Draft(intent or None, body or None, tuple(trailers)))
    print(f"\n{screened(draft.text)}")
    return draft if ask_yes("Commit this?") else None


def _ask(kind: str, question: str, **options: Any) -> Any:
    """Ask with the prompt of that name in `questionary`, which is slow to import."""
    import questionary

    try:
        return getattr(questionary, kind)(question, **options).unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None
