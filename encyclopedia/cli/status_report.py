"""The output of the `status` command."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from textwrap import fill

import msgspec

from encyclopedia.cli.diff_report import print_change
from encyclopedia.cli.terminal import clear_progress, print_line
from encyclopedia.commands.status_causes import LocatedCause
from encyclopedia.commands.text_changes import TextChange
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.causes import Cause
from encyclopedia.model.review import FAILING_STATES, STATE_LABELS, Status

# The number of causes, pages or positions in a list, unless all are requested.
_MAX_LISTED_ITEMS = 10
_MAX_LISTED_POSITIONS = 4
_LINE_WIDTH = 110


def print_statuses_json(statuses: list[Status], changes_by_page: Mapping[str, list[str]] | None) -> None:
    """Print `statuses` as one JSON array. If `changes_by_page` is given, each object gets an `affected` key."""
    rows = msgspec.to_builtins(statuses)
    clear_progress()
    print(
        json.dumps(
            rows if changes_by_page is None else [row | {"affected": changes_by_page[row["id"]]} for row in rows]
        )
    )


def print_overview(statuses: list[Status], causes: list[LocatedCause], list_all: bool) -> None:
    """Print the `causes` of `statuses` by state, then the counts. `list_all` adds "ok" pages, and omits no item."""
    for state, members in groupby(causes, lambda located: located.cause.state):
        group = list(members)
        page_count = len({page_id for located in group for page_id in located.cause.reasons_by_page})
        is_failing = state in FAILING_STATES
        print_line(f"{STATE_LABELS[state]} ({format_count(page_count, 'page')})", "error" if is_failing else "warning")
        limit = None if list_all or is_failing else _MAX_LISTED_ITEMS
        # Consecutive causes that have the same remedy share one line for it.
        for remedy, causes_with_remedy in groupby(group[:limit], lambda located: _get_remedy(located.cause)):
            for located in causes_with_remedy:
                _print_cause(located, limit, list_all)
            if remedy:
                print_line(f"    = {remedy}", "faint")
        if limit and len(group) > limit:
            print_line(
                f"  and {format_count(len(group) - limit, 'more cause')}: encyclopedia status --only {state}", "faint"
            )
        print_line("")
    if list_all and (current_ids := [status.id for status in statuses if status.state == "ok"]):
        print_line(f"{STATE_LABELS['ok']} ({format_count(len(current_ids), 'page')})", "good")
        print_page_ids(current_ids, "  ")
        print_line("")
    state_counts = Counter(status.state for status in statuses)
    counts = ", ".join(f"{count:,} {state}" for state, count in state_counts.items())
    print_line(f"{format_count(len(statuses), 'page')}{counts and ': '}{counts}.")


def print_page_ids(page_ids: Sequence[str], indent: str, limit: int | None = None) -> None:
    """Print the first `limit` of `page_ids`, separated by commas and wrapped."""
    _print_wrapped(_join_items(page_ids, limit), indent)


def _join_items(items: Sequence[str], limit: int | None) -> str:
    omitted_count = len(items) - len(items[:limit])
    return ", ".join(items[:limit]) + f" and {omitted_count:,} more" * bool(omitted_count)


def _print_wrapped(text: str, indent: str) -> None:
    print_line(
        fill(
            text,
            _LINE_WIDTH,
            initial_indent=indent,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
    )


def _print_cause(located: LocatedCause, limit: int | None, list_all: bool) -> None:
    """Print `located` with up to `limit` pages, and with all of its positions only if `list_all`."""
    cause = located.cause
    if cause.description:
        print_line(f"  {cause.description}", "bold")
        if located.positions:
            _print_wrapped(f"at {_join_items(located.positions, None if list_all else _MAX_LISTED_POSITIONS)}", "    ")
        label = "pages" if len(cause.reasons_by_page) > 1 else "page"
        _print_wrapped(f"{label}: {_join_items(list(cause.reasons_by_page), limit)}", "    ")
        return
    reasons = list(cause.reasons_by_page.items())
    for page_id, reason in reasons[:limit]:
        print_line(f"  {page_id}" + f": {reason.message}" * (cause.state != "unreviewed"))
    if limit and len(reasons) > limit:
        print_line(f"  and {len(reasons) - limit:,} more: encyclopedia status --only {cause.state}", "faint")


def _get_remedy(cause: Cause) -> str:
    """Return the remedy for all pages of `cause`. A reason's own remedy may name only its page."""
    if cause.state in ("drifted", "suspect", "changed") and not any(
        "cannot be confirmed" in reason.message for reason in cause.reasons_by_page.values()
    ):
        return "run `encyclopedia review --interactive --by NAME`, or see a diff with `encyclopedia status ID`"
    if cause.state in ("unreviewed", "dated"):
        return "run `encyclopedia review ID --by NAME`"
    return "; ".join(dict.fromkeys(reason.remedy for reason in cause.reasons_by_page.values() if reason.remedy))


