"""Read files as their authors see them, whatever their size, encoding or stored form."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from lore.formats.code.file_kinds import is_media
from lore.formats.code.languages import language_of
from lore.git.attributes import attribute_values, lfs_object, smudged
from lore.scan.tree import Tree, too_large
from lore.text.source import SNIFFED_BYTES, as_text, is_binary

LARGEST_JUDGED = 50 << 20
_FILTER, _ENCODING = "filter", "working-tree-encoding"


class Unread(NamedTuple):
    cause: str
    next_step: str
    # True if only the form that a filter stores is at hand, which tells nothing of the content.
    is_stored_form: bool = False


def read_texts(tree: Tree, paths: Collection[str]) -> Iterator[tuple[str, str | Unread]]:
    """Yield each file's text, or why it has none. Binary files are left out."""
    attributes = attribute_values(tree.repo, paths, (_FILTER, _ENCODING))
    for path, content in tree.contents(paths):
        if isinstance(content, str):
            # Large files are read one at a time, so that they never fill the memory together.
            ((_, content),) = tree.contents_up_to(LARGEST_JUDGED, [path])
        if isinstance(content, str):
            yield path, Unread(content, "Make it readable, or smaller")
            continue
        driver, encoding = attributes.get((path, _FILTER)), attributes.get((path, _ENCODING))
        plain = _unfiltered(tree, path, content, driver)
        if isinstance(plain, Unread):
            yield path, plain
            continue
        # Git stores UTF-8, and gives the declared encoding only to what it checks out.
        if encoding and (driver or tree.revision is None):
            with suppress(LookupError, UnicodeError):
                plain = plain.decode(encoding).encode()
        if not _is_opaque(path, plain) or (language_of(path) and not driver):
            # A NUL hides no code. Without them, UTF-16 that lacks its mark can be read too.
            yield path, as_text(plain)[0].replace("\0", "")
        elif driver:
            cause = f"the filter {driver} leaves it encrypted or binary"
            yield path, Unread(cause, "Unlock the repository", is_stored_form=True)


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
    """Whether it is binary for another reason than a NUL."""
    start = content[:SNIFFED_BYTES]
    return is_binary(start) and (is_media(path) or is_binary(start.replace(b"\0", b"")))
