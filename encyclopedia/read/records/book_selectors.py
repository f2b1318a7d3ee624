"""Select an entry's definition, statements and equations from its book."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import Label, Term
from encyclopedia.model.citation import Reference
from encyclopedia.model.prerequisites import TextPosition
from encyclopedia.model.project import EntrySource
from encyclopedia.model.records import BookPosition, MarkupSource, Record
from encyclopedia.model.sections import SectionId
from encyclopedia.read.books.chapter import normalize_equation_tag
from encyclopedia.read.books.label_index import LocatedLabel, LocatedTerm
from encyclopedia.read.records.book_text import BookTextResolver, get_review_text
from encyclopedia.read.records.lookups import SourceLookups
from encyclopedia.read.records.source_index import NO_BOOK_HINT
from encyclopedia.tex.comments import remove_tex_comments
lazy from encyclopedia.read.books.placeholders import list_diagrams


class BookSelector:
    """Selects the records that one entry takes from its book's text.

    `choose_section` and `unavailable_sections` are those of the entry's `RecordSelector`. After `select_statements`,
    `defined_at` is where the book defines the entry's term, and `text_position` orders the entry among the others.
    `statements` are the statements that it shows.
    """

    def __init__(
        self,
        entry_source: EntrySource,
        lookups: SourceLookups,
        choose_section: Callable[[str, SectionId], SectionId],
        unavailable_sections: set[SectionId],
        problems: list[Problem],
    ) -> None:
        self._entry, self._location = entry_source.entry, entry_source.location
        self._metadata = None if entry_source.book_index is None else lookups.book_metadata[entry_source.book_index]
        self._lookups, self._choose_section = lookups, choose_section
        self._unavailable_sections, self._problems = unavailable_sections, problems
        self.defined_at: BookPosition | None = None
        self.text_position: TextPosition | None = None
        self.statements: list[Label] = []

    def select_statements(self) -> list[Record]:
        """Return the definition, if the entry has none of its own, and the statements that `statements` names."""
        entry, metadata = self._entry, self._metadata
        name = " ".join((entry.glossary or entry.title).split())
        term = self._lookups.find_term(metadata.book_index, name) if metadata and metadata.has_terms else None
        records = (
            list(self._select_term(name, term)) if entry.glossary or not (entry.definition or entry.statements) else []
        )
        self.defined_at = term.position if term else None
        self.text_position = self._get_text_position(term.term, term.position) if term else None
        is_definition_needed = not (entry.definition or entry.glossary)
        selected_labels = {term.statement.label} if term and term.statement and records else set()
        for index, label_name in enumerate(entry.statements):
            section = SectionId.DEFINITION if is_definition_needed and index == 0 else SectionId.STATEMENTS
            statement = self._find_statement(label_name.strip(), self._location.locate_child("statements", index))
            if statement is None:
                self._unavailable_sections.add(section)
            elif statement.label not in selected_labels:
                selected_labels.add(statement.label)
                records.append(self._create_statement_record(statement, section, f"statement {label_name.strip()}"))
                if index == 0 and statement.label.kind == "definition":
                    self.defined_at = statement.position
                if index == 0 and (section == SectionId.DEFINITION or not term):
                    self.text_position = self._get_text_position(statement.label, statement.position)
        return records

    def _get_text_position(self, item: Label | Term, position: BookPosition) -> TextPosition:
        assert self._metadata is not None
        return TextPosition(self._metadata.book_index, position.chapter_index, item.section_index, item.path, item.line)

    def _select_term(self, name: str, term: LocatedTerm | None) -> Iterator[Record]:
        """Yield the definition of `name` in the glossary file, or else `term`, unless the entry has its own."""
        entry, metadata = self._entry, self._metadata
        definitions = self._lookups.find_definitions(metadata.book_index, name) if metadata else ()
        if metadata and definitions:
            if not entry.definition:
                (definition,) = definitions
                lines = ((definition.line, definition.end_line),)
                origin = Reference(metadata.book.repo, metadata.book.glossary_path, lines)
                location = self._lookups.get_location(origin.repo, origin.path, definition.line)
                source = MarkupSource(definition.text, location, quoted_from=origin, allows_citations=False)
                yield Record(
                    "glossary", SectionId.DEFINITION, (source,), name="glossary", content=definition.text, origin=origin
                )
        elif term:
            if not entry.definition:
                yield self._create_term_record(term)
        elif definitions is None or (metadata and not metadata.is_complete):
            self._unavailable_sections.add(SectionId.DEFINITION)
        elif entry.glossary:
            hint = self._lookups.suggest_headword(metadata.book_index, name) if metadata else NO_BOOK_HINT
            is_text_read = metadata and (metadata.settings.source or metadata.has_terms)
            message = (
                self._qualify_absence(f'the book defines no term "{name}"')
                if is_text_read
                else f'the glossary has no headword "{name}"'
            )
            self._unavailable_sections.add(SectionId.DEFINITION)
            self._problems.append(Problem("unknown-headword", message, self._location.locate_child("glossary"), hint))
        elif not entry.article:
            message = "this entry needs `definition`, `glossary` or `statements`"
            self._problems.append(Problem("missing-key", message, self._location.locate_child("id")))

    def _find_statement(self, name: str, location: SourceLocation) -> LocatedLabel | None:
        metadata = self._metadata
        matches = self._lookups.find_labels(metadata.book_index, name) if metadata else []
        if statements := [match for match in matches if match.is_statement]:
            self._report_ambiguity("ambiguous-label", name, statements, location)
            return statements[0]
        if matches:
            kind = matches[0].label.kind
            message = f'the label "{name}" is of the kind "{kind}", and is not on a definition or theorem'
            hint = "list it under `equations`" if kind == "equation" else ""
            self._problems.append(Problem("unknown-label", message, location, hint))
        elif self._is_absence_certain():
            hint = self._lookups.suggest_statement_label(metadata.book_index, name) if metadata else NO_BOOK_HINT
            if metadata and not (hint or metadata.settings.source):
                hint = "labels are read from a book that has `source`"
            self._problems.append(
                Problem("unknown-label", self._qualify_absence(f'the book has no label "{name}"'), location, hint)
            )
        return None

    def select_equations(self) -> Iterator[Record]:
        """Yield the book's displayed equations whose labels, printed numbers or tags are in `equations`."""
        for index, name in enumerate(self._entry.equations):
            if record := self.select_equation(name, self._location.locate_child("equations", index)):
                yield record
            else:
                self._unavailable_sections.add(SectionId.EQUATION)

    def select_equation(self, raw_name: str, location: SourceLocation) -> Record | None:
        """Return the equation that `raw_name` selects, or report at `location` that there is none."""
        metadata, name = self._metadata, normalize_equation_tag(raw_name)
        if metadata and (record := self._select_tagged_equation(name, location)):
            return record
        if metadata and (matches := self._lookups.find_labelled_equations(metadata.book_index, name)):
            self._report_ambiguity("ambiguous-equation", name, matches, location)
            label, position = matches[0].label, matches[0].position
            origin, resolver = self._create_text_resolver(label, position)
            return Record(
                "equation",
                SectionId.EQUATION,
                label=f"Book equation {label.number}".strip(),
                name=f"equation {name}",
                content=get_review_text(label.markup),
                origin=origin,
                location=resolver.location,
                tex=resolver.resolve_tex(label.markup).strip(),
                url=position.url,
            )
        if self._is_absence_certain():
            hint = self._lookups.suggest_equation_tag(metadata.book_index, name) if metadata else NO_BOOK_HINT
            relation = "labelled or numbered" if metadata and metadata.settings.source else "tagged"
            self._problems.append(
                Problem(
                    "unknown-equation",
                    self._qualify_absence(f'the book has no equation {relation} "{name}"'),
                    location,
                    hint,
                )
            )
        return None

    def _select_tagged_equation(self, tag: str, location: SourceLocation) -> Record | None:
        """Return the display that has `\\tag{tag}` in a Markdown file of `chapters`."""
        assert self._metadata is not None
        matches, repo = self._lookups.find_equations(self._metadata.book_index, tag), self._metadata.book.repo
        if not matches:
            return None
        (chapter, display), *duplicates = matches
        for other_chapter, other_display in duplicates:
            if other_display.tex.split() != display.tex.split():
                locations = f"{chapter.path}:{display.line} and {other_chapter.path}:{other_display.line}"
                message = f'the tag "{tag}" is on different displays: {locations}'
                self._problems.append(Problem("ambiguous-equation", message, location))
        return Record(
            "equation",
            self._choose_section(f"{display.surrounding_text} {display.tex}", SectionId.EQUATION),
            label=f"Book equation {tag}",
            name=f"equation {tag}",
            content=display.tex,
            origin=Reference(repo, chapter.path, ((display.line, display.end_line),)),
            location=self._lookups.get_location(repo, chapter.path, display.line),
            tex=remove_tex_comments(display.tex).strip(),
        )

    def _qualify_absence(self, message: str) -> str:
        """Return `message`, which says that the book lacks something, with any reason why that is uncertain."""
        reason = self._metadata.book.unsearched_reason if self._metadata else ""
        return f"{message} in the text that was read ({reason})" if reason else message

    def _is_absence_certain(self) -> bool:
        """Return false if a selector may refer to a file or repository whose failure is already reported."""
        return self._metadata is None or (self._metadata.book.is_available and self._metadata.is_complete)

    def _report_ambiguity(
        self, code: str, name: str, matches: Sequence[LocatedLabel], location: SourceLocation
    ) -> None:
        first = matches[0].label
        if other := next((match.label for match in matches if match.label.markup != first.markup), None):
            message = f'"{name}" names both {first.path}:{first.line} and {other.path}:{other.line}'
            is_qualifiable = first.name and first.path != other.path
            hint = (
                f'write "{first.path}#{first.name}" for the first' if is_qualifiable else "select it by a unique label"
            )
            self._problems.append(Problem(code, message, location, hint))

    def _create_term_record(self, located_term: LocatedTerm) -> Record:
        term, position = located_term.term, located_term.position
        if located_term.statement:
            return self._create_statement_record(located_term.statement, SectionId.DEFINITION, "glossary")
        origin, resolver = self._create_text_resolver(term, position)
        return Record(
            "passage" if term.origin == "marker" else "glossary",
            SectionId.DEFINITION,
            (resolver.resolve_markup(term.markup),),
            "The book marks the term here" if term.origin == "marker" else "",
            name="glossary",
            content=get_review_text(term.markup),
            diagrams=list_diagrams(term.markup),
            origin=origin,
            url=position.url,
        )

    def _create_statement_record(self, statement: LocatedLabel, section: SectionId, name: str) -> Record:
        label = statement.label
        self.statements.append(label)
        origin, resolver = self._create_text_resolver(label, statement.position)
        title = (resolver.resolve_markup(label.title, "Title"),) if label.title else ()
        return Record(
            "statement",
            section,
            (resolver.resolve_markup(label.markup), *title),
            statement.printed_name,
            name=name,
            content=get_review_text(f"{label.kind} {label.title}\n\n{label.markup}"),
            diagrams=list_diagrams(label.markup),
            origin=origin,
            state=label.kind,
            url=statement.position.url,
        )

    def _create_text_resolver(self, item: Label | Term, position: BookPosition) -> tuple[Reference, BookTextResolver]:
        """Report the problems of `item`, and return its lines and the resolver for its text."""
        assert self._metadata is not None
        origin = Reference(self._metadata.book.repo, item.path, ((item.line, max(item.line, item.end_line)),))
        for problem in item.problems:
            path, line = problem.location.file or item.path, problem.location.line or item.line
            location = self._lookups.get_location(origin.repo, path, line)
            location = replace(location, column=problem.location.column, length=problem.location.length)
            self._problems.append(problem.replace_location(location))
        book_index = self._metadata.book_index
        return origin, BookTextResolver(self._entry.id, book_index, origin, position, self._lookups, self._problems)
