"""Complete each division when it ends, and assemble the divisions into chapters."""

import posixpath
from collections.abc import Sequence

from msgspec import structs

from encyclopedia.model.book import OBJECT_REPLACEMENT, BookChapter, Label, SectionHeading, Term
from encyclopedia.read.books.latex.document import SECTION_LEVELS, Division, Document, Marker, Target
from encyclopedia.read.books.latex.events import Break, End, Event, Item, Start
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.markup import render_markup
from encyclopedia.read.books.latex.plain_text import render_section_text
from encyclopedia.read.books.latex.term_names import INDEX_COMMAND, create_index_key
from encyclopedia.read.books.placeholders import replace_placeholders

_CONTAINER_KINDS = ("list", "quote", "proof", "footnote")


def complete_division(interpreter: Interpreter) -> None:
    """Convert the pending events into the text and the marked terms of the current division."""
    interpreter.break_paragraph()
    division, events = interpreter.document.divisions[-1], interpreter.events
    interpreter.events = interpreter.body_events = []
    interpreter.break_paragraph()
    division.text = render_section_text(events)
    indexed_emphases = [marker for marker in division.emphases if create_index_key(marker.name) in division.index_keys]
    interpreter.document.indexed_emphasis_count += len(indexed_emphases)
    if INDEX_COMMAND in interpreter.document.emphasis_term_commands:
        division.markers += indexed_emphases
    if division.markers:
        division.terms += _create_marker_terms(events, division.markers)
        division.terms.sort(key=lambda term: (term.path != division.path, term.path, term.line))
    division.markers, division.emphases, division.index_keys = [], [], set()


def _find_paragraphs(events: Sequence[Event], indexes: set[int]) -> dict[int, list[int]]:
    """Return the start and end index of the paragraph around each of `indexes`. It includes the lists within it."""
    paragraphs: dict[int, list[int]] = {}
    # The current paragraph of the division and of each open container, and whether each open element is a container.
    open_paragraphs, container_flags = [[0, len(events)]], []
    for index, event in enumerate(events):
        if index in indexes:
            paragraphs[index] = open_paragraphs[-1]
        if isinstance(event, Break | Item):
            open_paragraphs[-1][1] = index
            open_paragraphs[-1] = [index + 1, len(events)]
        elif isinstance(event, Start):
            container_flags.append(event.kind in _CONTAINER_KINDS)
            if event.kind == "proof":
                open_paragraphs[-1][1] = index
                open_paragraphs[-1] = [index, len(events)]
            if container_flags[-1]:
                open_paragraphs.append([index + 1, len(events)])
        elif isinstance(event, End) and container_flags and container_flags.pop():
            open_paragraphs.pop()[1] = index
    return paragraphs


def _create_marker_terms(events: Sequence[Event], markers: Sequence[Marker]) -> list[Term]:
    paragraphs = _find_paragraphs(events, {marker.event_index for marker in markers})
    terms_by_paragraph: dict[tuple[int, int], dict[str, Term]] = {}
    for marker in markers:
        start, end = paragraphs.get(marker.event_index, (0, 0))
        terms = terms_by_paragraph.setdefault((start, end), {})
        path, line = marker.location.file, marker.location.line
        if terms:
            first_term = next(iter(terms.values()))
            terms.setdefault(marker.name.casefold(), structs.replace(first_term, name=marker.name))
            continue
        before = next((item for index in range(start, -1, -1) if isinstance(item := events[index - 1], Break)), None)
        after = next((item for index in range(end, len(events)) if isinstance(item := events[index], Break)), None)
        first_line = min(before.next_line, line) if before and before.path == path else line
        last_line = max(after.previous_line, line) if after and after.path == path else line
        opener = events[start - 1] if start else None
        # The label of a description item belongs to its paragraph.
        label = [*opener.label, " "] if isinstance(opener, Item) and Start("strong") in opener.label[:1] else []
        markup, problems = render_markup([*label, *events[start:end]])
        terms[marker.name.casefold()] = Term(
            marker.name, "marker", path, first_line, last_line, 0, markup, problems=problems
        )
    return [term for terms in terms_by_paragraph.values() for term in terms.values()]


