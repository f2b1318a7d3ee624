"""`encyclopedia serve`."""

import argparse
import sys
lazy import webbrowser
lazy from contextlib import closing
lazy from threading import Thread

from encyclopedia.cli.arguments import add_jobs_argument
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.serve.preview import RebuildResult, open_preview
lazy from encyclopedia.diagnostics.formats import format_count

SUMMARY = "preview the site on this machine, rebuilt and reloaded on save"
EXAMPLES = "  encyclopedia serve --open\n  encyclopedia serve --port 4000"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", metavar="N", type=_parse_port, help="0 for any (default: the first free one from 8000)"
    )
    parser.add_argument("--open", action="store_true", help="open the home page in a browser")
    add_jobs_argument(parser)


def run_command(options: argparse.Namespace) -> int:
    previous_rebuild = None
    with (
        open_preview(terminal.open_workspace(options), options.port) as session,
        closing(session.iterate_builds()) as rebuilds,
    ):
        for rebuild in rebuilds:
            _report_rebuild(rebuild, previous_rebuild)
            if previous_rebuild is None:
                terminal.print_line(f"Serving at {session.server.url} until you press Ctrl-C.", "bold")
                if options.open:
                    # With some browsers, webbrowser.open blocks until the window is closed.
                    Thread(target=webbrowser.open, args=(session.server.url,), daemon=True).start()
            previous_rebuild = rebuild
            sys.stdout.flush()
    return 0


def _report_rebuild(rebuild: RebuildResult, previous_rebuild: RebuildResult | None) -> None:
    """Print the result of `rebuild`, omitting what was already reported for `previous_rebuild`."""
    result, previous_result = rebuild.build_result, previous_rebuild and previous_rebuild.build_result
    if result is None:
        assert rebuild.error is not None
        if previous_rebuild is None or str(previous_rebuild.error) != str(rebuild.error):
            terminal.report_error(rebuild.error.message, rebuild.error.hint)
        return
    if previous_result and previous_result.diagnostics == result.diagnostics and not (result.written or result.deleted):
        return
    # Line numbers are ignored, so that a warning that only moved is not printed again.
    reported_keys = (
        {(diagnostic.file, diagnostic.code, diagnostic.message) for diagnostic in previous_result.diagnostics}
        if previous_result
        else set()
    )
    terminal.print_diagnostics(
        diagnostic
        for diagnostic in result.diagnostics
        if diagnostic.severity == "error" or (diagnostic.file, diagnostic.code, diagnostic.message) not in reported_keys
    )
    severity_counts = terminal.format_severity_counts(result.diagnostics)
    if not result.ok:
        terminal.print_line(f"Not built: {severity_counts}.", "error")
    elif previous_rebuild is None:
        page_counts = terminal.format_page_counts(result.entries, result.articles)
        terminal.print_line(f"Built {page_counts} in {rebuild.duration_seconds:.2f} s: {severity_counts}.", "good")
    else:
        file_count = format_count(len(result.written) + len(result.deleted), "file")
        terminal.print_line(
            f"Rebuilt in {rebuild.duration_seconds * 1000:.0f} ms: {file_count} changed, {severity_counts}.", "good"
        )


def _parse_port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 65536):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
