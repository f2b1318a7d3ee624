"""Decide which book a new project accompanies."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.settings import Repo
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.reader import ReaderOptions
from encyclopedia.read.books.registry import FORMATS, find_format
from encyclopedia.read.file_system import DiskFileSystem, read_text_or_empty, require_utf8
from encyclopedia.read.git.repository import Repository
from encyclopedia.read.git.worktree import find_worktree_root
from encyclopedia.read.project.book_candidates import MUCH_LARGER_FACTOR, BookCandidate, BookFinder
from encyclopedia.read.project.layout_detection import DetectedLayout
lazy from encyclopedia.commands.init.lean_detection import find_lean_directories

_MAX_LISTED_CANDIDATES = 20
_LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}(?:-[a-zA-Z0-9]{1,8})*")


class SelectedBook(Struct, frozen=True):
    """A book, whose paths are relative to `repository_root`."""

    repository_root: Path
    candidate: BookCandidate
    term_commands: tuple[str, ...] = ()
    title: str = ""
    lean_paths: tuple[str, ...] = ()
    language: str = ""


def select_named_book(root: Path, book_path: Path, messages: list[str]) -> SelectedBook:
    """Return the book that `--book` names as `book_path`, which is relative to `root` or the current directory."""
    path = next((path for path in (root / book_path, book_path) if path.exists()), None)
    if path is None:
        raise Refusal(f"{book_path} does not exist", "pass the book's root file to --book")
    path = path.resolve()
    directory = path if path.is_dir() else path.parent
    repository_root = root if path.is_relative_to(root) else find_worktree_root(directory) or directory
    relative_path = path.relative_to(repository_root).as_posix()
    require_utf8(relative_path)
    if not (path.is_dir() or find_format(relative_path)):
        hint = f"name one of {', '.join(book_format.root_pattern for book_format in FORMATS)}"
        raise Refusal(f"{book_path} is not the root file of a known book format", hint)
    with _open_finder(repository_root) as finder:
        if not path.is_dir():
            finder.require_readable(relative_path)
            return SelectedBook(repository_root, BookCandidate(relative_path))
        candidates = finder.find_candidates("" if relative_path == "." else relative_path)
        if not candidates:
            raise Refusal(f"no book was found in {book_path}", "pass the book's root file to --book")
        # Standalone chapters have no file that could name them, so their directory does.
        candidates = [candidate for candidate in candidates if candidate.path == relative_path] or candidates
        return SelectedBook(repository_root, _require_choice(finder, candidates, messages))


def detect_book(root: Path, layout: DetectedLayout, messages: list[str]) -> SelectedBook | None:
    """Return the book under `root`, or None if there is none or the Markdown files of `layout` take precedence.

    Raise `Refusal` if there are several books and none is clearly the main one.
    """
    if not root.exists():
        return None
    with _open_finder(root) as finder:
        all_candidates = finder.find_candidates()
        candidates = [candidate for candidate in all_candidates if _overrides_layout(finder, root, candidate, layout)]
        if candidates:
            return SelectedBook(root, _require_choice(finder, candidates, messages))
    _report_unused_candidates(all_candidates, messages)
    return None


def detect_enclosing_book(root: Path, messages: list[str]) -> SelectedBook | None:
    """Return the clear main book of the git repository of which `root` is a subdirectory, or None."""
    repository_root = find_worktree_root(root) or root
    if repository_root == root:
        return None
    with _open_finder(repository_root) as finder:
        candidates = finder.find_candidates()
        if finder.choose_candidate(candidates)[0]:
            return SelectedBook(repository_root, _require_choice(finder, candidates, messages))
    _report_unused_candidates(candidates, messages)
    return None


def inspect_book(project_root: Path, book: SelectedBook, messages: list[str]) -> SelectedBook:
    """Return `book` with its `term_commands`, `title`, `lean_paths` and `language`.

    The parsed book is left in the cache of `project_root`. A Markdown book without term commands is parsed only once.
    """
    project_root.mkdir(parents=True, exist_ok=True)
    with _open_finder(book.repository_root, project_root) as finder:
        term_commands = finder.propose_term_commands(book.candidate)
        parsed_book = finder.read_book(book.candidate, ReaderOptions(term_commands))
    lean_paths: tuple[str, ...] = ()
    if any(label.annotations for chapter in parsed_book.chapters for label in chapter.labels):
        lean_paths = find_lean_directories(DiskFileSystem(book.repository_root), book.candidate.path)
        finding = f"are in {', '.join(lean_paths)}" if lean_paths else "were not found: set `lean` under [book]"
        messages.append(f"It is a Lean blueprint. Its Lean sources {finding}.")
    # Sphinx writes a tag with an underscore, as in "zh_CN".
    language = parsed_book.language.replace("_", "-")
    language = language if _LANGUAGE_TAG.fullmatch(language) else ""
    return replace(book, term_commands=term_commands, title=parsed_book.title, lean_paths=lean_paths, language=language)


@contextmanager
def _open_finder(repository_root: Path, cache_root: Path | None = None) -> Iterator[BookFinder]:
    """Yield a finder. Without `cache_root` its cache is temporary, so that a refusal leaves nothing behind."""
    with TemporaryDirectory() as temporary_root, closing(Repository("book", repository_root, Repo())) as repository:
        cache = PersistentCache(cache_root or Path(temporary_root))
        with cache.acquire_lock():
            yield BookFinder(repository_root, BookFiles(repository, cache))
            if cache_root:
                cache.save_changes()


def _overrides_layout(finder: BookFinder, root: Path, candidate: BookCandidate, layout: DetectedLayout) -> bool:
    """Return whether `candidate` is the main content of `root`, and not a paper beside Markdown chapters or notes."""
    file_system = DiskFileSystem(root)
    if paths := {path for pattern in layout.chapter_patterns for path in file_system.find_files(pattern)}:
        sizes = finder.measure_files(candidate)
        chapter_size = sum(len(read_text_or_empty(file_system, path)) for path in paths)
        return not paths.isdisjoint(sizes) or sum(sizes.values()) > MUCH_LARGER_FACTOR * chapter_size
    return not layout.is_wiki or candidate.depth == 0


def _require_choice(finder: BookFinder, candidates: Sequence[BookCandidate], messages: list[str]) -> BookCandidate:
    """Return the preferable one of `candidates` and append the reason to `messages`, or raise `Refusal`."""
    choice, reasons = finder.choose_candidate(candidates)
    if choice is None:
        # The largest come first, since they are the likeliest.
        candidates = sorted(candidates, key=lambda candidate: -sum(finder.measure_files(candidate).values()))
        message = f"there are several books, and none is clearly the main one: {_format_candidates(candidates)}"
        raise Refusal(message, "choose one with `encyclopedia init --book FILE`, or name a new directory to use none")
    if others := [candidate for candidate in candidates if candidate != choice]:
        messages.append(
            f"Chose {_format_candidates([choice])} over {_format_candidates(others)}, since {' and '.join(reasons)}. "
            "For another, delete entries.toml and pass --book FILE."
        )
    else:
        messages.append(f"Found the book {_format_candidates([choice])}.")
    if choice.chapter_paths:
        messages.append(f"Check the order of `chapters`, which follows {choice.order_path or 'the file names'}.")
    return choice


def _report_unused_candidates(candidates: Sequence[BookCandidate], messages: list[str]) -> None:
    if candidates:
        names = _format_candidates(candidates)
        messages.append(f"Not used as the book: {names}. To use one, delete entries.toml and pass --book FILE.")


def _format_candidates(candidates: Sequence[BookCandidate]) -> str:
    names = [
        f"{candidate.path}/ ({len(candidate.chapter_paths)} LaTeX chapters)"
        if candidate.chapter_paths
        else candidate.path
        for candidate in candidates[:_MAX_LISTED_CANDIDATES]
    ]
    return ", ".join(names) + f" and {len(candidates) - len(names):,} more" * (len(candidates) > len(names))
