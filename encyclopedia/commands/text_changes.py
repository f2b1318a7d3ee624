"""Find what changed in a page's sources since its citations were pinned, or since its review."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain

from msgspec import Struct

from encyclopedia.cache.reviewed_texts import load_reviewed_texts
from encyclopedia.check.reviews.state import align_review, find_changed_facts
from encyclopedia.check.reviews.theorem_facts import PROOF_FACTS
from encyclopedia.check.status import are_sources_available
from encyclopedia.commands.pin import is_acceptance_required
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import PROJECT_REPO, REVIEWS_FILE
from encyclopedia.model.review import Review, ReviewFact
from encyclopedia.read.stage import reopen_repositories

# The number of later commits of the reviews file to search for text that was uncommitted at review time.
_MAX_LATER_COMMITS = 3
_MAX_PAST_PROJECTS = _MAX_LATER_COMMITS + 2
_UNAVAILABLE_REASON = "the reviewed text is in no commit that this clone has"


class TextChange(Struct, frozen=True):
    """Two versions of a text. If the old one cannot be recovered, `old_text` is None; see `unavailable_reason`."""

    name: str
    old_text: str | None
    new_text: str
    unavailable_reason: str = ""


def find_changes_since_pinning(checked_project: CheckedProject, page_id: str) -> list[TextChange]:
    """Return the texts cited by `page_id` that changed, were deleted, or moved to an uncertain location."""
    sources = checked_project.read_result
    resolutions = (
        sources.citation_resolutions[key] for key in dict.fromkeys(sources.summaries[page_id].summary.citation_keys)
    )
    return [
        TextChange(
            f"{resolution.reference}, perhaps now at {resolution.current_reference}"
            if resolution.state == "moved"
            else str(resolution.reference),
            None if resolution.state == "moved" else resolution.pinned_text,
            resolution.text,
            resolution.uncertainty_reason
            or ("the pinned text is not in git" if resolution.pinned_text is None else ""),
        )
        for resolution in resolutions
        if resolution.state == "gone" or is_acceptance_required(resolution)
    ]


class ReviewDiffer:
    """Compares the pages of `checked_project` with their reviews. Old texts that it recovers serve every page."""

    def __init__(self, workspace: Workspace, checked_project: CheckedProject) -> None:
        self._workspace, self._project = workspace, checked_project
        self._load_past_project = lru_cache(_MAX_PAST_PROJECTS)(lambda items: workspace.load_project(dict(items)))

    def find_changes(self, page_id: str) -> list[TextChange]:
        """Return the fields and records of `page_id` that changed since its review.

        A review stores only hashes, so an old text is returned only if a candidate with that hash is found.
        """
        sources, check_result = self._project.read_result, self._project.check_result
        review = sources.reviews.review.get(page_id) if sources.reviews else None
        if review is None:
            return []
        facts = check_result.get_review_facts(page_id)
        review = align_review(review, facts)
        is_available = are_sources_available(
            check_result.pages[page_id],
            sources.resolved_pages[page_id].citation_occurrences,
            sources.citation_resolutions,
            sources.resolved_pages.get,
        )
        changed_facts = [
            (
                facts.citation_texts.get(name, name),
                stored_hashes.get(name),
                current_facts[name].text if name in current_facts else "",
            )
            for stored_hashes, current_facts in ((review.fields, facts.fields), (review.records, facts.records))
            for name in find_changed_facts(stored_hashes, current_facts)
            # A record that could not be read is not known to be removed.
            if is_available or name in current_facts or stored_hashes is review.fields
        ]
        required_hashes = {old_hash for _, old_hash, _ in changed_facts if old_hash}
        candidates = self._iterate_past_facts(page_id, review)
        while (
            required_hashes and not required_hashes <= self._texts_by_hash.keys() and (fact := next(candidates, None))
        ):
            self._texts_by_hash[fact.content_hash] = fact.text
        return [
            TextChange(name, old_text, new_text, _UNAVAILABLE_REASON if old_text is None else "")
            for name, old_hash, new_text in changed_facts
            for old_text in [self._texts_by_hash.get(old_hash) if old_hash else ""]
        ]

    @cached_property
    def _texts_by_hash(self) -> dict[str, str]:
        """The texts that are known without reading the project at another revision."""
        texts = {fact.content_hash: fact.text for fact in PROOF_FACTS.values()}
        texts |= (line.partition(" ")[::2] for line in load_reviewed_texts(self._workspace.root))
        return texts | {
            resolution.pin.hash: resolution.pinned_text
            for resolution in self._project.read_result.citation_resolutions.values()
            if resolution.pin and resolution.pinned_text is not None
        }

    def _iterate_past_facts(self, page_id: str, review: Review) -> Iterator[ReviewFact]:
        """Yield the facts of `page_id` at each set of revisions that `review` may have covered."""
        for revisions in _list_reviewed_revisions(self._project, review):
            try:
                past_result = self._load_past_project(tuple(revisions.items())).check_result
            except Refusal:
                continue
            if page_id in past_result.pages:
                facts = past_result.get_review_facts(page_id)
                yield from (*facts.fields.values(), *facts.records.values(), *chain(*facts.see_also.values()))


def _list_reviewed_revisions(checked_project: CheckedProject, review: Review) -> list[dict[str, str]]:
    """Return the sets of revisions, by repository name, that may have the texts of `review`, most likely first."""
    with reopen_repositories(checked_project.read_result) as repos:
        git_clients = {name: repo.git for name, repo in repos.by_name.items() if repo and repo.git}
        reviewed_commits = {
            name: commit
            for name, commit in review.commits.items()
            if name not in git_clients or git_clients[name].resolve_commit(commit)
        }
        revision_sets = [
            reviewed_commits,
            {name: commit for name, commit in reviewed_commits.items() if name != PROJECT_REPO},
        ]
        if project_git := git_clients.get(PROJECT_REPO):
            start_commit = (
                project_git.resolve_commit(reviewed_commits[PROJECT_REPO]) if PROJECT_REPO in reviewed_commits else None
            )
            later_commits = project_git.run_command(
                "rev-list", "--reverse", f"{start_commit}..HEAD" if start_commit else "HEAD", "--", REVIEWS_FILE
            ).split()
            same_worktree_repos = [
                name for name, git in git_clients.items() if git.worktree_root == project_git.worktree_root
            ]
            revision_sets += [
                reviewed_commits | dict.fromkeys(same_worktree_repos, commit)
                for commit in later_commits[:_MAX_LATER_COMMITS]
            ]
    return [revisions for revisions in revision_sets if revisions]
