"""`encyclopedia review`."""

import argparse

lazy from encyclopedia.cli import terminal
lazy from encyclopedia.cli.review_prompt import run_review_session
lazy from encyclopedia.commands.interactive_review import ReviewSession
lazy from encyclopedia.commands.review import record_reviews

SUMMARY = "record that a person reviewed the current content of pages"
EXAMPLES = """  encyclopedia review precision recall --by "Your Name"
  encyclopedia review notes/lift.md --by "Your Name"
  encyclopedia review --interactive --by "Your Name"    show each change, and accept or skip it"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="*", help="an entry's id or an article's path")
    parser.add_argument("--by", metavar="NAME", required=True, help="the reviewer, as the pages will name them")
    parser.add_argument(
        "-i", "--interactive", action="store_true", help="show each diff, then accept its citations and review, or skip"
    )
    parser.add_argument("--all", action="store_true", help="with --interactive: include pages that have no review")


def run_command(options: argparse.Namespace) -> int:
    if options.all and not options.interactive:
        options.parser.error("--all requires --interactive")
    if not (options.ids or options.interactive):
        options.parser.error("give an ID, or pass --interactive")
    workspace = terminal.open_workspace(options)
    if options.interactive:
        return run_review_session(ReviewSession(workspace, options.by, options.ids, include_unreviewed=options.all))
    with workspace.acquire_lock():
        page_ids = record_reviews(workspace, options.ids, options.by)
    terminal.print_line(f"Recorded the review of {', '.join(page_ids)}. Commit reviews.toml to keep it.", "good")
    return 0
