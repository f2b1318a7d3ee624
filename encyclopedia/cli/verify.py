"""`encyclopedia verify`."""

import argparse
import sys

from encyclopedia.cli.arguments import parse_positive_integer
lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.verify import verify_cited_theorems
lazy from encyclopedia.diagnostics.formats import format_count

SUMMARY = "run Lean on the cited theorems, and record its verdicts"
EXAMPLES = "  encyclopedia verify\n  encyclopedia verify --timeout 7200"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=parse_positive_integer,
        default=1800,
        help="for each Lean project (default: 1800)",
    )


def run_command(options: argparse.Namespace) -> int:
    if sys.stderr.isatty():
        terminal.print_line("Running Lean, which may take minutes.", "faint", sys.stderr)
    verifications = verify_cited_theorems(terminal.open_workspace(options), options.timeout)
    verdicts = [(file, *pair) for file, verification in verifications.items() for pair in verification.theorems.items()]
    failures = [(file, name, verdict) for file, name, verdict in verdicts if not verdict.verified]
    for file, name, verdict in failures:
        terminal.print_line(f"{file}: {name} {verdict.reason}", "error")
    summary = f"Verified {len(verdicts) - len(failures):,} of {format_count(len(verdicts), 'declaration')}."
    terminal.print_line(summary, "error" if failures else "good")
    return 1 if failures else 0
