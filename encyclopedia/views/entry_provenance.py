"""The commits that an entry's page names, and its history.

A page names, for each repository, the newest commit that changed any of its inputs there. A commit to other inputs
therefore leaves the page as it is.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.model.code_hosts import build_commit_url
from encyclopedia.model.history import Commit, EntryChange, get_newest_commit
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import CitationView, PageLink
from encyclopedia.model.project import PROJECT_REPO, EntrySource
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.records import TermUsage
from encyclopedia.model.stage_results import CheckedEntry, ReadResult
from encyclopedia.model.words import format_word
from encyclopedia.views.components import format_commit_date, format_repository_name
from encyclopedia.views.used_in import list_usage_paths

MAX_HISTORY_ROWS = 5


class RepositoryState(Struct, frozen=True, gc=False):
    """A repository as one page uses it. `remark` says why `commit` does not contain what was read, and may be empty."""

    name: str
    commit: Commit | None
    remark: str


class PageProvenance(Struct, frozen=True):
    """What a page says about the repositories in `states`. `version` identifies them in a citation of the page."""

    states: dict[str, RepositoryState]
    date: str
    version: str
    status_items: tuple[ItemView, ...]


class EntryProvenanceBuilder:
    """Builds what entries say about commits. A nonzero `epoch` (SOURCE_DATE_EPOCH) replaces a page's date.

    `repos` has each repository without its commits, and `shared_inputs` is what every result depends on.
    """

    def __init__(self, sources: ReadResult, tracker: DependencyTracker, epoch: int) -> None:
        self._sources, self._epoch, history = sources, epoch, sources.history
        attachment_files = {attachment.site_path: attachment.file for attachment in sources.project.attachments}

        def get_attachment_commit(site_path: str) -> Commit | None:
            return history.commits_by_file.get(attachment_files.get(site_path, ""))

        def list_embedded_states(page_id: str) -> list[RepositoryState]:
            return _list_own_states(sources, page_id)

        self.get_file_provenance = tracker.track_function(sources.get_file_provenance)
        self._get_attachment_commit = tracker.track_function(get_attachment_commit)
        self._list_embedded_states = tracker.track_function(list_embedded_states)
        self.repos = {
            name: replace(repo.restrict_to_path("."), commit="", commit_time=0, shared_commit=repo.shared_commit)
            for name, repo in sources.provenance.items()
        }
        self.shared_inputs = epoch, self.repos, history.shared_commit
        self._results: dict[tuple[RepositoryState, ...], PageProvenance] = {}
        self._history_groups: dict[tuple[EntryChange, ...], GroupView] = {}
        project_worktree = self.repos[PROJECT_REPO].worktree_name if PROJECT_REPO in self.repos else None
        self._is_history_private = any(
            repo.is_private and repo.worktree_name == project_worktree for repo in self.repos.values()
        )

    def get_cache_key(self, entry_id: str) -> object:
        """Return a value that covers the entry's own inputs to the other methods, or None for an article."""
        sources, source = self._sources, self._sources.project.pages[entry_id]
        if not isinstance(source, EntrySource):
            return None
        return (
            sources.no_commit_reasons.get(entry_id),
            sources.history.changes_by_entry.get(entry_id),
            entry_id in sources.affected_entry_ids,
            None if source.book_index is None else sources.book_commits[source.book_index],
        )

    def build_provenance(self, checked_entry: CheckedEntry, usages: tuple[TermUsage, ...]) -> PageProvenance:
        """Return the provenance of `checked_entry`, whose terms the book has at `usages`."""
        *book_states, project_state = _list_own_states(
            self._sources, checked_entry.resolved_entry.entry_source.entry.id
        )
        links = checked_entry.links
        states = self._merge_states(
            chain(
                book_states,
                (self._get_file_state(*file) for file in _list_files(checked_entry, usages)),
                [project_state, RepositoryState(PROJECT_REPO, self._sources.history.shared_commit, "")],
                chain.from_iterable(map(self._list_embedded_states, links.embedded_addresses)),
                (
                    RepositoryState(PROJECT_REPO, self._get_attachment_commit(site_path), "")
                    for site_path in links.attachment_locations
                ),
            )
        )
        if states not in self._results:
            self._results[states] = self._describe_states(states)
        return self._results[states]

    def build_history(self, entry_id: str) -> tuple[GroupView, ...]:
        """Return the group that lists the latest changes to the entry and its first, if any is known and public."""
        all_changes = self._sources.history.changes_by_entry.get(entry_id, ())
        changes = tuple([change for change in all_changes if change.kind != "settings"])
        if self._is_history_private or not changes:
            return ()
        if changes not in self._history_groups:
            items = _build_history_items(changes, self.repos[PROJECT_REPO])
            self._history_groups[changes] = GroupView(items=items)
        return (self._history_groups[changes],)

    def _get_file_state(self, name: str, path: str) -> RepositoryState:
        provenance = self.get_file_provenance(name, path)
        return RepositoryState(name, provenance.commit_by_path.get(path), provenance.get_no_commit_reason(path))

    def _merge_states(self, states: Iterable[RepositoryState]) -> tuple[RepositoryState, ...]:
        """Return one state for each repository. Those that one checkout contains get the same commit."""
        remarks: dict[str, str] = {}
        commits: dict[str, list[Commit | None]] = {}
        for state in states:
            remarks[state.name] = remarks.get(state.name) or state.remark
            commits.setdefault(self.repos[state.name].history_name, []).append(state.commit)
        for repo in self.repos.values():
            if repo.shared_commit and repo.history_name in commits:
                commits[repo.history_name].append(repo.shared_commit)
        return tuple(
            [
                RepositoryState(name, get_newest_commit(commits[self.repos[name].history_name]), remark)
                for name, remark in remarks.items()
            ]
        )

    def _describe_states(self, states: tuple[RepositoryState, ...]) -> PageProvenance:
        date = format_commit_date(self._epoch or max(state.commit.time if state.commit else 0 for state in states))
        links = tuple([_build_commit_link(self.repos[state.name], state) for state in states])
        provenance_link = PageLink("special/provenance", format_word("commits.provenance_link"))
        items = (
            ItemView("fact", format_word("commits.date"), remark=date or format_word("commits.no_date")),
            ItemView("fact", format_word("commits.title"), places=links, page=provenance_link),
        )
        version = "; ".join(filter(None, (_format_version(self.repos[state.name], state) for state in states)))
        return PageProvenance({state.name: state for state in states}, date, version, items)


