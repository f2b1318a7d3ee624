"""Find the books in a repository, and choose one if there is a clear reason."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from encyclopedia.model.book import ParsedBook
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.reader import BookReader, ReaderOptions
from encyclopedia.read.books.registry import find_format
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError, is_utf8, read_text_or_empty
from encyclopedia.read.privacy.git_ignore import find_git_ignored_paths
from encyclopedia.read.project.latex_documents import LatexDocuments

# A book is much larger than another if it has this many times as much text.
MUCH_LARGER_FACTOR = 4
_GENERATED_DIRECTORIES = ("node_modules", "site-packages", "_build", "_book", "_site", "_freeze", "_extensions")


class BookCandidate(Struct, frozen=True):
    """A book. `path` is its root file or, if `chapter_paths` lists standalone chapters, their directory.

    `order_path` is the file that gave the order of `chapter_paths`, if any.
    """

    path: str
    chapter_paths: tuple[str, ...] = ()
    order_path: str = ""

    @property
    def directory(self) -> str:
        """The directory of the root file or the chapters, which is "." at the top."""
        return self.path if self.chapter_paths else posixpath.dirname(self.path) or "."

    @property
    def depth(self) -> int:
        """The number of components of `directory`."""
        return len(Path(self.directory).parts)

    @property
    def is_in_blueprint_directory(self) -> bool:
        """Whether the book is where leanblueprint keeps its sources."""
        return Path(self.directory).parts[-2:] == ("blueprint", "src")

    @property
    def is_latex(self) -> bool:
        """Whether the book is written in LaTeX, as opposed to having a configuration file."""
        return bool(self.chapter_paths) or self.path.lower().endswith(".tex")


class BookFinder:
    """Finds and compares the books among `files`, which are those of the repository at `root`."""

    def __init__(self, root: Path, files: BookFiles) -> None:
        self._file_system, self._files = DiskFileSystem(root), files
        self._latex = LatexDocuments(self._file_system)
        self._text_sizes: dict[BookCandidate, dict[str, int]] = {}

    def find_candidates(self, directory: str = "") -> list[BookCandidate]:
        """Return the books under `directory`, from the top down. Generated and git-ignored files are skipped."""
        paths = self._file_system.list_files(directory, self._is_skipped_directory)
        paths = [path for path in paths if find_format(path) and is_utf8(path)]
        ignored_paths = find_git_ignored_paths(self._file_system, "", paths, self._files.cache) if paths else set()
        paths = [path for path in paths if path not in ignored_paths]
        root_paths = list(filter(self._is_book_root, paths))
        # A document that another one includes is a chapter, a figure or the text that several editions share.
        included_paths = {path for root_path in root_paths for path in self._latex.list_included_files(root_path)}
        paths_by_directory: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if path.endswith(".tex") and path not in included_paths:
                paths_by_directory[posixpath.dirname(path) or "."].append(path)
        candidates = []
        for parent, sibling_paths in paths_by_directory.items():
            if chapter_paths := self._latex.find_standalone_chapters(sibling_paths):
                chapter_paths, order_path = self._latex.sort_chapters(chapter_paths)
                candidates.append(BookCandidate(parent, tuple(chapter_paths), order_path))
                included_paths.update(chapter_paths)
        candidates += (BookCandidate(path) for path in root_paths if path not in included_paths)
        return sorted(candidates, key=lambda candidate: (candidate.depth, candidate.path))

    def choose_candidate(self, candidates: Sequence[BookCandidate]) -> tuple[BookCandidate | None, list[str]]:
        """Return the one of `candidates` that is preferable to every other, or None, and the reasons."""
        for candidate in candidates:
            reasons = [self._explain_preference(candidate, other) for other in candidates if other != candidate]
            if all(reasons):
                return candidate, list(dict.fromkeys(reasons))
        return None, []

    def measure_files(self, candidate: BookCandidate) -> dict[str, int]:
        """Return the number of characters in each file of the text of `candidate`."""
        if candidate not in self._text_sizes:
            if candidate.is_latex:
                root_paths = candidate.chapter_paths or (candidate.path,)
                paths = set(root_paths).union(*map(self._latex.list_included_files, root_paths))
                sizes = {path: self._latex.count_characters([path]) for path in paths}
            else:
                paths = set(_load_reader(candidate.path).list_chapter_paths(self._files, candidate.path))
                sizes = {path: len(read_text_or_empty(self._file_system, path)) for path in paths}
            self._text_sizes[candidate] = sizes
        return self._text_sizes[candidate]

    def propose_term_commands(self, candidate: BookCandidate) -> tuple[str, ...]:
        """Return the markers of the terms of `candidate`. Of standalone chapters, the largest stands for all."""
        path = max(
            candidate.chapter_paths, key=lambda path: self._latex.count_characters([path]), default=candidate.path
        )
        return _load_reader(path).propose_term_commands(self._files, path)

    def require_readable(self, path: str) -> None:
        """Raise `SourceReadError` if `path` is not a UTF-8 text file."""
        self._files.read_text(path)

    def read_book(self, candidate: BookCandidate, options: ReaderOptions) -> ParsedBook:
        """Return the parsed `candidate`, or an empty book if it has no root file."""
        if candidate.chapter_paths:
            return ParsedBook()
        return _load_reader(candidate.path).read_book(self._files, candidate.path, options)

    def _explain_preference(self, candidate: BookCandidate, other: BookCandidate) -> str:
        """Return why `candidate` is more likely than `other` to be the repository's book, or "" if it is not."""
        if candidate.directory == other.directory:
            match posixpath.basename(candidate.path), posixpath.basename(other.path):
                case "web.tex", "print.tex":
                    return "it is the web edition"
                case "myst.yml", "_toc.yml":
                    return "myst.yml supersedes _toc.yml"
                case ("print.tex", "web.tex") | ("_toc.yml", "myst.yml"):
                    return ""
        size, other_size = (sum(self.measure_files(book).values()) for book in (candidate, other))
        if other_size > MUCH_LARGER_FACTOR * size:
            return ""
        if size > MUCH_LARGER_FACTOR * other_size:
            return "it is much larger"
        if candidate.is_in_blueprint_directory != other.is_in_blueprint_directory:
            return "it is the Lean blueprint" * candidate.is_in_blueprint_directory
        if candidate.depth < other.depth:
            return "it is nearer the top"
        if candidate.depth == other.depth and other.is_latex and not candidate.is_latex:
            return "its format can generate LaTeX"
        return ""

    def _is_book_root(self, path: str) -> bool:
        with suppress(SourceReadError):
            return _load_reader(path).is_book_root(self._files, path)
        return False

    def _is_skipped_directory(self, path: str) -> bool:
        with suppress(SourceReadError):
            return posixpath.basename(path) in _GENERATED_DIRECTORIES or self._file_system.is_output_directory(path)
        return True


def _load_reader(path: str) -> BookReader:
    book_format = find_format(path)
    assert book_format is not None
    return book_format.load_reader()
