"""Read the project's own files, and report each failure at the file that caused it."""

from typing import Any

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.read.file_system import FileSystem, SourceReadError, decode_text
from encyclopedia.read.toml import parse_toml


class ProjectFiles:
    """Reads files from the project directory. `toml_texts` retains each TOML source, for locating its keys."""

    def __init__(self, file_system: FileSystem, problems: list[Problem]) -> None:
        self.file_system, self.problems = file_system, problems
        self.toml_texts: dict[str, str] = {}
        # The offset of each entry in its file, so that locating a key need not parse the other entries.
        self.entry_offsets: dict[str, list[int]] = {}
        # False if a file could not be parsed, in which case an unknown id may be defined in that file.
        self.is_complete = True
        # The glob patterns and absent paths at which a new TOML file would be read.
        self.searched_patterns: list[str] = []

    def find_files(self, pattern: str, location: SourceLocation) -> list[str]:
        """Return the files that match `pattern`. An error is reported at `location`, where the pattern is set."""
        try:
            return self.file_system.find_files(pattern)
        except SourceReadError as error:
            self.problems.append(error.problem.replace_location(location))
            return []

    def find_toml_files(self, pattern: str, location: SourceLocation) -> list[str]:
        """Return the result of `find_files`, and add `pattern` to `searched_patterns`."""
        self.searched_patterns.append(pattern)
        return self.find_files(pattern, location)

    def read_toml_text(self, path: str) -> str | None:
        """Return the text of the TOML file `path`, or None if it is absent or unreadable."""
        try:
            if (data := self.file_system.read_bytes(path)) is not None:
                self.toml_texts[path] = decode_text(data, path)
            else:
                self.searched_patterns.append(path)
        except SourceReadError as error:
            self.problems.append(error.problem.resolve_location(SourceLocation(path)))
            self.is_complete = False
        return self.toml_texts.get(path)

    def parse_toml_text(self, path: str) -> dict[str, Any] | None:
        """Return the tables of `path`, which `read_toml_text` must have read, or None if it is invalid."""
        tables = parse_toml(self.toml_texts[path], self.problems, path)
        self.is_complete &= tables is not None
        return tables

    def load_toml(self, path: str) -> dict[str, Any] | None:
        """Return the tables of the TOML file `path`, or None if it is absent or invalid."""
        return None if self.read_toml_text(path) is None else self.parse_toml_text(path)
