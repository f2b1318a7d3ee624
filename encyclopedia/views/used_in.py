"""Build the items of the Used in section."""

from collections.abc import Callable

from encyclopedia.model.book import SectionHeading
from encyclopedia.model.list_views import ItemView
from encyclopedia.model.markup import CitationView
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.records import Book, BookPosition, TermUsage
from encyclopedia.model.words import format_word
from encyclopedia.views.components import format_chapter_title

MAX_USED_IN_SECTIONS = 8


def add_defining_section(usages: tuple[TermUsage, ...], defined_at: BookPosition | None) -> tuple[TermUsage, ...]:
    """Return `usages` with the section at `defined_at`, whose text need not contain the entry's title."""
    if defined_at is None:
        return usages
    sections_by_chapter = {usage.chapter_index: usage.sections for usage in usages}
    sections = sections_by_chapter.setdefault(defined_at.chapter_index, ())
    if defined_at.section and defined_at.section not in sections:
        sections_by_chapter[defined_at.chapter_index] = (defined_at.section, *sections)
    return tuple([TermUsage(index, sections_by_chapter[index]) for index in sorted(sections_by_chapter)])


class UsageItemBuilder:
    """Builds one item for each chapter. `get_file_provenance` takes a repository name and a path."""

    def __init__(self, get_file_provenance: Callable[[str, str], Provenance]) -> None:
        self._get_file_provenance = get_file_provenance
        self._items: dict[tuple[int, TermUsage], ItemView] = {}

    def build_item(self, book: Book, usage: TermUsage, defined_at: BookPosition | None) -> ItemView:
        """Return the item for `usage`, in which the position `defined_at` is marked."""
        chapter = book.chapters[usage.chapter_index]
        # Call this even if the item is cached, so that the dependency is recorded for each page.
        provenances = {path: self._get_file_provenance(book.repo, path) for path in list_usage_paths(book, usage)}
        definition = defined_at if defined_at and defined_at.chapter_index == usage.chapter_index else None
        if not definition and (item := self._items.get((id(book), usage))):
            return item

        remark = format_word("entry.marked_here" if definition and definition.is_marker else "entry.defined_here")

        def create_link(section: SectionHeading | None) -> CitationView:
            path, line = (section.path or chapter.path, section.line) if section else (chapter.path, chapter.line)
            url = book.build_section_url(usage.chapter_index, section) or provenances[path].build_permalink(
                path, ((line, line),) if section or line > 1 else ()
            )
            label = f"{section.number} {section.title}".strip() if section else format_chapter_title(chapter)
            return CitationView(label, url, remark=remark if definition and definition.section == section else "")

        sections = list(usage.sections[:MAX_USED_IN_SECTIONS])
        if definition and definition.section and definition.section not in sections:
            sections[-1] = definition.section
        omitted_count = len(usage.sections) - MAX_USED_IN_SECTIONS
        item = ItemView(
            "use",
            source=create_link(None),
            places=tuple(map(create_link, sections)),
            remark=format_word("entry.more_sections", count=omitted_count) if omitted_count > 0 else "",
        )
        if not definition:
            self._items[id(book), usage] = item
        return item


def list_usage_paths(book: Book, usage: TermUsage) -> list[str]:
    """Return the files of the chapter and the sections of `usage`."""
    return [
        book.chapters[usage.chapter_index].path,
        *{section.path: None for section in usage.sections if section.path},
    ]
