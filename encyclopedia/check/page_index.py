"""An index of pages by every name that a link may use."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.check.bibliography import BibliographyResolver
from encyclopedia.check.redirects import RedirectCandidate, find_redirects
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.markdown.anchors import assign_list_addresses
from encyclopedia.markdown.link_targets import (
    find_anchor,
    list_candidate_paths,
    list_directory_suffixes,
    list_path_suffixes,
    list_quartz_suffixes,
    matches_quartz_path,
    normalize_quartz_name,
    select_nearest_paths,
)
from encyclopedia.model.address import fold_name, get_index_address, get_parent_directory
from encyclopedia.model.markup import Anchor, PageLink
from encyclopedia.model.page_titles import SPECIAL_PAGES, build_section_anchors
from encyclopedia.model.project import Article, EntrySource
from encyclopedia.model.sections import SECTIONS
from encyclopedia.model.stage_results import LinkTarget, ReadResult


class PageIndex:
    """Finds link targets. A name is tried as a path, a file name, a directory name, a title, then an alias."""

    def __init__(self, read_result: ReadResult, cache: FunctionCache, problems: list[Problem]) -> None:
        project = read_result.project
        self._cache = cache
        self.targets: dict[str, LinkTarget] = {}
        self._pages = project.pages
        self._articles: dict[str, Article] = {}
        self._private_addresses = project.private_addresses
        self._addresses_by_path: dict[str, str] = {}
        self._aliases: list[RedirectCandidate] = []
        self._permalinks: list[RedirectCandidate] = []
        summaries, bibliography = read_result.summaries, BibliographyResolver(read_result.bibliography)
        for entry_source in project.entry_sources:
            self._add_entry(entry_source, bibliography.format_summary(summaries[entry_source.entry.id].summary))
        for article in project.articles:
            summary = bibliography.format_summary(summaries[article.address].summary)
            self._add_target(article.address, article.title, summary, "", not article.note.is_unlisted)
            self._add_article(article, article.address)
        directories = {
            get_parent_directory(article.address) for article in project.articles if not article.note.is_unlisted
        }
        directories_and_ancestors = {
            "/".join(path.split("/")[:depth]) for path in directories for depth in range(path.count("/") + 2)
        }
        for directory in sorted(directories_and_ancestors | {""}):
            if fold_name(get_index_address(directory)) not in self._addresses_by_path:
                self._add_target(
                    get_index_address(directory), directory.rpartition("/")[2] or project.site.title, "", "folder", True
                )
        self.redirects = find_redirects(self._aliases, self._permalinks, self.targets, problems)

    def _add_target(self, address: str, title: str, summary: str, kind: str, is_listed: bool) -> None:
        self.targets[address] = LinkTarget(PageLink(address, title), summary, kind, is_listed)
        self._addresses_by_path[fold_name(address)] = address

    def _add_article(self, article: Article, address: str) -> None:
        self._articles[address] = article
        self._addresses_by_path.setdefault(fold_name(article.address), address)
        self._aliases += [
            _create_candidate(alias, article, position, address) for alias, position in article.note.aliases
        ]
        # The home page is always index.md.
        if article.note.permalink and (path := article.note.permalink[0].lstrip("/")):
            path = get_index_address(path.rstrip("/")) if path.endswith("/") else path
            self._permalinks.append(_create_candidate(path, article, article.note.permalink[1], address))

    def _add_entry(self, entry_source: EntrySource, summary: str) -> None:
        entry, article = entry_source.entry, entry_source.article
        self._add_target(entry.id, entry.title, summary, entry.kind, not entry.retired)
        for index, alias in enumerate(entry.aliases):
            self._aliases.append(
                RedirectCandidate(alias.strip(), entry_source.location.locate_child("aliases", index), entry.id)
            )
        if article and not entry.retired:
            self._add_article(article, entry.id)

    @cached_property
    def _name_indexes(self) -> list[dict[str, dict[str, None]]]:
        """One index from name to addresses for each kind of name. They are built only if a link is not a plain path."""
        tiers: list[Iterable[tuple[str, str]]] = [
            (
                (suffix, address)
                for path, address in self._addresses_by_path.items()
                for suffix in list_path_suffixes(path)
            ),
            ((suffix, "") for path in self._private_addresses for suffix in list_path_suffixes(path)),
            (
                (suffix, address)
                for path, address in self._addresses_by_path.items()
                for suffix in list_directory_suffixes(path)
            ),
            ((fold_name(target.link.title), address) for address, target in self.targets.items()),
            ((fold_name(alias).strip("/"), address) for alias, _, address in self._aliases),
            (
                (fold_name(suffix), address)
                for path, _, address in self._permalinks
                for suffix in (path, *list_directory_suffixes(path)[:1])
            ),
            (
                (suffix, address)
                for path, address in self._addresses_by_path.items()
                for suffix in list_quartz_suffixes(path)
            ),
        ]
        indexes = []
        for tier in tiers:
            index: dict[str, dict[str, None]] = defaultdict(dict)
            for name, address in tier:
                index[name][address] = None
            indexes.append(index)
        return indexes

    def get_target(self, address: str) -> LinkTarget | None:
        """Return the page at `address`, or None."""
        return self.targets.get(address)

    def find_page(self, name: str, directory: str, relative_first: bool) -> LinkTarget | Problem:
        """Return the page that `name` refers to in a note in `directory`, without its summary, which no link needs."""
        if address := self.match_full_address(name, directory, relative_first):
            target: LinkTarget | Problem = self.targets[address]
        else:
            target = self._search_page(name, directory, relative_first)
        return target if isinstance(target, Problem) else LinkTarget(target.link, "", target.kind, target.is_listed)

    def match_full_address(self, name: str, directory: str, relative_first: bool) -> str:
        """Return the address of the entry or article if `name` is exactly that, as in most links, and otherwise ""."""
        address = name.removeprefix("/")
        is_match = address in self._pages and (address != name or not (relative_first and directory))
        return address if is_match and not address.endswith((".md", ".html")) and address == address.strip() else ""

    def _search_page(self, link_name: str, directory: str, relative_first: bool) -> LinkTarget | Problem:
        name = fold_name(link_name.strip()).replace("\\", "/")
        stem = name.removesuffix(".md").removesuffix(".html")
        stem = stem.removesuffix("_index") + "index" if stem.rpartition("/")[2] == "_index" else stem
        private_problem = Problem(
            "dead-link", f'"{link_name}" is a draft, ignored or otherwise private, so the link leads nowhere'
        )
        # For a bare name, a note takes precedence over a directory, as in Obsidian.
        is_bare, directory_index = "/" not in name and name not in (".", ".."), None
        for path in list_candidate_paths(stem, fold_name(directory), relative_first):
            candidates = (get_index_address(path), path) if name.endswith("/") else (path, get_index_address(path))
            for candidate in (*candidates, f"{path}.html"):
                if is_bare and candidate == get_index_address(path):
                    directory_index = directory_index or self._addresses_by_path.get(candidate)
                elif candidate in self._addresses_by_path:
                    return self.targets[self._addresses_by_path[candidate]]
                elif candidate in self._private_addresses:
                    return private_problem
            if path in SPECIAL_PAGES:
                return LinkTarget(PageLink(path, SPECIAL_PAGES[path]), "", "special", False)
        files, drafts, directories, titles, aliases, permalinks, quartz_names = self._name_indexes
        stem = stem.rstrip("/")
        paths = list_candidate_paths(stem, fold_name(directory), relative_first)
        matches_by_priority: list[Iterable[str] | None]
        if stem.startswith(("/", "../")):
            matches_by_priority = [names.get(path) for names in (aliases, permalinks) for path in paths]
            matches_by_priority += [
                [
                    address
                    for address in quartz_names.get(normalize_quartz_name(paths[0]), ())
                    if matches_quartz_path(address, paths[0])
                ]
            ]
        else:
            stem = stem.removeprefix("./")
            matches_by_priority = [
                select_nearest_paths(files.get(stem, ()), directory),
                drafts.get(stem),
                [directory_index] if directory_index else None,
            ]
            matches_by_priority += [directories.get(stem), titles.get(name), aliases.get(stem), permalinks.get(stem)]
            matches_by_priority += [quartz_names.get(normalize_quartz_name(stem))]
        addresses = list(next(filter(None, matches_by_priority), ()))
        if len(addresses) == 1:
            return self.targets[addresses[0]] if addresses[0] else private_problem
        if addresses:
            return create_ambiguity_problem(link_name, addresses)
        if tag_list_address := next(filter(None, map(self._find_tag_list, paths)), None):
            return LinkTarget(PageLink(tag_list_address, ""), "", "special", False)
        return Problem("dead-link", f'no page is named "{link_name}"', hint=self._suggest_page(stem.lstrip("./")))

    def _find_tag_list(self, path: str) -> str | None:
        """Return the address of the tag list at `path`. Quartz lists all tags at tags/, and each tag below that."""
        return self._tag_list_addresses.get(normalize_quartz_name(path)) if path.partition("/")[0] == "tags" else None

    @cached_property
    def _tag_list_addresses(self) -> dict[str, str]:
        tag_tuples = [
            article.note.tags for address, article in self._articles.items() if self.targets[address].is_listed
        ]
        tag_tuples += [
            page.entry.tags for page in self._pages.values() if isinstance(page, EntrySource) and not page.entry.retired
        ]
        tag_addresses = assign_list_addresses("tag", {fold_name(tag) for tags in tag_tuples for tag in tags})
        # A tag that occurs only as the parent of other tags has no page.
        parent_tags = {
            tag[:offset] for tag in tag_addresses for offset, character in enumerate(tag) if character == "/"
        }
        pages = dict.fromkeys((*parent_tags, "index"), "special/tags") | tag_addresses
        return {"tags": "special/tags"} | {
            f"tags/{normalize_quartz_name(tag)}": address for tag, address in pages.items()
        }

    def _suggest_page(self, name: str) -> str:
        """Return a hint for a dead link. For speed, compare only pages with the same directory or initial as `name`."""
        basename = name.rpartition("/")[2]
        if basename != "index" and (same_name_addresses := self._name_indexes[0].get(basename)):
            return f'did you mean "{next(iter(same_name_addresses))}"?'
        suggestion_index = self._suggestion_indexes.get(get_parent_directory(name) or name[:1])
        hint = (
            self._cache.call(suggest_closest_name, basename, suggestion_index.find_candidates(basename))
            if suggestion_index
            else ""
        )
        return hint.replace('"', f'"{get_parent_directory(name)}/', 1) if get_parent_directory(name) else hint

    @cached_property
    def _suggestion_indexes(self) -> dict[str, SuggestionIndex]:
        groups: dict[str, list[str]] = defaultdict(list)
        for address in self.targets:
            directory, _, basename = address.rpartition("/")
            groups[fold_name(basename[:1])].append(basename)
            groups[fold_name(directory)].append(basename)
        return {name: SuggestionIndex(basenames) for name, basenames in groups.items()}

    def _list_anchors(self, address: str) -> tuple[Anchor, ...]:
        """Return the anchors that a link's fragment can name on the page at `address`."""
        article_anchors = self._articles[address].note.markup.anchors if address in self._articles else ()
        page = self._pages.get(address)
        if not isinstance(page, EntrySource) or page.entry.retired:
            return article_anchors
        return (
            *article_anchors,
            *(
                anchor
                for key, anchor in build_section_anchors(article_anchors).items()
                if not SECTIONS[key].is_optional
            ),
        )

    def find_section(self, address: str, fragment: str) -> tuple[PageLink, Anchor] | Problem:
        """Return the heading or block `fragment` of the page at `address`. `a#b` is the first heading b after a."""
        target, anchors = self.targets[address], self._list_anchors(address)
        match = find_anchor(anchors, fragment)
        if match is None and "#" in fragment:
            remaining_anchors = anchors
            for part in filter(None, fragment.split("#")):
                match = find_anchor(remaining_anchors, part)
                if match is None:
                    break
                remaining_anchors = remaining_anchors[remaining_anchors.index(match) + 1 :]
        if match is None:
            kind = "block" if fragment.startswith("^") else "heading"
            hint = suggest_closest_name(fragment, [anchor.text for anchor in anchors])
            return Problem("dead-link", f'"{target.link.title}" has no {kind} "{fragment}"', hint=hint)
        return replace(target.link, id=match.id, markdown_id=match.markdown_id), match


def _create_candidate(name: str, article: Article, position: SourceLocation, address: str) -> RedirectCandidate:
    location = SourceLocation(article.file).locate_position(position.line, position.column, position.length)
    return RedirectCandidate(name, location, address)


def create_ambiguity_problem(link_name: str, candidates: list[str]) -> Problem:
    """Return the problem of a link that may refer to each of the paths `candidates`."""
    alternatives = " or ".join(sorted(candidates)[:5]) + (" or others" if len(candidates) > 5 else "")
    return Problem("ambiguous-link", f'"{link_name}" could be {alternatives}', hint="write the full path")
