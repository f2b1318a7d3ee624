"""Match paths against gitignore patterns, and against the `ignore` setting, which extends them."""

import functools
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

lazy from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.address import fold_name
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.settings import Site

_WILDCARDS = frozenset("*?[")


def match_gitignore(patterns: Sequence[str], paths: Sequence[str]) -> list[int | None]:
    """Return, for each path, the index of the pattern that excludes or re-includes it. A directory ends in a slash."""
    rules = [(index, *rule) for index, pattern in enumerate(patterns) if (rule := _compile_pattern(pattern))]

    # GitIgnoreSpec lets a negated directory re-include the files below it, so each level is matched separately.
    @functools.cache
    def match_path(path: str) -> int | None:
        name = path.removesuffix("/")
        parent = name.rpartition("/")[0]
        if parent and is_exclusion(patterns, inherited := match_path(f"{parent}/")):
            return inherited
        for index, regex, is_directory_only in reversed(rules):
            match = regex.search(name) if path != name or not is_directory_only else None
            if match and not any(match.groups()):
                return index
        return None

    return [match_path(path) for path in paths]


def _compile_pattern(pattern: str) -> tuple[re.Pattern[str], bool] | None:
    """Return a regex, which captures a group on matching an ancestor, and whether only a directory can match.

    Return None for a comment or a malformed pattern, which git skips too.
    """
    is_directory_only = pattern.rstrip(" ").endswith("/")
    with suppress(ValueError, re.PatternError):
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern.rstrip(" ")[:-1] if is_directory_only else pattern)
        return (re.compile(regex), is_directory_only) if regex else None
    return None


def is_exclusion(patterns: Sequence[str], index: int | None) -> bool:
    """Return whether `index`, a result of `match_gitignore` for `patterns`, excludes its path."""
    return index is not None and not patterns[index].startswith("!")


def compile_name_matcher(site: Site) -> Callable[[str], bool]:
    """Return the test for `ignore` that is broader than gitignore: `*` also matches `/`, and `.md` is optional."""
    directory = fold_name(site.notes).strip("/") + "/"
    normalized_patterns = [
        fold_name(pattern).replace("\\", "/").removeprefix("./").removesuffix("/**") for pattern in site.ignore
    ]
    patterns = {
        variant.strip("/")
        for pattern in normalized_patterns
        for variant in (pattern, pattern.removeprefix("**/"), pattern.removeprefix(directory))
    }
    globs = [pattern for pattern in patterns if _WILDCARDS.intersection(pattern)]

    # The default pattern `templates` hides that directory, but must not hide a note named Templates.md.
    stems = patterns - {"templates"}

    def is_ignored(path: str) -> bool:
        folded_path = fold_name(path)
        names = (folded_path, folded_path.rpartition("/")[2])
        return any(
            name in patterns or name.removesuffix(".md") in stems or any(fnmatchcase(name, glob) for glob in globs)
            for name in names
        )

    return is_ignored


def find_ignored_paths(site: Site, paths: Sequence[str], cache: FunctionCache, problems: list[Problem]) -> set[str]:
    """Return the `paths`, relative to the notes directory, that `ignore` matches by name or as gitignore patterns."""
    ignored_paths = set(filter(compile_name_matcher(site), paths))
    if not any(
        _WILDCARDS.intersection(pattern) or "\\" in pattern or pattern[:1] == "!" or pattern[-1:] == " "
        for pattern in site.ignore
    ):
        return ignored_paths
    variants = [
        (variant, index) for index, pattern in enumerate(site.ignore) for variant in _expand_pattern(pattern, site)
    ]
    patterns = [variant for variant, _ in variants]
    matches = dict(zip(paths, cache.call(match_gitignore, patterns, [fold_name(path) for path in paths]), strict=True))
    ignored_paths.update(path for path, match in matches.items() if is_exclusion(patterns, match))
    effective_indexes = {
        variants[match][1] for path, match in matches.items() if match is not None and path not in ignored_paths
    }
    for index, pattern in enumerate(site.ignore):
        if pattern.startswith("!") and index not in effective_indexes:
            message = f'the negated pattern "{pattern}" re-includes no file'
            hint = "it cannot override a name, a path or a `*` pattern; narrow that pattern, or use .gitignore"
            problems.append(
                Problem("unused-pattern", message, SourceLocation(ENTRIES_FILE, ("site", "ignore", index)), hint)
            )
    return ignored_paths


def _expand_pattern(pattern: str, site: Site) -> list[str]:
    """Return the gitignore patterns for one value of `ignore`, in each spelling that the setting accepts."""
    pattern = fold_name(pattern)
    if pattern.startswith("!"):
        return [pattern]
    posix_pattern = pattern.replace("\\", "/").removeprefix("./")
    variants = [pattern, posix_pattern]
    if (
        relative_pattern := posix_pattern.lstrip("/").removeprefix(fold_name(site.notes).strip("/") + "/")
    ) != posix_pattern.lstrip("/"):
        variants.append(f"/{relative_pattern}")
    name = posix_pattern.rpartition("/")[2]
    if name not in ("", "templates") and not _WILDCARDS.intersection(name):
        variants += [f"{variant}.md" for variant in variants]
    return list(dict.fromkeys(variants))
