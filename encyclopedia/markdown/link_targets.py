"""Match a link's target against the paths of pages and files, and its fragment against anchors."""

import posixpath
from collections.abc import Iterable

from encyclopedia.markdown.anchors import create_github_slug, create_slug
from encyclopedia.model.address import fold_name, get_index_address, get_parent_directory
from encyclopedia.model.markup import Anchor


def list_candidate_paths(name: str, directory: str, relative_first: bool) -> list[str]:
    """Return the paths that `name` may denote, relative to the root and to `directory`, in lookup order."""
    if name.startswith("/"):
        candidates = [name.lstrip("/")]
    elif name.startswith(("./", "../")) or name in (".", ".."):
        candidates = [posixpath.join(directory, name)]
    else:
        relative_path = posixpath.join(directory, name)
        candidates = [relative_path, name] if relative_first else [name, relative_path]
    return ["" if path == "." else path for path in map(posixpath.normpath, candidates)]


def list_path_suffixes(path: str) -> list[str]:
    """Return the suffixes by which a link can name `path`: for a/b/c, these are a/b/c, b/c and c."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def list_directory_suffixes(path: str) -> list[str]:
    """Return the suffixes of the directory if `path` is its index page, which a link can name by that directory."""
    return list_path_suffixes(get_parent_directory(path)) if path.endswith("/index") else []


def list_quartz_suffixes(path: str) -> list[str]:
    """Return the path and directory suffixes of `path` in Quartz's spelling."""
    path = normalize_quartz_name(path)
    return list_path_suffixes(path) + list_directory_suffixes(path)


def matches_quartz_path(address: str, path: str) -> bool:
    """Return whether Quartz would publish the page with `address` at `path`."""
    return normalize_quartz_name(fold_name(address)) in (
        normalize_quartz_name(path),
        get_index_address(normalize_quartz_name(path)),
    )


def select_nearest_paths(paths: Iterable[str], directory: str) -> list[str]:
    """Return the `paths` below `directory`, which Obsidian prefers, or all of them if there are none."""
    return [path for path in paths if path.startswith(f"{directory}/")] or list(paths)


def normalize_quartz_name(name: str) -> str:
    """Return `name` as in a Quartz URL: spaces become hyphens, and a few symbols are spelled out or removed."""
    return name.replace(" ", "-").replace("&", "-and-").replace("%", "-percent").replace("?", "")


def find_anchor(anchors: tuple[Anchor, ...], fragment: str) -> Anchor | None:
    """Return the anchor that `fragment` names, trying exact matches before approximate ones, or None."""
    fragment = " ".join(fragment.split())
    folded_fragment = fold_name(fragment)
    by_text = (anchor for anchor in anchors if fold_name(anchor.text) == folded_fragment)
    by_id = (anchor for anchor in anchors if fragment and folded_fragment in (fold_name(anchor.id), anchor.markdown_id))
    # Obsidian drops some punctuation from the heading when it writes a link.
    by_slug = (anchor for anchor in anchors if anchor.level and create_slug(anchor.text) == create_slug(fragment))
    by_compact_slug = (
        anchor
        for anchor in anchors
        if anchor.level and _create_compact_slug(anchor.text) == _create_compact_slug(fragment) != ""
    )
    # Obsidian also drops the backslashes of a formula, and `markdown_id` is derived from the TeX.
    by_tex = (
        anchor
        for anchor in anchors
        if anchor.level and anchor.markdown_id.replace("-", "") == _create_compact_slug(fragment) != ""
    )
    return next((anchor for matches in (by_text, by_id, by_slug, by_compact_slug, by_tex) for anchor in matches), None)


def _create_compact_slug(text: str) -> str:
    return create_github_slug(text).replace("-", "")
