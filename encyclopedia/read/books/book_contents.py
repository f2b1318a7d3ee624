"""Load a book's chapters, from its root file or from the files that `chapters` lists."""

from collections.abc import Collection, Iterator

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache, compute_hash
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import BookChapter, Label, ParsedBook, SectionHeading, Term
from encyclopedia.model.project import Macros
from encyclopedia.model.records import Chapter
from encyclopedia.model.settings import DEFAULT_CHAPTER_PATTERNS, BookSettings
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.chapter import ParsedChapter, create_chapter, get_suffix
from encyclopedia.read.books.markdown import read_chapter
from encyclopedia.read.books.reader import ReaderOptions
from encyclopedia.read.books.registry import FORMATS, find_format
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import Repository

# A chapter with a hash of the text that the term search reads.
HashedChapter = tuple[str, ParsedChapter]


class BookContents(Struct):
    """The text of a book.

    `configuration` has what the book says about itself, without chapters. `head_chapters` are the versions at HEAD of
    the modified chapters, or None if it is unknown which entries an uncommitted edit affects. `file_problems` are
    located by paths in the book's repository. `is_complete` is false if a file could not be read, in which case a
    selector without a match may refer to that file.
    """

    chapters: list[tuple[Chapter, HashedChapter]] = []
    configuration: ParsedBook = ParsedBook()
    head_chapters: list[HashedChapter] | None = []
    file_problems: list[Problem] = []
    is_complete: bool = True
    # Every file that was read or looked for.
    paths: list[str] = []
    # The glob patterns and absent paths at which a new file would be read.
    patterns: list[str] = []


class BookLoader:
    """Loads the book that `settings` describes. Problems with the settings, at `location`, are added to `problems`."""

    def __init__(
        self,
        settings: BookSettings,
        location: SourceLocation,
        macros: Macros,
        repository: Repository,
        cache: FunctionCache,
        problems: list[Problem],
    ) -> None:
        self._settings, self._location, self._macros = settings, location, macros
        self._repository, self._cache, self._problems = repository, cache, problems
        self._files, self._contents = BookFiles(repository, cache), BookContents()
        self._options = ReaderOptions(settings.term_commands, macros, settings.text_commands)

    def load_contents(self) -> BookContents:
        """Read and return the whole book."""
        if self._settings.source:
            self._load_source()
        else:
            self._load_chapter_files()
        if self._files.requested_paths and self._has_modified_files(self._files.requested_paths):
            # One file can change the text of any chapter, through a macro or an include.
            self._contents.head_chapters = None
        self._contents.paths += self._files.requested_paths
        self._contents.patterns += self._files.requested_patterns
        self._repository.track_patterns(self._contents.patterns)
        return self._contents

    def _load_source(self) -> None:
        path = self._settings.source
        try:
            if find_format(path) is None:
                hint = f"name one of {', '.join(book_format.root_pattern for book_format in FORMATS)}"
                raise SourceReadError("bad-value", f'"{path}" is not the root file of a known book format', hint)
            self._repository.read_text(path)
        except SourceReadError as error:
            self._report_unreadable_file(error, self._location.locate_child("source"))
            return
        book = self._read_root(path)
        self._contents.configuration = replace(book, chapters=(), problems=())
        self._contents.chapters = list(map(_convert_chapter, book.chapters))

    def _read_root(self, path: str) -> ParsedBook:
        book_format = find_format(path)
        assert book_format is not None
        book = book_format.load_reader().read_book(self._files, path, self._options)
        self._contents.file_problems += book.problems
        return book

    def _load_chapter_files(self) -> None:
        contents, texts = self._contents, self._read_chapter_texts()
        contents.paths += texts
        markdown_texts = {path: text for path, text in texts.items() if not find_format(path)}
        head_texts = self._read_head_texts(texts)
        jobs = [(text, self._macros, get_suffix(path)) for path, text in (*markdown_texts.items(), *(head_texts or ()))]
        # Hashing the bytes avoids encoding each text again.
        data = [*map(self._repository.read_bytes, markdown_texts), *(text.encode() for _, text in head_texts or ())]
        keys = [compute_hash((content, *job[1:])).hex() for content, job in zip(data, jobs, strict=True)]
        job_size = sum(len(text) for text, _, _ in jobs) // (len(jobs) or 1)
        chapters = self._cache.map(read_chapter, jobs, keys, job_size=job_size, progress_label="Reading chapters")
        hashed_chapters = list(zip(keys, chapters, strict=True))
        contents.head_chapters = None if head_texts is None else hashed_chapters[len(markdown_texts) :]
        hashed_by_path = dict(zip(markdown_texts, hashed_chapters, strict=False))
        for book_format in FORMATS:
            if root_paths := [
                path for path in texts if path not in markdown_texts and find_format(path) is book_format
            ]:
                book_format.load_reader().prefetch_books(self._files, root_paths, self._options)
        for path in texts:
            if hashed_chapter := hashed_by_path.get(path):
                contents.chapters.append((create_chapter(path, hashed_chapter[1]), hashed_chapter))
                file_location = SourceLocation(path)
                contents.file_problems += (
                    problem.resolve_location(file_location) for problem in hashed_chapter[1].problems
                )
            else:
                self._load_document(path)

    def _load_document(self, path: str) -> None:
        """Add the chapters of `path`, which is one of `chapters` and is a document in its own right."""
        book, known = self._read_root(path), self._contents.configuration
        self._contents.configuration = ParsedBook(
            bibliography_paths=tuple(dict.fromkeys(known.bibliography_paths + book.bibliography_paths)),
            bibliography_items=known.bibliography_items + book.bibliography_items,
            macros=known.macros or book.macros,
        )
        page = path.rpartition(".")[0]
        for chapter in _merge_sections(book, path):
            self._contents.chapters.append(_convert_chapter(replace(chapter, page=page)))

    def _read_chapter_texts(self) -> dict[str, str]:
        """Return the text of each chapter file by path, in reading order."""
        texts, settings = {}, self._settings
        self._contents.patterns += settings.chapters
        for index, pattern in enumerate(settings.chapters):
            location = self._location.locate_child("chapters", index)
            try:
                paths = [path for path in self._repository.file_system.find_files(pattern) if path != settings.glossary]
            except SourceReadError as error:
                self._problems.append(error.problem.replace_location(location))
                continue
            if not paths and pattern not in DEFAULT_CHAPTER_PATTERNS:
                self._problems.append(Problem("unused-pattern", f'no chapter matches "{pattern}"', location))
            for path in paths:
                try:
                    texts[path] = self._repository.read_text(path)
                except SourceReadError as error:
                    self._report_unreadable_file(error, location)
        return texts

    def _report_unreadable_file(self, error: SourceReadError, location: SourceLocation) -> None:
        self._problems.append(error.problem.replace_location(location))
        self._contents.is_complete = False

    def _read_head_texts(self, paths: Collection[str]) -> list[tuple[str, str]] | None:
        """Return the path and text at HEAD of each modified or deleted chapter, or None if one cannot be read."""
        try:
            head_texts = self._repository.read_modified_files_at_head(self._settings.chapters, paths)
        except SourceReadError:
            return None
        if any(path in paths and find_format(path) for path in head_texts):
            # An edit to a document can affect any entry, so its old text need not be searched.
            return None
        return [(path, text) for path, text in head_texts.items() if path != self._settings.glossary]

    def _has_modified_files(self, paths: Collection[str]) -> bool:
        """Return whether any of `paths` may differ from its version at HEAD."""
        try:
            self._contents.patterns += [path for path in paths if self._repository.read_bytes(path) is None]
            modified_texts = self._repository.read_modified_files_at_head(paths, paths)
            return bool(modified_texts) or self._repository.has_untracked_files(paths)
        except SourceReadError:
            return True


