"""Collect what a person must see of a page before its citations are accepted or its review is recorded."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.commands.pin import is_acceptance_required
from encyclopedia.commands.pin_deleted import find_retainable_citations
from encyclopedia.commands.state_files import require_valid_reviews
from encyclopedia.commands.text_changes import ReviewDiffer, TextChange, find_changes_since_pinning
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Diagnostic, Problem
from encyclopedia.diagnostics.locations import locate_diagnostics
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.review import Status, get_fact_hashes


class PageSnapshot(Struct, frozen=True):
    """The hashes of a page when it was shown. `citation_hashes` pairs the old and new hash of each drifted citation."""

    field_hashes: dict[str, str]
    record_hashes: dict[str, str]
    citation_hashes: frozenset[tuple[str, str]]

    def covers(self, current: PageSnapshot) -> bool:
        """Return whether `current` has nothing that this snapshot lacks. An earlier step may have accepted some."""
        has_same_facts = (self.field_hashes, self.record_hashes) == (current.field_hashes, current.record_hashes)
        return has_same_facts and current.citation_hashes <= self.citation_hashes


class PageChanges(Struct, frozen=True):
    """The changes of one page.

    `unreviewed_texts` has the name and text of each fact that no stored review covers, and `changes` the diffs of the
    others. `citing_lines` has the source lines that cite each changed reference. `has_retainable_citations` is true if
    a deleted citation can be rewritten with its pinned commit. If `blocker` says why the page cannot be reviewed, only
    its citations are included.
    """

    status: Status
    snapshot: PageSnapshot
    changes: tuple[TextChange, ...]
    unreviewed_texts: tuple[tuple[str, str], ...]
    citing_lines: dict[str, list[Diagnostic]]
    has_retainable_citations: bool
    blocker: str


def create_snapshot(project: CheckedProject, page_id: str) -> PageSnapshot:
    """Return the current hashes of `page_id`."""
    facts, sources = project.check_result.get_review_facts(page_id), project.read_result
    resolutions = (sources.citation_resolutions[key] for key in sources.summaries[page_id].summary.citation_keys)
    citation_hashes = frozenset(
        (resolution.pin.hash, resolution.content_hash)
        for resolution in resolutions
        if resolution.pin and is_acceptance_required(resolution)
    )
    return PageSnapshot(get_fact_hashes(facts.fields), get_fact_hashes(facts.records), citation_hashes)


def collect_page_changes(
    workspace: Workspace, project: CheckedProject, page_ids: Sequence[str], blockers: Mapping[str, str]
) -> Iterator[PageChanges]:
    """Yield the changes of each of `page_ids`. `blockers` says why a page cannot be reviewed, by page id."""
    differ, citing_lines = ReviewDiffer(workspace, project), _find_citing_lines(project, page_ids)
    for page_id in page_ids:
        blocker, pin_changes = blockers.get(page_id, ""), find_changes_since_pinning(project, page_id)
        pinned_pairs = {(change.old_text, change.new_text) for change in pin_changes}
        pinned_names = {change.name for change in pin_changes}
        review_changes = [
            replace(change, name=f"{change.name}, since the review") if change.name in pinned_names else change
            for change in ([] if blocker else differ.find_changes(page_id))
            if (change.old_text, change.new_text) not in pinned_pairs
        ]
        yield PageChanges(
            project.check_result.statuses[page_id],
            create_snapshot(project, page_id),
            tuple(dict.fromkeys([*review_changes, *pin_changes])),
            () if blocker else _list_unreviewed_texts(project, page_id),
            citing_lines[page_id],
            bool(find_retainable_citations(project, [page_id])),
            blocker,
        )


def _list_unreviewed_texts(project: CheckedProject, page_id: str) -> tuple[tuple[str, str], ...]:
    facts = project.check_result.get_review_facts(page_id)
    unreviewed_facts = (
        [(name, facts.records[name]) for name, baseline in facts.baselines.items() if baseline.certainty != "known"]
        if page_id in require_valid_reviews(project).review
        else [*facts.fields.items(), *facts.records.items()]
    )
    return tuple(dict.fromkeys((facts.citation_texts.get(name, name), fact.text) for name, fact in unreviewed_facts))


def _find_citing_lines(project: CheckedProject, page_ids: Sequence[str]) -> dict[str, dict[str, list[Diagnostic]]]:
    """Return, by page id and then by reference, a diagnostic at each occurrence of changed or deleted text."""
    sources, page_ids_by_problem = project.read_result, defaultdict(list)
    for page_id, page in zip(page_ids, sources.resolved_pages.get_values(page_ids), strict=True):
        for occurrence in page.citation_occurrences:
            if sources.citation_resolutions[key := occurrence.citation_key].state in ("changed", "gone"):
                page_ids_by_problem[Problem("citation-changed", str(key.reference), occurrence.location)].append(
                    page_id
                )
    lines: dict[str, dict[str, list[Diagnostic]]] = {page_id: defaultdict(list) for page_id in page_ids}
    diagnostics = locate_diagnostics(page_ids_by_problem, {}, sources.get_source_text, sources.entry_offsets)
    for diagnostic, location in diagnostics.items():
        for page_id in page_ids_by_problem[Problem(diagnostic.code, diagnostic.message, location)]:
            lines[page_id][diagnostic.message].append(diagnostic)
    return lines
