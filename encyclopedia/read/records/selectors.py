"""Select an entry's records from the ledger, the sources tables and other files."""

import posixpath
import re
from collections.abc import Callable, Container, Iterator

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.markdown.row_index import strip_markup
from encyclopedia.model.address import normalize_nfc
from encyclopedia.model.citation import Reference, parse_reference
from encyclopedia.model.entry import Results, Selector
from encyclopedia.model.project import EntrySource
from encyclopedia.model.records import FULL_CLAIM_ROLE, Chapter, MarkupSource, Record, Tone
from encyclopedia.model.sections import SectionId
from encyclopedia.read.books.chapter import SourcesRow
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.records.ledger import SUPPORTING_CLASSES, LedgerRow
from encyclopedia.read.records.lookups import SourceLookups
from encyclopedia.read.terms.matcher import get_name_terms, matches_any_pattern
from encyclopedia.read.terms.patterns import contains_name
lazy from encyclopedia.read.privacy.public_text import find_unclosed_comment
lazy from encyclopedia.read.records.excerpts import select_errata, select_table_rows
lazy from encyclopedia.read.records.headings import find_enclosing_heading, read_headings
lazy from encyclopedia.read.records.results import read_results

_LEDGER_TONES: dict[str, Tone] = {"refuted": "bad", "mixed": "bad", "unclassified": "doubtful"}
_LEAN_NAME = re.compile(r"`([^\s`/]+)`")
_LEDGER_SECTIONS = (SectionId.LEDGER, SectionId.FAILURES)


