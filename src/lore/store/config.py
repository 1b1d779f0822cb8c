"""Load the project's settings."""

from typing import TYPE_CHECKING

from lore.formats.bank.layout import BANK
from lore.formats.config import CONFIG_FILE, Config, parse_config
from lore.store.files import read_text
from lore.store.places import is_folder

if TYPE_CHECKING:
    from lore.formats.bank.config import BankConfig


def load_config(root: str) -> Config:
    text = read_text(root, CONFIG_FILE)
    if text is None:
        return Config()
    return parse_config(text, lambda folder: is_folder(root, f"{folder}/{BANK}"))


def load_bank_config(root: str) -> "BankConfig":
    from lore.formats.bank.config import BANK_CONFIG_FILE, parse_bank_config

    return parse_bank_config(read_text(root, BANK_CONFIG_FILE) or "")
