"""The steps of reading a Markdown book.

1. The format's reader turns the configuration into a `BookPlan`.
2. Each chapter is parsed to a `Document` and scanned, on its own, so the result can be cached and computed in parallel.
3. The format's reader numbers the items of all chapters.
4. `assemble_chapters` inserts the numbers and resolves the references.
"""

import posixpath
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name

from msgspec.structs import replace

from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.diagnostics import Problem, ProblemError, SourceLocation
from encyclopedia.model.book import Label, ParsedBook
from encyclopedia.read.books.book_files import MISSING_FILE_HINT, BookFiles
from encyclopedia.read.books.markdown_book.assembly import assemble_chapters
from encyclopedia.read.books.markdown_book.config import get_string, get_strings
from encyclopedia.read.books.markdown_book.formulas import export_macros
from encyclopedia.read.books.markdown_book.values import (
    BookContext,
    BookPlan,
    Include,
    Item,
    ScannedChapter,
    TocEntry,
    resolve_path,
)
from encyclopedia.read.books.reader import BookReader, ReaderOptions
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.tex.macros import MacroDefinitions
lazy from encyclopedia.read.books.markdown_book.notebook import read_notebook
lazy from encyclopedia.read.books.markdown_book.scanner import ChapterScanner
lazy from encyclopedia.read.books.markdown_book.term_proposal import propose_term_commands

CHAPTER_SUFFIXES = (".md", ".qmd", ".ipynb", ".rmd", ".markdown", ".myst")


