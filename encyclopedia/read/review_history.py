"""Recover from git what a review did not store: the context and completeness of its theorems."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.citation import Lock, Verification
from encyclopedia.model.lean import TheoremHistory, TheoremSnapshot
from encyclopedia.model.project import LOCK_FILE, PROJECT_REPO, REVIEWS_FILE
from encyclopedia.model.review import Review, Reviews
from encyclopedia.model.settings import Repo
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.read.file_system import FileSystem, SourceReadError, decode_text
from encyclopedia.read.git.repository import Repository
from encyclopedia.read.state_files import parse_lock, parse_reviews
lazy from encyclopedia.read.lean.inputs import find_lean_project_root, hash_lean_inputs, read_lean_inputs
lazy from encyclopedia.read.lean.source import parse_theorems
lazy from encyclopedia.read.records.lean_sources import remove_verified_verdicts


class ReviewHistory:
    """Reads the state of theorems at the time of a review.

    A review may cover uncommitted edits, so that state lies between its `commits` and the commit that added it.
    """

    def __init__(self, read_result: ReadResult, cache: FunctionCache) -> None:
        self._read_result, self._cache = read_result, cache
        self._repositories: dict[str, Repository] = {}
        self._review_commits: dict[str, list[str]] = {}
        self._reviews: dict[str, Reviews | None] = {}
        self._locks: dict[str, Lock | None] = {}
        self._source_hashes: dict[tuple[FileSystem, str], str] = {}

    def read_theorem_history(self, page_id: str, repo: str, path: str) -> TheoremHistory:
        """Return the theorems of `repo`/`path` before and after the review of `page_id`, if git has them."""
        assert self._read_result.reviews is not None
        review = self._read_result.reviews.review[page_id]
        with (
            suppress(SourceReadError),
            self._open_repository(PROJECT_REPO) as project,
            self._open_repository(repo) as lean,
        ):
            return self._read_history(review, self._find_adding_commit(project, page_id, review), project, lean, path)
        return TheoremHistory()

    def _read_history(
        self, review: Review, adding_commit: str, project: Repository, lean: Repository, path: str
    ) -> TheoremHistory:
        file = f"{lean.name}/{path}"
        before_files = lean.open_revision(review.commits.get(lean.name, ""))
        before_lock = self._read_lock(project, review.commits.get(PROJECT_REPO, ""))
        after_lock = self._read_lock(project, adding_commit) if adding_commit else self._read_result.lock
        before, after = (lock.verified.get(file) if lock else None for lock in (before_lock, after_lock))
        after_files: FileSystem | None = before_files
        if project.git and lean.git and project.git.worktree_root == lean.git.worktree_root and not lean.settings.rev:
            after_files = lean.open_revision(adding_commit) if adding_commit else lean.file_system
        elif adding_commit and self._is_verification_of(after, lean.file_system, path):
            # Another repository's history does not say when the review was committed, but the lock's hash does.
            after_files = lean.file_system
        has_verdicts = before_lock is not None
        if before_files and self._is_verification_of(after, before_files, path):
            # `verify` ran on the reviewed commit, and the lock was committed with the review.
            before, has_verdicts = after, True
        return TheoremHistory(
            self._read_snapshots(before_files, path, before, has_verdicts),
            self._read_snapshots(after_files, path, after, has_verdicts=True),
        )

    def _read_snapshots(
        self, file_system: FileSystem | None, path: str, verification: Verification | None, has_verdicts: bool
    ) -> dict[str, TheoremSnapshot]:
        if file_system is None or not (data := file_system.read_bytes(path)):
            return {}
        if verification and not self._is_verification_of(verification, file_system, path):
            verification = remove_verified_verdicts(verification)
        verdicts = verification.theorems if verification else {}
        return {
            theorem.name: TheoremSnapshot(
                theorem.normalized_statement,
                theorem.normalized_context,
                theorem.is_incomplete(verdicts.get(theorem.name)) if has_verdicts else None,
            )
            for theorem in self._cache.call(parse_theorems, decode_text(data, path))
        }

    def _is_verification_of(self, verification: Verification | None, file_system: FileSystem, path: str) -> bool:
        if verification is None:
            return False
        root = find_lean_project_root(file_system, path)
        key = file_system, path if root is None else root
        if key not in self._source_hashes:
            self._source_hashes[key] = hash_lean_inputs(read_lean_inputs(file_system, path))
        return verification.sources == self._source_hashes[key]

    def _read_lock(self, project: Repository, commit: str) -> Lock | None:
        """Return the lock at `commit`: empty if there was none, and None if it or the commit cannot be read."""
        if commit not in self._locks:
            file_system = project.open_revision(commit)
            text = decode_text(file_system.read_bytes(LOCK_FILE) or b"version = 1", LOCK_FILE) if file_system else ""
            self._locks[commit] = self._cache.call(parse_lock, text)[0] if text else None
        return self._locks[commit]

    def _find_adding_commit(self, project: Repository, page_id: str, review: Review) -> str:
        """Return the first commit whose reviews file holds `review`, or an empty string if it is uncommitted."""
        if project.git is None or project.head_commit is None:
            return ""
        start_commit = (
            project.git.resolve_commit(review.commits.get(PROJECT_REPO, "")) if PROJECT_REPO in review.commits else None
        )
        revisions = f"{start_commit}..{project.head_commit}" if start_commit else project.head_commit
        if revisions not in self._review_commits:
            output = project.git.run_command("rev-list", "--reverse", "--topo-order", revisions, "--", REVIEWS_FILE)
            self._review_commits[revisions] = output.split()
        for commit in self._review_commits[revisions]:
            if commit not in self._reviews:
                text = decode_text(project.read_bytes_at_revision(commit, REVIEWS_FILE) or b"", REVIEWS_FILE)
                self._reviews[commit] = self._cache.call(parse_reviews, text)[0]
            reviews = self._reviews[commit]
            # The review is under another key if its page was renamed since.
            if reviews and (reviews.review.get(page_id) == review or review in reviews.review.values()):
                return commit
        return ""

    @contextmanager
    def _open_repository(self, name: str) -> Iterator[Repository]:
        if name not in self._repositories:
            sources = self._read_result
            settings, directory = Repo(), sources.root
            if name != PROJECT_REPO:
                settings = sources.project.repos[name][0]
                directory = settings.resolve_directory(name, sources.sources_directory)
            self._repositories[name] = Repository(name, directory, settings)
        with closing(self._repositories[name]) as repository:
            yield repository
