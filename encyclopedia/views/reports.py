"""The special pages about the evidence: the ledger, theorems, bibliography, status and provenance."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct, msgpack
from msgspec.structs import replace

from encyclopedia.markdown.citation_labels import list_cited_items
from encyclopedia.model.citation import Reference
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import BibliographyItem, ResolvedMarkup
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.review import Status
from encyclopedia.model.sections import SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedPage, ReadResult
from encyclopedia.model.views import PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.bibliography import build_bibliography_views
from encyclopedia.views.components import build_record_item
from encyclopedia.views.ledger_page import build_ledger_views, get_ledger_group_name
from encyclopedia.views.lists import create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph
from encyclopedia.views.provenance_page import build_provenance_views
from encyclopedia.views.status_page import PageStatusData, build_status_views, collect_status_data

MAX_THEOREM_CITING_PAGES = 20

_decode_record = msgpack.Decoder(tuple[Reference, ItemView, str]).decode
_decode_markup = msgpack.Decoder(ResolvedMarkup).decode


class PageReportData(Struct, frozen=True, array_like=True, gc=False):
    """The data of one page that the generated pages display. `status` is None if the page has nothing to track.

    `encoded_records` has the origin, the item and the ledger group of each ledger row and theorem, and
    `encoded_standing` the `standing` of the entry's volume. They are encoded, so that a value which many pages share is
    decoded only once.
    """

    encoded_records: tuple[bytes, ...]
    bibliography_items: tuple[BibliographyItem, ...]
    status: PageStatusData | None
    encoded_standing: bytes = b""

    def decode_standing(self) -> ResolvedMarkup | None:
        """Return the `standing` of the entry's volume, or None if the entry does not display it."""
        return _decode_markup(self.encoded_standing) if self.encoded_standing else None


def collect_report_data(page: CheckedPage, status: Status) -> PageReportData:
    """Return the data of `page` that the generated pages display."""
    encoded_records, encoded_standing = [], b""
    for checked_record in page.checked_records if isinstance(page, CheckedEntry) else ():
        record = checked_record.record
        if record.kind in ("ledger", "theorem") and record.origin:
            item = build_record_item(checked_record)
            if checked_record.full_claim:
                item = replace(item, text=checked_record.full_claim, page=None)
            group_name = get_ledger_group_name(record) if record.kind == "ledger" else ""
            encoded_records.append(msgpack.encode((record.origin, item, group_name)))
        # An entry's own `standing` has no record name.
        elif record.section == SectionId.STANDING and record.name:
            encoded_standing = msgpack.encode(checked_record.texts[0])
    return PageReportData(
        tuple(encoded_records),
        tuple(list_cited_items(page.links.bibliographic_citations)),
        collect_status_data(status) if isinstance(page, CheckedEntry) or status.is_tracked else None,
        encoded_standing,
    )


def build_report_views(
    read_result: ReadResult, graph: PageGraph, pages: dict[str, PageReportData], progress_groups: list[GroupView]
) -> Iterator[PageView]:
    """Yield the views of all reports. `pages` is keyed by address, and `progress_groups` start the theorems page."""
    cited_items = _collect_cited_items(pages, graph)
    yield from build_ledger_views([(name, item) for _, item, name in cited_items if item.kind == "ledger"], graph)
    theorems_by_file: dict[str, list[ItemView]] = defaultdict(list)
    for origin, item, _ in cited_items:
        if item.kind == "theorem":
            theorems_by_file[f"{origin.repo}/{origin.path}"].append(item)
    intro = format_word("report.theorems.intro")
    if any(item.verdict == "external" for items in theorems_by_file.values() for item in items):
        intro += " " + format_word("report.theorems.external")
    yield from paginate_view(
        create_special_page_view("theorems", graph, intro), [*progress_groups, *_build_theorem_groups(theorems_by_file)]
    )
    items_by_address = {address: page.bibliography_items for address, page in pages.items() if page.bibliography_items}
    yield from build_bibliography_views(items_by_address, graph)
    statuses = {address: status for address in graph.rank_by_address if (status := pages[address].status)}
    yield from build_status_views(statuses, graph)
    yield from build_provenance_views(read_result.provenance.values(), graph)


def _collect_cited_items(pages: dict[str, PageReportData], graph: PageGraph) -> list[tuple[Reference, ItemView, str]]:
    """Return each record that an entry selected, with links to the citing pages. Other records may be private."""
    records: dict[tuple[Reference, str, str], tuple[ItemView, str, set[str]]] = {}
    addresses_by_encoding: dict[bytes, set[str]] = {}
    for address, page in pages.items():
        for encoded in page.encoded_records:
            if encoded not in addresses_by_encoding:
                origin, item, group_name = _decode_record(encoded)
                key = origin, item.kind, item.label
                addresses_by_encoding[encoded] = records.setdefault(key, (item, group_name, set()))[2]
            addresses_by_encoding[encoded].add(address)
    sorted_records = sorted(records.items(), key=lambda pair: (pair[0][0].repo, pair[0][0].path, pair[0][0].ranges))
    cited_items = []
    for (origin, _, _), (item, group_name, addresses) in sorted_records:
        ranks = sorted(graph.rank_by_address[address] for address in addresses if address in graph.rank_by_address)
        if item.kind == "theorem" and len(ranks) > MAX_THEOREM_CITING_PAGES:
            item = replace(item, remark=f"{item.remark} {format_word('report.citing_count', count=len(ranks))}".strip())
            del ranks[MAX_THEOREM_CITING_PAGES:]
        links = tuple([graph.get_distinct_link(graph.addresses[rank]) for rank in ranks])
        cited_items.append((origin, replace(item, pages=links), group_name))
    return cited_items


def _build_theorem_groups(theorems_by_file: dict[str, list[ItemView]]) -> Iterator[GroupView]:
    """Yield a group for each file. Its title is the file name if that is unique, and otherwise the path."""
    name_counts = Counter(path.rpartition("/")[2] for path in theorems_by_file)
    for path, items in theorems_by_file.items():
        name, remarks = path.rpartition("/")[2], {item.remark for item in items}
        note = items[0].remark if len(remarks) == 1 and len(items) > 1 else ""
        yield GroupView(name if name_counts[name] == 1 else path, tuple(items), note=translate_record_text(note))
