"""The ledger page, which has each cited row once, with its whole claim."""

from collections.abc import Iterable

from msgspec.structs import replace

from encyclopedia.markdown.anchors import UniqueIdGenerator
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import PageLink
from encyclopedia.model.records import FAILED_LEDGER_STATES, Record
from encyclopedia.model.views import PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.bibliography import add_item_references
from encyclopedia.views.lists import add_tally, create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph

# The HTML id of each group by its name, in page order.
_GROUP_IDS = {
    "failed": "list:refuted-or-mixed",
    "proved": "list:stated-as-proved",
    "supported": "list:stated-with-another-supporting-class",
    "qualified": "list:qualified",
    "unclassified": "list:unclassified",
}


def build_ledger_views(rows: Iterable[tuple[str, ItemView]], graph: PageGraph) -> list[PageView]:
    """Return the ledger page and its continuations. Each of `rows` is a group name and an item, in ledger order."""
    generate_id = UniqueIdGenerator()
    items_by_group: dict[str, list[ItemView]] = {name: [] for name in _GROUP_IDS}
    for name, item in rows:
        assert item.label_link is not None
        row_id = generate_id(item.label_link.id)
        items_by_group[name].append(replace(item, id=row_id, label_link=replace(item.label_link, id=row_id)))
    groups = [
        GroupView(format_word(f"report.ledger.{name}"), tuple(items), id=_GROUP_IDS[name], tone=items[0].tone)
        for name, items in items_by_group.items()
        if items
    ]
    views = list(paginate_view(create_special_page_view("ledger", graph, format_word("report.ledger.intro")), groups))
    if len(groups) > 1:
        views = add_tally(views, [(group, len(group.items)) for group in groups])
    # The first page keeps the anchor of every row, so that a link to a row does not depend on pagination.
    if pointers := tuple(
        ItemView("anchor", page=PageLink(view.head.address, item.label, item.id), id=item.id)
        for view in views[1:]
        for group in view.groups
        for item in group.items
    ):
        pointer_group = GroupView(format_word("report.ledger.later_rows"), pointers, id="list:later")
        views[0] = replace(views[0], groups=(*views[0].groups, pointer_group))
    return list(map(add_item_references, views))


def get_ledger_group_name(record: Record) -> str:
    """Return the group of the ledger page to which the row `record` belongs."""
    if record.state == "supporting":
        return "proved" if record.verdict == "stated as proved" else "supported"
    return "failed" if record.state in FAILED_LEDGER_STATES else record.state
