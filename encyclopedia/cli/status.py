"""`encyclopedia status`."""

import argparse

lazy from encyclopedia.cli import status_report, terminal
lazy from encyclopedia.commands.affected_pages import find_pages_affected_since
lazy from encyclopedia.commands.book import find_terms_without_entry, list_defined_terms
lazy from encyclopedia.commands.status import select_statuses
lazy from encyclopedia.commands.status_causes import locate_causes
lazy from encyclopedia.commands.text_changes import ReviewDiffer, find_changes_since_pinning
lazy from encyclopedia.diagnostics.formats import format_count
lazy from encyclopedia.model.review import STATES_BY_SEVERITY

SUMMARY = "show what needs attention, why, and what clears it"
EXAMPLES = """  encyclopedia status                    every page that needs attention, most severe first
  encyclopedia status lift               one page, with diffs of what changed
  encyclopedia status --only suspect     only pages in some states
  encyclopedia status --since main       the pages that changes to the book affect"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", nargs="?", help="an entry's id or an article's path")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="(default: text)")
    parser.add_argument("--only", metavar="STATE", nargs="+", action="extend", default=[], help="only these states")
    parser.add_argument("--tag", help="only pages with this tag")
    parser.add_argument("--kind", help="only entries of this kind, or `article`")
    parser.add_argument("--all", action="store_true", help="list every page, including those that are ok")
    parser.add_argument(
        "--since",
        metavar="[REPO=]REV",
        action="append",
        help="only pages whose records changed since a revision or a date; repeatable",
    )


def run_command(options: argparse.Namespace) -> int:
    # The citation state "changed" corresponds to the page state "drifted", so `--only changed` selects both.
    states = {*options.only, *(["drifted"] if "changed" in options.only else [])}
    if unknown_states := sorted(states.difference(STATES_BY_SEVERITY)):
        options.parser.error(f"--only takes {', '.join(STATES_BY_SEVERITY)}, not {unknown_states[0]}")
    workspace = terminal.open_workspace(options)
    with workspace.acquire_lock():
        checked_project = workspace.load_project()
        page_id = checked_project.resolve_page_id(options.id) if options.id else None
        statuses = select_statuses(checked_project, page_id, states, options.tag, options.kind)
        changes_by_page = (
            find_pages_affected_since(workspace, checked_project, options.since) if options.since else None
        )
        if changes_by_page is not None:
            statuses = [status for status in statuses if status.id in changes_by_page]
        if options.format == "json":
            status_report.print_statuses_json(statuses, changes_by_page)
        elif changes_by_page is not None:
            status_report.print_affected_pages(statuses, changes_by_page, " and ".join(options.since))
        elif page_id:
            review_changes = ReviewDiffer(workspace, checked_project).find_changes(page_id)
            pin_changes = find_changes_since_pinning(checked_project, page_id)
            status_report.print_page_status(checked_project.check_result.statuses[page_id], pin_changes, review_changes)
        else:
            entry_ids = {entry_source.entry.id for entry_source in checked_project.read_result.project.entry_sources}
            list_all = options.all or bool(states or options.tag or options.kind)
            statuses = [status for status in statuses if list_all or status.id in entry_ids or status.is_tracked]
            status_report.print_overview(statuses, locate_causes(checked_project, statuses, states), list_all)
            if checked_project.read_result.books and not (states or options.tag or options.kind):
                terms = list_defined_terms(checked_project)
                missing_names = [term.name for term in find_terms_without_entry(checked_project, terms)]
                status_report.print_missing_terms(missing_names, len(terms), list_all)
    if errors := checked_project.get_errors():
        return terminal.report_error(
            f"the project has {format_count(len(errors), 'error')}", "run `encyclopedia check`"
        )
    return 0
