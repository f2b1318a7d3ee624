"""Resolve the [redirects] table, which maps old addresses to pages."""

from encyclopedia.check.page_index import PageIndex
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.address import fold_name, get_index_address, is_portable_address, is_reserved_address
from encyclopedia.model.markup import PageLink
from encyclopedia.model.page_titles import SPECIAL_PAGES
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.stage_results import ReadResult

_TABLE_LOCATION = SourceLocation(ENTRIES_FILE, ("redirects",))


def resolve_redirects(sources: ReadResult, page_index: PageIndex, problems: list[Problem]) -> dict[str, PageLink]:
    """Return the target of each redirect by address: those of aliases and permalinks, and those in [redirects]."""
    redirects = dict(page_index.redirects)
    if not sources.project.redirects:
        return redirects
    page_addresses = set(map(fold_name, page_index.targets))
    addresses_by_folded_address = {fold_name(address): address for address in redirects}
    for key, target_name in sources.project.redirects.items():
        address, target = _normalize_address(key), _resolve_target(target_name, page_index)
        existing_address = addresses_by_folded_address.get(fold_name(address))
        if isinstance(target, Problem):
            # A file that cannot be parsed may define the target.
            if sources.is_complete:
                problems.append(Problem("bad-redirect", target.message, _TABLE_LOCATION.locate_child(key), target.hint))
        elif problem := _validate_address(address, page_addresses):
            problems.append(problem.replace_location(_TABLE_LOCATION.locate_key(key)))
        elif existing_address is None:
            redirects[address], addresses_by_folded_address[fold_name(address)] = target, address
        elif redirects[existing_address] != target:
            message = f'"{existing_address}" already redirects to {redirects[existing_address].address}'
            hint = "remove this line, or the alias or other redirect"
            problems.append(Problem("bad-redirect", message, _TABLE_LOCATION.locate_key(key), hint))
    return redirects


def _normalize_address(key: str) -> str:
    path = key.strip().lstrip("/")
    return get_index_address(path.rstrip("/")) if path.endswith("/") or not path else path.removesuffix(".html")


def _validate_address(address: str, page_addresses: set[str]) -> Problem | None:
    if fold_name(address) in page_addresses or is_reserved_address(address):
        return Problem("bad-redirect", f'"{address}" is the address of a page, or is reserved', hint="remove this line")
    if "#" in address or not is_portable_address(address):
        hint = 'write its path from the root of the site, without a fragment, as in "old/page.html"'
        return Problem("bad-redirect", f'"{address}" cannot be an address', hint=hint)
    return None


def _resolve_target(target_name: str, page_index: PageIndex) -> PageLink | Problem:
    name, _, fragment = target_name.strip().partition("#")
    if "://" in name or not name:
        return Problem("bad-redirect", "a redirect must name a page of this site", hint="write its id or its address")
    target = page_index.find_page(name, "", False)
    if isinstance(target, Problem):
        return _add_special_page_hint(target, name)
    if not fragment:
        return target.link
    if target.link.address not in page_index.targets:
        return Problem("bad-redirect", "a redirect to a generated list cannot have a fragment", hint="remove it")
    section = page_index.find_section(target.link.address, fragment)
    return section if isinstance(section, Problem) else section[0]


def _add_special_page_hint(problem: Problem, name: str) -> Problem:
    if problem.hint or not (name.startswith("special/") or f"special/{name}" in SPECIAL_PAGES):
        return problem
    return Problem(problem.code, problem.message, hint=f"the generated pages are {', '.join(SPECIAL_PAGES)}")
