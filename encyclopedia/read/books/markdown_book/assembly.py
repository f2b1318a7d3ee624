"""Complete the scanned chapters of a book with their numbers, and resolve the references between them."""

import posixpath
import re
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from encyclopedia.model.book import BookChapter, Label
from encyclopedia.read.books.markdown_book.values import (
    AUTOMATIC_STYLE_PREFIX,
    CITATION_PREFIX,
    TAG_END,
    TAG_START,
    ScannedChapter,
    TocEntry,
)
from encyclopedia.read.books.placeholders import (
    ReferenceStyle,
    format_diagram,
    format_number,
    format_omission,
    format_reference,
    replace_placeholders,
)

_TAG = re.compile(rf"{TAG_START}(\d+){TAG_END}")


def assemble_chapters(
    entries: Sequence[TocEntry], scanned_chapters: Sequence[ScannedChapter], numbers: Sequence[list[str]]
) -> tuple[BookChapter, ...]:
    """Return the chapters that have a `page`. `numbers` has the number of each item of each of `scanned_chapters`."""
    chapters = [
        chapter for chapter in map(_number_chapter, entries, scanned_chapters, numbers, strict=True) if chapter.page
    ]
    resolver = _ReferenceResolver(chapters)
    chapters = [resolver.resolve_chapter(chapter) for chapter in chapters]
    return tuple(replace(chapter, labels=resolver.name_labels(chapter)) for chapter in chapters)


def _number_chapter(entry: TocEntry, chapter: ScannedChapter, numbers: list[str]) -> BookChapter:
    # Text that was not read may have incremented any counter.
    known_count = next((index for index, item in enumerate(chapter.items) if item.counter == "unread"), len(numbers))
    numbers = numbers[:known_count] + [""] * (len(numbers) - known_count)

    def insert_tags(markup: str) -> str:
        return _TAG.sub(lambda match: _format_tag(numbers[int(match[1])]), markup) if TAG_START in markup else markup

    kind_title = entry.kind_title if numbers[0] else ""
    labels = tuple(
        replace(
            label,
            number=label.number or number,
            kind_title=kind_title if label.kind == "chapter" else label.kind_title,
            title=insert_tags(label.title),
            markup=insert_tags(label.markup),
        )
        for item, number in zip(chapter.items, numbers, strict=True)
        for label in item.labels
    )
    section_headings = tuple(
        replace(heading, number=numbers[index] if index else "")
        for heading, index in zip(chapter.section_headings, chapter.section_item_indexes, strict=True)
    )
    return BookChapter(
        entry.title or chapter.title or posixpath.basename(entry.page),
        kind_title,
        numbers[0],
        entry.path,
        labels[0].line if labels[0].path == entry.path else 1,
        entry.page,
        section_headings,
        chapter.section_texts,
        labels,
        tuple(replace(term, markup=insert_tags(term.markup)) for term in chapter.terms),
    )


def _format_tag(number: str) -> str:
    return f" \\tag{{{format_number(number)}}}" if number else ""


class _ReferenceResolver:
    """Rewrites each reference to name its target exactly. A source may ignore case, or name an anchor."""

    def __init__(self, chapters: Sequence[BookChapter]) -> None:
        # The path of the target's chapter, and the target.
        self._targets: dict[str, tuple[str, Label]] = {}
        self._linked_anchors: set[tuple[str, str]] = set()
        for chapter in chapters:
            anchors_by_line = {heading.line: heading.anchor for heading in chapter.section_headings}
            self._targets[f"{chapter.path}#"] = chapter.path, replace(chapter.labels[0], name="", anchor="")
            for label in chapter.labels:
                section_anchor = anchors_by_line.get(label.line, "") if label.kind == "section" else ""
                keys = [f"{chapter.path}#{name}" for name in (label.name, label.anchor, section_anchor) if name]
                for key in (*keys, *((label.name, label.name.lower()) if label.name else ())):
                    self._targets.setdefault(key, (chapter.path, label))

    def resolve_chapter(self, chapter: BookChapter) -> BookChapter:
        """Return `chapter` with the references in its markup resolved."""

        def resolve_markup(markup: str) -> str:
            return replace_placeholders(markup, self._resolve_placeholder)

        labels = tuple(
            replace(label, title=resolve_markup(label.title), markup=resolve_markup(label.markup))
            for label in chapter.labels
        )
        terms = tuple(replace(term, markup=resolve_markup(term.markup)) for term in chapter.terms)
        headings = tuple(
            replace(heading, title=replace_placeholders(heading.title, self._format_plain_reference))
            for heading in chapter.section_headings
        )
        title = replace_placeholders(chapter.title, self._format_plain_reference)
        return replace(chapter, title=title, section_headings=headings, labels=labels, terms=terms)

    def name_labels(self, chapter: BookChapter) -> tuple[Label, ...]:
        """Return the labels of `chapter` that have a name or a number. An anchor that a link names becomes a name."""
        labels = (
            replace(label, name=label.anchor)
            if not label.name and (chapter.path, label.anchor) in self._linked_anchors
            else label
            for label in chapter.labels
        )
        return tuple(label for label in labels if label.name or label.number)

    def _find_target(self, name: str) -> tuple[str, Label] | None:
        path, separator, fragment = name.partition("#")
        keys = (name, name.lower(), fragment, fragment.lower(), path + separator)
        return next((self._targets[key] for key in keys if key in self._targets), None)

    def _format_plain_reference(self, style: str, name: str, _text: str) -> str:
        """Return the text that a reference has in a heading: the target's number, or else its label."""
        name = name.lstrip(AUTOMATIC_STYLE_PREFIX + CITATION_PREFIX)
        if not (target := self._find_target(name)) or not target[1].number:
            return name.rstrip("#")
        label = target[1]
        texts = {"number": label.number, "parenthesized": f"({label.number})"}
        return texts.get(style, f"{label.kind_title} {label.number}".strip())

    def _resolve_placeholder(self, style: str, name: str, text: str) -> str:
        if style == "assigned":
            return format_number(text)
        if style == "omission":
            return format_omission(text)
        if style == "diagram":
            return format_diagram(name)
        prefix = name[:1] if name[:1] in (AUTOMATIC_STYLE_PREFIX, CITATION_PREFIX) else ""
        name = name.removeprefix(prefix)
        if target := self._find_target(name):
            chapter_path, label = target
            style = _select_style(label) if prefix else style
            if label.kind == "chapter" and not label.name:
                name = f"{chapter_path}#"
            elif label.name and "#" not in name:
                name = label.name
            else:
                name = f"{label.path}#{label.name or label.anchor}"
                self._linked_anchors.add((chapter_path, label.name or label.anchor))
        elif prefix == CITATION_PREFIX:
            return f"\\{'cite' if style == 'parenthesized' else 'citet'}{{{name}}}"
        elif text:
            # The target is outside the book, as in another project's inventory.
            return text
        reference_style = cast("ReferenceStyle", style.removeprefix("math-"))
        return format_reference(name, reference_style, text, in_math=style.startswith("math-"))


def _select_style(label: Label) -> ReferenceStyle:
    if label.kind == "equation":
        return "parenthesized"
    return "title" if label.kind in ("chapter", "section") or not label.number else "named"
