"""Resolve `[site] nav`, the links in the top bar."""

from encyclopedia.check.generated_links import create_unchecked_fragment_note
from encyclopedia.check.page_index import PageIndex
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.markup import PageLink
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.settings import HTTP_URL_PATTERN, NavItem
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.model.views import NavLink

_DEFAULT_ITEMS = ("special/letters", "special/chapters", "special/tags", "special/bibliography", "special/status")


def resolve_nav_links(sources: ReadResult, page_index: PageIndex, problems: list[Problem]) -> tuple[NavLink, ...]:
    """Return the links of the top bar. An invalid item is added to `problems` and omitted."""
    items = sources.project.site.nav
    if items is None:
        return tuple([NavLink("", PageLink(address, "")) for address in _DEFAULT_ITEMS])
    links = []
    for index, item in enumerate(items):
        location = SourceLocation(ENTRIES_FILE, ("site", "nav", index))
        result = _resolve_item(NavItem(item) if isinstance(item, str) else item, page_index)
        if isinstance(result, NavLink):
            links.append(result)
            if (page := result.page) and page.id and page.address not in page_index.targets:
                problems.append(create_unchecked_fragment_note(page.address, page.id).replace_location(location))
        elif sources.is_complete:
            problems.append(result.replace_location(location))
    return tuple(links)


def _resolve_item(item: NavItem, page_index: PageIndex) -> NavLink | Problem:
    if "://" in item.link:
        if HTTP_URL_PATTERN.fullmatch(item.link) and item.title:
            return NavLink(item.title, url=item.link)
        hint = 'write { title = "The book", link = "https://example.org/" }, with no spaces or credentials in the URL'
        return Problem("bad-value", "an external link in `nav` needs a title and an HTTP or HTTPS URL", hint=hint)
    name, _, fragment = item.link.partition("#")
    target = page_index.find_page(name, "", False)
    if isinstance(target, Problem):
        return target
    if not fragment or target.kind == "special":
        return NavLink(item.title, PageLink(target.link.address, target.link.title or name, fragment))
    section = page_index.find_section(target.link.address, fragment)
    return section if isinstance(section, Problem) else NavLink(item.title or section[1].text, section[0])
