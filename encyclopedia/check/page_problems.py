"""Attribute problems to the pages in whose source they are."""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from encyclopedia.check.status_reasons import create_error_reason
from encyclopedia.diagnostics import Problem
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.diagnostics.locations import get_severity
from encyclopedia.model.review import Status
from encyclopedia.model.stage_results import ReadResult


def group_errors_by_page(read_result: ReadResult, problems: list[Problem]) -> dict[str, list[Problem]]:
    """Group the errors in `problems` by page id. Errors that belong to no page are under ""."""
    errors = [problem for problem in problems if get_severity(problem, read_result.project.checks) == "error"]
    return group_problems_by_page(read_result, errors)


def group_problems_by_page(read_result: ReadResult, problems: list[Problem]) -> dict[str, list[Problem]]:
    """Group `problems` by the id of the page in whose source they are. All others are under ""."""
    problems_by_page: dict[str, list[Problem]] = defaultdict(list)
    if not problems:
        return problems_by_page
    page_ids_by_location: dict[tuple[object, ...], str] = {
        (article.file,): article.address for article in read_result.project.articles
    }
    for entry_source in read_result.project.entry_sources:
        page_ids_by_location[entry_source.location.file, *entry_source.location.key_path] = entry_source.entry.id
        if entry_source.article:
            page_ids_by_location[entry_source.article.file,] = entry_source.entry.id
    for problem in problems:
        problems_by_page[
            page_ids_by_location.get((problem.location.file, *problem.location.key_path[:2]))
            or page_ids_by_location.get((problem.location.file,), "")
        ].append(problem)
    return problems_by_page


def create_error_status_updater(read_result: ReadResult, problems: list[Problem]) -> Callable[[Status], Status]:
    """Return a function that adds a page's errors in `problems` to its status.

    Review problems are excluded, since an outdated review has its own state.
    """
    errors_by_page = group_errors_by_page(
        read_result, [problem for problem in problems if not problem.code.startswith("review-")]
    )

    def add_errors(status: Status) -> Status:
        if status.id not in errors_by_page:
            return status
        other_reasons = (reason for reason in status.reasons if reason.state != "error")
        return replace(
            status,
            state="error",
            reasons=(create_error_reason(format_count(len(errors_by_page[status.id]), "error")), *other_reasons),
        )

    return add_errors