def _list_own_states(sources: ReadResult, page_id: str) -> list[RepositoryState]:
    """Return the state of the page's book, if it has one, and then that of its own files in the project."""
    page = sources.project.pages.get(page_id)
    reason = sources.no_commit_reasons.get(page_id, "")
    if not isinstance(page, EntrySource):
        return [RepositoryState(PROJECT_REPO, sources.history.commits_by_file.get(page.file) if page else None, reason)]
    changes = sources.history.changes_by_entry.get(page_id)
    states = [RepositoryState(PROJECT_REPO, changes[0].commit if changes else None, reason)]
    if page.book_index is not None and (repo := sources.provenance.get(sources.books[page.book_index].repo)):
        remark = "uncommitted" if page_id in sources.affected_entry_ids else repo.get_no_commit_reason(".")
        states.insert(0, RepositoryState(repo.name, sources.book_commits[page.book_index], remark))
    return states


def _list_files(checked_entry: CheckedEntry, usages: tuple[TermUsage, ...]) -> Iterable[tuple[str, str]]:
    """Return the repository and path of each file that the page shows or cites."""
    chapter_files = []
    if book := checked_entry.resolved_entry.book:
        # Whether a book was read in full depends on every chapter.
        chapter_files = [(book.repo, chapter.path) for chapter in book.chapters] if book.unsearched_reason else []
        chapter_files += ((book.repo, path) for usage in usages for path in list_usage_paths(book, usage))
    origins = [
        (record.origin.repo, record.origin.path)
        for checked_record in checked_entry.checked_records
        for record in (checked_record.record, *checked_record.record.references)
        if record.origin
    ]
    return dict.fromkeys((*chapter_files, *checked_entry.cited_files, *origins))


def _format_version(repo: Provenance, state: RepositoryState) -> str:
    """Return the repository's commit, or the reason why no commit contains what the page uses."""
    if state.commit and state.remark in ("", "uncommitted"):
        key = "commits.version_uncommitted" if state.remark else "commits.version"
        return format_word(key, repo=format_repository_name(repo), commit=state.commit.id[:12])
    remark = translate_record_text(state.remark)
    return format_word("commits.version_unknown", repo=format_repository_name(repo), remark=remark) if remark else ""


def _build_commit_link(repo: Provenance, state: RepositoryState) -> CitationView:
    if state.commit is None:
        return CitationView(format_repository_name(repo), repo.build_permalink("."), "ok", state.remark)
    label = format_word("commits.repo_at", repo=format_repository_name(repo), commit=state.commit.id[:7])
    return CitationView(label, repo.build_permalink(".", commit=state.commit.id), "ok", state.remark)


def _build_history_items(changes: Sequence[EntryChange], repo: Provenance) -> tuple[ItemView, ...]:
    """Return an item for each of the newest `changes` and for the oldest. Those of a deleted namesake are omitted."""
    count = next((index for index, change in enumerate(changes, 1) if change.kind == "added"), len(changes))
    shown_changes = [*changes[: min(count, MAX_HISTORY_ROWS) - 1], changes[count - 1]]
    items = []
    for change in shown_changes:
        commit = change.commit
        url = repo.url and build_commit_url(repo.url, repo.host_kind, commit.id)
        remark = format_word("history.boundary" if commit.is_boundary else f"history.kind.{change.kind}")
        link = CitationView(commit.id[:7], url, remark=remark)
        items.append(ItemView("fact", format_commit_date(commit.time), places=(link,)))
    if omitted_count := count - len(shown_changes):
        items.insert(-1, ItemView("fact", "…", remark=format_word("history.omitted", count=omitted_count)))
    return tuple(items)