def assemble_chapters(document: Document, book_title: str) -> tuple[BookChapter, ...]:
    """Return the chapters of `document`. If it has no chapter headings, its sections are the chapters."""
    levels = {division.level for division in document.divisions}
    chapter_level = SECTION_LEVELS["chapter" if SECTION_LEVELS["chapter"] in levels else "section"]
    targets_by_name = {name: target for item in document.divisions for target in item.targets for name in target.names}
    groups: list[list[Division]] = []
    # Divisions that become the start of the next chapter: a part's heading, and a title page without prose.
    pending_divisions: list[Division] = []
    for division in document.divisions:
        division.title = _resolve_references(division.title, targets_by_name)
        has_prose = bool(division.text.strip(f"{OBJECT_REPLACEMENT} \n"))
        if division.level == chapter_level:
            groups.append([_merge_divisions(division, [*pending_divisions, division])])
            pending_divisions = []
        elif division.level == SECTION_LEVELS["part"] or (division.level is None and not has_prose):
            pending_divisions.append(division)
        elif groups and not pending_divisions:
            groups[-1].append(division)
        elif division.level is None:
            groups.append([division])
        else:
            groups.append([_merge_divisions(pending_divisions[-1], pending_divisions), division])
            pending_divisions = []
    if any(division.targets or division.terms or division.text for division in pending_divisions):
        groups.append([_merge_divisions(pending_divisions[-1], pending_divisions)])
    return tuple(_create_chapter(document, group, book_title, chapter_level) for group in groups)


def _merge_divisions(heading: Division, divisions: Sequence[Division]) -> Division:
    return structs.replace(
        heading,
        text="\n".join(division.text for division in divisions if division.text),
        targets=[target for division in divisions for target in division.targets],
        terms=[term for division in divisions for term in division.terms],
    )


def _resolve_references(title: str, targets_by_name: dict[str, Target]) -> str:
    def format_target(style: str, label: str, _: str) -> str:
        target = targets_by_name.get(label)
        if not target or not target.number:
            return target.kind_title if target and style == "named" else "?"
        formats = {"named": f"{target.kind_title} {target.number}".strip(), "parenthesized": f"({target.number})"}
        return formats.get(style, target.number)

    return replace_placeholders(title, format_target)


def _create_chapter(document: Document, divisions: list[Division], book_title: str, level: int) -> BookChapter:
    first = divisions[0]
    page = posixpath.splitext(posixpath.relpath(f"/{first.path}", f"/{posixpath.dirname(document.root_path)}"))[0]
    headings = [SectionHeading("", first.line)] + [
        SectionHeading(item.title, item.line, "" if item.path == first.path else item.path, "", item.number)
        for item in divisions[1:]
    ]
    labels = [
        Label(
            name,
            item.kind,
            item.number,
            item.path,
            item.line,
            item.end_line,
            index,
            "",
            item.kind_title,
            item.title,
            item.markup,
            item.problems,
            tuple(item.annotations),
        )
        for index, division in enumerate(divisions)
        for item in division.targets
        for name in dict.fromkeys(item.names or [""] * (bool(item.number) and item.kind not in ("item", "target")))
    ]
    terms = [
        structs.replace(term, section_index=index)
        for index, division in enumerate(divisions)
        for term in division.terms
    ]
    has_heading = first.level == level
    return BookChapter(
        first.title or book_title or posixpath.basename(page),
        first.kind_title if first.number and has_heading else "",
        first.number if has_heading else "",
        first.path,
        first.line,
        page,
        tuple(headings),
        tuple(division.text for division in divisions),
        tuple(labels),
        tuple(terms),
    )
