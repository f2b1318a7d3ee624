"""Select the pages of a partial book by volume, tag and id."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from msgspec import Struct

from encyclopedia.diagnostics import Refusal, suggest_closest_name
from encyclopedia.model.address import fold_name, get_natural_sort_key
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.model.words import format_word
from encyclopedia.views.site_plan import SitePlan

# The number of names that a hint or the title page lists.
_MAX_LISTED_NAMES = 20


class PageFilter(Struct, frozen=True):
    """The command-line arguments that select pages. A page is selected if any of them matches it."""

    volumes: Sequence[str] = ()
    tags: Sequence[str] = ()
    ids: Sequence[str] = ()


class PageSelection(Struct, frozen=True):
    """The selected addresses in reading order. `descriptions` is empty if no filter was given."""

    addresses: list[str]
    descriptions: tuple[str, ...] = ()


def select_pages(project: CheckedProject, plan: SitePlan, page_filter: PageFilter) -> PageSelection:
    """Return the listed pages that match `page_filter`. Raise `Refusal` if one of its names matches none."""
    matches = dict(
        [
            *(_match_volume(project.read_result, plan, name) for name in page_filter.volumes),
            *(_match_tag(plan, name) for name in page_filter.tags),
            *_match_ids(project, plan, page_filter.ids),
        ]
    )
    if not matches:
        return PageSelection(plan.reading_order)
    selected_addresses = set[str]().union(*matches.values())
    return PageSelection([address for address in plan.reading_order if address in selected_addresses], tuple(matches))


def _match_volume(sources: ReadResult, plan: SitePlan, name: str) -> tuple[str, set[str]]:
    """Return the description and the entries of the book whose number, title, slug or repository is `name`."""
    names_by_book = [
        list(filter(None, (book.slug, settings.title, book.title, book.repo, getattr(settings, "number", ""))))
        for book, (settings, _) in zip(sources.books, sources.project.books, strict=True)
    ]
    indexes = {index for index, names in enumerate(names_by_book) if fold_name(name) in map(fold_name, names)}
    if not indexes:
        hint = "" if name.isdecimal() else suggest_closest_name(name, list(chain.from_iterable(names_by_book)))
        titles = sorted((book.title for book in sources.books), key=get_natural_sort_key)
        raise Refusal(f'there is no volume "{name}"', hint or _format_choices("volumes", titles))
    title = ", ".join(dict.fromkeys(sources.books[index].title for index in sorted(indexes)))
    entry_ids = {source.entry.id for source in sources.project.entry_sources if source.book_index in indexes}
    if entry_ids.isdisjoint(plan.reading_order):
        raise Refusal(f'the volume "{title}" has no entries to print')
    return format_word("print.selected_volume", title=title), entry_ids


def _match_tag(plan: SitePlan, name: str) -> tuple[str, set[str]]:
    """Return the description and the pages of the tag `name`, including the tags nested under it."""
    folded_name = fold_name(name.removeprefix("#"))
    page_tags = [
        (view.head.address, tag.title) for view in plan.views.get_values(plan.reading_order) for tag in view.head.tags
    ]
    addresses = {address for address, tag in page_tags if f"{fold_name(tag)}/".startswith(f"{folded_name}/")}
    if not addresses:
        tags = sorted({tag for _, tag in page_tags}, key=fold_name)
        raise Refusal(
            f'no page has the tag "{name}"', suggest_closest_name(name, tags) or _format_choices("tags", tags)
        )
    return format_word("print.selected_tag", tag=name.removeprefix("#")), addresses


def _match_ids(project: CheckedProject, plan: SitePlan, names: Sequence[str]) -> Iterator[tuple[str, set[str]]]:
    """Yield one description for all the pages that `names` identify, unless `names` is empty."""
    titles_by_address = {row.link.address: row.link.title for row in plan.rows}
    addresses = dict.fromkeys(map(project.resolve_page_id, names))
    for address in addresses:
        if address not in titles_by_address:
            raise Refusal(f'"{address}" is unlisted or retired, so it is not printed', "name only listed pages")
    if len(addresses) > _MAX_LISTED_NAMES:
        yield format_word("print.selected_page_count", count=len(addresses)), set(addresses)
    elif addresses:
        titles = "; ".join(titles_by_address[address] for address in addresses)
        yield format_word("print.selected_pages", titles=titles, count=len(addresses)), set(addresses)


def _format_choices(plural_noun: str, names: Collection[str]) -> str:
    if not names:
        return f"the project has no {plural_noun}"
    remainder = f"; and {len(names) - _MAX_LISTED_NAMES:,} more" if len(names) > _MAX_LISTED_NAMES else ""
    return f"the {plural_noun} are {'; '.join(list(names)[:_MAX_LISTED_NAMES])}{remainder}"
