"""Index a book or volume for the selectors of all its entries."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.address import normalize_nfc
from encyclopedia.model.history import Commit
from encyclopedia.model.project import EntrySource, Macros, Project
from encyclopedia.model.records import Book, Chapter, TermUsage
from encyclopedia.model.settings import DEFAULT_CHAPTER_PATTERNS, DEFAULT_GLOSSARY_PATH, BookSettings, Repo, Volume
from encyclopedia.read.books.book_contents import BookContents, BookLoader
from encyclopedia.read.books.chapter import (
    DisplayEquation,
    GlossaryDefinition,
    ParsedChapter,
    SourcesRow,
    normalize_equation_tag,
)
from encyclopedia.read.books.glossary import read_glossary
from encyclopedia.read.books.label_index import LabelIndex
from encyclopedia.read.books.markdown import MARKDOWN_SUFFIXES
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import Repository, RepositoryRegistry
from encyclopedia.read.terms.index import find_term_usages
from encyclopedia.read.terms.patterns import LiteralMatcher
lazy from encyclopedia.read.editions.html_index import HtmlIndex

_URL_PLACEHOLDERS = ("{path}", "{stem}", "{slug}")
_UNREAD_CODES = ("unread-chapter", "unclosed-comment", "text-limit")


class BookIndex:
    """The parsed chapters of one book. If `repository` is None, the book is unavailable and every search is empty."""

    def __init__(
        self,
        settings: BookSettings,
        location: SourceLocation,
        project: Project,
        repos: RepositoryRegistry,
        html_index: HtmlIndex | None,
        cache: FunctionCache,
        problems: list[Problem],
    ) -> None:
        self.settings, self.location, self.cache, self.problems = settings, location, cache, problems
        self.repository: Repository | None = None
        macros = project.declared_macros
        repo_settings = project.repos[settings.repo][0] if settings.repo in project.repos else Repo()
        try:
            self.repository = repos.get_repository(settings.repo)
        except SourceReadError as error:
            problems.append(error.problem.replace_location(location.locate_child("repo")))
        contents = BookContents()
        if self.repository:
            contents = BookLoader(settings, location, macros, self.repository, cache, problems).load_contents()
        self.is_complete, self.macros = contents.is_complete, contents.configuration.macros
        unsearched_reason = self._report_unread_text(contents, repos) if self.repository else ""
        self.book = self._describe_book(contents, repo_settings, unsearched_reason)
        self._hashed_chapters = [hashed_chapter for _, hashed_chapter in contents.chapters]
        if html_index:
            self._assign_anchors(html_index)
        self._paths, self._patterns = contents.paths, contents.patterns
        self._head_chapters = contents.head_chapters
        self.parsed_chapters = [parsed_chapter for _, parsed_chapter in self._hashed_chapters]
        self.labels = LabelIndex(self.book, self.parsed_chapters)
        self.equations_by_tag: dict[str, list[tuple[Chapter, DisplayEquation]]] = defaultdict(list)
        for chapter, parsed_chapter in zip(self.book.chapters, self.parsed_chapters, strict=True):
            for tag, equation in parsed_chapter.tagged_equations:
                self.equations_by_tag[tag].append((chapter, equation))

    def _assign_anchors(self, html_index: HtmlIndex) -> None:
        """Give the section headings whose anchors are unknown those that the book's built HTML has."""
        for index, (content_hash, chapter) in enumerate(self._hashed_chapters):
            headings = html_index.assign_anchors(self.book.build_section_url(index), chapter.section_headings)
            self._hashed_chapters[index] = content_hash, replace(chapter, section_headings=headings)

    def find_section_anchor(self, path: str, line: int) -> str:
        """Return the anchor of the section that contains `line` of the chapter file `path`, or "" if it is unknown."""
        chapters = [item for item in zip(self.book.chapters, self.parsed_chapters, strict=True) if item[0].path == path]
        # The URL of a file that has several chapters is that of the first.
        if not chapters or any(chapter.line <= line for chapter, _ in chapters[1:]):
            return ""
        headings = (item for item in chapters[0][1].section_headings if item.path in ("", path) and item.line <= line)
        heading = max(headings, key=lambda item: item.line, default=None)
        return heading.anchor if heading else ""

    def _describe_book(self, contents: BookContents, repo_settings: Repo, unsearched_reason: str) -> Book:
        settings, configuration = self.settings, contents.configuration
        title, slug = settings.title or configuration.title, settings.slug
        if isinstance(settings, Volume):
            title = ", ".join(filter(None, (settings.number and f"Volume {settings.number}", title)))
            slug = slug or (settings.repo if settings.repo.strip(".") else "")
        url_template = configuration.url_template if re.match("https?://", configuration.url_template) else ""
        if settings.online:
            url_template = settings.online if self._validate_placeholders(slug, bool(contents.chapters)) else ""
        return Book(
            title or "The book",
            settings.edition,
            settings.repo,
            slug,
            isinstance(settings, Volume),
            url_template,
            self.repository is not None,
            tuple([chapter for chapter, _ in contents.chapters]),
            settings.glossary,
            unsearched_reason,
            (*MARKDOWN_SUFFIXES, ".tex", ".ipynb"),
            configuration.bibliography_paths,
            configuration.bibliography_items,
            self._find_bibitem_paths(contents.paths) if configuration.bibliography_items else (),
            is_source_private=bool(settings.online or repo_settings.links) and not repo_settings.public,
            link_rules=tuple(repo_settings.links.items()),
        )

    def _find_bibitem_paths(self, paths: list[str]) -> tuple[str, ...]:
        assert self.repository is not None
        return tuple([path for path in paths if b"\\bibitem" in (self.repository.read_bytes(path) or b"")])

    def _validate_placeholders(self, slug: str, has_chapters: bool) -> bool:
        """Return whether every placeholder in `online` has a value, and report the first that has none."""
        for placeholder in re.findall(r"\{[^{}]*\}|[{}]", self.settings.online):
            if placeholder not in _URL_PLACEHOLDERS:
                message = f"{placeholder} is not a placeholder, so the book is not linked"
                hint = suggest_closest_name(placeholder, _URL_PLACEHOLDERS) or f"use {', '.join(_URL_PLACEHOLDERS)}"
            elif placeholder == "{slug}" and not slug:
                message, hint = "{slug} is empty, so this book is not linked", 'set slug = "…" in the same table'
                if not has_chapters:
                    # The setting exists for the volumes, which inherit it.
                    return False
            else:
                continue
            self.problems.append(Problem("bad-placeholder", message, self.location.locate_child("online"), hint))
            return False
        return True

    def _report_unread_text(self, contents: BookContents, repos: RepositoryRegistry) -> str:
        """Report each part of the book that was not read, and return the reason that pages display."""
        settings = self.settings
        for problem in dict.fromkeys(contents.file_problems):
            file = repos.get_project_relative_path(settings.repo, problem.location.file or settings.source)
            self.problems.append(problem.replace_location(replace(problem.location, file=file)))
        if not contents.chapters and self.is_complete:
            if settings.source:
                message = f"no chapter was found from {settings.source}"
                self.problems.append(Problem("unread-chapter", message, self.location.locate_child("source")))
            elif settings.chapters == DEFAULT_CHAPTER_PATTERNS:
                message = f'the repository "{settings.repo}" has no chapter where the default patterns look'
                hint = 'set `source`, or chapters = ["path/to/*.md"], or chapters = [] if the book has none to search'
                self.problems.append(Problem("unread-chapter", message, self.location.locate_child("repo"), hint))
            return "no chapter of the book was found"
        partial_paths = {problem.location.file for problem in contents.file_problems if problem.code in _UNREAD_CODES}
        unit = "file" if settings.source else "chapter"
        return f"{format_count(len(partial_paths), unit)} could not be read in full" if partial_paths else ""

    def find_newest_commit(self) -> Commit | None:
        """Return the last change to the book's text, once the provenance of its repository has been computed.

        Every entry depends on all of the text: on numbers that earlier chapters affect, and on a term's absence.
        """
        return self.repository.find_newest_commit(self._paths, self._patterns) if self.repository else None

    def read_glossary(self, problems: list[Problem]) -> Sequence[GlossaryDefinition] | None:
        """Return the definitions in the `glossary` file, or append to `problems` and return None."""
        path, is_default = self.settings.glossary, self.settings.glossary == DEFAULT_GLOSSARY_PATH
        if is_default and self.settings.source:
            # The book's reader finds a glossary that is one of its chapters.
            return ()
        try:
            return self.cache.call(read_glossary, self.repository.read_text(path), path) if self.repository else None
        except SourceReadError as error:
            if is_default and error.problem.code == "missing-file":
                return ()
            problems.append(error.problem.replace_location(self.location.locate_child("glossary")))
            return None

    def find_sources_rows(self, substrings: Sequence[str]) -> dict[str, list[tuple[Chapter, SourcesRow]]]:
        """Map each of `substrings` to the rows of the sources tables that contain it."""
        rows: dict[str, list[tuple[Chapter, SourcesRow]]] = defaultdict(list)
        for chapter_index, row, substring in _match_sources_rows(substrings, self.parsed_chapters):
            rows[substring].append((self.book.chapters[chapter_index], row))
        return rows

    @property
    def is_blueprint(self) -> bool:
        """Whether the book has Lean sources, or a statement with an annotation of leanblueprint."""
        labels = (label for chapter in self.parsed_chapters for label in chapter.labels)
        return bool(self.settings.lean) or any(label.annotations for label in labels)

    def find_term_usages(
        self, entry_sources: Sequence[EntrySource], language: str
    ) -> tuple[dict[str, tuple[TermUsage, ...]], set[str]]:
        """Return the term usages by entry id, and the ids of the entries that an uncommitted edit may affect.

        A page depends only on the chapters that it uses now, so it cannot detect that an edit removed its term,
        equation or sources row from a chapter. This method detects that by searching the text at HEAD too.
        """
        is_complete = self.repository is not None and self.is_complete and not self.book.unsearched_reason
        hashed_head_chapters = self._head_chapters or []
        usages, affected_entry_ids = find_term_usages(
            entry_sources,
            self._hashed_chapters,
            hashed_head_chapters,
            self.location,
            self.cache,
            self.problems,
            is_complete=is_complete,
            language=language,
        )
        head_chapters = [chapter for _, chapter in hashed_head_chapters]
        if self._head_chapters is None or any(
            chapter.problems or self.book.unsearched_reason for chapter in head_chapters
        ):
            return usages, set(usages)
        if head_chapters:
            affected_entry_ids.update(_find_selecting_entries(entry_sources, head_chapters))
        return usages, affected_entry_ids


