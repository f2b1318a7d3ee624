"""`encyclopedia check`."""

import argparse
import os
import sys
lazy from pathlib import Path

from encyclopedia.cli.arguments import add_jobs_argument
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.arithmetic_audit import audit_arithmetic
lazy from encyclopedia.diagnostics.formats import format_count, format_diagnostics_json, format_github_annotation
lazy from encyclopedia.generate import is_check_successful

SUMMARY = "report every problem, and change nothing"
EXAMPLES = "  encyclopedia check\n  encyclopedia check --strict --format github\n  encyclopedia check --arithmetic"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--arithmetic", action="store_true", help="also recompute the arithmetic in articles and books")
    parser.add_argument("--format", choices=("text", "json", "github"), default="text", help="(default: text)")
    parser.add_argument("--no-baseline", action="store_true", help="also report the warnings in the baseline")
    add_jobs_argument(parser)


def run_command(options: argparse.Namespace) -> int:
    workspace = terminal.open_workspace(options)
    with workspace.acquire_lock():
        checked_project = workspace.load_project()
        audit = audit_arithmetic(checked_project) if options.arithmetic else None
    diagnostics = checked_project.get_diagnostics(
        audit.problems if audit else None, use_baseline=not options.no_baseline
    )
    is_successful = is_check_successful(diagnostics, strict=options.strict)
    terminal.clear_progress()
    if options.format != "text":
        terminal.print_baselined_count(diagnostics)
    if options.format == "json":
        print(format_diagnostics_json(diagnostics))
    elif options.format == "github":
        # GitHub resolves annotation paths against the root of the checkout.
        checkout_root = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
        is_inside = workspace.root.is_relative_to(checkout_root)
        path_prefix = workspace.root.relative_to(checkout_root).as_posix() if is_inside else "."
        print("".join(format_github_annotation(diagnostic, path_prefix) + "\n" for diagnostic in diagnostics), end="")
    else:
        terminal.print_diagnostics(diagnostics, sys.stdout)
        if audit:
            statements, files = format_count(audit.statement_count, "statement"), format_count(audit.file_count, "file")
            print(f"Recomputed {statements} in {files}.")
        page_counts = terminal.format_page_counts(*checked_project.count_pages())
        terminal.print_line(
            f"Checked {page_counts}: {terminal.format_severity_counts(diagnostics)}.",
            "good" if is_successful else "error",
        )
    return 0 if is_successful else 1
