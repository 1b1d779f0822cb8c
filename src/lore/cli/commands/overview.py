"""`lore` with no command."""

from lore.cli.console import Console
from lore.cli.loading import bare_parser
from lore.errors import NoRepositoryError
from lore.features.setup.overview import overview
from lore.features.setup.overview_output import overview_document, overview_text


def run(console: Console) -> None:
    try:
        found = overview(console.session)
    except NoRepositoryError:
        if console.format == "json":
            raise
        print(bare_parser().format_help(), end="", flush=True)
        console.warn(["this folder is in no git repository"])
    else:
        console.show_result(found, overview_document, overview_text)
