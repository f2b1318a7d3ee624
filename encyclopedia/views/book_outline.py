"""The books in reading order, with the entries that each chapter defines, uses or is cited by."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from encyclopedia.markdown.anchors import assign_list_addresses
from encyclopedia.model.address import get_natural_sort_key
from encyclopedia.model.citation import CitationKey, Reference
from encyclopedia.model.markup import PageLink
from encyclopedia.model.records import Book, Chapter
from encyclopedia.model.settings import Volume
from encyclopedia.model.stage_results import LinkTarget, ReadResult
from encyclopedia.views.components import format_chapter_name, format_chapter_title

CHAPTERS_ADDRESS = "special/chapters"


class ChapterOutline(Struct, eq=False):
    """A chapter's page, its URL in the online edition, and its entries. An entry is in at most one collection.

    `defined` maps the id of each entry that the chapter defines or first states to its section index and line, and
    `marked` does so for a term that is only marked. `selecting_ids` are the entries that show one of its equations or
    statements, `used_ids` those whose terms its text contains, and `citing_ids` those that cite it.
    """

    link: PageLink
    chapter: Chapter
    book_index: int
    online_url: str
    defined: dict[str, tuple[int, int]] = {}
    marked: dict[str, tuple[int, int]] = {}
    selecting_ids: list[str] = []
    used_ids: list[str] = []
    citing_ids: list[str] = []

    @property
    def entry_count(self) -> int:
        """The number of entries on the chapter's page. A chapter without entries has no page."""
        return sum(map(len, (self.defined, self.marked, self.selecting_ids, self.used_ids, self.citing_ids)))


class VolumeOutline(Struct, eq=False):
    """A book or volume. `link` is its own page, or the list of chapters if the project has no volumes.

    `unplaced_ids` has the entries that are in no chapter, by the file of the book's repository that their
    `first_stated` cites, or "".
    """

    link: PageLink
    book: Book
    chapters: list[ChapterOutline] = []
    entry_ids: list[str] = []
    unplaced_ids: dict[str, list[str]] = {}

    def list_nonempty_chapters(self) -> list[ChapterOutline]:
        """Return the chapters that have a page."""
        return [chapter for chapter in self.chapters if chapter.entry_count]


