"""Read the configuration of a Quarto book, and number its chapters as Quarto's HTML output does."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase

from encyclopedia.diagnostics import Problem
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.markdown_book.config import (
    Config,
    get_boolean,
    get_integer,
    get_list,
    get_mapping,
    get_string,
    get_strings,
    index_scalars,
    merge_configs,
    read_optional_text,
    read_yaml,
)
from encyclopedia.read.books.markdown_book.formulas import add_html_macros
from encyclopedia.read.books.markdown_book.reader import CHAPTER_SUFFIXES, MarkdownBookReader, format_url_template
from encyclopedia.read.books.markdown_book.values import (
    BookContext,
    BookPlan,
    Include,
    ScannedChapter,
    TocEntry,
    get_page,
    resolve_path,
)
from encyclopedia.read.books.quarto.includes import find_includes
from encyclopedia.tex.macros import MacroDefinitions

_DOCUMENT_CLASS = "encyclopedia.read.books.quarto.document:QuartoDocument"


class QuartoReader(MarkdownBookReader):
    """The reader of the book that a `_quarto.yml` configures."""

    def is_book_root(self, files: BookFiles, path: str) -> bool:
        config = _read_config(files, path, [])
        return get_string(config, "project", "type") not in ("website", "default", "manuscript") and bool(
            get_list(config, "book", "chapters")
        )

    def find_includes(self, text: str, path: str, chapter_path: str, directory: str) -> Iterable[Include]:
        return find_includes(text, chapter_path, directory)

    def plan_book(self, files: BookFiles, root_path: str, problems: list[Problem]) -> BookPlan:
        config, directory = _read_config(files, root_path, problems), posixpath.dirname(root_path)
        metadata = merge_configs(config, get_mapping(config, "format", "html"))
        locations = index_scalars(files, root_path)
        appendix_title = get_string(metadata, "crossref", "appendix-title") or "Appendix"
        entries = []
        for key, chapter_title in (("chapters", "Chapter"), ("appendices", appendix_title)):
            for index, (name, is_part) in enumerate(_iterate_chapters(get_list(config, "book", key))):
                path = resolve_path(name, root_path, directory)
                entry = TocEntry(
                    path,
                    get_page(path, directory),
                    locations[name],
                    kind_title=chapter_title,
                    numbered_depth=0 if is_part else get_integer(metadata, "number-depth", default=6),
                    restarts_numbering=key == "appendices" and index == 0,
                )
                entries.append(entry)
        variables = read_yaml(files, posixpath.join(directory, "_variables.yml"), problems)
        settings = {"metadata": metadata, "variables": variables, "profiles": _list_profiles(config)}
        bibliography_names = get_strings(metadata, "bibliography") + get_strings(config, "book", "bibliography")
        return BookPlan(
            BookContext(_DOCUMENT_CLASS, directory, settings, _read_macros(files, root_path, metadata, problems)),
            entries,
            get_string(config, "book", "title") or get_string(config, "title"),
            format_url_template(get_string(config, "book", "site-url") or get_string(config, "website", "site-url")),
            [resolve_path(name, root_path, directory) for name in bibliography_names],
            get_string(metadata, "lang") or get_string(config, "book", "lang"),
        )

    def assign_numbers(self, plan: BookPlan, chapters: Sequence[ScannedChapter]) -> list[list[str]]:
        numbers = []
        chapter_count, is_appendix, is_known = 0, False, True
        for entry, chapter in zip(plan.entries, chapters, strict=True):
            if entry.restarts_numbering:
                chapter_count, is_appendix, is_known = 0, True, True
            # A chapter that was not read may be unnumbered.
            is_known = is_known and (bool(entry.page) or not entry.numbered_depth)
            is_numbered = bool(entry.numbered_depth and chapter.items[0].counter)
            chapter_count += is_numbered
            metadata = merge_configs(plan.context.settings["metadata"], chapter.metadata)
            chapter_numbers = _number_items(chapter, chapter_count if is_numbered else 0, is_appendix, metadata)
            numbers.append(chapter_numbers if is_known else [""] * len(chapter.items))
        return numbers


def _read_config(files: BookFiles, root_path: str, problems: list[Problem]) -> Config:
    """Return the configuration at `root_path`, merged with its default profiles and its `metadata-files`."""
    config = read_yaml(files, root_path, problems)
    for profile in _list_profiles(config):
        config = merge_configs(config, read_yaml(files, resolve_path(f"_quarto-{profile}.yml", root_path), problems))
    for name in get_strings(config, "metadata-files"):
        config = merge_configs(config, read_yaml(files, resolve_path(name, root_path), problems))
    return config


def _list_profiles(config: Config) -> list[str]:
    """Return the profiles that are active if none is requested: the default ones, and the first of each group."""
    profiles, groups = get_strings(config, "profile", "default"), get_list(config, "profile", "group")
    for group in map(get_strings, groups if all(isinstance(group, list) for group in groups) else [groups]):
        if set(group).isdisjoint(profiles):
            profiles += group[:1]
    return profiles


def _iterate_chapters(items: list[object]) -> Iterator[tuple[str, bool]]:
    """Yield the file name of each chapter in `items`, and whether it is the page of a part."""
    for item in items:
        if (part := get_string(item, "part")).lower().endswith(CHAPTER_SUFFIXES):
            yield part, True
        name = get_string(item) or get_string(item, "href") or get_string(item, "file")
        if name.strip("-") and "://" not in name:
            yield name, False
        yield from _iterate_chapters(get_list(item, "chapters"))


def _read_macros(files: BookFiles, root_path: str, metadata: Config, problems: list[Problem]) -> MacroDefinitions:
    """Return the macros in the text and the files that `metadata` adds to every HTML page."""
    texts = get_strings(metadata, "header-includes")
    for key in ("include-in-header", "include-before-body", "include-after-body"):
        for item in get_list(metadata, key):
            if name := get_string(item) or get_string(item, "file"):
                path = resolve_path(name, root_path, posixpath.dirname(root_path))
                texts.append(read_optional_text(files, path, problems) or "")
            texts.append(get_string(item, "text"))
    macros: MacroDefinitions = {}
    for text in texts:
        add_html_macros(text, macros)
    return macros


def _number_items(chapter: ScannedChapter, chapter_number: int, is_appendix: bool, metadata: Config) -> list[str]:
    """Return the number of each item of `chapter`. `chapter_number` is 0 for an unnumbered chapter."""
    max_level = get_integer(metadata, "number-depth", default=6)
    shows_headings = bool(chapter_number) and get_boolean(metadata, "number-sections", default=True)
    has_prefix = bool(chapter_number) and get_boolean(metadata, "crossref", "chapters", default=True)
    heading_counts = [chapter_number]
    counts: Counter[str] = Counter()

    def format_counts(values: list[int]) -> str:
        if is_appendix and values[0] > len(ascii_uppercase):
            return ""
        return ".".join([ascii_uppercase[values[0] - 1] if is_appendix else str(values[0]), *map(str, values[1:])])

    numbers = [format_counts(heading_counts) if shows_headings else ""] + [""] * (len(chapter.items) - 1)
    # Quarto numbers a block after the blocks inside it.
    for index, item in sorted(enumerate(chapter.items), key=lambda pair: pair[1].end_index):
        if item.counter == "heading":
            heading_counts = (heading_counts + [0] * item.level)[: item.level]
            heading_counts[-1] += 1
            if item.level == 1 and has_prefix:
                counts.clear()
            numbers[index] = format_counts(heading_counts) if shows_headings and item.level <= max_level else ""
        elif index and item.counter:
            counts[item.counter] += 1
            style = get_string(metadata, "crossref", f"{item.counter}-labels") or get_string(
                metadata, "crossref", "labels"
            )
            if style in ("", "arabic"):
                count = counts[item.counter]
                numbers[index] = format_counts([heading_counts[0], count]) if has_prefix else str(count)
    return numbers
