"""`encyclopedia pin`."""

import argparse

lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.pin import repair_citations
lazy from encyclopedia.commands.pin_at_revision import pin_citations_at_revisions
lazy from encyclopedia.diagnostics.formats import format_count

SUMMARY = "rewrite moved references, accept changed text, or pin old citations"
EXAMPLES = """  encyclopedia pin                    rewrite every reference whose text moved
  encyclopedia pin --accept lift      accept the changes to the text that lift cites
  encyclopedia pin --at v1.0          new citations were written against v1.0
  encyclopedia pin --at 2026-09-06    or against the last commits of that day
  encyclopedia pin --at lab=4f2a lift  the same, for one repository and one entry
  encyclopedia pin --at lab=v1 --at book=v2  a revision for each repository"""

_MAX_LISTED_PINS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mode_group = parser.add_mutually_exclusive_group()
    mode_group.add_argument(
        "--accept", metavar="ID", nargs="+", action="extend", default=[], help="accept changed text"
    )
    mode_group.add_argument(
        "--at",
        metavar="[REPO=]REV",
        action="append",
        help="pin citations to the content of their lines at a revision or a date (YYYY-MM-DD); repeatable",
    )
    parser.add_argument("ids", metavar="ID", nargs="*", help="with --at: only these pages, even if pinned before")


def run_command(options: argparse.Namespace) -> int:
    if options.ids and not options.at:
        options.parser.error("an ID requires --accept or --at")
    workspace = terminal.open_workspace(options)
    with workspace.acquire_lock():
        result = (
            pin_citations_at_revisions(workspace, options.at, options.ids)
            if options.at
            else repair_citations(workspace, options.accept)
        )
    applied_lines = _merge_page_messages(result.applied_messages)
    # `--at` rewrites no reference, so a long list of its pins would only bury the citations that it skipped.
    for line in applied_lines if not options.at or len(applied_lines) <= _MAX_LISTED_PINS else ():
        terminal.print_line(line)
    for line in _merge_page_messages(result.skipped_messages):
        terminal.print_line(line, "warning")
    for message in result.notes:
        terminal.print_line(message, "bold")
    skipped_suffix = f"; {len(result.skipped_messages):,} left for you" if result.skipped_messages else ""
    next_step = " See `encyclopedia status`, then clear the drift with `encyclopedia review --interactive`."
    summary = f"{'Pinned' if options.at else 'Updated'} {format_count(len(result.applied_messages), 'citation')}"
    terminal.print_line(
        f"{summary}{skipped_suffix}." + next_step * bool(options.at and result.applied_messages), "good"
    )
    return 0


def _merge_page_messages(messages: list[str]) -> list[str]:
    """Merge the `messages`, each of the form "PAGE: TEXT", that differ only in their page."""
    page_ids_by_text: dict[str, dict[str, None]] = {}
    for message in messages:
        page_id, _, text = message.partition(": ")
        page_ids_by_text.setdefault(text, {})[page_id] = None
    return [f"{', '.join(page_ids)}: {text}" for text, page_ids in page_ids_by_text.items()]
