"""The provenance page, which lists the repositories and the files that were read in each."""

from collections.abc import Collection, Iterator

from encyclopedia.markdown.anchors import create_slug
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import CitationView
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.views import PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.components import format_commit_date, format_repository_name
from encyclopedia.views.lists import create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph


def build_provenance_views(repos: Collection[Provenance], graph: PageGraph) -> Iterator[PageView]:
    """Yield the provenance page and its continuations."""
    view = create_special_page_view("provenance", graph, format_word("report.provenance.intro"))
    items = tuple(map(_build_repository_item, repos))
    repositories_group = GroupView(format_word("report.provenance.repositories"), items, id="list:repositories")
    return paginate_view(view, [repositories_group, *map(_build_files_group, repos)])


def _build_repository_item(repo: Provenance) -> ItemView:
    verdict = max(map(repo.get_no_commit_reason, ["", *repo.committed_by_path, *repo.support_committed_by_path]))
    if repo.commit:
        source = CitationView(repo.commit, repo.build_permalink("."), "ok")
        remark = format_word("report.provenance.committed", date=format_commit_date(repo.commit_time))
    else:
        source, remark = None, "" if verdict else format_word("report.provenance.no_files")
    name = format_repository_name(repo)
    return ItemView("repository", name, verdict, "doubtful" if verdict else "", remark=remark, source=source)


def _build_files_group(repo: Provenance) -> GroupView:
    if repo.is_private and repo.committed_by_path:
        items = [ItemView("pointer", remark=format_word("report.provenance.private"))]
    else:
        items = [
            ItemView(
                "file", source=CitationView(path, repo.build_permalink(path), "ok", repo.get_no_commit_reason(path))
            )
            for path in repo.committed_by_path
        ]
    title = format_word("report.provenance.files", repository=format_repository_name(repo))
    return GroupView(title, tuple(items), id=f"list:{create_slug(f'files read in {repo.display_name}')}")
