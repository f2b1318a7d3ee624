"""Filter page statuses for the `status` command."""

from collections.abc import Collection

from encyclopedia.model.address import fold_name
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.review import Status, sort_by_severity


def select_statuses(
    checked_project: CheckedProject, page_id: str | None, states: Collection[str], tag: str | None, kind: str | None
) -> list[Status]:
    """Return the statuses that pass every given filter, most severe first.

    A page matches `states` if its own state, or that of any of its reasons, is among them.
    """
    project = checked_project.read_result.project
    tags_by_page = {article.address: article.note.tags for article in project.articles}
    tags_by_page |= {
        source.entry.id: source.entry.tags + (source.article.note.tags if source.article else ())
        for source in project.entry_sources
    }
    check_result = checked_project.check_result
    statuses = [check_result.statuses[page_id]] if page_id else check_result.statuses.get_all_values()
    return sort_by_severity(
        status
        for status in statuses
        if (not states or status.state in states or any(reason.state in states for reason in status.reasons))
        and (not tag or fold_name(tag) in map(fold_name, tags_by_page[status.id]))
        and (not kind or kind.lower() == (check_result.link_targets[status.id].kind or "article"))
    )