class RecordSelector:
    """Selects the records of one entry. Each public method yields one kind of record.

    A section that lacks a requested record is added to `unavailable_sections`, so that the page does not say "none"
    there even if `[checks]` lowers the severity of the error.
    """

    def __init__(
        self, entry_source: EntrySource, lookups: SourceLookups, cache: FunctionCache, problems: list[Problem]
    ) -> None:
        self.entry, self.location = entry_source.entry, entry_source.location
        self.book_metadata = None if entry_source.book_index is None else lookups.book_metadata[entry_source.book_index]
        self.lookups, self.cache, self.problems = lookups, cache, problems
        self.unavailable_sections: set[SectionId] = set()

    def _report_problem(self, code: str, message: str, location: SourceLocation, hint: str = "") -> None:
        self.problems.append(Problem(code, message, location, hint))

    def choose_section(self, text: str, section: SectionId) -> SectionId:
        """Return `section` if `text` names the entry or the entry need not be named, and otherwise See also."""
        entry = self.entry
        if (
            not entry.strict
            or entry.kind in ("result", "correction")
            or (self.book_metadata and self.book_metadata.book.is_volume)
        ):
            return section
        # Markup can split a name, as in `*F*-score`, but a pattern may be written to match the markup itself.
        return section if self._names_entry(text) or self._names_entry(strip_markup(text)) else SectionId.SEE_ALSO

    def _names_entry(self, text: str) -> bool:
        lowercase_text = normalize_nfc(text).lower().replace("’", "'")
        for name in get_name_terms(self.entry):
            if contains_name(lowercase_text, name.replace("’", "'")):
                return True
        return bool(self.entry.book_terms) and matches_any_pattern(text, self.entry.book_terms)

    def select_ledger_rows(self) -> Iterator[Record]:
        """Yield the rows of the claims ledger whose keys are in `ledger`."""
        book_metadata = self.book_metadata
        if book_metadata is None or not book_metadata.settings.ledger:
            hint = 'set ledger = "repo/path" under [book]'
            self._report_problem(
                "unknown-ledger-row", "the project has no ledger", self.location.locate_child("ledger"), hint
            )
            self.unavailable_sections.update(_LEDGER_SECTIONS)
            return
        rows: dict[LedgerRow, int] = {}
        for index, key in enumerate(self.entry.ledger):
            matches = self.lookups.find_ledger_rows(book_metadata.book_index, key)
            if not matches:
                self.unavailable_sections.update(_LEDGER_SECTIONS)
            if matches == []:
                key_location = self.location.locate_child("ledger", index)
                hint = self.lookups.suggest_ledger_key(book_metadata.book_index, key)
                self._report_problem("unknown-ledger-row", f'the ledger has no row "{key}"', key_location, hint)
            rows |= dict.fromkeys(matches or (), index)
        ledger_file = parse_reference(book_metadata.settings.ledger)
        for row, index in rows.items():
            assert ledger_file is not None
            section = self.choose_section(row.match_text, SectionId.LEDGER)
            if row.state == "unclassified":
                hint = f"mark it {', '.join(f'[{name}]' for name in SUPPORTING_CLASSES)} or [refuted]"
                message = f"ledger row {row.key}, at {ledger_file.path}:{row.line}, has no known class"
                self._report_problem("unknown-class", message, self.location.locate_child("ledger", index), hint)
            origin = Reference(ledger_file.repo, ledger_file.path, ((row.line, row.line),))
            location = self.lookups.get_location(ledger_file.repo, ledger_file.path, row.line)
            cells = (("", row.claim), *row.details, *([(FULL_CLAIM_ROLE, row.full_claim)] if row.full_claim else []))
            theorem_names = dict.fromkeys(_LEAN_NAME.findall(dict(row.details).get("Evidence", "")))
            yield Record(
                "ledger",
                section,
                tuple(MarkupSource(text, location, "inline", role, origin, False) for role, text in cells),
                row.key,
                row.verdict,
                _LEDGER_TONES.get(row.state, ""),
                f"ledger row {row.key}",
                row.review_text,
                origin,
                state=row.state,
                references=tuple(filter(None, map(self.lookups.find_theorem, theorem_names))),
            )

    def select_sources_rows(self, repos: Container[str]) -> Iterator[Record]:
        """Yield the rows of the chapters' sources tables that contain a string in `book_records`."""
        book_metadata = self.book_metadata
        if book_metadata and not (book_metadata.book.is_available and book_metadata.is_complete):
            self.unavailable_sections.add(SectionId.MEASUREMENTS)
        rows: dict[tuple[Chapter, SourcesRow], None] = {}
        for index, substring in enumerate(self.entry.book_records):
            matches = self.lookups.find_sources_rows(book_metadata.book_index, substring) if book_metadata else ()
            if (
                not matches
                and SectionId.MEASUREMENTS not in self.unavailable_sections
                and not (book_metadata and book_metadata.book.unsearched_reason)
            ):
                key_location = self.location.locate_child("book_records", index)
                self._report_problem("unused-pattern", f'no row of a sources table holds "{substring}"', key_location)
            rows |= dict.fromkeys(matches)
        for chapter, row in rows:
            assert book_metadata is not None
            origin = Reference(book_metadata.book.repo, chapter.path, ((row.line, row.line),))
            location = self.lookups.get_location(origin.repo, origin.path, row.line)
            reference = parse_reference(row.source)
            is_bare = reference is not None and reference.repo in repos and " " not in reference.path
            label = f"{chapter.label}, section {row.section}" if row.section else chapter.label
            yield Record(
                "sources",
                self.choose_section(row.row_text, SectionId.MEASUREMENTS),
                (
                    MarkupSource(row.claim, location, "inline", "", origin, False),
                    MarkupSource(row.source, location, "citation" if is_bare else "inline", "Source", origin),
                ),
                label,
                name=f"sources row in {chapter.review_label}",
                content=f"{row.claim} | {row.source}",
                origin=origin,
            )

    def select_file_records(self) -> Iterator[Record]:
        """Yield the records that `cells`, `results` and `errata` select."""
        entry = self.entry
        kinds: list[tuple[str, SectionId, tuple[Selector | Results, ...], Callable[..., Iterator[Record]]]] = [
            ("cells", SectionId.MEASUREMENTS, entry.cells, self._select_cells),
            ("results", SectionId.MEASUREMENTS, entry.results, self._select_results),
            ("errata", SectionId.FAILURES, entry.errata, self._select_errata),
        ]
        for key, section, selectors, select_records in kinds:
            for index, selector in enumerate(selectors):
                location = self.location.locate_child(key, index)
                path = posixpath.normpath(selector.file.strip().replace("\\", "/"))
                text, records = self.lookups.read_text(selector.repo, path), list[Record]()
                try:
                    records += select_records(text, path, selector, location) if isinstance(text, str) else ()
                except SourceReadError as error:
                    text = error.problem
                if not records:
                    self.unavailable_sections.add(section)
                if isinstance(text, Problem):
                    invalid_key = {"unknown-repo": "repo", "bad-regex": "match"}.get(text.code, "file")
                    self.problems.append(text.replace_location(location.locate_child(invalid_key)))
                elif text is not None and not records:
                    unit = "table line" if key == "cells" else "paragraph or heading"
                    self._report_problem(
                        "no-match", f"no {unit} of {selector.repo}/{path} matches", location.locate_child("match")
                    )
                elif text and key != "results" and (line := self.cache.call(find_unclosed_comment, text, path)):
                    message = "this comment is never closed, so the rest of the file is not searched"
                    self._report_problem(
                        "unclosed-comment", message, self.lookups.get_location(selector.repo, path, line)
                    )
                yield from records

    def _select_cells(self, text: str, path: str, selector: Selector, location: SourceLocation) -> Iterator[Record]:
        repo = selector.repo
        for table in self.cache.call(select_table_rows, text, selector.match, path):
            origin = Reference(repo, path, tuple((line, line) for line in table.line_numbers))
            rows = zip((table.line_numbers[0], *table.line_numbers), (table.header, *table.rows), strict=True)
            cells = tuple(
                MarkupSource(cell, self.lookups.get_location(repo, path, line), "inline", "", origin, False)
                for line, row in rows
                for cell in row
            )
            yield Record(
                "cells",
                SectionId.MEASUREMENTS,
                cells,
                name=f"cells of {repo}/{path}",
                content=table.review_text,
                origin=origin,
                column_count=len(table.header),
            )

    def _select_errata(self, text: str, path: str, selector: Selector, location: SourceLocation) -> Iterator[Record]:
        repo = selector.repo
        for excerpt in self.cache.call(select_errata, text, selector.match, path):
            origin = Reference(repo, path, ((excerpt.line, excerpt.end_line),))
            source = MarkupSource(
                excerpt.text,
                self.lookups.get_location(repo, path, excerpt.line),
                quoted_from=origin,
                allows_citations=False,
            )
            name = f"erratum in {repo}/{path}"
            headings = self.cache.call(read_headings, text, path)
            heading = find_enclosing_heading(headings, excerpt.line)
            yield Record(
                "errata", SectionId.FAILURES, (source,), heading, "Correction", "", name, excerpt.review_text, origin
            )

    def _select_results(self, text: str, path: str, results: Results, location: SourceLocation) -> Iterator[Record]:
        tables = self.cache.call(read_results, text, path.rpartition(".")[2].lower())
        displayed_text = "\n".join(" | ".join(row) for grid in tables.grids for row in (grid.header, *grid.rows))
        yield Record(
            "results",
            SectionId.MEASUREMENTS,
            (MarkupSource(results.note, location.locate_child("note")),) if results.note else (),
            name=f"results in {results.repo}/{path}",
            content=f"{displayed_text}\n{tables.content_hash}",
            origin=Reference(results.repo, path),
            annotation=f"The file holds {tables.omitted_count:,} more tables." if tables.omitted_count else "",
            grids=tables.grids,
        )