class BookOutline:
    """Assigns each listed entry to its volume and chapters, from records alone.

    `volumes` has the main book, then the volumes by number. Books with the same title share an outline, as do the
    chapters of a book that have the same name.
    """

    def __init__(self, sources: ReadResult, link_targets: Mapping[str, LinkTarget]) -> None:
        self._sources = sources
        self.has_volumes = any(book.is_volume for book in sources.books)
        self._chapters_by_book: list[list[ChapterOutline]] = []
        self._chapters_by_file: dict[tuple[str, str], list[tuple[int, ChapterOutline]]] = defaultdict(list)
        self._volumes_by_book = self._index_books()
        self._links_by_entry: dict[str, tuple[PageLink, ...]] = {}
        for source in sources.project.entry_sources:
            if source.book_index is not None and link_targets[source.entry.id].is_listed:
                self._add_entry(source.entry.id, source.book_index)
        numbers = [settings.number if isinstance(settings, Volume) else None for settings, _ in sources.project.books]
        book_order = sorted(
            range(len(numbers)),
            key=lambda index: (
                numbers[index] is not None,
                not numbers[index],
                get_natural_sort_key(numbers[index] or ""),
            ),
        )
        self.volumes = list(dict.fromkeys(self._volumes_by_book[index] for index in book_order))

    def get_entry_links(self, entry_id: str) -> tuple[PageLink, ...]:
        """Return links to the entry's volume, if there are volumes, and to the chapter that introduces it, if known."""
        return self._links_by_entry.get(entry_id, ())

    def get_chapter(self, book_index: int, chapter_index: int) -> ChapterOutline:
        """Return the outline of `books[book_index].chapters[chapter_index]`."""
        return self._chapters_by_book[book_index][chapter_index]

    def _index_books(self) -> list[VolumeOutline]:
        books = self._sources.books
        names_by_book = [
            [f"{book.title}, " * (len(books) > 1) + format_chapter_name(chapter) for chapter in book.chapters]
            for book in books
        ]
        chapter_addresses = assign_list_addresses("chapter", {name for names in names_by_book for name in names})
        volume_addresses = assign_list_addresses("volume", {book.title for book in books})
        volumes: dict[str, VolumeOutline] = {}
        chapters: dict[str, ChapterOutline] = {}
        for book_index, (book, names) in enumerate(zip(books, names_by_book, strict=True)):
            address = volume_addresses[book.title] if self.has_volumes else CHAPTERS_ADDRESS
            volume = volumes.setdefault(book.title, VolumeOutline(PageLink(address, book.title), book))
            for chapter_index, (chapter, name) in enumerate(zip(book.chapters, names, strict=True)):
                if name not in chapters:
                    link = PageLink(chapter_addresses[name], format_chapter_title(chapter))
                    chapters[name] = ChapterOutline(link, chapter, book_index, book.build_section_url(chapter_index))
                    volume.chapters.append(chapters[name])
                self._chapters_by_file[book.repo, chapter.path].append((chapter.line, chapters[name]))
            self._chapters_by_book.append([chapters[name] for name in names])
        return [volumes[book.title] for book in books]

    def _add_entry(self, entry_id: str, book_index: int) -> None:
        sources, volume = self._sources, self._volumes_by_book[book_index]
        summary, position = sources.summaries[entry_id].summary, sources.get_entry_node(entry_id).position
        first_stated = self._get_current_reference(summary.first_stated_key) if summary.first_stated_key else None
        stating_chapter = self._find_chapter(first_stated) if first_stated else None
        introducing_chapter = None
        # The author's `first_stated` outranks a marker, which need not define the term.
        if position and not (summary.is_only_marked and stating_chapter):
            introducing_chapter = self.get_chapter(book_index, position.chapter_index)
            positions = introducing_chapter.marked if summary.is_only_marked else introducing_chapter.defined
            positions[entry_id] = position.section_index, position.line
        if first_stated and stating_chapter and stating_chapter is not introducing_chapter:
            stating_chapter.defined[entry_id] = 0, first_stated.ranges[0][0] if first_stated.ranges else 0
        assigned_chapters = set(filter(None, (introducing_chapter, stating_chapter)))
        for reference in summary.book_origins:
            if (chapter := self._find_chapter(reference)) and chapter not in assigned_chapters:
                assigned_chapters.add(chapter)
                chapter.selecting_ids.append(entry_id)
        for usage in sources.term_usages[entry_id]:
            if (chapter := self._chapters_by_book[book_index][usage.chapter_index]) not in assigned_chapters:
                assigned_chapters.add(chapter)
                chapter.used_ids.append(entry_id)
        for key in summary.citation_keys:
            if (chapter := self._find_chapter(self._get_current_reference(key))) and chapter not in assigned_chapters:
                assigned_chapters.add(chapter)
                chapter.citing_ids.append(entry_id)
        volume.entry_ids.append(entry_id)
        if volume not in [self._volumes_by_book[chapter.book_index] for chapter in assigned_chapters]:
            path = first_stated.path if first_stated and first_stated.repo == volume.book.repo else ""
            volume.unplaced_ids.setdefault(path, []).append(entry_id)
        if not introducing_chapter and stating_chapter and self._volumes_by_book[stating_chapter.book_index] is volume:
            introducing_chapter = stating_chapter
        links = (volume.link,) if self.has_volumes else ()
        self._links_by_entry[entry_id] = (*links, introducing_chapter.link) if introducing_chapter else links

    def _get_current_reference(self, key: CitationKey) -> Reference:
        resolution = self._sources.citation_resolutions[key]
        return resolution.current_reference if resolution.state in ("moved", "changed") else key.reference

    def _find_chapter(self, reference: Reference) -> ChapterOutline | None:
        """Return the chapter that contains the first line of `reference`, or the only chapter of a cited file."""
        if not (starts := self._chapters_by_file.get((reference.repo, reference.path))):
            return None
        if len(starts) == 1:
            return starts[0][1]
        # The lines of a citation at a commit cannot be compared with the current lines of the chapters.
        if not reference.ranges or reference.commit:
            return None
        return next((chapter for line, chapter in reversed(starts) if line <= reference.ranges[0][0]), None)
