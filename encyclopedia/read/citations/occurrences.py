"""Find the citations in the markup of an entry or article."""

import re
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.model.citation import CitationKey, CitationOccurrence, parse_code_span_reference, parse_reference
from encyclopedia.model.project import Article
from encyclopedia.model.records import ExampleBlock, MarkupSource, ResolvedEntry

_FILE_PATH = re.compile(r"[\w.-]+/\S+\.\w+")


def find_citation_occurrences(
    page_id: str,
    resolved_entry: ResolvedEntry | None,
    article: Article | None,
    example_blocks: dict[str, ExampleBlock],
    repository_names: Collection[str],
    problems: list[Problem],
) -> list[CitationOccurrence]:
    """Return the citations of the page `page_id` in source order, and add invalid ones to `problems`."""
    finder = _OccurrenceFinder(repository_names, example_blocks, problems)
    occurrences: list[CitationOccurrence] = []
    for record in resolved_entry.records if resolved_entry else ():
        for markup_source in record.markup_sources:
            if markup_source.compiled.slots and markup_source.allows_citations:
                markup_occurrences = finder.find_occurrences(
                    page_id, markup_source, record.name or record.section.review_name
                )
                in_registry = record.invariance and record.name
                occurrences += (
                    (replace(occurrence, is_editable=False) for occurrence in markup_occurrences)
                    if in_registry
                    else markup_occurrences
                )
    if article:
        occurrences += finder.find_occurrences(
            page_id, MarkupSource("", article.location, compiled=article.note.markup), "text"
        )
    return occurrences


class _OccurrenceFinder:
    def __init__(
        self, repository_names: Collection[str], example_blocks: dict[str, ExampleBlock], problems: list[Problem]
    ) -> None:
        self.repository_names, self.example_blocks, self.problems = repository_names, example_blocks, problems

    def find_occurrences(
        self, page_id: str, markup_source: MarkupSource, part_name: str
    ) -> Iterator[CitationOccurrence]:
        """Yield the citations in `markup_source`, including those in its example blocks."""
        for slot in markup_source.compiled.slots:
            if slot.kind == "example":
                block = self.example_blocks[slot.target]
                start = markup_source.location.locate_position(slot.line, slot.column).locate_position(
                    block.text_location.line, block.text_location.column
                )
                yield from self.find_occurrences(page_id, MarkupSource("", start, compiled=block.markup), part_name)
            elif slot.kind == "code":
                location = markup_source.location.locate_position(slot.line, slot.column, len(slot.target))
                is_citation_field = markup_source.mode == "citation"
                reference = (
                    parse_reference(slot.target)
                    if is_citation_field
                    else parse_code_span_reference(slot.target, self.repository_names)
                )
                if reference and reference.repo in self.repository_names:
                    is_editable = markup_source.quoted_from is None
                    as_of_commit = "" if reference.commit else markup_source.commit
                    yield CitationOccurrence(
                        CitationKey(page_id, reference, as_of_commit), location, part_name, is_editable
                    )
                else:
                    self._report_invalid_citation(slot.target, location, is_citation_field)

    def _report_invalid_citation(self, text: str, location: SourceLocation, is_citation_field: bool) -> None:
        reference = parse_reference(text)
        if reference is None:
            if is_citation_field:
                hint = "write repo/path, repo/path:84-88 or repo/path:2,111-114@commit"
                self.problems.append(Problem("bad-citation", f'"{text}" is not a citation', location, hint))
        elif is_citation_field or (reference.ranges and _FILE_PATH.fullmatch(f"{reference.repo}/{reference.path}")):
            hint = suggest_closest_name(reference.repo, self.repository_names) or "declare it under [repos]"
            code = "unknown-repo" if is_citation_field else "undeclared-citation"
            self.problems.append(Problem(code, f'no repository is named "{reference.repo}"', location, hint))
