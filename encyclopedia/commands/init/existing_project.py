"""Find the settings that an existing project lacks, by looking at its repositories. Nothing is written."""

import posixpath
from contextlib import closing
from glob import escape
from pathlib import Path

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.commands.init.book_settings import suggest_book_settings
from encyclopedia.commands.init.edition_settings import suggest_edition_settings
from encyclopedia.commands.init.html_discovery import find_html_sites, get_remote_url
from encyclopedia.commands.init.previous_site import PreviousSite
from encyclopedia.commands.init.suggestion_context import Suggestion, SuggestionContext
from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.settings import DEFAULT_REGISTRY_PATTERNS
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError, read_text_or_empty
from encyclopedia.read.git.repository import RepositoryRegistry
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.loader import complete_project, read_entry_files
from encyclopedia.read.project.missing_settings import find_sources_directory
from encyclopedia.read.project.registry_files import RegistryLoader, list_entry_ids
from encyclopedia.read.project.required_keys import has_key
from encyclopedia.read.toml import parse_toml

_CONVENTIONAL_KEYS = ("example", "conditions", "first_stated", "evidence")
# With fewer entries, a key that all of them have is no evidence of a convention.
_MIN_ENTRIES_FOR_CONVENTION = 20


def find_missing_settings(
    root: Path, sources_override: Path | None, cache: FunctionCache
) -> tuple[list[Suggestion], list[str]]:
    """Return the settings that the project at `root` lacks, and messages about what could not be determined."""
    files = ProjectFiles(DiskFileSystem(root), [])
    entry_files = read_entry_files(files, cache)
    if not files.is_complete:
        return [], ["No settings were looked for, since an entries file cannot be parsed."]
    project = entry_files.settings
    sources_directory = sources_override or project.site.resolve_sources_directory(root)
    sources, discovered_repo_names = find_sources_directory(project, root, sources_directory)
    sources_directory = (root / sources).resolve() if sources else sources_directory
    with closing(RepositoryRegistry(project.repos, root, sources_directory, [])) as repos:
        context = SuggestionContext(root, complete_project(entry_files, files, root, cache, repos), repos, cache)
        if sources:
            count = format_count(len(discovered_repo_names), "repository", "repositories")
            context.add_setting("site", "sources", sources, f"It has {count} that the project names.")
        try:
            _suggest_settings(context, files, sources_directory)
        except SourceReadError as error:
            raise Refusal(error.problem.message, error.problem.hint) from None
        return context.suggestions, context.messages


def _suggest_settings(context: SuggestionContext, files: ProjectFiles, sources_directory: Path) -> None:
    sites = find_html_sites(context)
    previous_site = PreviousSite(context, sites)
    books = suggest_book_settings(context)
    previous_site.suggest_settings(context.project.site.concordance or _suggest_concordance(context, files))
    _suggest_registries(context, files)
    book_sites = [site for site in sites if site not in previous_site.copies]
    for name in suggest_edition_settings(context, books, book_sites):
        if (repository := context.repos.by_name.get(name)) and (url := get_remote_url(repository)):
            if url in previous_site.repository_urls and name != PROJECT_REPO:
                context.update_repo(name, "The previous site links to its code host.", public=True)
            elif not context.get_repo_settings(name).url:
                context.messages.append(f"These settings keep {url} off the site. If it is public, set `public`.")
    _suggest_repositories(context, previous_site, sources_directory)
    if context.suggestions:
        _suggest_required_keys(context)


def _suggest_repositories(context: SuggestionContext, previous_site: PreviousSite, sources_directory: Path) -> None:
    """Suggest `external` for each absent repository, and a declaration for each cited one that is present."""
    for name, (settings, _) in context.project.repos.items():
        if not (
            settings.external or name == PROJECT_REPO or settings.resolve_directory(name, sources_directory).exists()
        ):
            url = settings.url or previous_site.find_repository_url(name)
            reason = "It is not here. Clone it if you can: nothing in an external repository is read or checked."
            context.update_repo(name, reason, external=True, url=url)
    directory_names = DiskFileSystem(sources_directory).list_directory("")
    for name, paths in sorted(context.cited_paths.items()):
        directory = sources_directory / name
        is_candidate = name not in context.project.repos and name in directory_names
        if is_candidate and paths and (directory / ".git").exists():
            context.update_repo(name, "Entries cite it, but it is not declared.", path=name)


def _suggest_concordance(context: SuggestionContext, files: ProjectFiles) -> str:
    """Suggest and return the project's TOML file whose [[row]] tables name entries, or return ""."""
    for path in (*files.file_system.find_files("*.toml"), *files.file_system.find_files("*/*.toml")):
        if path not in files.toml_texts:
            rows = (parse_toml(read_text_or_empty(files.file_system, path), []) or {}).get("row")
            if not context.project.pages.keys().isdisjoint(list_entry_ids(rows)):
                context.add_setting("site", "concordance", escape(path), "Its rows name entries.")
                return path
    return ""


def _suggest_registries(context: SuggestionContext, files: ProjectFiles) -> None:
    """Suggest a pattern for the registries, anywhere in a repository, that name an entry and are not read."""
    project = context.project
    if not project.site.registries:
        return
    loader = RegistryLoader(project, files, context.repos)
    has_registries = bool(loader.load_registries())
    patterns: list[str] = []
    file_count = 0
    for repository in context.list_repositories():
        toml_paths = [path for path in context.list_paths(repository) if path.endswith(".toml")]
        paths = loader.select_unread_registries(repository, toml_paths, project.pages)
        file_count += len(paths)
        for directory in dict.fromkeys(map(posixpath.dirname, paths)):
            siblings = [path for path in toml_paths if posixpath.dirname(path) == directory]
            pattern = posixpath.join(escape(directory), "*.toml")
            matches_all_siblings = pattern in DEFAULT_REGISTRY_PATTERNS or set(siblings) <= set(paths)
            selected = [pattern] if matches_all_siblings else [escape(path) for path in siblings if path in paths]
            patterns += (f"{repository.name}/{item}" for item in selected)
    if patterns:
        current = (
            project.site.registries if has_registries or project.site.registries != DEFAULT_REGISTRY_PATTERNS else ()
        )
        count = format_count(file_count, "registry names", "registries name")
        context.add_setting("site", "registries", (*current, *patterns), f"{count} entries.")


def _suggest_required_keys(context: SuggestionContext) -> None:
    project = context.project
    sources = [source for source in project.entry_sources if not source.entry.retired]
    if not project.site.required and len(sources) >= _MIN_ENTRIES_FOR_CONVENTION:
        keys = tuple(key for key in _CONVENTIONAL_KEYS if all(has_key(project, source, key) for source in sources))
        if keys:
            context.add_setting("site", "required", keys, "Optional: every entry has these today.")
