"""`encyclopedia build`."""

import argparse
import time

from encyclopedia.cli.arguments import add_jobs_argument
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.diagnostics.formats import format_count
lazy from encyclopedia.model.project import LOCK_FILE

SUMMARY = "check the project, then write its site"
EXAMPLES = "  encyclopedia build\n  encyclopedia build --strict --out public"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="the output directory (default: site/ in the project)")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    add_jobs_argument(parser)


def run_command(options: argparse.Namespace) -> int:
    start_time = time.monotonic()
    result = terminal.open_workspace(options).build_site(options.out, strict=options.strict)
    terminal.print_diagnostics(result.diagnostics)
    severity_counts = terminal.format_severity_counts(result.diagnostics)
    if not result.ok:
        return terminal.report_error(f"nothing was written: {severity_counts}")
    if result.lock_changes:
        terminal.print_line(f"Updated {LOCK_FILE}: {', '.join(result.lock_changes)}. Commit it with your work.")
    output_path = terminal.get_display_path(result.out)
    changes = f"{format_count(len(result.written), 'file')} written"
    if result.deleted:
        changes += f", {len(result.deleted):,} deleted"
    page_counts = terminal.format_page_counts(result.entries, result.articles)
    seconds = time.monotonic() - start_time
    terminal.print_line(
        f"Built {page_counts} into {output_path} in {seconds:.2f} s: {changes}, {severity_counts}.", "good"
    )
    return 0
