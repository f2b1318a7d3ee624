"""Locate the root causes of page statuses in the project's files, for the `status` command."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.check.page_problems import group_problems_by_page
from encyclopedia.check.status_reasons import UNAVAILABLE_RECORDS_PREFIX, describe_missing_repository
from encyclopedia.diagnostics import SourceLocation
from encyclopedia.diagnostics.locations import SourceMap
from encyclopedia.model.causes import Cause, group_by_cause
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.review import Reason, Status

# The codes of the problems that leave a selected record unavailable.
_SELECTOR_CODES = frozenset(
    (
        *("missing-file", "no-match", "unknown-repo", "unknown-headword", "unknown-label", "unknown-equation"),
        *("unknown-ledger-row", "unknown-theorem", "bad-regex", "bad-results"),
    )
)
_CITATION_STATES = ("gone", "drifted", "moved", "unavailable")


class LocatedCause(Struct, frozen=True):
    """A `cause`, with the `file:line` of each source location that has it."""

    cause: Cause
    positions: list[str]


def locate_causes(
    checked_project: CheckedProject, statuses: Sequence[Status], states: Collection[str]
) -> list[LocatedCause]:
    """Group the reasons of `statuses` by cause. A general reason, such as "It has 1 error", becomes its problems.

    If `states` is not empty, only causes in those states are returned. The baseline hides no cause.
    """
    sources = checked_project.read_result
    problems_by_page = group_problems_by_page(sources, checked_project.problems)
    errors = set(checked_project.get_errors())
    # The locations of each cause, by its state and description.
    locations: dict[tuple[str, str], list[SourceLocation]] = defaultdict(list)
    for name, (_, location) in sources.project.repos.items():
        locations["unavailable", describe_missing_repository(name)].append(location)

    def refine_reason(status: Status, reason: Reason) -> Iterator[Reason]:
        is_secondary = reason.state in ("unreviewed", "dated") and reason.state != status.state
        if reason.state not in states if states else is_secondary:
            return
        if reason.state == "suspect" and reason.causes and not states:
            # Changed cited text is one cause, although it also lapses the review.
            suffixes = tuple(f": {item.ref}." for item in status.citations if item.state in ("changed", "gone"))
            reason = replace(reason, causes=tuple(cause for cause in reason.causes if not cause.endswith(suffixes)))
            if not reason.causes:
                return
        problems = []
        if reason.state == "error":
            problems = [problem for problem in problems_by_page.get(status.id, ()) if problem in errors]
        elif reason.message.startswith(UNAVAILABLE_RECORDS_PREFIX):
            problems = [problem for problem in problems_by_page.get(status.id, ()) if problem.code in _SELECTOR_CODES]
        elif reason.state in _CITATION_STATES:
            for occurrence in sources.resolved_pages[status.id].citation_occurrences:
                if reason.message.startswith(f"{occurrence.citation_key.reference} "):
                    locations[reason.state, reason.message].append(occurrence.location)
                    if error := sources.citation_resolutions[occurrence.citation_key].error:
                        problems.append(error.replace_location(occurrence.location))
        for problem in problems:
            description = f"{problem.code}: {problem.message}"
            locations[reason.state, description].append(problem.location)
            yield Reason(reason.state, description, problem.hint, (description,))
        if not problems or reason.causes not in ((), (reason.message,)):
            yield reason

    @cache
    def get_source_map(file: str) -> SourceMap:
        return SourceMap(sources.get_source_text(file), sources.entry_offsets.get(file, ()))

    def format_positions(cause: Cause) -> list[str]:
        positions = {
            (location.file, get_source_map(location.file).resolve_location(location).line)
            for location in set(locations[cause.state, cause.description])
        }
        return [f"{file}:{line}" for file, line in sorted(positions)]

    causes = group_by_cause(
        (status.id, [refined for reason in status.reasons for refined in refine_reason(status, reason)])
        for status in statuses
    )
    return [LocatedCause(cause, format_positions(cause)) for cause in causes]
