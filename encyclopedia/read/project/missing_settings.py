"""Merge the problems that one missing setting causes into one problem."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from encyclopedia.diagnostics import Problem
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.diagnostics.locations import get_severity
from encyclopedia.model.project import PROJECT_REPO, EntrySource, Project
from encyclopedia.model.records import Book

_INIT_HINT = "`encyclopedia init` looks for it"
_BOOK_CODES = ("unknown-headword", "unknown-equation", "unknown-label")
_SEVERITY_ORDER = ("error", "warning", "note", None)
# The number of directories above the project that are searched for its repositories.
_MAX_ANCESTOR_COUNT = 3


def find_sources_directory(project: Project, root: Path, sources_directory: Path) -> tuple[str, list[str]]:
    """Return the `sources` value under which the most repositories exist, and those that exist only there.

    The result is empty unless that value finds every repository that `sources_directory` finds, and others too.
    """
    repos = {name: repo for name, (repo, _) in project.repos.items() if name != PROJECT_REPO and not repo.external}

    def list_present_names(directory: Path) -> set[str]:
        return {name for name, repo in repos.items() if os.path.isdir(repo.resolve_directory(name, directory))}

    present_names = list_present_names(sources_directory)
    best_directory, best_names = sources_directory, present_names
    for directory in (root, *root.parents[:_MAX_ANCESTOR_COUNT]) if len(present_names) < len(repos) else ():
        # A path such as "." exists under any directory, so it must still name the same one.
        is_compatible = all(
            repos[name].resolve_directory(name, directory).resolve()
            == repos[name].resolve_directory(name, sources_directory).resolve()
            for name in present_names
        )
        if is_compatible and len(names := list_present_names(directory)) > len(best_names):
            best_directory, best_names = directory, names
    discovered_repo_names = sorted(best_names - present_names)
    relative_path = Path(os.path.relpath(best_directory, root)).as_posix() if discovered_repo_names else ""
    return relative_path, discovered_repo_names


def merge_missing_repositories(project: Project, root: Path, sources_directory: Path, problems: list[Problem]) -> None:
    """Replace the `missing-repo` problems in `problems` that one `sources` setting would resolve with one problem."""
    if not any(problem.code == "missing-repo" for problem in problems):
        return
    sources, names = find_sources_directory(project, root, sources_directory)
    locations = {project.repos[name][1] for name in names}
    group = [problem for problem in problems if problem.code == "missing-repo" and problem.location in locations]
    if len(group) > 1:
        message = f"{group[0].message}, and {format_count(len(group) - 1, 'other repository', 'other repositories')}"
        message += " cannot be found either"
        hint = f'they are in {sources}: set sources = "{sources}" under [site], or pass --sources {sources}'
        _replace_problems(problems, group, Problem("missing-repo", message, group[0].location, hint))


def merge_selector_problems(
    project: Project, books: Sequence[Book], has_terms: Callable[[int], bool], problems: list[Problem]
) -> None:
    """Replace the problems of all selectors that fail for want of one setting with one problem, at the first of them.

    `has_terms` returns whether the book with a given index defines any term. The problem keeps the code of the most
    severe one that it replaces, so [checks] applies as it would to them.
    """
    if not problems:
        return
    sources_by_location = {(source.location.file, source.location.key_path): source for source in project.entry_sources}
    groups: dict[tuple[str, str], list[tuple[Problem, str]]] = defaultdict(list)
    for problem in problems:
        source = sources_by_location.get((problem.location.file, problem.location.key_path[:2]))
        if source and (cause := _find_cause(problem, source, project, books, has_terms)):
            groups[cause].append((problem, source.entry.id))
    for (message, hint), items in groups.items():
        if len(items) > 1:
            group = [problem for problem, _ in items]
            first = min(group, key=lambda problem: _SEVERITY_ORDER.index(get_severity(problem, project.checks)))
            entry_count = format_count(len({entry_id for _, entry_id in items}), "entry", "entries")
            merged_message = f"{message}, so selectors fail in {entry_count}"
            _replace_problems(problems, group, Problem(first.code, merged_message, first.location, hint))


def _find_cause(
    problem: Problem, source: EntrySource, project: Project, books: Sequence[Book], has_terms: Callable[[int], bool]
) -> tuple[str, str] | None:
    """Return the message and hint for the missing setting that explains `problem`, or None."""
    book_index = source.book_index
    if problem.code == "unknown-ledger-row":
        has_ledger = book_index is not None and project.books[book_index][0].ledger
        hint = f'set ledger = "repo/path" under [book]; {_INIT_HINT}'
        return None if has_ledger else ("the project has no ledger", hint)
    is_book_pattern = problem.code == "unused-pattern" and problem.location.key_path[2:3] in (
        ("book_records",),
        ("book_terms",),
    )
    if not (problem.code in _BOOK_CODES or is_book_pattern):
        return None
    if book_index is None:
        return "the project has no book", f"add a [book] table that names its repository; {_INIT_HINT}"
    settings, location = project.books[book_index]
    table = f"[{location.key_path[0]}] in {location.file}"
    if problem.code == "unknown-headword" and not settings.source and not has_terms(book_index):
        return "the book has no glossary", f'set glossary = "path" under {table}; {_INIT_HINT}'
    if problem.code != "unknown-headword" and not books[book_index].chapters:
        return "the book has no chapters", f"set `source` or `chapters` under {table}; {_INIT_HINT}"
    return None


def _replace_problems(problems: list[Problem], removed: Iterable[Problem], replacement: Problem) -> None:
    removed_problems = set(removed)
    problems[:] = [*(problem for problem in problems if problem not in removed_problems), replacement]
