"""An existing project with its open repositories, in which `init` looks for the settings that the project lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import SourceLocation
from encyclopedia.model.citation import Reference, parse_reference
from encyclopedia.model.entry import Entry
from encyclopedia.model.project import ENTRIES_FILE, PROJECT_REPO, Project
from encyclopedia.model.settings import BookSettings, Repo
from encyclopedia.read.books.book_index import BookIndex
from encyclopedia.read.file_system import is_utf8
from encyclopedia.read.git.repository import Repository, RepositoryRegistry

_CODE_SPAN = re.compile(r"`([^`\n]+)`")

type SettingValue = str | tuple[str, ...] | Repo


class Suggestion(Struct, frozen=True):
    """A `value` for `key` in the table at `location`. `reason` says what was found, and may be empty."""

    location: SourceLocation
    key: str
    value: SettingValue
    reason: str = ""


class SuggestionContext:
    """`project`, its repositories, and the `suggestions` so far. `messages` say what could not be determined."""

    def __init__(self, root: Path, project: Project, repos: RepositoryRegistry, cache: FunctionCache) -> None:
        self.root, self.project, self.repos, self.cache = root, project, repos, cache
        self.suggestions: list[Suggestion] = []
        self.messages: list[str] = []
        self._repo_suggestions: dict[str, Suggestion] = {}
        self._paths_by_repo: dict[str, list[str]] = {}

    def add_setting(self, table: str | SourceLocation, key: str, value: SettingValue, reason: str = "") -> None:
        """Suggest `value` for `key` in `table`, which is a location or the name of a table in entries.toml."""
        location = SourceLocation(ENTRIES_FILE, (table,)) if isinstance(table, str) else table
        self.suggestions.append(Suggestion(location, key, value, reason))

    def update_repo(self, name: str, reason: str, **changes: object) -> None:
        """Suggest `changes` to the settings of the repository `name`, together with any earlier ones."""
        if previous := self._repo_suggestions.get(name):
            self.suggestions.remove(previous)
            reason = f"{previous.reason} {reason}"
        self.add_setting("repos", name, replace(self.get_repo_settings(name), **changes), reason)
        self._repo_suggestions[name] = self.suggestions[-1]

    def get_repo_settings(self, name: str) -> Repo:
        """Return the settings of the repository `name`, with the suggested changes."""
        if (suggestion := self._repo_suggestions.get(name)) and isinstance(suggestion.value, Repo):
            return suggestion.value
        return self.project.repos[name][0] if name in self.project.repos else Repo()

    def list_repositories(self) -> list[Repository]:
        """Return the declared repositories that are available."""
        return [repository for name, repository in self.repos.by_name.items() if repository and name != PROJECT_REPO]

    def list_paths(self, repository: Repository) -> list[str]:
        """Return the files of `repository` that git does not ignore."""
        if repository.name not in self._paths_by_repo:
            self._paths_by_repo[repository.name] = list(filter(is_utf8, repository.list_files()))
        return self._paths_by_repo[repository.name]

    def index_book(self, settings: BookSettings) -> BookIndex:
        """Read the book that `settings` describes, discarding its problems."""
        return BookIndex(
            settings, SourceLocation(ENTRIES_FILE, ("book",)), self.project, self.repos, None, self.cache, []
        )

    def list_entries(self, location: SourceLocation) -> list[Entry]:
        """Return the current entries of the volume whose table is at `location`, or else those of the main book."""
        volume_files = {item.file for _, item in self.project.books if item.key_path == ("volume",)}
        files = {location.file} if location.key_path == ("volume",) else None
        return [
            source.entry
            for source in self.project.entry_sources
            if not source.entry.retired
            and (source.location.file in files if files else source.location.file not in volume_files)
        ]

    @cached_property
    def cited_paths(self) -> dict[str, Counter[str]]:
        """By repository name, declared or not, the number of times that entries name each path."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for source in self.project.entry_sources:
            for reference in _list_references(source.entry):
                counts[reference.repo][reference.path] += 1
        return counts


def _list_references(entry: Entry) -> Iterator[Reference]:
    texts = [span for text in _list_strings(to_builtins(entry)) for span in _CODE_SPAN.findall(text)]
    texts += [
        *entry.evidence,
        *(item.source for item in entry.measurement),
        *(item.record for item in entry.invariance),
    ]
    texts += (text.replace(":", "/", 1) for text in entry.lean)
    texts += (f"{item.repo}/{item.file}" for items in (entry.cells, entry.errata, entry.results) for item in items)
    return filter(None, map(parse_reference, texts))


def _list_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_strings(item)
