"""Build the search record of one page."""

from collections.abc import Iterator
from math import log2

from msgspec import Struct, json
from msgspec.structs import replace

from encyclopedia.markdown.slot_renderer import render_plain_text
from encyclopedia.model.list_views import ItemView
from encyclopedia.model.page_titles import format_kind
from encyclopedia.model.sections import SECTIONS
from encyclopedia.model.views import EntryView, PageView, SiteView
from encyclopedia.model.words import format_word
from encyclopedia.render.search.terms import SHARD_COUNT, add_terms, create_exact_name_term, get_shard_index

# A longer text is indexed in full, but excerpts come only from its first characters.
MAX_EXCERPT_SOURCE_LENGTH = 60_000

# A term's suffix gives its field: the title; an alias or id; or a tag, heading or record label.
_TITLE_SUFFIX, _ALIAS_SUFFIX, _HEADING_SUFFIX = "!", "^", "*"
_SEARCHABLE_LABEL_KINDS = ("ledger", "theorem")


class SearchRecord(Struct, frozen=True, array_like=True, gc=False):
    """The index data of one page.

    `sharded_terms` has one segment per shard, such as " mean mean! f1:3", joined by "|". `page_json` is what a
    result or a preview displays. `log_text_length` is four times the binary logarithm of the text's length.
    """

    sharded_terms: bytes
    log_text_length: int
    page_json: bytes
    title: str


def build_search_record(view: EntryView | PageView, site: SiteView) -> SearchRecord:
    """Return the search record of the listed page `view` of `site`."""
    head = view.head
    headings = [*(tag.title for tag in head.tags), *(heading.text for heading in head.contents)]
    if isinstance(view, EntryView):
        items = list(_iterate_searchable_items(view))
        aliases = [*head.aliases, *head.paths, head.address]
        labels = [item.label for item in items if item.label and item.kind in _SEARCHABLE_LABEL_KINDS]
        text = "\n".join(
            filter(None, [*_render_field_texts(view), *(line for item in items for line in _iterate_item_lines(item))])
        )
    else:
        aliases, labels = [*head.aliases, *head.paths, *filter(None, [view.subtitle])], []
        headings.append(head.address.removesuffix("/index").rpartition("/")[2])
        text = render_plain_text(view.text) if view.text else ""
    shard_segments = [""] * SHARD_COUNT
    # A description from front matter is not in the text. Any other is a possibly truncated prefix of it.
    add_terms(shard_segments, text if head.description[:-1] in text else f"{head.description}\n{text}")
    for suffix, exact_names, other_names in (
        (_TITLE_SUFFIX, [head.title], []),
        (_ALIAS_SUFFIX, aliases, []),
        (_HEADING_SUFFIX, labels, headings),
    ):
        _add_names(shard_segments, exact_names, other_names, suffix)
    volume = _get_volume_title(view, site)
    page_json = json.encode(
        [head.address, head.title, format_kind(view.kind), head.description, text[:MAX_EXCERPT_SOURCE_LENGTH], volume]
    )
    return SearchRecord(
        "|".join(shard_segments).encode(),
        round(4 * log2(len(text) + 1)),
        page_json,
        head.title,
    )


def add_concordance_terms(record: SearchRecord, terms: list[str]) -> SearchRecord:
    """Return `record` with the concordance's `terms` as labels, and as lines of text for an excerpt to show."""
    if not terms:
        return record
    shard_segments = record.sharded_terms.decode().split("|")
    _add_names(shard_segments, terms, [], _HEADING_SUFFIX)
    *fields, text, volume = json.decode(record.page_json)
    text += "".join(["\n" + format_word("search.concordance_term", term=term) for term in terms])
    return replace(
        record, sharded_terms="|".join(shard_segments).encode(), page_json=json.encode([*fields, text, volume])
    )


def _add_names(shard_segments: list[str], exact_names: list[str], other_names: list[str], field_suffix: str) -> None:
    add_terms(shard_segments, "\n".join(exact_names + other_names), field_suffix)
    for term in map(create_exact_name_term, exact_names):
        shard_segments[get_shard_index(term)] += f" {term}{field_suffix}"


def _get_volume_title(view: EntryView | PageView, site: SiteView) -> str:
    """Return the title of the book of `view` if `site` has volumes, and otherwise ""."""
    book = view.infobox.book if isinstance(view, EntryView) else None
    return book.title if book and any(link.address == "special/volumes" for link in site.lists) else ""


def _render_field_texts(view: EntryView) -> list[str]:
    infobox, caption = view.infobox, view.figure.caption if view.figure else None
    examples = (example.text for example in view.examples)
    rows = (
        item.text for row in infobox.rows if SECTIONS[row.key].is_searchable for item in row.items if item.is_searchable
    )
    return [
        render_plain_text(text)
        for text in (infobox.definition, *examples, *rows, infobox.standing, caption, view.article)
        if text
    ]


def _iterate_searchable_items(view: EntryView) -> Iterator[ItemView]:
    for section in view.sections:
        if SECTIONS[section.key].is_searchable:
            for group in section.groups:
                yield from (item for item in group.items if item.is_searchable)


def _iterate_item_lines(item: ItemView) -> Iterator[str]:
    item_text = render_plain_text(item.text) if item.text else ""
    yield f"{item.label}: {item_text}" if item.label and item_text else item.label or item_text
    yield item.quote
    for _, text in item.details:
        yield render_plain_text(text)
    for cells in item.table:
        yield " · ".join(map(render_plain_text, cells))
    for grid in item.grids:
        yield from map(" · ".join, ((grid.caption,), grid.header, *grid.rows))
