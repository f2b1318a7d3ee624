"""Group the reasons of many pages by their root cause, for the `status` command and the status page."""

from collections.abc import Iterable

from msgspec import Struct

from encyclopedia.model.review import STATES_BY_SEVERITY, Reason


class Cause(Struct, frozen=True):
    """One root cause, with the reason of each page that it affects, by page id.

    `description` is an item of `Reason.causes`. It is empty for the pages that have only `state` in common, such as the
    unreviewed ones, whose own `Reason.message` has the details.
    """

    state: str
    description: str
    reasons_by_page: dict[str, Reason]


def group_by_cause(page_reasons: Iterable[tuple[str, Iterable[Reason]]]) -> list[Cause]:
    """Return the causes in `page_reasons`, which pairs each page id with its reasons.

    A page is under every cause that affects it, in input order. The causes are sorted by severity, then by descending
    page count, then by description.
    """
    groups: dict[tuple[str, str], dict[str, Reason]] = {}
    for page_id, reasons in page_reasons:
        for reason in reasons:
            for description in reason.causes or ("",):
                groups.setdefault((reason.state, description), {}).setdefault(page_id, reason)
    return sorted(
        (Cause(state, description, reasons_by_page) for (state, description), reasons_by_page in groups.items()),
        key=lambda cause: (STATES_BY_SEVERITY.index(cause.state), -len(cause.reasons_by_page), cause.description),
    )
