"""The relations between pages: order, tags, directories and backlinks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.markdown.anchors import assign_list_addresses
from encyclopedia.model.address import (
    fold_name,
    get_index_address,
    get_parent_directory,
    get_title_sort_key,
    is_index_address,
)
from encyclopedia.model.list_views import GroupView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.page_titles import format_kind
from encyclopedia.model.project import Project
from encyclopedia.model.records import Book
from encyclopedia.model.stage_results import CheckResult, LinkTarget
from encyclopedia.model.views import PageView, View
from encyclopedia.model.words import format_word

MAX_BACKLINKS = 30

_SYMBOLS_HEADING = "0–9 and symbols"
_HANGUL_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"


class NavigationContext(Struct, frozen=True, array_like=True, gc=False):
    """What one page displays of other pages. `unprinted_addresses` are its link targets outside the printed book."""

    breadcrumbs: tuple[PageLink, ...]
    tags: tuple[PageLink, ...]
    previous_page: PageLink | None
    next_page: PageLink | None
    unprinted_addresses: tuple[str, ...]
    backlinks: GroupView | None


class PageGraph:
    """Indexes of the listed pages. Unlisted pages are in no order, tag list, directory list or backlink list.

    A page's rank is its index in title order, entries first. Loops visit pages in source order and sort only their
    ranks, because source order is the order in memory and therefore the fastest.
    """

    def __init__(self, project: Project, check_result: CheckResult, books: Sequence[Book]) -> None:
        self.link_targets = targets = check_result.link_targets
        self._check_results = check_result.summaries
        # These four lists are in source order, which has the entries first.
        addresses = [address for address in project.pages if targets[address].is_listed]
        rows = [
            PageListRow(target.link, target.summary, format_kind(target.kind))
            for target in map(targets.__getitem__, addresses)
        ]
        # The title of each entry's book, if the project has several.
        self._volume_titles = {
            source.entry.id: books[source.book_index].title
            for source in (project.entry_sources if len(books) > 1 else ())
            if source.book_index is not None
        }
        if self._volume_titles:
            rows = list(map(self._add_volume_to_note, rows))
        title_counts = Counter(get_title_sort_key(row.link.title) for row in rows if self._volume_titles)
        self._repeated_titles = {title for title, count in title_counts.items() if count > 1}
        sort_keys, hashes = [_get_link_sort_key(row.link) for row in rows], list(map(compute_hash, rows))
        self.entry_ranks = range(len(rows) - sum(targets[article.address].is_listed for article in project.articles))
        self.article_ranks = range(len(self.entry_ranks), len(rows))
        title_order = sorted(range(len(rows)), key=sort_keys.__getitem__)
        rank_order = sorted(title_order, key=self.article_ranks.__contains__)
        self.rank_by_address = dict.fromkeys(addresses, 0) | {
            addresses[index]: rank for rank, index in enumerate(rank_order)
        }
        # By rank: each page's address, the row that lists show for it, and that row's hash.
        self.addresses, self.rows = [addresses[index] for index in rank_order], [rows[index] for index in rank_order]
        self.row_hashes = [hashes[index] for index in rank_order]
        # The ids are unique for as long as `self.rows` keeps the rows alive.
        self._row_hashes_by_id = dict(zip(map(id, rows), hashes, strict=True))
        # The rows by the first letter of their sort key.
        self.rows_by_letter: dict[str, list[PageListRow]] = defaultdict(list)
        for index in title_order:
            self.rows_by_letter[get_index_letter(sort_keys[index][0][:1])].append(rows[index])
        self._breadcrumbs_by_directory: dict[str, tuple[PageLink, ...]] = {}
        self._index_directories()
        self._index_tags(project)
        # The ranks of the pages that link to each address.
        self.backlink_ranks: dict[str, list[int]] = defaultdict(list)
        self._backlink_hashes = [b""] * len(rows)
        for source_address, rank in self.rank_by_address.items():
            check_summary = self._check_results[source_address].summary
            self._backlink_hashes[rank] = check_summary.backlink_hash + self._get_qualifier(source_address).encode()
            for address in check_summary.sentences_by_address:
                if address != source_address:
                    self.backlink_ranks[address].append(rank)

    def _add_volume_to_note(self, row: PageListRow) -> PageListRow:
        volume_title = self._volume_titles.get(row.link.address)
        return replace(row, note=f"{row.note} · {volume_title}") if volume_title else row

    def _get_qualifier(self, address: str) -> str:
        """Return the title of the volume of the page at `address` if another page has the same title, or else ""."""
        if self._repeated_titles and get_title_sort_key(self.link_targets[address].link.title) in self._repeated_titles:
            return self._volume_titles.get(address, "")
        return ""

    def get_distinct_link(self, address: str) -> PageLink:
        """Return a link to the page at `address`, whose label also names its volume if the title is repeated."""
        link, volume_title = self.link_targets[address].link, self._get_qualifier(address)
        if volume_title:
            return replace(link, title=format_word("list.title_in_volume", title=link.title, volume=volume_title))
        return link

    def _index_directories(self) -> None:
        self.article_ranks_by_directory: dict[str, list[int]] = defaultdict(list)
        for rank in self.article_ranks:
            if not is_index_address(address := self.addresses[rank]):
                self.article_ranks_by_directory[get_parent_directory(address)].append(rank)
        # The number of articles in each directory, including its subdirectories.
        self.article_count_by_directory: Counter[str] = Counter()
        for directory, ranks in self.article_ranks_by_directory.items():
            names = directory.split("/")
            self.article_count_by_directory.update(
                {"/".join(names[:depth]): len(ranks) for depth in range(len(names) + 1)}
            )
            # Authors number files to set their order.
            if all(self.addresses[rank].rpartition("/")[2][:1].isdecimal() for rank in ranks):
                ranks.sort(key=lambda rank: _get_numeric_sort_key(self.addresses[rank][len(directory) :]))
        self.subdirectories: dict[str, list[LinkTarget]] = defaultdict(list)
        index_targets = [
            target for address, target in self.link_targets.items() if address.endswith("/index") and target.is_listed
        ]
        for target in sorted(index_targets, key=lambda target: _get_link_sort_key(target.link)):
            self.subdirectories[get_parent_directory(get_parent_directory(target.link.address))].append(target)
        # The ranks of the pages before and after each rank.
        self._adjacent_ranks: dict[int | None, tuple[int | None, int | None]] = {}
        for sequence in (self.entry_ranks, *self.article_ranks_by_directory.values()):
            self._adjacent_ranks.update(
                zip(sequence, zip([None, *sequence], [*sequence[1:], None], strict=False), strict=False)
            )

    def _index_tags(self, project: Project) -> None:
        tags_by_address = {article.address: article.note.tags for article in project.articles}
        for entry_source in project.entry_sources:
            tags_by_address[entry_source.entry.id] = (
                entry_source.entry.tags + entry_source.article.note.tags
                if entry_source.article
                else entry_source.entry.tags
            )
        # Many pages have the same tags.
        ranks_by_tag_tuple: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for address, rank in self.rank_by_address.items():
            ranks_by_tag_tuple[tags_by_address[address]].append(rank)
        names_by_folded_tag: dict[str, str] = {}
        self.ranks_by_tag: dict[str, list[int]] = defaultdict(list)
        for tags in sorted(ranks_by_tag_tuple, key=lambda tags: min(ranks_by_tag_tuple[tags])):
            for name in {names_by_folded_tag.setdefault(fold_name(tag), tag): None for tag in tags}:
                self.ranks_by_tag[name] += ranks_by_tag_tuple[tags]
        self.tag_links = {
            name: PageLink(address, name) for name, address in assign_list_addresses("tag", self.ranks_by_tag).items()
        }
        links = {
            tags: tuple(
                {
                    self.tag_links[names_by_folded_tag[fold_name(tag)]]: None
                    for tag in tags
                    if fold_name(tag) in names_by_folded_tag
                }
            )
            for tags in set(tags_by_address.values())
        }
        self._tag_links_by_address = {address: links[tags] for address, tags in tags_by_address.items()}

    def get_breadcrumbs(self, address: str) -> tuple[PageLink, ...]:
        """Return links to the ancestor directories of `address`, starting with the home page."""
        if address == "index":
            return ()
        directory = get_parent_directory(address.removesuffix("/index")) if "/" in address else ""
        if directory not in self._breadcrumbs_by_directory:
            names = directory.split("/") if directory else []
            pages = (
                self.link_targets.get(get_index_address("/".join(names[:depth]))) for depth in range(len(names) + 1)
            )
            self._breadcrumbs_by_directory[directory] = tuple([page.link for page in pages if page and page.is_listed])
        return self._breadcrumbs_by_directory[directory]

    def get_sorted_ranks(self, addresses: Iterable[str]) -> list[int]:
        """Return the ranks of the listed pages at `addresses`, in ascending order."""
        return sorted(map(self.rank_by_address.__getitem__, addresses))

    def get_rows(self, ranks: Iterable[int]) -> tuple[PageListRow, ...]:
        """Return the list rows of the pages with `ranks`."""
        return tuple(map(self.rows.__getitem__, ranks))

    def get_volume_rows(self, ranks: Iterable[int]) -> tuple[PageListRow, ...]:
        """Return the rows of the pages with `ranks` for a list within one volume, whose title their notes omit."""
        rows = self.get_rows(ranks)
        if not self._volume_titles:
            return rows
        return tuple([replace(row, note=row.note.partition(" · ")[0]) for row in rows])

    def hash_view(self, view: View) -> bytes:
        """Return the hash of `view`. A page's row occurs in many lists, so its precomputed hash is used."""
        if not isinstance(view, PageView):
            return compute_hash(view)
        rows = [list(map(self._row_hashes_by_id.get, map(id, group.rows), group.rows)) for group in view.groups]
        return compute_hash((replace(view, groups=tuple([replace(group, rows=()) for group in view.groups])), rows))

    def build_navigation_context(self, address: str) -> NavigationContext:
        """Return what the entry or article at `address` displays of other pages."""
        rows, backlink_count = (
            self.build_backlink_rows(address, MAX_BACKLINKS),
            len(self.backlink_ranks.get(address, ())),
        )
        backlinks_link = create_backlinks_page_link(address, backlink_count) if backlink_count > MAX_BACKLINKS else None
        previous_page, next_page = (
            None if rank is None else self.rows[rank].link for rank in self._get_adjacent_ranks(address)
        )
        return NavigationContext(
            self.get_breadcrumbs(address),
            self._tag_links_by_address[address],
            previous_page,
            next_page,
            self._check_results[address].summary.unprinted_addresses,
            GroupView(format_word("list.backlinks"), rows=rows, more=backlinks_link) if rows else None,
        )

    def get_navigation_cache_key(self, address: str) -> object:
        """Return a cheap key that changes whenever other pages change the navigation context of `address`."""
        adjacent_hashes = [
            None if rank is None else self.row_hashes[rank] for rank in self._get_adjacent_ranks(address)
        ]
        backlink_hashes = [self._backlink_hashes[rank] for rank in sorted(self.backlink_ranks.get(address, ()))]
        return self.get_breadcrumbs(address), self._tag_links_by_address[address], adjacent_hashes, backlink_hashes

    def _get_adjacent_ranks(self, address: str) -> tuple[int | None, int | None]:
        return self._adjacent_ranks.get(self.rank_by_address.get(address), (None, None))

    def build_backlink_rows(self, address: str, limit: int | None = None) -> tuple[PageListRow, ...]:
        """Return up to `limit` pages that link to `address`, each with the sentence that contains the link."""
        ranks = sorted(self.backlink_ranks.get(address, ()))[:limit]
        links = [self.get_distinct_link(self.addresses[rank]) for rank in ranks]
        return tuple(
            [
                PageListRow(link, self._check_results[link.address].summary.sentences_by_address[address])
                for link in links
            ]
        )


