"""Find the pages whose records changed since a revision, for `status --since`."""

from collections.abc import Sequence

from encyclopedia.check.reviews.state import find_changed_facts
from encyclopedia.commands.revisions import resolve_revisions
from encyclopedia.commands.workspace import Workspace
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import PROJECT_REPO, EntrySource
from encyclopedia.model.review import get_fact_hashes
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.read.stage import reopen_repositories


def find_pages_affected_since(
    workspace: Workspace, checked_project: CheckedProject, arguments: Sequence[str]
) -> dict[str, list[str]]:
    """Return, by page id, the names of the records that differ from those at each `[REPO=]REV` in `arguments`."""
    with reopen_repositories(checked_project.read_result) as repos:
        book_repos = {book.repo for book in checked_project.read_result.books}
        revisions = resolve_revisions(arguments, repos, book_repos)
    if PROJECT_REPO not in book_repos:
        revisions.pop(PROJECT_REPO, None)
    past_project = workspace.load_project(revisions)
    old_result, new_result, changes_by_page = past_project.check_result, checked_project.check_result, {}
    old_result.pages.get_all_values()
    new_result.pages.get_all_values()
    for page_id in new_result.pages:
        if page_id not in old_result.pages:
            changes_by_page[page_id] = ["the page is new"]
            continue
        old_facts, new_facts = old_result.get_review_facts(page_id), new_result.get_review_facts(page_id)
        changed_names = find_changed_facts(get_fact_hashes(old_facts.records), new_facts.records)
        changed_names = [new_facts.citation_texts.get(name, name) for name in changed_names]
        if _list_chapter_labels(checked_project.read_result, page_id) != _list_chapter_labels(
            past_project.read_result, page_id
        ):
            changed_names.append("the chapters that use it")
        if changed_names:
            changes_by_page[page_id] = changed_names
    return changes_by_page


def _list_chapter_labels(read_result: ReadResult, page_id: str) -> list[str]:
    """Return the labels of the chapters that use the terms of `page_id`."""
    source = read_result.project.pages[page_id]
    if not isinstance(source, EntrySource) or source.book_index is None:
        return []
    return [
        read_result.books[source.book_index].chapters[usage.chapter_index].label
        for usage in read_result.term_usages.get(page_id, ())
    ]
