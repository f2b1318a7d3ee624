"""Collect the facts that a review covers, by name. The names are part of the stored format of reviews."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain

from encyclopedia.check.entries import exclude_see_also
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.reviews.canonical import (
    canonicalize_fields,
    canonicalize_markup,
    canonicalize_words,
    get_non_default_fields,
    normalize_text,
    strip_citation_location,
)
from encyclopedia.check.reviews.theorem_facts import (
    get_context_fact_name,
    get_definition_facts,
    get_theorem_facts,
    infer_baselines,
)
from encyclopedia.markdown.citation_labels import iterate_citation_views, list_cited_items
from encyclopedia.model.citation import CitationOccurrence, CitationResolution, Reference, hash_text
from encyclopedia.model.entry import Entry
from encyclopedia.model.lean import TheoremSnapshot
from encyclopedia.model.markup import Embed, ExampleView, FileLink, ResolvedMarkup
from encyclopedia.model.project import Article
from encyclopedia.model.records import Record, ResolvedEntry
from encyclopedia.model.review import Baseline, ReviewFact, ReviewFacts, create_fact, get_numbered_name
from encyclopedia.model.sections import SectionId
from encyclopedia.model.stage_results import CheckedArticle, CheckedEntry, CheckedPage, CheckedRecord, ResolvedPage
lazy from encyclopedia.check.reviews.prerequisite_facts import (
    get_lean_definition_facts,
    get_prerequisite_facts,
    list_prerequisites,
)

_MACRO = re.compile(r"\\((?:begin|end)\{[\w*-]+\}|[a-zA-Z]+|.)")
_PIPE = re.compile(r" ?\| ?")


class FactReader:
    """Reads the facts of checked pages."""

    def __init__(self, lookups: ProjectLookups) -> None:
        self.lookups = lookups

    def read_facts(self, page: CheckedPage) -> ReviewFacts:
        """Return the facts of the fields of `page`, and of the records that it uses."""
        facts = ReviewFacts({}, {}, {})
        records = facts.records
        prerequisites: list[ResolvedEntry] = []
        see_also_records: list[CheckedRecord] = []
        see_also_occurrences: set[CitationOccurrence] = set()
        if isinstance(page, CheckedArticle):
            page_id, note, texts = page.article.address, page.article.note, [page.text]
            # A title that the front matter does not give is in the text, or is the address.
            fields = {key: normalize_text(getattr(note, key)) for key in ("title", "description") if getattr(note, key)}
            fields["text"] = self._canonicalize_article_body(page.article, self._collect_references(page_id))
        else:
            page_id, fields = page.resolved_entry.entry_source.entry.id, self._canonicalize_entry_fields(page)
            see_also_records = [
                checked_record
                for checked_record in page.checked_records
                if checked_record.record.section == SectionId.SEE_ALSO
            ]
            texts = [
                text
                for checked_record in page.checked_records
                if checked_record.record.section != SectionId.SEE_ALSO
                for text in checked_record.displayed_texts
            ]
            texts += filter(None, [page.article])
            occurrences = self._get_resolved_page(page_id).citation_occurrences
            see_also_occurrences = set(occurrences).difference(exclude_see_also(occurrences, page.resolved_entry))
            self._add_records(facts, page_id, page.resolved_entry.records)
            prerequisites = list_prerequisites(page.resolved_entry, self.lookups.get_resolved_page)
            for prerequisite in prerequisites:
                records |= self._read_prerequisite_facts(prerequisite)
        facts.fields.update({key: create_fact(text) for key, text in fields.items()})
        embedded_addresses = [address for address in page.links.embedded_addresses if address != page_id]
        records |= {
            f"embedded {address}": create_fact(self._canonicalize_embedded_page(address))
            for address in embedded_addresses
        }
        markup_facts = (fact for name, fact in records.items() if not name.startswith(get_context_fact_name("")))
        records |= self._find_dependencies([*facts.fields.values(), *markup_facts], texts)
        self._add_lean_definitions(facts, page_id, prerequisites)
        if page.links.bibliographic_citations:
            self._add_bibliography_items(facts, page_id, texts)
        see_also_texts = [text for checked_record in see_also_records for text in checked_record.displayed_texts]
        for name, fact in self._find_dependencies(chain(*facts.see_also.values()), see_also_texts).items():
            if name not in records:
                facts.see_also[name] = [fact]
        for occurrence in self._get_resolved_page(page_id).citation_occurrences:
            self._add_citation(facts, occurrence.part_name, occurrence, is_see_also=occurrence in see_also_occurrences)
        for address in embedded_addresses:
            for occurrence in self._get_resolved_page(address).list_embeddable_occurrences():
                self._add_citation(facts, f"embedded {address}", occurrence, is_see_also=False)
        return facts

    def _add_citation(
        self, facts: ReviewFacts, part_name: str, occurrence: CitationOccurrence, *, is_see_also: bool
    ) -> None:
        name, resolution = f"citation in {part_name}", self.lookups.citation_resolutions[occurrence.citation_key]
        if is_see_also:
            facts.see_also.setdefault(name, []).append(_create_citation_fact(resolution))
        else:
            name = _create_unique_name(name, facts.records)
            facts.records[name] = _create_citation_fact(resolution)
            facts.citation_texts[name] = str(resolution.reference)

    def _read_prerequisite_facts(self, prerequisite: ResolvedEntry) -> dict[str, ReviewFact]:
        source = prerequisite.entry_source
        references = self._collect_references(source.entry.id)
        article = None if prerequisite.get_lead_markup() else source.article
        article_body = self._canonicalize_article_body(article, references) if article else ""
        return get_prerequisite_facts(prerequisite, references, article_body)

    def _add_lean_definitions(self, facts: ReviewFacts, page_id: str, prerequisites: list[ResolvedEntry]) -> None:
        """Add the Lean definitions of `prerequisites`. A review from before one was cited stays current."""
        review = self.lookups.reviews.get(page_id)
        for prerequisite in prerequisites:
            for name, fact in get_lean_definition_facts(prerequisite).items():
                facts.records[name] = fact
                if review and name not in review.records:
                    facts.baselines[name] = Baseline(fact.content_hash, "unknown")

    def _add_records(self, facts: ReviewFacts, page_id: str, records: Iterable[Record]) -> None:
        references, review = self._collect_references(page_id), self.lookups.reviews.get(page_id)
        stored_hashes = review.records if review else {}
        for record in records:
            if not record.name:
                continue
            if record.section == SectionId.SEE_ALSO:
                facts.see_also.setdefault(record.name, []).append(_create_record_fact(record, references))
                continue
            name = _create_unique_name(record.name, facts.records)
            if record.kind == "theorem" and record.declaration_kind != "theorem":
                facts.records.update(
                    get_definition_facts(name, TheoremSnapshot.parse_content(record.content, record.state))
                )
                continue
            if record.kind == "theorem" and record.origin:
                theorem = name.removeprefix("theorem ")
                snapshot = TheoremSnapshot.parse_content(record.content, record.state)
                facts.records[name] = create_fact(normalize_text(snapshot.statement))
                facts.records.update(get_theorem_facts(theorem, snapshot))
                if name in stored_hashes and get_context_fact_name(theorem) not in stored_hashes:
                    history = self.lookups.read_theorem_history(page_id, record.origin.repo, record.origin.path)
                    versions = history.before.get(record.label), history.after.get(record.label)
                    facts.baselines.update(infer_baselines(theorem, snapshot, *versions))
                continue
            facts.records[name] = _create_record_fact(record, references)
            if record.diagrams:
                fact_name = f"diagrams of {name}"
                fact = facts.records[fact_name] = create_fact("\n".join(record.diagrams))
                if name in stored_hashes and fact_name not in stored_hashes:
                    facts.baselines[fact_name] = Baseline(fact.content_hash, "unknown")
            if record.kind == "equation":
                # The text around an equation can move it under See also without changing the equation's hash.
                section = facts.records[f"section of {name}"] = create_fact(record.section.review_name.capitalize())
                facts.baselines[f"section of {name}"] = Baseline(section.content_hash)

    def _add_bibliography_items(self, facts: ReviewFacts, page_id: str, texts: list[ResolvedMarkup]) -> None:
        """Add the identity of each work that `texts` cite. A review from before its key resolved stays current."""
        review = self.lookups.reviews.get(page_id)
        for item in list_cited_items(iterate_citation_views(texts)):
            name = _create_unique_name(f"bibliography item {item.key}", facts.records)
            fact = facts.records[name] = ReviewFact(item.identity, hash_text(canonicalize_words(item.identity)))
            if review and name not in review.records:
                facts.baselines[name] = Baseline(fact.content_hash, "unknown")

    def _find_dependencies(self, facts: Iterable[ReviewFact], texts: list[ResolvedMarkup]) -> dict[str, ReviewFact]:
        """Return the macros that `facts` use, and the attachments that `texts` link."""
        dependencies = self._find_macro_facts([fact.text for fact in facts])
        for path in _find_attachment_paths(texts):
            if content_hash := self.lookups.hash_attachment(path):
                dependencies[f"attachment {path}"] = create_fact(content_hash)
        return dependencies

    def _get_resolved_page(self, page_id: str) -> ResolvedPage:
        resolved_page = self.lookups.get_resolved_page(page_id)
        assert resolved_page is not None
        return resolved_page

    def _collect_references(self, page_id: str) -> set[Reference]:
        return {
            occurrence.citation_key.reference for occurrence in self._get_resolved_page(page_id).citation_occurrences
        }

    def _canonicalize_entry_fields(self, page: CheckedEntry) -> dict[str, str]:
        entry_source = page.resolved_entry.entry_source
        references = self._collect_references(entry_source.entry.id)
        values = get_non_default_fields(entry_source.entry)
        # The entry source has these examples together with those from other files.
        values.pop("example", None)
        values |= {"example": tuple(example for example, _ in entry_source.examples)} if entry_source.examples else {}
        if entry_source.entry.lean:
            values["lean"] = tuple(
                name.replace("\\", "/").replace("/", ":", ":" not in name) for name in entry_source.entry.lean
            )
        fields = canonicalize_fields(Entry, values, references)
        if entry_source.figure:
            fields["figure"] = self.lookups.hash_file(entry_source.figure.file)
        if entry_source.caption:
            fields["caption"] = canonicalize_markup(entry_source.caption[0], references)
        if entry_source.article:
            fields["article"] = self._canonicalize_article_body(entry_source.article, references)
        return fields

    def _canonicalize_article_body(self, article: Article, references: Container[Reference]) -> str:
        return canonicalize_markup(
            self.lookups.read_file_text(article.file).split("\n", article.note.first_line - 1)[-1], references
        )

    def _canonicalize_embedded_page(self, address: str) -> str:
        resolved_page, references = self._get_resolved_page(address), self._collect_references(address)
        resolved_entry = resolved_page.resolved_entry
        article = resolved_entry.entry_source.article if resolved_entry else resolved_page.article
        lead = resolved_entry.get_lead_markup() if resolved_entry else None
        lead_text = canonicalize_markup(lead.text, references) if lead else ""
        body_text = self._canonicalize_article_body(article, references) if article else ""
        return f"{lead_text}\n{body_text}".strip()

    def _find_macro_facts(self, texts: list[str]) -> dict[str, ReviewFact]:
        """Return a fact for each macro that `texts` use, directly or through other macros."""
        unused_macros, facts = dict(self.lookups.shared_inputs.macros), {}
        while texts and unused_macros:
            for name in _MACRO.findall(texts.pop()):
                if name in unused_macros:
                    texts.append(unused_macros.pop(name))
                    facts[f"macro {name}"] = create_fact(normalize_text(texts[-1]))
        return facts


def _create_record_fact(record: Record, references: Container[Reference]) -> ReviewFact:
    if record.kind == "results":
        # The last line is a hash of the file's values, which is independent of the display limits.
        displayed_text, _, values_hash = record.content.rpartition("\n")
        return ReviewFact(displayed_text, values_hash)
    content = record.content
    for markup_source in record.markup_sources:
        if markup_source.mode == "citation":
            content = content.replace(markup_source.text, strip_citation_location(markup_source.text, references))
    text = normalize_text(
        content, references if any(markup_source.allows_citations for markup_source in record.markup_sources) else ()
    )
    # The parser decides which pipes separate cells, so the spaces around all pipes are ignored.
    return ReviewFact(text, hash_text(_PIPE.sub("|", text) if record.kind in ("ledger", "sources", "cells") else text))


def _create_citation_fact(resolution: CitationResolution) -> ReviewFact:
    """Return a fact with the lock's hash, so that it is the same in clones with and without the cited `@commit`."""
    if resolution.content_hash:
        return ReviewFact(resolution.text, resolution.content_hash)
    is_directory = resolution.state == "ok"
    return create_fact(f"the folder {resolution.path}") if is_directory else ReviewFact("", hash_text(resolution.state))


def _find_attachment_paths(texts: Iterable[ResolvedMarkup]) -> Iterator[str]:
    for text in texts:
        for slot_value in text.slot_values:
            if isinstance(slot_value, FileLink):
                yield slot_value.path
            elif isinstance(slot_value, Embed | ExampleView):
                yield from _find_attachment_paths([slot_value.text])


def _create_unique_name(name: str, used_names: Container[str]) -> str:
    number = 1
    while (numbered := get_numbered_name(name, number)) in used_names:
        number += 1
    return numbered
