"""The interface through which the check of one page reads the rest of the project."""

import functools
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.check.attachments import AttachmentIndex
from encyclopedia.check.bibliography import BibliographyResolver
from encyclopedia.check.page_index import PageIndex
from encyclopedia.diagnostics import Problem
from encyclopedia.model.citation import CitationResolution
from encyclopedia.model.lean import TheoremHistory
from encyclopedia.model.project import Macros, Project
from encyclopedia.model.records import Book
from encyclopedia.model.stage_results import LinkTarget, ReadResult, ResolvedPage


class ProjectFileReader(Protocol):
    """Access to the files that the project refers to."""

    def read_text(self, file: str) -> str:
        """Return the text of `file`."""

    def hash_file(self, file: str) -> str:
        """Return the hash that a review stores for `file`."""


class TheoremHistoryReader(Protocol):
    """The git history around each review."""

    def read_theorem_history(self, page_id: str, repo: str, path: str, /) -> TheoremHistory:
        """Return the theorems of `repo`/`path` around the review of `page_id`."""


class SharedCheckInputs(Struct, frozen=True):
    """The inputs that the checks of all pages share. `is_complete` is true if every TOML file was parsed."""

    macros: Macros
    is_complete: bool
    absent_root_files: tuple[str, ...]
    books: list[Book]
    has_bibliography: bool
    language: str
    # The URLs under [html].
    html_urls: tuple[str, ...]


class ProjectLookups:
    """Lookups that `tracker` records, so that a page is checked again when one of their results changes.

    Without `history`, the theorem facts that an older review did not store count as unknown.
    """

    def __init__(
        self,
        sources: ReadResult,
        page_index: PageIndex,
        files: ProjectFileReader,
        tracker: DependencyTracker,
        history: TheoremHistoryReader | None = None,
    ) -> None:
        project, summaries, resolutions = sources.project, sources.summaries, sources.citation_resolutions
        attachment_files = {attachment.site_path: attachment.file for attachment in project.attachments}

        # Many pages can cite the whole of one large file.
        hash_text = functools.cache(compute_hash)

        def get_citation_key(resolution: CitationResolution) -> object:
            texts = hash_text(resolution.text), hash_text(resolution.public_text)
            return replace(resolution, text="", public_text=""), texts

        def get_content_key(page_id: str) -> tuple[bytes, list[object]] | None:
            """Return a value that covers the resolved page and its citations, or None for a directory page."""
            if result := summaries.get(page_id):
                return result.content_hash, [get_citation_key(resolutions[key]) for key in result.summary.citation_keys]
            return None

        def is_repository_missing(name: str) -> bool:
            return name in sources.provenance and sources.provenance[name].git_state == "not available"

        def hash_attachment(site_path: str) -> str:
            return files.hash_file(attachment_files[site_path]) if site_path in attachment_files else ""

        def read_theorem_history(page_id: str, repo: str, path: str) -> TheoremHistory:
            return history.read_theorem_history(page_id, repo, path) if history else TheoremHistory()

        self.shared_inputs = SharedCheckInputs(
            project.macros,
            sources.is_complete,
            _list_absent_root_files(project),
            sources.books,
            sources.bibliography.is_declared,
            project.site.language,
            tuple(project.html_directories),
        )
        # Untracked, because a page reads only its own review, which is part of its input key.
        self.reviews = sources.reviews.review if sources.reviews else {}
        # Untracked, because a page reads only its own citations and those of a page from `get_resolved_page`.
        self.citation_resolutions = resolutions
        self.get_content_key = get_content_key
        self._resolved_pages = sources.resolved_pages

        self._match_full_address = page_index.match_full_address
        self._find_tracked_page = tracker.track_function(page_index.find_page)
        self.get_target = tracker.track_function(page_index.get_target)
        self.find_section = tracker.track_function(page_index.find_section)
        self.find_attachment = tracker.track_function(AttachmentIndex(project.attachments).find_attachment)
        bibliography = BibliographyResolver(sources.bibliography)
        self.find_bibliography_item = tracker.track_function(bibliography.find_bibliography_item)
        self.is_bibliography_item_unavailable = tracker.track_function(bibliography.is_item_unavailable)
        self.get_file_provenance = tracker.track_function(sources.get_file_provenance)
        self.is_repository_missing = tracker.track_function(is_repository_missing)
        self.find_section_anchor = tracker.track_function(sources.find_section_anchor)
        self.read_file_text = tracker.track_function(files.read_text)
        self.hash_file = tracker.track_function(files.hash_file)
        self.hash_attachment = tracker.track_function(hash_attachment)
        self.read_theorem_history = tracker.track_function(read_theorem_history)
        self._get_tracked_content_key = tracker.track_function(get_content_key)

    def find_page(self, name: str, directory: str, relative_first: bool) -> LinkTarget | Problem:
        """See `PageIndex.find_page`. All links by full address to one page share a query, which is validated once.

        That query has another result as soon as the address stops being that of an entry or article.
        """
        if address := self._match_full_address(name, directory, relative_first):
            return self._find_tracked_page(address, "", False)
        return self._find_tracked_page(name, directory, relative_first)

    def get_resolved_page(self, page_id: str) -> ResolvedPage | None:
        """Return another page and record the dependency on it, or return None for a directory page."""
        return self._resolved_pages[page_id] if self._get_tracked_content_key(page_id) else None


def _list_absent_root_files(project: Project) -> tuple[str, ...]:
    """Return those of `ROOT_FILES` that the site of `project` does not have."""
    has_entries = any(not source.entry.retired for source in project.entry_sources)
    is_written_by_name = {"objects.inv": has_entries, "sitemap.xml": bool(project.site.url)}
    return tuple([name for name, is_written in is_written_by_name.items() if not is_written])
