"""Build the view of an entry."""

from collections.abc import Mapping

from msgspec.structs import replace

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.model.list_views import GroupView, ItemView, PageListRow
from encyclopedia.model.markup import Anchor
from encyclopedia.model.page_titles import build_section_anchors, format_kind, get_section_title
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.records import Book, ResolvedEntry, TermUsage
from encyclopedia.model.review import Status
from encyclopedia.model.sections import BODY_SECTIONS, SECTIONS, SectionId
from encyclopedia.model.stage_results import CheckedEntry, ReadResult
from encyclopedia.model.views import BookView, EntryView, FigureView, SectionView
from encyclopedia.model.words import format_word
from encyclopedia.views.components import build_page_head, build_review_view, format_repository_name
from encyclopedia.views.entry_provenance import EntryProvenanceBuilder, PageProvenance, RepositoryState
from encyclopedia.views.infobox import build_infobox, get_field_markup
from encyclopedia.views.page_graph import NavigationContext
from encyclopedia.views.prerequisites import PrerequisiteContext
from encyclopedia.views.sections import build_section_groups, group_records_by_section
from encyclopedia.views.used_in import UsageItemBuilder, add_defining_section


class EntryViewBuilder:
    """Builds entry views.

    A nonzero `epoch` (SOURCE_DATE_EPOCH) replaces the dates of commits. `shared_inputs` is what every view depends on.
    """

    def __init__(self, read_result: ReadResult, dependency_tracker: DependencyTracker, epoch: int) -> None:
        self.provenance = EntryProvenanceBuilder(read_result, dependency_tracker, epoch)
        self._hidden_sections = read_result.project.site.list_hidden_sections()
        self.shared_inputs = self.provenance.shared_inputs, self._hidden_sections
        self._section_titles = {key: get_section_title(key) for key in BODY_SECTIONS}
        self._usage_item_builder = UsageItemBuilder(self.provenance.get_file_provenance)

    def build_view(
        self,
        checked_entry: CheckedEntry,
        status: Status,
        summary: str,
        navigation: NavigationContext,
        usages: tuple[TermUsage, ...],
        prerequisites: PrerequisiteContext,
    ) -> EntryView:
        """Return the view of `checked_entry`."""
        resolved_entry = checked_entry.resolved_entry
        entry_source, book, defined_at = resolved_entry.entry_source, resolved_entry.book, resolved_entry.defined_at
        entry, figure = entry_source.entry, entry_source.figure
        records = group_records_by_section(checked_entry)
        usages = add_defining_section(usages, defined_at)
        article = entry_source.article.note if entry_source.article else None
        anchors = build_section_anchors(article.markup.anchors if article else ())
        review, provenance = build_review_view(status), self.provenance.build_provenance(checked_entry, usages)
        groups = build_section_groups(entry.id, records, anchors)
        if book and usages:
            items = [self._usage_item_builder.build_item(book, usage, defined_at) for usage in usages]
            groups[SectionId.USED_IN] = (GroupView("", tuple(items)),)
        groups[SectionId.PREREQUISITES] = prerequisites.prerequisite_groups + groups.get(SectionId.PREREQUISITES, ())
        groups[SectionId.REQUIRED_BY] = prerequisites.dependent_groups
        groups[SectionId.RELATED] = _build_related_groups(checked_entry, navigation.backlinks)
        status_items = (
            ItemView("fact", format_word("commits.review"), review.state, review.tone, remark=review.words),
            *provenance.status_items,
            *_explain_missing_links(checked_entry, self.provenance.repos),
        )
        groups[SectionId.HISTORY] = self.provenance.build_history(entry.id)
        groups[SectionId.STATUS] = (GroupView(items=status_items),)
        project_state = provenance.states[PROJECT_REPO]
        sections = tuple(
            [
                self._build_section(key, anchor, groups.get(key, ()), resolved_entry)
                for key, anchor in anchors.items()
                if groups.get(key) or not SECTIONS[key].is_optional or key in resolved_entry.unavailable_sections
            ]
        )
        book_view = _build_book_view(book, provenance) if book else None
        return EntryView(
            build_page_head(entry.id, entry.title, summary, article, navigation, entry.aliases),
            entry.kind,
            build_infobox(checked_entry, records, groups, anchors, book_view, prerequisites),
            review,
            FigureView(figure.site_path, get_field_markup(records, SectionId.CAPTION)) if figure else None,
            tuple([record.example for record in records.get(SectionId.EXAMPLE, ()) if record.example]),
            checked_entry.symbol_checks,
            checked_entry.article,
            sections,
            project_state.commit.id if project_state.commit and not project_state.remark else "",
            provenance.date,
            provenance.version,
        )

    def _build_section(
        self, key: SectionId, anchor: Anchor, groups: tuple[GroupView, ...], resolved_entry: ResolvedEntry
    ) -> SectionView:
        absence, reason = _explain_absence(key, bool(groups), resolved_entry)
        # An entry without a book has no text to search, so nothing was left unread.
        is_empty = absence == "none" or (absence == "not searched" and resolved_entry.book is None)
        has_failure = key == SectionId.FAILURES and any(item.tone == "bad" for group in groups for item in group.items)
        is_hidden = is_empty and key in self._hidden_sections
        title = self._section_titles[key]
        markdown_id = "" if title == anchor.text else anchor.markdown_id
        return SectionView(
            key, title, anchor.id, groups, absence, reason, "bad" if has_failure else "", is_hidden, markdown_id
        )


