"""The project-wide parts of the read stage: `open_sources` before pages are resolved, and `build_read_result` after."""

import functools
import os
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache, compute_hash
from encyclopedia.cache.incremental_stage import StageOutput
from encyclopedia.diagnostics import Problem, Refusal, SourceLocation
from encyclopedia.diagnostics.access import require_access
from encyclopedia.model.bibliography import Bibliography
from encyclopedia.model.citation import CitationKey, CitationResolution, Lock
from encyclopedia.model.history import ProjectHistory
from encyclopedia.model.project import ENTRIES_FILE, FORMAT_VERSION, PROJECT_REPO, PROJECT_SUBDIRECTORY, Project
from encyclopedia.model.records import Book, TermUsage
from encyclopedia.model.review import Reviews
from encyclopedia.model.settings import Repo
from encyclopedia.model.stage_results import ReadResult, ReadSummary, ResolvedPage
from encyclopedia.read.citations.citing_texts import CitingTexts, read_source_text
from encyclopedia.read.citations.pin_inheritance import inherit_pins
from encyclopedia.read.citations.resolutions import assign_pin_commits
from encyclopedia.read.citations.tracking import CitationTracker
from encyclopedia.read.file_system import DiskFileSystem, FileSystem
from encyclopedia.read.git.repository import Repository, RepositoryRegistry
from encyclopedia.read.git.repository_provenance import compute_provenance
from encyclopedia.read.privacy.private_books import hide_private_remotes
from encyclopedia.read.project.entry_history import read_project_history
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.loader import complete_project, read_entry_files
from encyclopedia.read.project.missing_settings import merge_missing_repositories, merge_selector_problems
from encyclopedia.read.project.provenance import find_no_commit_reasons, track_project_files
from encyclopedia.read.project.required_keys import find_missing_keys
from encyclopedia.read.repository_links import apply_link_settings, mark_external_citations
from encyclopedia.read.state_files import read_lock, read_reviews
lazy from encyclopedia.read.bibliography.resolution import resolve_bibliography
lazy from encyclopedia.read.books.book_index import index_books, merge_macros
lazy from encyclopedia.read.citations.failures import mark_failures
lazy from encyclopedia.read.editions.html_index import HtmlIndex
lazy from encyclopedia.read.records.source_index import SourceIndex

# A struct evaluates its annotations, which would resolve the lazy import. An alias is evaluated only on demand.
type _OptionalSourceIndex = SourceIndex | None
type _OptionalHtmlIndex = HtmlIndex | None


class OpenSources(Struct, frozen=True):
    """A project's own files, parsed, and its open repositories. See `ReadResult` for the fields that both have.

    `source_index` is None in a project with neither entries nor books.
    """

    root: Path
    sources_directory: Path
    revisions: Mapping[str, str]
    project: Project
    files: ProjectFiles
    lock: Lock | None
    reviews: Reviews | None
    repos: RepositoryRegistry
    source_index: _OptionalSourceIndex
    html_index: _OptionalHtmlIndex
    term_usages: dict[str, tuple[TermUsage, ...]]
    affected_entry_ids: set[str]
    get_location_hash: Callable[[], bytes]


def resolve_project_root(directory: Path) -> Path:
    """Return `directory`, or its subdirectory for projects if only that one has an entries file."""
    subdirectory = directory / PROJECT_SUBDIRECTORY
    is_nested = not os.path.lexists(directory / ENTRIES_FILE) and os.path.isfile(subdirectory / ENTRIES_FILE)
    return subdirectory.resolve() if is_nested else directory


def require_project(root: Path) -> None:
    """Raise `Refusal` if `root` is not a project directory."""
    if not (root / ENTRIES_FILE).is_file():
        require_access(root / ENTRIES_FILE)
        ancestor = next((directory for directory in root.parents if (directory / ENTRIES_FILE).is_file()), None)
        hint = f"pass --project {ancestor}" if ancestor else "start one with `encyclopedia init`, or pass --project DIR"
        raise Refusal(f"{root} is not a project: it has no {ENTRIES_FILE}", hint)


