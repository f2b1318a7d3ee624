"""`encyclopedia pdf`."""

import argparse
lazy from importlib.util import find_spec
lazy from pathlib import Path

from encyclopedia.cli.arguments import add_jobs_argument, parse_positive_integer
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.pdf import print_book
lazy from encyclopedia.commands.publish import BuildFailedError
lazy from encyclopedia.diagnostics.formats import format_count
lazy from encyclopedia.read.browser import find_browser
lazy from encyclopedia.views.print_selection import PageFilter

SUMMARY = "print the encyclopedia or a part of it as a book, with Chromium or Chrome"
EXAMPLES = """  encyclopedia pdf
  encyclopedia pdf --out measures.pdf --browser google-chrome
  encyclopedia pdf --volume 3 --out volume-3.pdf
  encyclopedia pdf precision recall --tag ranking --out handout.pdf"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="*", help="print this entry or article (default: every page)")
    parser.add_argument(
        "--volume", action="append", default=[], help="print the entries of the volume with this number, title or slug"
    )
    parser.add_argument("--tag", action="append", default=[], help="print the pages with this tag")
    parser.add_argument("--out", metavar="FILE", help="(default: encyclopedia.pdf in the project)")
    parser.add_argument("--browser", metavar="PROGRAM", default="", help="(default: $ENCYCLOPEDIA_BROWSER, or search)")
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=parse_positive_integer, default=1800, help="(default: 1800)"
    )
    add_jobs_argument(parser)


def run_command(options: argparse.Namespace) -> int:
    if find_spec("pikepdf") is None:
        hint = "run `pip install pikepdf`, which needs qpdf and a C++ compiler on an Intel Mac or before macOS 15"
        return terminal.report_error("printing needs the package pikepdf, which is not installed", hint)
    workspace, browser = terminal.open_workspace(options), find_browser(options.browser)
    output_path = Path(options.out).absolute() if options.out else workspace.root / "encyclopedia.pdf"
    if output_path.is_symlink() and not options.out:
        return terminal.report_error(
            f"{output_path.name} is a link, so nothing is written there", "remove it, or pass --out FILE"
        )
    try:
        result = print_book(
            workspace,
            PageFilter(options.volume, options.tag, options.ids),
            browser,
            output_path,
            options.timeout,
            lambda: terminal.show_progress_line("Printing, which takes minutes for a long book"),
        )
    except BuildFailedError as error:
        return terminal.report_failed_build(error.args[0], "nothing was printed")
    terminal.print_diagnostics(result.diagnostics)
    terminal.print_baselined_count(result.diagnostics)
    if result.remote_image_count:
        terminal.print_warning(
            f"the book lacks {format_count(result.remote_image_count, 'image')} from the web",
            "keep copies in the notes directory",
        )
    page_counts = terminal.format_page_counts(result.entry_count, result.article_count)
    pdf_length = format_count(result.page_count, "page")
    terminal.print_line(f"Printed {page_counts} to {terminal.get_display_path(output_path)}: {pdf_length}.", "good")
    return 0
