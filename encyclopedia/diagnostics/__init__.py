"""Problems, their source locations, and the exceptions that carry them."""

from collections.abc import Collection
from itertools import accumulate
from typing import Literal

from msgspec import Struct
lazy from rapidfuzz import fuzz, process

Severity = Literal["error", "warning", "note"]
KeyPath = tuple[str | int, ...]


class SourceLocation(Struct, frozen=True, array_like=True, gc=False):
    """A location in a source file. Lines and columns count characters from 1, and 0 means unknown.

    With a `key_path`, the location is a TOML value (or its key, if `is_on_key`), and `line` and `column` count within
    that value's text. Its position in the file is computed only if it is reported. Without a `file`, the location is
    relative: see `Problem.resolve_location`.
    """

    file: str = ""
    key_path: KeyPath = ()
    line: int = 0
    column: int = 0
    length: int = 0
    is_on_key: bool = False

    def locate_child(self, *keys: str | int) -> SourceLocation:
        """Return the location of the TOML value that `keys` select under this value."""
        return SourceLocation(self.file, (*self.key_path, *keys))

    def locate_key(self, key: str) -> SourceLocation:
        """Return the location of the name `key` in this table, as opposed to its value."""
        return SourceLocation(self.file, (*self.key_path, key), is_on_key=True)

    def locate_position(self, line: int, column: int, length: int = 0) -> SourceLocation:
        """Return the location of `line` and `column`, counted within the text that starts at this location."""
        if line == 0:
            return self
        if line == 1 and self.column:
            column += self.column - 1
        return SourceLocation(self.file, self.key_path, line + max(self.line, 1) - 1, column, length)


def locate_offset(text: str, offset: int, length: int = 0, file: str = "") -> SourceLocation:
    """Return the location of `offset` in `text`. For many offsets in one text, bisect `compute_line_offsets`."""
    return SourceLocation(file, (), text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset), length)


def compute_line_offsets(lines: list[str]) -> list[int]:
    """Return the start offset of each of `lines`, followed by the offset at which a next line would start."""
    return list(accumulate([len(line) + 1 for line in lines], initial=0))


class Problem(Struct, frozen=True, array_like=True):
    """An error, warning or note, as a value. `code` is listed in `codes.py` and determines the severity.

    A function that does not know where its input was written leaves `location` empty or relative. Its caller completes
    it with `replace_location` or `resolve_location`.
    """

    code: str
    message: str
    location: SourceLocation = SourceLocation()
    hint: str = ""

    def resolve_location(self, base: SourceLocation) -> Problem:
        """Return a copy whose relative location is resolved against `base`.

        A result with relative locations does not depend on where its text or table is, so it can be cached.
        """
        relative = self.location
        if relative.key_path:
            location = SourceLocation(
                base.file,
                base.key_path + relative.key_path,
                relative.line,
                relative.column,
                relative.length,
                relative.is_on_key,
            )
        else:
            location = base.locate_position(relative.line, relative.column, relative.length)
        return self.replace_location(location)

    def replace_location(self, location: SourceLocation) -> Problem:
        """Return a copy that is reported at `location`."""
        return Problem(self.code, self.message, location, self.hint)


class Diagnostic(Struct, frozen=True):
    """A problem as it is reported, with its severity and its position in a file relative to the project."""

    severity: Severity
    code: str
    file: str
    line: int
    column: int
    message: str
    hint: str = ""
    length: int = 0
    source: str = ""


class Refusal(Exception):
    """A command cannot continue, for a reason that the user can correct."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class ProblemError(Exception):
    """Base class of the exceptions that carry a `Problem`. A stage catches them and reports `problem`."""

    def __init__(self, problem: Problem) -> None:
        # No `super().__init__`: `args` must stay the subclass's own arguments, so that a worker can pickle the error.
        self.problem = problem

    def __str__(self) -> str:
        return self.problem.message


class TemplateRenderError(ProblemError):
    """A template failed to compile or render."""


def suggest_closest_name(name: str, candidates: Collection[str]) -> str:
    """Return a hint that names the one of `candidates` most similar to `name`, or "" if none is similar."""
    best_match = process.extractOne(name, list(candidates), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=70)
    return f'did you mean "{best_match[0]}"?' if best_match else ""