def _convert_chapter(chapter: BookChapter) -> tuple[Chapter, HashedChapter]:
    title = chapter.title or chapter.page.rpartition("/")[2]
    label = f"{chapter.kind_title or 'Chapter'} {chapter.number}" if chapter.number else title
    parsed_chapter = ParsedChapter(
        title, chapter.section_headings, chapter.section_texts, (), (), labels=chapter.labels, terms=chapter.terms
    )
    return (
        Chapter(
            chapter.path, label, chapter.title if chapter.number else "", "", chapter.page, chapter.number, chapter.line
        ),
        (compute_hash(chapter.section_texts).hex(), parsed_chapter),
    )


def _merge_sections(book: ParsedBook, path: str) -> Iterator[BookChapter]:
    """Yield the chapters of `book`, which was read from `path`. If it has only sections, they form one chapter."""
    if not book.chapters or any(chapter.kind_title in ("Chapter", "Appendix") for chapter in book.chapters):
        yield from book.chapters
        return
    headings, texts, labels, terms = [SectionHeading("", 1)], [""], list[Label](), list[Term]()
    for chapter in book.chapters:
        offset = len(headings)
        headings.append(SectionHeading(chapter.title, chapter.line, chapter.path, number=chapter.number))
        headings += (replace(heading, path=heading.path or chapter.path) for heading in chapter.section_headings[1:])
        texts += chapter.section_texts
        labels += (replace(label, section_index=label.section_index + offset) for label in chapter.labels)
        terms += (replace(term, section_index=term.section_index + offset) for term in chapter.terms)
    yield BookChapter(book.title, "", "", path, 1, "", tuple(headings), tuple(texts), tuple(labels), tuple(terms))