class MarkdownBookReader(BookReader):
    """The reader of a book whose chapters are Markdown files or notebooks."""

    @abstractmethod
    def plan_book(self, files: BookFiles, root_path: str, problems: list[Problem]) -> BookPlan:
        """Return what the configuration at `root_path` says, and add what is wrong with it to `problems`."""

    @abstractmethod
    def find_includes(self, text: str, path: str, chapter_path: str, directory: str) -> Iterable[Include]:
        """Return the includes in `text`, the file `path`. The result may have those in comments or code too."""

    @abstractmethod
    def assign_numbers(self, plan: BookPlan, chapters: Sequence[ScannedChapter]) -> list[list[str]]:
        """Return the number of each item of each of `chapters`, which correspond to `plan.entries`."""

    def read_book(self, files: BookFiles, root_path: str, options: ReaderOptions) -> ParsedBook:
        problems: list[Problem] = []
        plan = self.plan_book(files, root_path, problems)
        if not plan.entries and not problems:
            problems.append(Problem("unread-chapter", "this book lists no chapters", SourceLocation(root_path, line=1)))
        plan, scanned_chapters = self._scan_chapters(files, plan, options)
        macros: MacroDefinitions = {}
        bibliography_paths = list(plan.bibliography_paths)
        for entry, chapter in zip(plan.entries, scanned_chapters, strict=True):
            problems += chapter.problems
            macros = chapter.macros | macros
            names = get_strings(chapter.metadata, "bibliography")
            bibliography_paths += (resolve_path(name, entry.path, plan.context.directory) for name in names)
        chapters = assemble_chapters(plan.entries, scanned_chapters, self.assign_numbers(plan, scanned_chapters))
        return ParsedBook(
            plan.title,
            plan.url_template,
            chapters,
            tuple(path for path in dict.fromkeys(bibliography_paths) if path.lower().endswith((".bib", ".bibtex"))),
            macros=files.cache.call(export_macros, macros | plan.context.macros, plan.context.overridden_macro_names),
            problems=tuple(dict.fromkeys(problems)),
            # Quarto's `lang` may be in the front matter of the first page instead.
            language=plan.language or next((get_string(item.metadata, "lang") for item in scanned_chapters), ""),
        )

    def list_chapter_paths(self, files: BookFiles, root_path: str) -> list[str]:
        return [entry.path for entry in self.plan_book(files, root_path, []).entries if entry.page]

    def propose_term_commands(self, files: BookFiles, root_path: str) -> tuple[str, ...]:
        plan = self.plan_book(files, root_path, [])
        return propose_term_commands(self._scan_chapters(files, plan, ReaderOptions())[1])

    def _scan_chapters(
        self, files: BookFiles, plan: BookPlan, options: ReaderOptions
    ) -> tuple[BookPlan, list[ScannedChapter]]:
        """Return `plan` with a complete context and no `page` for an unreadable chapter, and each chapter."""
        first_entries = {entry.path: entry for entry in reversed(plan.entries)}
        entries = [entry for entry in plan.entries if first_entries[entry.path] is entry]
        paths_by_stem = {posixpath.splitext(entry.path)[0]: entry.path for entry in entries}
        context = replace(
            plan.context,
            paths_by_stem=plan.context.paths_by_stem | paths_by_stem,
            term_commands=tuple(command.strip(".<>{}") for command in options.term_commands),
            text_commands=options.text_commands,
            overridden_macro_names=tuple(name.removeprefix("\\") for name, _ in options.macros),
        )
        texts = [self._read_texts(files, entry, context.directory) for entry in entries]
        jobs = [(entry.path, chapter_texts, context) for entry, chapter_texts in zip(entries, texts, strict=True)]
        context_hash = compute_hash(context)
        keys = [(path, chapter_texts, context_hash) for path, chapter_texts, _ in jobs]
        chapters = files.cache.map(scan_chapter, jobs, keys, progress_label="Reading chapters")
        for index, entry in enumerate(entries):
            if isinstance(texts[index][entry.path], Problem):
                entries[index] = replace(entry, page="")
        return replace(plan, context=context, entries=entries), chapters

    def _read_texts(self, files: BookFiles, entry: TocEntry, directory: str) -> dict[str, str | Problem]:
        """Return the text of the chapter `entry` and of each file that it may include, or the problem with each."""
        is_supported = entry.path.lower().endswith(CHAPTER_SUFFIXES)
        text = _read_text(files, entry.path) if is_supported else Problem("", "it is neither Markdown nor a notebook")
        if isinstance(text, Problem):
            message = f'the chapter "{entry.path}" is not read: {text.message}'
            return {entry.path: Problem("unread-chapter", message, entry.location, text.hint)}
        texts: dict[str, str | Problem] = {entry.path: text}
        if entry.path.endswith(".ipynb") and "include" in text:
            text = files.cache.call(extract_notebook_text, text)
        pending_files = [(entry.path, text)]
        for path, file_text in pending_files:
            for include in self.find_includes(file_text, path, entry.path, directory):
                if include.path not in texts:
                    texts[include.path] = included_text = _read_text(files, include.path)
                    if isinstance(included_text, str):
                        pending_files.append((include.path, included_text))
        return texts


def _read_text(files: BookFiles, path: str) -> str | Problem:
    try:
        text = files.read_text(path)
    except SourceReadError as error:
        return error.problem
    return Problem("unread-chapter", "it does not exist", hint=MISSING_FILE_HINT) if text is None else text


def extract_notebook_text(text: str) -> str:
    """Return the Markdown cells of the notebook `text`, or "" if it is invalid."""
    try:
        return read_notebook(text, "", lambda _code, _metadata: "").text
    except ProblemError:
        return ""


def scan_chapter(path: str, texts: dict[str, str | Problem], context: BookContext) -> ScannedChapter:
    """Return the content of the chapter `path`. `texts` has its text and that of each file that it may include."""
    problem = texts[path]
    if isinstance(problem, str):
        try:
            return ChapterScanner(resolve_name(context.document_class)(path, texts, context)).scan_chapter()
        except ProblemError as error:
            problem = error.problem
    items = Item((Label("", "chapter", "", path, 1, 1, 0),), "title", 1), Item((), "unread")
    return ScannedChapter("", items, problems=(problem,))


def format_url_template(base_url: str, suffix: str = ".html") -> str:
    """Return the template for the pages under `base_url`, or "" unless that is an HTTP address."""
    is_valid = re.fullmatch(r"https?://[^\s{}/][^\s{}]*", base_url)
    return f"{base_url.rstrip('/')}/{{path}}{suffix}" if is_valid else ""
