"""Read statements from the places where a project keeps them.

To add a source, write a module with a function `open_source(repo, config, revision)` that returns
a `statement.Source`, and name it here. Commits have no line, since the index reads them itself.
"""

SOURCES = {
    "bank": "lore.sources.bank.source",
    "dismissal": "lore.sources.dismissals",
    "document": "lore.sources.documents.source",
    "shared": "lore.sources.shared",
}
