"""The machine-readable indexes of the site: entries.json, llms.txt and the sitemap."""

from collections.abc import Iterable, Iterator
from html import escape

import msgspec

from encyclopedia.markdown import escaping
from encyclopedia.markdown.links import build_relative_url
from encyclopedia.markdown.slot_renderer import render_plain_text
from encyclopedia.model.list_views import ItemView, PageListRow
from encyclopedia.model.markup import ResolvedMarkup
from encyclopedia.model.records import LEVEL_BY_TONE
from encyclopedia.model.sections import SECTIONS, SectionId
from encyclopedia.model.views import EntryView, SectionView, SiteView

# The limit that the sitemap protocol sets.
MAX_SITEMAP_URLS = 50_000
# The infobox rows whose key in entries.json is not their section id.
_JSON_KEYS = {SectionId.PRIOR_ART: "known_as"}


class _ItemJson(msgspec.Struct, omit_defaults=True, gc=False):
    """An item of a section in entries.json. The field names are JSON keys, and empty fields are omitted."""

    kind: str = ""
    label: str = ""
    verdict: str = ""
    level: str = ""
    text: str = ""
    tex: str = ""
    remark: str = ""
    details: dict[str, str] | None = None
    source: str = ""
    url: str = ""
    places: list[str] | None = None
    theorems: list[_ItemJson] | None = None
    declaration_kind: str = ""


def encode_entry_json(view: EntryView) -> bytes:
    """Return the entry `view` as one JSON object, with its markup as plain text."""
    infobox, head = view.infobox, view.head
    return msgspec.json.encode(
        {
            "id": head.address,
            "title": head.title,
            "kind": view.kind,
            "html": build_relative_url("", head.address, ".html"),
            "markdown": build_relative_url("", head.address, ".md"),
            "definition": _render_optional_text(infobox.definition),
            "aliases": head.aliases,
            "tags": [tag.title for tag in head.tags],
            "examples": [
                {"text": render_plain_text(example.text), "state": example.worked.state} for example in view.examples
            ],
            **{
                _JSON_KEYS.get(row.key, row.key): " ".join([_render_optional_text(item.text) for item in row.items])
                for row in infobox.rows
            },
            "standing": _render_optional_text(infobox.standing),
            "evidence": [
                {"ref": citation.label, "url": citation.url, "state": citation.state}
                | ({"failure": citation.failure} if citation.failure else {})
                for citation in infobox.evidence
            ],
            "review": view.review.state,
            "sections": {SECTIONS[section.key].title: _convert_section(section) for section in view.sections},
        }
    )


def _convert_section(section: SectionView) -> str | list[object]:
    """Return the items of `section` and the pages that it links to, without backlinks, or the reason it is empty."""
    if section.absence and not section.groups:
        return section.absence
    records: list[object] = []
    linked_pages: list[object] = []
    for group in section.groups:
        records += map(_convert_item, group.items)
        if group.rows and not group.title:
            linked_pages += [{"id": row.link.address, "title": row.link.title} for row in group.rows]
    if section.absence:
        records.append(_ItemJson("absence", verdict=section.absence, level="not-checked", remark=section.reason))
    return records + linked_pages


def _render_optional_text(markup: ResolvedMarkup | None) -> str:
    return render_plain_text(markup) if markup else ""


def _convert_item(item: ItemView) -> _ItemJson:
    source = item.source
    return _ItemJson(
        item.kind,
        item.label,
        item.verdict,
        LEVEL_BY_TONE[item.tone] if item.verdict and item.kind != "fact" else "",
        _render_optional_text(item.text),
        item.tex,
        item.remark,
        {role: render_plain_text(text) for role, text in item.details} if item.details else None,
        source.label if source else "",
        source.url if source else "",
        [location.label for location in item.places] if item.places else None,
        list(map(_convert_item, item.references)) or None,
        item.declaration_kind,
    )


def join_json_lines(entries: Iterable[bytes]) -> bytes:
    """Join the JSON objects of consecutive `entries` into one batch, with one object per line."""
    return b",\n".join(entries)


def render_entries_json(batches: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the chunks of entries.json, a JSON array of the `batches` from `join_json_lines`."""
    yield b"["
    for index, batch in enumerate(batches):
        yield b",\n" if index else b"\n"
        yield batch
    yield b"\n]\n"


def render_llms_lines(site: SiteView, pages: Iterable[PageListRow]) -> bytes:
    """Return one line of llms.txt for each of `pages`."""
    lines = []
    for page in pages:
        summary = f": {escaping.escape_markdown(page.summary)}" if page.summary else ""
        url = build_relative_url(site.url, page.link.address, ".md")
        lines.append(f"- [{escaping.escape_markdown(page.link.title)}]({url}){summary}\n")
    return "".join(lines).encode()


def render_llms_txt(site: SiteView, entries: Iterable[bytes], articles: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the chunks of llms.txt. `entries` and `articles` are batches of lines from `render_llms_lines`."""
    yield f"# {escaping.escape_markdown(site.title)}\n".encode()
    yield from (f"\n> {escaping.escape_markdown(text)}\n".encode() for text in (site.description, site.notice) if text)
    for key, lines in (("frame.entries", list(entries)), ("frame.articles", list(articles))):
        if lines:
            yield f"\n## {escaping.escape_markdown(site.words.format_word(key))}\n\n".encode()
            yield from lines


def render_sitemap(site: SiteView, addresses: list[str]) -> str:
    """Return sitemap.xml for the first `MAX_SITEMAP_URLS` page `addresses`."""
    urls = (
        f"<url><loc>{escape(build_relative_url(site.url, address, '.html'))}</loc></url>\n"
        for address in addresses[:MAX_SITEMAP_URLS]
    )
    header = '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    return f"{header}{''.join(urls)}</urlset>\n"