def _get_link_sort_key(link: PageLink) -> tuple[str, str]:
    return get_title_sort_key(link.title), link.address


def format_index_letter(letter: str) -> str:
    """Return the result `letter` of `get_index_letter` in the site's words."""
    return format_word("list.symbols") if letter == _SYMBOLS_HEADING else letter


@lru_cache(maxsize=1 << 10)
def get_index_letter(initial: str) -> str:
    """Return the heading in an alphabetical list of the titles whose sort key starts with `initial`."""
    if "가" <= initial <= "힣":
        return _HANGUL_INITIALS[(ord(initial) - ord("가")) // 588]
    if "\u3400" <= initial <= "\u9fff":
        return "漢字"
    # Several Greek capitals look like Latin ones.
    if "α" <= initial <= "ω":
        return initial
    return initial.upper() if initial.isalpha() else _SYMBOLS_HEADING


def create_backlinks_page_link(address: str, backlink_count: int) -> PageLink:
    """Return a link to the full list of backlinks of `address`."""
    return PageLink(f"special/links/{address}", format_word("list.all_backlinks", count=backlink_count))


def _get_numeric_sort_key(name: str) -> tuple[int, str]:
    name = name.lstrip("/")
    digits = name[: len(name) - len(name.lstrip("0123456789"))]
    return int(digits[:18] or 0), name
