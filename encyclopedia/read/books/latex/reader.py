"""The reader of LaTeX books."""

import posixpath
import re

from encyclopedia.model.book import ParsedBook
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.latex.document_classes import NON_BOOK_CLASSES
from encyclopedia.read.books.reader import BookReader, ReaderOptions
from encyclopedia.read.file_system import SourceReadError
lazy from encyclopedia.read.books.latex.book import interpret_document, parse_book
lazy from encyclopedia.read.books.latex.term_proposals import propose_term_commands

# How many files are searched for the class and the start of the document.
MAX_ROOT_SEARCH_FILES = 30

_ROOT_SYNTAX = re.compile(
    r"\\documentclass\s*(?:\[[^\]]*\])?\s*\{\s*(?P<class>[^{}\s]+)|(?P<begin>\\begin\s*\{document\})"
    r"|\\input(?:\s*\{(?P<braced>[^{}]+)\}|\s+(?P<bare>[^\s{}\\%]+))|\\.|%.*"
)


class LatexReader(BookReader):
    """Reads a LaTeX document, or a fragment of one."""

    def read_book(self, files: BookFiles, root_path: str, options: ReaderOptions) -> ParsedBook:
        # The next edit needs the segments, even if this run does not.
        files.cache.retain_value(files.get_cache_key("segments", root_path, options))
        return files.call_cached(_read_uncached_book, root_path, options)

    def prefetch_books(self, files: BookFiles, root_paths: list[str], options: ReaderOptions) -> None:
        files.prefetch_cached(_read_book_without_segments, root_paths, options)

    def is_book_root(self, files: BookFiles, path: str) -> bool:
        class_name, pending_paths = "", [path]
        has_document = False
        for current_path in pending_paths:
            try:
                text = files.read_text(current_path) or ""
            except SourceReadError:
                continue
            for match in _ROOT_SYNTAX.finditer(text):
                class_name = class_name or match["class"]
                if match["begin"]:
                    has_document = True
                    break
                if (name := match["braced"] or match["bare"]) and len(pending_paths) < MAX_ROOT_SEARCH_FILES:
                    pending_paths.append(posixpath.join(posixpath.dirname(path), name.removesuffix(".tex") + ".tex"))
            if class_name and has_document:
                return class_name not in NON_BOOK_CLASSES
        return False

    def propose_term_commands(self, files: BookFiles, root_path: str) -> tuple[str, ...]:
        # Term markers occur in text, so the formulas need not be expanded.
        interpreter = interpret_document(files, root_path, ReaderOptions(), expands_dollar_formulas=False)
        return propose_term_commands(interpreter)


def _read_uncached_book(files: BookFiles, root_path: str, options: ReaderOptions) -> ParsedBook:
    """Call `parse_book`, whose modules are therefore imported only if the cache has no result."""
    return parse_book(files, root_path, options, reuses_segments=True)


def _read_book_without_segments(files: BookFiles, root_path: str, options: ReaderOptions) -> ParsedBook:
    return parse_book(files, root_path, options, reuses_segments=False)
