"""The state of `review --interactive`: what each step shows, and what accepting it writes."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.commands.page_changes import PageChanges, collect_page_changes, create_snapshot
from encyclopedia.commands.pin import PinResult, repair_project_citations
from encyclopedia.commands.pin_deleted import retain_deleted_citations
from encyclopedia.commands.review import find_review_blockers, normalize_reviewer_name, write_page_reviews
from encyclopedia.commands.state_files import require_valid_lock, require_valid_reviews
from encyclopedia.commands.text_changes import TextChange
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.review import Status, sort_by_severity

DRIFT_STATES = ("gone", "drifted", "suspect", "changed", "moved")

# A page that has no review is shown in full beside its diffs if it has at most this many lines, and otherwise later.
_MAX_INLINE_LINES = 40


class ReviewStep(Struct, frozen=True):
    """One prompt, for `pages` that have the same `new_changes`. `texts` are the unreviewed texts that it shows.

    `accepted_changes` are the other changes of `pages`, which the user accepted in earlier steps.
    """

    pages: tuple[PageChanges, ...]
    new_changes: tuple[TextChange, ...]
    accepted_changes: tuple[TextChange, ...]
    texts: tuple[tuple[str, str], ...]

    def list_deferred_pages(self) -> list[PageChanges]:
        """Return the reviewable pages that have texts which this step does not show."""
        return [page for page in self.pages if not page.blocker and page.unreviewed_texts not in ((), self.texts)]


class StepResult(Struct, frozen=True):
    """What a step wrote. `outdated_ids` changed after they were shown, so nothing was written for them."""

    reviewed_ids: list[str]
    outdated_ids: list[str]
    pin_result: PinResult


class ReviewSession:
    """A queue of `pending_pages`. The project lock is held while a step is written, and never during a prompt.

    `blockers` has the reason why a page cannot be reviewed, by page id.
    """

    def __init__(self, workspace: Workspace, reviewer: str, names: Sequence[str], *, include_unreviewed: bool) -> None:
        self._workspace, self._reviewer = workspace, normalize_reviewer_name(reviewer)
        self._includes_unreviewed = include_unreviewed or bool(names)
        self.blockers: dict[str, str] = {}
        self._accepted_changes: set[TextChange] = set()
        # These pages return to the queue after a step, and are taken before the others.
        self._returned_ids: set[str] = set()
        with workspace.acquire_lock():
            project = self._load_project()
            page_ids = dict.fromkeys(map(project.resolve_page_id, names)) or dict.fromkeys(
                status.id
                for status in sort_by_severity(project.check_result.statuses.get_all_values())
                if _has_drift(status) or (include_unreviewed and _needs_first_review(project, status))
            )
            self.pending_pages = self._collect_pages(project, page_ids)

    def take_step(self) -> ReviewStep | None:
        """Remove the next step's pages from the queue and return the step, or None if the queue is empty.

        Steps with few new diffs come first, because accepting those leaves more pages with the same remaining ones.
        """
        groups: dict[frozenset[TextChange] | str, list[PageChanges]] = {}
        for page in self.pending_pages:
            key = frozenset(page.changes) - self._accepted_changes if page.changes else page.status.id
            groups.setdefault(key, []).append(page)

        def rank_group(key: frozenset[TextChange] | str) -> tuple[bool, bool, bool, int, int]:
            is_returned = any(page.status.id in self._returned_ids for page in groups[key])
            change_count = 0 if isinstance(key, str) else len(key)
            return not is_returned, isinstance(key, str), change_count == 0, change_count, -len(groups[key])

        if not groups:
            return None
        pages = groups[min(groups, key=rank_group)]
        page_ids = {page.status.id for page in pages}
        self.pending_pages = [page for page in self.pending_pages if page.status.id not in page_ids]
        self._returned_ids -= page_ids
        changes = dict.fromkeys(change for page in pages for change in page.changes)
        texts = pages[0].unreviewed_texts if len(pages) == 1 else ()
        is_inline = not changes or sum(text.count("\n") + 1 for _, text in texts) <= _MAX_INLINE_LINES
        return ReviewStep(
            tuple(pages),
            tuple(change for change in changes if change not in self._accepted_changes),
            tuple(change for change in changes if change in self._accepted_changes),
            texts if is_inline else (),
        )

    def return_pages(self, pages: Sequence[PageChanges]) -> None:
        """Put `pages` at the front of the queue."""
        self.pending_pages[:0] = pages
        self._returned_ids.update(page.status.id for page in pages)

    def mark_changes_accepted(self, step: ReviewStep) -> None:
        """Let later steps refer to the diffs of `step` instead of repeating them."""
        self._accepted_changes.update(step.new_changes)

    def accept_step(self, step: ReviewStep, *, record_review: bool) -> StepResult:
        """Accept the changed citations of `step` and, if `record_review`, review each page that it showed in full.

        The project is read again, and everything is written from that one reading. A page that differs from what was
        shown, or that has texts left to show, returns to the queue.
        """
        with self._workspace.acquire_lock():
            project = self._load_project()
            pages, outdated_ids = _partition_outdated(project, step)
            outdated_pages = self._collect_pages(project, outdated_ids)
            has_citations, pin_result = any(page.snapshot.citation_hashes for page in pages), PinResult([], [])
            if has_citations:
                pin_result = repair_project_citations(project, [page.status.id for page in pages])
            reviewable_pages = [page for page in pages if record_review and not page.blocker]
            deferred_pages = [page for page in step.list_deferred_pages() if page in reviewable_pages]
            reviewed_ids = [page.status.id for page in reviewable_pages if page not in deferred_pages]
            if reviewed_ids:
                # Repairing has already stored the pins, and `project` has the lock from before that.
                write_page_reviews(project, reviewed_ids, self._reviewer, pin_citations=not has_citations)
        remaining_pages = (replace(page, changes=(), has_retainable_citations=False) for page in deferred_pages)
        self.return_pages([*outdated_pages, *remaining_pages])
        return StepResult(reviewed_ids, outdated_ids, pin_result)

    def retain_deleted_text(self, step: ReviewStep) -> StepResult:
        """Rewrite the deleted citations of `step` with their pinned commits, and queue what else its pages need."""
        with self._workspace.acquire_lock():
            project = self._load_project()
            pages, outdated_ids = _partition_outdated(project, step)
            page_ids = [page.status.id for page in pages]
            pin_result = retain_deleted_citations(project, page_ids)
            remaining_pages = self._collect_pages(self._load_project(), [*outdated_ids, *page_ids])
        self.return_pages(remaining_pages)
        return StepResult([], outdated_ids, pin_result)

    def repair_moved_citations(self) -> PinResult:
        """Rewrite each reference whose text moved unchanged."""
        with self._workspace.acquire_lock():
            return repair_project_citations(self._load_project(), ())

    def load_statuses(self) -> list[Status]:
        """Return the current status of every page."""
        with self._workspace.acquire_lock():
            return sort_by_severity(self._load_project().check_result.statuses.get_all_values())

    def _load_project(self) -> CheckedProject:
        project = self._workspace.load_project()
        require_valid_lock(project)
        require_valid_reviews(project)
        return project

    def _collect_pages(self, project: CheckedProject, page_ids: Iterable[str]) -> list[PageChanges]:
        """Return the changes of those `page_ids` for which a step could write something."""
        page_ids = [page_id for page_id in page_ids if page_id in project.check_result.pages]
        self.blockers |= (blockers := _find_page_blockers(project, page_ids))
        return [
            page
            for page in collect_page_changes(self._workspace, project, page_ids, blockers)
            if page.snapshot.citation_hashes
            or page.has_retainable_citations
            or (not page.blocker and page.status.review in ("changed", "suspect"))
            or (self._includes_unreviewed and page.unreviewed_texts)
        ]


def _partition_outdated(project: CheckedProject, step: ReviewStep) -> tuple[list[PageChanges], list[str]]:
    """Return the pages of `step` that are as they were shown, and the ids of the others."""
    existing_pages = {page.status.id: page for page in step.pages if page.status.id in project.check_result.pages}
    blockers = _find_page_blockers(project, list(existing_pages))
    current_pages = {
        page_id: page
        for page_id, page in existing_pages.items()
        if (page.blocker or page_id not in blockers) and page.snapshot.covers(create_snapshot(project, page_id))
    }
    return list(current_pages.values()), [page.status.id for page in step.pages if page.status.id not in current_pages]


def _has_drift(status: Status) -> bool:
    return any(reason.state in DRIFT_STATES for reason in status.reasons)


def _needs_first_review(project: CheckedProject, status: Status) -> bool:
    is_entry = bool(project.check_result.link_targets[status.id].kind)
    return (is_entry or status.is_tracked) and any(reason.state in ("unreviewed", "dated") for reason in status.reasons)


def _find_page_blockers(project: CheckedProject, page_ids: Sequence[str]) -> dict[str, str]:
    """Return `find_review_blockers` for `page_ids`. Raise Refusal if an error belongs to the whole project."""
    blockers = find_review_blockers(project, page_ids, ("citation-moved", "citation-changed", "citation-gone"))
    if "" in blockers:
        raise Refusal(f"the project {blockers['']}", "run `encyclopedia check`")
    return blockers