@contextmanager
def open_sources(
    root: Path,
    sources_directory: Path | None,
    cache: FunctionCache,
    problems: list[Problem],
    revisions: Mapping[str, str],
) -> Iterator[OpenSources]:
    """Parse the project in `root` and index its books. The repositories stay open until the context exits.

    The lock and the reviews are read from the working tree, whatever `revisions` says. `sources_directory`
    overrides the setting `sources`.
    """
    working_tree = DiskFileSystem(root)
    with ExitStack() as stack:
        with _open_project_revision(working_tree, root, revisions.get(PROJECT_REPO, "")) as file_system:
            files = ProjectFiles(file_system, problems)
            entry_files = read_entry_files(files, cache)
            settings, has_entries = entry_files.settings, bool(entry_files.entry_sources)
            sources_directory = sources_directory or settings.site.resolve_sources_directory(root)
            repos = stack.enter_context(
                _open_repositories(settings, has_entries, root, sources_directory, problems, revisions, cache)
            )
            merge_missing_repositories(settings, root, sources_directory, problems)
            html_index = HtmlIndex(settings, repos, cache, problems) if settings.html_directories else None
            # A project of notes alone avoids importing the book readers.
            books = index_books(settings, repos, html_index, cache, problems) if settings.books else []
            if books:
                entry_files = replace(entry_files, settings=replace(settings, macros=merge_macros(settings, books)))
            project = complete_project(entry_files, files, root, cache, repos)
            problems += find_missing_keys(project) if files.is_complete else ()
        lock, reviews = read_lock(working_tree, cache, problems), read_reviews(working_tree, cache, problems)
        source_index = None
        if has_entries or books:
            source_index = SourceIndex(project, books, repos, lock or Lock(FORMAT_VERSION), cache, problems)
        usages = source_index.find_term_usages() if source_index else ({}, set())
        get_location_hash = functools.cache(functools.partial(_compute_location_hash, project, root, sources_directory))
        yield OpenSources(
            root,
            sources_directory,
            revisions,
            project,
            files,
            lock,
            reviews,
            repos,
            source_index,
            html_index,
            *usages,
            get_location_hash,
        )


def _compute_location_hash(project: Project, root: Path, sources_directory: Path) -> bytes:
    directories = [repo.resolve_directory(name, sources_directory) for name, (repo, _) in project.repos.items()]
    return compute_hash((list(map(str, (root, *directories))), project.list_toml_locations()))


def build_read_result(
    sources: OpenSources, pages: StageOutput[ResolvedPage, ReadSummary], cache: FunctionCache
) -> ReadResult:
    """Track the citations of `pages`, and determine the provenance of everything that was read."""
    project, files, source_index = sources.project, sources.files, sources.source_index
    resolutions = mark_external_citations(_resolve_citations(sources, pages, cache), project)
    books = [metadata.book for metadata in source_index.book_metadata] if source_index else []
    if source_index:
        merge_selector_problems(project, books, source_index.has_terms, files.problems)
    bibliography = _read_bibliography(sources, books, pages, cache)
    if project_repo := sources.repos.by_name.get(PROJECT_REPO):
        track_project_files(project, files, project_repo, (result.summary for result in pages.summaries.values()))
    provenance = apply_link_settings(hide_private_remotes(compute_provenance(sources.repos, cache), project), project)
    no_commit_reasons, history = {}, ProjectHistory()
    if project_repo:
        no_commit_reasons = find_no_commit_reasons(project, files, project_repo, provenance[PROJECT_REPO])
        # Other revisions are read only for comparison, and no page is built from them.
        if project_repo.git and project_repo.history and not sources.revisions:
            history = read_project_history(project, files, project_repo.git, project_repo.history, cache)
    return ReadResult(
        root=sources.root,
        sources_directory=sources.sources_directory,
        project_revision=sources.revisions.get(PROJECT_REPO, ""),
        project=project,
        books=books,
        book_indexes=list(source_index.books) if source_index else [],
        bibliography=bibliography,
        summaries=pages.summaries,
        resolved_pages=pages.pages,
        term_usages=sources.term_usages,
        affected_entry_ids=sources.affected_entry_ids,
        citation_resolutions=assign_pin_commits(resolutions, provenance),
        provenance=provenance,
        head_commits={
            name: repo.head_commit for name, repo in sources.repos.by_name.items() if repo and repo.head_commit
        },
        history=history,
        book_commits=[book.find_newest_commit() for book in source_index.books] if source_index else [],
        no_commit_reasons=no_commit_reasons,
        lock=sources.lock,
        reviews=sources.reviews,
        toml_texts=files.toml_texts,
        entry_offsets=files.entry_offsets,
        is_complete=files.is_complete,
        get_source_text=functools.partial(_get_source_text, sources.root, files.toml_texts),
        find_section_anchor=source_index.find_section_anchor if source_index else lambda repo, path, line: "",
        html_index=sources.html_index,
        get_location_hash=sources.get_location_hash,
    )


