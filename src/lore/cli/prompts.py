"""Questions on a terminal. Ctrl-C and Ctrl-D end the command with nothing written."""

from collections.abc import Callable, Container, Mapping
from typing import Any

import questionary

from lore.errors import LoreError


def ask_text(question: str, check: Callable[[str], object], *, required: bool = False) -> str:
    """Ask for a line of text. If `check` raises, the answer stays there to be corrected."""

    def verdict(answer: str) -> bool | str:
        try:
            if required or answer.strip():
                check(answer)
        except LoreError as error:
            return str(error)
        return True

    prompt = questionary.text(question, validate=verdict, validate_while_typing=False)
    return str(_answer(prompt)).strip()


def ask_choice(question: str, choices: Mapping[str, str]) -> str:
    """Return the value that the user picks. `choices` maps each value to its label."""
    options = [questionary.Choice(label, value) for value, label in choices.items()]
    return str(_answer(questionary.select(question, options)))


def ask_several(
    question: str, choices: Mapping[str, str], ticked: Container[str] = ()
) -> list[str]:
    options = [
        questionary.Choice(text, key, checked=key in ticked) for key, text in choices.items()
    ]
    return list(_answer(questionary.checkbox(question, options)))


def ask_yes(question: str, default: bool = True) -> bool:
    return bool(_answer(questionary.confirm(question, default, auto_enter=False)))


def _answer(question: questionary.Question) -> Any:
    try:
        return question.unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None
