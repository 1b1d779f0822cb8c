import os
import webbrowser
from argparse import Namespace
from pathlib import Path

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.report.html import report_html
from lore.features.report.writing import write_report
from lore.git.programs import search_variables
from lore.text.plain import one_line


def configure(parser: Parser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="where to write the page (.git/lore/report.html)"
    )
    parser.add_argument("--open", action="store_true", help="also show it in your browser")


def run(args: Namespace, console: Console) -> None:
    written = write_report(console.session, args.output, report_html)
    console.show(
        lambda: written._asdict() | {"counts": written.counts._asdict()},
        lambda style: one_line(written.path) + "\n",
        written.warnings,
    )
    # Without these, Windows would look for the browser in the current folder.
    os.environ.update(search_variables())
    if args.open and not webbrowser.open(Path(written.path).as_uri()):
        console.warn(["found no browser to start; open the file yourself, or set BROWSER"])