def reopen_repositories(sources: ReadResult, names: Container[str] | None = None) -> closing[RepositoryRegistry]:
    """Return a context manager for the repositories of a project that has already been read, or only for `names`."""
    project, has_entries = sources.project, bool(sources.project.entry_sources)
    if names is not None:
        project = replace(project, repos={name: repo for name, repo in project.repos.items() if name in names})
        has_entries &= PROJECT_REPO in names
    return _open_repositories(project, has_entries, sources.root, sources.sources_directory, [], {})


def _resolve_citations(
    sources: OpenSources, pages: StageOutput[ResolvedPage, ReadSummary], cache: FunctionCache
) -> dict[CitationKey, CitationResolution]:
    """Resolve every citation. This happens in every build, including for pages whose summary was reused."""
    citation_keys = [key for result in pages.summaries.values() for key in result.summary.citation_keys]
    tracker, pins = CitationTracker(sources.repos, cache), sources.lock.pins if sources.lock else {}
    if PROJECT_REPO not in sources.revisions:
        texts = CitingTexts(sources.root, sources.project, sources.files.toml_texts, sources.files.entry_offsets)
        pins = inherit_pins(citation_keys, pins, tracker, texts, pages.pages, sources.sources_directory, cache)
    resolutions = tracker.resolve_citations(citation_keys, pins)
    if sources.source_index and resolutions:
        return mark_failures(resolutions, sources.source_index, sources.repos, cache)
    return resolutions


def _read_bibliography(
    sources: OpenSources, books: list[Book], pages: StageOutput[ResolvedPage, ReadSummary], cache: FunctionCache
) -> Bibliography:
    """Resolve the bibliography keys that `pages` cite, if the site or one of `books` has a bibliography."""
    project = sources.project
    is_declared = project.site.bibliography or any(book.bibliography_paths or book.bibliography_items for book in books)
    has_unread_book = any(
        settings.source and not book.is_available for book, (settings, _) in zip(books, project.books, strict=True)
    )
    bibliography = Bibliography()
    if not (is_declared or has_unread_book):
        return bibliography
    queries = {query: None for result in pages.summaries.values() for query in result.summary.bibliography_queries}
    if is_declared:
        bibliography = resolve_bibliography(queries, project, books, sources.files, sources.repos, cache)
    # An unresolved key may be in the bibliography of the unavailable book, which is already reported.
    return replace(bibliography, items=queries | bibliography.items) if has_unread_book else bibliography


def _open_repositories(
    project: Project,
    has_entries: bool,
    root: Path,
    sources_directory: Path,
    problems: list[Problem],
    revisions: Mapping[str, str],
    cache: FunctionCache | None = None,
) -> closing[RepositoryRegistry]:
    """Open the declared repositories and, if `has_entries`, the project directory as `PROJECT_REPO`."""
    declared = ({PROJECT_REPO: (Repo(), SourceLocation(ENTRIES_FILE))} if has_entries else {}) | project.repos
    for name, revision in revisions.items():
        if name in declared:
            repo, location = declared[name]
            declared[name] = replace(repo, rev=revision), location
    return closing(RepositoryRegistry(declared, root, sources_directory, problems, cache))


@contextmanager
def _open_project_revision(working_tree: DiskFileSystem, root: Path, revision: str) -> Iterator[FileSystem]:
    if revision:
        with closing(Repository(PROJECT_REPO, root, Repo(rev=revision))) as repository:
            yield repository.file_system
    else:
        yield working_tree


def _get_source_text(root: Path, toml_texts: dict[str, str], file: str) -> str:
    return toml_texts[file] if file in toml_texts else read_source_text(root, file)
