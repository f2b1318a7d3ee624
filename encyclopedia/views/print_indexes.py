"""The indexes of the printed book."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from encyclopedia.model.address import get_natural_sort_key, get_title_sort_key
from encyclopedia.model.entry import EntryKind
from encyclopedia.model.list_views import GroupView, ItemView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.views import EntryView, PageHead, PageView, View
from encyclopedia.model.words import format_word
from encyclopedia.views.book_outline import BookOutline

# The source of an external declaration is the lakefile.
_LEAN_CITATION = re.compile(r"(.*(?<!\blakefile)\.lean)(?::[\d,-]+)?")


def build_indexes(views: Sequence[View], links: Mapping[str, PageLink], outline: BookOutline) -> Iterator[PageView]:
    """Yield each index of `views` that is not empty. `links` has the link to each of `views`, by address.

    A group has the "index" layout if every page is in at most one group, so that each row can have its own line.
    """
    positions = {address: position for position, address in enumerate(links)}

    def build_rows(addresses: Iterable[str], defined_addresses: Iterable[str] = ()) -> tuple[PageListRow, ...]:
        notes = dict.fromkeys(addresses, "") | dict.fromkeys(defined_addresses, "defined")
        selected_addresses = sorted(filter(positions.__contains__, notes), key=positions.__getitem__)
        return tuple([PageListRow(links[address], note=notes[address]) for address in selected_addresses])

    def build_sorted_groups(pairs: Iterable[tuple[str, View]]) -> list[GroupView]:
        addresses_by_title: dict[str, list[str]] = defaultdict(list)
        for title, view in pairs:
            addresses_by_title[title].append(view.head.address)
        titles = sorted(addresses_by_title, key=lambda title: get_natural_sort_key(get_title_sort_key(title)))
        return [GroupView(title, rows=build_rows(addresses_by_title[title])) for title in titles]

    entries = [view for view in views if isinstance(view, EntryView)]
    kinds = [
        GroupView(format_word(f"kind_heading.{kind}"), rows=rows, layout="index")
        for kind in get_args(EntryKind)
        if (rows := build_rows(entry.head.address for entry in entries if entry.kind == kind))
    ]
    volumes = [
        GroupView(volume.link.title, rows=rows, layout="index")
        for volume in outline.volumes
        if (rows := build_rows(volume.entry_ids))
    ]
    chapters = [
        GroupView(f"{volume.link.title}, " * (len(outline.volumes) > 1) + chapter.link.title, rows=rows)
        for volume in outline.volumes
        for chapter in volume.chapters
        for other_ids in [(*chapter.marked, *chapter.selecting_ids, *chapter.used_ids, *chapter.citing_ids)]
        if (rows := build_rows(other_ids, chapter.defined))
    ]
    tags = build_sorted_groups((tag.title, view) for view in views for tag in view.head.tags)
    items = [(item, entry) for entry in entries for item in _iterate_items(entry)]
    lean_files = build_sorted_groups((path, entry) for item, entry in items if (path := _get_lean_path(item)))
    ledger_rows = build_sorted_groups((item.label, entry) for item, entry in items if item.kind == "ledger")
    for name, title, intro, groups in (
        ("kinds", format_word("print.index_by_kind"), "", kinds),
        ("volumes", format_word("print.index_by_volume"), "", volumes if len(volumes) > 1 else []),
        ("chapters", format_word("print.index_by_chapter"), format_word("print.index_by_chapter_intro"), chapters),
        ("tags", format_word("print.index_by_tag"), "", tags),
        ("lean-files", format_word("print.index_by_lean_file"), "", lean_files),
        ("ledger-rows", format_word("print.index_by_ledger_row"), "", ledger_rows),
    ):
        if groups:
            yield PageView(PageHead(f"special/{name}", title), "list", intro=intro, groups=tuple(groups))


def _iterate_items(entry: EntryView) -> Iterator[ItemView]:
    for section in entry.sections:
        for group in section.groups:
            for item in group.items:
                yield from (item, *item.references)


def _get_lean_path(item: ItemView) -> str:
    """Return the path of the Lean file that declares `item`, or "" if it is not a declaration in a cited file."""
    match = _LEAN_CITATION.fullmatch(item.source.label) if item.kind == "theorem" and item.source else None
    return match[1] if match else ""
