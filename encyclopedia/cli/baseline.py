"""`encyclopedia baseline`."""

import argparse

from encyclopedia.cli.arguments import add_jobs_argument
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.baseline import update_baseline
lazy from encyclopedia.diagnostics.formats import format_count
lazy from encyclopedia.model.baseline import BASELINE_FILE

SUMMARY = "record the current warnings, so that only new ones are reported"
EXAMPLES = """  encyclopedia baseline              accept every current warning
  encyclopedia baseline --prune      remove the fixed warnings, and accept no new one
  encyclopedia check --no-baseline   list the accepted warnings too"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prune", action="store_true", help="only remove the warnings that no longer occur")
    parser.add_argument("--arithmetic", action="store_true", help="include the warnings of check --arithmetic")
    add_jobs_argument(parser)


def run_command(options: argparse.Namespace) -> int:
    workspace = terminal.open_workspace(options)
    with workspace.acquire_lock():
        result = update_baseline(workspace, add_new=not options.prune, arithmetic=options.arithmetic)
    changes = f"{result.added_count:,} added, {result.removed_count:,} removed"
    next_step = " Commit it with your work." * bool(result.added_count or result.removed_count)
    terminal.print_line(
        f"{BASELINE_FILE} has {format_count(result.total_count, 'warning')}: {changes}.{next_step}", "good"
    )
    if result.drift_count:
        terminal.print_warning(
            f"{format_count(result.drift_count, 'warning')} about drift or a lapsed review cannot be baselined",
            "see `encyclopedia status`",
        )
    if result.error_count:
        message = f"the project has {format_count(result.error_count, 'error')}, which a baseline never hides"
        return terminal.report_error(message, "run `encyclopedia check`; until it passes, no warning is removed")
    return 0