def index_books(
    project: Project,
    repos: RepositoryRegistry,
    html_index: HtmlIndex | None,
    cache: FunctionCache,
    problems: list[Problem],
) -> list[BookIndex]:
    """Read and index each of the books of `project`."""
    return [BookIndex(*book, project, repos, html_index, cache, problems) for book in project.books]


def merge_macros(project: Project, books: Sequence[BookIndex]) -> Macros:
    """Return the macros that `project` declares, and those of its `books`, except where two books disagree."""
    bodies_by_name: dict[str, set[str]] = defaultdict(set)
    for book in books:
        for name, body in book.macros:
            bodies_by_name[name].add(body)
    book_macros = {name: bodies.pop() for name, bodies in bodies_by_name.items() if len(bodies) == 1}
    return tuple(sorted((book_macros | dict(project.declared_macros)).items()))


def _find_selecting_entries(entry_sources: Sequence[EntrySource], chapters: Sequence[ParsedChapter]) -> Iterator[str]:
    """Yield the id of each entry that selects a sources row or an equation in `chapters`."""
    entries = [entry_source.entry for entry_source in entry_sources]
    substrings = sorted({substring for entry in entries for substring in entry.book_records})
    if matched_substrings := {substring for _, _, substring in _match_sources_rows(substrings, chapters)}:
        yield from (entry.id for entry in entries if not matched_substrings.isdisjoint(entry.book_records))
    if tags := {tag for chapter in chapters for tag, _ in chapter.tagged_equations}:
        for entry in entries:
            names = [*entry.equations, *(name for identity in entry.identity for name in identity.equations)]
            if not tags.isdisjoint(map(normalize_equation_tag, names)):
                yield entry.id


def _match_sources_rows(
    substrings: Sequence[str], chapters: Sequence[ParsedChapter]
) -> Iterator[tuple[int, SourcesRow, str]]:
    """Yield the chapter index, row and substring for each of `substrings` that a row of a sources table contains."""
    if substrings:
        matcher = LiteralMatcher([[_normalize_row_text(substring)] for substring in substrings])
        for chapter_index, chapter in enumerate(chapters):
            for row in chapter.sources_rows:
                for index in matcher.find_candidates(_normalize_row_text(row.row_text)):
                    yield chapter_index, row, substrings[index]


def _normalize_row_text(text: str) -> str:
    return normalize_nfc(text).replace("\\", "/")
