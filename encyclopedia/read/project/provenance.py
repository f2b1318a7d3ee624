"""Track the project files that entries display, and find the pages that differ from their committed version."""

import functools
from collections.abc import Iterable
from contextlib import suppress

from encyclopedia.model.address import fold_name
from encyclopedia.model.project import Article, EntrySource, Project
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.stage_results import ReadSummary
from encyclopedia.read.file_system import SourceReadError, iterate_path_prefixes
from encyclopedia.read.git.repository import Repository
from encyclopedia.read.project.entry_diff import ALL_ENTRIES, find_changed_entries
from encyclopedia.read.project.entry_history import list_figure_patterns
from encyclopedia.read.project.files import ProjectFiles


def track_project_files(
    project: Project, files: ProjectFiles, repository: Repository, summaries: Iterable[ReadSummary]
) -> None:
    """Register with `repository` each file that an entry may display, so that the commit on its page includes them."""

    @functools.cache
    def is_external(directory: str) -> bool:
        """Return whether `directory` is outside the project or inside a nested repository."""
        return any(
            ancestor == ".." or (ancestor and (repository.directory / ancestor / ".git").exists())
            for ancestor in iterate_path_prefixes(directory)
        )

    def list_project_files(pages: Iterable[EntrySource | Article]) -> list[str]:
        return [file for page in pages for file in _list_page_files(page) if not is_external(file.rpartition("/")[0])]

    repository.track_patterns([*files.searched_patterns, *list_figure_patterns(project)])
    entry_files = list_project_files(source for source in project.entry_sources if source.article or source.figure)
    if project.preamble_file and not is_external(project.preamble_file.rpartition("/")[0]):
        entry_files.append(project.preamble_file)
    for path in (*files.toml_texts, *entry_files):
        with suppress(SourceReadError):
            repository.read_bytes(path)
    embedded_names = {name for summary in summaries for name in summary.embedded_names}
    attachment_names = (
        {_fold_file_name(attachment.site_path) for attachment in project.attachments} if embedded_names else set()
    )
    if embedded_names:
        repository.track_paths(
            attachment.file for attachment in project.attachments if not is_external(attachment.file.rpartition("/")[0])
        )
    # Names are resolved only in the check stage, so any note may be the target of an embed.
    if any(
        _fold_file_name(name) not in attachment_names and not isinstance(project.pages.get(name), EntrySource)
        for name in embedded_names
    ):
        repository.add_supporting_files(
            {path: files.file_system.read_bytes(path) or b"" for path in list_project_files(project.articles)}
        )


def find_no_commit_reasons(
    project: Project, files: ProjectFiles, repository: Repository, provenance: Provenance
) -> dict[str, str]:
    """Return by page id the reason why a page cannot name a commit, omitting the pages that can."""
    reasons = {}
    if any(
        provenance.get_no_commit_reason(path)
        for path in (*provenance.committed_by_path, *provenance.support_committed_by_path)
        if path not in files.toml_texts
    ):
        shared_files = [project.preamble_file] if project.preamble_file else []
        reasons = {
            page_id: max(map(provenance.get_no_commit_reason, _list_page_files(page) + shared_files), default="")
            for page_id, page in project.pages.items()
        }
    toml_reasons = {path: provenance.get_no_commit_reason(path) for path in files.toml_texts}
    committed_paths = repository.list_committed_files(files.searched_patterns)
    toml_reasons |= {path: "uncommitted" for path in committed_paths if path not in files.toml_texts}
    if reason := max(toml_reasons.values(), default=""):
        paths = [path for path, path_reason in toml_reasons.items() if path_reason]
        reasons |= dict.fromkeys(_find_edited_entries(project, files, repository, paths), reason)
    return {page_id: reason for page_id, reason in reasons.items() if reason}


def _find_edited_entries(project: Project, files: ProjectFiles, repository: Repository, paths: list[str]) -> list[str]:
    """Return the ids of the entries whose values in the TOML files `paths` may differ from those at HEAD."""
    if head := repository.open_head():
        with suppress(SourceReadError):
            changes = find_changed_entries(head, files.file_system, paths, files.entry_offsets, project)
            if ALL_ENTRIES not in changes:
                return list(changes)
    return [source.entry.id for source in project.entry_sources]


def _list_page_files(page: EntrySource | Article) -> list[str]:
    if isinstance(page, Article):
        return [page.file]
    return [part.file for part in (page.article, page.figure) if part and not page.entry.retired]


def _fold_file_name(path: str) -> str:
    return fold_name(path.rpartition("/")[2].strip())
