"""Find and parse the invariance registry files, in the project and in the declared repositories."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.citation import Reference
from encyclopedia.model.project import ENTRIES_FILE, PROJECT_REPO, Project
from encyclopedia.model.settings import DEFAULT_REGISTRY_PATTERNS
from encyclopedia.read.file_system import SourceReadError, read_text_or_empty
from encyclopedia.read.git.repository import Repository, RepositoryRegistry
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.toml import parse_toml


class RegistryFile(Struct, frozen=True):
    """A parsed registry. `file` is relative to the project, and `origin` is set if it is in a declared repository."""

    file: str
    document: dict[str, Any]
    origin: Reference | None = None


class RegistryLoader:
    """Loads the files that `registries` matches.

    After `load_registries`, `is_complete` is false if a registry in a repository could not be read.
    """

    def __init__(self, project: Project, files: ProjectFiles, repos: RepositoryRegistry) -> None:
        self._project, self._files, self._repos = project, files, repos
        self._real_paths: set[str] = set()
        self.is_complete = True

    def load_registries(self) -> list[RegistryFile]:
        """Return each matched file once. A pattern that matches nothing in the project is tried as `repo/path`."""
        registries: list[RegistryFile] = []
        for index, pattern in enumerate(self._project.site.registries):
            location = SourceLocation(ENTRIES_FILE, ("site", "registries", index))
            repo_name, _, repo_pattern = pattern.replace("\\", "/").partition("/")
            is_default = pattern in DEFAULT_REGISTRY_PATTERNS
            is_repo_pattern = repo_name in self._project.repos and repo_name != PROJECT_REPO and not is_default
            paths = self._files.find_toml_files(pattern, location)
            if is_repo_pattern and not paths:
                registries += self._load_repository_files(repo_name, repo_pattern, location)
                continue
            if not paths and not is_default:
                self._report_unused_pattern(pattern, location)
            registries += (
                RegistryFile(path, self._files.load_toml(path) or {}) for path in paths if self._register_path(path)
            )
        return registries

    def select_unread_registries(
        self, repository: Repository, paths: list[str], entry_ids: Container[str]
    ) -> list[str]:
        """Return those of `paths` that are registries for some of `entry_ids`, and were not loaded or returned yet."""
        return [
            path
            for path in paths
            if self._register_path(os.path.join(repository.directory, path))
            and _names_any_entry(parse_toml(read_text_or_empty(repository.file_system, path), []) or {}, entry_ids)
        ]

    def report_unread_registries(self, entry_ids: Container[str]) -> None:
        """Report each repository that has registries at the default location which `registries` does not match."""
        for name, repository in self._repos.by_name.items():
            if repository and name != PROJECT_REPO and self._project.site.registries:
                for pattern in DEFAULT_REGISTRY_PATTERNS:
                    with suppress(SourceReadError):
                        self._report_unread_matches(repository, pattern, entry_ids)

    def _report_unread_matches(self, repository: Repository, pattern: str, entry_ids: Container[str]) -> None:
        if paths := self.select_unread_registries(repository, repository.file_system.find_files(pattern), entry_ids):
            name, count = repository.name, format_count(len(paths), "invariance registry", "invariance registries")
            message = f'the repository "{name}" has {count} that no page shows, such as {paths[0]}'
            hint = f'add "{name}/{pattern}" to `registries` under [site]'
            self._files.problems.append(Problem("unread-registry", message, self._project.repos[name][1], hint))

    def _register_path(self, path: str) -> bool:
        """Return whether this is the first call for the file at `path`, which is absolute or in the project."""
        real_path = os.path.realpath(self._repos.root / path)
        is_new = real_path not in self._real_paths
        self._real_paths.add(real_path)
        return is_new

    def _load_repository_files(self, name: str, pattern: str, location: SourceLocation) -> Iterator[RegistryFile]:
        problems, repository = self._files.problems, self._repos.by_name[name]
        if repository is None:
            self.is_complete = False
            if self._project.repos[name][0].external:
                message, hint = f'the repository "{name}" is external, so it is not read', "remove this pattern"
                problems.append(Problem("bad-value", message, location, hint))
            return
        try:
            paths = repository.file_system.find_files(pattern)
            repository.track_patterns([pattern], is_shared=True)
            if not paths:
                self._report_unused_pattern(f"{name}/{pattern}", location)
            for path in paths:
                if self._register_path(file := self._repos.get_project_relative_path(name, path)):
                    document = parse_toml(repository.read_text(path), problems, file)
                    self.is_complete &= document is not None
                    yield RegistryFile(file, document or {}, Reference(name, path))
        except SourceReadError as error:
            self.is_complete = False
            problems.append(error.problem.replace_location(location))

    def _report_unused_pattern(self, pattern: str, location: SourceLocation) -> None:
        hint = "write a pattern in the project, or start it with a name from [repos]"
        self._files.problems.append(Problem("unused-pattern", f'no file matches "{pattern}"', location, hint))


def list_entry_ids(tables: object) -> list[str]:
    """Return the strings under `entries` in `tables`, which is an unvalidated array of TOML tables."""
    values = (table.get("entries") for table in tables if isinstance(table, dict)) if isinstance(tables, list) else ()
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str)]


def _names_any_entry(document: dict[str, Any], entry_ids: Container[str]) -> bool:
    return any(name in entry_ids for key in ("test", "transformation") for name in list_entry_ids(document.get(key)))
