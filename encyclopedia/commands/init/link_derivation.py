"""Derive `links` rules from the names of a book's source files and of the pages of its online edition."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from encyclopedia.commands.init.html_discovery import HtmlSite

_NAME_SEPARATOR = re.compile(r"[-_]")
_REGEX_SYNTAX = re.compile(r"[.^$*+?{}\[\]\\|()]")
# A name whose first number has leading zeros, with groups for the text before and after them.
_PADDED_NAME = r"([^/\d]*)0+(\d[^/]*)"


def match_pages(paths: Sequence[str], page_names: Collection[str]) -> dict[str, str]:
    """Return by path the page that has its stem, its stem without leading zeros, or the longest prefix of its stem.

    For example, ch05_trees.md may have the page ch05_trees, ch5_trees or ch05.
    """
    pages = {}
    for path in paths:
        stem = get_stem(path)
        prefixes = [stem[: match.start()] for match in _NAME_SEPARATOR.finditer(stem)]
        candidates = (stem, _remove_padding(stem), *reversed(prefixes))
        if page := next((name for name in candidates if name in page_names), ""):
            pages[path] = page
    return pages


def derive_text_rules(paths: Sequence[str], site: HtmlSite) -> dict[str, str]:
    """Return rules that map each of `paths` to its page in `site`, and do not match those that have none."""
    rules = {}
    for suffix in dict.fromkeys(posixpath.splitext(path)[1] for path in paths):
        source_paths = [path for path in paths if path.endswith(suffix)]
        pages = match_pages(source_paths, site.list_page_names())
        renamed_pages = {get_stem(path): page for path, page in pages.items() if page != get_stem(path)}
        truncated_pages = {page for stem, page in renamed_pages.items() if page != _remove_padding(stem)}
        groups_by_name_pattern = {}
        if truncated_pages:
            names = _join_alternatives(re.sub(r"\d+", r"\\d+", _escape_regex(page)) for page in truncated_pages)
            groups_by_name_pattern[f"({names})[-_][^/]*"] = r"\1"
        if any(page not in truncated_pages for page in renamed_pages.values()):
            groups_by_name_pattern[_PADDED_NAME] = r"\1\2"
        if any(page == get_stem(path) for path, page in pages.items()):
            groups_by_name_pattern["([^/]+)"] = r"\1"
        unpublished_stems = [get_stem(path) for path in source_paths if path not in pages]
        for name_pattern, groups in groups_by_name_pattern.items():
            excluded = _join_alternatives(
                _escape_regex(stem) for stem in unpublished_stems if re.fullmatch(name_pattern, stem)
            )
            lookahead = rf"(?!(?:{excluded})\.)" if excluded else ""
            pattern = _create_directory_pattern(pages) + lookahead + name_pattern + _escape_regex(suffix)
            rules[pattern] = f"{site.url}{groups}.html"
    return rules


def derive_lean_rules(paths: Sequence[str], site: HtmlSite) -> dict[str, str]:
    """Return the rule for the Lean files `paths`, if a subdirectory of `site` has pages for at least half of them."""
    for name, is_directory in sorted(site.file_system.list_directory(site.path).items()) if paths else ():
        page_names = site.list_page_names(name) if is_directory else set()
        published_paths = [path for path in paths if get_stem(path) in page_names]
        if 2 * len(published_paths) >= len(paths):
            return {_create_directory_pattern(published_paths) + r"([^/]+)\.lean": rf"{site.url}{name}/\1.html"}
    return {}


def get_stem(path: str) -> str:
    """Return the file name of `path` without its suffix."""
    return posixpath.splitext(posixpath.basename(path))[0]


def find_common_directory(paths: Iterable[str]) -> str:
    """Return the longest prefix of all `paths`, which may be URLs, that ends in a slash, or ""."""
    columns = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, columns))


def _remove_padding(stem: str) -> str:
    return match[1] + match[2] if (match := re.fullmatch(_PADDED_NAME, stem)) else stem


def _create_directory_pattern(paths: Iterable[str]) -> str:
    """Return a regular expression for the directories of `paths`, each with its trailing slash."""
    directories = {path[: path.rfind("/") + 1] for path in paths}
    parent = find_common_directory(directories)
    children = _join_alternatives(_escape_regex(item.removeprefix(parent)) for item in directories if item != parent)
    return _escape_regex(parent) + (f"(?:{children})" + "?" * (parent in directories) if children else "")


def _join_alternatives(patterns: Iterable[str]) -> str:
    return "|".join(sorted(set(patterns)))


def _escape_regex(text: str) -> str:
    """Escape `text` for use outside a character class. Unlike `re.escape`, this leaves hyphens readable."""
    return _REGEX_SYNTAX.sub(r"\\\g<0>", text)