def print_missing_terms(names: list[str], term_count: int, list_all: bool) -> None:
    """Print the `names` that have no entry, out of the `term_count` terms that the books define."""
    if names:
        verb = "has" if len(names) == 1 else "have"
        print_line(
            f"\n{len(names):,} of the book's {format_count(term_count, 'defined term')} {verb} no entry.", "warning"
        )
        listed_names = names if list_all else names[:_MAX_LISTED_ITEMS]
        print_line(f"  {', '.join(listed_names)}{', …' * (len(listed_names) < len(names))}")
        print_line("  = run `encyclopedia new --glossary`", "faint")


def print_affected_pages(statuses: list[Status], changes_by_page: Mapping[str, list[str]], revision: str) -> None:
    """Print the pages affected since `revision`, as a Markdown list that suits a pull request."""
    for status in statuses:
        print_line(f"- {status.id} ({status.review}): {', '.join(changes_by_page[status.id])}")
    print_line(f"Changes since {revision} affect {format_count(len(statuses), 'page')}.")


def print_page_status(status: Status, pin_changes: list[TextChange], review_changes: list[TextChange]) -> None:
    """Print the full `status` of one page, with diffs of the changes since its review and since pinning."""
    label = STATE_LABELS[status.state]
    print_line(f"{status.id}  ({status.title}): {label[0].lower()}{label[1:]}", _select_style(status))
    reviewer_suffix = f", by {status.reviewed_by} on {status.reviewed_on}" if status.reviewed_by else ""
    print_line(f"  review    {status.review}{reviewer_suffix}")
    for citation in status.citations:
        current_reference = f"{citation.ref.partition('/')[0]}/{citation.path}{citation.lines and ':'}{citation.lines}"
        has_moved = citation.state in ("moved", "changed") and current_reference != citation.ref
        print_line(f"  citation  {citation.ref}: {citation.state}" + f", now at {current_reference}" * has_moved)
    for theorem in status.theorems:
        print_line(f"  {theorem.kind:<9} {theorem.name}: {theorem.state}" + " (name inferred)" * theorem.inferred)
    for number, example in enumerate(status.examples, 1):
        print_line(f"  example   {number}: {example.state}")
    for number, identity in enumerate(status.identities, 1):
        print_line(f"  identity  {number}: {identity.state}")
    for relation, entry_ids in (("requires", status.requires), ("dependent", status.required_by)):
        for entry_id in entry_ids:
            print_line(f"  {relation:<9} {entry_id}")
    if status.reasons:
        print_line("")
        _print_reasons(status)
    reviewed_text_pairs = {(change.old_text, change.new_text) for change in review_changes}
    for baseline, changes in (
        ("its review", review_changes),
        (
            "it was pinned",
            [change for change in pin_changes if (change.old_text, change.new_text) not in reviewed_text_pairs],
        ),
    ):
        for change in changes:
            print_change(change, f"{change.name}, since {baseline}")


def _select_style(status: Status) -> str:
    return "good" if status.state == "ok" else "error" if status.is_failing else "warning"


def _print_reasons(status: Status) -> None:
    for remedy, reasons in groupby(status.reasons, lambda reason: reason.remedy):
        for reason in reasons:
            print_line(reason.message)
        print_line(f"  = {remedy}", "faint")
