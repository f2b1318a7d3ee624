"""Resolve the slots of compiled markup: links, embeds, attachments, citations and examples."""

import posixpath
import re
from collections.abc import Container, Sequence

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.check.bibliographic_slots import resolve_bibliographic_citation
from encyclopedia.check.citations import CitationViewBuilder
from encyclopedia.check.computed_checks import ComputedChecks
from encyclopedia.check.file_links import MARKDOWN_LINK_KINDS, resolve_attachment, resolve_drawing, resolve_missing_page
from encyclopedia.check.generated_links import create_unchecked_fragment_note
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.check.slot_locations import locate_example_problems, locate_slot
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.markdown.compiled_body import find_section_slots
from encyclopedia.model.address import get_parent_directory
from encyclopedia.model.citation import CitationKey, Reference, parse_reference
from encyclopedia.model.markup import (
    Anchor,
    BrokenLink,
    CitationView,
    Embed,
    ExampleView,
    FileLink,
    InertSlot,
    PageLink,
    ResolvedMarkup,
    Slot,
    SlotValue,
    WebLink,
)
from encyclopedia.model.project import Article
from encyclopedia.model.records import BOOK_LINK_PREFIX, BookLink, MarkupSource
from encyclopedia.model.stage_results import LinkTarget

MAX_EMBED_DEPTH = 8

_EXCALIDRAW_NAME = re.compile(r"(.+)\.excalidraw(?:\.md)?", re.I)
_BROKEN_LINK, _INERT_SLOT = BrokenLink(), InertSlot()


