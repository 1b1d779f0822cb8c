"""Read files as their authors see them, whatever their size, encoding or stored form."""

import os
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from lore.files import LinkError, contained
from lore.git.checkout import attribute_values, lfs_object, smudged
from lore.syntax.languages import is_media, language_of
from lore.text.source import SNIFFED_BYTES, as_text, is_binary
from lore.tree import Tree, too_large

LARGEST_JUDGED = 50 << 20
_FILTER, _ENCODING = "filter", "working-tree-encoding"


class Unread(NamedTuple):
    cause: str
    next_step: str
    # True if only the form that a filter stores is at hand, which tells nothing of the content.
    is_stored_form: bool = False
    is_binary: bool = False


def read_texts(tree: Tree, paths: Collection[str]) -> Iterator[tuple[str, str | Unread]]:
    """Yield each file's text, or why it has none."""
    attributes = attribute_values(tree.repo, paths, (_FILTER, _ENCODING))
    has_filter = cache(lambda driver: tree.repo.setting(f"filter.{driver}.clean"))
    for path, content in tree.contents(paths):
        if isinstance(content, str):
            # Large files are read one at a time, so that they never fill the memory together.
            ((_, content),) = tree.contents_up_to(LARGEST_JUDGED, [path])
        if isinstance(content, str):
            starts_as_binary = _starts_as_binary(tree, path)
            yield path, Unread(content, "Make it readable, or smaller", is_binary=starts_as_binary)
            continue
        driver, encoding = attributes.get((path, _FILTER)), attributes.get((path, _ENCODING))
        plain = _unfiltered(tree, path, content, driver)
        if isinstance(plain, Unread):
            yield path, plain
            continue
        # Git stores UTF-8, and gives the declared encoding only to what it checks out.
        if encoding and (driver or tree.revision is None):
            plain = _as_utf_8(plain, encoding)
        is_code = language_of(path) or plain.startswith(b"#!")
        if not _is_opaque(path, plain) or (is_code and not driver):
            # A NUL hides no code. Without them, UTF-16 that lacks its mark can be read too.
            yield path, as_text(plain).replace("\0", "")
        elif driver and not has_filter(driver):
            cause = f"it is stored by the filter {driver}, which is not set up here"
            yield path, Unread(cause, "Unlock the repository", is_stored_form=True)
        else:
            yield path, Unread("it is not text", "Save it as UTF-8", is_binary=True)


def _as_utf_8(content: bytes, encoding: str) -> bytes:
    """Convert content from the encoding, unless it is not in it, as before a checkout."""
    try:
        is_wide = b"\0" in "a".encode(encoding)
        return content if is_wide and b"\0" not in content else content.decode(encoding).encode()
    except (LookupError, UnicodeError):
        return content


def _unfiltered(tree: Tree, path: str, content: bytes, driver: str | None) -> bytes | Unread:
    if stored := lfs_object(tree.repo, content):
        if not os.path.isfile(stored):
            cause = "it is a Git LFS pointer, and lore never fetches"
            return Unread(cause, "Run `git lfs pull`", is_stored_form=True)
        if os.path.getsize(stored) > LARGEST_JUDGED:
            return Unread(too_large(LARGEST_JUDGED), "Make it smaller", is_stored_form=True)
        with open(stored, "rb") as file:
            return file.read()
    blob = tree.blob(path) if driver else None
    plain = smudged(tree.repo, path, blob) if blob else content
    if plain is None:
        return Unread(f"the filter {driver} failed", "Repair the filter", is_stored_form=True)
    return plain


def _is_opaque(path: str, content: bytes) -> bool:
    """Say whether it is binary for another reason than a NUL."""
    start = content[:SNIFFED_BYTES]
    return is_binary(start) and (is_media(path) or is_binary(start.replace(b"\0", b"")))


def _starts_as_binary(tree: Tree, path: str) -> bool:
    try:
        on_disk = contained(tree.repo.root, tree.repo.real_name(path))
    except LinkError:
        return False
    if not (os.path.isfile(on_disk) and os.access(on_disk, os.R_OK)):
        return False
    with open(on_disk, "rb") as file:
        return is_binary(file.read(SNIFFED_BYTES))
