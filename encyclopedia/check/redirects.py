"""Determine which aliases and permalinks become redirects."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.address import fold_name, is_portable_address, is_reserved_address
from encyclopedia.model.markup import PageLink
from encyclopedia.model.stage_results import LinkTarget


class RedirectCandidate(NamedTuple):
    """An alias or a permalink, with its source location and the address of its page."""

    name: str
    location: SourceLocation
    address: str


def find_redirects(
    aliases: list[RedirectCandidate],
    permalinks: list[RedirectCandidate],
    targets: Mapping[str, LinkTarget],
    problems: list[Problem],
) -> dict[str, PageLink]:
    """Return the target of each redirect by its path. An invalid or ambiguous path is added to `problems` instead."""
    candidates_by_path: dict[str, dict[str, tuple[str, SourceLocation]]] = defaultdict(dict)
    addresses_by_folded_path = {fold_name(address): address for address in targets}
    for index, (alias, location, address) in enumerate([*aliases, *permalinks]):
        kind = "alias" if index < len(aliases) else "permalink"
        path = alias.strip("/").removesuffix(".md").removesuffix(".html")
        existing_address = addresses_by_folded_path.get(fold_name(path))
        if not is_portable_address(path) or is_reserved_address(path):
            message = f'the {kind} "{alias}" cannot be an address, so it does not redirect'
            problems.append(Problem("bad-alias", message, location, "links and search still find the page by it"))
        elif existing_address is None:
            candidates_by_path[fold_name(path)].setdefault(address, (path, location))
        elif existing_address != address:
            problems.append(Problem("bad-alias", f'the {kind} "{alias}" is the address of another page', location))
    redirects = {}
    for path_candidates in candidates_by_path.values():
        for address, (path, location) in path_candidates.items():
            if other_addresses := [other for other in path_candidates if other != address]:
                message = f'"{path}" is also an alias of {other_addresses[0]}, so it does not redirect'
                problems.append(Problem("bad-alias", message, location))
            else:
                redirects[path] = targets[address].link
    return redirects