class ReferenceResolver:
    """Resolves markup, and records its references and problems in a `ResolutionContext`."""

    def __init__(self, lookups: ProjectLookups, cache: FunctionCache) -> None:
        self.lookups, self.cache = lookups, cache
        self.citation_views = CitationViewBuilder(lookups)
        self.computed_checks = ComputedChecks(lookups.shared_inputs.macros, lookups.shared_inputs.language, cache)

    def resolve_article(
        self, article: Article, context: ResolutionContext, anchor: Anchor | None = None
    ) -> ResolvedMarkup:
        """Resolve the markup of `article`, or only its section or block at `anchor`."""
        context = replace(context, base_directory=get_parent_directory(article.address))
        return self.resolve_markup(MarkupSource("", article.location, compiled=article.note.markup), context, anchor)

    def resolve_markup(
        self, source: MarkupSource, context: ResolutionContext, anchor: Anchor | None = None
    ) -> ResolvedMarkup:
        """Resolve the slots of `source`. With an `anchor`, the slots outside its section or block are inert."""
        markup = source.compiled
        if markup.problems and not context.embed_stack:
            if source.book_links is None:
                context.problems.extend(problem.resolve_location(source.location) for problem in markup.problems)
            else:
                context.problems.extend(markup.problems)
        if not markup.slots:
            return ResolvedMarkup(markup.body)
        slot_indexes: Container[int] = range(len(markup.slots))
        if anchor:
            slot_indexes = {*range(anchor.first_slot, anchor.end_slot), *find_section_slots(markup.body, anchor.id)}
        slot_values = [
            self._resolve_slot(slot, source, context) if index in slot_indexes else _INERT_SLOT
            for index, slot in enumerate(markup.slots)
        ]
        return ResolvedMarkup(markup.body, tuple(slot_values))

    def _resolve_slot(self, slot: Slot, source: MarkupSource, context: ResolutionContext) -> SlotValue:
        if slot.kind == "code":
            return self._resolve_citation(slot, source, context)
        if slot.citation:
            return resolve_bibliographic_citation(self.lookups, slot.citation, slot, source, context)
        if slot.kind == "example":
            return self._resolve_example(slot, source, context)
        if source.book_links and (link := _find_book_link(slot, source.book_links)):
            return self._resolve_book_link(link, slot, source, context)
        if source.quoted_from:
            return self._resolve_quoted_link(slot, source.quoted_from)
        result = self._resolve_reference(slot, source, context)
        if isinstance(result, Problem):
            # The page may be in a file that could not be parsed.
            if self.lookups.shared_inputs.is_complete or result.code != "dead-link":
                context.problems.append(result.replace_location(locate_slot(slot, source)))
            return _BROKEN_LINK
        return result

    def _resolve_reference(self, slot: Slot, source: MarkupSource, context: ResolutionContext) -> SlotValue | Problem:
        suffix = posixpath.splitext(slot.target)[1].lower() if "." in slot.target else ""
        if drawing := _EXCALIDRAW_NAME.fullmatch(slot.target) if suffix else None:
            return resolve_drawing(self.lookups, drawing[1], slot, source, context)
        if suffix not in ("", ".md") and (file := resolve_attachment(self.lookups, slot.target, slot, source, context)):
            return file
        if slot.target:
            target = self.lookups.find_page(slot.target, context.base_directory, slot.kind in MARKDOWN_LINK_KINDS)
        else:
            source_target = self.lookups.get_target(context.source_page_id)
            assert source_target is not None
            target = source_target
        if isinstance(target, Problem):
            return resolve_missing_page(self.lookups, slot, suffix, target)
        if target.kind == "special":
            if slot.fragment and not context.embed_stack:
                note = create_unchecked_fragment_note(target.link.address, slot.fragment)
                context.problems.append(note.replace_location(locate_slot(slot, source)))
            return FileLink(f"{target.link.address}.html", slot.fragment)
        link, anchor = target.link, None
        if slot.fragment:
            section = self.lookups.find_section(target.link.address, slot.fragment)
            if isinstance(section, Problem):
                return section
            link, anchor = section
        if not target.is_printed:
            context.links.unprinted_addresses.add(link.address)
        if not context.embed_stack and not context.links.sentences_by_address.get(link.address):
            context.links.sentences_by_address[link.address] = slot.sentence
        if slot.kind in ("embed", "image"):
            location = locate_slot(slot, source)
            return self._resolve_embed(target, link, anchor if link.id else None, location, context)
        return link

    def _resolve_embed(
        self,
        target: LinkTarget,
        link: PageLink,
        anchor: Anchor | None,
        location: SourceLocation,
        context: ResolutionContext,
    ) -> SlotValue:
        address, budget = link.address, context.embed_budget
        embedded_page = self.lookups.get_resolved_page(address)
        if embedded_page is None:
            return link
        article, resolved_entry = embedded_page.article, embedded_page.resolved_entry
        lead = resolved_entry.get_lead_markup() if resolved_entry and anchor is None else None
        if lead is None and (article is None or (anchor and anchor not in article.note.markup.anchors)):
            return link
        markup = lead.compiled if lead else article.note.markup if article else None
        assert markup is not None
        if (address, link.id) in context.embed_stack or (address == context.page_id and not anchor and not lead):
            message = f'"{target.link.title}" is embedded within itself, so it is shown as a link'
            context.problems.append(Problem("embed-cycle", message, location))
            return link
        budget.remaining_embeds -= 1
        budget.remaining_bytes -= len(markup.body)
        if len(context.embed_stack) >= MAX_EMBED_DEPTH or min(budget.remaining_embeds, budget.remaining_bytes) < 0:
            message = f"embeds go over {MAX_EMBED_DEPTH} deep, or add too much to a page, so this one is a link"
            context.problems.append(Problem("text-limit", message, location))
            return link
        context.links.embedded_addresses[address] = None
        embed_context = replace(
            context,
            source_page_id=address,
            source_page=embedded_page,
            base_directory="",
            embed_stack=(*context.embed_stack, (address, link.id)),
        )
        if lead:
            return Embed(link, self.resolve_markup(lead, embed_context))
        assert article is not None
        return Embed(link, self.resolve_article(article, embed_context, anchor))

    def _resolve_citation(self, slot: Slot, source: MarkupSource, context: ResolutionContext) -> SlotValue:
        reference = parse_reference(slot.target) if source.allows_citations else None
        if reference:
            citation_key = CitationKey(context.source_page_id, reference, "" if reference.commit else source.commit)
            if view := self.citation_views.build_citation_view(citation_key):
                return view
        return CitationView(slot.target, "", "broken", "not found") if source.mode == "citation" else _INERT_SLOT

    def _resolve_book_link(
        self, link: BookLink, slot: Slot, source: MarkupSource, context: ResolutionContext
    ) -> SlotValue:
        if link.entry_id:
            entry_slot = replace(slot, kind="wiki", target=link.entry_id, fragment="")
            if not isinstance(result := self._resolve_reference(entry_slot, source, context), Problem):
                return result
        url = link.url or self.citation_views.build_url(link.source)
        return WebLink(url) if url else _INERT_SLOT

    def _resolve_quoted_link(self, slot: Slot, origin: Reference) -> SlotValue:
        """Resolve a link in a quoted record, relative to the file of `origin`."""
        directory = "" if slot.target.startswith("/") else posixpath.dirname(origin.path)
        path = posixpath.normpath(posixpath.join(directory, slot.target.lstrip("/"))) if slot.target else origin.path
        if slot.kind != "link" or path.partition("/")[0] == "..":
            return _INERT_SLOT
        url = self.citation_views.build_url(Reference(origin.repo, path))
        return WebLink(url) if url else _INERT_SLOT

    def _resolve_example(self, slot: Slot, source: MarkupSource, context: ResolutionContext) -> SlotValue:
        block = context.source_page.example_blocks[slot.target]
        start = source.location.locate_position(slot.line, slot.column)
        problems: Sequence[Problem] = block.problems
        view: SlotValue = _INERT_SLOT
        if block.example:
            result, example_problems = self.computed_checks.check_example_block(
                block.example, context.source_page.resolved_entry
            )
            problems = (*problems, *example_problems)
            text_location = start.locate_position(block.text_location.line, block.text_location.column)
            view = ExampleView(
                self.resolve_markup(
                    replace(source, location=text_location, mode="inline", compiled=block.markup), context
                ),
                result,
            )
            if not context.embed_stack:
                context.links.examples.append(view)
        context.problems.extend(locate_example_problems(problems, slot, start))
        return view


def _find_book_link(slot: Slot, links: Sequence[BookLink]) -> BookLink | None:
    index = slot.fragment.removeprefix(BOOK_LINK_PREFIX)
    return (
        links[int(index)]
        if not slot.target and index != slot.fragment and index in map(str, range(len(links)))
        else None
    )