def _build_book_view(book: Book, provenance: PageProvenance) -> BookView:
    state = provenance.states.get(book.repo) or RepositoryState(book.repo, None, "not available")
    remark = state.remark or ("" if state.commit else "uncommitted")
    return BookView(book.title, book.edition, state.commit.id if state.commit else "", remark, "")


def _build_related_groups(checked_entry: CheckedEntry, backlinks: GroupView | None) -> tuple[GroupView, ...]:
    """Return the entry's related pages, then those of `backlinks` that are not among them."""
    rows = [
        PageListRow(target.link, target.summary if target.is_listed else "", format_kind(target.kind))
        for target in checked_entry.related_targets
    ]
    groups = [GroupView(rows=tuple(rows))] if rows else []
    if backlinks:
        addresses = {row.link.address for row in rows}
        other_rows = tuple([row for row in backlinks.rows if row.link.address not in addresses])
        if len(other_rows) == len(backlinks.rows):
            groups.append(backlinks)
        elif other_rows or backlinks.more:
            groups.append(replace(backlinks, title=format_word("entry.other_backlinks"), rows=other_rows))
    return tuple(groups)


def _explain_missing_links(checked_entry: CheckedEntry, repos: Mapping[str, Provenance]) -> tuple[ItemView, ...]:
    """Return an item that says why the page's citations have no link, or nothing if they all have one."""
    origins = [(record.record.origin, record.source) for record in checked_entry.checked_records]
    repos_by_reason: dict[str, dict[str, None]] = {}
    for reference, view in (*checked_entry.citations, *origins):
        if reference and view and view.no_link_reason and not view.url:
            repos_by_reason.setdefault(view.no_link_reason, {})[reference.repo] = None
    sentences = [
        format_word(
            "entry.unlinked_repos",
            repos=", ".join([format_repository_name(repos[name]) if name in repos else name for name in names]),
            reason=format_word(f"entry.no_link.{reason}"),
        )
        for reason, names in repos_by_reason.items()
    ]
    return (ItemView("fact", format_word("entry.unlinked"), remark=" ".join(sentences)),) if sentences else ()


def _explain_absence(key: SectionId, has_records: bool, resolved_entry: ResolvedEntry) -> tuple[str, str]:
    """Return the `absence` and `reason` of the section `key`."""
    book, entry = resolved_entry.book, resolved_entry.entry_source.entry
    if key in resolved_entry.unavailable_sections:
        return "not available", ""
    if key == SectionId.EQUATION and not has_records and _has_display_from_book(resolved_entry):
        return "none", format_word("entry.no_equation_selected")
    if key == SectionId.USED_IN:
        if book is None:
            return "not searched", format_word("entry.no_book")
        if not (has_records or book.unsearched_reason):
            return "none", format_word("entry.unused_terms" if entry.book_terms else "entry.unused_title")
    searches_book = key == SectionId.USED_IN or (key == SectionId.MEASUREMENTS and entry.book_records)
    if book and book.unsearched_reason and searches_book:
        return "not searched", translate_record_text(book.unsearched_reason, "unsearched")
    return "" if has_records else "none", ""


def _has_display_from_book(resolved_entry: ResolvedEntry) -> bool:
    sources = resolved_entry.list_markup_sources()
    return any(source.book_links is not None and "$$" in source.text for source in sources)
